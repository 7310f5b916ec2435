package bpelxtest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/internal/test/proctest"
	"github.com/bpelrun/bpelrun/internal/tool/memstore"
)

func operation(name, from, to string) string {
	return fmt.Sprintf(`<extensionAssignOperation><bpelx:%s><bpelx:from>%s</bpelx:from><bpelx:to>%s</bpelx:to></bpelx:%[1]s></extensionAssignOperation>`, name, from, to)
}

func onTarget(name, attributes, target string) string {
	return fmt.Sprintf(`<extensionAssignOperation><bpelx:%s %s><bpelx:target>%s</bpelx:target></bpelx:%[1]s></extensionAssignOperation>`, name, attributes, target)
}

const (
	item  = `<bpelx:literal><t:i>w</t:i></bpelx:literal>`
	items = "$in.body/t:i"
)

var (
	listed     = result("oraext:create-delimited-string($in.body/t:i, '')")
	printedNew = result("ora:getContentAsString($new)")
)

func TestTheFirstWriteBuildsTheTree(t *testing.T) {
	runAll(t, []sample{
		{name: "all elements", activities: assign(copyOf("1", "$new/t:n")) + printedNew, want: `<m xmlns="urn:t" on=""><id/><n>1</n><text/><i/></m>`},
		{
			name: "choice, recursion and wildcard", activities: assign(copyOf("'k'", "$tree/@kind")) + result("ora:getContentAsString($tree)"),
			want: `<tree xmlns="urn:t" kind="k"><m on=""><id/><n/><text/><i/></m><leaf/><branch/></tree>`,
		},
		{name: "variables share nothing", activities: assign(copyOf("1", "$new/t:n"), copyOf("''", "$out.body/t:i")) + result("$out.body/t:n"), want: ""},
		{name: "reading faults", activities: result("$new/t:n"), want: "uninitializedVariable"},
		{
			name: "reading a variable of a complex type", want: "0",
			activities: `<scope><variables><variable name="typed" type="t:Tree"/></variables>` + result("count($typed/*)") + `</scope>`,
		},
		{name: "a whole copy is not filled", activities: assign(copyOf("<literal><t:m/></literal>", "$new"), copyOf("1", "$new/t:n")), want: "selectionFailure"},
		{name: "undone", activities: catching(result("$new"), assign(copyOf("1", "$new/t:n"), copyOf("1", "$new/t:absent"))), want: "uninitializedVariable"},
		{
			name: "missing data",
			activities: `<assign><copy bpelx:insertMissingToData="yes"><from>1</from><to>$new/t:i[2]</to></copy>
<copy bpelx:ignoreMissingFromData="yes"><from>$new/t:absent</from><to>$new/t:n</to></copy></assign>` + result("count($new/t:i)"),
			want: "2",
		},
		{name: "no target in 1.1", is11: true, activities: `<assign><copy><from expression="1"/><to variable="new" query="/t:m/t:absent"/></copy></assign>`, want: "selectionFailure"},
	})
}

// Twelve types that each hold all twelve describe a tree of more than a billion elements.
func TestAVastSchemaIsCutAndStillWritable(t *testing.T) {
	const types = 12
	var children, schema strings.Builder
	for i := range types {
		fmt.Fprintf(&children, `<xsd:element name="e%d" type="t:T%[1]d" minOccurs="0"/>`, i)
	}
	for i := range types {
		fmt.Fprintf(&schema, `<xsd:complexType name="T%d"><xsd:sequence>%s</xsd:sequence></xsd:complexType>`, i, &children)
	}
	s := sample{activities: `<scope><variables><variable name="vast" type="t:T0"/></variables><sequence>` +
		assign(copyOf("'deep'", "$vast/t:e9/t:e8/t:e7/t:e6/t:e5/t:e4/t:e3")) + result("concat($vast, count($vast//*) &lt; 10010)") + `</sequence></scope>`}
	e, err := bpelrun.OpenStore(t.Context(), memstore.New(), bpelrun.Options{})
	must(t, err)
	defer e.Close()
	_, err = e.Deploy(t.Context(), proctest.EditWSDL(s.project(), `</xsd:schema>`, schema.String()+`</xsd:schema>`))
	must(t, err)
	equal(t, resultOf(t, e), "deeptrue")
}

