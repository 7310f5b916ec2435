package kernel

import (
	"encoding/binary"

	"github.com/fxamacker/cbor/v2"

	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/store"
)

// A bundle is one record, a CBOR map by slot, with the first values of a frame's small cells. It is never rewritten: a
// cell that changes gets a record of its own, which overrides the bundle. A handler instance thus costs a few records,
// however many private variables it has.

// maxBundledCell is the size up to which a cell is bundled, and so bounds what a bundle keeps of outdated values.
const maxBundledCell = 512

// flushBundle stores the small cells of a new frame as its bundle, and the large ones on their own.
func (in *Instance) flushBundle(b *store.Batch, f *Frame) {
	// These bytes of CBOR begin a map of unstated length, begin a number of four bytes, and end the map.
	const openMap, uint32Follows, closeMap = 0xBF, 0x1A, 0xFF
	const usualCellSize = 128
	bundle := make([]byte, 0, usualCellSize*len(f.cells))
	bundle = append(bundle, openMap)
	for _, c := range f.cells {
		data := c.value.Encode()
		if len(data) > maxBundledCell || c.patches != nil {
			in.flushCell(b, c, data)
			continue
		}
		bundle = append(bundle, uint32Follows)
		bundle = binary.BigEndian.AppendUint32(bundle, uint32(c.slot))
		bundle = append(bundle, data...)
		c.dirty = false
	}
	bundle = append(bundle, closeMap)
	in.putPart(b, partKey(in.ID, bundleTag, uint64(f.ID)), &f.bundleFootprint, bundle)
}

// unbundle gives a frame those cells of its bundle that have no record of their own.
func unbundle(f *Frame, bundle []byte) error {
	var cells map[Node]cbor.RawMessage
	err := codec.Decode(bundle, &cells)
	for slot, raw := range cells {
		if f.cell(slot) == nil {
			f.cells = append(f.cells, &cell{frame: f, slot: slot, raw: raw})
		}
	}
	return err
}
