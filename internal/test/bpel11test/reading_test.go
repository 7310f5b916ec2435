package bpel11test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/bpel"
	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/source"
	"github.com/bpelrun/bpelrun/internal/report/diagram"
)

// label is the code of a finding, with "?" if it is a warning and "!" if it is fatal.
func label(d bpel.Diagnostic) string {
	switch {
	case d.Severity == bpel.Warning:
		return d.Code + "?"
	case d.Fatal:
		return d.Code + "!"
	}
	return d.Code
}

// findings prints each finding on a line, with its place.
func findings(diagnostics []bpel.Diagnostic) string {
	var lines []string
	for _, d := range diagnostics {
		lines = append(lines, fmt.Sprintf("%d:%d %s %s", d.Line, d.Column, label(d), d.Message))
	}
	return strings.Join(lines, "\n")
}

func withAttributes(files fstest.MapFS, attributes string) fstest.MapFS {
	files["p.bpel"].Data = []byte(strings.Replace(string(files["p.bpel"].Data), "<process ", "<process "+attributes+" ", 1))
	return files
}

func TestFindings(t *testing.T) {
	const oracle = `xmlns:bpelx="http://schemas.oracle.com/bpel/extension"`
	for _, c := range []struct{ attributes, body, want string }{
		{"", between("<switch><case condition='true()'><empty/></case>\n  <case condition='1 +'><empty/></case></switch>"), "2:3 BR104 the condition will raise"},
		{"", between("<switch>\n    <case condition='$none'><empty/></case></switch>"), `2:5 BR103! variable "none" is not declared`},
		{"", between("\n <switch name='s'><case><empty/></case></switch>"), `2:2 BR102! <switch> "s" needs a condition`},
		{"", between("\n <terminate><empty/></terminate>"), "2:13 BR102! <terminate> cannot hold <empty>"},
		{"", between("\n <wait for='PT1S'/>"), "2:2 SA00027"},
		{"", between("\n <compensate scope='s'/>"), "2:2 SA00007! <compensate> works only in"},
		{"", between("<assign><copy>\n <from opaque='yes'/><to variable='n'/></copy></assign>"), "2:2 BR101! an opaque <from>"},
		{"", between("<assign><copy>\n <from><t:a/><t:b/></from><to variable='n'/></copy></assign>"), "2:2 SA00038! a <from> with content holds one element"},
		{"", between("<assign><copy>\n <from expression='1'>2</from><to variable='n'/></copy></assign>"), "2:2 SA00032!"},
		{"", "<faultHandlers>\n <catch faultName='t:f' faultVariable='none'><empty/></catch></faultHandlers>" + between(""), `2:2 BR103! variable "none"`},
		{"", "<faultHandlers>\n <catch faultName='t:f' faultVariable='n'><empty/></catch></faultHandlers>" + between(""), `2:2 SA00081! faultVariable "n" has type=`},
		{"", "<faultHandlers>\n <catch faultName='t:refused'><empty/></catch></faultHandlers>" + between(call), "2:2 BR112? in BPEL4WS 1.1 this <catch> does not take refused"},
		{"", "<eventHandlers>\n <onMessage partnerLink='client' operation='ping' variable='out'><empty/></onMessage></eventHandlers>" + between(""), `2:2 SA00058! variable "out"`},
		{"", "\n <compensationHandler><empty/></compensationHandler>" + between(""), "2:2 BR112? the <compensationHandler> of the process never runs"},
		{`enableInstanceCompensation="yes"`, "\n <compensationHandler><empty/></compensationHandler>" + between(""), "2:2 BR112 the <compensationHandler>"},
		{`enableInstanceCompensation="yes"`, between(""), "1:1 BR112? enableInstanceCompensation has no effect"},
		{`abstractProcess="yes"`, between(""), "1:1 BR101! this process is abstract"},
		{oracle, between("\n <bpelx:exec language='java'>approve();</bpelx:exec>"), "2:2 BR130? the snippet"},
		{oracle, between("\n <bpelx:flowN N='2'><empty/></bpelx:flowN>"), "2:2 BR170! <flowN> needs"},
		{oracle, between("<assign>\n <bpelx:append/></assign>"), "2:2 BR170! <bpelx:append>"},
		{`xmlns:x="urn:other"`, between("\n <x:forEach><empty/></x:forEach>"), "2:2 BR105! the activity <x:forEach>"},
		{`xmlns:x="http://www.activebpel.org/bpel/extension"`, between("\n <x:break/>"), "2:2 BR105! the activity <x:break>"},
	} {
		_, diagnostics := bpel.Compile(withAttributes(older.project(c.body), c.attributes), "p.bpel")
		diagnostics = slices.DeleteFunc(diagnostics, func(d bpel.Diagnostic) bool { return d.Code == "BR200" })
		if got := findings(diagnostics); len(diagnostics) != 1 || !strings.HasPrefix(got, c.want) {
			t.Errorf("%s\ngot  %s\nwant %s", c.body, got, c.want)
		}
	}
}

