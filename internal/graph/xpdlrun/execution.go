package xpdlrun

import (
	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/graph/graphrun"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
)

// execution is the work on one instance during one call from the kernel.
type execution struct {
	*program
	*graphrun.Execution
	in *kernel.Instance
	// conditionsAreStale is set when a variable has changed, or a frame has begun to wait for a condition.
	conditionsAreStale *bool
}

func (p *program) newExecution(in *kernel.Instance) execution {
	return execution{program: p, Execution: p.NewExecution(in), in: in, conditionsAreStale: new(false)}
}

func (p *program) Run(in *kernel.Instance, f *kernel.Frame, answer *message.Answer) {
	ex := p.newExecution(in)
	if f == in.Root && answer == nil { // See checkConditionsLater.
		*ex.conditionsAreStale = true
		f = ex.checkConditions(f)
	}
	if answer != nil {
		f = ex.checkConditions(ex.answered(f, *answer))
	}
	for f != nil && !ex.Stopped() {
		if ex.MustYield(stepCost) {
			in.Yield(f)
			break
		}
		f = ex.checkConditions(ex.advance(f))
	}
	if !ex.Stopped() {
		ex.correlate()
		ex.releaseInclusive(in.Root)
	}
	ex.Settle()
}

// stepCost is how many steps a phase counts for. It keeps the history of one execution short, since most phases of a
// token record something.
const stepCost = 5

// advance takes a frame through one phase, and returns the frame that goes on, or nil.
func (ex execution) advance(f *kernel.Frame) (next *kernel.Frame) {
	ex.in.Touch(f)
	var err error
	switch {
	case stateOf(f).Stalled:
	case f.Parent == nil:
		next, err = ex.advanceRoot(f)
	case isIteration(f):
		next, err = ex.advanceIteration(f)
	default:
		next, err = ex.advanceToken(f)
	}
	if err != nil {
		return ex.failed(f, err)
	}
	return next
}

// setPhase puts a frame in a phase, and returns it.
func (ex execution) setPhase(f *kernel.Frame, phase kernel.Phase) *kernel.Frame {
	ex.in.Touch(f)
	f.Phase, stateOf(f).Next = phase, 0
	return f
}

// runLater queues a frame that goes on, if there is one.
func (ex execution) runLater(f *kernel.Frame) {
	if f != nil && !f.Gone() && !ex.Stopped() {
		ex.in.RunLater(f)
	}
}

// record adds to the history of the element that a frame is in.
func (ex execution) record(f *kernel.Frame, kind kernel.EventKind, text string) {
	ex.in.RecordAt(f, kernel.Node(ex.Element(graph.ID(f.Node)).ID), kind, text)
}
