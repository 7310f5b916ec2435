package scope

import (
	"slices"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// invokeUntilExpiry runs an invoke, with the timer of its expiry if it has one.
func (r *run) invokeUntilExpiry(f *kernel.Frame, a *model.Invoke, answer *message.Answer) error {
	hasExpired := readState(f).Choice != 0
	if hasExpired {
		r.editState(f).Choice = 0
	}
	if a.Expiry == nil || answer != nil {
		return r.invoke(f, a, answer)
	}
	if hasExpired {
		r.progress.stage = callingStage
		return &message.Fault{Name: xmltree.Clark(a.Expiry.Fault), Reason: "partner " + a.PartnerLink.Name + " has not answered in time"}
	}
	due, err := r.deadline(f, a.Expiry.Timeout)
	if err != nil {
		return err
	}
	if err := r.invoke(f, a, nil); err != nil || f.Gone() {
		return err
	}
	hasTimer := slices.ContainsFunc(f.Timers, func(t *kernel.Timer) bool { return !t.Retry }) // A move may repeat the call.
	if !hasTimer {
		r.in.AddTimer(f, &kernel.Timer{Node: f.Node, Due: kernel.At(due)})
	}
	return nil
}

// checkExitCondition stops an activity that has done its work, unless its exit condition holds. A retry does the work again.
func (r *run) checkExitCondition(f *kernel.Frame, base *model.Base) error {
	if base.ExitCondition == nil || r.progress.skips || r.progress.repeated == linkingStage {
		return nil
	}
	r.progress.stage = beginningStage
	if _, isInvoke := r.activities[f.Node].(*model.Invoke); isInvoke {
		r.progress.stage = callingStage
	}
	holds, err := r.condition(f, base.ExitCondition)
	if err != nil || holds {
		return err
	}
	r.progress.needsOperator = true
	return message.EngineFault("exitConditionFalse", "the exit condition "+base.ExitCondition.Text+" does not hold")
}