func TestAFunctionOfOracleIsRefusedByName(t *testing.T) {
	e, _ := serve(t, bpelrun.Options{})
	_, err := e.Deploy(t.Context(), withAttributes(older.project(between(`<show>ora:getInstanceId()</show>`)), `xmlns:ora="http://schemas.oracle.com/xpath/extension"`))
	contains(t, fmt.Sprint(err), "getInstanceId")
}

func TestWhatHasNoEffectAndRulesOfTheStandardGiveNoFinding(t *testing.T) {
	const xpath = `"http://www.w3.org/TR/1999/REC-xpath-19991116"`
	body := `<partners><partner name="shop"><partnerLink name="partner"/></partner></partners>` +
		`<faultHandlers><catchAll><scope><undo>never</undo><compensate scope="plain"/></scope></catchAll></faultHandlers>` +
		between(`<scope name="plain"><variables><variable name="a.b" type="xsd:int"/></variables><sequence><assign><copy><from expression="1"/><to variable="a.b"/></copy></assign><set to="n">data('a.b')</set></sequence></scope>`+
			strings.Repeat(`<scope name="twice"><empty/></scope>`, 2))
	files := withAttributes(older.project(body), `abstractProcess="no" enableInstanceCompensation="no" queryLanguage=`+xpath+` expressionLanguage=`+xpath)
	_, diagnostics := bpel.Compile(files, "p.bpel")
	equal(t, "findings", findings(diagnostics), "")
}

func TestTheFirstEditionHasNoSuchDialect(t *testing.T) {
	process, diagnostics, _ := bpel.CompileBy(older.project(between("")), "p.bpel", dialect.Rules{Edition: dialect.FirstEdition})
	equal(t, "refused", process == nil, true)
	contains(t, findings(diagnostics), "BR101! this process is written in BPEL4WS 1.1")
}

func TestHistoryFaultsAndDiagramsHaveTheWordsAndLinesOfTheFile(t *testing.T) {
	body := between("<scope><eventHandlers>\n<on op=\"ping\"><empty/></on></eventHandlers><sleep>PT1M</sleep></scope>" +
		"<scope><faultHandlers><catchAll><compensate/></catchAll></faultHandlers>\n<switch name='choice'><case condition='false()'><empty/></case>" +
		"\n<case condition=\"data('n')\"><empty/></case><otherwise><empty/></otherwise></switch></scope>\n<terminate/>")
	trace := play(t, older.project(body), "steps: ["+firstRequest+", {post: ping, body: {id: A}}, {wait: PT1H}, {expect: {request: first, fault: instanceTerminated}}]")
	contains(t, trace, "onMessage: ping")
	contains(t, trace, `uninitializedVariable at p.bpel:4 (switch "choice")`)
	contains(t, trace, "terminate: the process exited")

	units, err := source.Source{FS: older.project(body), Path: "."}.Compile()
	must(t, err)
	picture := string(diagram.Process(units[0].Process))
	for _, want := range []string{"switch choice", "p.bpel:3", "otherwise", "terminate", "onMessage ping"} {
		contains(t, picture, want)
	}
}
