package kernel

import (
	"github.com/fxamacker/cbor/v2"

	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/store"
)

// A bundle is one record, a CBOR map by slot, with the first values of a frame's small cells. It is never rewritten: a
// cell that changes gets a record of its own, which overrides the bundle. A handler instance thus costs a few records,
// however many private variables it has.

// maxBundledCell is the size up to which a cell is bundled, and so bounds what a bundle keeps of outdated values.
const maxBundledCell = 512

// makeBundle returns the bundle of a new frame's small cells, and stores the large ones on their own. It returns nil for
// a frame that has too few cells to gain by a bundle.
func (in *Instance) makeBundle(b *store.Batch, f *Frame) []byte {
	if len(f.cells) < 2 {
		return nil
	}
	small := make(map[Node]cbor.RawMessage, len(f.cells))
	for _, c := range f.cells {
		data := c.value.Encode()
		if len(data) > maxBundledCell || c.patches != nil {
			in.flushCell(b, c, data)
			continue
		}
		small[c.slot] = data
		c.dirty = false
	}
	return codec.EncodeMap(small)
}

// putBundle stores a bundle, which may be nil, as a record of its own.
func (in *Instance) putBundle(b *store.Batch, f *Frame, bundle []byte) {
	if bundle != nil {
		in.putPart(b, partKey(in.ID, bundleTag, uint64(f.ID)), &f.bundleFootprint, bundle)
	}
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
