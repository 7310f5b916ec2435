package bpel11test

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/bpelrun/bpelrun/bpel"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/tool/memstore"
	"github.com/bpelrun/bpelrun/internal/tool/scenario"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/store"
)

// rule is a process and how its request for start ends.
type rule struct {
	name, body string
	// steps follow the request, and partners has the mocks. Both are YAML.
	steps, partners string
	// inOlder is the outcome in BPEL4WS 1.1. inStandard is that in WS-BPEL 2.0, or "refused" with the code of a finding. It is
	// empty if the body has no form in 2.0.
	inOlder, inStandard string
}

const (
	refusing = `{partner.call: [{fault: refused, data: sorry}]}`
	call     = `<invoke partnerLink="partner" operation="call" inputVariable="in" outputVariable="got"/>`

	// interrupted runs a waiting scope with some fault handlers, until a fault beside it terminates it.
	interruptedBegin = `<scope><faultHandlers><catchAll><mark>outer</mark></catchAll></faultHandlers><flow>` +
		`<sequence><sleep>PT1S</sleep><throw faultName="t:stop"/></sequence><scope><faultHandlers>`
	interruptedEnd = `</faultHandlers><sequence><scope><undo>undone</undo><empty/></scope><sleep>PT1H</sleep></sequence></scope></flow></scope>`
)

func interrupted(handlers string) string {
	return between(interruptedBegin + handlers + interruptedEnd)
}

// compensating completes the scopes a and b, and then runs a fault handler.
func compensating(handler string) string {
	return between(`<scope><faultHandlers><catch faultName="bpws:repeatedCompensation"><mark>repeated</mark></catch></faultHandlers>` +
		`<scope><faultHandlers><catchAll><sequence>` + handler + `</sequence></catchAll></faultHandlers><sequence>` +
		`<scope name="a"><undo>a</undo><empty/></scope><scope name="b"><undo>b</undo><empty/></scope><throw faultName="t:stop"/>` +
		`<scope name="never"><undo>never</undo><empty/></scope></sequence></scope></scope>`)
}

func fault(namespace, local string) string { return `fault: "{` + namespace + `}` + local + `"` }

