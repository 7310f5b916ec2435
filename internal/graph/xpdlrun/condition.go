package xpdlrun

import (
	"slices"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/kernel"
)

func hasConditionalEvents(g *graph.Process) bool {
	return slices.ContainsFunc(g.Nodes, func(n *graph.Node) bool { return n.Marker == graph.ConditionalMarker })
}

// checkConditions fires the conditional events that have become true. It takes the frame that was to go on, which may be nil,
// and returns it unless an event has removed it. It queues all other frames that go on.
func (ex execution) checkConditions(next *kernel.Frame) *kernel.Frame {
	if !ex.hasConditions || !*ex.conditionsAreStale || ex.Stopped() {
		return next
	}
	*ex.conditionsAreStale = false
	for _, f := range ex.appendWaitingForConditions(nil, ex.in.Root) {
		for _, trigger := range ex.conditionsOf(f) {
			stillWaits := slices.Contains(ex.conditionsOf(f), trigger)
			if !stillWaits || !ex.hasBecomeTrue(f, trigger) {
				continue
			}
			if fired := ex.fireIfRoom(f, trigger); fired != next {
				ex.runLater(fired)
			}
		}
	}
	if next != nil && next.Gone() {
		return nil
	}
	return next
}

// appendWaitingForConditions adds to a list the frames below a parent that wait for a condition. It looks into blocks and
// conditional events, but not at the iterations of any other activity, which may be many.
func (p *program) appendWaitingForConditions(waiting []*kernel.Frame, parent *kernel.Frame) []*kernel.Frame {
	for _, f := range parent.Children() {
		if p.conditionsOf(f) != nil {
			waiting = append(waiting, f)
		}
		if n := p.nodeOf(f); n.Marker == graph.ConditionalMarker || slices.ContainsFunc(n.Activity().Work, runsBlock) {
			waiting = p.appendWaitingForConditions(waiting, f)
		}
	}
	return waiting
}

func runsBlock(a *graph.Action) bool {
	_, isBlock := a.Body.(*graph.Block)
	return isBlock
}

// checkConditionsLater follows a command that has changed variables. It leaves the check to a turn of the root, so that the
// command evaluates nothing, and a suspended instance stays as it is.
func (ex execution) checkConditionsLater() {
	if ex.hasConditions && ex.in.Root.Phase == running {
		ex.runLater(ex.in.Root)
	}
}

// conditionsOf returns the conditional triggers that a frame waits for.
func (p *program) conditionsOf(f *kernel.Frame) (triggers []*graph.Trigger) {
	if f.Gone() {
		return nil
	}
	for _, trigger := range p.activeTriggers(f) {
		if trigger.On == graph.ConditionalMarker {
			triggers = append(triggers, trigger)
		}
	}
	return triggers
}

// hasBecomeTrue evaluates a trigger's condition. After it has fired, the condition must be false before it fires again.
func (ex execution) hasBecomeTrue(f *kernel.Frame, trigger *graph.Trigger) bool {
	holds, err := ex.test(f, trigger.Condition)
	if err != nil {
		ex.stall(f, err)
		return false
	}
	s := stateOf(f)
	place := slices.Index(s.Holding, trigger.ID)
	held := place >= 0
	switch {
	case held && !holds:
		ex.in.Touch(f)
		s.Holding = slices.Delete(s.Holding, place, place+1)
	case holds && !held && trigger.StartsBranch():
		ex.in.Touch(f)
		s.Holding = append(s.Holding, trigger.ID)
	}
	return holds && !held
}
