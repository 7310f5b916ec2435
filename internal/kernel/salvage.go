package kernel

import (
	"github.com/fxamacker/cbor/v2"

	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/store"
)

// salvage is what a salvaged instance knows besides its frames.
type salvage struct {
	// deletions are those of the records that the instance in memory does not stand for. They are written when it ends.
	deletions []store.Write
}

// Salvaged tells whether a Salvager made the instance.
func (in *Instance) Salvaged() bool { return in.salvage != nil }

// Salvager reads what it can of an instance that cannot be loaded or must not run. It never fails.
//
// The result has the instance's keys, held messages, open requests, tasks and calls, and no variables, routes, timers or
// run queue. All its frames are children of the root. That is enough to hold messages for it and to End it, which are
// the only changes that may be flushed: neither rewrites a frame that lives on.
type Salvager struct {
	in       *Instance
	calls    []*Call
	messages []*Message

	// keptCells has the keys of each cell of the root and of its patches, which are only kept together.
	keptCells map[Node][]string
}

// rootID is the id of every instance's first frame.
const rootID FrameID = 1

// NewSalvager begins with the head, whose Serial may be too low.
func NewSalvager(id ident.ID, head Head, revision store.Revision, program Program) *Salvager {
	in := newInstance(id, head, program)
	in.Revision = revision
	in.Incidents = 0
	in.salvage = &salvage{}
	in.Root = &Frame{ID: rootID, Node: program.Root(), stored: true}
	in.frames[rootID] = in.Root
	return &Salvager{in: in, keptCells: map[Node][]string{}}
}

// Add takes a record of the table Parts. It keeps no variable's bytes, so the records may be read a few at a time.
func (s *Salvager) Add(part store.Record) {
	if !isPartKey(part.Key) {
		s.discard(Parts, part.Key)
		return
	}
	tag, numbers := tagOf(part.Key)
	number, rest := cutNumber(numbers)
	s.in.Serial = max(s.in.Serial, number)
	switch tag {
	case frameTag:
		s.addFrame(FrameID(number), part.Value)
	case packTag:
		s.addPack(part)
	case cellTag, bundleTag:
		if !isKept(FrameID(number), part) {
			s.discard(Parts, part.Key)
		} else if tag == cellTag {
			slot, _ := cutNumber(rest)
			s.keptCells[Node(slot)] = []string{part.Key}
		}
	case patchTag:
		s.addPatch(FrameID(number), rest, part)
	case searchTag:
		if s.in.SearchValues == nil { // A damaged head has lost them.
			s.in.SearchValues = DecodeSearchCopy(part.Value)
		}
	case callTag:
		c := &Call{ID: CallID(number), footprint: Footprint(part.Value)}
		if codec.Decode(part.Value, c) == nil {
			s.calls = append(s.calls, c)
		} else {
			s.discardCall(c.ID)
		}
	case messageTag:
		m := &Message{footprint: Footprint(part.Value)}
		if codec.Decode(part.Value, m) == nil {
			s.messages = append(s.messages, m)
		} else {
			s.discard(Parts, part.Key)
		}
	}
}

// isKept tells whether the record of a cell, a patch or a bundle is sound and outlives the instance, as those of the root do.
func isKept(frame FrameID, part store.Record) bool {
	return frame == rootID && codec.Decode(part.Value, new(cbor.RawMessage)) == nil
}

// addPatch discards a whole cell if one of its patches is damaged or missing.
func (s *Salvager) addPatch(frame FrameID, numbers string, part store.Record) {
	if frame != rootID {
		s.discard(Parts, part.Key)
		return
	}
	slot, number := placeOfPatch(numbers)
	earlier := s.keptCells[slot]
	s.keptCells[slot] = append(earlier, part.Key)
	if isKept(frame, part) && number == uint64(len(earlier)) {
		return
	}
	for _, key := range s.keptCells[slot] {
		s.discard(Parts, key)
	}
	delete(s.keptCells, slot)
}

func (s *Salvager) addPack(part store.Record) {
	s.discard(Parts, part.Key)
	items, _ := decodePack(part.Value) // The frames of a damaged pack are lost, and none of them has a task.
	for _, item := range items {
		if item.ID > rootID && s.in.frames[item.ID] == nil {
			s.in.Serial = max(s.in.Serial, uint64(item.ID))
			s.addFrame(item.ID, item.Frame)
		}
	}
}

func (s *Salvager) addFrame(id FrameID, record []byte) {
	in := s.in
	read := &Frame{State: in.program.NewState()}
	if codec.Decode(record, read) != nil {
		read = &Frame{Node: in.Root.Node}
		s.discard(Tasks, TaskKey(in.ID, id))
	}
	f := &Frame{
		ID: id, Node: read.Node, Phase: read.Phase, State: read.State, Strand: read.Strand,
		Mail: read.Mail, Requests: read.Requests, Keys: read.Keys, Task: read.Task, stored: true,
	}
	f.noteStoredTask()
	for _, key := range f.Keys {
		in.addKeyHolder(key)
	}
	in.frames[id] = f
	if id == rootID { // Its record is the first of the frames.
		in.Root = f
		return
	}
	f.Parent = in.Root
	f.ParentID = rootID
	in.Root.children.add(f)
}

// AddTask takes a record of the table Tasks, after all parts. If the task's frame is lost, only that record can tell which
// entries the index has.
func (s *Salvager) AddTask(record store.Record) {
	_, id := SplitTaskKey(record.Key)
	f := s.in.frames[id]
	if f != nil && f.Task != nil {
		return
	}
	if f == nil { // The task of an unreadable frame has been discarded with that.
		s.discard(Tasks, record.Key)
	}
	entries := EntriesOfRecord(Tasks, record)
	s.in.salvage.deletions = append(s.in.salvage.deletions, TaskIndexWrites(record.Key, entries, TaskEntries{})...)
}

func (s *Salvager) discard(table store.Table, key string) {
	s.in.salvage.deletions = append(s.in.salvage.deletions, store.Write{Table: table, Key: key, Delete: true})
}

func (s *Salvager) discardCall(id CallID) {
	s.discard(Parts, CallKey(s.in.ID, id))
	s.discard(Incidents, IncidentKey(s.in.ID, id))
}

// Instance returns the result, once all parts have been added in the order of their keys.
func (s *Salvager) Instance() *Instance {
	in := s.in
	in.changes.flushedSerial = in.Serial
	for _, c := range s.calls {
		f := in.frames[c.Frame]
		frameCanWait := f != nil && f.Call == 0
		if !c.isPost() && !frameCanWait {
			s.discardCall(c.ID)
			continue
		}
		if f != nil {
			f.Call = c.ID
		}
		if c.Incident != nil {
			c.incidentStored = true
			in.Incidents++
		}
		in.indexCall(c)
	}
	for _, m := range s.messages {
		in.indexHeld(m)
	}
	return in
}
