package xpdlrun

import (
	"fmt"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/kernel"
)

// createTokens puts a token in each of some nodes, under the root or the iteration of a block. It returns the first token,
// or the scope if there are no nodes.
func (ex execution) createTokens(scope *kernel.Frame, nodes []*graph.Node) *kernel.Frame {
	if len(nodes) == 0 {
		return scope
	}
	first := ex.setPhase(ex.in.Spawn(scope, kernel.Node(nodes[0].ID)), entering)
	for _, n := range nodes[1:] {
		ex.runLater(ex.setPhase(ex.branch(scope, n, n), entering))
	}
	return first
}

// branch makes a token in a node, with a strand of its own that is named after where it is going.
func (ex execution) branch(scope *kernel.Frame, in, towards *graph.Node) *kernel.Frame {
	return ex.in.SpawnStrand(scope, kernel.Node(in.ID), label(towards))
}

// reserveBranches checks that the instance may have so many more tokens or parallel iterations, and pays for them.
func (ex execution) reserveBranches(more int) error {
	if limit := ex.Settings.Branches; limit > 0 && ex.in.Branches()+more > limit {
		return fmt.Errorf("it needs %d more tokens, and an instance may have %d at once", more, limit)
	}
	return ex.PayForFrames(max(more, 0))
}

// discard removes a token or an iteration that is done, and returns its parent.
func (ex execution) discard(f *kernel.Frame) *kernel.Frame {
	if f.Label != "" {
		ex.record(f, kernel.Finished, f.Label)
	}
	ex.in.Remove(f, nil)
	return f.Parent
}

func (ex execution) advanceToken(token *kernel.Frame) (*kernel.Frame, error) {
	n := ex.nodeOf(token)
	s := stateOf(token)
	switch token.Phase {
	case travelling:
		if err := ex.assignAll(token, ex.transitionOf(token).Events[graph.TransitionTaken]); err != nil {
			return nil, err
		}
		token.Node = kernel.Node(ex.transitionOf(token).To.ID)
		return ex.arrive(token), nil
	case entering:
		ex.in.Reach(kernel.Node(n.ID), kernel.Runs)
		if s.Activated == 0 {
			s.Activated = kernel.At(ex.in.Now)
			ex.record(token, kernel.Entered, "")
		}
		if err := ex.readMessage(token); err != nil {
			return nil, err
		}
		if err := ex.assignAll(token, n.Events[graph.NodeEnter]); err != nil {
			return nil, err
		}
		return ex.setPhase(token, opening), nil
	case opening:
		return ex.openActivity(token)
	case working:
		return ex.iterate(token)
	case closing:
		ex.in.Reach(kernel.Node(n.ID), kernel.Runs) // A token that was moved here has not entered the node.
		if err := ex.assignAll(token, n.Events[graph.NodeLeave]); err != nil {
			return nil, err
		}
		return ex.setPhase(token, leaving), nil
	case leaving:
		return ex.leave(token)
	}
	return nil, nil
}

// moveTo moves a token to a node, past its join, and has it forget where it was.
func (ex execution) moveTo(token *kernel.Frame, n *graph.Node) *kernel.Frame {
	token.Node = kernel.Node(n.ID)
	token.State = &state{}
	return ex.setPhase(token, entering)
}

func (ex execution) travel(token *kernel.Frame, transition *graph.Transition) *kernel.Frame {
	ex.in.Reach(kernel.Node(transition.ID), kernel.Runs)
	token.State = &state{Transition: transition.ID}
	return ex.setPhase(token, travelling)
}

// openActivity works out how often a multi-instance loop runs, and sets the triggers of a token's activity.
func (ex execution) openActivity(token *kernel.Frame) (*kernel.Frame, error) {
	activity := ex.nodeOf(token).Activity()
	if activity.Loop != nil && activity.Loop.Count != nil {
		if err := ex.countIterations(token, activity.Loop); err != nil {
			return nil, err
		}
	}
	if err := ex.startTriggers(token, activity.Triggers); err != nil {
		return nil, err
	}
	return ex.takeHeld(ex.setPhase(token, working)), nil
}
