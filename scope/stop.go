package scope

import (
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/model"
)

// A frame that stops at a fault has an incident, and does nothing until an operator resolves that. It keeps its
// children, locks and requests, and the message or answer that it was reading.

// stop is what a stopped frame knows of its fault.
type stop struct {
	Fault *message.Fault `cbor:"1,keyasint"`
	Stage stage          `cbor:"2,keyasint,omitempty"`
	// Answer is that of a partner or a task, if the frame failed to read it. A message is kept as the frame's mail.
	Answer *message.Answer `cbor:"3,keyasint,omitempty"`
	// Compensable marks a scope that has completed, and is to be installed once its links are settled.
	Compensable bool `cbor:"4,keyasint,omitempty"`
}

// stop opens an incident for a fault of a frame. A frame that has stopped already keeps its first fault.
func (r *run) stop(f *kernel.Frame, fault *message.Fault) {
	s := r.editState(f)
	if s.Stop != nil {
		return
	}
	s.Stop = &stop{Fault: fault, Stage: r.progress.stage}
	if s.Stop.Stage.readsMessage() {
		s.Stop.Answer = r.progress.answer
	}
	if !r.isScope(f) {
		s.Fault = nil
		r.in.StopWaiting(f) // A pick may have enabled some of its branches.
	}
	incident := r.in.Stall(f, r.Describe(f.Node).String(), fault.Error())
	incident.Fault = fault.Name
	incident.SkipRefusal = r.skipRefusal(f, s.Stop)
}

func isStoppedAt(f *kernel.Frame, s stage) bool {
	stopped := readState(f).Stop
	return stopped != nil && stopped.Stage == s
}

// hasDoneItsWork tells whether a frame's activity has completed, and the frame has stopped at a transition condition.
func hasDoneItsWork(f *kernel.Frame) bool { return isStoppedAt(f, linkingStage) }

func (r *run) isScope(f *kernel.Frame) bool {
	_, isScope := r.activities[f.Node].(*model.Scope)
	return isScope
}

// resolve resumes a stopped frame. The answer is what an operator has decided, or nil if the frame has to wait on.
func (r *run) resolve(f *kernel.Frame, answer *message.Answer) error {
	if answer == nil {
		return nil
	}
	s := r.editState(f)
	stopped := s.Stop
	s.Stop = nil
	r.progress = progress{stage: stopped.Stage, repeated: stopped.Stage, skips: answer.Skipped}
	switch {
	case answer.Fault != nil:
		return r.release(f, stopped)
	case answer.Skipped:
		return r.skip(f, stopped)
	}
	return r.retry(f, stopped)
}

// release lets the fault of a stopped frame go on, as it would have if the frame had not stopped.
func (r *run) release(f *kernel.Frame, stopped *stop) error {
	s, isScope := r.activities[f.Node].(*model.Scope)
	switch {
	case isScope && stopped.Stage == linkingStage:
		r.retire(f, s, stopped.Compensable)
		r.propagate(f.Parent, stopped.Fault)
	case isScope && stopped.Stage.readsMessage():
		r.refuseMail(f, stopped.Fault)
		r.editState(f).Fault = stopped.Fault
		return r.enter(f, s)
	case stopped.Stage.readsMessage() && f.Mail != nil:
		r.propagate(f, stopped.Fault)
		r.afterMessage(f)
	default:
		r.propagate(f, stopped.Fault)
	}
	return nil
}

// dropStop forgets that a frame has stopped, because it is being terminated or has been given another fault. The
// caller then ends the frame's waits, which closes the incident.
func (r *run) dropStop(f *kernel.Frame) {
	if readState(f).Stop != nil {
		r.editState(f).Stop = nil
		f.Answer = nil
	}
}

// releaseStops lets go the faults at which frames have stopped in a scope, so that its fault handling can finish.
func (r *run) releaseStops(scope *kernel.Frame) {
	if r.in.Incidents == 0 {
		return
	}
	for f := range scope.Tree() {
		if stopped := readState(f).Stop; stopped != nil && f.Call != 0 {
			r.in.PutOff(r.in.Settle(r.in.Call(f.Call), message.Answer{Fault: stopped.Fault}))
		}
	}
}

// shelveStopped ends a scope that has stopped at one of its transition conditions, and tells whether the frame is one.
// Such a scope has done its work, so it is to be compensated and not terminated.
func (r *run) shelveStopped(f *kernel.Frame) bool {
	stopped := readState(f).Stop
	s, isScope := r.activities[f.Node].(*model.Scope)
	if !isScope || !hasDoneItsWork(f) {
		return false
	}
	r.dropStop(f)
	r.retire(f, s, stopped.Compensable)
	return true
}
