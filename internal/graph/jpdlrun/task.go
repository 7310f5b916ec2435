package jpdlrun

import (
	"fmt"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/graph/contract"
	"github.com/bpelrun/bpelrun/internal/graph/graphrun"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/lang/script"
)

func (p *program) taskOf(f *kernel.Frame) *graph.Task {
	return p.Graph.Parts[graph.ID(f.Node)].(*graph.Task)
}

func taskStep(o op, f *kernel.Frame, text string) step {
	return step{Op: o, At: graph.ID(f.Node), Task: f.ID, Text: text}
}

// controllerSteps returns the step of a task's controller, if it has a class for that.
func (p *program) controllerSteps(f *kernel.Frame, event string) []step {
	if controller := p.taskOf(f).Controller; controller != nil {
		return []step{{Op: opRunAction, At: controller.ID, Text: event, Source: graph.ID(f.Node), Task: f.ID}}
	}
	return nil
}

// createTask makes a task's frame and returns the steps that open it, unless its condition is false. An assignment that
// is given replaces the task's own.
func (r runner) createTask(definition *graph.Task, locals values, given *host.Assignment) ([]step, error) {
	if holds, err := r.actionContext(step{}).test(definition.Condition); err != nil || !holds {
		return nil, err
	}
	if err := r.PayForFrames(1); err != nil {
		return nil, err
	}
	f := r.in.Spawn(r.tokenFrame, kernel.Node(definition.ID))
	t := &task{Visit: r.token.Visit, Priority: definition.Priority}
	stateOf(f).Task = t
	for _, m := range definition.Mappings {
		var v script.Value
		if m.Read {
			v, _ = getVariable(r.tokenFrame, m.Name)
		}
		r.SetLocal(f, m.MappedName, v)
	}
	r.SetLocals(f, locals)
	if err := r.actionContext(step{Task: f.ID}).describeTask(definition, t); err != nil {
		r.in.Remove(f, nil)
		return nil, err
	}
	r.in.Reach(f.Node, kernel.Runs)
	if definition.Signalling {
		r.changeToken().Current.Tasks++
	}
	steps := append(r.controllerSteps(f, graph.TaskCreate), taskStep(opFire, f, graph.TaskCreate))
	if given != nil {
		t.Assignment = assignment(*given)
	} else {
		steps = append(steps, taskStep(opAssignTask, f, ""))
	}
	return append(steps, taskStep(opOpenTask, f, "")), nil
}

func (ac *actionContext) describeTask(definition *graph.Task, t *task) error {
	title, err := ac.eval(definition.Title)
	t.Title = title.Text()
	if err != nil || definition.Due == nil {
		return err
	}
	due, err := ac.due(definition.Due)
	t.Due = kernel.At(due)
	return err
}

func (r runner) advanceTask(s step) error {
	f := r.in.Frame(s.Task)
	if f == nil { // The task was ended as its token left.
		return nil
	}
	switch definition, t := r.taskOf(f), r.change(f).Task; s.Op {
	case opAssignTask:
		r.assignTask(f, definition, t)
	case opOpenTask:
		r.fillSwimlane(f)
		r.openTask(f)
		if t.Assignment.Actor != "" {
			r.plan(taskStep(opFire, f, graph.TaskAssign))
		}
	case opSubmitTask:
		return r.submitTask(f, definition, t)
	default:
		r.remove(f)
		ended := step{Op: opTaskEnded, Text: s.Text, Visit: t.Visit}
		if t.Failed {
			ended.Op = opFailedTaskEnded
		}
		if definition.Signalling { // The token counts it only once it has created all its tasks.
			r.dispatch(r.tokenFrame, ended)
		}
	}
	return nil
}

// completeTask takes the answer to the runner's task.
func (r runner) completeTask(answer message.Answer) {
	f := r.frame
	t := r.change(f).Task
	if t.Ended { // Its token has ended it while the answer was put off.
		return
	}
	if answer.Fault != nil {
		r.enqueue(f, failureStep(f, answer.Fault))
		return
	}
	if t.Assignment.Actor == "" && r.in.Actor != "" {
		t.Assignment.Actor = r.in.Actor
		r.fillSwimlane(f)
	}
	output, _ := contract.ReadTaskOutput(payload.PlainText(answer.Body)) // It was checked as it was read.
	r.setVariables(f, output.Variables)
	r.enqueue(f, r.endTask(f, output.Transition)...)
}

// endTask marks a task as ended, and returns the steps that submit and remove it.
func (ex *execution) endTask(f *kernel.Frame, transition string) []step {
	ex.change(f).Task.Ended = true
	steps := []step{taskStep(opSubmitTask, f, "")}
	steps = append(steps, ex.controllerSteps(f, graph.TaskEnd)...)
	return append(steps, taskStep(opFire, f, graph.TaskEnd), taskStep(opRemoveTask, f, transition))
}

// submitTask copies a task's variables to its token.
func (r runner) submitTask(f *kernel.Frame, definition *graph.Task, t *task) error {
	r.in.Reach(f.Node, kernel.Runs) // The task may have been created in another version.
	if definition.Mappings == nil && definition.Controller == nil {
		r.setVariables(r.tokenFrame, graphrun.Locals(f))
	}
	byPerson := !t.Cancelled && f == r.frame // A value can be required only of a person.
	for _, m := range definition.Mappings {
		if v, _ := graphrun.Local(f, m.MappedName); m.Required && v.IsNull() && byPerson {
			return fmt.Errorf("the variable %s is required", m.MappedName)
		}
	}
	for _, m := range definition.Mappings {
		if v, _ := graphrun.Local(f, m.MappedName); m.Write && !v.IsNull() {
			r.setVariable(r.tokenFrame, m.Name, v)
		}
	}
	return nil
}
