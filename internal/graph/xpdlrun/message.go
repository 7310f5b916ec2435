package xpdlrun

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bpelrun/bpelrun/correlation"
	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/graph/contract"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
)

// receivesOn returns a test for the triggers that receive on a port.
func receivesOn(port string) func(*graph.Trigger) bool {
	return func(t *graph.Trigger) bool { return outline.Port(contract.Client, t.Subject) == port }
}

func (p *program) Starts(port string) bool {
	return port == outline.Port(contract.Client, contract.Start) || port == outline.Port(contract.Client, contract.Run) ||
		slices.ContainsFunc(p.Graph.XPDL.StartTriggers, receivesOn(port))
}

func (p *program) Continues(port string) bool {
	return slices.ContainsFunc(p.Graph.XPDL.MessageTriggers, receivesOn(port))
}

// Excludes is false, because the key of the Correlation fields can change as long as the instance runs.
func (p *program) Excludes(*kernel.Instance, *kernel.Message) bool { return false }

// Joins is false, because an instance takes only one message at its start.
func (p *program) Joins(*kernel.Instance, string) bool { return false }

// listen gives a frame the routes that it lacks for a message.
func (ex execution) listen(f *kernel.Frame, trigger *graph.Trigger) {
	for i, key := range ex.in.Root.Keys[len(ex.Graph.XPDL.CaughtSignals):] {
		route := &kernel.Route{
			Node: kernel.Node(trigger.ID), Port: outline.Port(contract.Client, trigger.Subject), Keys: []correlation.Key{key},
			Conflict: fmt.Sprint(f.ID, trigger.ID, i), Standing: trigger.StartsBranch(),
		}
		if former := ex.in.AddRoute(f, route); former != nil && former.Keys[0] != key {
			ex.in.Rekey(former, route.Keys)
		}
	}
}

// takeHeld gives a frame that has begun to wait the messages that came early. It returns the frame.
func (ex execution) takeHeld(f *kernel.Frame) *kernel.Frame {
	for route, m := ex.in.TakeHeld(f); m != nil; route, m = ex.in.TakeHeld(f) {
		if next := ex.Receive(ex.in, route, m); next != f {
			ex.runLater(next)
		}
		if f.Gone() { // It was the watcher of an event sub-process that interrupts.
			break
		}
	}
	return f
}

func (p *program) Receive(in *kernel.Instance, route *kernel.Route, m *kernel.Message) *kernel.Frame {
	return p.newExecution(in).fire(route.Frame, p.Graph.Parts[graph.ID(route.Node)].(*graph.Trigger), m)
}

// Ambiguous gives a message that several wait for to the oldest frame.
func (p *program) Ambiguous(in *kernel.Instance, routes []*kernel.Route, m *kernel.Message) {
	oldest := slices.MinFunc(routes, func(a, b *kernel.Route) int {
		return cmp.Or(cmp.Compare(a.Frame.ID, b.Frame.ID), cmp.Compare(a.Node, b.Node))
	})
	in.RunLater(p.Receive(in, oldest, m))
}
