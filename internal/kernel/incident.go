package kernel

import (
	"encoding/binary"
	"slices"

	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/store"
)

// Incident is why a call waits for an operator. Open ones are also kept in the table Incidents, by IncidentKey.
type Incident struct {
	Process   string  `cbor:"1,keyasint"`
	Version   int     `cbor:"2,keyasint"`
	Node      Node    `cbor:"3,keyasint"`
	Strand    Strand  `cbor:"4,keyasint,omitempty"`
	Partner   string  `cbor:"5,keyasint,omitempty"`
	Operation string  `cbor:"6,keyasint,omitempty"`
	Cause     string  `cbor:"7,keyasint"`
	Attempts  int     `cbor:"8,keyasint"`
	Since     Instant `cbor:"9,keyasint"`
	// Fault is the name of the fault at which the frame has stopped, if it has.
	Fault string `cbor:"10,keyasint,omitempty"`
	// SkipRefusal says why the frame cannot go on without what has failed. It is empty if the frame can.
	SkipRefusal string `cbor:"11,keyasint,omitempty"`
	// Said is the start of the partner's error text. Unlike Cause, it is shown only to operators.
	Said string `cbor:"12,keyasint,omitempty"`
}

// IncidentKey is the key of a call's incident.
func IncidentKey(instance ident.ID, call CallID) string {
	return string(binary.BigEndian.AppendUint64(instance[:], uint64(call)))
}

// SplitIncidentKey is the inverse of IncidentKey.
func SplitIncidentKey(key string) (ident.ID, CallID) {
	return ident.FromKey(key), CallID(binary.BigEndian.Uint64([]byte(key[ident.Size:])))
}

// Raise notes that a call failed, and keeps it until it is sent again or settled.
func (in *Instance) Raise(c *Call, partner, operation, cause string) {
	f := in.frames[c.Frame]
	c.Failures++
	c.Pausing = true
	c.Incident = &Incident{
		Process: in.Process, Version: in.Version, Node: c.Node, Strand: f.Strand,
		Partner: partner, Operation: operation, Cause: cause, Attempts: c.Failures, Since: At(in.Now),
	}
	in.Incidents++
	in.changes.noteCall(c, false)
	in.effects.Raised = append(in.effects.Raised, c)
	in.RecordAt(f, c.Node, Raised, cause)
}

// Stall makes a frame wait for an operator, because something in it has failed. The answer in its next turn is empty if
// the frame is to try again, Skipped if it is to go on without, or else a fault.
// The caller may add to the incident that is returned.
func (in *Instance) Stall(f *Frame, what, cause string) *Incident {
	c := &Call{Node: f.Node, Stuck: true}
	in.Invoke(f, c)
	in.Raise(c, what, "", cause)
	return c.Incident
}

// SendAgain closes a call's incident, and gives the call all its attempts anew.
func (in *Instance) SendAgain(c *Call) {
	in.closeIncident(c)
	c.Failures = 0
	in.resend(c)
}

func (in *Instance) closeIncident(c *Call) {
	if c.Incident != nil {
		c.Incident = nil
		in.Incidents--
	}
}

// Stalled tells whether every call has an incident, and no branch is runnable or waits for a time of its own.
// The alarms of a scope do not count, since its body goes on without them.
func (in *Instance) Stalled() bool {
	if in.Runnable() > 0 || len(in.calls) != in.Incidents {
		return false
	}
	blocksABranch := func(t *Timer) bool { return !t.Frame.HasChildren() }
	return !slices.ContainsFunc(in.timers, blocksABranch)
}

// Failed returns the calls that have an incident, oldest first.
func (in *Instance) Failed() (failed []*Call) {
	for _, c := range in.calls {
		if c.Incident != nil {
			failed = append(failed, c)
		}
	}
	return oldestFirst(failed)
}

func (in *Instance) flushIncident(b *store.Batch, c *Call) {
	if c.Incident != nil {
		b.Put(Incidents, IncidentKey(in.ID, c.ID), codec.Encode(c.Incident))
	} else if c.incidentStored {
		b.Delete(Incidents, IncidentKey(in.ID, c.ID))
	}
	c.incidentStored = c.Incident != nil
}
