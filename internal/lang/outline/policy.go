package outline

import (
	"encoding/xml"
	"time"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
)

// FaultPolicy decides what a fault of a call leads to, before any handler sees it. A fault that the operation does not
// declare counts as OnFailure.Fault.
type FaultPolicy struct {
	// UnpreparedFault takes the place of OnFailure.Fault if the request could not be made up.
	UnpreparedFault xml.Name
	// Rules are tried in order. A fault for which none holds is thrown.
	Rules []FaultRule
}

// FaultRule gives some faults an action.
type FaultRule struct {
	// Fault is zero for any.
	Fault xml.Name
	// Test is nil if the name is enough.
	Test   func(*message.Fault) (bool, error)
	Action *FaultAction
}

// FaultAction is what is done about a fault.
type FaultAction struct {
	Kind ActionKind
	// Fault, unless it is zero, is what ThrowFault throws in place of the fault.
	Fault xml.Name

	// Retries is how often RetryCall repeats the call, each time after the Pause, which doubles if Doubles is set. Then is
	// what follows if the last one fails too.
	Retries int
	Pause   time.Duration
	Doubles bool
	Then    *FaultAction
}

// ActionKind tells the kinds of FaultAction apart.
type ActionKind uint8

// The values of ActionKind.
const (
	ThrowFault ActionKind = iota
	RetryCall
	OpenIncident
	ExitInstance
)

// Choose returns the action for a fault of a call that has failed so many times before, and how many of those times that
// action has already retried.
func (p *FaultPolicy) Choose(fault *message.Fault, failures int) (action *FaultAction, retried int, err error) {
	for _, rule := range p.Rules {
		holds, err := rule.holds(fault)
		if err != nil {
			return nil, 0, err
		}
		if !holds {
			continue
		}
		action = rule.Action
		for action.Kind == RetryCall && failures >= action.Retries {
			failures -= action.Retries
			action = action.Then
		}
		return action, failures, nil
	}
	return &FaultAction{Kind: ThrowFault}, 0, nil
}

func (r FaultRule) holds(fault *message.Fault) (bool, error) {
	if r.Fault.Local != "" && r.Fault != fault.QName() {
		return false, nil
	}
	if r.Test == nil {
		return true, nil
	}
	return r.Test(fault)
}
