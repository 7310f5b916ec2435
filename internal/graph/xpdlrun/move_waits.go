package xpdlrun

import (
	"slices"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/graph/graphrun"
	"github.com/bpelrun/bpelrun/internal/kernel"
)

// This file is about the triggers that frames wait for. Routes are removed and made anew, because their keys and conflict
// keys depend on the version. Timers stay.

// triggersInForce is activeTriggers with the dormant ones, and with the limit of the process.
func (p *program) triggersInForce(f *kernel.Frame) []*graph.Trigger {
	switch limit := p.Graph.XPDL.Limit; {
	case f.Parent == nil && f.Phase >= running && limit != nil:
		return []*graph.Trigger{limit}
	case f.Phase == working && !stateOf(f).Stalled:
		return p.nodeOf(f).Activity().Triggers
	}
	return p.activeTriggers(f)
}

// leaveWaits removes a frame's routes, and the timers of triggers that it does not have in the new version.
func (m *mover) leaveWaits(f *kernel.Frame) {
	m.in.RemoveRoutes(f)
	moving := m.frames[f]
	for _, old := range moving.triggers {
		next := graphrun.Counterpart(m.Matching, old)
		if next != nil && (f.Phase != working || slices.Contains(moving.to.Activity().Triggers, next)) {
			continue
		}
		timer := timerOf(f, old)
		if timer != nil {
			m.in.DropTimer(timer)
		}
		if timer != nil || old.Time == nil {
			m.WarnOfDroppedWait(old)
		}
	}
}

// enterWaits gives a frame the timers and routes that it has in the new version.
func (m *mover) enterWaits(f *kernel.Frame) {
	moving := m.frames[f]
	for _, next := range m.after.triggersInForce(f) {
		old := graphrun.Counterpart(m.Matching, next)
		switch {
		case slices.Contains(stateOf(f).Dormant, next.ID):
		case !slices.Contains(moving.triggers, old):
			m.addTrigger(f, next)
		case next.On == graph.MessageMarker:
			m.after.listen(f, next)
		case next.Time != nil:
			m.settleTimer(f, old, next)
		}
	}
	isEventGateway := f.Phase == working && moving.to.Activity().Split == graph.EventBased
	if isEventGateway && len(m.after.activeTriggers(f)) == 0 && len(m.Report.Questions) == 0 {
		m.Refuse("%s would have no event to wait for; enable one now", m.Label(moving.from))
	}
}

// addTrigger asks about a deadline, a limit or an event that a frame's activity has gained. An error or escalation event is a
// handler, and a message or a signal after an event-based gateway is one more way to go on, so those need no question.
func (m *mover) addTrigger(f *kernel.Frame, added *graph.Trigger) {
	var place graph.Part = m.Old
	if f.Parent != nil {
		place = m.frames[f].from
	}
	isAlternative := added.Time == nil && added.Node.Host == nil
	if isHandler(added) || isAlternative || m.EnablesNow(added, place) {
		m.startTrigger(f, added)
		return
	}
	s := stateOf(f)
	s.Dormant = append(s.Dormant, added.ID)
}

// settleTimer asks about a timer whose time has changed. One that has fired for the last time stays spent.
func (m *mover) settleTimer(f *kernel.Frame, old, next *graph.Trigger) {
	timer := timerOf(f, next)
	if timer == nil {
		if isYetToBeSet := old.Time.OnAccept && stateOf(f).Accepted == 0; isYetToBeSet {
			m.startTrigger(f, next)
		}
		return
	}
	if m.RecomputesTimer(old, graphrun.TriggerTime(old) != graphrun.TriggerTime(next)) {
		m.in.DropTimer(timer)
		m.startTrigger(f, next)
	}
}

// startTrigger starts the timer or the routes of a trigger. A limit is also the due date of the open work items.
func (m *mover) startTrigger(f *kernel.Frame, trigger *graph.Trigger) {
	if err := m.after.startTriggers(f, []*graph.Trigger{trigger}); err != nil {
		m.RefuseTime(trigger)
	}
	timer := timerOf(f, trigger)
	if trigger.On != graph.Limit || timer == nil {
		return
	}
	for _, iteration := range f.Children() {
		if iteration.Task != nil {
			iteration.Task.Due = timer.Due
			m.in.ChangeTask(iteration)
		}
	}
}