var habits = []rule{{
	name:    "a copy creates its target",
	body:    between(`<set to="got" part="p" query="/t:note/t:text">'x'</set><set to="got" part="p" query="/t:note/@tag">'y'</set><show>concat($got.p/t:text, $got.p/@tag)</show>`),
	inOlder: "reply: xy", inStandard: "fault: selectionFailure",
}, {
	name:    "getVariableData gives a node",
	body:    between(`<set to="flag">false()</set><show>data('flag') = 'false'</show><set to="n">'007'</set><show>data('n')</show>`),
	inOlder: "reply: true 007", inStandard: "reply: false 7",
}, {
	name: "a condition reads the text of its node",
	body: between(`<set to="got" part="p">$in.p</set><set to="got" part="p" query="/t:note/t:text[1]">' false '</set><set to="got" part="p" query="/t:note/t:id">0</set>` +
		`<when test="$got.p/t:text[1]"><mark>false</mark></when><when test="$got.p/t:id"><mark>zero</mark></when>` +
		`<when test="$got.p/t:text[2]"><mark>word</mark></when><when test="$got.p/t:text"><mark>several</mark></when><when test="$got.p/t:none"><mark>none</mark></when>`),
	inOlder: "reply: word several", inStandard: "reply: false zero word several",
}, {
	name:    "a query may be computed",
	body:    between(`<set to="n">2</set><show>data('in', 'p', concat('/t:note/t:text[', data('n'), ']'))</show>`),
	inOlder: "reply: b", inStandard: "refused BR103",
}, {
	name:    "standard faults have the namespace of the language",
	body:    between(`<show>data('in', 'p', '/t:note/t:text')</show>`),
	inOlder: fault(wsdl.BPEL11Namespace, "selectionFailure"), inStandard: fault(model.Namespace, "selectionFailure"),
}, {
	name: "a reply without a request throws invalidReply",
	body: between(`<scope><faultHandlers><catch faultName="bpws:invalidReply"><mark>invalid</mark></catch><catchAll><mark>other</mark></catchAll></faultHandlers>` +
		`<answer to="ask"/></scope>`),
	inOlder: "reply: invalid", inStandard: "reply: other",
}, {
	name:     "a catch fills an outer variable",
	body:     between(`<scope><faultHandlers><catch faultName="t:refused" faultVariable="problem"><empty/></catch></faultHandlers>` + call + `</scope><show>$problem.p</show>`),
	partners: refusing, inOlder: "reply: sorry", inStandard: "refused SA00081",
}, {
	name: "a catch with only a name takes no fault with data",
	body: between(`<scope><faultHandlers><catch faultName="t:refused"><mark>named</mark></catch><catchAll><mark>all</mark></catchAll></faultHandlers>` + call + `</scope>` +
		`<scope><faultHandlers><catch faultName="t:refused"><mark>bare</mark></catch></faultHandlers><throw faultName="t:refused"/></scope>`),
	partners: refusing, inOlder: "reply: all bare", inStandard: "reply: named bare",
}, {
	name:    "an event handler fills an outer variable",
	body:    between(`<set to="got" part="p">$in.p</set><scope><eventHandlers><on op="ping"><empty/></on></eventHandlers><sleep>PT1M</sleep></scope><show>$got.p/t:text</show>`),
	steps:   `{post: ping, body: {id: A, text: [one]}}, {post: ping, body: {id: A, text: [two]}},`,
	inOlder: "reply: two", inStandard: "reply: a",
}, {
	name:    "an event handler answers a request from outside it",
	body:    `<sequence><begin/><scope><eventHandlers><on op="ping"><answer/></on></eventHandlers><sleep>PT1M</sleep></scope></sequence>`,
	steps:   `{post: ping, body: {id: A}},`,
	inOlder: `reply: ""`, inStandard: "fault: missingRequest",
}, {
	name:    "catchAll runs when its scope is terminated",
	body:    interrupted(`<catchAll><sequence><sleep>PT1S</sleep><mark>inner</mark></sequence></catchAll>`),
	inOlder: "reply: inner outer", inStandard: "reply: undone outer",
}, {
	name:    "a catch of forcedTermination may compensate, and its fault goes no further",
	body:    interrupted(`<catch faultName="bpws:forcedTermination"><sequence><mark>forced</mark><compensate/><throw faultName="t:lost"/></sequence></catch><catchAll><mark>all</mark></catchAll>`),
	inOlder: "reply: forced undone outer", inStandard: "reply: undone outer",
}, {
	name:    "compensating a scope twice is a fault",
	body:    compensating(`<compensate scope="a"/><sleep>PT1S</sleep><compensate scope="a"/><mark>after</mark>`),
	inOlder: "reply: a repeated", inStandard: "reply: a after",
}, {
	name:    "compensating all twice is a fault",
	body:    compensating(`<compensate/><compensate/><mark>after</mark>`),
	inOlder: "reply: b a repeated", inStandard: "reply: b a after",
}, {
	name: "an endpoint reference has no wrapper",
	body: between(`<assign><copy><from partnerLink="client" endpointReference="myRole"/><to variable="where"/></copy></assign>` +
		`<show>count($where/wsa:Address)</show>`),
	inOlder: "reply: 1", inStandard: "reply: 0",
}}

