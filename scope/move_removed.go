package scope

import (
	"slices"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/move"
	"github.com/bpelrun/bpelrun/internal/lang/move/match"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
)

// This file is about the frames whose work the new version cannot continue.

// settleRemoved asks what becomes of an active frame whose activity the new version lacks.
func (m *mover) settleRemoved(f *kernel.Frame, moving *movingFrame) {
	if moving.from.Parent != nil && moving.from.Parent.Role == match.EventHandler && !readState(f).Compensated {
		m.settleHandlerInstance(f, moving.from.Parent)
		return
	}
	if moving.to != nil || m.keepsFrameBelow(f) {
		return // If only the activity around a running one is gone, dissolveFrames or checkPlace deals with it.
	}
	label := moving.from.Label
	switch {
	case readState(f).Ending != nil || readState(f).Compensated || f.Label != "" || moving.from.Role == match.FaultHandler:
		m.refuseToCancel(moving)
		return
	case f.Phase == joining && f.Call == 0 && hasSiblings(moving.from):
		m.cancel(f) // It has not been reached.
		return
	}
	id := "removed " + label
	answer := m.Ask(id, "The instance is in "+label+", which the new version lacks. Pair it with an activity of the new version, or cancel it and "+
		"continue at a sibling. With skip, the activity around it goes on as if it had never been there.",
		"continue at ACTIVITY", "skip", move.Wait)
	if answer.Value == "" {
		m.cancel(f)
		return
	}
	next, err := m.New.Find(answer.Value)
	switch {
	case err != nil:
		m.Reject(id, "the new version %v", err)
		m.cancel(f)
	case next.Activity == nil:
		m.Reject(id, "%s is a branch; name an activity", next.Label)
		m.cancel(f)
	default:
		m.restart(f, next)
	}
}

func (m *mover) refuseToCancel(moving *movingFrame) {
	m.Refuse("%s is not in the new version, and cannot be cancelled where it is now; pair it, or let it end first", moving.from.Label)
}

// hasSiblings tells whether an element is a child of a sequence or a flow.
func hasSiblings(e *match.Element) bool {
	switch e.Parent.Activity.(type) {
	case *model.Sequence, *model.Flow:
		return true
	}
	return false
}

// keepsFrameBelow tells whether some active frame below a frame has an activity that the new version has too.
func (m *mover) keepsFrameBelow(f *kernel.Frame) bool {
	for below := range f.Tree() {
		if m.frames[below].to != nil {
			return true
		}
	}
	return false
}

// settleHandlerInstance decides whether a live instance of an onEvent or onAlarm comes along.
func (m *mover) settleHandlerInstance(f *kernel.Frame, handler *match.Element) {
	if m.Counterpart(handler) != nil || m.keepsFrameBelow(f) {
		m.Offer("live "+handler.Label, "move", move.Wait)
		return
	}
	m.Ask("removed "+handler.Label, "The instance has live instances of "+handler.Label+", which the new version lacks. "+
		"Pair it with a handler of the new version, or cancel them without running their termination handlers.",
		"cancel", move.Wait)
	m.cancel(f)
}

// settleChangedWork asks about a call or a task that the frame's new activity could not finish.
func (m *mover) settleChangedWork(f *kernel.Frame, moving *movingFrame) {
	if moving.to == nil || moving.restarts || f.Phase != active || hasDoneItsWork(f) {
		return
	}
	label := moving.from.Label
	switch old := moving.from.Activity.(type) {
	case *model.Invoke:
		next := moving.to.Activity.(*model.Invoke)
		if moving.from.Port() == moving.to.Port() && sameMessage(old.Operation.Output, next.Operation.Output) {
			if f.Call != 0 && m.Offer("call "+label, "keep", "withdraw", move.Wait).Choice == "withdraw" {
				m.restart(f, moving.to)
			}
			return
		}
		m.Ask("changed "+label, "The instance waits for "+label+", whose partner link, operation or answer differs in the new version. "+
			"If the call is withdrawn, the new activity makes its own, although the partner may have acted on the first.",
			"withdraw", move.Wait)
	case *model.Snippet:
		isSameCode := old.Code.Name == moving.to.Activity.(*model.Snippet).Code.Name
		if isSameCode || readState(f).Stop != nil {
			return
		}
		m.Ask("changed "+label, "The instance waits for the binding of "+label+", which has another name in the new version. "+
			"If the call is withdrawn, the new activity runs, although the binding may have acted on the call.",
			"withdraw", move.Wait)
	case *model.Task:
		next := moving.to.Activity.(*model.Task)
		before, after := m.Old.Process.ShapeOfPayload, m.New.Process.ShapeOfPayload
		answerFits := f.Answer == nil || sameRoots(before(old.Output), after(next.Output))
		if answerFits && !next.IsNotification && sameRoots(before(old.Input), after(next.Input)) {
			return
		}
		m.Ask("changed "+label, "The instance waits for "+label+", whose data has another type in the new version. "+
			"If the task is withdrawn, the new activity opens its own.",
			"withdraw", move.Wait)
	default:
		return
	}
	m.restart(f, moving.to)
}

