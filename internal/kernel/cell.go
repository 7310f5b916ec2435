package kernel

import "github.com/bpelrun/bpelrun/internal/kernel/codec"

// Value is what a cell holds: a pointer to a struct with numbered CBOR fields.
type Value interface{ Encode() []byte }

// cell holds a value, such as a variable, that belongs to a frame. It is stored on its own, so that neither is rewritten
// for the other. Its slot is the node that declares the value.
type cell struct {
	frame     *Frame
	slot      Node
	value     Value
	raw       []byte   // the stored bytes, until the value is first used
	footprint int      // of its own record; zero if it has none
	patches   *patches // nil if it has never had any
	dirty     bool
}

func (f *Frame) cell(slot Node) *cell {
	for _, c := range f.cells {
		if c.slot == slot {
			return c
		}
	}
	return nil
}

// Get returns the value in a frame's slot, or nil. It panics if the stored bytes are unreadable.
func Get[T any, P interface {
	*T
	Value
}](f *Frame, slot Node) P {
	c := f.cell(slot)
	if c == nil {
		return nil
	}
	if c.raw != nil {
		value := new(T)
		if err := codec.Decode(c.raw, value); err != nil {
			panic(err)
		}
		c.value = P(value)
		c.raw = nil
		c.noteStored()
	}
	if c.unappliedPatches() != nil {
		c.applyPatches()
	}
	return c.value.(P)
}

// Set puts a value in a frame's slot. It must also be called after a value is changed in place.
func (in *Instance) Set(f *Frame, slot Node, value Value) {
	c := f.cell(slot)
	if c == nil {
		c = &cell{frame: f, slot: slot}
		f.cells = appendWithRoom(f.cells, c)
	}
	c.value = value
	c.raw = nil
	if c.patches != nil {
		c.patches.unapplied = nil
	}
	if !c.dirty {
		c.dirty = true
		in.changes.cells = appendWithRoom(in.changes.cells, c)
	}
}