var sameAsStandard = []rule{{
	name: "getVariableData gives a value where a node would always be true",
	body: between(`<set to="flag">false()</set><set to="n">2</set><show>data('flag') = false()</show><show>true() != data('flag')</show>` +
		`<show>not(data('flag'))</show><show>data('flag') or data('flag')</show><show>data('in', 'p')/t:text[data('n')]</show>`),
	inOlder: "reply: true true true false b",
}, {
	name:    "a terminated scope without a fitting catch compensates",
	body:    interrupted(`<catch faultName="t:other"><mark>other</mark></catch>`),
	inOlder: "reply: undone outer",
}, {
	name: "a scope that handles a fault finishes that",
	body: between(interruptedBegin + `<catch faultName="t:own"><sequence><sleep>PT5S</sleep><mark>finished</mark></sequence></catch>` +
		`<catchAll><mark>all</mark></catchAll></faultHandlers><throw faultName="t:own"/></scope></flow></scope>`),
	inOlder: "reply: finished outer",
}, {
	name:    "what is left to compensate, or never ran, is no repetition",
	body:    compensating(`<compensate scope="never"/><compensate scope="never"/><compensate scope="a"/><compensate/>`),
	inOlder: "reply: a b",
}, {
	name: "a compensation handler sees live variables",
	body: between(`<scope><faultHandlers><catchAll><compensate/></catchAll></faultHandlers><sequence><set to="n">1</set>` +
		`<scope><compensationHandler><show>$n</show></compensationHandler><empty/></scope><set to="n">2</set><throw faultName="t:stop"/></sequence></scope>`),
	inOlder: "reply: 2",
}, {
	name:    "each instance of an event handler answers its own request",
	body:    between(`<scope><eventHandlers><on op="ask"><sequence><sleep>PT1S</sleep><mark>asked</mark><answer to="ask"/></sequence></on></eventHandlers><sleep>PT1M</sleep></scope>`),
	steps:   `{post: ask, body: {id: A}}, {post: ask, body: {id: A}},`,
	inOlder: "reply: asked asked",
}, {
	name:    "a standard fault is caught by its name",
	body:    between(`<scope><faultHandlers><catch faultName="bpws:uninitializedVariable"><mark>unset</mark></catch></faultHandlers><show>data('n')</show></scope>`),
	inOlder: "reply: unset",
}}

