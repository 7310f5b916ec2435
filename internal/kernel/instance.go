// Package kernel is the state of a process instance, and the services that every language needs: frames, the run
// queue, routes, timers, the outbox, locks, tasks and history.
//
// The kernel does no I/O and reads no clock. Its caller gives it inputs and the time, lets frames take turns, and
// then calls Flush, which returns what must be stored and what may happen once it is. An Instance is used by one
// goroutine at a time.
//
// # Words
//
// A Node is a place in a program, and a frame is one run of a node. (An engine that shares its store with others is a
// cluster node.) The frames of an instance form a tree. A strand is a subtree that runs concurrently with the rest: a
// handler instance or a parallel branch. A turn is a frame's right to take the next step. A cell holds one value that
// belongs to a frame, such as a variable.
//
// An instance is stored as one head record, and a part for each frame, cell, call and held message. The frames of a new
// strand share one part, a pack.
package kernel

import (
	"container/list"
	"time"

	"github.com/bpelrun/bpelrun/correlation"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/limit/budget"
	"github.com/bpelrun/bpelrun/store"
)

// Instance is a process instance in memory.
type Instance struct {
	ID ident.ID
	Head
	// Revision is that of the stored head, or zero. The caller updates it after each commit.
	Revision store.Revision
	// Now is the time of the current step. The caller sets it.
	Now  time.Time
	Root *Frame
	// Direct says that the current step is taken for someone who waits to hear how it went, and Actor who that is, if
	// known. The caller sets both.
	Direct bool
	Actor  string
	// Answerer is the subflow whose answer the current step takes, until the history has that.
	Answerer ident.ID
	// RolledBack is set by a program whose Direct step has failed. The caller then drops the Instance unflushed.
	RolledBack error
	// ClusterNode is the cluster node that takes the steps, if the store is shared. The caller sets it.
	ClusterNode store.Node
	// PlainParts says that Flush must make no packs and no patches, since another cluster node may not know them. The caller
	// sets it.
	PlainParts bool
	// Budget counts what the current step spends. The caller sets it, and may leave it nil.
	Budget *budget.Meter
	// TracksPoints asks for Effects.Reached. The caller sets it.
	TracksPoints bool

	program  Program
	frames   map[FrameID]*Frame
	branches int // live strands besides the main line

	queue               list.List // the run queue, of *Frame
	firstTurn, lastTurn int64     // the least and the greatest Frame.Turn that have been given

	routes     correlation.Routes[*Route]
	requests   correlation.Requests[*Request]
	heldByKey  correlation.Held[*Message]
	heldByID   map[ident.ID]*Message
	keyHolders map[correlation.Key]int // how many frames and routes hold each key

	timers timerHeap
	calls  map[CallID]*Call
	posts  list.List // of *Call: those for which no frame waits, oldest first
	locks  map[string]*lock

	changes   changes // since the last Flush
	effects   Effects // since the last Flush
	claims    []Claim // since the last TakeClaims
	didEvents int     // how many events of the kind Did the current step has had
	yielded   bool

	salvage *salvage // nil if the instance was loaded whole
}

func newInstance(id ident.ID, head Head, program Program) *Instance {
	return &Instance{ID: id, Head: head, program: program, frames: map[FrameID]*Frame{}}
}

// Start creates an instance for a message. Its root frame is runnable and has the message as its Mail.
func Start(id ident.ID, process string, version int, program Program, m *Message, now time.Time) *Instance {
	in := newInstance(id, Head{Process: process, Version: version, Status: Running, Started: At(now)}, program)
	in.Now = now
	in.Root = in.Spawn(nil, program.Root())
	in.Root.Mail = m
	in.RecordMessage(in.Root, in.Root.Node, Started, "", m)
	in.RunNext(in.Root)
	return in
}

// nextSerial returns a number that is greater than all that the instance has used.
func (in *Instance) nextSerial() uint64 {
	in.Serial++
	return in.Serial
}

// UniqueNumber returns a number that no other call for the instance gets. A step that runs again gets the same ones.
func (in *Instance) UniqueNumber() uint64 {
	in.changes.head = true
	return in.nextSerial()
}

// End ends the instance. Its frames go, except that the root keeps its cells for inspection. Every open request
// gets the answer unanswered. Posts stay in the outbox, and held messages are left to the caller.
//
// An instance that has been cancelled ends as Cancelled however its handlers end, unless it is Aborted.
func (in *Instance) End(status Status, fault, unanswered *message.Fault) {
	if in.Cancelled && status != Aborted {
		status = Cancelled
		unanswered = Cancellation()
		if fault != nil && fault.Name == unanswered.Name {
			fault = nil
		}
	}
	in.Status = status
	in.RemoveChildren(in.Root, unanswered)
	in.ReleaseAll(in.Root, unanswered)
	in.Fault = fault
	in.Ended = At(in.Now)
	in.Suspended = false
	in.changes.ended = true
	in.EndQuarantine()
	text := string(status)
	if fault != nil {
		text += ": " + fault.QName().Local
	}
	in.Record(in.Root, Ended, text)
}
