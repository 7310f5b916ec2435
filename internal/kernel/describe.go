package kernel

import (
	"bytes"
	"maps"
	"slices"

	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/internal/kernel/fingerprint"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
)

// IsSerial makes a fingerprint name the frame by its place in the tree.
func (FrameID) IsSerial() {}

// IsSerial makes a fingerprint name the call by its place in the outbox.
func (CallID) IsSerial() {}

// Describe writes all that the instance's future depends on, for an explorer that lets any runnable frame go next.
// It leaves out the history, the order of the run queue, and most indexes that Load rebuilds. Of serial numbers it keeps
// the comparisons that the engine makes.
func (in *Instance) Describe(w *fingerprint.Writer) {
	if in.Salvaged() {
		w.Unknown()
		return
	}
	frames := appendWithShelved(nil, in.Root)
	calls := oldestFirst(slices.Collect(maps.Values(in.calls)))
	var serials []uint64
	for _, f := range frames {
		serials = append(serials, uint64(f.ID))
	}
	for _, c := range calls {
		serials = append(serials, uint64(c.ID))
	}
	w.NameParts(in.ID, serials)

	head := in.Head
	head.Serial, head.Events, head.Pruned, head.Memory, head.Moves = 0, 0, 0, 0, nil
	head.Parent = ident.ID{} // It is only shown, and decides nothing.
	fingerprint.Value(w, head)
	w.Number(int64(len(frames)))
	for _, f := range frames {
		f.describe(w)
		in.describeAge(w, f, frames)
	}
	fingerprint.Value(w, in.routes) // An ambiguous message faults its routes in the order in which they were enabled.
	fingerprint.Value(w, calls)
	w.Number(int64(in.HeldCount()))
	for _, m := range in.HeldMessages() {
		fingerprint.Value(w, withoutArrival(m))
	}
	in.describeUnflushed(w)
}

// appendWithShelved appends a frame and all below it, each before its children and its shelf.
func appendWithShelved(frames []*Frame, f *Frame) []*Frame {
	frames = append(frames, f)
	for _, list := range []frameList{f.children, f.shelf} {
		for below := list.first; below != nil; below = below.next {
			frames = appendWithShelved(frames, below)
		}
	}
	return frames
}

func withoutArrival(m *Message) *Message {
	if m == nil {
		return nil
	}
	plain := *m
	plain.Arrival = 0
	return &plain
}

func (f *Frame) describe(w *fingerprint.Writer) {
	plain := *f
	plain.Turn, plain.Shelved, plain.Timers, plain.Locks, plain.Mail = 0, 0, nil, nil, withoutArrival(f.Mail)
	fingerprint.Value(w, &plain)
	w.Flags(f.Turn != 0, f.Shelved != 0, f.Locks != nil)
	if f.Locks != nil {
		fingerprint.Value(w, Locks{Names: f.Locks.Names, Held: f.Locks.Held})
	}
	if f.Locks != nil && !f.Locks.Held {
		w.Text(f.Locks.behind.name)
		for ahead := f.Locks.place.Prev(); ahead != nil; ahead = ahead.Prev() {
			w.Part(uint64(ahead.Value.(*Frame).ID))
		}
		w.Part(0)
	}
	w.Number(int64(len(f.Timers)))
	for _, t := range f.Timers {
		timer := *t
		timer.Serial = 0
		fingerprint.Value(w, &timer)
	}
	fingerprint.Set(w, f.cells, func(c *cell) {
		w.Number(int64(c.slot))
		w.Bytes(c.raw)
		fingerprint.Value(w, c.unappliedPatches())
		fingerprint.Value(w, c.value)
	})
}

// describeAge writes how the serial numbers of a frame compare with others, wherever that decides anything.
func (in *Instance) describeAge(w *fingerprint.Writer, f *Frame, frames []*Frame) {
	awaitsLocks := func(f *Frame) bool { return f.Locks != nil && !f.Locks.Held }
	number := codec.Encode(f.ID)
	mayBeNamed := false
	for _, other := range frames {
		if other.Shelved != 0 { // Compensation asks which scopes had completed when another began.
			w.Flags(other.Shelved < uint64(f.ID), other.Shelved < f.Shelved)
		}
		if other.Parent == f.Parent { // Load puts children in this order.
			w.Flags(other.ID < f.ID)
		}
		if awaitsLocks(f) && awaitsLocks(other) {
			w.Flags(other.Locks.Ticket < f.Locks.Ticket)
		}
		mayBeNamed = mayBeNamed || slices.ContainsFunc(other.cells, func(c *cell) bool { return bytes.Contains(c.raw, number) })
	}
	w.Flags(mayBeNamed)
	if mayBeNamed { // A cell that has not been decoded may refer to the frame, so its number counts.
		w.Number(int64(f.ID))
	}
	for _, t := range f.Timers {
		var firesEarlier int64
		for _, other := range in.timers {
			if other.Due == t.Due && other.Serial < t.Serial {
				firesEarlier++
			}
		}
		w.Number(firesEarlier)
	}
}

// describeUnflushed writes what the next Flush will hand out. Of the events, only faults and incidents decide anything.
func (in *Instance) describeUnflushed(w *fingerprint.Writer) {
	w.Flags(in.yielded, in.Revision == 0)
	fingerprint.Value(w, in.claims)
	fingerprint.Value(w, in.effects.Replies)
	fingerprint.Value(w, in.effects.Raised)
	fingerprint.Value(w, in.changes.notifications)
	fingerprint.Set(w, in.changes.unsent, func(c *Call) { w.Part(uint64(c.ID)) })
	fingerprint.Set(w, in.effects.Withdrawn, func(c *Call) { fingerprint.Value(w, c) })
	faults := slices.DeleteFunc(slices.Clone(in.effects.Events), func(e Event) bool { return e.Kind != Threw && e.Kind != Raised })
	fingerprint.Set(w, faults, func(e Event) { fingerprint.Value(w, e) })
}
