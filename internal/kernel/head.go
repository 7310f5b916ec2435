package kernel

import (
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/store"
)

// Status is the state of an instance as a whole.
type Status string

// The values of Status.
const (
	Running   Status = "running"
	Completed Status = "completed"
	Faulted   Status = "faulted"
	Exited    Status = "exited"
	Aborted   Status = "terminated" // by an operator
	Cancelled Status = "cancelled"  // by an operator, and its handlers have run
)

// Head is the main record of an instance. Every commit of the instance rewrites it, so its revision stands for the
// whole instance. The instance's other records are its parts.
type Head struct {
	Process string         `cbor:"1,keyasint"`
	Version int            `cbor:"2,keyasint"`
	Status  Status         `cbor:"3,keyasint"`
	Started Instant        `cbor:"4,keyasint"`
	Ended   Instant        `cbor:"5,keyasint,omitempty"`
	Fault   *message.Fault `cbor:"6,keyasint,omitempty"`
	Serial  uint64         `cbor:"7,keyasint"`            // the last number given to a frame, call, timer, held message or function
	Strands Strand         `cbor:"8,keyasint,omitempty"`  // how many have been started
	Events  uint64         `cbor:"9,keyasint"`            // the length of the history
	Wake    Instant        `cbor:"10,keyasint,omitempty"` // the timer or lease that is on the agenda
	Busy    bool           `cbor:"11,keyasint,omitempty"` // whether the agenda says that there is work to resume

	Suspended bool   `cbor:"12,keyasint,omitempty"` // no frame takes a turn and no timer fires
	Incidents int    `cbor:"13,keyasint,omitempty"` // how many are open
	Pruned    uint64 `cbor:"14,keyasint,omitempty"` // how many of the oldest events are no longer stored
	Trace     string `cbor:"15,keyasint,omitempty"` // the W3C traceparent and tracestate of the latest message that had one

	Leases map[store.Node]Instant `cbor:"16,keyasint,omitempty"` // until when each cluster node has its calls to itself
	Depth  int                    `cbor:"17,keyasint,omitempty"` // how many instances it is nested in

	// Memory is about how many bytes the instance takes once all its parts are decoded. It is zero if that is not known.
	Memory int `cbor:"18,keyasint,omitempty"`
	// Quarantine is why the instance is set aside, or nil. It is not among the Incidents that are counted above.
	Quarantine *Incident `cbor:"19,keyasint,omitempty"`

	// Moves are the versions that the instance has left, the oldest first.
	Moves []Move `cbor:"20,keyasint,omitempty"`
	// Cancelled means that an operator has cancelled the instance. It runs on until its handlers have done.
	Cancelled bool `cbor:"21,keyasint,omitempty"`
	// SearchValues are the business values by which the instance can be found, by their names.
	SearchValues map[string]string `cbor:"22,keyasint,omitempty"`
	// Parent is the instance whose call or message has started this one, or zero.
	Parent ident.ID `cbor:"23,keyasint,omitzero"`
	// SearchBasis says what the SearchValues were computed from. It is nil if the process has no searches.
	SearchBasis *SearchBasis `cbor:"30,keyasint,omitempty"`
	// Announced counts the events that have been made for webhooks.
	Announced uint64 `cbor:"31,keyasint,omitempty"`
}

// Move is a version that an instance has left.
type Move struct {
	Version int `cbor:"1,keyasint"`
	// LastEvent is the number of the last event whose program node is of that version.
	LastEvent uint64 `cbor:"2,keyasint"`
	// Nodes says which node of the next version each node became that had an active frame.
	Nodes map[Node]Node `cbor:"3,keyasint,omitempty"`
}

// SuspendedState is the State of a suspended instance.
const SuspendedState = "suspended"

// State is what users see of the Status: a running instance may be suspended.
func (h Head) State() string {
	if h.Suspended {
		return SuspendedState
	}
	return string(h.Status)
}

// NeedsOperator tells whether the instance is suspended or has an incident.
func (h Head) NeedsOperator() bool { return h.Suspended || h.OpenIncidents() > 0 }

// OpenIncidents counts the incidents of the instance's calls, and that of a quarantine.
func (h Head) OpenIncidents() int {
	if h.Quarantine != nil {
		return h.Incidents + 1
	}
	return h.Incidents
}
