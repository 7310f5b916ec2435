package jpdlrun

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// An asynchronous job that throws is tried again before it is an incident.
const (
	jobTries = 3
	jobPause = 5 * time.Second
)

func catches(c *graph.ExceptionHandler, f *host.Failure) bool {
	return c.Class == "" || slices.ContainsFunc(append([]string{f.Class}, f.Extends...), func(class string) bool {
		return (&script.Thrown{Class: class}).InstanceOf(c.Class)
	})
}

// elementOf returns the element that a step is about.
func (r runner) elementOf(s step) *graph.Element {
	return r.Element(cmp.Or(s.At, graph.ID(r.tokenFrame.Node)))
}

// fail gives the error of a step to a handler, or else to the caller if one waits, or else to an operator.
func (r runner) fail(s step, err error) {
	if r.frame.Gone() { // It was a timer whose action has moved the token.
		r = r.runner(r.tokenFrame)
		defer r.runPlan(r.tokenFrame)
	}
	failure, thrown := errors.AsType[*host.Failure](err)
	if thrown && r.catch(s, failure) {
		return
	}
	r.Undo()
	what := r.Describe(kernel.Node(r.elementOf(s).ID))
	if r.in.Direct {
		r.in.RolledBack = fmt.Errorf("%s at %s: %w", what, what.Pos, err)
		return
	}
	f := r.block(s)
	stateOf(f).Stalled = true
	held := stateOf(f).Pending
	hasTriesLeft := held.Try > 0 && held.Try < jobTries
	if thrown && hasTriesLeft {
		held.Try++
		r.in.Record(f, kernel.CallFailed, err.Error())
		r.in.AddTimer(f, &kernel.Timer{Node: f.Node, Due: kernel.At(r.in.Now.Add(jobPause))})
		return
	}
	r.in.Stall(f, what.String(), err.Error())
}

// catch plans the actions of the nearest handler that matches, if there is one.
func (r runner) catch(s step, failure *host.Failure) bool {
	from := r.elementOf(s)
	if a, is := r.Graph.Parts[from.ID].(*graph.Action); is && a.Role == graph.ForAssignment {
		from = r.Element(graph.ID(r.in.Frame(s.Task).Node)) // The search begins at the task, also for a swimlane's assignment.
	}
	for e := from; e != nil; e = e.Parent {
		if _, inHandler := r.Graph.Parts[e.ID].(*graph.ExceptionHandler); inHandler {
			e = e.Parent // The other handlers of the same element are passed over.
			continue
		}
		i := slices.IndexFunc(e.ExceptionHandlers, func(c *graph.ExceptionHandler) bool { return catches(c, failure) })
		if i < 0 {
			continue
		}
		r.record(r.elementOf(s).ID, kernel.Threw, failure.Error())
		r.record(e.ExceptionHandlers[i].ID, kernel.Caught, failure.Class)
		r.in.Reach(kernel.Node(e.ExceptionHandlers[i].ID), kernel.Runs)
		for _, a := range slices.Backward(e.ExceptionHandlers[i].Actions) {
			r.plan(step{
				Op:         opRunAction,
				At:         a.ID,
				Text:       s.Text,
				Source:     s.Source,
				Task:       s.Task,
				Transition: s.Transition,
				MayMove:    true,
				Caught:     failure,
			})
		}
		return true
	}
	return false
}

// endFaulted ends the instance with the fault of a step.
func (r runner) endFaulted(s step, fault *message.Fault) {
	fault.Where = r.elementOf(s).Pos.String()
	r.in.End(kernel.Faulted, fault, fault)
}
