package kernel

import (
	"encoding/binary"
	"slices"
	"sync"
	"time"

	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
)

// EventKind says what happened. The numbers are stored.
type EventKind uint8

// The values of EventKind.
const (
	Started       EventKind = 1
	Ended         EventKind = 2
	Did           EventKind = 3 // an activity that neither waits nor talks
	Received      EventKind = 4
	Held          EventKind = 5
	Replied       EventKind = 6
	Invoked       EventKind = 7
	Answered      EventKind = 8
	CallFailed    EventKind = 9
	Waiting       EventKind = 10
	AlarmFired    EventKind = 11
	Dispatched    EventKind = 12
	Finished      EventKind = 13 // a strand has ended
	Threw         EventKind = 14
	Caught        EventKind = 15
	Terminated    EventKind = 16
	Compensating  EventKind = 17
	Skipped       EventKind = 18
	Committed     EventKind = 19
	DeadLetter    EventKind = 20
	TaskOpened    EventKind = 21
	TaskAssigned  EventKind = 22
	TaskCompleted EventKind = 23
	TaskFailed    EventKind = 24
	TaskWithdrawn EventKind = 25
	Elided        EventKind = 26
	Raised        EventKind = 27 // an incident has been opened
	Operated      EventKind = 28 // what an operator did
	TaskStarted   EventKind = 29
	Entered       EventKind = 30 // a token has entered a node of a graph
	Left          EventKind = 31 // a token has left a node; the text is the transition
	Signalled     EventKind = 32
	Warned        EventKind = 33
	Logged        EventKind = 34 // what the process itself has written
	TaskSkipped   EventKind = 35
	Notified      EventKind = 36 // a notification has been sent
)

var eventNames = [...]string{
	Started: "started", Ended: "ended", Did: "ran", Received: "received", Held: "held", Replied: "replied",
	Invoked: "invoked", Answered: "answered", CallFailed: "call-failed", Waiting: "waiting", AlarmFired: "alarm",
	Dispatched: "dispatched", Finished: "finished", Threw: "fault", Caught: "caught", Terminated: "terminated",
	Compensating: "compensating", Skipped: "skipped", Committed: "commit", DeadLetter: "dead-letter",
	TaskOpened: "task-opened", TaskAssigned: "task-assigned", TaskCompleted: "task-completed",
	TaskFailed: "task-failed", TaskWithdrawn: "task-withdrawn", Elided: "elided", Raised: "incident",
	Operated: "operator", TaskStarted: "task-started", Entered: "entered", Left: "left", Signalled: "signalled", Warned: "warning",
	Logged: "log", TaskSkipped: "task-skipped", Notified: "notified",
}

func (k EventKind) String() string {
	if int(k) >= len(eventNames) {
		return "unknown"
	}
	return eventNames[k]
}

func (k EventKind) concernsTask() bool {
	return (k >= TaskOpened && k <= TaskWithdrawn) || k == TaskStarted || k == TaskSkipped
}

// Event is a line of history. The events of one commit are one record of the table History.
type Event struct {
	Kind   EventKind `cbor:"1,keyasint"`
	At     Instant   `cbor:"2,keyasint,omitempty"` // in a record, zero repeats the time of the event before
	Strand Strand    `cbor:"3,keyasint,omitempty"`
	Node   Node      `cbor:"4,keyasint"`
	Text   string    `cbor:"5,keyasint,omitempty"`
	// Frame tells apart the tasks of one node in one strand. Other events have none.
	Frame FrameID `cbor:"6,keyasint,omitempty"`
	// User and Via are set if a caller, Via, did this for a user.
	User string `cbor:"7,keyasint,omitempty"`
	Via  string `cbor:"8,keyasint,omitempty"`
	// Note is what a person or a partner gave with the event: a reason, or the start of some values.
	Note string `cbor:"9,keyasint,omitempty"`
	// Call is set if the event is that of a call to another process, whose receipt names the instance that took it.
	Call CallID `cbor:"10,keyasint,omitempty"`
	// Subflow is the instance that has answered a Nested call. It outlasts the call's receipt.
	Subflow ident.ID `cbor:"11,keyasint,omitzero"`
}

