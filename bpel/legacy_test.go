package bpel_test

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bpelrun/bpelrun/bpel"
	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

func fixture(t *testing.T, path string) *model.Process {
	t.Helper()
	process, diagnostics := bpel.Compile(testdata, path)
	if process == nil {
		t.Fatal(diagnostics)
	}
	return process.Tree()
}

func TestDescriptorAndEndpointFiles(t *testing.T) {
	p := fixture(t, "rules/ode/order.bpel")
	me := p.PartnerLinks[0]
	near := p.PartnerLinks[1]
	far := p.PartnerLinks[2]
	equal(t, "provided", me.Provided.Address, "http://127.0.0.1:9/ode/processes/own")
	equal(t, "near", fmt.Sprintln(near.Invoked.Name, near.Address, near.Timeout), "Near http://127.0.0.1:9/any 2.5s\n")
	equal(t, "far", fmt.Sprintln(far.Invoked == nil, far.Address, far.Timeout), "true http://127.0.0.1:9/far 1s\n")
	equal(t, "property", xmltree.Text(p.Properties[xml.Name{Space: "urn:test", Local: "limit"}]), "12")
	equal(t, "retired", p.Retired, false)
	for name, want := range map[string]outline.OnFailure{
		"inherits": {Attempts: 3, Pause: time.Minute}, "own": {Attempts: 1, Fault: xml.Name{Space: "http://ode.apache.org/activityRecovery", Local: "activityFailure"}}, "described": {Attempts: 6},
	} {
		equal(t, name, named[*model.Invoke](t, p, name).OnFailure, want)
	}
}

func TestDraftIsReadAsTheStandard(t *testing.T) {
	p := fixture(t, "rules/draft.bpel")
	equal(t, "branches", joined(named[*model.If](t, p, "choice").Branches, func(b model.Branch) string {
		return fmt.Sprint(b.Body.Common().Name, ":", b.Condition != nil)
	}), joined([]string{"first:true", "second:true", "third:false"}, strings.Clone))
	equal(t, "fault", p.Root.Catches[0].Fault, xml.Name{Space: model.Namespace, Local: "selectionFailure"})
	equal(t, "isolated", named[*model.Scope](t, p, "work").Isolated, true)
	copies := named[*model.Assign](t, p, "fill").Copies
	equal(t, "copies", copies[0].From.Literal.Data+" "+copies[1].From.Expr.Text+" "+copies[1].To.Query.Text, "order 7 s:id")
	use := named[*model.Invoke](t, p, "ask").Request.Correlations[0]
	equal(t, "correlation", use.Initiate == model.InitiateJoin && use.Aliases[0].Query != nil, true)
	// The file has 48 elements, of which the onAlarm is the 14th.
	equal(t, "ID of terminate", named[*model.Exit](t, p, "end").ID, 2*15)
	equal(t, "ID of the implied scope", p.Root.OnAlarms[0].Body.ID, 2*14+2*48)
}

func TestACommitBoundaryAloneIsNotIBMsDialect(t *testing.T) {
	for attribute, want := range map[string]string{`wpc:transactionalBehavior="requiresOwn"`: "[draft]", `wpc:id="3"`: "[draft ibm]"} {
		text := strings.Replace(source(`<empty `+attribute+`/>`), `xmlns="`+model.Namespace,
			`xmlns:wpc="http://www.ibm.com/xmlns/prod/websphere/business-process/6.0.0/" xmlns="http://schemas.xmlsoap.org/ws/2004/03/business-process/`, 1)
		process, diagnostics := bpel.Compile(project(t, []byte(text)), "p.bpel")
		if process == nil {
			t.Fatal(diagnostics)
		}
		equal(t, "the dialects with "+attribute, fmt.Sprint(process.Tree().Dialects), want)
	}
}

func TestIBMQueriesBeginAtTheValue(t *testing.T) {
	text := strings.Replace(source(`<assign name="a"><copy><from variable="order" part="body"><query>/s:id</query></from><to variable="n"/></copy></assign>`),
		`xmlns="`+model.Namespace, `xmlns:wpc="http://www.ibm.com/xmlns/prod/websphere/business-process/6.0.0/" `+
			`expressionLanguage="http://www.ibm.com/xmlns/prod/websphere/business-process/expression-lang/java/6.0.0/" `+
			`xmlns="http://schemas.xmlsoap.org/ws/2004/03/business-process/`, 1)
	for _, edition := range []dialect.Edition{dialect.FirstEdition, dialect.SecondEdition} {
		process, diagnostics, _ := bpel.CompileBy(project(t, []byte(text)), "p.bpel", dialect.Rules{Edition: edition})
		if process == nil {
			t.Fatal(diagnostics)
		}
		equal(t, "query", named[*model.Assign](t, process.Tree(), "a").Copies[0].From.Query.Text, "./s:id")
	}
}