// sameMessage tells whether two message types, which may be nil, have the same elements in the same order.
func sameMessage(a, b *wsdl.Message) bool {
	return (a == nil) == (b == nil) && sameRoots(payload.Of(nil, a), payload.Of(nil, b))
}

func sameRoots(a, b payload.Shape) bool {
	return slices.EqualFunc(a.Parts, b.Parts, func(a, b *wsdl.Part) bool { return a.Root() == b.Root() })
}

// movedAway is the answer to a request that a move leaves without a reply.
func movedAway() *message.Fault {
	return message.EngineFault("instanceMoved", "the instance has moved to a version that does not answer this request")
}

// abandon prepares the removal of all that runs in a frame. No handler runs. A message that has not been read is held again.
func (m *mover) abandon(f *kernel.Frame) {
	for below := range f.Tree() {
		if unread := m.in.TakeMail(below); unread != nil {
			m.in.Hold(unread)
		}
		if below.Label != "" || (below.Phase != joining && !below.HasChildren()) {
			m.in.Record(below, kernel.Terminated, "by a move")
		}
	}
}

// cancel removes a frame, and lets its parent go on.
func (m *mover) cancel(f *kernel.Frame) {
	m.abandon(f)
	m.in.Remove(f, movedAway())
	if _, isSequence := m.frames[f.Parent].from.Activity.(*model.Sequence); isSequence {
		m.before.editState(f.Parent).Position-- // It goes on after the child before.
	}
	m.in.RunLater(f.Parent)
}

// restart empties a frame, so that it begins anew at an activity of the new version.
func (m *mover) restart(f *kernel.Frame, at *match.Element) {
	moving := m.frames[f]
	_, callsAgain := at.Activity.(*model.Invoke)
	replacesCall := callsAgain && hasCalled(f, moving.from)
	m.abandon(f)
	m.in.RemoveChildren(f, movedAway())
	m.in.ReleaseAll(f, movedAway())
	f.State = nil
	if replacesCall {
		f.State = &state{Withdrawn: true}
	}
	f.Answer = nil
	f.Phase = joining
	*moving = movingFrame{from: moving.from, to: at, restarts: true}
}

// hasCalled tells whether a frame is at an invoke that has made its call, and so has initiated the sets of its request.
func hasCalled(f *kernel.Frame, at *match.Element) bool {
	_, isInvoke := at.Activity.(*model.Invoke)
	return readState(f).Withdrawn || (isInvoke && f.Phase == active && !isStoppedAt(f, beginningStage))
}

// settleCompensation decides whether a completed scope can still be compensated.
func (m *mover) settleCompensation(f *kernel.Frame, moving *movingFrame) {
	if f.Shelved == 0 {
		return
	}
	id := "compensation " + moving.from.Label
	if !m.keepsEnclosingScope(moving) {
		m.Ask(id, "The instance could still compensate "+moving.from.Label+", which the new version lacks or has in another scope. "+
			"Pair it with a scope of the new version, or drop its compensation.",
			"drop", move.Wait)
		m.in.Remove(f, nil)
		return
	}
	if m.Offer(id, "keep", "drop", move.Wait).Choice == "drop" {
		m.in.Remove(f, nil)
		return
	}
	old, next := moving.from.Child(match.CompensationHandler), moving.to.Child(match.CompensationHandler)
	if (old == nil) != (next == nil) || (old != nil && old.Content != next.Content) {
		m.Warn("%s has completed, and would be compensated as the new version says; to prevent that, answer %q with drop", moving.from.Label, id)
	}
}

// keepsEnclosingScope tells whether a scope is in the new version, and directly inside the same scope as before.
func (m *mover) keepsEnclosingScope(moving *movingFrame) bool {
	if moving.to == nil {
		return false
	}
	return m.counterpartNode(programNode(moving.from.Scope().Parent.ID)) == programNode(moving.to.Scope().Parent.ID)
}
