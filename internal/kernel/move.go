package kernel

import (
	"container/heap"
	"maps"
	"slices"

	"github.com/bpelrun/bpelrun/correlation"
	"github.com/bpelrun/bpelrun/store"
)

// Renumbering translates the nodes of one version of a program into those of another. Its functions see all frames with
// their old nodes.
type Renumbering struct {
	// Node translates a frame's own node, and those of its routes, open requests, timers, task and call.
	Node func(f *Frame, old Node) Node
	// Slot translates the slot of one of a frame's cells, or says that the cell is to be dropped. If Slot is nil, all cells
	// stay in their slots.
	Slot func(f *Frame, old Node) (slot Node, keep bool)
}

// CallOrigin is the activity that made a call, in a version that the instance has left since.
type CallOrigin struct {
	Version int  `cbor:"1,keyasint"`
	Node    Node `cbor:"2,keyasint"`
}

// SwitchVersion puts the instance on another version, and translates every node that the kernel knows of. The events that
// are recorded from here on belong to that version. It does not change the texts that a language has made, which are the
// conflict keys of routes and requests and the names of locks; see RemoveRoutes, RekeyRequests and RenameLocks.
//
// It adds the deletion of all stored frames and cells to the batch, and the next Flush must go into the same batch.
func (in *Instance) SwitchVersion(b *store.Batch, version int, program Program, r Renumbering) {
	left := Move{Version: in.Version, LastEvent: in.Events + uint64(len(in.effects.Events)), Nodes: map[Node]Node{}}
	frames := in.AllFrames()
	nodes := make([]Node, len(frames))
	for i, f := range frames {
		nodes[i] = r.Node(f, f.Node)
		in.renumberWaits(f, version, r)
		in.renumberCells(b, f, r)
	}
	for f := range in.Root.Tree() {
		left.Nodes[f.Node] = r.Node(f, f.Node)
	}
	for i, f := range frames {
		f.Node = nodes[i]
	}
	for _, c := range in.calls {
		in.renumberCall(c, version, program)
	}
	in.Moves = append(slices.Clip(in.Moves), left)
	in.Version = version
	in.Root.MovedTo = version
	in.program = program
}

// AllFrames returns the active and the shelved frames, each before those below it.
func (in *Instance) AllFrames() []*Frame {
	frames := append(make([]*Frame, 0, len(in.frames)), in.Root)
	for i := 0; i < len(frames); i++ {
		frames = append(frames, frames[i].Children()...)
		frames = slices.AppendSeq(frames, frames[i].Shelf())
	}
	return frames
}

func (in *Instance) renumberWaits(f *Frame, version int, r Renumbering) {
	for _, route := range f.Routes {
		route.Node = r.Node(f, route.Node)
	}
	for _, request := range f.Requests {
		request.Node = r.Node(f, request.Node)
	}
	for _, timer := range f.Timers {
		timer.Node = r.Node(f, timer.Node)
	}
	if f.Task != nil {
		f.Task.Version = version
		f.Task.Node = r.Node(f, f.Task.Node)
		in.ChangeTask(f)
	}
	if c := in.calls[f.Call]; c != nil {
		in.noteOrigin(c)
		c.Node = r.Node(f, c.Node)
	}
}

// noteOrigin keeps the activity that made a call, unless an earlier move has done so.
func (in *Instance) noteOrigin(c *Call) {
	isSentToPartner := !c.Stuck && c.Order == nil && c.Forward == nil
	if isSentToPartner && c.Origin == nil {
		c.Origin = &CallOrigin{Version: in.Version, Node: c.Node}
	}
}

// renumberCall finishes what renumberWaits has begun. A post has no frame to follow, so it now belongs to the root.
func (in *Instance) renumberCall(c *Call, version int, program Program) {
	if c.isPost() {
		in.noteOrigin(c)
		c.Node = program.Root()
	}
	if c.Incident != nil {
		c.Incident.Version = version
		c.Incident.Node = c.Node
	}
	in.changes.noteCall(c, false)
}

