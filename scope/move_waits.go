package scope

import (
	"slices"

	"github.com/bpelrun/bpelrun/handlers"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/move"
	"github.com/bpelrun/bpelrun/internal/lang/move/match"
)

// This file is about what frames wait for: messages and times. Routes are removed and made anew, because their keys and
// conflict keys depend on the version. Timers stay.

// checkMail refuses a frame that has been given a message or an alarm, and could not go on with it in the new version.
func (m *mover) checkMail(f *kernel.Frame, moving *movingFrame) {
	if f.Parent == nil {
		if f.Mail != nil && (hasBegun(f.Phase) || !m.after.Starts(f.Mail.Port)) {
			m.Refuse("the instance has not yet read the message that created it; let it run first")
		}
		return
	}
	var taker *match.Element
	if choice := readState(f).Choice; choice != 0 && f.Phase == active {
		taker = m.Old.ByID[model.ID(choice)]
	} else if f.Mail != nil {
		taker = moving.from.Parent // It is an onEvent.
	} else {
		return
	}
	next := m.Counterpart(taker)
	staysWithFrame := next != nil && (next == moving.to || next.Parent == moving.to || next == moving.to.Parent)
	if !staysWithFrame || next.Port() != taker.Port() {
		m.Refuse("%s has just been triggered, and the new version lacks it or gives it another operation; let it run first", taker.Label)
	}
}

// leaveWaits removes a frame's routes, and the timers of alarms that the new version lacks.
func (m *mover) leaveWaits(f *kernel.Frame, moving *movingFrame) {
	if len(f.Routes)+len(f.Timers) == 0 {
		return
	}
	moving.listening = map[*match.Element]bool{}
	for _, route := range f.Routes {
		old := m.Old.ByID[model.ID(route.Node)]
		moving.listening[old] = true
		if !m.staysAt(moving, old) {
			m.Warn("%s is not in the new version, so the instance no longer waits for it", old.Label)
		}
	}
	m.in.RemoveRoutes(f)
	moving.timers = map[*kernel.Timer]*match.Element{}
	for _, t := range slices.Clone(f.Timers) {
		old := m.Old.ByID[model.ID(t.Node)]
		switch {
		case t.Retry:
		case t.Deadline != "":
			m.keepDeadline(t, moving)
		case m.staysAt(moving, old):
			moving.timers[t] = old
		default:
			m.Warn("%s is not in the new version, so the instance no longer waits for it", old.Label)
			m.in.DropTimer(t)
		}
	}
}

// staysAt tells whether something that a frame waits for is the frame's own activity, or still one of its branches.
func (m *mover) staysAt(moving *movingFrame, old *match.Element) bool {
	next := m.Counterpart(old)
	return old == moving.from || (next != nil && next.Parent == moving.to)
}

// enterWaits gives a frame the timers and routes that it has in the new version. The timers come first: enabling an alarm
// dispatches the held messages that the scope's routes take, and that is left to the engine.
func (m *mover) enterWaits(f *kernel.Frame, moving *movingFrame) {
	for _, t := range slices.Clone(f.Timers) {
		if old := moving.timers[t]; old != nil {
			m.settleTimer(t, old)
		}
	}
	var waits []*match.Element
	switch moving.to.Activity.(type) {
	case *model.Receive, *model.Pick:
		if len(moving.listening) == 0 {
			return
		}
		waits = append(m.branchesToEnable(f, moving), moving.to)
	case *model.Scope:
		if f.Phase != active || readState(f).Body == 0 {
			return
		}
		waits = m.branchesToEnable(f, moving)
	}
	for _, e := range waits {
		if e.Kind == "onAlarm" {
			m.startTimer(f, e)
		}
	}
	for _, e := range waits {
		if e.Inbound != nil {
			m.listen(f, e)
		}
	}
}

