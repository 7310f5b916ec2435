package kernel

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/store"
)

// Effects is what may happen once the batch of the same Flush is durable, and never before.
type Effects struct {
	Replies      []Reply
	Calls        []*Call  // to be sent; posts are taken with NextPost
	Withdrawn    []*Call  // to be abandoned if they are under way
	EndedStrands []Strand // whose goroutines are to be cancelled
	Events       []Event
	Raised       []*Call          // whose incidents are new
	Reached      map[Reached]bool // nil unless the instance TracksPoints
}

// Reply is the answer to a message.
type Reply struct {
	Message ident.ID
	Caller  Caller
	Answer  message.Answer
}

// Flush adds to a batch all that has changed since the last Flush. If that batch is not committed, the Instance must
// be dropped and loaded again.
func (in *Instance) Flush(b *store.Batch) Effects {
	const usualWrites = 8
	writesBefore := len(b.Writes)
	b.Writes = slices.Grow(b.Writes, usualWrites)
	if in.Leased() && !in.Salvaged() {
		in.takeOverCalls()
	}
	in.flushFrames(b)
	in.flushCells(b)
	in.flushTasks(b)
	in.flushCalls(b)
	in.flushHeldMessages(b)
	in.flushQuarantine(b)
	in.flushHistory(b)
	b.Writes = append(b.Writes, in.changes.search...)
	b.Writes = append(b.Writes, in.changes.notifications...)
	if in.changes.ended {
		b.Put(Endings, EndingKey(in.Ended, in.ID), nil)
	}
	wroteRecords := len(b.Writes) > writesBefore
	needsLease := in.Leased() && in.Busy // It was last stored by an engine that did not share the store.
	if wroteRecords || in.changes.head || needsLease {
		in.flushAgenda(b)
		b.Put(Heads, in.ID.Key(), codec.Encode(&in.Head))
	}
	b.Expect(Heads, in.ID.Key(), in.Revision)

	effects := in.effects
	effects.Events = leaveBuffer(effects.Events)
	effects.Calls = in.callsToSend()
	in.forgetChanges()
	return effects
}

// callsToSend returns the unsent calls that are still in the outbox, are not pausing, and are this cluster node's to send.
func (in *Instance) callsToSend() (calls []*Call) {
	for _, c := range in.changes.unsent {
		if in.calls[c.ID] != nil && !c.Pausing && !in.SentByOtherNode(c) {
			calls = append(calls, c)
		}
	}
	return calls
}

// forgetChanges ends a Flush. It recycles the frames that were removed.
func (in *Instance) forgetChanges() {
	for _, f := range in.changes.frames {
		if f.gone {
			*f = Frame{}
			spareFrames.Put(f)
		}
	}
	in.changes = changes{flushedSerial: in.Serial}
	in.effects = Effects{}
	in.yielded = false
}

func (in *Instance) flushFrames(b *store.Batch) {
	for _, f := range in.changes.frames {
		if f.pack != nil {
			in.unpack(b, f.pack)
		}
	}
	for _, f := range in.changes.frames {
		switch {
		case !f.dirty: // It has been stored with the first frame of its strand.
		case f.gone && f.stored:
			in.deleteFrame(b, f)
		case f.gone:
		case f.Label != "" && !f.stored && !in.PlainParts:
			in.putStrand(b, f)
		default:
			in.putFrame(b, f)
		}
		f.dirty = false
	}
}

func (in *Instance) putFrame(b *store.Batch, f *Frame) {
	record := codec.Encode(f)
	if f.stored && bytes.Equal(record, f.smallRecord) { // A frame that has had a turn often waits on as before.
		in.changes.head = true
		return
	}
	in.putFrameRecord(b, f, record)
	if !f.stored {
		in.putBundle(b, f, in.makeBundle(b, f))
	}
	f.stored = true
}

func (in *Instance) putFrameRecord(b *store.Batch, f *Frame, record []byte) {
	f.remember(record)
	in.putPart(b, partKey(in.ID, frameTag, uint64(f.ID)), &f.footprint, record)
}

