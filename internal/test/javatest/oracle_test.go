package javatest

import (
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun"
)

func TestExec(t *testing.T) {
	for line := range strings.Lines(strings.TrimSpace(`
XMLElement e = (XMLElement) getVariableData("order", "body", "/s:order/item[2]/name"); addAuditTrailEntry(e.getFirstChild().getNodeValue()); ==> <ink>
setCompositeInstanceTitle(((org.w3c.dom.Element) getVariableData("order", "body", "/s:order/id")).getTextContent()); ==> <title: a>
setVariableData("order", "body", "/s:order/id", "b" + 1); checkpoint(); ==> "id":"b1"
setVariableData("n", 4); setVariableData("text", "x"); System.out.println((String) getVariableData("text") + ((Integer) getVariableData("n") + 1)); ==> <x5>
setVariableData("item", getVariableData("order", "body", "/s:order/item[1]")); setIndex(1, ((XMLElement) getVariableData("item", "name")).getText()); ==> <index 1: pen>
try { getVariableData("order", "body", "/s:order/none"); } catch (Exception e) { addAuditTrailEntry("missing"); } ==> <missing>
getVariableData("order", "body", "/s:order/none"); ==> selectionFailure
setVariableData("order", "body", "/s:order/id", "b"); throw new RuntimeException("no"); ==> runtimeFault
setVariableData("order", "body", "/s:order/id", "b"); Integer.parseInt("x"); ==> {"id":"a"`)) {
		java, want, _ := strings.Cut(strings.TrimSpace(line), " ==> ")
		t.Run(java, func(t *testing.T) {
			contains(t, outcome(buy(t, oracleHead, catchingAll(exec(java)), bpelrun.Options{})), want)
		})
	}
}

func TestExecOfTheOlderLanguage(t *testing.T) {
	const head = `xmlns="http://schemas.xmlsoap.org/ws/2003/03/business-process/" xmlns:bpelx="http://schemas.oracle.com/bpel/extension">
		<bpelx:exec import="org.w3c.dom.Element"/>`
	const flow = `<flow><links><link name="l"/></links>
		<bpelx:exec name="Second" language="java" version="1.5"><target linkName="l"/>addAuditTrailEntry("second");</bpelx:exec>
		<bpelx:exec name="First" language="java" version="1.5"><source linkName="l"/>
			addAuditTrailEntry(((Element) getVariableData("order", "body", "/s:order/id")).getTextContent());
		</bpelx:exec></flow>`
	contains(t, outcome(buy(t, head, flow, bpelrun.Options{})), "<a> <second>")
}

func TestExecCanBeBound(t *testing.T) {
	options := bpelrun.Options{Scripts: map[string]string{"P/Work": `order.id = "bound"`}}
	contains(t, outcome(buy(t, oracleHead, exec(`new com.acme.Rates().apply();`), options)), `"id":"bound"`)
}
