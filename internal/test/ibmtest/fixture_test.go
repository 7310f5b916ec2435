package ibmtest

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/bpel"
	"github.com/bpelrun/bpelrun/bpeltest"
)

const schema = `<schema xmlns="http://www.w3.org/2001/XMLSchema" targetNamespace="urn:types">
<complexType name="Item"><sequence>
  <element name="name" type="string" minOccurs="0"/><element name="urgent" type="boolean" minOccurs="0"/>
</sequence></complexType></schema>`

const shopInterface = `<definitions xmlns="http://schemas.xmlsoap.org/wsdl/" xmlns:x="http://www.w3.org/2001/XMLSchema"
  xmlns:s="urn:shop" xmlns:t="urn:types" targetNamespace="urn:shop">
<types><x:schema targetNamespace="urn:shop"><x:import namespace="urn:types" schemaLocation="Item.xsd"/>
  <x:element name="order"><x:complexType><x:sequence>
    <x:element name="id" type="x:string" nillable="true"/><x:element name="item" type="t:Item" minOccurs="0"/>
  </x:sequence></x:complexType></x:element>
  <x:element name="orderResponse"><x:complexType><x:sequence><x:element name="result" type="x:string" nillable="true"/></x:sequence></x:complexType></x:element>
  <x:element name="order_soldOut" type="t:Item"/>
</x:schema></types>
<message name="Request"><part name="parameters" element="s:order"/></message>
<message name="Response"><part name="parameters" element="s:orderResponse"/></message>
<message name="SoldOut"><part name="fault" element="s:order_soldOut"/></message>
<message name="Parts"><part name="id" type="x:string"/><part name="note" type="x:string"/></message>
<portType name="Shop">
  <operation name="order"><input message="s:Request"/><output message="s:Response"/><fault name="soldOut" message="s:SoldOut"/></operation>
  <operation name="amend"><input message="s:Request"/><output message="s:Response"/></operation>
  <operation name="note"><input message="s:Parts"/></operation>
</portType></definitions>`

const shopService = `<definitions xmlns="http://schemas.xmlsoap.org/wsdl/" xmlns:soap="http://schemas.xmlsoap.org/wsdl/soap/"
  xmlns:s="urn:shop" xmlns:b="urn:binding" targetNamespace="urn:binding"><import namespace="urn:shop" location="Shop.wsdl"/>
<binding name="B" type="s:Shop"><soap:binding style="document"/><operation name="order"><soap:operation soapAction="buy"/></operation></binding>
<service name="S"><port name="P" binding="b:B"><soap:address location="http://127.0.0.1:9/FrontWeb/sca/Out"/></port></service></definitions>`

const artifacts = `<definitions xmlns="http://schemas.xmlsoap.org/wsdl/" xmlns:p="http://schemas.xmlsoap.org/ws/2004/03/partner-link/"
  xmlns:v="http://schemas.xmlsoap.org/ws/2004/03/business-process/" xmlns:x="http://www.w3.org/2001/XMLSchema"
  xmlns:s="urn:shop" xmlns:a="urn:artifacts" targetNamespace="urn:artifacts">
<p:partnerLinkType name="Link"><p:role name="Interface"><p:portType name="s:Shop"/></p:role></p:partnerLinkType>
<v:property name="id" type="x:string"/>
<v:propertyAlias propertyName="a:id" messageType="s:Request" part="parameters"><v:query>/id</v:query></v:propertyAlias>
<import namespace="urn:shop" location="../api/Shop.wsdl"/></definitions>`

// processForm takes the name, further attributes, handlers, and the activities between the request and the reply.
const processForm = `<process name="%s" targetNamespace="urn:process" %s suppressJoinFailure="yes"
  xmlns="http://schemas.xmlsoap.org/ws/2004/03/business-process/" xmlns:wpc="http://www.ibm.com/xmlns/prod/websphere/business-process/6.0.0/"
  xmlns:s="urn:shop" xmlns:t="urn:types" xmlns:a="urn:artifacts" xmlns:x="http://www.w3.org/2001/XMLSchema"
  expressionLanguage="http://www.ibm.com/xmlns/prod/websphere/business-process/expression-lang/java/6.0.0/">
<import importType="http://schemas.xmlsoap.org/wsdl/" namespace="urn:shop" location="/resource/Library/api/Shop.wsdl"/>
<import importType="http://schemas.xmlsoap.org/wsdl/" namespace="urn:artifacts" location="Artifacts.wsdl"/>
<import importType="http://schemas.xmlsoap.org/wsdl/" namespace="urn:gone" location="Gone.wsdl"/>
<partnerLinks><partnerLink name="Client" partnerLinkType="a:Link" myRole="Interface"/><partnerLink name="Supplier" partnerLinkType="a:Link" partnerRole="Interface"/></partnerLinks>
<variables><variable name="id" type="x:string"/><variable name="item" type="t:Item"/><variable name="other" type="t:Item"/><variable name="result" type="x:string"/></variables>
<correlationSets><correlationSet name="Order" properties="a:id"/></correlationSets>
%s<sequence>
<receive partnerLink="Client" operation="order" createInstance="yes" wpc:transactionalBehavior="commitAfter">
<wpc:output><wpc:parameter name="id" variable="id"/><wpc:parameter name="item" variable="item"/></wpc:output>
<correlations><correlation set="Order" initiate="yes"/></correlations></receive>
%s` + replyResult + `</sequence></process>`

