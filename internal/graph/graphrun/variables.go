package graphrun

import (
	"cmp"
	"maps"
	"slices"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/internal/lang/script"
	"github.com/bpelrun/bpelrun/internal/limit/budget"
)

// Values are variables by their names.
type Values = map[string]script.Value

// namesSlot is the slot of a frame that lists the names of its variables. Each value has a slot of its own after it,
// in the order of that list, so that a step rewrites only what it sets.
const namesSlot kernel.Node = 0

func valueSlot(index int) kernel.Node { return namesSlot + 1 + kernel.Node(index) }

type names struct {
	List []string `cbor:"1,keyasint"`
}

type variable struct {
	Value   script.Value `cbor:"1,keyasint"`
	Deleted bool         `cbor:"2,keyasint,omitempty"`
}

func (n *names) Encode() []byte    { return codec.Encode(n) }
func (v *variable) Encode() []byte { return codec.Encode(v) }

func namesOf(f *kernel.Frame) []string {
	if n := kernel.Get[names](f, namesSlot); n != nil {
		return n.List
	}
	return nil
}

// CountNames returns how many names Local has to search in a frame. Those of deleted variables count.
func CountNames(f *kernel.Frame) int { return len(namesOf(f)) }

// Local reads a variable of the frame itself.
func Local(f *kernel.Frame, name string) (script.Value, bool) {
	i := slices.Index(namesOf(f), name)
	if i < 0 {
		return script.Value{}, false
	}
	v := kernel.Get[variable](f, valueSlot(i))
	return v.Value, !v.Deleted
}

// Locals returns the variables of the frame itself, in a new map.
func Locals(f *kernel.Frame) Values {
	all := Values{}
	for i, name := range namesOf(f) {
		if v := kernel.Get[variable](f, valueSlot(i)); !v.Deleted {
			all[name] = v.Value
		}
	}
	return all
}

// SetLocal sets or creates a variable of the frame itself.
func (ex *Execution) SetLocal(f *kernel.Frame, name string, v script.Value) {
	ex.owe(v.Footprint())
	ex.store(f, name, &variable{Value: v.AsStored()})
}

// SetLocals is SetLocal for each of some values, in the order of their names.
func (ex *Execution) SetLocals(f *kernel.Frame, all Values) {
	for _, name := range slices.Sorted(maps.Keys(all)) {
		ex.SetLocal(f, name, all[name])
		ex.Settle()
	}
}

// DeleteLocal deletes a variable of the frame itself.
func (ex *Execution) DeleteLocal(f *kernel.Frame, name string) {
	ex.store(f, name, &variable{Deleted: true})
}

func (ex *Execution) store(f *kernel.Frame, name string, v *variable) {
	list := namesOf(f)
	ex.owe(budget.Usage{Work: int64(len(list))})
	i := slices.Index(list, name)
	if i < 0 {
		i = len(list)
		ex.in.Set(f, namesSlot, &names{append(list, name)})
	}
	slot := valueSlot(i)
	old := cmp.Or(kernel.Get[variable](f, slot), &variable{Deleted: true})
	ex.OnUndo(func() {
		if !f.Gone() {
			ex.in.Set(f, slot, old)
		}
	})
	ex.in.Set(f, slot, v)
}
