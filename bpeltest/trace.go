package bpeltest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/internal/web/api"
)

func (e *Engine) observe(_ api.Summary, events []api.Event) {
	for _, event := range events {
		e.trace = append(e.trace, bpelrun.Event{
			Number: event.Number, Time: event.Time, Handler: event.Handler, Kind: event.Kind, Activity: event.Activity, At: event.At, Detail: event.Detail,
		})
	}
}

// Trace returns the events of all instances so far, in the order in which they were committed.
func (e *Engine) Trace() []bpelrun.Event { return slices.Clone(e.trace) }

func line(event bpelrun.Event) string {
	return strings.TrimSpace(fmt.Sprintf("#%d %s %s %s", event.Handler, event.Kind, event.Activity, event.Detail))
}

func splitWords(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" (),:", r) })
}

func matches(event bpelrun.Event, pattern string) bool {
	words := splitWords(line(event))
	for _, word := range splitWords(pattern) {
		if !slices.Contains(words, word) {
			return false
		}
	}
	return true
}

// Count returns how many events match a pattern. A pattern is words, such as "received submitReview" or "#2 terminated",
// that must all be in the event's line: "#" and its Handler, then its Kind, Activity and Detail.
//
// The test fails for a word that is in no process, unless the pattern names a kind with free text, such as "fault".
func (e *Engine) Count(pattern string) (n int) {
	e.t.Helper()
	for _, event := range e.trace {
		if matches(event, pattern) {
			n++
		}
	}
	if n == 0 {
		e.check(e.checkPattern(pattern))
	}
	return n
}

// Expect fails the test, and prints the trace, unless that has events that match the patterns in this order.
func (e *Engine) Expect(patterns ...string) {
	e.t.Helper()
	found := 0
	for _, event := range e.trace {
		if found < len(patterns) && matches(event, patterns[found]) {
			found++
		}
	}
	if found < len(patterns) {
		e.t.Errorf("no event matches %q after those for %q\n%s", patterns[found], patterns[:found], e.describeTrace())
	}
}

func (e *Engine) describeTrace() string {
	var text strings.Builder
	for _, event := range e.trace {
		text.WriteString("  " + line(event) + "\n")
	}
	return text.String()
}