var olderForms = []rule{{
	name: "empty attributes, as editors leave them",
	body: between(`<flow><links><link name="l"/></links><empty><source linkName="l" transitionCondition=""/></empty>` +
		`<assign joinCondition=""><target linkName="l"/><copy><from variable="in" part="p" query=""/><to variable="got" part="p" query=" "/></copy></assign></flow>` +
		`<show>$got.p/t:id</show>`),
	inOlder: "reply: A",
}, {
	name: "switch",
	body: between(`<set to="n">0</set><while condition="3 > data('n')"><sequence><switch><case condition="data('n') = 0"><mark>first</mark></case>` +
		`<case condition="data('n') = 1"><mark>second</mark></case><otherwise><mark>third</mark></otherwise></switch><set to="n">data('n') + 1</set></sequence></while>`),
	inOlder: "reply: first second third",
}, {
	name:    "terminate runs no handler",
	body:    between(`<scope><faultHandlers><catchAll><answer/></catchAll></faultHandlers><terminate/></scope>`),
	inOlder: "fault: instanceTerminated",
}, {
	name: "links, with an inherited suppressJoinFailure",
	body: between(`<flow suppressJoinFailure="yes"><links><link name="yes"/><link name="no"/><link name="dead"/></links>` +
		`<empty><source linkName="yes"/><source linkName="no" transitionCondition="1 = 2"/></empty>` +
		`<sequence><target linkName="no"/><source linkName="dead"/><mark>never</mark></sequence>` +
		`<sequence joinCondition="bpws:getLinkStatus('yes') and not(bpws:getLinkStatus('dead'))"><target linkName="yes"/><target linkName="dead"/><mark>joined</mark></sequence></flow>`),
	inOlder: "reply: joined",
}, {
	name: "content is a literal, whatever its name",
	body: between(`<assign><copy><from>1 + 1</from><to variable="log"/></copy>` +
		`<copy><from> <t:other tag="x"><t:id>y</t:id><query for="z"/></t:other> </from><to variable="got" part="p"/></copy><copy><from/><to variable="problem" part="p"/></copy></assign>` +
		`<show>concat(local-name($got.p), $got.p/@tag, $got.p/t:id, $got.p/*[2]/@for, $problem.p)</show><show>contains(namespace-uri($got.p/*[2]), '2003')</show>`),
	inOlder: "reply: 1 + 1 notexyz true",
}, {
	name: "a query begins above the element, or the part or variable of a type",
	body: between(`<assign><copy><from variable="in" part="p" query="/t:note"/><to variable="typed" part="body" query="/body"/></copy>` +
		`<copy><from variable="typed" part="body" query="/body/t:text[2]"/><to variable="plain" query="/plain/t:id"/></copy></assign>` +
		`<show>data('plain')/t:id</show><show>bpws:getVariableProperty('typed', 't:id')</show>`),
	inOlder: "reply: b A",
}, {
	name:    "a query that selects nothing",
	body:    between(`<show>data('in', 'p', '/t:id')</show>`),
	inOlder: "fault: selectionFailure",
}, {
	name:    "a computed query sees no variable",
	body:    between(`<show>data('in', 'p', concat('$', 'log'))</show>`),
	inOlder: "fault: subLanguageExecutionFault",
}, {
	name: "alarms",
	body: between(`<scope><eventHandlers><onAlarm for="'PT1S'"><mark>once</mark></onAlarm></eventHandlers>` +
		`<pick><onMessage partnerLink="client" operation="ping" variable="got"><byID/><empty/></onMessage>` +
		`<onAlarm until="'2030-01-01T00:01:00Z'"><mark>late</mark></onAlarm></pick></scope>`),
	inOlder: "reply: once late",
}, {
	name:    "variableAccessSerializable",
	body:    between(`<flow>` + strings.Repeat(`<scope variableAccessSerializable="yes"><sequence><mark>in</mark><sleep>PT1S</sleep><mark>out</mark></sequence></scope>`, 2) + `</flow>`),
	inOlder: "reply: in out in out",
}, {
	name: "patterns",
	body: between(`<scope><correlationSets><correlationSet name="answer" properties="t:id"/></correlationSets><sequence>` +
		`<invoke partnerLink="partner" operation="tell" inputVariable="in"><correlations><correlation set="id" pattern="out"/></correlations></invoke>` +
		`<invoke partnerLink="partner" operation="call" inputVariable="in" outputVariable="got"><correlations>` +
		`<correlation set="id" pattern="out"/><correlation set="answer" initiate="yes" pattern="in"/></correlations></invoke>` +
		`<receive partnerLink="client" operation="typed" variable="typed"><correlations><correlation set="answer"/></correlations></receive>` +
		`<invoke partnerLink="partner" operation="call" inputVariable="in" outputVariable="got"><correlations><correlation set="id" pattern="out-in"/></correlations>` +
		`<catch faultName="bpws:correlationViolation"><mark>violated</mark></catch></invoke></sequence></scope>`),
	partners: `{partner.call: [{reply: {id: B}}], partner.tell: [{}]}`,
	steps:    `{post: typed, xml: "<message><body><id xmlns='urn:test'>B</id></body></message>"},`,
	inOlder:  "reply: violated",
}, {
	name: "several start activities join their set",
	body: `<sequence><flow>` +
		`<receive partnerLink="client" operation="start" variable="in" createInstance="yes"><correlations><correlation set="id" initiate="yes"/></correlations></receive>` +
		`<pick createInstance="yes"><onMessage partnerLink="client" operation="ping" variable="got"><correlations><correlation set="id" initiate="yes"/></correlations><empty/></onMessage></pick>` +
		`</flow><set to="log">$got.p/t:text</set><answer/></sequence>`,
	steps:   `{post: ping, body: {id: A, text: [met]}},`,
	inOlder: "reply: met",
}, {
	name:    "the fault of a reply needs no prefix",
	body:    `<sequence><begin/><set to="out" part="p">'no'</set><reply partnerLink="client" portType="t:Service" operation="start" variable="out" faultName="refused"/></sequence>`,
	inOlder: fault("urn:test", "refused"),
}, {
	name: "compensate reaches a scope within an event handler",
	body: between(`<scope><faultHandlers><catchAll><compensate/></catchAll></faultHandlers>` +
		`<eventHandlers><onAlarm for="'PT1S'"><sequence><scope><undo>undone</undo><empty/></scope></sequence></onAlarm></eventHandlers>` +
		`<sequence><sleep>PT1M</sleep><throw faultName="t:stop"/></sequence></scope>`),
	inOlder: "reply: undone",
}, {
	name:     "a catch without a name chooses by the type of its variable",
	body:     between(`<scope><faultHandlers><catch faultVariable="got"><mark>note</mark></catch><catch faultVariable="problem"><show>$problem.p</show></catch></faultHandlers>` + call + `</scope>`),
	partners: refusing, inOlder: "reply: sorry",
}, {
	name: "a fault handler answers the request of an event handler",
	body: between(`<scope><faultHandlers><catchAll><sequence><mark>cancelled</mark><answer to="ask"/></sequence></catchAll></faultHandlers>` +
		`<eventHandlers><on op="ask"><throw faultName="t:stop"/></on></eventHandlers><sleep>PT1M</sleep></scope>`),
	steps:   `{post: ask, body: {id: A}, expect: {reply: cancelled}},`,
	inOlder: "reply: cancelled",
}}

