package scope

import (
	"slices"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/model"
)

func (r *run) invoke(f *kernel.Frame, a *model.Invoke, answer *message.Answer) error {
	if answer == nil {
		return r.call(f, a)
	}
	if answer.Skipped {
		return r.complete(f)
	}
	if answer.Exits {
		r.exit(f, "the fault policy ended the process on "+answer.Fault.Error())
		return nil
	}
	if answer.Fault != nil {
		r.progress.stage = callingStage
		r.progress.deliberate = answer.GivenUp
		fault := *answer.Fault // It is copied, since a partner in this engine may still refer to its own.
		if fault.Where != "" {
			fault.Reason = "partner " + a.PartnerLink.Name + " answered " + fault.Error()
			fault.Where = ""
		}
		r.renameIfUndeclared(&fault, a)
		return &fault
	}
	if !r.progress.rereads() {
		r.in.Record(f, kernel.Answered, a.Operation.Name)
	}
	if a.Operation.Output != nil {
		if err := r.readAnswer(f, a, answer); err != nil {
			return err
		}
	}
	return r.complete(f)
}

// readAnswer correlates and stores the reply of a partner.
func (r *run) readAnswer(f *kernel.Frame, a *model.Invoke, answer *message.Answer) error {
	r.progress.answer = answer
	if r.progress.reach(correlatingStage) {
		if err := r.checkAndCorrelate(f, a.Response, a.Operation.Output, answer.Body); err != nil {
			return err
		}
	}
	r.progress.stage = storingStage
	return r.store(f, a.PartnerLink, a.Response, answer.Body)
}

// asJoins returns correlations that join the sets which they would initiate.
func asJoins(correlations []model.Correlation) []model.Correlation {
	joins := slices.Clone(correlations)
	for i, c := range joins {
		if c.Initiate == model.InitiateYes {
			joins[i].Initiate = model.InitiateJoin
		}
	}
	return joins
}

func (r *run) call(f *kernel.Frame, a *model.Invoke) error {
	correlations := a.Request.Correlations
	if r.progress.repeated == callingStage || readState(f).Withdrawn { // The first call has initiated the sets.
		r.progress.stage = callingStage
		correlations = asJoins(correlations)
	}
	body, err := r.pack(f, a.Request)
	if err != nil {
		return err
	}
	metadata, err := r.evalMetadata(f, a.Request)
	if err != nil {
		return err
	}
	assigned, err := r.addressOfCall(f, a)
	if err != nil {
		return err
	}
	// A call without an address goes into the outbox all the same, where it becomes an incident that can be retried.
	address, local, err := r.resolveAddress(a.PartnerLink, assigned)
	if err != nil && a.OnFailure.Policy == nil && r.isHandled(f, asFault(err)) {
		return err
	}
	if err := r.correlate(f, correlations, body); err != nil {
		return err
	}
	body = r.withReplyAddress(a, r.withSessions(f, a.PartnerLink, body))
	if assigned == r.assignedAddress(f, a.PartnerLink) { // The parameters of the link's address go nowhere else.
		body = r.withParameters(f, a.PartnerLink, body)
	}
	call := &kernel.Call{Node: f.Node, Body: withMetadata(body, metadata)}
	if local || assigned != "" {
		call.Address = address
	}
	r.in.Record(f, kernel.Invoked, a.PartnerLink.Name+"."+a.Operation.Name)
	if local && a.Operation.Output == nil {
		r.in.Post(call)
		return r.complete(f)
	}
	r.in.Invoke(f, call)
	return nil
}
