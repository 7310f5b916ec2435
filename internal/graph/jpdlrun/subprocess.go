package jpdlrun

import (
	"fmt"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// A sub-process is an instance of its own, started by a call of its operation run. A job makes the call, and is removed
// when the token leaves the node.

func (r runner) processStateAt(s step) *graph.ProcessState {
	return r.Graph.Parts[s.At].(*graph.Node).Behaviour.(*graph.ProcessState)
}

func (r runner) callSubProcess(s step) error {
	processState := r.processStateAt(s)
	call := &kernel.Call{}
	name := processState.Process
	if processState.LateBinding != nil {
		v, err := r.actionContext(s).eval(processState.LateBinding)
		if err != nil {
			return err
		}
		name = v.Text()
		if name == "" {
			return fmt.Errorf("%s gives no name of a process", processState.LateBinding.Text)
		}
	}
	if !r.Settings.Addresses.Fixed(r.CallAt(s.At).Link) { // A scenario's mock fixes the address.
		call.Nested = true
		call.Address = r.Settings.Addresses.Process(name, processState.Version, processState.LateBinding != nil)
	}
	input := values{}
	for _, m := range processState.Mappings {
		if v, _ := getVariable(r.tokenFrame, m.Name); m.Read && !v.IsNull() {
			input[m.MappedName] = v
		}
	}
	r.call(s, call, r.EncodeObject(input))
	r.in.LinkCall(call)
	return nil
}

func (r runner) subProcessEnded(s step, variables []byte) error {
	output, err := script.FromTrustedJSON(variables)
	if err != nil {
		return err
	}
	for _, m := range r.processStateAt(s).Mappings {
		if v := output.Entries()[m.MappedName]; m.Write && !v.IsNull() {
			r.setVariable(r.tokenFrame, m.Name, v)
		}
	}
	return nil
}
