package jpdlrun

import (
	"cmp"
	"encoding/json"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/graph/contract"
	"github.com/bpelrun/bpelrun/internal/graph/graphrun"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
)

// openTask puts a frame's task on the list of tasks.
func (ex *execution) openTask(f *kernel.Frame) {
	ex.in.OpenTask(f, ex.fillListedTask(f, &kernel.Task{Name: ex.taskOf(f).Name, Owner: stateOf(f).Task.Assignment.Actor}))
}

// fillListedTask fills in what people see of a task.
func (ex *execution) fillListedTask(f *kernel.Frame, shown *kernel.Task) *kernel.Task {
	definition := ex.taskOf(f)
	t := stateOf(f).Task
	input := contract.TaskInput{Variables: graphrun.Locals(f), Transitions: cmp.Or(definition.Node, ex.nodeOf(f.Parent)).ExitNames()}
	if definition.Mappings == nil {
		input.Variables = visibleVariables(f)
	}
	ex.OweForEncoding(input.Variables)
	text, _ := json.Marshal(input) // Every value can be written.
	shown.Title = t.Title
	shown.Groups = t.Assignment.Pool
	shown.Priority = t.Priority
	shown.Due = t.Due
	shown.Input = payload.PlainBody(text)
	return shown
}

func (p *program) TaskInput(in *kernel.Instance, f *kernel.Frame) message.Body {
	return p.newExecution(in).fillListedTask(f, &kernel.Task{}).Input
}

// updateListedTask brings the list of tasks up to date with a frame, if that is an open task.
func (ex *execution) updateListedTask(f *kernel.Frame) {
	if f != nil && f.Task != nil {
		ex.fillListedTask(f, f.Task)
		ex.in.ChangeTask(f)
	}
}

func (p *program) TaskChanged(in *kernel.Instance, f *kernel.Frame, before kernel.Task) *kernel.Frame {
	ex := p.newExecution(in)
	if t := ex.change(f).Task; f.Task.Owner != before.Owner {
		t.PreviousActor = before.Owner
		t.Assignment.Actor = f.Task.Owner
		ex.fillSwimlane(f)
		ex.enqueue(f, taskStep(opFire, f, graph.TaskAssign))
	}
	if f.Task.Started != 0 && f.Task.Started != before.Started {
		ex.enqueue(f, taskStep(opFire, f, graph.TaskStart))
	}
	ex.updateListedTask(f)
	return f
}