const (
	replyResult = `<reply partnerLink="Client" operation="order"><wpc:input><wpc:parameter name="result" variable="result"/></wpc:input></reply>`
	inputs      = `<wpc:input><wpc:parameter name="item" variable="item"/><wpc:parameter name="id" variable="id"/></wpc:input>`
	inXPath     = ` expressionLanguage="http://www.w3.org/TR/1999/REC-xpath-19991116"`
	builtIn     = ` expressionLanguage="http://www.ibm.com/xmlns/prod/websphere/business-process/expression-lang/built-in/6.0.0/"`
	namespaces  = ` xmlns:scdl="http://www.ibm.com/xmlns/prod/websphere/scdl/6.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xmlns:s="urn:shop" xmlns:b="urn:binding"`
	anOrder     = `{"id":"7","item":{"name":"tea","urgent":false}}`
	stops       = `wpc:continueOnError="no"`
)

func invoke(attributes, content string) string {
	return `<invoke name="Call" partnerLink="Supplier" operation="order" ` + attributes + `>` + inputs +
		`<wpc:output><wpc:parameter name="result" variable="result"/></wpc:output>` + content + `</invoke>`
}

func setText(text string) string {
	return `<assign><copy><from>` + text + `</from><to variable="result"/></copy></assign>`
}

func set(expression string) string {
	return setText(`<expression` + inXPath + `>` + expression + `</expression>`)
}

func catching(attributes, handler, activity string) string {
	return `<scope><faultHandlers><catch ` + attributes + `>` + handler + `</catch></faultHandlers>` + activity + `</scope>`
}

// workspace is the files of some modules and their library.
type workspace fstest.MapFS

func (w workspace) with(name, text string) workspace {
	w[name] = &fstest.MapFile{Data: []byte(text)}
	return w
}

// withModule adds a module with one process of the same name, whose partner is wired to an import.
func (w workspace) withModule(name, attributes, handlers, activities string) workspace {
	w.with(name+"/sca.module", `<scdl:module name="`+name+`"`+namespaces+`/>`)
	w.with(name+"/.classpath", `<classpath><classpathentry kind="src" path=""/><classpathentry kind="src" path="/Library"/></classpath>`)
	w.with(name+"/flows/Artifacts.wsdl", artifacts)
	w.with(name+"/flows/Main.bpel", fmt.Sprintf(processForm, name, attributes, handlers, activities))
	w.with(name+"/Flow.component", `<scdl:component name="Flow"`+namespaces+`><references><reference name="Supplier"><wire target="In"/></reference></references>`+
		`<implementation xsi:type="scdl:ProcessImplementation"><process bpel="/flows/Main.bpel"/></implementation></scdl:component>`)
	return w.withImport(name, "").withExport(name, "")
}

func (w workspace) withImport(module, binding string) workspace {
	return w.with(module+"/In.import", `<scdl:import name="In"`+namespaces+`>`+binding+`</scdl:import>`)
}

func (w workspace) withExport(module, binding string) workspace {
	return w.with(module+"/Out.export", `<scdl:export name="Out" target="Flow"`+namespaces+`><interfaces><interface portType="s:Shop"/></interfaces>`+binding+`</scdl:export>`)
}

// front returns a workspace with the module Front.
func front(attributes, activities string) workspace {
	w := workspace{}.with("Library/api/Item.xsd", schema).with("Library/api/Shop.wsdl", shopInterface).with("Library/api/Service.wsdl", shopService)
	return w.withModule("Front", attributes, "", activities)
}

func (w workspace) start(t *testing.T) *bpeltest.Engine {
	t.Helper()
	return bpeltest.New(t, fstest.MapFS(w), bpelrun.Options{})
}

func (w workspace) findings() (lines []string) {
	_, diagnostics := bpel.Compile(fstest.MapFS(w), "Front/flows/Main.bpel")
	for _, d := range diagnostics {
		lines = append(lines, d.String())
	}
	return lines
}

// outcome returns the reply to a request as JSON, or "open".
func outcome(r *bpeltest.Request) string {
	if r.Open() {
		return "open"
	}
	return r.Reply().String()
}

// faultOf returns the fault that answers a request, with its data as JSON.
func faultOf(r *bpeltest.Request) string { return r.Fault().Error() + " " + r.Fault().Data.String() }

func contains(t *testing.T, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("got %s, want %s in it", got, want)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func incidents(t *testing.T, e *bpeltest.Engine) (open []bpelrun.Incident) {
	t.Helper()
	for incident, err := range e.Incidents(t.Context()) {
		must(t, err)
		open = append(open, incident)
	}
	return open
}

// resolve applies a remedy to the only incident.
func resolve(t *testing.T, e *bpeltest.Engine, remedy bpelrun.Remedy) {
	t.Helper()
	open := incidents(t, e)
	if len(open) != 1 {
		t.Fatalf("the incidents are %v, want one", open)
	}
	must(t, e.Resolve(t.Context(), open[0].ID, remedy))
	e.Advance(0)
}

func onlyCall(t *testing.T, e *bpeltest.Engine, operation string) *bpeltest.Call {
	t.Helper()
	calls := e.Calls("Supplier", operation)
	if len(calls) != 1 {
		t.Fatalf("%d calls of %s wait, want one; the trace is %v", len(calls), operation, e.Trace())
	}
	return calls[0]
}
