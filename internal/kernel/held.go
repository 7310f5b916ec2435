package kernel

import (
	"cmp"
	"maps"
	"slices"

	"github.com/bpelrun/bpelrun/internal/kernel/ident"
)

// Hold keeps a message that no route takes yet.
func (in *Instance) Hold(m *Message) {
	m.Arrival = in.nextSerial()
	m.footprint = 0
	in.indexHeld(m)
	in.changes.noteMessage(m, false)
	in.RecordMessage(in.Root, in.Root.Node, Held, m.Port, m)
}

func (in *Instance) indexHeld(m *Message) {
	if in.heldByID == nil {
		in.heldByID = map[ident.ID]*Message{}
	}
	in.heldByID[m.ID] = m
	in.heldByKey.Add(m.Port, m.Keys, m)
}

// Unhold removes a held message and returns it, or nil.
func (in *Instance) Unhold(id ident.ID) *Message {
	m := in.heldByID[id]
	if m != nil {
		delete(in.heldByID, id)
		in.heldByKey.Remove(m)
		in.changes.noteMessage(m, true)
	}
	return m
}

// HeldMessage returns a held message, or nil.
func (in *Instance) HeldMessage(id ident.ID) *Message { return in.heldByID[id] }

// HeldCount is the number of held messages.
func (in *Instance) HeldCount() int { return len(in.heldByID) }

// HeldMessages returns the held messages, oldest first.
func (in *Instance) HeldMessages() []*Message {
	if len(in.heldByID) == 0 {
		return nil
	}
	return slices.SortedFunc(maps.Values(in.heldByID), func(a, b *Message) int { return cmp.Compare(a.Arrival, b.Arrival) })
}

// TakeHeld removes the oldest held message that one of a frame's routes takes, and returns it with that route.
func (in *Instance) TakeHeld(f *Frame) (route *Route, oldest *Message) {
	for _, r := range f.Routes {
		if m, found := in.heldByKey.Oldest(r.criteria()); found && (oldest == nil || m.Arrival < oldest.Arrival) {
			route, oldest = r, m
		}
	}
	if oldest != nil {
		in.Unhold(oldest.ID)
	}
	return route, oldest
}
