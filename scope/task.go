package scope

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/function"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/cost"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

func (r *run) task(f *kernel.Frame, a *model.Task, answer *message.Answer) error {
	switch {
	case answer == nil:
		return r.openTask(f, a)
	case answer.Fault != nil:
		r.progress.stage = beginningStage // To retry is to open the task anew.
		fault := *answer.Fault
		if a.FailureFault.Local != "" {
			fault.Name = xmltree.Clark(a.FailureFault)
		}
		return &fault
	case answer.Skipped:
		return r.complete(f)
	}
	r.progress.stage = storingStage
	r.progress.answer = answer
	if err := r.unpack(f, a.Output, answer.Body); err != nil {
		return err
	}
	return r.complete(f)
}

func (r *run) openTask(f *kernel.Frame, a *model.Task) (err error) {
	t := &kernel.Task{Skippable: a.Skippable}
	if a.Input.Variable != nil {
		t.Input, err = r.share(f, a.Input.Variable)
	} else {
		t.Input, err = r.pack(f, a.Input)
	}
	if err != nil {
		return err
	}
	r.currentTasks = []*function.Task{{Task: t, PartNames: r.partNames(a.Input)}}
	defer func() { r.currentTasks = nil }()
	if err := r.fillTask(f, &a.TaskDefinition, t); err != nil {
		return err
	}
	if a.IsNotification {
		r.notify(f, t)
		return r.complete(f)
	}
	if a.Due.For != nil || a.Due.Until != nil {
		due, err := r.deadline(f, a.Due)
		if err != nil {
			return err
		}
		t.Due = kernel.At(due)
	}
	timers, err := r.deadlineTimers(f, a, t)
	if err != nil {
		return err
	}
	r.in.OpenTask(f, t)
	for _, timer := range timers {
		r.in.AddTimer(f, timer)
	}
	if t.Unassigned {
		r.in.Record(f, kernel.Warned, "the task is for nobody, and waits until an administrator reassigns it")
	}
	return nil
}

func (r *run) partNames(input model.Payload) (names []string) {
	for _, part := range r.process.ShapeOfPayload(input).Parts {
		names = append(names, part.Name)
	}
	return names
}

// fillTask computes all that a definition says of a task or a notification, which has its input.
func (r *run) fillTask(f *kernel.Frame, d *model.TaskDefinition, t *kernel.Task) error {
	t.Name = d.TaskName
	priority, err := r.expand(f, d.Priority, t.Input)
	if err != nil {
		return err
	}
	t.Priority = d.DefaultPriority
	if text := strings.Join(priority, " "); text != "" {
		t.Priority, err = strconv.Atoi(text)
		if err != nil {
			return standardFault("invalidExpressionValue", "the task's priority is %q, which is not a whole number", text)
		}
	}
	if err := r.assignPeople(f, d, t); err != nil {
		return err
	}
	title, err := r.expand(f, d.Title, t.Input)
	t.Title = strings.Join(title, " ")
	return err
}

// expand returns the texts of a template that are not blank. A template that is one expression or one replacement
// gives a text for each node.
func (r *run) expand(f *kernel.Frame, t *model.Template, input message.Body) (texts []string, err error) {
	if t == nil {
		return nil, nil
	}
	pieces := t.Pieces
	if t.Expr != nil {
		pieces = []model.Piece{{Replace: true, Query: t.Expr}}
	}
	var joined strings.Builder
	for _, piece := range pieces {
		texts = []string{piece.Text}
		if piece.Replace {
			texts, err = r.replacement(f, piece, input)
			if err != nil {
				return nil, err
			}
		}
		text := r.account.Join(texts, ", ")
		r.account.Allocate(len(text))
		joined.WriteString(text)
	}
	if len(pieces) > 1 {
		texts = []string{joined.String()}
	}
	for i := range texts {
		texts[i] = xmltree.TrimSpace(texts[i])
		if t.CollapsesSpace {
			texts[i] = r.account.Join(slices.Collect(r.account.Fields(texts[i])), " ")
		}
	}
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" }), nil
}

func (r *run) replacement(f *kernel.Frame, piece model.Piece, input message.Body) (texts []string, err error) {
	var at xpath.Context
	if len(input) > 0 {
		at.Node.Tree = input[indexOf(piece.Part)]
	}
	var result xpath.Value = xpath.NodeSet{at.Node}
	if piece.Query != nil {
		result, err = r.env(f, piece.Query).eval(at)
		if err != nil {
			return nil, r.locateAt(err, piece.Query.Pos, f.Node)
		}
	}
	nodes, isNodes := result.(xpath.NodeSet)
	if !isNodes {
		return []string{xpath.StringOf(result, r.account)}, nil
	}
	if piece.FirstOnly {
		nodes = nodes[:min(len(nodes), 1)]
	}
	for _, n := range nodes {
		r.account.Allocate(cost.StringSize)
		texts = append(texts, xpath.TextOf(n, r.account))
	}
	return texts, nil
}

// TaskInput is the input that the task had when it was opened.
func (p *program) TaskInput(_ *kernel.Instance, f *kernel.Frame) message.Body { return f.Task.Input }
