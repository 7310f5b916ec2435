package eventlog_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/bpelrun/bpelrun/internal/report/eventlog"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// hostile is a formula to a spreadsheet, and markup to XML.
const hostile = `=cmd|"<a&b>"`

var (
	epoch    = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	instance = eventlog.Instance{ID: "i", Process: "Order", ProcessID: "order 1", Version: 2}
	sign     = &eventlog.Activity{Node: 5, ID: "a/5", Name: "Sign", Kind: "task", Lane: "Office"}
	changes  = []eventlog.Change{
		{ID: "i-1", Time: epoch, State: eventlog.InProgress},
		{ID: "i-2", Time: epoch.Add(1500 * time.Millisecond), State: eventlog.Reserved, Previous: eventlog.Ready, Activity: sign, Run: "r", Participant: hostile},
	}
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\ngot  %v\nwant %v", what, got, want)
	}
}

// feed gives a sink one instance.
func feed(t *testing.T, sink eventlog.Sink, changes ...eventlog.Change) {
	t.Helper()
	must(t, sink.Begin(instance))
	for _, c := range changes {
		must(t, sink.Add(c))
	}
	must(t, sink.End())
}

func write(t *testing.T, format string, changes ...eventlog.Change) string {
	t.Helper()
	var out strings.Builder
	sink := eventlog.Formats[format].Open(&out)
	feed(t, sink, changes...)
	must(t, sink.Close())
	return out.String()
}

// between returns the text between the first start and the next end after it.
func between(text, start, end string) string {
	_, rest, _ := strings.Cut(text, start)
	inside, _, _ := strings.Cut(rest, end)
	return inside
}

func TestCSVHasARowForEachChange(t *testing.T) {
	equal(t, "the file", write(t, "csv", changes...), "\uFEFF"+
		`event,time,process,version,instance,activity_id,activity,kind,run,state,previous_state,participant,lane
i-1,2030-01-01T00:00:00.000Z,Order,2,i,,,process,,Open.Running.InProgress,,,
i-2,2030-01-01T00:00:01.500Z,Order,2,i,a/5,Sign,task,r,Open.NotRunning.Reserved,Open.NotRunning.Ready,"'=cmd|""<a&b>""",Office
`)
}

func TestCSVHasNoFormulas(t *testing.T) {
	for name, escaped := range map[string]bool{"=1": true, "+1": true, "-1": true, "@a": true, " \t=1": true, "a=1": false} {
		text := write(t, "csv", eventlog.Change{Activity: &eventlog.Activity{Name: name}})
		equal(t, name, strings.Contains(text, "'"+name), escaped)
	}
}

func TestBPAFHasAnEventForEachChange(t *testing.T) {
	lines := strings.Split(write(t, "bpaf", changes...), "\n")
	equal(t, "of the instance", lines[2], `<Event EventID="i-1" Timestamp="2030-01-01T00:00:00.000Z" ProcessDefinitionID="order_1" `+
		`ProcessInstanceID="i" ProcessName="Order"><EventDetails CurrentState="Open.Running.InProgress"/>`+
		`<DataElement name="version">2</DataElement></Event>`)
	equal(t, "of the task", between(lines[3], `ProcessName="Order" `, "</Event>"), `ActivityDefinitionID="a_5" ActivityInstanceID="r" ActivityName="Sign">`+
		`<EventDetails CurrentState="Open.NotRunning.Reserved" PreviousState="Open.NotRunning.Ready"/><DataElement name="version">2</DataElement>`+
		`<DataElement name="participant">=cmd|"&lt;a&amp;b&gt;"</DataElement><DataElement name="lane">Office</DataElement>`)
}

func TestXESHasAnEventForEachChangeOfAnActivity(t *testing.T) {
	text := write(t, "xes", changes...)
	equal(t, "the trace", between(text, "<trace>", "\n"), `<string key="concept:name" value="i"/><string key="process" value="Order"/><int key="version" value="2"/>`)
	equal(t, "events", strings.Count(text, "<event>"), 1)
	event, err := xmltree.Parse([]byte("<event>" + between(text, "<event>", "</event>") + "</event>"))
	must(t, err)
	var attributes []string
	for e := range xmltree.Elements(event) {
		attributes = append(attributes, e.SelectAttr("key")+" "+e.SelectAttr("value"))
	}
	equal(t, "attributes", strings.Join(attributes, "; "), "time:timestamp 2030-01-01T00:00:01.500Z; concept:name Sign; concept:instance r; "+
		"lifecycle:transition assign; lifecycle:state Open.NotRunning.Reserved; org:resource "+hostile+"; org:role Office; activityId a/5; kind task")
}

func TestXESNamesTransitionsByItsStandardLifeCycle(t *testing.T) {
	for _, c := range []struct {
		from, to eventlog.State
		want     string
	}{
		{"", eventlog.Ready, "schedule"},
		{eventlog.Ready, eventlog.Reserved, "assign"},
		{eventlog.Reserved, eventlog.Reserved, "reassign"},
		{eventlog.InProgress, eventlog.Reserved, "reassign"},
		{eventlog.Reserved, eventlog.InProgress, "start"},
		{eventlog.InProgress, eventlog.Suspended, "suspend"},
		{eventlog.Suspended, eventlog.InProgress, "resume"},
		{eventlog.InProgress, eventlog.Succeeded, "complete"},
		{"", eventlog.Obsolete, "autoskip"},
		{eventlog.Suspended, eventlog.Obsolete, "ate_abort"},
		{eventlog.Ready, eventlog.Failed, "ate_abort"},
		{eventlog.InProgress, eventlog.Terminated, "ate_abort"},
		{eventlog.Ready, eventlog.Terminated, "withdraw"},
	} {
		text := write(t, "xes", eventlog.Change{Activity: sign, Previous: c.from, State: c.to})
		event := between(text, "<event>", "</event>")
		equal(t, string(c.from+" to "+c.to), between(event, `key="lifecycle:transition" value="`, `"`), c.want)
	}
}

func TestALogWithoutInstancesIsWellFormed(t *testing.T) {
	for format, want := range map[string]string{"xes": "log", "bpaf": "events"} {
		var out strings.Builder
		must(t, eventlog.Formats[format].Open(&out).Close())
		root, err := xmltree.Parse([]byte(out.String()))
		must(t, err)
		equal(t, format, root.Data, want)
	}
}

func TestCloseReportsAFailedWrite(t *testing.T) {
	reader, writer := io.Pipe()
	must(t, reader.Close())
	for name, format := range eventlog.Formats {
		equal(t, name, errors.Is(format.Open(writer).Close(), io.ErrClosedPipe), true)
	}
}