// maxDidEventsPerStep bounds the Did and Logged events of one step, so that a tight loop does not fill the disk.
const maxDidEventsPerStep = 100

// eventBuffer is where the events of a commit gather. Most commits have a few and some dozens, and events are large.
type eventBuffer [32]Event

var eventBuffers = sync.Pool{New: func() any { return new(eventBuffer) }}

// leaveBuffer returns events in memory of their own, and recycles the eventBuffer that they were in, if any.
func leaveBuffer(events []Event) []Event {
	if cap(events) != len(eventBuffer{}) {
		return events
	}
	own := slices.Clone(events)
	clear(events)
	eventBuffers.Put((*eventBuffer)(events[:cap(events)]))
	return own
}

// Record adds an event about a frame's node.
func (in *Instance) Record(f *Frame, kind EventKind, text string) { in.RecordAt(f, f.Node, kind, text) }

// RecordAt adds an event about some node, in a frame's strand.
func (in *Instance) RecordAt(f *Frame, node Node, kind EventKind, text string) {
	if kind == Did || kind == Logged {
		in.didEvents++
		if in.didEvents > maxDidEventsPerStep+1 {
			return
		}
		if in.didEvents > maxDidEventsPerStep {
			kind = Elided
			text = "further activities of this step are not listed"
		}
	}
	if in.effects.Events == nil {
		in.effects.Events = eventBuffers.Get().(*eventBuffer)[:0]
	}
	event := Event{Kind: kind, At: At(in.Now.Truncate(time.Millisecond)), Strand: f.Strand, Node: node, Text: text}
	if kind.concernsTask() {
		event.Frame = f.ID
	}
	if kind == Answered {
		event.Subflow = in.Answerer
		in.Answerer = ident.ID{}
	}
	in.effects.Events = append(in.effects.Events, event)
}

// RecordMessage is RecordAt for an event that a message has caused. The message may be nil.
func (in *Instance) RecordMessage(f *Frame, node Node, kind EventKind, text string, m *Message) {
	position := in.NextEvent()
	in.RecordAt(f, node, kind, text)
	if m != nil && m.ActedFor != nil {
		in.Attribute(position, m.ActedFor.User, m.ActedFor.Via)
	}
}

// NextEvent returns the position that the next event will have among those that are not yet flushed.
func (in *Instance) NextEvent() int { return len(in.effects.Events) }

// Attribute notes on the events from a position on that a caller, via, acted for a user. Without a caller it does nothing.
func (in *Instance) Attribute(from int, user, via string) {
	if via == "" {
		return
	}
	for i := from; i < len(in.effects.Events); i++ {
		in.effects.Events[i].User = user
		in.effects.Events[i].Via = via
	}
}

// Prune notes that the caller deletes, in the next commit, the events up to a number.
func (in *Instance) Prune(last uint64) {
	in.Pruned = last
	in.forgetPrunedMoves()
	in.changes.head = true
}

// HistoryKey is the key of the record whose last event has a number, counted from 1.
func HistoryKey(instance ident.ID, last uint64) string {
	return string(binary.BigEndian.AppendUint64(instance[:], last))
}

// HistoryEnd returns the number of the last event of a record.
func HistoryEnd(key string) uint64 { return binary.BigEndian.Uint64([]byte(key[ident.Size:])) }

// encodeEvents makes a record of events. In it, each time that repeats the one before is zero, and so is not stored.
func encodeEvents(events []Event) []byte {
	for i := len(events) - 1; i > 0; i-- {
		if events[i].At == events[i-1].At {
			events[i].At = 0
		}
	}
	record := codec.Encode(events)
	UnpackTimes(events)
	return record
}

// UnpackTimes gives every event of a stored record its time.
func UnpackTimes(events []Event) {
	for i := 1; i < len(events); i++ {
		if events[i].At == 0 {
			events[i].At = events[i-1].At
		}
	}
}
