package scope

import (
	"slices"

	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// Reading or writing one item of a large value costs only that item. For that a value has an index of its long lists, and
// collects its changes, which the kernel stores as patches. Both hear of each change from the undo log; see saveForUndo.
// Wherever a change is not described to them, the value forgets both, which is always right.

// forgetTracking drops the index, and has the value stored whole next time.
func (val *value) forgetTracking() {
	val.index = nil
	val.changes = nil
}

// noteInUse lets valueWith find a value, which may be nil, until the current assign or resumption ends.
func (r *run) noteInUse(val *value) {
	if val != nil && !slices.Contains(r.valuesInUse, val) {
		r.valuesInUse = append(r.valuesInUse, val)
	}
}

// valueWith returns the value whose tree has a node, or nil. Values share only trees that do not change, so any will do.
func (r *run) valueWith(n *xmltree.Node) *value {
	for n.Parent != nil {
		n = n.Parent
	}
	for _, val := range r.valuesInUse {
		if slices.Contains(val.Parts, n) {
			return val
		}
	}
	return nil
}

// IndexOf implements xpath.Indexer.
func (env *environment) IndexOf(element *xmltree.Node) *xpath.Index {
	val := env.run.valueWith(element)
	if val == nil {
		return nil
	}
	if val.index == nil {
		val.index = &xpath.Index{}
	}
	return val.index
}

// IsSteady implements xpath.Indexer. It holds for the functions that read a variable.
func (env *environment) IsSteady(slot int) bool {
	kind := env.expr.Calls[slot].Kind
	return kind == model.Reference || kind == model.GetVariableProperty
}

// patch is what has changed in a value. Both lists have an entry for each part, and a part that is unchanged has no excerpt.
type patch struct {
	Excerpts message.Body   `cbor:"1,keyasint"`
	Edits    []xmltree.Edit `cbor:"2,keyasint"`
}

// TrackChanges implements kernel.Patchable.
func (val *value) TrackChanges(wanted bool) {
	val.changes = nil
	if wanted {
		val.changes = &xmltree.Changes{}
	}
}

// TakePatch implements kernel.Patchable.
func (val *value) TakePatch() []byte {
	if val.changes == nil {
		return nil
	}
	var p patch
	for _, part := range val.Parts {
		excerpt, edit, ok := val.changes.Patch(part)
		if !ok {
			return nil
		}
		p.Excerpts = append(p.Excerpts, excerpt)
		p.Edits = append(p.Edits, edit)
	}
	val.changes.Reset()
	return codec.Encode(&p)
}

// ApplyPatches implements kernel.Patchable.
func (val *value) ApplyPatches(patches [][]byte) error {
	val.forgetTracking()
	patcher := xmltree.Patcher{}
	for _, data := range patches {
		var p patch
		if err := codec.Decode(data, &p); err != nil {
			return err
		}
		if err := p.applyTo(val.Parts, patcher); err != nil {
			return err
		}
	}
	return nil
}

func (p *patch) applyTo(parts message.Body, patcher xmltree.Patcher) error {
	if len(p.Excerpts) != len(parts) || len(p.Edits) != len(parts) {
		return xmltree.ErrMisfit
	}
	for i, excerpt := range p.Excerpts {
		if excerpt == nil {
			continue
		}
		if parts[i] == nil {
			return xmltree.ErrMisfit
		}
		if err := patcher.Apply(parts[i], excerpt, p.Edits[i]); err != nil {
			return err
		}
	}
	return nil
}