func TestSummaryCountsWhatRuns(t *testing.T) {
	_, diagnostics := bpel.Compile(testdata, "rules/no-dialect/loan.bpel")
	i := slices.IndexFunc(diagnostics, func(d bpel.Diagnostic) bool { return d.Code == "BR200" })
	equal(t, "summary", diagnostics[i].Message,
		`process "loan" is written for IBM and OpenESB, but runs without that engine's habits, so it may fault or behave differently; 4 of its 10 activities use no vendor feature`)
}

func TestWellKnownSchemasNeedNoFile(t *testing.T) {
	for namespace, declaration := range map[string]string{
		"http://www.w3.org/2005/08/addressing":             `element="w:ReplyTo"`,
		"http://schemas.xmlsoap.org/ws/2004/08/addressing": `type="w:EndpointReferenceType"`,
		"http://schemas.xmlsoap.org/ws/2003/03/addressing": `element="w:MessageID"`,
		model.ServiceRefSpace:                              `element="w:service-ref"`,
		"http://schemas.xmlsoap.org/soap/envelope/":        `element="w:Fault"`,
		"http://www.w3.org/2003/05/soap-envelope":          `type="w:Fault"`,
		"http://schemas.xmlsoap.org/soap/encoding/":        `type="w:Array"`,
		"http://www.w3.org/2005/05/xmlmime":                `type="w:base64Binary"`,
		"http://www.w3.org/2004/08/xop/include":            `element="w:Include"`,
		"http://ws-i.org/profiles/basic/1.1/xsd":           `type="w:swaRef"`,
	} {
		text := source(fmt.Sprintf(`<scope><variables><variable name="v" xmlns:w=%q %s/></variables><empty/></scope>`, namespace, declaration))
		imported := strings.Replace(text, "<import ",
			fmt.Sprintf(`<import namespace=%q location="http://example.invalid/w.xsd" importType="http://www.w3.org/2001/XMLSchema"/><import `, namespace), 1)
		for _, text := range []string{text, imported} {
			if _, diagnostics := bpel.Compile(project(t, []byte(text)), "p.bpel"); len(diagnostics) > 0 {
				t.Errorf("%s: %v", namespace, diagnostics)
			}
		}
	}
}

func TestOnEventWithoutTypeNamesTheTypeToWrite(t *testing.T) {
	process, diagnostics := bpel.Compile(project(t, []byte(source(
		`<scope><eventHandlers><onEvent partnerLink="shop" operation="pair" variable="m"><scope><empty/></scope></onEvent></eventHandlers><empty/></scope>`))), "p.bpel")
	if process == nil || len(diagnostics) != 1 || !strings.HasSuffix(diagnostics[0].Message, `write messageType="s:Pair"`) {
		t.Error(diagnostics)
	}
}

func TestParallelBranchesThatFillOneRequestGetAWarning(t *testing.T) {
	const branch = `<sequence><assign><copy><from>1</from><to>$order.body/s:id</to></copy></assign>` +
		`<invoke partnerLink="shop" operation="tell" inputVariable="order"/></sequence>`
	for _, activity := range []string{
		"<flow>" + branch + branch + "</flow>",
		`<forEach counterName="i" parallel="yes"><startCounterValue>1</startCounterValue><finalCounterValue>3</finalCounterValue><scope>` + branch + "</scope></forEach>",
	} {
		_, diagnostics := bpel.Compile(project(t, []byte(source(activity))), "p.bpel")
		if len(diagnostics) != 1 || label(diagnostics[0]) != "BR004?" || !strings.Contains(diagnostics[0].Message, `variable "order"`) {
			t.Error(diagnostics)
		}
	}
}

func TestScriptsAndPeopleActivitiesOfWSO2AreNamed(t *testing.T) {
	_, diagnostics := bpel.Compile(project(t, []byte(source(
		`<assign><extensionAssignOperation><snippet xmlns="http://ode.apache.org/extensions/e4x">n++</snippet></extensionAssignOperation></assign>`+
			`<extensionActivity><peopleActivity xmlns="http://docs.oasis-open.org/ns/bpel4people/bpel4people/200803"/></extensionActivity>`))), "p.bpel")
	equal(t, "findings", joined(diagnostics, label), joined([]string{"BR200?", "BR201!", "BR144!"}, strings.Clone))
}

func TestFaultOnFailureAsODEReadsIt(t *testing.T) {
	for text, want := range map[string]string{"True": "activityFailure 0", "FALSE": " 0", "no": " 0", "yes": "activityFailure 0"} {
		process, diagnostics := bpel.Compile(project(t, []byte(source(`<invoke name="a" partnerLink="shop" operation="tell" inputVariable="order">`+
			`<failureHandling xmlns="http://ode.apache.org/activityRecovery"><faultOnFailure>`+text+`</faultOnFailure></failureHandling></invoke>`))), "p.bpel")
		if process == nil {
			t.Fatal(diagnostics)
		}
		equal(t, text, fmt.Sprint(named[*model.Invoke](t, process.Tree(), "a").OnFailure.Fault.Local, " ", len(diagnostics)), want)
	}
}
