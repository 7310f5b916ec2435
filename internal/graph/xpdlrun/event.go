package xpdlrun

import (
	"fmt"
	"slices"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/host"
)

// activeTriggers returns the triggers that a frame waits for.
func (p *program) activeTriggers(f *kernel.Frame) []*graph.Trigger {
	switch {
	case stateOf(f).Stalled:
	case f.Phase == working:
		return withoutDormant(f, p.nodeOf(f).Activity().Triggers)
	case f.Phase == watching:
		return withoutDormant(f, []*graph.Trigger{p.nodeOf(f).Activity().StartedBy})
	case f.Phase == awaiting && !stateOf(f).EventCaught:
		if trigger, is := p.currentAction(f).Body.(*graph.Trigger); is {
			return []*graph.Trigger{trigger}
		}
	}
	return nil
}

func withoutDormant(token *kernel.Frame, triggers []*graph.Trigger) []*graph.Trigger {
	dormant := stateOf(token).Dormant
	if dormant == nil {
		return triggers
	}
	return slices.DeleteFunc(slices.Clone(triggers), func(t *graph.Trigger) bool { return slices.Contains(dormant, t.ID) })
}

// await has an iteration wait for its node's own event, unless that is what brought the token here.
func (ex execution) await(iteration *kernel.Frame, trigger *graph.Trigger) (*kernel.Frame, error) {
	s := stateOf(iteration)
	token := stateOf(iteration.Parent)
	if s.EventCaught || token.EventCaught {
		ex.in.Touch(iteration.Parent)
		if err := ex.readMessage(iteration); err != nil {
			return nil, err
		}
		s.EventCaught, token.EventCaught = false, false
		return ex.nextAction(iteration), nil
	}
	if iteration.Phase == awaiting {
		return nil, nil
	}
	if err := ex.startTriggers(iteration, []*graph.Trigger{trigger}); err != nil {
		return nil, err
	}
	iteration.Phase = awaiting
	return ex.takeHeld(iteration), nil
}

// startTriggers starts the timers and routes of some triggers.
func (ex execution) startTriggers(f *kernel.Frame, triggers []*graph.Trigger) error {
	for _, trigger := range triggers {
		switch {
		case trigger.On == graph.MessageMarker:
			ex.listen(f, trigger)
		case trigger.On == graph.ConditionalMarker:
			*ex.conditionsAreStale = true
		case trigger.Time == nil || (trigger.Time.OnAccept && stateOf(f).Accepted == 0):
		case trigger.On == graph.Limit:
			ex.setTimerOrWarn(f, trigger, ex.in.Now)
		default:
			if err := ex.setTimer(f, trigger, ex.in.Now); err != nil {
				return err
			}
		}
	}
	return nil
}

// fire follows the event of a trigger that a frame waits for, and returns the frame that goes on.
func (ex execution) fire(f *kernel.Frame, trigger *graph.Trigger, m *kernel.Message) *kernel.Frame {
	switch n := ex.nodeOf(f); {
	case f.Phase == watching:
		return ex.startEventSubProcess(f, m)
	case isIteration(f):
		ex.in.StopWaiting(f)
		ex.in.GiveMail(f, m)
	case trigger.Node.Host != n: // It is the first of the events after an event-based gateway.
		transition := find(n.Out, func(transition *graph.Transition) bool { return transition.To == trigger.Node })
		ex.in.StopWaiting(f)
		ex.record(f, kernel.Left, transition.Label())
		ex.in.GiveMail(ex.travel(f, transition), m)
	case trigger.Interrupts:
		ex.interrupt(f, label(trigger.Node))
		return ex.enterAttachedEvent(f, trigger, m)
	default:
		return ex.enterAttachedEvent(ex.branch(f.Parent, trigger.Node, trigger.Node), trigger, m)
	}
	stateOf(f).EventCaught = true
	return f
}

// fireIfRoom is fire without a message. If the trigger needs a further token and the instance may have no more, it warns.
func (ex execution) fireIfRoom(f *kernel.Frame, trigger *graph.Trigger) *kernel.Frame {
	if trigger.StartsBranch() {
		if err := ex.reserveBranches(1); err != nil {
			ex.record(f, kernel.Warned, fmt.Sprintf("the %s starts nothing: %v", nounOf(trigger), err))
			return nil
		}
	}
	return ex.fire(f, trigger, nil)
}

func nounOf(trigger *graph.Trigger) string {
	if trigger.On == graph.ConditionalMarker {
		return "condition"
	}
	return string(trigger.On)
}

// enterAttachedEvent puts a token in an attached event that has happened.
func (ex execution) enterAttachedEvent(token *kernel.Frame, trigger *graph.Trigger, m *kernel.Message) *kernel.Frame {
	ex.in.GiveMail(ex.moveTo(token, trigger.Node), m)
	stateOf(token).EventCaught = true
	return token
}

// throw raises an error or an escalation, terminates the instance's tokens, or gives a signal.
func (ex execution) throw(iteration *kernel.Frame, thrown *graph.Throw) *kernel.Frame {
	switch thrown.Kind {
	case graph.ErrorMarker:
		return ex.raise(iteration, &host.Failure{Class: thrown.Subject, Message: "thrown by " + ex.Describe(iteration.Node).String()}, true)
	case graph.EscalationMarker:
		return ex.throwEscalation(iteration, thrown.Subject)
	case graph.TerminateMarker:
		ex.record(iteration, kernel.Left, "")
		ex.in.Remove(iteration.Parent, nil)
		ex.removeChildren(ex.in.Root)
		return ex.in.Root
	}
	for _, process := range thrown.To {
		order := &kernel.Order{Verb: kernel.Broadcast, Signal: thrown.Subject, Key: signalKey(process, thrown.Subject)}
		ex.in.Post(&kernel.Call{Node: kernel.Node(ex.nodeOf(iteration).ID), Order: order})
	}
	ex.broadcast(thrown.Subject)
	if iteration.Gone() { // The signal has interrupted a block around it.
		return nil
	}
	return ex.nextAction(iteration)
}
