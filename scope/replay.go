package scope

import (
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/model"
)

// replays tells whether the fault of a scope in which nothing runs any more is Habits.ReplayFault. A scope that has taken the
// instance's first message cannot begin again, and neither can one that is being terminated.
func (r *run) replays(f *kernel.Frame) bool {
	state := readState(f)
	if state.Fault.QName() != r.process.Habits.ReplayFault {
		return false
	}
	s, _ := r.activities[f.Node].(*model.Scope)
	return f.Parent != nil && !s.EnclosesStart && state.Ending == nil && !r.isCancelled(f)
}

// replay begins a scope again. Its variables keep their values, except those that have an initial one.
func (r *run) replay(f *kernel.Frame, s *model.Scope) error {
	if r.yieldIfExhausted(f) {
		return nil
	}
	state := r.editState(f)
	r.in.Record(f, kernel.Caught, state.Fault.QName().Local)
	state.Fault = nil
	state.Body = 0
	r.setPhase(f, entering)
	if err := r.initialize(f, s.Variables); err != nil {
		return err
	}
	return r.begin(f, s)
}
