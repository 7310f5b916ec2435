package kernel

import (
	"container/list"
	"iter"
	"sync"

	"github.com/bpelrun/bpelrun/correlation"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
)

// FrameID is unique in its instance, and ascends with age.
type FrameID uint64

// Strand is the number of a subtree of frames that runs concurrently with the rest: a handler instance or a parallel
// branch. Those are numbered from 1, and the main line is 0.
type Strand uint64

// Phase says where a frame is in its work. Its values belong to the language.
type Phase uint8

// Frame is one run of a node of the program. Whoever changes a field that is stored calls Touch.
type Frame struct {
	ID     FrameID `cbor:"-"`
	Parent *Frame  `cbor:"-"`

	ParentID FrameID `cbor:"1,keyasint,omitempty"`
	Node     Node    `cbor:"2,keyasint"`
	Phase    Phase   `cbor:"3,keyasint,omitempty"`
	State    State   `cbor:"4,keyasint,omitempty"`
	Strand   Strand  `cbor:"5,keyasint,omitempty"`
	Label    string  `cbor:"6,keyasint,omitempty"` // set on the first frame of a strand
	Turn     int64   `cbor:"7,keyasint,omitempty"` // its place in the run queue, or zero
	// Shelved is the serial number at which Shelve kept the frame, so it compares with FrameIDs. It is zero for an active frame.
	Shelved uint64 `cbor:"8,keyasint,omitempty"`

	Mail     *Message          `cbor:"9,keyasint,omitempty"` // a message that it has been given but has not yet read
	Routes   []*Route          `cbor:"10,keyasint,omitempty"`
	Requests []*Request        `cbor:"11,keyasint,omitempty"`
	Keys     []correlation.Key `cbor:"12,keyasint,omitempty"`
	Timers   []*Timer          `cbor:"13,keyasint,omitempty"`
	Call     CallID            `cbor:"14,keyasint,omitempty"`
	Locks    *Locks            `cbor:"15,keyasint,omitempty"`
	Task     *Task             `cbor:"16,keyasint,omitempty"`
	Answer   *message.Answer   `cbor:"17,keyasint,omitempty"` // the answer of a turn that was put off
	// MovedTo is set on the root, to the version of the instance's last move. It lets Load tell frames of another version.
	MovedTo int `cbor:"18,keyasint,omitempty"`

	children, shelf frameList
	prev, next      *Frame        // its neighbours among its parent's children, or on its parent's shelf
	placeInQueue    *list.Element // nil unless it is in the run queue
	cells           []*cell
	pack            *pack  // nil unless its record and its bundle are in one
	smallRecord     []byte // its own record as it is stored, if that is small
	footprint       int    // of its own record
	bundleFootprint int    // zero if it has no bundle of cells
	gone            bool   // whether it has been removed
	dirty           bool   // whether the next Flush must write or delete it
	stored          bool   // whether the store has a record of it
}

// Gone tells whether the frame has been removed.
func (f *Frame) Gone() bool { return f.gone }

// HasChildren tells whether any child is active.
func (f *Frame) HasChildren() bool { return f.children.first != nil }

// Children returns the active children.
func (f *Frame) Children() []*Frame {
	var children []*Frame
	for c := f.children.first; c != nil; c = c.next {
		children = append(children, c)
	}
	return children
}

// Tree yields the frame and all active frames below it, each before its children.
func (f *Frame) Tree() iter.Seq[*Frame] {
	return func(yield func(*Frame) bool) { f.walk(yield) }
}

func (f *Frame) walk(yield func(*Frame) bool) bool {
	more := yield(f)
	for c := f.children.first; more && c != nil; c = c.next {
		more = c.walk(yield)
	}
	return more
}

// Frame returns a frame that has not been removed, or nil.
func (in *Instance) Frame(id FrameID) *Frame { return in.frames[id] }

// Frames is the number of frames.
func (in *Instance) Frames() int { return len(in.frames) }

// Branches is the number of live strands besides the main line.
func (in *Instance) Branches() int { return in.branches }

// spareFrames holds zeroed frames for Spawn to reuse, because most frames last only for microseconds. Flush puts a
// removed frame here, since nothing refers to it afterwards.
var spareFrames = sync.Pool{New: func() any { return new(Frame) }}

// Spawn makes a child frame in its parent's strand.
func (in *Instance) Spawn(parent *Frame, node Node) *Frame {
	f := spareFrames.Get().(*Frame)
	f.ID = FrameID(in.nextSerial())
	f.Node = node
	in.frames[f.ID] = f
	if parent != nil {
		f.Strand = parent.Strand
		in.attach(f, parent)
	}
	in.Touch(f)
	return f
}

// SpawnStrand makes a child frame that begins a strand of its own.
func (in *Instance) SpawnStrand(parent *Frame, node Node, label string) *Frame {
	f := in.Spawn(parent, node)
	in.Strands++
	in.branches++
	f.Strand = in.Strands
	f.Label = label
	in.Record(f, Dispatched, label)
	return f
}

func (in *Instance) attach(f, parent *Frame) {
	f.Parent = parent
	f.ParentID = parent.ID
	f.siblings().add(f)
	in.Touch(f)
}

// ReleaseAll ends all that a frame waits for or holds: its turn, waits, requests, keys and locks, and its strand if it
// is the first frame of one. The requests that it has not answered get the fault unanswered.
func (in *Instance) ReleaseAll(f *Frame, unanswered *message.Fault) {
	in.dequeue(f)
	in.StopWaiting(f)
	if m := in.TakeMail(f); m != nil {
		in.Refuse(m, unanswered)
	}
	for len(f.Requests) > 0 {
		in.Reply(f, f.Requests[0], message.Answer{Fault: unanswered})
	}
	for _, key := range f.Keys {
		in.removeKeyHolder(key)
	}
	f.Keys = nil
	in.unlock(f)
	if f.Label != "" {
		f.Label = ""
		in.branches--
		in.effects.EndedStrands = append(in.effects.EndedStrands, f.Strand)
	}
}

// StopWaiting removes a frame's routes, timers, call and task.
func (in *Instance) StopWaiting(f *Frame) {
	in.Touch(f)
	in.removeRoutes(f)
	in.removeTimers(f)
	in.withdrawCall(f)
	in.withdrawTask(f)
}

// Remove deletes a frame, with its cells and all frames below it, after ReleaseAll.
func (in *Instance) Remove(f *Frame, unanswered *message.Fault) {
	in.RemoveChildren(f, unanswered)
	in.ReleaseAll(f, unanswered)
	f.siblings().remove(f)
	f.gone = true
	delete(in.frames, f.ID)
}

// RemoveChildren removes the active and the shelved frames below a frame.
func (in *Instance) RemoveChildren(f *Frame, unanswered *message.Fault) {
	for f.children.first != nil {
		in.Remove(f.children.first, unanswered)
	}
	for f.shelf.first != nil {
		in.Remove(f.shelf.first, unanswered)
	}
}
