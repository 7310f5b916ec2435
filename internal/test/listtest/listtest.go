// Package listtest has processes that go through a list in each of the usual ways, for tests and for the benchmark.
//
// Each is started by the request "start" with a Message, and replies with the Sum of its items as n.
package listtest

import (
	"fmt"
	"strings"
	"testing/fstest"

	"github.com/bpelrun/bpelrun/internal/test/proctest"
)

// Case is one way to go through a list.
type Case struct {
	Name string
	// Activities leave the sum of the items in $count.
	Activities string
	// Copies means that each turn copies the whole list, so the cost grows with the square of its length.
	Copies bool
}

const (
	items       = "$in/t:i"
	nestedItems = "$in/t:list/t:item"
	xpath2      = ` expressionLanguage="urn:oasis:names:tc:wsbpel:2.0:sublang:xpath2.0"`
)

// Cases are all of them.
var Cases = []Case{
	{Name: "walk", Activities: Loop(add(items + "[$k]"))},
	{Name: "walk_position", Activities: Loop(add(items + "[position() = $k]"))},
	{Name: "walk_last", Activities: Loop(add(items + "[last() + 1 - $k] + 0 * " + items + "[last()]"))},
	{Name: "walk_filter", Activities: Loop(add("(" + items + ")[$k]"))},
	{Name: "walk_nested", Activities: Loop(add(nestedItems + "[$k]/t:value"))},
	{Name: "walk_part", Activities: Assign(Copy("$in", "$message.body")) + Loop(add("$message.body/t:i[$k]"))},
	{Name: "walk_xpath2", Activities: Loop(strings.Replace(add(items+"[position() = $k] + 0 * count("+items+")"), "<from>", "<from"+xpath2+">", 1))},
	{Name: "walk_oracle", Activities: Loop(add("bpel:getVariableData('in', '', concat('/t:m/t:i[', $k, ']')) + 0 * ora:countNodes('in', '/t:m/t:i')"))},

	{Name: "update", Activities: Loop(Assign(Update)) + CountUpdated},
	{Name: "update_other", Activities: Assign(Copy("$in", "$made")) + Loop(Assign(Copy(items+"[$k] * 2", "$made/t:i[$k]"))) + set("sum($made/t:i) div 2")},

	{Name: "append_last", Activities: Loop(Assign(Create(items+"[$k]", "$made/t:i[last() + 1]"))) + sumMade},
	{Name: "append_count", Activities: Assign(Create("''", "$made/t:end")) + Loop(Assign(Create(items+"[$k]", "$made/t:i[count($made/t:i) + 1]"))) + sumMade},
	{Name: "append_oracle", Activities: Loop(Assign(Operation("append", items+"[$k]", "$made"))) + sumMade},
	{Name: "append_oracle_after", Activities: Loop(Assign(Operation("insertAfter", items+"[$k]", "$made/*[last()]"))) + sumMade},
	{Name: "append_ode", Activities: Loop(Assign(Copy("ode:insert-as-last-into($made, "+items+"[$k])", "$made"))) + sumMade, Copies: true},

	{Name: "foreach_serial", Activities: forEach("no") + CountUpdated},
	{Name: "foreach_parallel", Activities: forEach("yes") + CountUpdated},
}

// Update doubles item number $k, and CountUpdated gives the sum as it was once all are doubled.
var (
	Update       = Copy(nestedItems+"[$k]/t:value * 2", nestedItems+"[$k]/t:value")
	CountUpdated = set("sum(" + nestedItems + "/t:value) div 2")
)

var sumMade = set("sum($made/t:i)")

func add(expression string) string { return proctest.Add(expression) }

func set(expression string) string { return Assign(Copy(expression, "$count")) }

// Assign makes an assign of some copies and operations.
func Assign(copies ...string) string { return "<assign>" + strings.Join(copies, "") + "</assign>" }

// Copy copies one expression to another.
func Copy(from, to string) string { return "<copy><from>" + from + "</from><to>" + to + "</to></copy>" }

// Create is a Copy that creates its target.
func Create(from, to string) string {
	return strings.Replace(Copy(from, to), "<copy>", `<copy insertMissingToData="yes">`, 1)
}

// Operation is one of Oracle's assign operations.
func Operation(name, from, to string) string {
	return fmt.Sprintf(`<extensionAssignOperation><bpelx:%s><bpelx:from>%s</bpelx:from><bpelx:to>%s</bpelx:to></bpelx:%[1]s></extensionAssignOperation>`, name, from, to)
}

// Loop runs some activities for each item, with its number in $k.
func Loop(activities string) string {
	return `<while><condition>$k &lt; count(` + items + `)</condition><sequence>` + Assign(Copy("$k + 1", "$k")) + activities + `</sequence></while>`
}

func forEach(parallel string) string {
	return `<forEach counterName="k" parallel="` + parallel + `"><startCounterValue>1</startCounterValue>
<finalCounterValue>count(` + items + `)</finalCounterValue><scope>` + Assign(Update) + `</scope></forEach>`
}

const listSchema = `<xsd:element name="list" minOccurs="0"><xsd:complexType><xsd:sequence><xsd:element name="item" maxOccurs="unbounded">
<xsd:complexType><xsd:sequence><xsd:element name="value" type="xsd:string"/></xsd:sequence></xsd:complexType></xsd:element>
</xsd:sequence></xsd:complexType></xsd:element><xsd:element name="end" type="xsd:string" minOccurs="0"/></xsd:sequence>`

// Files returns the case's process, which has its name. Besides proctest's variables it has k, made and message.
func (c Case) Files() fstest.MapFS {
	files := proctest.Named(c.Name, "<sequence>"+proctest.Start+c.Activities+proctest.Reply("start")+"</sequence>")
	prefixes := ` xmlns:ode="http://www.apache.org/ode/type/extension"`
	if strings.Contains(c.Activities, "bpelx:") || strings.Contains(c.Activities, "ora:") {
		prefixes = ` xmlns:bpelx="http://schemas.oracle.com/bpel/extension" xmlns:ora="http://schemas.oracle.com/xpath/extension"`
	}
	variables := proctest.Local("made") + `<variable name="message" messageType="t:M"/><variable name="k" type="xsd:int"><from>0</from></variable>`
	process := files[c.Name+".bpel"]
	text := strings.Replace(string(process.Data), ` xmlns:t=`, prefixes+` xmlns:t=`, 1)
	process.Data = []byte(strings.Replace(text, "<variables>", "<variables>"+variables, 1))
	return proctest.EditWSDL(proctest.WithItems(files), "</xsd:sequence>", listSchema)
}

// value is that of an item.
func value(index int) int { return index % 1000 }

// Message returns XML with the same items twice: as the elements i, and as list/item/value.
func Message(id string, length int) string {
	var flat, nested strings.Builder
	for index := range length {
		fmt.Fprintf(&flat, "<i>%d</i>", value(index))
		fmt.Fprintf(&nested, "<item><value>%d</value></item>", value(index))
	}
	return `<m xmlns="urn:t"><id>` + id + "</id>" + flat.String() + "<list>" + nested.String() + "</list></m>"
}

// Sum is that of the items of a Message.
func Sum(length int) (sum int) {
	for index := range length {
		sum += value(index)
	}
	return sum
}
