package xpdlrun

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/graph/graphrun"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/host"
)

// signalTrigger returns the trigger by which a frame waits for a signal, or nil.
func (p *program) signalTrigger(f *kernel.Frame, signal string) *graph.Trigger {
	return find(p.activeTriggers(f), func(trigger *graph.Trigger) bool {
		return trigger.On == graph.SignalMarker && trigger.Subject == signal
	})
}

// broadcast gives a signal to every frame of the instance that waits for it now.
func (ex execution) broadcast(signal string) {
	for _, f := range slices.Collect(ex.in.Root.Tree()) {
		if f.Gone() {
			continue
		}
		if trigger := ex.signalTrigger(f, signal); trigger != nil {
			ex.record(f, kernel.Signalled, signal)
			ex.runLater(ex.fire(f, trigger, nil))
		}
	}
}

// Signal gives the signal that Transition names, or without a name the only one that is waited for.
func (p *program) Signal(in *kernel.Instance, s host.Signal) (*kernel.Frame, error) {
	ex := p.newExecution(in)
	if s.Call != "" {
		return nil, ex.takeEscalation(s.Call, s.Transition)
	}
	awaited := map[string]bool{}
	for f := range in.Root.Tree() {
		for _, trigger := range p.activeTriggers(f) {
			if trigger.On == graph.SignalMarker {
				awaited[trigger.Subject] = true
			}
		}
	}
	names := slices.Sorted(maps.Keys(awaited))
	if s.Transition == "" && len(names) == 1 {
		s.Transition = names[0]
	}
	if !awaited[s.Transition] {
		return nil, fmt.Errorf("in XPDL a signal goes to signal events, and none waits for %q; the instance waits for these: [%s]", s.Transition, strings.Join(names, ", "))
	}
	given, err := graphrun.DecodeValues(s.Variables)
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if f := graph.FieldNamed(p.Graph.XPDL.Fields, name); f == nil || f.ReadOnly {
			err = fmt.Errorf("%q is no data field that can be written", name)
		}
	}
	if err == nil {
		err = ex.assign(given)
	}
	if err == nil {
		ex.broadcast(s.Transition)
		ex.checkConditionsLater()
	}
	return nil, err
}
