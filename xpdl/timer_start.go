package xpdl

import (
	"fmt"
	"regexp"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/graph/contract"
	"github.com/bpelrun/bpelrun/internal/lang/calendar"
)

// datedCycle is a cycle of ISO 8601 that names its first time, such as R/2026-01-05T09:00/P1D.
var datedCycle = regexp.MustCompile(`^(R\d{0,9})/(\d{4}-[^/]+)/(P.*)$`)

// cutFirstDate takes the first date out of the cycle of a process's start event, and returns it with the rest of the cycle.
func (p *process) cutFirstDate(n *graph.Node, e *element, written string) (first calendar.Deadline, rest string) {
	parts := datedCycle.FindStringSubmatch(written)
	if parts == nil || n.Shape != graph.Start || n.Container != nil || p.isFirstEdition() {
		return first, written
	}
	first, err := calendar.ParseDeadline(parts[2], "")
	if err != nil {
		p.obstacle(e, "the cycle begins at %.60q, which is no date such as 2026-12-24T09:00:00Z", parts[2])
	}
	return first, parts[1] + "/" + parts[3]
}

// scheduleStart makes a timer start event create instances, or warns that it cannot.
//
// An instance that an operation has started waits in the event. If the timer repeats and is the only start, the event also
// gets an action that starts the next such instance. The runtime leaves that out while the engine's schedule is in charge.
func (p *process) scheduleStart(n *graph.Node) {
	t := p.triggers[n]
	if n.Shape != graph.Start || t == nil || t.On != graph.TimerMarker || t.Time == nil {
		return
	}
	e := child(p.source[n], "Event")
	startsNext := t.Time.Repetitions != 1 && len(p.XPDL.Starts) == 1
	if startsNext {
		p.addWork(n, e, graph.SecondImplied, &graph.Send{Process: p.Name, Operation: contract.Start})
	}
	switch why := p.whyUnscheduled(t); {
	case why == "":
		p.XPDL.StartTimers = append(p.XPDL.StartTimers, t)
	case startsNext:
		p.warn(e, "deploying does not set the timer, since %s: start one instance, and each time the timer fires it starts the next", why)
	default:
		p.warn(e, "the timer creates no instances, since %s: each one that is started waits here until the time has come, once", why)
	}
}

// whyUnscheduled says why a timer start event cannot create instances by itself, or is empty if it can.
func (p *process) whyUnscheduled(t *graph.Trigger) string {
	switch {
	case p.isFirstEdition():
		return "the version keeps the rules of the release that deployed it"
	case p.XPDL.Private:
		return "the process is PRIVATE"
	case t.Time.Script != nil:
		return fmt.Sprintf("%.60q is no date, duration or cycle but a script, which only an instance can run", t.Time.Script.Text)
	}
	return ""
}
