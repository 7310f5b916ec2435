package xpdlrun

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bpelrun/bpelrun/correlation"
	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/graph/contract"
	"github.com/bpelrun/bpelrun/internal/graph/graphrun"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// An instance holds up to three keys, in this order: its id, the key that it was started with, and the values of its
// Correlation fields. A message has only one, and a frame that waits for it has a route for each. Before them come
// the keys by which signals find the instance.

// printable keeps a value from imitating the separators of a key.
func printable(value string) string {
	quoted := strconv.Quote(value)
	return quoted[1 : len(quoted)-1]
}

func (p *program) key(value string) correlation.Key { return instanceKey(p.Graph.Name, value) }

func instanceKey(process, value string) correlation.Key {
	return correlation.NewKey(process, contract.KeyMember, []string{printable(value)})
}

func signalKey(process, signal string) correlation.Key {
	return correlation.NewKey(process, outline.SignalSet, []string{signal})
}

// fieldKey returns the key made of the Correlation fields, and their names. The key is empty if there are none, or if one
// has no value.
func (p *program) fieldKey(value func(name string) script.Value) (key correlation.Key, names []string) {
	var parts []string
	for _, f := range p.Graph.XPDL.Fields {
		if f.Correlation {
			v, _ := f.Convert(value(f.Name), p.Calendar.Zone()) // A value of the wrong type matches nothing.
			if at, _ := v.Time(); v.Kind() == script.KindDate { // One time is one key, in whatever zone it was written.
				v = script.Date(at.In(p.Calendar.Zone()))
			}
			names = append(names, f.Name)
			parts = append(parts, printable(v.Text()))
		}
	}
	if names == nil || slices.Contains(parts, "") {
		return "", names
	}
	return correlation.NewKey(p.Graph.Name, strings.Join(names, "+"), parts), names
}

func (p *program) Keys(port string, body message.Body) ([]correlation.Key, error) {
	if !p.Continues(port) {
		return nil, nil
	}
	given := graphrun.ValuesOf(body)
	key, fields := p.fieldKey(func(name string) script.Value { return given[name] })
	if named := cmp.Or(given[contract.InstanceMember].Text(), given[contract.KeyMember].Text()); named != "" {
		key = p.key(named)
	}
	switch {
	case key != "":
		return []correlation.Key{key}, nil
	case p.Starts(port):
		return nil, nil
	case fields != nil:
		return nil, fmt.Errorf(`it needs "instance", "key" or the fields %s`, strings.Join(fields, ", "))
	}
	return nil, fmt.Errorf(`it needs "instance", the id of an instance of %s, or the "key" that one was started with`, p.Graph.Name)
}

func (p *program) KeyRule(port string) string {
	rule := fmt.Sprintln(p.Graph.Name, p.Continues(port), p.Starts(port))
	for _, f := range p.Graph.XPDL.Fields {
		if f.Correlation {
			rule += fmt.Sprintf("%q %s %t\n", f.Name, f.Type, f.Array)
		}
	}
	return rule
}

// correlate makes the instance's last key follow its Correlation fields.
func (ex execution) correlate() {
	root := ex.in.Root
	key, _ := ex.fieldKey(func(name string) script.Value {
		v, _ := graphrun.Local(root, name)
		return v
	})
	if key == "" || ex.in.Holds(key) || ex.in.Status != kernel.Running {
		return
	}
	if stateOf(root).Correlated {
		ex.in.ReleaseKey(root, root.Keys[len(root.Keys)-1])
	}
	stateOf(root).Correlated = true
	ex.in.HoldKey(root, key)
	for f := range root.Tree() {
		for _, trigger := range ex.activeTriggers(f) {
			if trigger.On == graph.MessageMarker {
				ex.listen(f, trigger)
			}
		}
	}
}
