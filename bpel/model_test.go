package bpel_test

import (
	"encoding/xml"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun/bpel"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

// compile takes activities that must be free of errors.
func compile(t *testing.T, activities string) *model.Process {
	t.Helper()
	process, diagnostics := bpel.Compile(project(t, []byte(source(activities))), "p.bpel")
	for _, d := range diagnostics {
		if d.Severity == bpel.Error && d.Code != "BR104" {
			t.Fatal(d)
		}
	}
	return process.Tree()
}

func named[T model.Activity](t *testing.T, p *model.Process, name string) (found T) {
	t.Helper()
	for _, a := range p.Activities {
		if found, ok := a.(T); ok && a.Common().Name == name {
			return found
		}
	}
	t.Fatalf("no %T is named %q", found, name)
	return found
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func joined[T any](items []T, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, " ")
}

func linkName(l *model.Link) string { return l.Name }

func variableID(v *model.Variable) string { return fmt.Sprintf("%s=%d", v.Name, v.ID) }

// Stored instances name their activities by these numbers, so a change here breaks every database.
func TestIDsNeverChange(t *testing.T) {
	p := compile(t, `
		<flow><documentation/><links><link name="l"/></links>
			<invoke name="call" partnerLink="shop" operation="ping"><sources><source linkName="l"/></sources>
				<catch faultVariable="f" faultElement="s:order"><empty/></catch></invoke>
			<extensionActivity><run:go function="f"><targets><target linkName="l"/></targets></run:go></extensionActivity>
		</flow>
		<forEach name="loop" counterName="i" parallel="yes"><startCounterValue>1</startCounterValue><finalCounterValue>1</finalCounterValue>
			<scope name="round"><variables><variable name="v" type="xsd:int"/></variables><eventHandlers>
				<onEvent partnerLink="shop" operation="pair">
					<fromParts><fromPart part="left" toVariable="a"/><fromPart part="right" toVariable="b"/></fromParts><scope><empty/></scope></onEvent>
				<onEvent partnerLink="shop" operation="tell" variable="m" element="s:order"><scope><empty/></scope></onEvent>
			</eventHandlers><empty/></scope></forEach>`)
	kinds := map[model.ID]string{}
	for id, a := range p.Activities {
		equal(t, "key", a.Common().ID, id)
		kinds[id] = a.Common().Kind
	}
	equal(t, "activities", kinds, map[model.ID]string{
		2: "process", 16: "sequence", 18: "receive", 20: "flow", 28: "invoke", 29: "scope", 34: "catch", 36: "empty", 38: "go",
		46: "forEach", 52: "scope", 68: "scope", 70: "empty", 74: "scope", 76: "empty", 78: "empty",
	})
	round := named[*model.Scope](t, p, "round")
	equal(t, "link", p.Activities[20].(*model.Flow).Links[0].ID, 26)
	equal(t, "partner link", p.PartnerLinks[0].ID, 8)
	equal(t, "process variables", joined(p.Root.Variables, variableID), "order=12 n=14")
	equal(t, "catch variable", joined(p.Activities[34].(*model.Scope).Variables, variableID), "f=35")
	equal(t, "counter first", joined(round.Variables, variableID), "i=47 v=56")
	equal(t, "counter type", round.Variables[0].Type, xsd.Builtin("unsignedInt"))
	equal(t, "fromParts", joined(round.OnEvents[0].Body.Variables, variableID), "a=64 b=66")
	equal(t, "event variable", joined(round.OnEvents[1].Body.Variables, variableID), "m=73")
	equal(t, "inbound and their exchanges", joined(p.Inbound, func(in *model.Inbound) string { return fmt.Sprintf("%d/%d", in.ID, in.Exchange.ID) }), "18/3 60/69 72/75")
	equal(t, "Inbound points into the handler", p.Inbound[1] == &round.OnEvents[0].Inbound, true)
}

func TestInvokeWithHandlersImpliesAScope(t *testing.T) {
	p := compile(t, `<scope name="outer" exitOnStandardFault="yes" suppressJoinFailure="yes">
		<faultHandlers><catchAll><scope name="inCatch"><sequence><compensateScope name="undo" target="call"/><rethrow name="again"/></sequence></scope></catchAll></faultHandlers>
		<flow><links><link name="l"/></links><empty suppressJoinFailure="no" name="first"><sources><source linkName="l"/></sources></empty>
			<invoke name="call" partnerLink="shop" operation="ping" run:transactionalBehavior="requiresOwn">
				<targets><joinCondition>$l</joinCondition><target linkName="l"/></targets><compensationHandler><empty/></compensationHandler></invoke>
		</flow></scope>`)
	outer := named[*model.Scope](t, p, "outer")
	implied := named[*model.Scope](t, p, "call")
	invoke := named[*model.Invoke](t, p, "call")
	undo := named[*model.Compensate](t, p, "undo")
	for what, holds := range map[string]bool{
		"the scope holds the invoke":       implied.Body == invoke && implied.Parent == outer && implied.Compensation != nil,
		"the scope has the links":          implied.Join.Refs[0].Link == implied.Targets[0] && invoke.Targets == nil && invoke.Join == nil,
		"the invoke commits":               invoke.CommitBefore && invoke.CommitAfter && !implied.CommitBefore,
		"attributes are inherited":         implied.ExitOnStandardFault && implied.SuppressJoinFailure && !named[*model.Empty](t, p, "first").SuppressJoinFailure,
		"the handler belongs to its scope": undo.Owner == outer && undo.Target == implied && named[*model.Rethrow](t, p, "again").Owner == outer,
		"the catch is a parent":            named[*model.Scope](t, p, "inCatch").Parent == outer.Catches[0].Body,
		"only the root encloses the start": p.Root.EnclosesStart && !outer.EnclosesStart,
	} {
		equal(t, what, holds, true)
	}
}

func TestLinksAcrossAnIsolatedScope(t *testing.T) {
	p := compile(t, `<flow name="flow"><links><link name="in"/><link name="out"/><link name="own"/><link name="caught"/><link name="within"/></links>
		<empty><sources><source linkName="in"/></sources></empty>
		<scope name="s" isolated="yes"><sources><source linkName="own"/></sources>
			<faultHandlers><catchAll><empty><sources><source linkName="caught"/></sources></empty></catchAll></faultHandlers>
			<flow name="body"><links><link name="local"/></links>
				<empty><targets><target linkName="in"/></targets><sources><source linkName="out"/><source linkName="within"/></sources></empty>
				<empty><targets><target linkName="within"/></targets><sources><source linkName="local"/></sources></empty>
				<empty><targets><target linkName="local"/></targets></empty>
			</flow></scope>
		<flow><empty><targets><target linkName="out"/></targets></empty><empty><targets><target linkName="own"/></targets></empty>
			<empty><targets><target linkName="caught"/></targets></empty></flow></flow>`)
	s := named[*model.Scope](t, p, "s")
	flow := named[*model.Flow](t, p, "flow")
	equal(t, "leaving the scope", joined(s.Leaving, linkName), "out own caught within")
	equal(t, "leaving its activity", joined(s.Body.Common().Leaving, linkName), "out within")
	equal(t, "leaving the flow", joined(flow.Leaving, linkName), "")
	equal(t, "entering", joined(s.Entering, linkName), "in")
	equal(t, "hidden", joined(flow.Links, func(l *model.Link) string { return fmt.Sprint(l.HiddenBy == s) }), "false true false true false")
}

func TestSharedListsWhatAnIsolatedScopeUsesFromOutside(t *testing.T) {
	p := compile(t, `
		<scope name="expression" isolated="yes"><variables><variable name="own" type="xsd:int"><from>$n + $n</from></variable></variables>
			<validate variables="own"/></scope>
		<scope name="handler" isolated="yes"><compensationHandler><invoke partnerLink="shop" operation="tell" inputVariable="order"/></compensationHandler><empty/></scope>
		<scope name="snippet" isolated="yes"><variables><variable name="n" type="xsd:int"/></variables>
			<extensionActivity><run:go function="f"/></extensionActivity></scope>
		<scope name="plain"><validate variables="n"/></scope>`)
	for name, want := range map[string]string{"expression": "n", "handler": "shop order", "snippet": "order", "plain": ""} {
		equal(t, name, joined(named[*model.Scope](t, p, name).Shared, func(d *model.Declaration) string { return d.Name }), want)
	}
	equal(t, "the snippet sees the inner n", p.Snippets[0].Code.Visible["n"].Scope.Name, "snippet")
}

func TestDependentsFollowLinksFromInside(t *testing.T) {
	p := compile(t, `<flow><links><link name="ab"/><link name="bc"/></links>
		<scope name="a"><empty><sources><source linkName="ab"/></sources></empty></scope>
		<scope name="b"><flow><empty><targets><target linkName="ab"/></targets></empty><empty><sources><source linkName="bc"/></sources></empty></flow></scope>
		<sequence><scope name="c"><targets><target linkName="bc"/></targets><empty/></scope><scope name="d"><empty/></scope></sequence>
		<scope name="apart"><empty/></scope></flow>`)
	for name, want := range map[string]string{"a": "b c d", "b": "c d", "c": "", "apart": ""} {
		equal(t, name, joined(named[*model.Scope](t, p, name).Dependents, func(s *model.Scope) string { return s.Name }), want)
	}
}

func TestExchangesResolveToTheNearestDefault(t *testing.T) {
	loop := func(name, parallel string) string {
		return `<forEach counterName="i" parallel="` + parallel + `"><startCounterValue>1</startCounterValue><finalCounterValue>1</finalCounterValue>
			<scope name="` + name + `"><scope><receive name="` + name + `" partnerLink="shop" operation="ping"/></scope></scope></forEach>`
	}
	p := compile(t, loop("serial", "no")+loop("parallel", "yes")+`<scope><eventHandlers>
		<onEvent partnerLink="shop" operation="ask" variable="m" messageType="s:Order" messageExchange="x">
			<scope name="event"><messageExchanges><messageExchange name="x"/></messageExchanges><sequence>
				<receive name="event" partnerLink="shop" operation="ping"/>
				<reply name="answer" partnerLink="shop" operation="ask" faultName="s:soldOut" variable="m" messageExchange="x"/>
			</sequence></scope></onEvent></eventHandlers><empty/></scope>`)
	for name, want := range map[string]string{"serial": "p", "parallel": "parallel", "event": "event"} {
		x := named[*model.Receive](t, p, name).In.Exchange
		equal(t, name, x.Scope.Name+"/"+x.Name, want+"/")
	}
	answer := named[*model.Reply](t, p, "answer")
	equal(t, "the onEvent sees the exchange of its scope", answer.Exchange == p.Inbound[3].Exchange && answer.Exchange.Name == "x", true)
	equal(t, "fault", answer.Fault, xml.Name{Space: "urn:shop", Local: "soldOut"})
}

func TestRequestResponseCorrelationInitiatesOnce(t *testing.T) {
	call := named[*model.Invoke](t, compile(t, `<scope>
		<variables><variable name="r" element="s:receipt"/></variables><correlationSets><correlationSet name="k" properties="s:id"/></correlationSets>
		<invoke name="call" partnerLink="shop" operation="ask" inputVariable="order" outputVariable="r">
			<correlations><correlation set="k" initiate="yes" pattern="request-response"/></correlations></invoke></scope>`), "call")
	request := call.Request.Correlations[0]
	response := call.Response.Correlations[0]
	equal(t, "initiate", []model.Initiate{request.Initiate, response.Initiate}, []model.Initiate{model.InitiateYes, model.InitiateNo})
	equal(t, "the element's alias serves its message", response.Aliases[0].Part == call.Response.Message.Parts[0], true)
}

func TestCopies(t *testing.T) {
	p := compile(t, `<assign name="a" xmlns:x="urn:x">
		<copy><from><literal> <s:order> </s:order> </literal></from><to variable="order" part="body"/></copy>
		<copy><from><literal> two words </literal></from><to variable="order" property="s:id"/></copy>
		<copy><from><documentation>why</documentation> x:f($n) </from><to>$order.body/s:id</to></copy>
		<copy><from>bpel:doXslTransform('copy.xsl', $order.body, 'p', 1, 'x:q', 2)</from><to variable="n"/></copy>
		<copy><from>x:g() +</from><to variable="n"/></copy></assign>`)
	copies := named[*model.Assign](t, p, "a").Copies
	equal(t, "element", xmltree.String(copies[0].From.Literal), `<s:order xmlns:s="urn:shop"> </s:order>`)
	equal(t, "text", copies[1].From.Literal.Data, " two words ")
	equal(t, "alias", copies[1].To.Alias.Part.Name, "body")
	equal(t, "expression", copies[2].From.Expr.Text, "x:f($n)")
	equal(t, "functions to bind", joined(p.Functions, func(c *model.Call) string { return xmltree.Clark(c.Name) }), "{urn:x}f")
	transform := copies[3].From.Expr.Calls[0]
	equal(t, "parameters", transform.Parameters, []xml.Name{{Local: "p"}, {Space: "urn:x", Local: "q"}})
	equal(t, "the stylesheet is loaded and kept", transform.Stylesheet != nil && p.Files["copy.xsl"] != nil, true)
	equal(t, "broken", copies[4].From.Expr.XPath == nil && copies[4].From.Expr.Broken != nil, true)
}

func TestIBMTransactionalBehavior(t *testing.T) {
	p := compile(t, `<empty name="a" xmlns:wpc="http://www.ibm.com/xmlns/prod/websphere/business-process/6.0.0/" wpc:transactionalBehavior="commitBefore"/>
		<empty name="b" xmlns:x="urn:x" x:transactionalBehavior="commitBefore"/>`)
	a, b := named[*model.Empty](t, p, "a"), named[*model.Empty](t, p, "b")
	equal(t, "commits", []bool{a.CommitBefore, a.CommitAfter, b.CommitBefore}, []bool{true, false, false})
}

func TestTaskReplacements(t *testing.T) {
	for text, want := range map[string]string{
		`100%% of %htm:input%, 5% off`:                `100% of  {body} , 5% off`,
		`%htm:input.body%%htm:input.[body]%`:          `{body} {body}`,
		`%htm:input.body\a\b%`:                        `{body *[local-name()='a']/*[local-name()='b']}`,
		`%htm:input.[body]\/a[2]/@k%`:                 `{body *[local-name()='a'][2]/@k}`,
		`%htm:input.\s:a/text()%`:                     `{body s:a/text()}`,
		`%htm:input.\a[b = 'c\d' or last()]/self::*%`: `{body *[local-name()='a'][*[local-name()='b'] = 'c\d' or last()]/self::*}`,
	} {
		p := compile(t, `<extensionActivity><run:task name="t" inputVariable="order"><run:title>`+text+`</run:title></run:task></extensionActivity>`)
		equal(t, text, joined(named[*model.Task](t, p, "t").Title.Pieces, func(piece model.Piece) string {
			switch {
			case !piece.Replace:
				return piece.Text
			case piece.Query == nil || piece.Query.XPath == nil:
				return "{" + piece.Part.Name + "}"
			}
			return "{" + piece.Part.Name + " " + piece.Query.Text + "}"
		}), want)
	}
}