func TestHabitsAreOnlyThoseOfTheOlderLanguage(t *testing.T) {
	for _, r := range habits {
		t.Run(r.name, func(t *testing.T) {
			r.check(t, older, r.inOlder)
			r.check(t, standard, r.inStandard)
		})
	}
}

func TestWhatRunsAsInTheStandard(t *testing.T) {
	for _, r := range sameAsStandard {
		t.Run(r.name, func(t *testing.T) {
			r.check(t, older, r.inOlder)
			r.check(t, standard, r.inOlder)
		})
	}
}

func TestOlderForms(t *testing.T) {
	for _, r := range olderForms {
		t.Run(r.name, func(t *testing.T) {
			_, diagnostics := bpel.Compile(older.project(r.body), "p.bpel")
			foreseesTheFault := func(d bpel.Diagnostic) bool { return d.Code == "BR010" && r.inOlder == "fault: selectionFailure" }
			if others := slices.DeleteFunc(diagnostics, foreseesTheFault); len(others) > 0 {
				t.Error(others)
			}
			r.check(t, older, r.inOlder)
		})
	}
}

const firstRequest = `{post: start, body: {id: A, text: [a, b]}, as: first}`

func (r rule) check(t *testing.T, l language, outcome string) {
	t.Helper()
	files := l.project(r.body)
	if code, isRefused := strings.CutPrefix(outcome, "refused "); isRefused {
		if process, diagnostics := bpel.Compile(files, "p.bpel"); process != nil || diagnostics[0].Code != code {
			t.Errorf("got %v, want a refusal for %s", diagnostics, code)
		}
		return
	}
	r.play(t, files, outcome)
}

func (r rule) play(t *testing.T, files fstest.MapFS, outcome string) {
	t.Helper()
	play(t, files, "partners: "+cmp.Or(r.partners, "{}")+"\nsteps: ["+firstRequest+", "+r.steps+" {wait: PT10M}, {expect: {request: first, "+outcome+"}}]")
}

// play plays a scenario as it is, and with a restart wherever there can be one. It returns the trace.
func play(t *testing.T, files fstest.MapFS, text string) (trace string) {
	t.Helper()
	dir := t.TempDir()
	files["scenario.yaml"] = &fstest.MapFile{Data: []byte(text)}
	must(t, os.CopyFS(dir, files))
	s, err := scenario.Load(filepath.Join(dir, "scenario.yaml"))
	must(t, err)
	for _, restarts := range []bool{true, false} {
		data := memstore.New()
		result, err := s.Play(t.Context(), scenario.Options{RestartEverywhere: restarts, Store: func() (store.Store, error) { return data, nil }})
		must(t, err)
		if len(result.Failures) > 0 {
			t.Fatalf("restarts %t:\n%s\n\n%s", restarts, strings.Join(result.Failures, "\n"), result.Trace)
		}
		trace = result.Trace
	}
	return trace
}

// twoVersions returns the folders v1 and v2, of which the second has all its activities at other positions.
func twoVersions(body string) fstest.MapFS {
	shifted := strings.Replace(body, "<begin/>", "<begin/><empty name='new'/>", 1)
	return filesOf(map[string]string{
		"v1/p.bpel": older.process(body), "v1/test.wsdl": testWSDL,
		"v2/p.bpel": older.process(shifted), "v2/test.wsdl": testWSDL,
	})
}

