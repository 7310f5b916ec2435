package commands

import (
	"cmp"
	"context"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/engine/revision"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
)

// Remedy is what an operator does about an incident.
//
// It is public as bpelrun.Remedy, and so is whatever is added to it.
type Remedy string

// The values of Remedy. Where an activity has stopped at a fault, Retry repeats the stage that failed, Throw lets that
// fault go on, and Skip goes on without the stage.
const (
	Retry Remedy = "retry" // The call is sent again, with the same idempotency key and all its attempts.
	Throw Remedy = "fault" // Its activity throws partnerFailure.
	Skip  Remedy = "skip"  // Its activity completes, and stores no answer.
)

func noIncident(id string) error {
	return errkind.NotFound.Errorf("there is no open incident %q; it may have been resolved", id)
}

// Resolve closes an incident.
func (o Operator) Resolve(ctx context.Context, id string, remedy Remedy, by string) error {
	instance, number, valid := records.ParsePartID[kernel.CallID](id)
	switch {
	case !valid:
		return noIncident(id)
	case number == kernel.QuarantineID:
		return o.run(ctx, instance, engine.AlsoInQuarantine, func(tx *engine.Transaction) (kernel.Turn, error) {
			return kernel.Turn{}, resolveQuarantine(ctx, tx, id, remedy, by)
		})
	}
	return o.run(ctx, instance, engine.InTurn, func(tx *engine.Transaction) (kernel.Turn, error) {
		call := tx.Instance().Call(number)
		if call == nil || call.Incident == nil {
			return kernel.Turn{}, noIncident(id)
		}
		if err := cmp.Or(checkIncidentSeen(revision.In(ctx), call.Incident), checkRemedy(number, call.Incident, remedy)); err != nil {
			return kernel.Turn{}, err
		}
		return resolveCall(tx, call, remedy, by)
	})
}

// checkRemedy refuses a remedy that does not fit an incident.
func checkRemedy(call kernel.CallID, incident *kernel.Incident, remedy Remedy) error {
	switch {
	case call == kernel.QuarantineID && remedy != Retry:
		return errkind.State.Errorf("a quarantine has no activity to %s; retry it, or terminate the instance", remedy)
	case remedy == Skip && incident.SkipRefusal != "":
		return errkind.State.Errorf("%s cannot be skipped, because %s; retry it, or let the fault go on", incident.Partner, incident.SkipRefusal)
	}
	return nil
}

func resolveQuarantine(ctx context.Context, tx *engine.Transaction, id string, remedy Remedy, by string) error {
	incident := tx.Instance().Quarantine
	if incident == nil {
		return noIncident(id)
	}
	if err := cmp.Or(checkIncidentSeen(revision.In(ctx), incident), checkRemedy(kernel.QuarantineID, incident, remedy)); err != nil {
		return err
	}
	return tx.EndQuarantine(string(remedy), by)
}

func resolveCall(tx *engine.Transaction, call *kernel.Call, remedy Remedy, by string) (turn kernel.Turn, err error) {
	in := tx.Instance()
	frame, incident := in.Frame(call.Frame), call.Incident
	switch {
	case remedy == Retry && call.Stuck:
		turn = in.Settle(call, message.Answer{})
	case remedy == Retry:
		in.SendAgain(call)
	case remedy == Throw:
		fault := engine.CallFault(incident.Partner, incident.Operation, incident.Cause)
		turn = in.Settle(call, message.Answer{Fault: fault, GivenUp: true})
	case remedy == Skip:
		turn = in.Settle(call, message.Answer{Skipped: true})
	default:
		return turn, errkind.NotFound.Errorf("an incident has no remedy %q; it has: retry, fault, skip", remedy)
	}
	tx.RecordCommand(frame, string(remedy), by)
	return turn, nil
}
