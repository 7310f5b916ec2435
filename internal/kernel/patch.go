package kernel

import (
	"fmt"

	"github.com/bpelrun/bpelrun/store"
)

// A commit stores a small change of a large cell as a patch: one more record, whose key names the cell and has a number from
// 1. Once the patches have grown in proportion to the cell, it is stored whole again and they are deleted. So a series of
// changes costs what it changes, and loading costs what the value holds.

// Patchable is a Value that can tell what has changed in it.
type Patchable interface {
	Value
	// TrackChanges says that the value has been read or stored whole, and whether it may be asked for a patch next time.
	TrackChanges(wanted bool)
	// TakePatch encodes the changes since TrackChanges or the last patch as a CBOR item. It returns nil if the value must be
	// stored whole.
	TakePatch() []byte
	// ApplyPatches brings a decoded value up to date.
	ApplyPatches(patches [][]byte) error
}

// minPatchedFootprint is the footprint below which a cell is always stored whole. It is that of a few kilobytes of XML.
const minPatchedFootprint = 32 << 10

// patchShare limits the footprint of a cell's patches to this fraction of its own.
const patchShare = 2

// patches are those of one cell.
type patches struct {
	stored    uint64   // how many records they have
	footprint int      // of all those records
	unapplied [][]byte // the latest ones as they were read, until the value is next used
	flaw      error    // why they could not be applied; the value is then half changed, and must not be used
}

func (c *cell) isLarge() bool { return c.footprint >= minPatchedFootprint }

// unappliedPatches returns the patches that the cell's value or raw bytes still lack.
func (c *cell) unappliedPatches() [][]byte {
	if c.patches == nil {
		return nil
	}
	return c.patches.unapplied
}

// applyPatches panics if a patch is unreadable.
func (c *cell) applyPatches() {
	if c.patches.flaw == nil {
		c.patches.flaw = c.value.(Patchable).ApplyPatches(c.patches.unapplied)
	}
	if c.patches.flaw != nil {
		panic(unreadable{c.patches.flaw})
	}
	c.patches.unapplied = nil
	c.noteStored()
}

// noteStored tells a cell's value that it is as the store has it.
func (c *cell) noteStored() {
	if value, ok := c.value.(Patchable); ok {
		value.TrackChanges(c.isLarge())
	}
}

func (in *Instance) patchKey(c *cell, number uint64) string {
	return partKey(in.ID, patchTag, uint64(c.frame.ID), uint64(c.slot), number)
}

// placeOfPatch reads the numbers that follow that of the frame in a patch's key.
func placeOfPatch(numbers string) (slot Node, number uint64) {
	first, rest := cutNumber(numbers)
	number, _ = cutNumber(rest)
	return Node(first), number
}

// flushAsPatch stores the changes of a cell as a patch if that pays, and tells whether it has.
func (in *Instance) flushAsPatch(b *store.Batch, c *cell) bool {
	if !c.isLarge() || in.PlainParts {
		return false
	}
	value, isPatchable := c.value.(Patchable)
	if !isPatchable {
		return false
	}
	room := c.footprint / patchShare
	if c.patches != nil {
		room -= c.patches.footprint
	}
	patch := value.TakePatch()
	if patch == nil || Footprint(patch) > room {
		return false
	}
	in.putPatch(b, c, patch)
	c.dirty = false
	return true
}

func (in *Instance) putPatch(b *store.Batch, c *cell, patch []byte) {
	in.countPatch(c, patch)
	b.Put(Parts, in.patchKey(c, c.patches.stored), patch)
}

func (in *Instance) countPatch(c *cell, patch []byte) {
	if c.patches == nil {
		c.patches = &patches{}
	}
	footprint := Footprint(patch)
	c.patches.stored++
	c.patches.footprint += footprint
	in.Memory += footprint
}

// deletePatches deletes the records of a cell's patches.
func (in *Instance) deletePatches(b *store.Batch, c *cell) {
	if c.patches == nil {
		return
	}
	for number := range c.patches.stored {
		b.Delete(Parts, in.patchKey(c, number+1))
	}
	in.Memory -= c.patches.footprint
	c.patches.stored = 0
	c.patches.footprint = 0
}

// loadPatch takes in a patch, which comes after its cell and the earlier patches.
func (in *Instance) loadPatch(f *Frame, numbers string, patch []byte) error {
	slot, number := placeOfPatch(numbers)
	c := f.cell(slot)
	if c != nil {
		in.countPatch(c, patch)
	}
	if c == nil || c.patches.stored != number {
		return fmt.Errorf("a record of a variable of frame %d is missing", f.ID)
	}
	c.patches.unapplied = append(c.patches.unapplied, patch)
	return nil
}
