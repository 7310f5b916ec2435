package kernel

import (
	"cmp"
	"container/heap"
	"fmt"
	"maps"
	"slices"

	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/store"
)

// Load rebuilds an instance from its head and its records of the table Parts. The calls that were in the outbox
// are effects of its next Flush.
func Load(id ident.ID, head Head, revision store.Revision, parts []store.Record, program Program) (*Instance, error) {
	in := newInstance(id, head, program)
	in.Revision = revision
	in.changes.flushedSerial = head.Serial
	in.Memory = 0
	l := loader{in: in}
	for _, part := range parts {
		if err := l.decode(part); err != nil {
			return nil, unreadable{err}
		}
	}
	if err := l.unbundlePacked(); err != nil {
		return nil, unreadable{err}
	}
	if err := in.checkVersionOfFrames(); err != nil {
		return nil, unreadable{err}
	}
	if err := l.link(); err != nil {
		return nil, unreadable{err}
	}
	return in, nil
}

// checkVersionOfFrames finds a move that came after the head was read, and before the parts were. The program would then
// misread every node.
func (in *Instance) checkVersionOfFrames() error {
	if root := in.frames[rootID]; root != nil && root.MovedTo != 0 && root.MovedTo != in.Version {
		return fmt.Errorf("its frames are of version %d, and its head is of version %d", root.MovedTo, in.Version)
	}
	return nil
}

// unreadable is any error of Load. Parts that do not fit together are as unreadable as one that cannot be decoded.
type unreadable struct{ error }

func (unreadable) Unwrap() error { return codec.ErrUnreadable }

// loader collects the parts of an instance until all are decoded and can be linked.
type loader struct {
	in       *Instance
	calls    []*Call
	messages []*Message
	bundles  []packedBundle
}

// addFrame returns a frame into which its record is yet to be decoded.
func (l *loader) addFrame(id FrameID) *Frame {
	f := &Frame{ID: id, State: l.in.program.NewState(), stored: true}
	l.in.frames[id] = f
	return f
}

// decode takes in one part. It relies on the order of tags: frames and packs, then cells, then patches and bundles.
func (l *loader) decode(part store.Record) error {
	tag, numbers := tagOf(part.Key)
	number, rest := cutNumber(numbers)
	switch tag {
	case frameTag:
		f := l.addFrame(FrameID(number))
		f.remember(part.Value)
		l.in.updateMemory(&f.footprint, part.Value)
		return codec.Decode(part.Value, f)
	case packTag:
		return l.decodePack(part)
	case cellTag, patchTag, bundleTag:
		f := l.in.frames[FrameID(number)]
		if f == nil {
			return fmt.Errorf("frame %d is missing", number)
		}
		if tag == bundleTag {
			l.in.updateMemory(&f.bundleFootprint, part.Value)
			return unbundle(f, part.Value)
		}
		if len(part.Value) == 0 {
			return fmt.Errorf("a variable of frame %d is damaged", number)
		}
		if tag == patchTag {
			return l.in.loadPatch(f, rest, part.Value)
		}
		slot, _ := cutNumber(rest)
		c := &cell{frame: f, slot: Node(slot), raw: part.Value}
		l.in.updateMemory(&c.footprint, part.Value)
		f.cells = append(f.cells, c)
	case callTag:
		c := &Call{ID: CallID(number)}
		l.calls = append(l.calls, c)
		l.in.updateMemory(&c.footprint, part.Value)
		return codec.Decode(part.Value, c)
	case messageTag:
		m := &Message{}
		l.messages = append(l.messages, m)
		l.in.updateMemory(&m.footprint, part.Value)
		return codec.Decode(part.Value, m)
	}
	return nil
}

// sortBy sorts items in place, and returns them.
func sortBy[T any, K cmp.Ordered](items []T, key func(T) K) []T {
	slices.SortFunc(items, func(a, b T) int { return cmp.Compare(key(a), key(b)) })
	return items
}

// attachedAt is the serial number at which a frame came under its parent.
func attachedAt(f *Frame) uint64 { return max(uint64(f.ID), f.Shelved) }

// link rebuilds all that is derived from the records, in the order in which it was first built.
func (l *loader) link() error {
	in := l.in
	var runnable, awaitingLocks []*Frame
	for _, f := range sortBy(slices.Collect(maps.Values(in.frames)), attachedAt) {
		if err := l.linkToParent(f); err != nil {
			return err
		}
		f.noteStoredTask()
		if f.Label != "" {
			in.branches++
		}
		if f.Turn != 0 {
			runnable = append(runnable, f)
		}
		if f.Locks != nil && f.Locks.Held {
			in.acquire(f)
		} else if f.Locks != nil {
			awaitingLocks = append(awaitingLocks, f)
		}
		if err := l.linkWaits(f); err != nil {
			return err
		}
	}
	if in.Root == nil {
		return fmt.Errorf("the root frame is missing")
	}
	l.linkRunQueue(runnable)
	for _, f := range sortBy(awaitingLocks, func(f *Frame) uint64 { return f.Locks.Ticket }) {
		in.acquire(f)
	}
	l.linkOutbox()
	for _, m := range sortBy(l.messages, func(m *Message) uint64 { return m.Arrival }) {
		in.indexHeld(m)
	}
	return nil
}

func (l *loader) linkToParent(f *Frame) error {
	if f.ParentID == 0 {
		l.in.Root = f
		return nil
	}
	f.Parent = l.in.frames[f.ParentID]
	if f.Parent == nil {
		return fmt.Errorf("frame %d is missing", f.ParentID)
	}
	f.siblings().add(f)
	return nil
}

func (l *loader) linkRunQueue(runnable []*Frame) {
	in := l.in
	for _, f := range sortBy(runnable, func(f *Frame) int64 { return f.Turn }) {
		f.placeInQueue = in.queue.PushBack(f)
		in.firstTurn = min(in.firstTurn, f.Turn)
		in.lastTurn = max(in.lastTurn, f.Turn)
	}
}

// linkOutbox counts each call for which a frame waits as unsent, since nobody knows whether it has arrived.
func (l *loader) linkOutbox() {
	in := l.in
	for _, c := range oldestFirst(l.calls) {
		c.incidentStored = c.Incident != nil
		in.indexCall(c)
		if !c.isPost() && !c.Pausing {
			in.changes.unsent = append(in.changes.unsent, c)
		}
	}
}

// linkWaits adds a frame's routes, open requests, keys and timers to the instance's indexes.
func (l *loader) linkWaits(f *Frame) error {
	in := l.in
	for _, r := range f.Routes {
		r.Frame = f
		if _, err := in.routes.Add(r.criteria(), r); err != nil {
			return err
		}
		if r.takesAnyMessage() {
			in.addKeyHolder(r.Keys[0])
		}
	}
	for _, r := range f.Requests {
		if _, err := in.requests.Open(r.Conflict, r); err != nil {
			return err
		}
	}
	for _, key := range f.Keys {
		in.addKeyHolder(key)
	}
	for _, t := range f.Timers {
		t.Frame = f
		heap.Push(&in.timers, t)
	}
	return nil
}
