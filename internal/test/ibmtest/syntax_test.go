package ibmtest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/bpelrun/bpelrun/bpel"
)

func linked(firstCondition, join string) string {
	return `<flow><links><link name="a"/><link name="b"/></links><empty><sources>` +
		`<source linkName="a"><transitionCondition` + firstCondition + `</transitionCondition></source>` +
		`<source linkName="b"><transitionCondition` + builtIn + `><wpc:otherwise/></transitionCondition></source></sources></empty>` +
		`<sequence><targets>` + join + `<target linkName="b"/></targets>` + setText("b") + `</sequence>` +
		`<sequence><targets><target linkName="a"/></targets>` + setText("a") + `</sequence></flow>`
}

func TestActivities(t *testing.T) {
	skippedIf := func(condition string) string {
		return setText("before") + `<assign><wpc:exitCondition executeAt="entry"><condition` + inXPath + `>` + condition +
			`</condition></wpc:exitCondition><copy><from>ran</from><to variable="result"/></copy></assign>`
	}
	for name, c := range map[string]struct{ activities, want string }{
		"text is a literal":         {setText("1 + 1"), `"1 + 1"`},
		"an expression":             {set("concat($id, $item/name)"), `"7tea"`},
		"a variable without value":  {"", `"result":null`},
		"a function without prefix": {set("concat(getVariableData('item', '/name'), 'getVariableData(')"), `"teagetVariableData("`},
		"queries and new targets": {
			`<assign><copy><from variable="item"><query>/name</query></from><to variable="other"><query>name</query></to></copy></assign>` + set("$other/name"), `"tea"`,
		},
		"a boolean element": {
			`<switch><case><condition` + inXPath + `>$item/urgent</condition>` + setText("now") + `</case><otherwise>` + setText("later") + `</otherwise></switch>`, `"later"`,
		},
		"a link that holds":    {linked(builtIn+`><wpc:true/>`, `<joinCondition`+builtIn+`><wpc:any/></joinCondition>`), `"a"`},
		"the link otherwise":   {linked(inXPath+`>$item/urgent`, `<joinCondition`+builtIn+`><wpc:all/></joinCondition>`), `"b"`},
		"a fault of a type":    {catching(`faultVariable="f" wpc:faultType="t:Item"`, set("$f/name"), `<throw faultName="s:own" faultVariable="item"/>`), `"tea"`},
		"a fault without data": {catching(`faultName="s:own"`, setText("caught"), `<throw faultName="s:own" faultVariable="other"/>`), `"caught"`},
		"a failure of XPath":   {catching(`faultName="wpc:runtimeFailure"`, setText("caught"), set("count($id + 1)")), `"caught"`},
		"a described fault": {
			catching(`faultVariable="f" wpc:faultType="wpc:StandardFaultType"`, set("$f/faultName"), set("$other/name")), `"uninitializedVariable"`,
		},
		"done on entry":     {skippedIf("$id = 7"), `"before"`},
		"not done on entry": {skippedIf("$id = 8"), `"ran"`},
		"forEach": {
			setText("") + `<forEach counterName="i" parallel="no" wpc:counterVariableId="4"><startCounterValue` + inXPath + `>1</startCounterValue><finalCounterValue` +
				inXPath + `>3</finalCounterValue><scope>` + set("concat($result, $i)") + `</scope></forEach>`, `"123"`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := front("", c.activities)
			foreseesTheFault := func(finding string) bool {
				return strings.Contains(finding, "BR012") && c.want == `"uninitializedVariable"`
			}
			if findings := slices.DeleteFunc(w.findings(), foreseesTheFault); len(findings) > 0 {
				t.Errorf("the findings are %q, want none", findings)
			}
			contains(t, outcome(w.start(t).Request("Front", "order", anOrder)), c.want)
		})
	}
}

func TestParametersOfACall(t *testing.T) {
	e := front("", invoke("", `<catch faultName="s:soldOut" faultVariable="f" faultType="t:Item">`+set("$f/name")+`</catch>`)).start(t)
	answered := e.Request("Front", "order", anOrder)
	call := onlyCall(t, e, "order")
	contains(t, call.Body.String(), anOrder)
	call.Reply(`{"result":"sent"}`)
	contains(t, outcome(answered), `"sent"`)

	refused := e.Request("Front", "order", `{"id":"8"}`)
	call = onlyCall(t, e, "order")
	if body := call.Body.String(); strings.Contains(body, "item") {
		t.Errorf("the call is %s, want no item", body)
	}
	call.Fault("soldOut", `{"name":"coffee"}`)
	contains(t, outcome(refused), `"coffee"`)
}