// renumberCells has a frame stored as if it were new, because slots are in the keys of its cells and inside its bundle.
func (in *Instance) renumberCells(b *store.Batch, f *Frame, r Renumbering) {
	if f.stored {
		in.deleteFrame(b, f)
		f.stored = false
	}
	in.Touch(f)
	var kept []*cell
	for _, old := range f.cells {
		old.dirty = false
		slot, keep := old.slot, true
		if r.Slot != nil {
			slot, keep = r.Slot(f, old.slot)
		}
		if !keep {
			continue
		}
		c := &cell{frame: f, slot: slot, value: old.value, raw: old.raw, dirty: true}
		if c.raw != nil {
			c.value = encoded(c.raw)
		}
		if unapplied := old.unappliedPatches(); unapplied != nil {
			c.patches = &patches{unapplied: unapplied}
		}
		kept = append(kept, c)
		in.changes.cells = append(in.changes.cells, c)
	}
	f.cells = kept
}

// encoded is the value of a cell that must be stored again although it has not been decoded.
type encoded []byte

func (e encoded) Encode() []byte { return e }

// Reparent makes an active frame the child of another frame of its strand.
func (in *Instance) Reparent(f, parent *Frame) {
	f.siblings().remove(f)
	in.attach(f, parent)
}

// RemoveRoutes disables a frame's routes, and leaves its other waits as they are.
func (in *Instance) RemoveRoutes(f *Frame) {
	in.removeRoutes(f)
	in.Touch(f)
}

// DropTimer removes one timer of a frame.
func (in *Instance) DropTimer(t *Timer) {
	heap.Remove(&in.timers, t.index)
	t.Frame.Timers = slices.DeleteFunc(t.Frame.Timers, func(other *Timer) bool { return other == t })
	in.Touch(t.Frame)
}

// RekeyRequests gives every open request a new conflict key. If two get the same, it returns one of them, and the instance
// must be dropped.
func (in *Instance) RekeyRequests(conflict func(*Frame, *Request) string) (rival *Request) {
	in.requests = correlation.Requests[*Request]{}
	for f := range in.Root.Tree() {
		for _, r := range f.Requests {
			r.Conflict = conflict(f, r)
			in.Touch(f)
			if rival, err := in.requests.Open(r.Conflict, r); err != nil {
				return rival
			}
		}
	}
	return nil
}

// RenameLocks gives every lock a new name. Different names must stay different.
func (in *Instance) RenameLocks(rename func(old string) string) {
	renamed := map[string]*lock{}
	for _, l := range in.locks {
		l.name = rename(l.name)
		renamed[l.name] = l
	}
	in.locks = renamed
	for f := range in.Root.Tree() {
		if f.Locks == nil {
			continue
		}
		for i, name := range f.Locks.Names {
			f.Locks.Names[i] = rename(name)
		}
		in.Touch(f)
	}
}

// RereadHeld lets a function change the body and the keys of each held message. The messages keep their order.
func (in *Instance) RereadHeld(reread func(*Message)) {
	in.heldByKey = correlation.Held[*Message]{}
	for _, m := range in.HeldMessages() {
		reread(m)
		in.indexHeld(m)
		in.changes.noteMessage(m, false)
	}
}

// VersionOf returns the version whose program has the node of an event, given the event's number.
func (h Head) VersionOf(event uint64) int {
	for _, left := range h.Moves {
		if event <= left.LastEvent {
			return left.Version
		}
	}
	return h.Version
}

// HasLeft tells whether the instance still needs a version that it has left, for its history or for a call.
func (h Head) HasLeft(version int) bool {
	return slices.ContainsFunc(h.Moves, func(left Move) bool { return left.Version == version })
}

// forgetPrunedMoves forgets the versions of which no event is stored any more, and no call is left.
func (in *Instance) forgetPrunedMoves() {
	if len(in.Moves) == 0 {
		return
	}
	calls := slices.Collect(maps.Values(in.calls))
	in.Moves = slices.DeleteFunc(slices.Clone(in.Moves), func(left Move) bool {
		madeThere := func(c *Call) bool { return c.Origin != nil && c.Origin.Version == left.Version }
		return left.LastEvent <= in.Pruned && !slices.ContainsFunc(calls, madeThere)
	})
}
