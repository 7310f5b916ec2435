package bpelrun_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/internal/test/proctest"
)

const (
	// manyTexts is how many texts the message of a process has.
	manyTexts = 1000
	// costlyPredicate holds for every text, and takes more work than the step has.
	costlyPredicate = `[count(../node()) > 0]`
)

func tightSteps() bpelrun.Options {
	return bpelrun.Options{Limits: bpelrun.Limits{StepWork: 200_000, StepMemory: 2 << 20}}
}

func startWithTexts(texts int, text string) bpelrun.Message {
	document := `<m xmlns="urn:t"><id>a</id>` + strings.Repeat("<text>"+text+"</text>", texts) + `</m>`
	return bpelrun.Message{Process: "P", Operation: "start", Body: bpelrun.XML(document)}
}

// runActivity returns the count with which a process replies after an activity.
func runActivity(t *testing.T, activity string, o bpelrun.Options) (count int, err error) {
	t.Helper()
	files := proctest.Files(`<sequence>` + proctest.Start + activity + proctest.Reply("start") + `</sequence>`)
	files["t.wsdl"].Data = bytes.Replace(files["t.wsdl"].Data, []byte(`name="text"`), []byte(`name="text" maxOccurs="unbounded"`), 1)
	files["same.xsl"] = &fstest.MapFile{Data: []byte(`<stylesheet version="1.0" xmlns="http://www.w3.org/1999/XSL/Transform">
<template match="/"><copy-of select="."/></template></stylesheet>`)}
	e := deploy(t, files, o)
	reply, err := e.Call(t.Context(), startWithTexts(manyTexts, "x"))
	if err != nil {
		return 0, err
	}
	return decode[m](t, reply).N, nil
}

func TestAnActivityThatPassesALimitThrows(t *testing.T) {
	const costly = `$in/t:text` + costlyPredicate
	o := tightSteps()
	o.Limits.StepWork = 100_000
	o.Snippets = map[string]bpelrun.Snippet{"stubborn": func(v bpelrun.Variables) error {
		defer func() { _ = recover() }()
		for range 100 {
			_ = v.Set("out", bpelrun.Value(map[string]string{"id": strings.Repeat("x", 100_000)}))
		}
		return nil
	}}
	for name, c := range map[string]struct{ activity, where string }{
		"a condition": {`<if name="it"><condition>` + costly + `</condition><empty/></if>`, `(if "it")`},
		"a duration":  {`<wait name="it"><for>` + costly + `</for></wait>`, `(wait "it")`},
		"an optional source": {
			`<assign name="it"><copy ignoreMissingFromData="yes"><from>` + costly + `</from><to variable="count"/></copy></assign>`, `(assign "it")`,
		},
		// The path itself is within the limit, but the search for why it selects nothing evaluates it again.
		"an explanation": {
			`<assign name="it"><copy><from>$in/t:text[position() &lt; 30]` + costlyPredicate + `/t:id</from><to variable="count"/></copy></assign>`, `(assign "it")`,
		},
		"a target to create": {
			`<assign name="it"><copy insertMissingToData="yes"><from>1</from><to>$out/t:id[$in/t:text[position() &lt; 30]` + costlyPredicate + `]/t:new</to></copy></assign>`,
			`(assign "it")`,
		},
		"an initial value": {
			`<scope name="it"><variables><variable name="v" type="xsd:int"><from>count(` + costly + `)</from></variable></variables><empty/></scope>`, `(scope "it")`,
		},
		"copies": {
			`<assign name="it">` + strings.Repeat(`<copy><from variable="in"/><to variable="out"/></copy>`, 10) + `</assign>`, `(assign "it")`,
		},
		"a snippet that ignores it": {`<extensionActivity><run:go name="it" function="stubborn"/></extensionActivity>`, `"it")`},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := runActivity(t, c.activity, o)
			fault, ok := errors.AsType[*bpelrun.Fault](err)
			if !ok {
				t.Fatalf("got %v, want a fault", err)
			}
			equal(t, "the fault "+fault.Error(), fault.Name, xml.Name{Space: "urn:bpelrun", Local: "limitExceeded"})
			if !strings.HasSuffix(fault.Where, c.where) || !strings.Contains(fault.Reason, "Limits.StepWork") {
				t.Errorf("got %v, want it at %s and with the flag", fault, c.where)
			}
		})
	}
}

