package bpelxtest

import (
	"errors"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/internal/test/proctest"
	"github.com/bpelrun/bpelrun/internal/tool/memstore"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

const (
	javaClasses = "http://www.oracle.com/XSL/Transform/java/oracle.tip."
	prefixes    = ` xmlns:t="urn:t" xmlns:xsd="http://www.w3.org/2001/XMLSchema" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
 xmlns:bpelx="http://schemas.oracle.com/bpel/extension" xmlns:ora="http://schemas.oracle.com/xpath/extension"
 xmlns:xp20="` + javaClasses + `pc.services.functions.Xpath20" xmlns:oraext="` + javaClasses + `pc.services.functions.ExtFunc"
 xmlns:dvm="` + javaClasses + `dvm.LookupValue"`
	bpel20 = "http://docs.oasis-open.org/wsbpel/2.0/process/executable"
	bpel11 = "http://schemas.xmlsoap.org/ws/2003/03/business-process/"

	request = `<m xmlns="urn:t" on="no"><id>a</id><n>2</n><text/><i>x</i><i>y</i><i>z</i></m>`
)

const declarations = `<partnerLinks><partnerLink name="client" partnerLinkType="t:Client" myRole="service"/></partnerLinks>
<variables><variable name="in" messageType="t:M"/><variable name="out" messageType="t:M"/><variable name="new" element="t:m"/>
<variable name="tree" element="t:tree"/><variable name="result" type="xsd:string"/><variable name="number" type="xsd:int"/>
<variable name="flag" type="xsd:boolean"/></variables>
<correlationSets><correlationSet name="id" properties="t:id"/></correlationSets>`

const treeSchema = `<xsd:element name="tree" type="t:Tree"/><xsd:complexType name="Tree"><xsd:sequence>
<xsd:choice><xsd:element ref="t:m"/><xsd:element name="leaf" type="xsd:string"/></xsd:choice>
<xsd:element name="branch" type="t:Tree" minOccurs="0" maxOccurs="unbounded"/><xsd:any namespace="##other" minOccurs="0"/>
</xsd:sequence><xsd:attribute name="kind" type="xsd:string" use="required"/></xsd:complexType></xsd:schema>`

// sample is a process that runs some activities between a request and its reply, which is the variable result.
type sample struct {
	name, activities, want string
	// subprocesses stand before the declarations, and files beside the process.
	subprocesses string
	files        map[string]string
	is11         bool
}

func (s sample) project() fstest.MapFS {
	namespace, imports := bpel20, `<import namespace="urn:t" location="t.wsdl" importType="http://schemas.xmlsoap.org/wsdl/"/>`
	if s.is11 {
		namespace, imports = bpel11, ""
	}
	files := proctest.EditWSDL(proctest.WithItems(proctest.Files("")),
		`</xsd:sequence>`, `</xsd:sequence><xsd:attribute name="on" type="xsd:string"/>`, `</xsd:schema>`, treeSchema)
	files["P.bpel"].Data = []byte(`<process name="P" targetNamespace="urn:t" xmlns="` + namespace + `" xmlns:bpel="` + namespace + `"` + prefixes + `>` +
		s.subprocesses + imports + declarations + `<sequence>` + proctest.Start[:strings.Index(proctest.Start, "{")] +
		`<correlations><correlation set="id" initiate="yes"/></correlations></receive>` + s.activities +
		`<assign><copy><from variable="result"/><to variable="out" part="body">` + `<query>t:text</query></to></copy></assign>
<reply partnerLink="client" operation="start" variable="out"/></sequence></process>`)
	for name, text := range s.files {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return files
}

// runAll deploys each sample pedantically, so that it may have no error, and calls it on a clock that starts with the year 2000.
func runAll(t *testing.T, samples []sample) {
	t.Helper()
	for _, s := range samples {
		t.Run(s.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				e, err := bpelrun.OpenStore(t.Context(), memstore.New(), bpelrun.Options{Pedantic: true})
				must(t, err)
				defer e.Close()
				_, err = e.Deploy(t.Context(), s.project())
				must(t, err)
				equal(t, resultOf(t, e), s.want)
			})
		})
	}
}

// resultOf returns the result of a sample, or the name of its fault.
func resultOf(t *testing.T, e *bpelrun.Engine) string {
	t.Helper()
	reply, err := e.Call(t.Context(), bpelrun.Message{Process: "P", PartnerLink: "client", Operation: "start", Body: bpelrun.XML(request)})
	if fault, isFault := errors.AsType[*bpelrun.Fault](err); isFault {
		t.Log(err)
		return fault.Name.Local
	}
	must(t, err)
	root, err := reply.Node()
	must(t, err)
	return xmltree.Text(root)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func copyOf(from, to string) string {
	return `<copy><from>` + from + `</from><to>` + to + `</to></copy>`
}

func assign(steps ...string) string { return `<assign>` + strings.Join(steps, "") + `</assign>` }

func result(expression string) string { return assign(copyOf(expression, "$result")) }

func result11(expression string) string {
	return `<assign><copy><from expression="` + expression + `"/><to variable="result"/></copy></assign>`
}

func extension(activity string) string {
	return `<extensionActivity>` + activity + `</extensionActivity>`
}

func catching(handler, activity string) string {
	return `<scope><faultHandlers><catchAll>` + handler + `</catchAll></faultHandlers>` + activity + `</scope>`
}
