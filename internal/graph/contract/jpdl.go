package contract

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/lang/script"
)

func (b builder) describeJPDL(g *graph.Process) {
	b.offer(processRole)
	b.need(g.Needs, "JP010")
	for _, id := range slices.Sorted(maps.Keys(g.Parts)) {
		switch part := g.Parts[id].(type) {
		case *graph.Action:
			if name := part.Binding(); name != "" {
				b.call(&part.Element, name, bindingRole, execute)
			}
		case *graph.Node:
			if subProcess, is := part.Behaviour.(*graph.ProcessState); is {
				b.describeSubProcess(part, subProcess)
			}
		case *graph.Task:
			b.Tasks[kernel.Node(id)] = task(part)
		}
	}
}

func (b builder) describeSubProcess(n *graph.Node, subProcess *graph.ProcessState) {
	b.call(&n.Element, subProcess.Process, processRole, run)
	if subProcess.LateBinding == nil && subProcess.Version != 0 {
		b.SubProcesses = append(b.SubProcesses, outline.SubProcess{Name: subProcess.Process, Version: subProcess.Version})
	}
}

func task(t *graph.Task) *outline.Task {
	transition := schema{Type: "string"}
	example := TaskOutput{Variables: map[string]script.Value{}}
	if t.Node != nil && t.Node.Default() != nil {
		transition.Enum = t.Node.ExitNames()
		example.Transition = t.Node.Default().Label()
	}
	fields := schema{Type: "object", Properties: map[string]schema{}}
	for _, m := range t.Mappings {
		fields.Additional = new(false)
		if m.Write {
			fields.Properties[m.MappedName] = schema{}
			if m.Required && !m.Read {
				fields.Required = append(fields.Required, m.MappedName)
				example.Variables[m.MappedName] = script.String("")
			}
		}
	}
	output := payload.Plain{Check: func(text []byte) error { return checkOutput(t, fields, text) }}
	output.Example, _ = json.Marshal(example) // Neither has anything that JSON lacks.
	output.Schema, _ = json.Marshal(schema{
		Type:       "object",
		Additional: new(false),
		Properties: map[string]schema{"transition": transition, "variables": fields},
	})
	return &outline.Task{Input: object(nil), Output: output.Shape(), GroupsNameUsers: true, InputIsLive: true}
}

func checkOutput(t *graph.Task, fields schema, text []byte) error {
	output, err := ReadTaskOutput(text)
	if err != nil {
		return err
	}
	if output.Transition != "" && t.Node != nil && t.Node.Exit(output.Transition) == nil {
		return t.Node.NoExit(output.Transition)
	}
	for _, name := range slices.Sorted(maps.Keys(output.Variables)) {
		if _, writable := fields.Properties[name]; !writable && t.Mappings != nil {
			return fmt.Errorf("the task cannot write the variable %q; it can write: %s", name, strings.Join(slices.Sorted(maps.Keys(fields.Properties)), ", "))
		}
	}
	return nil
}