func TestAPassedLimitUndoesTheAssignAndCanBeCaught(t *testing.T) {
	o := tightSteps()
	o.Limits.StepWork = 0
	count, err := runActivity(t, `<scope>
<faultHandlers><catch faultName="run:limitExceeded">`+proctest.Add("count($out/*)")+`</catch></faultHandlers>
<assign><copy><from>100</from><to variable="count"/></copy>`+strings.Repeat(`<copy><from variable="in"/><to variable="out"/></copy>`, 10)+`</assign>
</scope>`, o)
	must(t, err)
	equal(t, "the count and the children that $out had before", count, 2)
}

func TestATransformationOfAVariableIntoItselfMakesTwoTrees(t *testing.T) {
	o := bpelrun.Options{Limits: bpelrun.Limits{StepMemory: 700_000}} // The message's tree takes 293 kB.
	count, err := runActivity(t, `<assign><copy><from>bpel:doXslTransform('same.xsl', $in)</from><to variable="in"/></copy></assign>`+
		proctest.Add("count($in/t:text)"), o)
	must(t, err)
	equal(t, "texts", count, manyTexts)
}

func TestLoopsYieldBeforeTheyPassALimit(t *testing.T) {
	turn := proctest.Add("count($in/t:text[. = 'x']) div 1000")
	forEach := func(scope string) string {
		return `<forEach counterName="i" parallel="no"><startCounterValue>1</startCounterValue><finalCounterValue>100</finalCounterValue>` + scope + `</forEach>`
	}
	for name, loop := range map[string]string{
		"while":       `<while><condition>$count &lt; 100</condition>` + turn + `</while>`,
		"repeatUntil": `<repeatUntil>` + turn + `<condition>$count = 100</condition></repeatUntil>`,
		"forEach":     forEach(`<scope>` + turn + `</scope>`),
		"compensation": `<scope><faultHandlers><catchAll><compensate/></catchAll></faultHandlers><sequence>` +
			forEach(`<scope><compensationHandler>`+turn+`</compensationHandler><empty/></scope>`) + `<throw faultName="t:undo"/></sequence></scope>`,
		"default compensation": `<scope><faultHandlers><catchAll><empty/></catchAll></faultHandlers><scope><sequence>` +
			forEach(`<scope><compensationHandler>`+turn+`</compensationHandler><empty/></scope>`) + `<throw faultName="t:undo"/></sequence></scope></scope>`,
	} {
		t.Run(name, func(t *testing.T) {
			count, err := runActivity(t, loop, tightSteps())
			must(t, err)
			equal(t, "turns", count, 100)
		})
	}
}

func TestAMessageWhoseAliasCostsTooMuchIsRefused(t *testing.T) {
	files := proctest.Files(`<sequence>` + proctest.Start + proctest.Reply("start") + `</sequence>`)
	alias := `>t:id[concat(` + strings.Repeat("../t:text, ", 100) + `'')]<`
	files["t.wsdl"].Data = bytes.Replace(files["t.wsdl"].Data, []byte(">t:id<"), []byte(alias), 1)
	e := deploy(t, files, bpelrun.Options{})

	_, err := e.Call(t.Context(), startWithTexts(1, strings.Repeat("x", 1<<20)))
	if !errors.Is(err, bpelrun.ErrInvalid) || !strings.Contains(err.Error(), "its property aliases take more than") {
		t.Fatalf("got %v, want a refusal", err)
	}
	equal(t, "instances", len(instances(t, e.Engine)), 0)
	_, err = e.Call(t.Context(), startWithTexts(1, "x"))
	must(t, err)
}
