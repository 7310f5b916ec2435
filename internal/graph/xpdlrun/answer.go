package xpdlrun

import (
	"github.com/bpelrun/bpelrun/internal/graph/graphrun"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
)

// answered takes the answer to a frame's call, work item or incident, and returns the frame that goes on.
func (ex execution) answered(f *kernel.Frame, answer message.Answer) *kernel.Frame {
	ex.in.Touch(f)
	s := stateOf(f)
	stalled := s.Stalled
	s.Stalled = false
	var err error
	switch fault := answer.Fault; {
	case answer.Skipped:
		return ex.skip(f)
	case fault != nil && fault.QName() == escalationFault:
		return ex.throwEscalation(f, fault.Reason)
	case fault != nil:
		givenUp := stalled || fault.QName() == message.PartnerFailure
		return ex.raise(f, graphrun.ExceptionOf(fault), givenUp)
	case f.Phase == expired:
		return ex.moveTo(f, ex.nodeOf(f))
	case stalled && f.Phase == working: // The incident has removed its timers and routes.
		err = ex.startTriggers(f, ex.activeTriggers(f))
	case stalled && f.Phase == watching:
		ex.watch(f)
		return nil
	case !stalled:
		_, err = ex.nextUnlessFailed(f, ex.takeResult(f, answer.Body))
	}
	if err != nil {
		return ex.failed(f, err)
	}
	return f
}

// skip has a frame go on after what failed.
func (ex execution) skip(f *kernel.Frame) *kernel.Frame {
	switch {
	case isIteration(f):
		ex.in.TakeMail(f)
		return ex.nextAction(f)
	case f.Phase == watching:
		return ex.discard(f)
	case f.Mail != nil:
		ex.in.TakeMail(f)
	case f.Phase == opening || f.Phase == working || f.Phase == expired:
		ex.setPhase(f, closing)
	case f.Phase == leaving:
		ex.record(f, kernel.Terminated, "")
		return ex.discard(f)
	default:
		stateOf(f).Next++
	}
	return f
}
