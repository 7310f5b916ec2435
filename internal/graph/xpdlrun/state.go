package xpdlrun

import (
	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/kernel"
)

// These are the phases of the root. The numbers of all phases are stored.
const (
	created   kernel.Phase = 0 // It has yet to read the message that started the instance.
	preparing kernel.Phase = 1 // It does the assignments of the process's start.
	running   kernel.Phase = 2 // It waits for its tokens.
	finishing kernel.Phase = 3 // It does the assignments of the process's end.
)

// These are the phases of a token.
const (
	travelling kernel.Phase = 10 // It does the assignments of a transition.
	joining    kernel.Phase = 11 // It waits for tokens on other transitions.
	entering   kernel.Phase = 12 // It does the assignments of the activity's start.
	opening    kernel.Phase = 13 // It sets the activity's deadlines and attached events.
	working    kernel.Phase = 14 // It starts iterations and waits for them.
	closing    kernel.Phase = 15 // It does the assignments of the activity's end.
	leaving    kernel.Phase = 16 // It chooses transitions.
	expired    kernel.Phase = 17 // A deadline has closed its activity, and nothing handles that.
	watching   kernel.Phase = 18 // It is no token, but a watcher: it waits for the trigger of an event sub-process.
)

// These are the phases of an iteration.
const (
	doing    kernel.Phase = 20 // It does an action, or waits for the action's call or work item.
	awaiting kernel.Phase = 21 // It waits for an event, or for the tokens of a block.
)

// state is what a frame stores.
type state struct {
	// Next is the index of the assignment or action that is to be done next.
	Next int `cbor:"1,keyasint,omitempty"`
	// Stalled means that the frame has an incident.
	Stalled bool `cbor:"2,keyasint,omitempty"`

	// Transition is the transition that a token is on or came by. For the root it is the trigger that created the instance.
	Transition graph.ID `cbor:"3,keyasint,omitempty"`
	// EventCaught means that the event for which the node would wait has happened.
	EventCaught bool `cbor:"4,keyasint,omitempty"`
	// Activated is when a token entered its activity.
	Activated kernel.Instant `cbor:"5,keyasint,omitempty"`
	// Accepted is when someone first took one of the activity's work items.
	Accepted kernel.Instant `cbor:"6,keyasint,omitempty"`
	// Iterations is how many iterations a token has begun. For an iteration it is its own number, from 1.
	Iterations int `cbor:"7,keyasint,omitempty"`
	// Count is how many iterations a multi-instance loop is to have. For the root it is how many instances its timer
	// start event has started before this one.
	Count int `cbor:"8,keyasint,omitempty"`
	// Released means that a token has gone on ahead of the iterations that are left.
	Released  bool             `cbor:"9,keyasint,omitempty"`
	Firings   map[graph.ID]int `cbor:"10,keyasint,omitempty"` // how often each timer has fired
	WorkItems int              `cbor:"14,keyasint,omitempty"` // how many of a token's iterations have a work item
	// Dormant lists the triggers that a move has added to a token's activity, and that count only from its next time there.
	Dormant []graph.ID `cbor:"15,keyasint,omitempty"`
	// Holding lists the conditional triggers that have fired, and whose condition has been true ever since.
	Holding []graph.ID `cbor:"16,keyasint,omitempty"`
	// Interrupted means that an event sub-process has ended the other tokens of the root or of a block's iteration.
	Interrupted bool `cbor:"17,keyasint,omitempty"`
	// Catchers is set only on the root. It lists the escalations that the instances which have called this one catch.
	Catchers []catcher `cbor:"18,keyasint,omitempty"`

	// Only the root has the rest: who started the instance, the key of its conversation, and whether it holds a key made
	// of its Correlation fields.
	Starter    string `cbor:"11,keyasint,omitempty"`
	Key        string `cbor:"12,keyasint,omitempty"`
	Correlated bool   `cbor:"13,keyasint,omitempty"`
}

func (*state) FrameState() {}

func stateOf(f *kernel.Frame) *state {
	if f.State == nil {
		f.State = &state{}
	}
	return f.State.(*state)
}

func isIteration(f *kernel.Frame) bool { return f.Phase >= doing }