func TestAFaultAsTheReply(t *testing.T) {
	e := front("", `<reply partnerLink="Client" operation="order" faultName="s:soldOut">`+
		`<wpc:input><wpc:parameter name="order_soldOut" variable="item"/></wpc:input></reply><terminate/>`).start(t)
	contains(t, faultOf(e.Request("Front", "order", anOrder)), "soldOut", `"name":"tea"`)
}

func TestANilAnswerUnsetsItsVariable(t *testing.T) {
	e := front("", setText("old")+invoke("", "")).start(t)
	request := e.Request("Front", "order", anOrder)
	onlyCall(t, e, "order").Reply(`{"result":null}`)
	contains(t, outcome(request), `"result":null`)
}

const amendments = `<eventHandlers><onEvent partnerLink="Client" operation="amend">
<wpc:output><wpc:parameter name="item" variable="amended"/></wpc:output><correlations><correlation set="Order" initiate="no"/></correlations>
<sequence><assign><copy><from variable="amended"><query>name</query></from><to variable="result"/></copy></assign>
<reply partnerLink="Client" operation="amend"><wpc:input><wpc:parameter name="result" variable="result"/></wpc:input></reply></sequence></onEvent></eventHandlers>`

func TestAnEventDeclaresItsParameters(t *testing.T) {
	e := front("", "").withModule("Front", "", amendments, `<wait><wpc:timeout duration="1hours"/></wait>`).start(t)
	request := e.Request("Front", "order", anOrder)
	contains(t, outcome(e.Request("Front", "amend", `{"id":"7","item":{"name":"cocoa"}}`)), `"cocoa"`)
	e.Advance(time.Hour)
	contains(t, outcome(request), `"cocoa"`)
}

const undo = `<wpc:undo partnerLink="Supplier" operation="note"><wpc:input><wpc:parameter name="id" variable="id"/><wpc:parameter name="note" variable="result"/></wpc:input></wpc:undo>`

func TestAFaultUndoesACall(t *testing.T) {
	e := front(`wpc:executionMode="microflow"`, invoke("", undo)+`<throw faultName="s:own"/>`).start(t)
	e.Request("Front", "order", anOrder)
	onlyCall(t, e, "order").Reply(`{"result":"sent"}`)
	contains(t, onlyCall(t, e, "note").Body.String(), `"id":"7"`, `"note":"sent"`)
}

func TestEveryObstacleIsNamedOnce(t *testing.T) {
	w := front(`wpc:validFrom="soon" wpc:autonomy="child"`, `<wait><wpc:timeout calendar="Office" duration="1day"/></wait>
<wait><wpc:timeout calendar="CRON" duration="0 0 0 L * ?"/></wait><wait><wpc:timeout duration="1 hour"/></wait>
<extensionActivity><wpc:flow><empty/></wpc:flow></extensionActivity>`+strings.Replace(invoke("", ""), `name="item"`, `name="itme"`, 1))
	w.with("Front/Machine.component", `<scdl:component name="Machine"`+namespaces+`><implementation xsi:type="s:AdaptiveEntityImplementation"/></scdl:component>`)
	findings := w.findings()
	wanted := []string{"validFrom", "autonomy", "Office", "last day", `"1" is not`, "wpc:flow", `did you mean "item"`, "state machine", "bound to nothing"}
	contains(t, strings.Join(findings, "\n"), wanted...)
	if len(findings) != len(wanted) {
		t.Errorf("the findings are %q, want %d", findings, len(wanted))
	}
}

// Running instances rely on these numbers.
func TestTheNumbersOfAddedActivities(t *testing.T) {
	exit := `<wpc:exitCondition executeAt="both"><condition` + inXPath + `>$id = 1</condition></wpc:exitCondition>`
	w := front("", "").withModule("Front", "", amendments, setText("x")+invoke("", undo+exit+expiresSoon)+invoke("", "")+
		`<empty>`+exit+`</empty><wait><wpc:timeout duration="1days"/></wait>`+inlineTask("", `<catchAll><empty/></catchAll>`))
	w.with("Front/Task.itel", taskFile("", ""))
	process, diagnostics := bpel.Compile(fstest.MapFS(w), "Front/flows/Main.bpel")
	if process == nil {
		t.Fatal(diagnostics)
	}
	var got []string
	for _, id := range slices.Sorted(maps.Keys(process.Tree().Activities)) {
		got = append(got, fmt.Sprint(id, ":", process.Tree().Activities[id].Common().Kind))
	}
	const want = "2:process 42:sequence 44:assign 54:reply 60:sequence 62:receive 74:assign 82:invoke 83:scope 94:invoke 110:invoke " +
		"122:empty 128:wait 146:catchAll 148:empty 150:reply 186:scope 466:if 470:empty 478:if 482:empty 488:scope 492:task"
	if strings.Join(got, " ") != want {
		t.Errorf("the activities are %s, want %s", got, want)
	}
}
