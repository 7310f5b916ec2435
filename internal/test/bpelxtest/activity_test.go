package bpelxtest

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun/bpel"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func add(text string) string { return result("concat($result, " + text + ")") }

var begin = result("''")

func call(target string, arguments ...string) string {
	return extension(`<bpelx:call name="Call" target="` + target + `">` + strings.Join(arguments, "") + `</bpelx:call>`)
}

func byValue(expression string) string {
	return `<bpelx:param name="word" copyByValue="yes">` + expression + `</bpelx:param>`
}

func byReference(variable string) string {
	return `<bpelx:param name="word" variable="` + variable + `" copyByValue="no"/>`
}

const word = `<variables><variable name="word" type="xsd:string"/></variables>`

func inline(name, activities string) string {
	return `<bpelx:inlineSubProcess name="` + name + `">` + word + `<sequence>` + activities + `</sequence></bpelx:inlineSubProcess>`
}

var (
	say     = inline("Say", add("$word"))
	exclaim = `<bpelx:subProcess name="Exclaim" targetNamespace="urn:t" xmlns="` + bpel20 + `"` + prefixes + ` xmlns:own="urn:own">
<import namespace="urn:own" location="own.xsd" importType="http://www.w3.org/2001/XMLSchema"/>
<variables><variable name="word" type="own:Word"/></variables>` + assign(copyOf("concat($word, '!')", "$word")) + `</bpelx:subProcess>`
	exclaimFiles = map[string]string{
		"sub/Exclaim.sbpel": exclaim,
		"sub/own.xsd": `<schema xmlns="http://www.w3.org/2001/XMLSchema" targetNamespace="urn:own">` +
			`<simpleType name="Word"><restriction base="string"/></simpleType></schema>`,
	}
)

func TestSubprocesses(t *testing.T) {
	change := inline("Change", assign(copyOf("'changed'", "$word")))
	slow := inline("Slow", `<wait><for>concat('PT', $word, 'S')</for></wait>`+add("$word"))
	runAll(t, []sample{
		{name: "twice", subprocesses: say, activities: begin + call("Say", byValue("'a'")) + call("Say", byValue(items+"[2]")), want: "ay"},
		{name: "by reference", subprocesses: change, activities: call("Change", byReference("result")), want: "changed"},
		{name: "by value", subprocesses: change, activities: result("'kept'") + call("Change", byValue("$result")), want: "kept"},
		{name: "in parallel", subprocesses: slow, activities: begin + `<flow>` + call("Slow", byValue("2")) + call("Slow", byValue("1")) + `</flow>`, want: "12"},
		{
			name: "nested, with the same name", subprocesses: say + inline("Twice", call("Say", byValue("concat($word, $word)"))+call("Say", byReference("word"))),
			activities: begin + call("Twice", byValue("'a'")), want: "aaa",
		},
		{
			name: "the caller's scope is hidden", subprocesses: say, want: "a",
			activities: begin + `<scope><variables><variable name="result" type="xsd:string"/></variables>` + call("Say", byValue("'a'")) + `</scope>`,
		},
		{name: "a fault reaches the caller", subprocesses: say, activities: call("Say", byValue("$in.body/t:absent")), want: "selectionFailure"},
		{name: "standalone", files: exclaimFiles, activities: result("'a'") + strings.Repeat(call("t:Exclaim", byReference("result")), 2), want: "a!!"},
	})
}

func TestCallsThatMultiplyAreRefusedOnce(t *testing.T) {
	s := sample{subprocesses: inline("S0", "<empty/>"), activities: call("S25")}
	for i := range 25 {
		s.subprocesses += inline(fmt.Sprint("S", i+1), strings.Repeat(call(fmt.Sprint("S", i)), 2))
	}
	_, diagnostics := bpel.Compile(s.project(), "P.bpel")
	diagnostics = slices.DeleteFunc(diagnostics, func(d bpel.Diagnostic) bool { return !d.Fatal })
	if len(diagnostics) != 1 || diagnostics[0].Code != "BR173" {
		t.Errorf("got %v, want one BR173", diagnostics)
	}
}

func awaiting(attributes, content string) string {
	return `<receive partnerLink="client" operation="stop" variable="out" ` + attributes + `><correlations><correlation set="id"/></correlations>` + content + `</receive>`
}

const (
	failing  = `<bpelx:assert name="Check"><bpelx:message>concat('n is ', $in.body/t:n)</bpelx:message><bpelx:expression>$in.body/t:n = 1</bpelx:expression></bpelx:assert>`
	skipping = `<bpelx:skipCondition>true()</bpelx:skipCondition>`
)