func TestAMoveKeepsWhatTheHabitsNeed(t *testing.T) {
	for want, body := range map[string]string{
		"a repeated":  compensating(`<compensate scope="a"/><sleep>PT1M</sleep><compensate scope="a"/>`),
		"inner outer": interrupted(`<catchAll><sequence><sleep>PT1M</sleep><mark>inner</mark></sequence></catchAll>`),
	} {
		play(t, twoVersions(body), "deploy: [v1]\nsteps: ["+firstRequest+`, {wait: PT10S}, {deploy: v2}, {move: Test}, {wait: PT10M},
 {expect: {request: first, reply: `+want+`, instances: [{version: 2}]}}]`)
	}
}

func TestAMoveToAnotherLanguageRenamesTheFaultThatIsBeingHandled(t *testing.T) {
	body := between(`<scope><faultHandlers><catch faultName="bpws:uninitializedVariable"><mark>caught</mark></catch></faultHandlers><scope><sequence>` +
		`<scope><compensationHandler><sleep>PT1M</sleep></compensationHandler><empty/></scope><show>$n</show></sequence></scope></scope>`)
	for _, versions := range [][2]language{{older, standard}, {standard, older}} {
		files := filesOf(map[string]string{
			"v1/p.bpel": versions[0].process(body), "v1/test.wsdl": testWSDL,
			"v2/p.bpel": versions[1].process(body), "v2/test.wsdl": testWSDL,
		})
		play(t, files, "deploy: [v1]\nsteps: ["+firstRequest+`, {wait: PT10S}, {deploy: v2}, {move: Test}, {wait: PT10M},
 {expect: {request: first, reply: caught, instances: [{version: 2}]}}]`)
	}
}

func TestTheOlderLanguageRunsAlikeInAProjectOfODE(t *testing.T) {
	for _, r := range slices.Concat(habits, sameAsStandard, olderForms) {
		if r.name == "a query that selects nothing" { // ODE lets the leading slash stand for the value.
			continue
		}
		t.Run(r.name, func(t *testing.T) {
			files := older.project(r.body)
			maps.Copy(files, filesOf(map[string]string{"deploy.xml": odeDescriptor(`<process name="t:Test" bpel11wsdlFileName="test.wsdl"/>`)}))
			r.play(t, files, r.inOlder)
		})
	}
}

func TestAFaultThatNoCatchTakesStopsTheInstance(t *testing.T) {
	body := between(`<scope><faultHandlers><catch faultName="t:refused"><empty/></catch></faultHandlers>` + call + `</scope><mark>done</mark>`)
	play(t, older.project(body), `stopOnFault: true
partners: {partner.call: [{times: 1, fault: refused, data: sorry}, {reply: {id: A}}]}
steps: [`+firstRequest+`, {expect: {request: first, refused: stopped at the fault, incidents: 1}}, {resolve: retry}, {expect: {instances: [{state: completed}]}}]`)
}

func TestOnlyAnUncaughtStandardFaultStopsTheInstance(t *testing.T) {
	body := between(`<scope><faultHandlers><catch faultName="bpws:uninitializedVariable"><empty/></catch></faultHandlers><show>data('n')</show></scope>` +
		interruptedBegin + `<catchAll><show>data('n')</show></catchAll>` + interruptedEnd)
	play(t, older.project(body), "stopOnFault: true\nsteps: ["+firstRequest+", {wait: PT10S}, {expect: {request: first, reply: outer, incidents: 0}}]")
}

func TestCancellingRunsCatchAllInsideTheProcess(t *testing.T) {
	body := between(`<scope><faultHandlers><catchAll><invoke partnerLink="partner" operation="tell" inputVariable="in"/></catchAll></faultHandlers><sleep>PT1H</sleep></scope>`)
	play(t, older.project(body), "partners: {partner.tell: [{}]}\nsteps: ["+firstRequest+`, {cancel: 1},
 {expect: {request: first, fault: instanceCancelled, calls: {partner.tell: 1}, instances: [{state: cancelled}]}}]`)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
