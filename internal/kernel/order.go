package kernel

import (
	"maps"
	"slices"

	"github.com/bpelrun/bpelrun/correlation"
)

// Verb is what an Order tells another instance to do.
type Verb string

// The values of Verb.
const (
	Suspend   Verb = "suspend"
	Proceed   Verb = "resume"
	Terminate Verb = "terminate"
	Cancel    Verb = "cancel"
	Broadcast Verb = "broadcast"
)

// Order is a post that passes a Verb on to the instance which a Nested call started, or that broadcasts a Signal to
// the other instances that hold a Key.
type Order struct {
	Call CallID `cbor:"1,keyasint"`
	Verb Verb   `cbor:"2,keyasint"`

	Signal string          `cbor:"3,keyasint,omitempty"`
	Key    correlation.Key `cbor:"4,keyasint,omitempty"`
	// EscalatesTo, unless it is empty, makes the Signal an escalation. It names the listener's call as that has named it.
	EscalatesTo string `cbor:"5,keyasint,omitempty"`
	// Sender, unless it is zero, is the frame that goes on once the order has been carried out.
	Sender FrameID `cbor:"6,keyasint,omitempty"`
}

// SetSuspended suspends or resumes the instance, and those nested in it.
func (in *Instance) SetSuspended(suspended bool) {
	in.Suspended = suspended
	verb := Proceed
	if suspended {
		verb = Suspend
	}
	for _, c := range oldestFirst(slices.Collect(maps.Values(in.calls))) {
		in.PassDown(c, verb)
	}
}

// PassDown posts an Order for a call, if it is Nested.
func (in *Instance) PassDown(c *Call, verb Verb) {
	if c.Nested {
		in.Post(&Call{Node: c.Node, Order: &Order{Call: c.ID, Verb: verb}})
	}
}
