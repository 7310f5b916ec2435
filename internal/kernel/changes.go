package kernel

import (
	"github.com/bpelrun/bpelrun/correlation"
	"github.com/bpelrun/bpelrun/store"
)

// changes lists what differs from the store, so that Flush costs what has changed.
type changes struct {
	frames   []*Frame
	cells    []*cell
	tasks    []taskChange
	calls    map[*Call]callChange
	messages map[uint64]heldChange // by Arrival
	unsent   []*Call               // the calls that the next Flush is to hand out
	claimed  []correlation.Key
	search   []store.Write // to the search index, and to the copy of the search values

	notifications []store.Write

	head       bool // whether the head must be written even if nothing else is
	ended      bool // whether the instance has ended
	quarantine bool // whether a quarantine has begun or ended

	// flushedSerial is the Serial at the last Flush. Parts with greater numbers have never been stored.
	flushedSerial uint64
}

// taskChange is one thing that has happened to the task of a frame.
type taskChange struct {
	frame *Frame
	task  *Task
	kind  EventKind // TaskOpened, changedInPlace, or how the task has ended
	user  string    // who has ended it
}

// changedInPlace is the kind of a taskChange that neither opens nor ends the task.
const changedInPlace EventKind = 0

// callChange says whether the record of a call is to be deleted or written.
type callChange struct{ removed bool }

// heldChange says the same of a held message.
type heldChange struct {
	message   *Message
	removed   bool
	footprint int // what it was at the removal, since the message may be held again before the Flush
}

// noteCall notes that a call must be stored or deleted. A call that was never stored needs no deletion.
func (c *changes) noteCall(call *Call, removed bool) {
	if removed && uint64(call.ID) > c.flushedSerial {
		delete(c.calls, call)
		return
	}
	if c.calls == nil {
		c.calls = map[*Call]callChange{}
	}
	c.calls[call] = callChange{removed}
}

// noteMessage is noteCall for a held message.
func (c *changes) noteMessage(m *Message, removed bool) {
	if removed && m.Arrival > c.flushedSerial {
		delete(c.messages, m.Arrival)
		return
	}
	if c.messages == nil {
		c.messages = map[uint64]heldChange{}
	}
	c.messages[m.Arrival] = heldChange{m, removed, m.footprint}
}

// appendWithRoom is append for a list that seldom stays short, and would otherwise be copied for its first few items.
func appendWithRoom[T any](list []*T, item *T) []*T {
	const room = 8
	if list == nil {
		list = make([]*T, 0, room)
	}
	return append(list, item)
}

// Touch notes that a frame must be stored again.
func (in *Instance) Touch(f *Frame) {
	if !f.dirty {
		f.dirty = true
		in.changes.frames = appendWithRoom(in.changes.frames, f)
	}
}

// Sending returns the calls that the next Flush will hand out, unless they are withdrawn first.
func (in *Instance) Sending() []*Call { return in.changes.unsent }
