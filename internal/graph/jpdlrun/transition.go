package jpdlrun

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/kernel"
)

// findTransition finds a transition by its name. The empty name is the default one.
func findTransition(n *graph.Node, name string) (*graph.Transition, error) {
	t := n.Default()
	if name != "" {
		t = n.Exit(name)
	}
	if t == nil {
		return nil, n.NoExit(name)
	}
	return t, nil
}

func (r runner) leave(s step) (err error) {
	from := r.nodeOf(r.tokenFrame)
	t, chosen := r.Graph.Parts[s.At].(*graph.Transition)
	if !chosen {
		t, err = findTransition(from, s.Text)
		if err != nil {
			return err
		}
	}
	if err := r.checkGuard(from, t); err != nil {
		return err
	}
	steps, err := r.leaveTasks(from)
	if err != nil {
		return err
	}
	r.endVisit()
	r.record(from.ID, kernel.Left, t.Name)
	r.in.Reach(kernel.Node(from.ID), kernel.Runs) // A token that was moved here has not entered the node.
	r.in.Reach(kernel.Node(t.ID), kernel.Runs)
	fire := func(kind string, on graph.ID) {
		event := r.eventStep(kind, on)
		event.Transition = t.ID
		steps = append(steps, event)
	}
	fire(graph.NodeLeave, from.ID)
	to := innermost(t.To)
	for _, container := range superStatesLeft(from, to) {
		fire(graph.ContainerLeave, container.ID)
	}
	fire(graph.TransitionTaken, t.ID)
	for _, container := range slices.Backward(superStatesLeft(to, from)) {
		fire(graph.ContainerEnter, container.ID)
	}
	r.plan(append(steps, step{Op: opEnter, At: t.To.ID, Visit: r.token.Visit})...)
	return nil
}

// checkGuard checks that a transition leads somewhere and that its condition holds. A decision has tested the condition already.
func (r runner) checkGuard(from *graph.Node, t *graph.Transition) error {
	if t.To == nil {
		return fmt.Errorf("the transition at %s leads to %q, which is no node", t.Pos, t.Target)
	}
	if from.Shape == graph.Choice {
		return nil
	}
	holds, err := r.actionContext(step{Transition: t.ID}).test(t.Condition)
	if err != nil || !holds { // The cause is not wrapped, because no exception handler may catch it.
		return fmt.Errorf("transition %q is guarded by %s: %s", t.Label(), t.Condition.Text, cmp.Or(err, errFalse).Error())
	}
	return nil
}

var errFalse = errors.New("that is false")

// innermost returns the node that a token comes to rest in if it is sent to n.
func innermost(n *graph.Node) *graph.Node {
	if _, descends := n.Behaviour.(*graph.SuperState); descends {
		return innermost(n.Children[0])
	}
	return n
}

// superStatesLeft returns the super-states around one node that the other is not in, from the inside out.
func superStatesLeft(n, other *graph.Node) (containers []*graph.Node) {
	for c := n.Container; c != nil && !other.Within(c); c = c.Container {
		containers = append(containers, c)
	}
	return containers
}

// endVisit cancels what is planned for the token's current visit, and removes the jobs that belong to it.
func (r runner) endVisit() {
	r.changeToken().nextVisit()
	for _, f := range r.tokenFrame.Children() {
		if stateOf(f).InNode {
			r.in.Remove(f, nil)
		}
	}
}

// moveTo places the token in a node, with no event.
func (r runner) moveTo(n *graph.Node) {
	r.endVisit()
	r.tokenFrame.Node = kernel.Node(n.ID)
	r.in.Record(r.tokenFrame, kernel.Entered, "")
	r.in.Reach(r.tokenFrame.Node, kernel.Runs)
}

func (r runner) enter(s step) {
	n := r.Graph.Parts[s.At].(*graph.Node)
	r.moveTo(n)
	r.plan(r.eventStep(graph.NodeEnter, n.ID), step{Op: opExecuteNode, At: n.ID, Visit: r.token.Visit})
	r.token.Current.JobQueued = n.Async
}
