package ibmtest

import (
	"fmt"
	"strings"
	"testing"
)

// These tests have forms that IBM's editor writes, and that are easily mistaken for something else.

func snippet(java string) string {
	return `<invoke name="Snippet" partnerLink="null" portType="wpc:null" operation="null" wpc:continueOnError="inherit">` +
		`<wpc:script><wpc:javaCode><![CDATA[` + java + `]]></wpc:javaCode></wpc:script></invoke>`
}

func TestVariableWithTheNameOfAnException(t *testing.T) {
	for _, name := range []string{"Exception", "BusinessException"} {
		w := front("", `<scope><variables><variable name="`+name+`" type="t:Item"/></variables>`+
			snippet(name+` = item; `+name+`.setString("name", "coffee"); result = `+name+`.getString("name");`)+`</scope>`)
		contains(t, outcome(w.start(t).Request("Front", "order", anOrder)), "coffee")
	}
}

func TestAFaultIsPassedOnThroughASnippet(t *testing.T) {
	handler := `<catch faultName="s:soldOut" faultMessageType="s:SoldOut" faultVariable="cause" wpc:variableId="3" wpc:displayName="Catch"><sequence>` +
		snippet(`cause.setString("name", "no " + cause.getString("name")); other = cause;`) +
		`<throw faultName="Failed" faultVariable="cause"/><terminate/></sequence></catch>`
	answer := `<faultHandlers><catchAll><reply partnerLink="Client" operation="order" faultName="s:soldOut">` +
		`<wpc:input><wpc:parameter name="fault1_soldOut" variable="other"/></wpc:input></reply></catchAll></faultHandlers>`
	exit := `<wpc:exitCondition executeAt="exit"` + inXPath + `>string-length($result) > 0</wpc:exitCondition>`
	e := front("", "").withModule("Front", stops, answer, invoke("", exit+handler)).start(t)
	request := e.Request("Front", "order", anOrder)
	onlyCall(t, e, "order").Fault("soldOut", `{"name":"tea"}`)
	contains(t, faultOf(request), "soldOut", "no tea")
}

func TestDescriptionsAndPropertiesAreNoObstacle(t *testing.T) {
	const notes = `<wpc:description>Buy %item\name%</wpc:description><wpc:documentation>x</wpc:documentation><wpc:customProperty name="a">b</wpc:customProperty>`
	if found := withInlineTask(inlineTask("", notes), taskFile("", "")).findings(); found != nil {
		t.Errorf("check says %v", found)
	}
}

func TestUnknownExtensionOfATaskIsNamed(t *testing.T) {
	found := withInlineTask(inlineTask("", `<wpc:surprise/>`), taskFile("", "")).findings()
	if len(found) != 1 || !strings.Contains(fmt.Sprint(found), "surprise") {
		t.Errorf("check says %v", found)
	}
}
