package scope

import (
	"github.com/bpelrun/bpelrun/correlation"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// The phases of a frame. The numbers are stored.
const (
	joining kernel.Phase = 0 // it waits for its incoming links
	ready   kernel.Phase = 1 // it may begin
	active  kernel.Phase = 2 // it has begun; of a scope, its activity runs
	chosen  kernel.Phase = 3 // a pick runs its branch

	entering     kernel.Phase = 4  // an isolated scope waits for the links that enter it
	locking      kernel.Phase = 5  // an isolated scope waits for its locks
	draining     kernel.Phase = 6  // a scope's activity has ended, and it waits for handler instances
	stopping     kernel.Phase = 7  // a scope has a fault, and waits for its children to be terminated
	catching     kernel.Phase = 8  // its fault handler runs
	rethrowing   kernel.Phase = 9  // its default fault handler compensates
	failing      kernel.Phase = 10 // one of its handlers was cut short, and it waits for that one's children
	terminating  kernel.Phase = 11 // it is being terminated, and waits for its children
	finalizing   kernel.Phase = 12 // its termination handler runs
	relocking    kernel.Phase = 13 // a completed isolated scope waits for its locks, to be compensated
	compensating kernel.Phase = 14 // its compensation handler runs
)

// state is what a frame keeps besides its phase.
type state struct {
	// Position is the number of children that a sequence has started.
	Position int `cbor:"1,keyasint,omitempty"`
	// Choice is the branch that a pick takes, or the route by which a frame got its mail.
	Choice kernel.Node `cbor:"2,keyasint,omitempty"`
	// Fault is the one that a scope deals with. In any other frame it is thrown when the frame next runs.
	Fault *message.Fault `cbor:"3,keyasint,omitempty"`
	// Ending is why the frame is being terminated.
	Ending *message.Fault `cbor:"4,keyasint,omitempty"`
	Loop   *loop          `cbor:"5,keyasint,omitempty"`
	// Body is the frame of a scope's activity.
	Body kernel.FrameID `cbor:"6,keyasint,omitempty"`
	// Deferred, in the root, lists the scopes whose handlers wait for the instance's first message to be stored.
	Deferred []kernel.FrameID `cbor:"7,keyasint,omitempty"`
	// Compensated marks a scope that had completed and runs again to be compensated. Its links are long settled.
	Compensated bool `cbor:"8,keyasint,omitempty"`
	// Reserved, in the root, lists the keys that it holds until the instance's first message is read.
	Reserved []correlation.Key `cbor:"9,keyasint,omitempty"`
	// Joined, in the root, lists the joining start activities that take no more messages.
	Joined []kernel.Node `cbor:"10,keyasint,omitempty"`
	// EndedTasks has, in a scope, how each task within it has ended last. The latest comes last.
	EndedTasks []endedTask `cbor:"11,keyasint,omitempty"`
	// CompensatedScopes lists the scopes that a scope has begun to compensate, if Habits.RepeatedCompensationFaults.
	CompensatedScopes []kernel.Node `cbor:"20,keyasint,omitempty"`
	// Stop is set while the frame waits for an operator because of a fault.
	Stop *stop `cbor:"40,keyasint,omitempty"`
	// Withdrawn marks an invoke that takes the place of a call which a move has withdrawn.
	Withdrawn bool `cbor:"41,keyasint,omitempty"`
}

func (*state) FrameState() {}

var noState state

// readState returns a frame's state for reading.
func readState(f *kernel.Frame) *state {
	if f.State == nil {
		return &noState
	}
	return f.State.(*state)
}

// editState returns a frame's state for writing.
func (r *run) editState(f *kernel.Frame) *state {
	if f.State == nil {
		f.State = &state{}
	}
	r.in.Touch(f)
	return f.State.(*state)
}

func (r *run) setPhase(f *kernel.Frame, phase kernel.Phase) {
	f.Phase = phase
	r.in.Touch(f)
}

// The cells of a frame are in the slots of their declarations.

// value is a variable: the parts of a message, or one element.
type value struct {
	Parts message.Body `cbor:"1,keyasint,omitzero"`
	// owned has a bit for each part that nothing else refers to. Any other part is copied before it is changed.
	owned uint64
	// index is nil until a long list is read. changes is nil unless the value may next be stored as a patch.
	index   *xpath.Index
	changes *xmltree.Changes
}

// storedValue is what a value is encoded as.
type storedValue struct {
	Parts [][]byte `cbor:"1,keyasint"`
}

// Encode gives what the field's tag would, but in one pass: variables are most of what is stored.
func (v *value) Encode() []byte {
	if v.Parts == nil {
		return codec.Encode(v)
	}
	return v.Parts.EncodeWith(func(texts [][]byte) []byte { return codec.Encode(storedValue{texts}) })
}

// conversation is the value of a correlation set.
type conversation struct {
	Key correlation.Key `cbor:"1,keyasint,omitempty"` // empty until it is initiated
	// Awaiting lists the frames whose routes change once it is.
	Awaiting []kernel.FrameID `cbor:"2,keyasint,omitempty"`
}

// endpoint is the partner's end of a partner link.
type endpoint struct {
	Address  string `cbor:"1,keyasint,omitempty"` // the one that the process has assigned
	Session  string `cbor:"2,keyasint,omitempty"`
	Callback string `cbor:"3,keyasint,omitempty"` // the address that the partner gave with a message
	// Parameters and CallbackParameters go with Address and with Callback; see keptParameters.
	Parameters         message.Body `cbor:"4,keyasint,omitempty"`
	CallbackParameters message.Body `cbor:"5,keyasint,omitempty"`
	// Addressing is the version of WS-Addressing in which the partner gave its Session.
	Addressing string `cbor:"6,keyasint,omitempty"`
}

// linkStatus is a link of a flow.
type linkStatus struct {
	Known    bool             `cbor:"1,keyasint,omitempty"`
	True     bool             `cbor:"2,keyasint,omitempty"`
	Hidden   bool             `cbor:"3,keyasint,omitempty"` // until the isolated scope that it leaves has ended
	Awaiting []kernel.FrameID `cbor:"4,keyasint,omitempty"`
	// After lists, for a link whose source did not run, the links that the source would still have waited for.
	After []linkInstance `cbor:"5,keyasint,omitempty"`
}

// linkInstance is a link in one run of its flow.
type linkInstance struct {
	Flow kernel.FrameID `cbor:"1,keyasint"`
	Link kernel.Node    `cbor:"2,keyasint"`
}

func (c *conversation) Encode() []byte { return codec.Encode(c) }
func (e *endpoint) Encode() []byte     { return codec.Encode(e) }
func (l *linkStatus) Encode() []byte   { return codec.Encode(l) }