func TestAssignOperations(t *testing.T) {
	const spaced = "<literal><t:m>a<t:i/>b<t:i/>c</t:m></literal>"
	all := assign(operation("append", item, "$in.body"), onTarget("remove", "", items+"[1]"), onTarget("remove", "", "$in.body/@on"),
		operation("copyList", item, items+"[2]"),
		onTarget("rename", `elementTo="xsd:j" typeCastTo="xsd:token"`, items), operation("insertAfter", "'t'", "$in.body/t:id/text()"), copyOf("1", "$in.body/t:absent"))
	runAll(t, []sample{
		{name: "append", activities: assign(operation("append", item, "$in.body")) + listed, want: "xyzw"},
		{name: "append to itself", activities: assign(operation("append", items, "$in.body")) + listed, want: "xyzxyz"},
		{name: "append nothing", activities: assign(operation("append", "$in.body/t:absent", "$in.body")) + listed, want: "xyz"},
		{name: "append text", activities: assign(operation("append", "'b'", "$in.body/t:id")) + result("$in.body/t:id/text()"), want: "ab"},
		{name: "append an attribute", activities: assign(operation("append", "$in.body/@on", "$new/t:id")) + result("$new/t:id/@on"), want: "no"},
		{name: "append to several", activities: assign(operation("append", item, items)), want: "selectionFailure"},
		{name: "before", activities: assign(operation("insertBefore", item, items+"[position() > 1]")) + listed, want: "xwyz"},
		{name: "after", activities: assign(operation("insertAfter", item, items+"[position() &lt; 3]")) + listed, want: "xywz"},
		{name: "beside the whole", activities: assign(operation("insertAfter", item, "$in.body")), want: "selectionFailure"},
		{name: "remove", activities: assign(onTarget("remove", "", items+"[. != 'y']")) + listed, want: "y"},
		{name: "remove an attribute", activities: assign(onTarget("remove", "", "$in.body/@on")) + result("count($in.body/@*)"), want: "0"},
		{name: "remove joins texts", activities: assign(copyOf(spaced, "$new"), onTarget("remove", "", "$new/t:i")) + result("$new/text()"), want: "abc"},
		{name: "remove nothing", activities: assign(onTarget("remove", "", "$in.body/t:absent")), want: "selectionFailure"},
		{
			name: "remove nothing after another operation",
			activities: assign(strings.Replace(operation("append", item, "$in.body")+onTarget("remove", "", "$in.body/t:absent"),
				"</extensionAssignOperation><extensionAssignOperation>", "", 1)) + listed,
			want: "xyzw",
		},
		{name: "copyList", activities: assign(operation("copyList", items, "$new/t:i")) + printedNew, want: `<m xmlns="urn:t" on=""><id/><n/><text/><i>x</i><i>y</i><i>z</i></m>`},
		{name: "copyList of nothing", activities: assign(operation("copyList", "$in.body/t:absent", items)) + listed, want: ""},
		{
			name: "rename",
			activities: assign(onTarget("rename", `elementTo="xsd:j" typeCastTo="t:Tree"`, items+"[2]")) +
				result("concat(ora:parseEscapedXML(ora:getContentAsString($in.body))/xsd:j, $in.body/xsd:j/@xsi:type)"),
			want: "ytype:Tree",
		},
		{name: "in order", activities: assign(operation("append", item, "$in.body"), copyOf("'v'", items+"[4]"), onTarget("remove", "", items+"[1]")) + listed, want: "yzv"},
		{name: "all or nothing", activities: catching(result("ora:getContentAsString($in.body)"), all), want: request},
		{name: "a copy of the message stays", activities: assign(copyOf("$in", "$out"), onTarget("remove", "", "$out.body/*[name() != 'text']")) + listed, want: "xyz"},
		{name: "validate", activities: `<assign bpelx:validate="yes">` + copyOf("'x'", "$in.body/t:n") + `</assign>`, want: "invalidVariables"},
		{
			name: "in 1.1", is11: true,
			activities: `<assign><bpelx:append><bpelx:from><t:i>w</t:i></bpelx:from><bpelx:to variable="in" part="body" query="/t:m"/></bpelx:append>
<bpelx:insertBefore><bpelx:from expression="$in.body/t:i[3]"/><bpelx:to variable="in" part="body" query="/t:m/t:i"/></bpelx:insertBefore>
<bpelx:remove><bpelx:target variable="in" part="body" query="/t:m/t:i[2]"/></bpelx:remove></assign>` +
				result11("oraext:create-delimited-string(bpel:getVariableData('in', 'body', '/t:m/t:i'), '')"),
			want: "zyzw",
		},
		{
			name: "simple values in 1.1", is11: true,
			activities: `<assign><copy><from expression="false()"/><to variable="flag"/></copy><copy><from expression="0.2e1"/><to variable="number"/></copy></assign>` +
				result11("concat(bpel:getVariableData('flag') = false(), $in.body/t:i[bpel:getVariableData('number')])"),
			want: "truey",
		},
	})
}

// If an append cost as much as its variable holds, these would copy 200 million elements and pass the limits of a step.
func TestAnAppendCostsWhatItAdds(t *testing.T) {
	const hundreds = 200
	hundred := assign(strings.Repeat(operation("append", item, "$in.body"), 100))
	runAll(t, []sample{{
		name: "20,000 items", want: "20003",
		activities: fmt.Sprintf(`<forEach counterName="k" parallel="no"><startCounterValue>1</startCounterValue>
<finalCounterValue>%d</finalCounterValue><scope>%s</scope></forEach>`, hundreds, hundred) + result("count($in.body/t:i)"),
	}})
}
