package xpdlrun

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/graph/contract"
	"github.com/bpelrun/bpelrun/internal/graph/graphrun"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// openWorkItem opens a work item, which shows the parameters of its application if it stands for one.
func (ex execution) openWorkItem(iteration *kernel.Frame, form *graph.Form, parameters values) error {
	n := ex.nodeOf(iteration)
	if err := ex.PayForFrames(1); err != nil {
		return err
	}
	task := &kernel.Task{Name: n.Name, Priority: form.Priority}
	if err := ex.assignPerformers(iteration, task, form); err != nil {
		return err
	}
	if form.Limit != nil {
		// A limit that cannot be worked out is not reported here, because setting its timer has warned of it.
		if due, comes, _ := ex.dueTime(iteration, form.Limit, stateOf(iteration.Parent).Activated.Time()); comes {
			task.Due = kernel.At(due)
		}
	}
	input := contract.TaskInput{Variables: values{}, Transitions: []string{}}
	for _, f := range form.Visible {
		input.Variables[f.Name], _ = graphrun.Local(ex.in.Root, f.Name)
	}
	if n.Activity().Loop != nil {
		input.Variables[graph.LoopCounter] = script.Int(int64(stateOf(iteration).Iterations))
	}
	maps.Copy(input.Variables, parameters)
	ex.OweForEncoding(input.Variables)
	text, _ := json.Marshal(input) // Every value has a JSON form.
	iteration.Node = kernel.Node(n.ID)
	task.Input = payload.PlainBody(text)
	ex.countWorkItems(iteration.Parent, 1)
	ex.in.OpenTask(iteration, task)
	return nil
}

// hasWorkItem tells whether an iteration has an open work item. Only then does it have its node's own ID.
func (p *program) hasWorkItem(iteration *kernel.Frame) bool {
	return iteration.Node == kernel.Node(p.nodeOf(iteration).ID)
}

// countWorkItems adds to the number of a token's open work items. Each of them counts as a token in the node, so while there
// are any the token itself takes the node's auxiliary ID.
func (ex execution) countWorkItems(token *kernel.Frame, more int) {
	ex.in.Touch(token)
	id := ex.nodeOf(token).ID
	s := stateOf(token)
	s.WorkItems += more
	if s.WorkItems > 0 {
		id = id.Auxiliary()
	}
	token.Node = kernel.Node(id)
}

// assignPerformers gives a work item to its performers. One person owns it; several, or any other participant, are its groups.
func (ex execution) assignPerformers(iteration *kernel.Frame, task *kernel.Task, form *graph.Form) error {
	chosen, err := ex.eval(iteration, form.PerformerExpr)
	performers := slices.Clone(form.Performers)
	for _, name := range graphrun.Strings(chosen) {
		if known := ex.Graph.XPDL.Participants[name]; known != nil {
			performers = append(performers, known)
		} else if name != "" {
			performers = append(performers, &graph.Participant{Name: name, Person: true})
		}
	}
	switch {
	case len(performers) == 0:
		task.Owner = stateOf(ex.in.Root).Starter
	case len(performers) == 1 && performers[0].Person:
		task.Owner = performers[0].Name
	default:
		for _, p := range performers {
			task.Groups = append(task.Groups, p.Name)
		}
	}
	return err
}

func (p *program) TaskChanged(in *kernel.Instance, iteration *kernel.Frame, _ kernel.Task) *kernel.Frame {
	ex := p.newExecution(in)
	token := iteration.Parent
	if s := stateOf(token); s.Accepted == 0 && (iteration.Task.Owner != "" || iteration.Task.Started != 0) {
		in.Touch(token)
		s.Accepted = kernel.At(in.Now)
		for _, trigger := range p.activeTriggers(token) {
			if trigger.Time != nil && trigger.Time.OnAccept && timerOf(token, trigger) == nil { // A move may have kept its timer.
				ex.setTimerOrWarn(token, trigger, in.Now)
			}
		}
	}
	return nil
}

// TaskInput returns what the work item showed when it was opened. Only an operator's changes of variables reach it.
func (p *program) TaskInput(_ *kernel.Instance, iteration *kernel.Frame) message.Body {
	return iteration.Task.Input
}
