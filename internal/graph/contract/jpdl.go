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
	initial := startMessage(g)
	b.offer(role(processRole.Interface.Local,
		oneWay(Start, initial),
		oneWay(Create, variables),
		&outline.Operation{Name: Run, Input: initial, Output: variables}))
	timers := findTimerExits(g)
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
			b.Tasks[kernel.Node(id)] = task(part, timers)
		}
	}
}

func (b builder) describeSubProcess(n *graph.Node, subProcess *graph.ProcessState) {
	b.call(&n.Element, subProcess.Process, processRole, run)
	if subProcess.LateBinding == nil && subProcess.Version != 0 {
		b.SubProcesses = append(b.SubProcesses, outline.SubProcess{Name: subProcess.Process, Version: subProcess.Version})
	}
}

func task(t *graph.Task, timers timerExits) *outline.Task {
	decision := decisionSchema(t, timers)
	example := TaskOutput{Variables: map[string]script.Value{}}
	if decision.Enum != nil {
		example.Transition = t.Node.Default().Label()
		if !slices.Contains(decision.Enum, example.Transition) {
			example.Transition = decision.Enum[0]
		}
	}
	for _, m := range t.Mappings {
		if m.Write && m.Required {
			example.Variables[m.MappedName] = blankOf(m)
		}
	}
	form := closedObject()
	form.add("variables", controllerSchema(t), false)
	form.add("transition", decision, false)
	output := payload.Plain{Schema: form.json(), Check: func(text []byte) error { return checkOutput(t, text) }}
	output.Example, _ = json.Marshal(example) // It has nothing that JSON lacks.
	return &outline.Task{Input: object(nil), Output: output.Shape(), GroupsNameUsers: true, InputIsLive: true}
}

func checkOutput(t *graph.Task, text []byte) error {
	output, err := ReadTaskOutput(text)
	if err != nil {
		return err
	}
	if output.Transition != "" && t.Node != nil && t.Node.Exit(output.Transition) == nil {
		return t.Node.NoExit(output.Transition)
	}
	writable := writableNames(t)
	for _, name := range slices.Sorted(maps.Keys(output.Variables)) {
		if t.Mappings != nil && !slices.Contains(writable, name) {
			return fmt.Errorf("the task cannot write the variable %q; it can write: %s", name, strings.Join(writable, ", "))
		}
	}
	return nil
}
