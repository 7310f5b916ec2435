package kernel

import (
	"github.com/bpelrun/bpelrun/correlation"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/store"
)

// Message is a message for a process.
type Message struct {
	ID          ident.ID          `cbor:"1,keyasint"`
	Process     string            `cbor:"2,keyasint"`
	Port        string            `cbor:"3,keyasint"`
	Keys        []correlation.Key `cbor:"4,keyasint,omitempty"`
	Body        message.Body      `cbor:"5,keyasint,omitzero"`
	Caller      Caller            `cbor:"6,keyasint,omitempty"`
	Arrival     uint64            `cbor:"7,keyasint,omitempty"` // its place among those that an instance holds
	ClusterNode store.Node        `cbor:"8,keyasint,omitempty"` // the cluster node at which its PresentCaller waits
	// Version is that of the process by whose schema Body was read. It is zero for a message from a process.
	Version int `cbor:"9,keyasint,omitempty"`
	// JSON is the message as it was sent, if that was as JSON. Another version reads it from there.
	JSON []byte `cbor:"10,keyasint,omitempty"`
	// ActedFor is nil unless the sender acted for a user.
	ActedFor *ActedFor `cbor:"11,keyasint,omitempty"`

	footprint int // while it is held
}

// ActedFor names a user, and the caller that has sent a message for them.
type ActedFor struct {
	User string `cbor:"1,keyasint"`
	Via  string `cbor:"2,keyasint"`
}

// Deliver gives a message to the route that matches it, if any. The turn has no frame if the message was ambiguous.
// A suspended instance holds such a message, for the caller to deliver again when it resumes.
func (in *Instance) Deliver(m *Message) (t Turn, taken bool) {
	routes, err := in.routes.Match(m.Port, m.Keys)
	switch {
	case err != nil && in.Suspended: // Throwing the fault would be a step.
		in.Hold(m)
	case err != nil:
		in.program.Ambiguous(in, routes, m)
	case len(routes) == 1:
		t.Frame = in.program.Receive(in, routes[0], m)
	}
	return t, len(routes) > 0
}

// Takes tells whether a route matches a message.
func (in *Instance) Takes(m *Message) bool {
	routes, _ := in.routes.Match(m.Port, m.Keys)
	return len(routes) > 0
}

// Dispatches tells whether a message would begin a strand.
func (in *Instance) Dispatches(m *Message) bool {
	routes, _ := in.routes.Match(m.Port, m.Keys)
	return len(routes) == 1 && routes[0].Standing
}

// GiveMail makes a message the Mail of a frame that has none: the message that the frame reads in its next turn.
func (in *Instance) GiveMail(f *Frame, m *Message) {
	f.Mail = m
	in.Touch(f)
}

// TakeMail returns a frame's message, or nil, and leaves it none.
func (in *Instance) TakeMail(f *Frame) *Message {
	m := f.Mail
	in.GiveMail(f, nil)
	return m
}
