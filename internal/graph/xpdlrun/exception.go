package xpdlrun

import (
	"cmp"
	"errors"
	"slices"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/host"
)

// failed raises an exception, and makes an incident of any other error.
func (ex execution) failed(f *kernel.Frame, err error) *kernel.Frame {
	if failure, is := errors.AsType[*host.Failure](err); is {
		return ex.raise(f, failure, false)
	}
	ex.stall(f, err)
	return nil
}

// stall makes an incident of an error.
func (ex execution) stall(f *kernel.Frame, err error) {
	ex.in.StopWaiting(f)
	stateOf(f).Stalled = true
	if isIteration(f) {
		ex.endWait(f)
	}
	ex.in.Stall(f, ex.Describe(f.Node).String(), err.Error())
}

// raise gives an exception to the nearest activity or event sub-process that handles it, or else to the caller. Without one
// it is an incident, unless it is final.
func (ex execution) raise(from *kernel.Frame, failure *host.Failure, final bool) *kernel.Frame {
	for token := from; token.Parent != nil; token = token.Parent {
		if isIteration(token) {
			continue
		}
		transition, event := ex.handler(token, failure)
		var watcher *kernel.Frame
		if transition == nil && event == nil {
			if watcher = ex.errorWatcher(token.Parent, failure); watcher == nil {
				continue
			}
		}
		if from.Phase != expired {
			ex.record(from, kernel.Threw, failure.Error())
		}
		if watcher != nil {
			ex.record(watcher, kernel.Caught, failure.Class)
			return ex.startEventSubProcess(watcher, nil)
		}
		ex.interrupt(token, failure.Class)
		if transition != nil {
			ex.in.RecordAt(token, kernel.Node(transition.ID), kernel.Caught, failure.Class)
			return ex.travel(token, transition)
		}
		stateOf(ex.moveTo(token, event.Node)).EventCaught = true
		return token
	}
	if final || len(ex.in.Root.Requests) > 0 {
		ex.endFaulted(from, failure)
	} else {
		ex.stall(from, failure)
	}
	return nil
}

// handler returns the transition or the attached event that takes an exception at a token's activity, if any.
func (ex execution) handler(token *kernel.Frame, failure *host.Failure) (*graph.Transition, *graph.Trigger) {
	if token.Phase == travelling {
		return nil, nil
	}
	n := ex.nodeOf(token)
	if transition := find(n.Out, func(transition *graph.Transition) bool {
		return transition.ConditionType == graph.OnException && (transition.Exception == "" || isNamed(failure, transition.Exception))
	}); transition != nil {
		return transition, nil
	}
	if trigger := errorTrigger(n.Activity().Triggers, failure); trigger != nil {
		return nil, trigger
	}
	isDefault := func(t *graph.Transition) bool { return t.ConditionType == graph.OnAnyException }
	if transition := find(n.Out, isDefault); transition != nil {
		return transition, nil
	}
	return find(n.Out, func(transition *graph.Transition) bool {
		if transition.ConditionType != graph.OnException || transition.Condition == nil {
			return false
		}
		holds, err := ex.test(token, transition.Condition)
		return holds && err == nil
	}), nil
}

// isNamed tells whether an exception has a name. A script that throws a string gives an Error with that message.
func isNamed(failure *host.Failure, name string) bool {
	isClass := name == failure.Class || slices.Contains(failure.Extends, name)
	isThrownString := failure.Class == "Error" && name == failure.Message
	return isClass || isThrownString
}

// errorTrigger returns the error trigger that names an exception, or else the one that names none, or nil.
func errorTrigger(triggers []*graph.Trigger, failure *host.Failure) *graph.Trigger {
	return cmp.Or(
		find(triggers, func(t *graph.Trigger) bool {
			return t.On == graph.ErrorMarker && t.Subject != "" && isNamed(failure, t.Subject)
		}),
		find(triggers, func(t *graph.Trigger) bool { return t.On == graph.ErrorMarker && t.Subject == "" }),
	)
}

// errorWatcher returns the watcher whose event sub-process takes an exception in a scope, or nil.
func (ex execution) errorWatcher(scope *kernel.Frame, failure *host.Failure) *kernel.Frame {
	var triggers []*graph.Trigger
	watchers := ex.watchersOf(scope)
	for _, watcher := range watchers {
		triggers = append(triggers, ex.activeTriggers(watcher)...)
	}
	trigger := errorTrigger(triggers, failure)
	return find(watchers, func(watcher *kernel.Frame) bool { return trigger != nil && ex.nodeOf(watcher) == trigger.Node })
}

// interrupt closes a token's activity with all that is inside it.
func (ex execution) interrupt(token *kernel.Frame, why string) {
	ex.removeChildren(token)
	ex.countWorkItems(token, -stateOf(token).WorkItems)
	ex.in.StopWaiting(token)
	ex.in.TakeMail(token)
	if token.Phase != expired {
		ex.record(token, kernel.Terminated, why)
	}
}

// removeChildren removes all frames below a frame.
func (ex execution) removeChildren(parent *kernel.Frame) {
	for _, f := range parent.Children() {
		ex.removeChildren(f)
		ex.in.StopWaiting(f)
		if f.Phase >= joining && f.Phase <= leaving {
			ex.record(f, kernel.Terminated, "")
		}
		ex.discard(f)
	}
}

// endFaulted ends the instance as faulted.
func (ex execution) endFaulted(from *kernel.Frame, failure *host.Failure) {
	fault := message.EngineFault(cmp.Or(failure.Class, "error"), failure.Message)
	fault.Where = ex.Describe(from.Node).Pos.String()
	ex.record(from, kernel.Threw, failure.Error())
	ex.in.End(kernel.Faulted, fault, fault)
}