// remember notes what a frame's own record is, so that the same is not written again.
func (f *Frame) remember(record []byte) {
	const maxSmallRecord = 256
	f.smallRecord = nil
	if len(record) <= maxSmallRecord {
		f.smallRecord = record
	}
}

// deleteFrame deletes the records of a frame and of its cells.
func (in *Instance) deleteFrame(b *store.Batch, f *Frame) {
	f.smallRecord = nil
	if f.pack != nil { // The pack's other frames have left it, or are deleted too.
		in.deletePack(b, f.pack)
		f.pack = nil
	} else {
		in.deletePart(b, partKey(in.ID, frameTag, uint64(f.ID)), &f.footprint)
	}
	if f.bundleFootprint > 0 {
		in.deletePart(b, partKey(in.ID, bundleTag, uint64(f.ID)), &f.bundleFootprint)
	}
	for _, c := range f.cells {
		if c.footprint > 0 {
			in.deletePart(b, partKey(in.ID, cellTag, uint64(f.ID), uint64(c.slot)), &c.footprint)
			in.deletePatches(b, c)
		}
	}
}

// flushCells writes the changed cells that flushFrames has not put into a bundle.
func (in *Instance) flushCells(b *store.Batch) {
	for _, c := range in.changes.cells {
		if c.dirty && !c.frame.gone && !in.flushAsPatch(b, c) {
			in.flushCell(b, c, c.value.Encode())
		}
	}
}

func (in *Instance) flushTasks(b *store.Batch) {
	for _, change := range in.changes.tasks {
		f := change.frame
		if f.Task == nil {
			b.Delete(Tasks, TaskKey(in.ID, f.ID))
		} else {
			b.Put(Tasks, TaskKey(in.ID, f.ID), codec.Encode(f.Task))
		}
		in.flushTaskEntries(b, f, change.task)
	}
}

func (in *Instance) flushCell(b *store.Batch, c *cell, data []byte) {
	c.dirty = false
	in.putPart(b, partKey(in.ID, cellTag, uint64(c.frame.ID), uint64(c.slot)), &c.footprint, data)
	in.deletePatches(b, c)
	for _, patch := range c.unappliedPatches() { // A move stores a cell again without decoding it.
		in.putPatch(b, c, patch)
	}
	c.noteStored()
}

func (in *Instance) flushCalls(b *store.Batch) {
	for c, change := range in.changes.calls {
		in.flushIncident(b, c)
		key := CallKey(in.ID, c.ID)
		if change.removed {
			in.deletePart(b, key, &c.footprint)
		} else {
			in.putPart(b, key, &c.footprint, codec.Encode(c))
		}
	}
}

// flushHeldMessages keeps two records of each held message: a part with its body, and an entry in Holdings without.
func (in *Instance) flushHeldMessages(b *store.Batch) {
	for arrival, change := range in.changes.messages {
		m := *change.message
		key := partKey(in.ID, messageTag, arrival)
		if change.removed {
			in.deletePart(b, key, &change.footprint)
			b.Delete(HeldEnvelopes, m.ID.Key())
			continue
		}
		in.putPart(b, key, &change.message.footprint, codec.Encode(&m))
		m.Body, m.JSON = nil, nil
		b.Put(HeldEnvelopes, m.ID.Key(), codec.Encode(Letter{Message: &m, Since: At(m.ID.Time()), Holder: in.ID}))
	}
}

// flushHistory writes the new events as one record, and the keys that were claimed as another.
func (in *Instance) flushHistory(b *store.Batch) {
	if events := in.effects.Events; len(events) > 0 {
		in.Events += uint64(len(events))
		b.Put(History, HistoryKey(in.ID, in.Events), encodeEvents(events))
	}
	if len(in.changes.claimed) > 0 {
		key := binary.BigEndian.AppendUint64([]byte(HistoryKey(in.ID, in.Events)), in.Serial)
		b.Put(Claims, string(key), codec.Encode(&in.changes.claimed))
	}
}