func TestActivities(t *testing.T) {
	const giveUp = `<sequence><wait><for>'P1D'</for></wait><throw faultName="t:waited"/></sequence>`
	replayOnce := func(replay string) string {
		return `<if><condition>string-length($result) &lt; 2</condition>` + replay + `</if>`
	}
	runAll(t, []sample{
		{
			name: "flowN", is11: true, want: "321",
			activities: result11("''") + `<bpelx:flowN N="ora:countNodes('in', 'body', '/t:m/t:i')" indexVariable="number"><sequence>
<wait for="concat('PT', 9 - $number, 'S')"/>` + result11("concat($result, bpel:getVariableData('number'))") + `</sequence></bpelx:flowN>`,
		},
		{
			name: "skip in 1.1, with links", is11: true, want: "ran",
			activities: `<flow><links><link name="l"/></links><throw faultName="t:no" bpelx:skipCondition="true()"><source linkName="l"/></throw>
<sequence bpelx:skipCondition="false()"><target linkName="l"/>` + result11("'ran'") + `</sequence></flow>`,
		},
		{
			name: "skip the scope of a forEach", want: "13",
			activities: begin + `<forEach counterName="k" parallel="no"><startCounterValue>1</startCounterValue><finalCounterValue>3</finalCounterValue>
<scope><bpelx:skipCondition>$k = 2</bpelx:skipCondition>` + add("$k") + `</scope></forEach>`,
		},
		{name: "skip a call", subprocesses: say, activities: begin + call("Say", skipping, byValue("'a'")), want: ""},
		{
			name: "assert", activities: catching(result("ora:getFaultAsString()"), extension(failing)),
			want: "faultName: {http://schemas.oracle.com/bpel/extension}assertFailure\nn is 2",
		},
		{name: "assert in 1.1", is11: true, activities: `<bpelx:assert expression="true()"/><bpelx:assert expression="false()" faultName="t:own" message="'no'"/>`, want: "own"},
		{
			name: "preAssert", want: "early",
			activities: `<reply partnerLink="client" operation="start" variable="in"><bpelx:preAsserts><bpelx:preAssert faultName="t:early">
<bpelx:expression>false()</bpelx:expression></bpelx:preAssert></bpelx:preAsserts></reply>`,
		},
		{name: "timeout", activities: catching(result("concat(ora:getFaultName(), xp20:current-time())"), awaiting("", `<bpelx:for>'PT5M'</bpelx:for>`)),
			want: "{http://schemas.oracle.com/bpel/extension}timeout00:05:00.000Z"},
		{name: "deadline in 1.1", is11: true, activities: awaiting(`bpelx:until="'2000-01-02'"`, ""), want: "timeout"},
		{name: "a past deadline", activities: `<flow>` + awaiting(`bpelx:until="'1999-01-01'"`, "") + giveUp + `</flow>`, want: "waited"},
		{name: "an invalid duration", activities: `<flow>` + awaiting(`bpelx:for="'soon'"`, "") + giveUp + `</flow>`, want: "waited"},
		{name: "dehydrate", activities: extension(`<bpelx:dehydrate name="Save"/>`) + result("'on'"), want: "on"},
		{name: "validate in 1.1", is11: true, activities: `<bpelx:checkpoint/><bpelx:validate variables="in new"/>`, want: "uninitializedVariable"},
		{name: "replay", activities: begin + catching(add("'caught'"), `<sequence>`+add("'a'")+replayOnce(`<throw faultName="bpelx:replay"/>`)+`</sequence>`), want: "aa"},
		{
			name: "replay an outer scope from a handler", want: "aa",
			activities: begin + `<scope name="Outer"><sequence>` + add("'a'") +
				catching(replayOnce(extension(`<bpelx:replay scope="Outer"/>`)), `<throw faultName="t:own"/>`) + `</sequence></scope>`,
		},
		{name: "rollback passes a catchAll", activities: catching(result("'caught'"), `<throw faultName="bpelx:rollback"/>`), want: "rollback"},
		{name: "leftovers of the designer", activities: `<scope><variables/><faultHandlers><catchAll/></faultHandlers><sequence/></scope><assign><bpelx:annotation/></assign>` + begin, want: ""},
	})
}

// Running instances know their activities by these numbers.
func TestAddedActivitiesKeepTheirNumbers(t *testing.T) {
	s := sample{subprocesses: say, files: exclaimFiles, activities: call("Say", byValue("'a'")) + call("t:Exclaim", byReference("result")) +
		extension(`<bpelx:flowN N="2" indexVariable="number"><empty>`+skipping+`</empty></bpelx:flowN>`) + extension(failing) +
		awaiting(`bpelx:for="'PT1M'"`, `<bpelx:postAssert expression="true()"/>`) + assign(onTarget("remove", "", items)) + `<sequence/>` +
		catching(`<empty/>`, `<flow><throw faultName="bpelx:replay"/><throw faultName="bpelx:rollback"/></flow>`)}
	process, diagnostics := bpel.Compile(s.project(), "P.bpel")
	if process == nil {
		t.Fatal(diagnostics)
	}
	var got strings.Builder
	activities := process.Tree().Activities
	for _, id := range slices.Sorted(maps.Keys(activities)) {
		a := activities[id].Common()
		fmt.Fprintf(&got, "%d %s %q %s\n", id, a.Kind, a.Name, a.Pos.File)
	}
	const golden = "testdata/numbers.txt"
	if *update {
		must(t, os.WriteFile(golden, []byte(got.String()), 0o600))
	}
	want, err := os.ReadFile(golden)
	must(t, err)
	equal(t, got.String(), string(want))
}