// branchesToEnable returns the branches of a pick or the event handlers of a scope that need a route or a timer. An alarm
// that the old version had needs none: it has its timer, or is spent.
func (m *mover) branchesToEnable(f *kernel.Frame, moving *movingFrame) (branches []*match.Element) {
	for _, branch := range moving.to.Children {
		old := m.Counterpart(branch)
		isNew := old == nil || old.Parent != moving.from
		switch {
		case branch.Activity != nil:
		case branch.Kind == "onMessage", !isNew && moving.listening[old]:
			branches = append(branches, branch)
		case isNew && !m.hasYetToEnableHandlers(f):
			answer := m.Ask("added "+branch.Label, "The instance is in "+moving.from.Label+", which has gained "+branch.Label+
				". It can be enabled now, or the next time that the instance enters there.", "now", "next time", move.Wait)
			if answer.Choice == "now" {
				branches = append(branches, branch)
			}
		}
	}
	return branches
}

// hasYetToEnableHandlers tells whether a scope whose activity has started is going to enable all its event handlers itself,
// at a retry or once the instance's first message is stored.
func (m *mover) hasYetToEnableHandlers(f *kernel.Frame) bool {
	return isStoppedAt(f, enablingStage) || slices.Contains(readState(m.in.Root).Deferred, f.ID)
}

// settleTimer asks about a timer whose expressions have changed.
func (m *mover) settleTimer(t *kernel.Timer, old *match.Element) {
	next := m.Counterpart(old)
	if call, isInvoke := next.Activity.(*model.Invoke); isInvoke && call.Expiry == nil {
		m.Warn("%s does not expire in the new version", old.Label)
		m.in.DropTimer(t)
		return
	}
	id := "timer " + old.Label
	var answer move.Answer
	if old.OwnContent == next.OwnContent {
		answer = m.Offer(id, "keep", "recompute", move.Wait)
	} else {
		answer = m.Ask(id, "The instance waits for "+old.Label+", whose time differs in the new version. "+
			"If it is recomputed, a duration counts from the move.", "keep", "recompute", move.Wait)
	}
	if answer.Choice == "recompute" {
		m.in.DropTimer(t)
		m.startTimer(t.Frame, next)
	}
}

// startTimer starts the timer of a wait, an onAlarm or an invoke of the new version.
func (m *mover) startTimer(f *kernel.Frame, e *match.Element) {
	var err error
	alarm := handlers.Alarm{Node: programNode(e.ID)}
	if e.Alarm != nil {
		alarm, err = m.after.alarm(f, e.Alarm)
	} else if call, isInvoke := e.Activity.(*model.Invoke); isInvoke {
		alarm.First, err = m.after.deadline(f, call.Expiry.Timeout)
	} else {
		alarm.First, err = m.after.deadline(f, e.Timeout)
	}
	switch {
	case err != nil: // The reason may quote the instance's values, so only the fault is named.
		m.Refuse("the time of %s cannot be computed: %s", e.Label, asFault(err).QName().Local)
	case e.Alarm != nil:
		m.after.handlersOf(f, nil).Enable(nil, []handlers.Alarm{alarm})
	default:
		m.in.AddTimer(f, &kernel.Timer{Node: alarm.Node, Due: kernel.At(alarm.First)})
	}
}

// listen gives a frame the routes of a receive, onMessage or onEvent of the new version.
func (m *mover) listen(f *kernel.Frame, e *match.Element) {
	standing := e.Role == match.EventHandler
	for _, c := range e.Inbound.Correlations {
		needsKey := c.Initiate == model.InitiateNo && !standing && !e.Inbound.CreateInstance
		if needsKey && keyOf(f, c.Set) == "" && len(m.Report.Questions) == 0 {
			m.Refuse("%s needs the correlation set %s, which is not initiated", e.Label, c.Set.Name)
		}
	}
	route := m.after.route(f, m.after.inbound[programNode(e.Inbound.ID)])
	route.Standing = standing
	if rival := m.in.AddRoute(f, route); rival != nil {
		one, other := e.Label, m.New.ByID[model.ID(rival.Node)].Label
		m.Refuse("%s and %s would wait for the same messages, which is a conflictingReceive", min(one, other), max(one, other))
		return
	}
	if bySession := m.after.sessionRoute(f, route); bySession != nil {
		bySession.Standing = standing
		m.in.AddRoute(f, bySession)
	}
}
