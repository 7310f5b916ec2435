package script

import (
	"maps"
	"slices"
)

// valueFlow notes, while Java is compiled, from which variables the objects in others may come. It follows assignments and
// the results of methods, and takes no account of their order. A nil valueFlow notes nothing.
type valueFlow struct {
	// sources has the slots whose objects, or parts of them, are assigned to a slot. Each assigned slot has an entry.
	sources map[string][]string
	// receivers has, for the name of a method, the slots from which the objects that it is called on come.
	receivers map[string][]string
	// reads counts the places at which a slot is read.
	reads map[string]int
}

func newValueFlow() *valueFlow {
	return &valueFlow{sources: map[string][]string{}, receivers: map[string][]string{}, reads: map[string]int{}}
}

func (f *valueFlow) noteMention(v variable) {
	if f != nil {
		f.reads[v.slot]++
	}
}

// noteOverwriting says that the latest mention of a variable, which may be nil, was no read after all.
func (f *valueFlow) noteOverwriting(v *variable) {
	if f != nil && v != nil {
		f.reads[v.slot]--
	}
}

func (f *valueFlow) readAmong(variables []string) []string {
	return slices.DeleteFunc(slices.Clone(variables), func(name string) bool { return f.reads[name] == 0 })
}

func (f *valueFlow) noteAssignment(to *variable, from expression) {
	if f != nil && to != nil {
		f.sources[to.slot] = append(f.sources[to.slot], from.origins...)
	}
}

func (f *valueFlow) noteCall(method string, on expression) {
	if f != nil {
		f.receivers[method] = append(f.receivers[method], on.origins...)
	}
}

func (f *valueFlow) assignedAmong(variables []string) []string {
	return slices.DeleteFunc(slices.Clone(variables), func(name string) bool {
		_, isAssigned := f.sources[name]
		return !isAssigned
	})
}

func (f *valueFlow) receiversAmong(variables []string) map[string][]string {
	found := map[string][]string{}
	for method, slots := range f.receivers {
		reached := map[string]bool{}
		for pending := slices.Clone(slots); len(pending) > 0; pending = pending[1:] {
			if slot := pending[0]; !reached[slot] {
				reached[slot] = true
				pending = append(pending, f.sources[slot]...)
			}
		}
		found[method] = slices.DeleteFunc(slices.Sorted(maps.Keys(reached)), func(slot string) bool { return !slices.Contains(variables, slot) })
	}
	return found
}
