package javatest

import (
	_ "embed"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/bpeltest"
)

//go:embed testdata/shop.wsdl
var shopWSDL []byte

const (
	wpc = "http://www.ibm.com/xmlns/prod/websphere/business-process/6.0.0/"

	ibmHead = `xmlns="http://schemas.xmlsoap.org/ws/2004/03/business-process/" xmlns:wpc="` + wpc + `"
		expressionLanguage="http://www.ibm.com/xmlns/prod/websphere/business-process/expression-lang/java/6.0.0/">`
	oracleHead = `xmlns="http://docs.oasis-open.org/wsbpel/2.0/process/executable" xmlns:bpelx="http://schemas.oracle.com/bpel/extension">
		<import location="oracle.xml.parser.v2.XMLElement" importType="http://schemas.oracle.com/bpel/extension/java"/>`
	standardHead = `xmlns="http://docs.oasis-open.org/wsbpel/2.0/process/executable" xmlns:run="urn:bpelrun">`

	receive = `<receive partnerLink="client" operation="buy" variable="order" createInstance="yes"/>`
	reply   = `<reply partnerLink="client" operation="buy" variable="order"/>`

	twoItems = `{"id":"a","item":[{"name":"pen","count":1},{"name":"ink","count":2}]}`
)

// process makes the process P, whose sequence has some activities.
func process(head, activities string) fstest.MapFS {
	text := `<process name="P" targetNamespace="urn:p" xmlns:s="urn:shop" xmlns:xsd="http://www.w3.org/2001/XMLSchema" ` + head + `
	<import namespace="urn:shop" location="shop.wsdl" importType="http://schemas.xmlsoap.org/wsdl/"/>
	<partnerLinks><partnerLink name="client" partnerLinkType="s:Link" myRole="shop"/></partnerLinks>
	<variables>
		<variable name="order" messageType="s:Order"/><variable name="other" messageType="s:Order"/>
		<variable name="item" type="s:Item"/><variable name="n" type="xsd:int"/><variable name="text" type="xsd:string"/>
	</variables>
	<sequence>` + activities + `</sequence></process>`
	return fstest.MapFS{"P.bpel": {Data: []byte(text)}, "shop.wsdl": {Data: shopWSDL}}
}

func snippet(name, java string) string {
	return `<invoke name="` + name + `" partnerLink="null" portType="wpc:null" operation="null"><wpc:script><wpc:javaCode><![CDATA[` +
		java + `]]></wpc:javaCode></wpc:script></invoke>`
}

func exec(java string) string {
	return `<extensionActivity><bpelx:exec name="Work" language="java"><![CDATA[` + java + `]]></bpelx:exec></extensionActivity>`
}

func catchingAll(activities string) string {
	return `<scope><faultHandlers><catchAll><empty/></catchAll></faultHandlers><sequence>` + activities + `</sequence></scope>`
}

// buy runs some activities between a request for two items and its reply.
func buy(t *testing.T, head, activities string, options bpelrun.Options) (*bpeltest.Engine, *bpeltest.Request) {
	t.Helper()
	e := bpeltest.New(t, process(head, receive+activities+reply), options)
	return e, e.Request("P", "buy", twoItems)
}

// outcome has the lines that were logged, the faults and the reply.
func outcome(e *bpeltest.Engine, request *bpeltest.Request) string {
	var parts []string
	for _, event := range e.Trace() {
		if event.Kind == "log" || event.Kind == "logged" || event.Kind == "fault" {
			parts = append(parts, "<"+event.Detail+">")
		}
	}
	if request.Open() {
		return fmt.Sprint(parts, " open")
	}
	return strings.Join(append(parts, request.Reply().String()), " ")
}

func contains(t *testing.T, got string, wanted ...string) {
	t.Helper()
	for _, part := range wanted {
		if !strings.Contains(got, part) {
			t.Errorf("got  %s\nwant %s", got, part)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func incidentsOf(t *testing.T, e *bpelrun.Engine) (found []bpelrun.Incident) {
	t.Helper()
	for incident, err := range e.Incidents(t.Context()) {
		must(t, err)
		found = append(found, incident)
	}
	return found
}
