package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/partner"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// longestPolicyPause bounds a pause that a policy doubles.
const longestPolicyPause = 30 * 24 * time.Hour

// unreachable is a call that the engine's settings give no way to make.
type unreachable struct{ error }

func (u unreachable) Unwrap() error { return u.error }

// callAnswered gives a call its answer. A fault goes to the call's policy first, if it has one.
func (tx *Transaction) callAnswered(call *kernel.Call, answer message.Answer) kernel.Turn {
	if answer.Fault == nil {
		return tx.in.Settle(call, answer)
	}
	described := tx.describe(call)
	if described.OnFailure.Policy == nil {
		return tx.in.Settle(call, answer)
	}
	isAnswer := func(declared outline.Fault) bool { return declared.Name == answer.Fault.QName() }
	if !slices.ContainsFunc(described.Operation.Faults, isAnswer) {
		answer.Fault = &message.Fault{Name: xmltree.Clark(described.OnFailure.Fault), Reason: answer.Fault.Error()}
	}
	call.Refusals++
	return tx.applyPolicy(call, answer)
}

// applyPolicyToFailure makes a fault of a call without an answer. What only the operator can mend is an incident instead.
func (tx *Transaction) applyPolicyToFailure(call *kernel.Call, err error, failure *partner.Error) kernel.Turn {
	described := tx.describe(call)
	link, operation := described.Link.Name, described.Operation.Name
	if errors.As(err, &unreachable{}) {
		tx.in.Raise(call, link, operation, err.Error())
		return kernel.Turn{}
	}
	name := described.OnFailure.Fault
	if failure.Unprepared {
		name = cmp.Or(described.OnFailure.Policy.UnpreparedFault, name)
	}
	fault := CallFault(link, operation, err.Error())
	fault.Name = xmltree.Clark(name)
	return tx.applyPolicy(call, message.Answer{Fault: fault})
}

// applyPolicy carries out the action for the fault of an answer.
func (tx *Transaction) applyPolicy(call *kernel.Call, answer message.Answer) kernel.Turn {
	described := tx.describe(call)
	link, operation, cause := described.Link.Name, described.Operation.Name, answer.Fault.Error()
	action, retried, err := described.OnFailure.Policy.Choose(answer.Fault, call.Failures)
	switch {
	case err != nil:
		tx.in.Raise(call, link, operation, fmt.Sprintf("%s; the fault policy cannot decide: %v", cause, err))
	case action.Kind == outline.OpenIncident:
		tx.in.Raise(call, link, operation, cause)
	case action.Kind == outline.RetryCall:
		tx.in.Retry(call, pauseOf(action, retried), cause)
	case action.Fault.Local != "":
		return tx.in.Settle(call, message.Answer{Fault: &message.Fault{Name: xmltree.Clark(action.Fault), Reason: cause}, GivenUp: true})
	default:
		answer.Exits = action.Kind == outline.ExitInstance
		return tx.in.Settle(call, answer)
	}
	return kernel.Turn{}
}

func pauseOf(action *outline.FaultAction, retried int) time.Duration {
	if !action.Doubles {
		return action.Pause
	}
	return doubled(action.Pause, retried, longestPolicyPause)
}
