package xpdlrun

import (
	"encoding/json"
	"slices"
	"sort"
	"time"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/graph/contract"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/calendar"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// timerMember is a member of the message by which the engine's schedule starts an instance. It has the Id of the timer start
// event. No field can have this name.
const timerMember = "#timer"

// startTimer is the host.StartTimer of a timer start event.
type startTimer struct {
	program *program
	trigger *graph.Trigger
}

// StartTimers implements host.Scheduler.
func (p *program) StartTimers() (timers []host.StartTimer) {
	if p.Graph.XPDL.Obstacles != nil || !p.isScheduled() {
		return nil
	}
	for _, trigger := range p.Graph.XPDL.StartTimers {
		timers = append(timers, startTimer{p, trigger})
	}
	return timers
}

func (t startTimer) Node() kernel.Node { return kernel.Node(t.trigger.ID) }

func (t startTimer) Message() (port string, body message.Body) {
	text, _ := json.Marshal(map[string]string{timerMember: t.trigger.Node.Key}) // Strings have a JSON form.
	return outline.Port(contract.Client, contract.Start), payload.PlainBody(text)
}

// Next leaves out the times at which the process is not valid.
func (t startTimer) Next(last host.Occurrence, now time.Time) host.Occurrence {
	p, flow := t.program, t.program.Graph.XPDL
	if from := p.after(flow.ValidFrom, kernel.At(now)); from > kernel.At(now) {
		now = from.Time()
		if isDate := p.after(t.trigger.Time.Fixed, from) == from || t.trigger.Time.First != (calendar.Deadline{}); isDate {
			now = now.Add(-time.Microsecond) // A date may be the very moment at which the process becomes valid.
		}
	}
	next := p.nextOccurrence(t.trigger.Time, last, now)
	if t.HasExpired(next.Due.Time()) {
		next.Due = 0
	}
	return next
}

func (t startTimer) HasExpired(now time.Time) bool {
	to := t.program.after(t.program.Graph.XPDL.ValidTo, kernel.At(now))
	return to != 0 && kernel.At(now) > to
}

// after returns when a fixed time value comes if it counts from a time, or zero if it never does.
func (p *program) after(value calendar.Deadline, from kernel.Instant) kernel.Instant {
	due, comes, err := p.Calendar.When(nil, value, from.Time().In(p.Calendar.Zone()))
	if err != nil || !comes || kernel.At(due) == kernel.Never {
		return 0
	}
	return kernel.At(due)
}

// nextOccurrence is host.StartTimer.Next for a fixed time value. Occurrences that were missed count as repetitions.
//
// Each occurrence is counted from the origin of the series, and not from the one before it. So a short month moves no later one.
func (p *program) nextOccurrence(value *graph.Time, last host.Occurrence, now time.Time) host.Occurrence {
	present := kernel.At(now)
	switch {
	case last.Due != 0:
	case value.First != calendar.Deadline{}:
		last = host.Occurrence{Origin: p.after(value.First, present)}
	default:
		last = host.Occurrence{Origin: present, Intervals: 1, Passed: last.Passed}
	}
	skipping := func(missed int) host.Occurrence {
		next := host.Occurrence{Due: last.Origin, Origin: last.Origin, Intervals: last.Intervals + missed, Passed: last.Passed + missed}
		if next.Intervals > 0 {
			next.Due = p.after(value.Fixed.Times(next.Intervals), last.Origin)
		}
		return next
	}
	hasPassed := func(missed int) bool {
		due := skipping(missed).Due
		return due != 0 && due <= present
	}
	if hasPassed(0) && skipping(1).Due <= skipping(0).Due { // It is a date, or takes no time.
		return host.Occurrence{Passed: last.Passed + 1}
	}
	next := skipping(countLeading(hasPassed))
	if next.Due == 0 || !value.FiresAgain(next.Passed) {
		return host.Occurrence{Passed: next.Passed}
	}
	return next
}

// countLeading returns the first number from zero on that fails a test, which all later ones fail too. It needs few tests
// however large that is.
func countLeading(passes func(int) bool) int {
	bound := 1
	for passes(bound) {
		bound *= 2
	}
	return sort.Search(bound, func(n int) bool { return !passes(n) })
}

// isScheduled tells whether the engine's schedule alone carries on the series of the timer start events.
func (p *program) isScheduled() bool {
	return p.Graph.XPDL.StartTimers != nil && !p.Settings.ManualSeries
}

// startsByOperation returns the nodes that get a token when an operation has started the instance.
func (ex execution) startsByOperation() []*graph.Node {
	flow := ex.Graph.XPDL
	if !ex.isScheduled() {
		return flow.Starts
	}
	if isFromEarlierSeries := stateOf(ex.in.Root).Count > 0; isFromEarlierSeries {
		ex.record(ex.in.Root, kernel.Warned, "the series of an earlier version ends here, since this version starts by itself")
		return nil
	}
	withoutTimer := slices.DeleteFunc(slices.Clone(flow.Starts), func(n *graph.Node) bool {
		return slices.Contains(flow.StartTimers, ownTrigger(n))
	})
	if len(withoutTimer) > 0 {
		return withoutTimer
	}
	return flow.Starts
}

// firingsMember is a member of the message that starts an instance. It tells how many instances the timer start event has
// started before. No field can have this name.
const firingsMember = "#beat"

// startNextInstance starts the instance that waits for the next firing of a timer start event, unless this one serves a caller
// or the engine's schedule is in charge.
func (ex execution) startNextInstance(iteration *kernel.Frame, a *graph.Action) (*kernel.Frame, error) {
	if ex.isScheduled() || stateOf(ex.in.Root).Transition != 0 {
		return ex.nextAction(iteration), nil
	}
	cycle := ex.nodeOf(iteration).Activity().Work[0].Body.(*graph.Trigger).Time
	firings := stateOf(ex.in.Root).Count + 1
	due, comes, err := ex.dueTime(iteration, cycle, ex.in.Now)
	if err != nil {
		return nil, err
	}
	firesAgain := comes && due.After(ex.in.Now) && cycle.FiresAgain(firings)
	servesCaller := len(ex.in.Root.Requests) > 0
	if !firesAgain || servesCaller {
		return ex.nextAction(iteration), nil
	}
	return ex.callProcess(iteration, a, ex.Graph.Name, nil, values{firingsMember: script.Int(int64(firings))})
}
