package engine

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/partner"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

const (
	longestPause      = 5 * time.Minute
	longestRetryAfter = 24 * time.Hour
)

// storeFailure is the engine's own trouble, of which a process must never hear. The call is sent again for as long as it lasts.
type storeFailure struct{ error }

// callFailed decides what a failed attempt means: another attempt, a fault or an incident.
func (tx *Transaction) callFailed(call *kernel.Call, err error) kernel.Turn {
	if errors.As(err, &storeFailure{}) {
		tx.in.Retry(call, tx.engine.agenda.retryPause(), err.Error())
		return kernel.Turn{}
	}
	failure, isJudged := errors.AsType[*partner.Error](err)
	if !isJudged {
		failure = &partner.Error{Err: err}
	}
	defer tx.in.NoteFailure(call, failure.Said)
	described := tx.describe(call)
	link, operation, own := described.Link.Name, described.Operation.Name, described.OnFailure
	if own.Policy != nil {
		return tx.applyPolicyToFailure(call, err, failure)
	}
	origin, _ := tx.originOf(call)
	settings := tx.engine.addresses.Book().Of(origin).Calls(described.Link)
	wasLastOf := func(attempts int) bool { return failure.Permanent || call.Failures+1 >= attempts }
	switch {
	case own.Fault.Local != "" && wasLastOf(own.Attempts):
		fault := CallFault(link, operation, err.Error())
		fault.Name = xmltree.Clark(own.Fault)
		return tx.in.Settle(call, message.Answer{Fault: fault})
	case wasLastOf(cmp.Or(own.Attempts, settings.Attempts)):
		tx.in.Raise(call, link, operation, err.Error())
	default:
		pause := doubled(settings.Pause, call.Failures, longestPause)
		if own.Attempts > 0 {
			pause = own.Pause
		}
		if errors.Is(err, ErrPassing) {
			pause = 0
		}
		tx.in.Retry(call, max(pause, min(failure.RetryAfter, longestRetryAfter)), err.Error())
	}
	return kernel.Turn{}
}

// doubled doubles a pause so many times, but not past the longest.
func doubled(pause time.Duration, times int, longest time.Duration) time.Duration {
	for ; times > 0 && pause < longest; times-- {
		pause = min(2*pause, longest)
	}
	return pause
}

// CallFault is what an activity throws in place of an incident. The operation is empty for a frame that is stuck, and has
// made no call.
func CallFault(link, operation, cause string) *message.Fault {
	if operation == "" {
		return message.EngineFault("failure", cause)
	}
	return message.EngineFault(message.PartnerFailure.Local, fmt.Sprintf("calling %s on partner %s failed: %s", operation, link, cause))
}
