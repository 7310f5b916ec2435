package kernel

import (
	"container/list"
	"time"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/store"
)

// CallID is unique in its instance.
type CallID uint64

// Call is a message in the outbox. It is sent only once it is stored, and stays until its outcome is.
//
// Either a frame waits for its answer, or it is a post: a one-way message to a process of this engine. Posts are
// delivered one after the other, and outlive their frames and even their instance.
type Call struct {
	ID    CallID  `cbor:"-"`
	Frame FrameID `cbor:"1,keyasint,omitempty"`
	Node  Node    `cbor:"2,keyasint,omitempty"`
	// Address is empty if the call goes to wherever its partner is bound at the time when it is sent.
	Address  string       `cbor:"3,keyasint,omitempty"`
	Body     message.Body `cbor:"4,keyasint,omitzero"`
	Failures int          `cbor:"5,keyasint,omitempty"`
	Pausing  bool         `cbor:"6,keyasint,omitempty"` // it waits for a timer or an operator before it is sent again
	// Forward is a message that the instance held when it ended, and that goes back to the router.
	Forward *Message `cbor:"7,keyasint,omitempty"`
	// Routed marks a post that may have reached the router, so that the instance must not deliver it to itself.
	Routed   bool       `cbor:"8,keyasint,omitempty"`
	Incident *Incident  `cbor:"9,keyasint,omitempty"`
	Trace    string     `cbor:"10,keyasint,omitempty"`
	Sender   store.Node `cbor:"11,keyasint,omitempty"` // the cluster node that sends it, if the store is shared
	// Nested marks a request that starts an instance which is suspended, resumed, cancelled and terminated with the call.
	Nested bool   `cbor:"12,keyasint,omitempty"`
	Order  *Order `cbor:"13,keyasint,omitempty"`
	// Stuck marks a call that is never sent: it only carries the incident of a frame that could not go on. See Stall.
	Stuck bool `cbor:"14,keyasint,omitempty"`
	// Refusals counts the faults with which the partner has answered. The call is a new request to it after each.
	Refusals int `cbor:"15,keyasint,omitempty"`
	// Origin is set once the instance has moved. It says to which partner and operation the call goes, in place of Node.
	Origin *CallOrigin `cbor:"30,keyasint,omitempty"`

	placeInPosts   *list.Element // nil unless it is a post
	incidentStored bool          // whether the table Incidents has a record for it
	footprint      int
}

// isPost tells whether no frame waits for the call.
func (c *Call) isPost() bool { return c.Frame == 0 }

// oldestFirst sorts calls in place, and returns them.
func oldestFirst(calls []*Call) []*Call { return sortBy(calls, func(c *Call) CallID { return c.ID }) }

// Footprint is about how many bytes of memory the call takes. It is zero until the call has been flushed.
func (c *Call) Footprint() int { return c.footprint }

// Invoke puts a call in the outbox, and makes the frame wait for its answer.
func (in *Instance) Invoke(f *Frame, c *Call) {
	c.Frame = f.ID
	in.addCall(c)
	f.Call = c.ID
	in.Touch(f)
	in.changes.unsent = append(in.changes.unsent, c)
}

// Post puts a post in the outbox.
func (in *Instance) Post(c *Call) { in.addCall(c) }

func (in *Instance) addCall(c *Call) {
	c.ID = CallID(in.nextSerial())
	c.Trace = in.Trace
	in.indexCall(c)
	in.changes.noteCall(c, false)
}

func (in *Instance) indexCall(c *Call) {
	if in.calls == nil {
		in.calls = map[CallID]*Call{}
	}
	in.calls[c.ID] = c
	if c.isPost() {
		c.placeInPosts = in.posts.PushBack(c)
	}
}

// Call returns a call that is in the outbox, or nil.
func (in *Instance) Call(id CallID) *Call { return in.calls[id] }

// Calling tells whether a frame waits for a call that has no incident.
func (in *Instance) Calling() bool { return len(in.calls) > in.Incidents+in.posts.Len() }

// NextPost returns the oldest post, or nil.
func (in *Instance) NextPost() *Call {
	if in.posts.Len() == 0 {
		return nil
	}
	return in.posts.Front().Value.(*Call)
}

// MarkRouted sets a post's Routed.
func (in *Instance) MarkRouted(c *Call) {
	c.Routed = true
	in.changes.noteCall(c, false)
}

// Settle takes a call out of the outbox, and returns the turn of the frame that waited for it, if any.
func (in *Instance) Settle(c *Call, answer message.Answer) Turn {
	in.removeCall(c)
	f := in.frames[c.Frame]
	if f == nil {
		return Turn{}
	}
	f.Call = 0
	in.Touch(f)
	if !c.Stuck { // A stuck frame keeps what else it waits for, such as the event handlers of a scope.
		in.StopWaiting(f)
	}
	return Turn{Frame: f, Answer: &answer}
}

// Retry notes that a call failed, and sends it again after a pause.
func (in *Instance) Retry(c *Call, pause time.Duration, cause string) {
	f := in.frames[c.Frame]
	c.Failures++
	c.Pausing = true
	in.changes.noteCall(c, false)
	in.AddTimer(f, &Timer{Node: f.Node, Due: At(in.Now.Add(pause)), Retry: true})
	in.Record(f, CallFailed, cause)
}

func (in *Instance) resend(c *Call) {
	c.Pausing = false
	c.Sender = 0
	in.changes.noteCall(c, false)
	in.changes.unsent = append(in.changes.unsent, c)
}

func (in *Instance) withdrawCall(f *Frame) {
	if f.Call == 0 {
		return
	}
	c := in.calls[f.Call]
	in.effects.Withdrawn = append(in.effects.Withdrawn, c)
	in.PassDown(c, in.orderToEnd())
	in.removeCall(c)
	f.Call = 0
}

func (in *Instance) removeCall(c *Call) {
	delete(in.calls, c.ID)
	in.closeIncident(c)
	if c.placeInPosts != nil {
		in.posts.Remove(c.placeInPosts)
	}
	in.changes.noteCall(c, true)
}
