package xpdlrun

import (
	"slices"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/graph/graphrun"
	"github.com/bpelrun/bpelrun/internal/lang/move"
	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// settleFields gives the root the data fields of the new version, and no others.
func (m *mover) settleFields() {
	root := m.in.Root
	had := graphrun.Locals(root)
	for _, old := range m.Old.XPDL.Fields {
		if m.Field(old) == nil && !had[old.Name].IsNull() {
			m.Warn("the variable %s is not in the new version, and its value is dropped", old.Name)
		}
		if graph.FieldNamed(m.New.XPDL.Fields, old.Name) == nil {
			m.after.DeleteLocal(root, old.Name)
		}
	}
	for _, next := range m.New.XPDL.Fields {
		switch old := m.Field(next); {
		case old == nil:
			initial, _ := next.Convert(next.Initial, m.after.Calendar.Zone()) // The compiler has tried that.
			m.after.SetLocal(root, next.Name, initial)
		case old.Type != next.Type || old.Array != next.Array:
			m.after.SetLocal(root, next.Name, m.retype(old, next, had[old.Name]))
		case old.Name != next.Name:
			m.after.SetLocal(root, next.Name, had[old.Name])
		}
	}
}

// retype converts the value of a field whose type has changed. If it does not suit the new type, it asks.
func (m *mover) retype(old, next *graph.Field, v script.Value) script.Value {
	zone := m.after.Calendar.Zone()
	if converted, err := next.Convert(v, zone); err == nil {
		return converted
	}
	id := "variable " + old.Name
	answer := m.Ask(id, "The variable "+old.Name+" has another type in the new version, for which its value is not valid.",
		"set JSON", "clear", "keep", move.Wait)
	switch answer.Choice {
	case "keep":
		return v
	case "set JSON":
		given, err := script.FromJSON([]byte(answer.Value))
		if err == nil {
			given, err = next.Convert(given, zone)
		}
		if err == nil {
			return given
		}
		m.Reject(id, "%v", err)
	}
	return script.Value{}
}

// settleKeys gives the root the keys of the new version's signals, in front of its other keys. It takes away the key of the
// Correlation fields if those are other fields now; correlate then makes the new one.
func (m *mover) settleKeys() {
	root := m.in.Root
	s := stateOf(root)
	held := slices.Clone(root.Keys)
	kept := held[len(m.Old.XPDL.CaughtSignals):]
	noValue := func(string) script.Value { return script.Value{} }
	_, oldNames := m.before.fieldKey(noValue)
	_, newNames := m.after.fieldKey(noValue)
	if s.Correlated && !slices.Equal(oldNames, newNames) {
		kept = kept[:len(kept)-1]
		s.Correlated = false
		m.Warn("the Correlation fields differ in the new version, so messages no longer find the instance by the old ones")
	}
	// A key that stays is held twice for a moment, so that the instance never lets go of it.
	for _, signal := range m.New.XPDL.CaughtSignals {
		m.in.HoldKey(root, signalKey(m.New.Name, signal))
	}
	for _, key := range kept {
		m.in.HoldKey(root, key)
	}
	for _, key := range held {
		m.in.ReleaseKey(root, key)
	}
}
