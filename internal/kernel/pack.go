package kernel

import (
	"slices"
	"strings"

	"github.com/fxamacker/cbor/v2"

	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/store"
)

// A pack is one record that stands for the records of a new strand's frames, and of their bundles. Most strands wait once
// and then end, and so cost the store one write and one deletion. A pack is never rewritten: when any of its frames changes
// or goes, the pack is deleted, and the frames that remain get records of their own.
type pack struct {
	key       string
	record    []byte   // nil once it has been deleted
	frames    []*Frame // in the order of the record
	footprint int
}

// packedFrame is an item of a pack's record.
type packedFrame struct {
	ID     FrameID         `cbor:"1,keyasint"`
	Frame  cbor.RawMessage `cbor:"2,keyasint"`
	Bundle cbor.RawMessage `cbor:"3,keyasint,omitempty"`
}

// maxPackSize bounds the bytes of a pack's frames and bundles, which are written twice if the strand waits twice.
const maxPackSize = 2048

// usualPackedFrames is room for a scope, a few structured activities and the one that waits.
const usualPackedFrames = 4

// putStrand stores the new frames of a strand, of which first is the first. It packs as many as fit.
func (in *Instance) putStrand(b *store.Batch, first *Frame) {
	frames := appendPackable(make([]*Frame, 0, usualPackedFrames), first)
	if len(frames) < 2 {
		in.putFrame(b, first)
		return
	}
	p := &pack{key: partKey(in.ID, packTag, uint64(first.ID)), frames: frames[:0]}
	items := make([]packedFrame, 0, len(frames))
	room := maxPackSize
	for _, f := range frames {
		item := packedFrame{ID: f.ID, Frame: codec.Encode(f), Bundle: in.makeBundle(b, f)}
		f.dirty = false
		f.stored = true
		size := len(item.Frame) + len(item.Bundle)
		if size > room {
			in.putFrameRecord(b, f, item.Frame)
			in.putBundle(b, f, item.Bundle)
			continue
		}
		room -= size
		f.pack = p
		p.frames = append(p.frames, f)
		items = append(items, item)
	}
	if len(items) > 0 {
		p.record = codec.Encode(items)
		in.putPart(b, p.key, &p.footprint, p.record)
	}
}

// appendPackable appends a frame and those below it in its strand, as far as they are new. It stops at a frame with a task,
// because a Salvager finds the task of a damaged frame by the key of the frame's own record.
func appendPackable(frames []*Frame, f *Frame) []*Frame {
	if f.stored || f.Task != nil {
		return frames
	}
	frames = append(frames, f)
	for child := f.children.first; child != nil; child = child.next {
		if child.Strand == f.Strand {
			frames = appendPackable(frames, child)
		}
	}
	return frames
}

// unpack deletes a pack, and gives its remaining frames their own records. It leaves out the record of one that has changed.
func (in *Instance) unpack(b *store.Batch, p *pack) {
	remains := func(f *Frame) bool { return f.pack == p && !f.gone }
	if p.record != nil && slices.ContainsFunc(p.frames, remains) {
		items, err := decodePack(p.record)
		if err != nil {
			panic(err) // The record was made here, or has been decoded before.
		}
		for i, f := range p.frames {
			if !remains(f) {
				continue
			}
			f.pack = nil
			if !f.dirty {
				in.putFrameRecord(b, f, items[i].Frame)
			}
			in.putBundle(b, f, items[i].Bundle)
		}
	}
	in.deletePack(b, p)
}

// deletePack deletes the record of a pack, unless that has been done.
func (in *Instance) deletePack(b *store.Batch, p *pack) {
	if p.record != nil {
		p.record = nil
		in.deletePart(b, p.key, &p.footprint)
	}
}

func decodePack(record []byte) (items []packedFrame, err error) {
	err = codec.Decode(record, &items)
	return items, err
}

// packedBundle is a bundle that a loader has found in a pack.
type packedBundle struct {
	frame  *Frame
	record []byte
}

// decodePack takes in the frames of a pack. Their bundles must wait for the cells that override them.
func (l *loader) decodePack(part store.Record) error {
	items, err := decodePack(part.Value)
	if err != nil {
		return err
	}
	p := &pack{key: part.Key, record: part.Value, frames: make([]*Frame, len(items))}
	l.in.updateMemory(&p.footprint, part.Value)
	for i, item := range items {
		f := l.addFrame(item.ID)
		f.pack = p
		p.frames[i] = f
		if err := codec.Decode(item.Frame, f); err != nil {
			return err
		}
		if item.Bundle != nil {
			l.bundles = append(l.bundles, packedBundle{f, item.Bundle})
		}
	}
	return nil
}

// unbundlePacked follows the decoding of the last part.
func (l *loader) unbundlePacked() error {
	for _, bundle := range l.bundles {
		if err := unbundle(bundle.frame, bundle.record); err != nil {
			return err
		}
	}
	return nil
}

// unpackedParts has, by the key of each pack, the records for which that stands. They have the pack's revision.
type unpackedParts map[string][]store.Record

// expand returns the parts of an instance as they would be without packs, and what to remember for the next time. It decodes
// only the packs that it does not know.
func (known unpackedParts) expand(id ident.ID, parts []store.Record) ([]store.Record, unpackedParts, error) {
	expanded := make([]store.Record, 0, len(parts))
	packs := make(unpackedParts, len(known))
	for _, part := range parts {
		if tag, _ := tagOf(part.Key); tag != packTag {
			expanded = append(expanded, part)
			continue
		}
		records := known[part.Key]
		if len(records) == 0 || records[0].Revision != part.Revision {
			var err error
			records, err = recordsOfPack(id, part)
			if err != nil {
				return nil, nil, err
			}
		}
		packs[part.Key] = records
		expanded = append(expanded, records...)
	}
	if len(packs) > 0 {
		slices.SortFunc(expanded, func(a, b store.Record) int { return strings.Compare(a.Key, b.Key) })
	}
	return expanded, packs, nil
}

// recordsOfPack returns the records for which a pack stands.
func recordsOfPack(id ident.ID, part store.Record) ([]store.Record, error) {
	items, err := decodePack(part.Value)
	var records []store.Record
	for _, item := range items {
		records = append(records, store.Record{Key: partKey(id, frameTag, uint64(item.ID)), Value: item.Frame, Revision: part.Revision})
		if item.Bundle != nil {
			records = append(records, store.Record{Key: partKey(id, bundleTag, uint64(item.ID)), Value: item.Bundle, Revision: part.Revision})
		}
	}
	return records, err
}
