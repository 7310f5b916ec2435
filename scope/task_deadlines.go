package scope

import (
	"encoding/xml"
	"errors"
	"fmt"
	"slices"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/function"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/cost"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// deadlineTimers computes the timers of a new task. The earliest time for its completion is its due date, unless it has one.
func (r *run) deadlineTimers(f *kernel.Frame, a *model.Task, t *kernel.Task) (timers []*kernel.Timer, err error) {
	hasDueDate := t.Due != 0
	for _, deadline := range a.Deadlines {
		at, err := r.deadline(f, deadline.Timeout)
		if err != nil {
			return nil, err
		}
		due := kernel.At(at)
		timers = append(timers, &kernel.Timer{Node: f.Node, Due: due, Deadline: deadline.Name})
		if !deadline.ToStart && !hasDueDate && (t.Due == 0 || due < t.Due) {
			t.Due = due
		}
	}
	return timers, nil
}

// deadlineOf returns the deadline that a timer of a task stands for, or nil.
func deadlineOf(a *model.Task, timer *kernel.Timer) *model.Deadline {
	for i := range a.Deadlines {
		if a.Deadlines[i].Name == timer.Deadline {
			return &a.Deadlines[i]
		}
	}
	return nil
}

// TaskChanged drops the deadlines that a start has met. The process itself hears of a task only when that ends.
func (p *program) TaskChanged(in *kernel.Instance, f *kernel.Frame, _ kernel.Task) *kernel.Frame {
	a := p.activities[f.Node].(*model.Task)
	for _, timer := range slices.Clone(f.Timers) {
		if deadline := deadlineOf(a, timer); f.Task.Started != 0 && deadline != nil && deadline.ToStart {
			in.DropTimer(timer)
		}
	}
	return nil
}

// missDeadline escalates a task. It returns the task's frame if that has a fault to throw. An escalation that fails is noted
// in the history, and harms neither the task nor the other escalations.
func (p *program) missDeadline(in *kernel.Instance, a *model.Task, timer *kernel.Timer) *kernel.Frame {
	f, deadline := timer.Frame, deadlineOf(a, timer)
	if f.Task == nil || deadline == nil {
		return nil
	}
	r := p.newRun(in)
	defer r.recycle()
	in.Record(f, kernel.AlarmFired, deadline.Name)
	r.currentTasks = []*function.Task{{Task: f.Task, PartNames: r.partNames(a.Input)}}
	for _, escalation := range deadline.Escalations {
		if err := r.attempt(func() error { return r.escalate(f, escalation) }); err != nil {
			r.account = cost.NewAccount(in.Budget)
			in.Record(f, kernel.Warned, fmt.Sprintf("the escalation %q has failed: %v", escalation.Name, err))
		}
	}
	if deadline.Fault.Local == "" {
		return nil
	}
	p.TaskEnding(in, f, kernel.TaskWithdrawn, "")
	in.StopWaiting(f)
	r.editState(f).Fault = &message.Fault{Name: xmltree.Clark(deadline.Fault), Reason: "the task was not completed in time"}
	return f
}

func (r *run) escalate(f *kernel.Frame, e model.Escalation) error {
	if e.Condition != nil {
		if holds, err := r.condition(f, e.Condition); err != nil || !holds {
			return err
		}
	}
	if e.Notification != nil {
		return r.notifyOfDeadline(f, e)
	}
	owners, err := r.people(f, e.NewOwners, f.Task.Input)
	if err != nil {
		return err
	}
	if owners.Except(f.Task.Excluded).IsZero() {
		return errors.New("it names nobody who may have the task")
	}
	r.in.OfferTask(f, owners)
	return nil
}

func (r *run) notifyOfDeadline(f *kernel.Frame, e model.Escalation) error {
	notification := &function.Task{Task: &kernel.Task{}}
	if e.Parts == nil {
		notification.Input = f.Task.Input
		notification.PartNames = r.currentTasks[0].PartNames
	}
	for _, part := range e.Parts {
		err := r.eval(f, part.Value, func(result xpath.Value) {
			notification.Input = append(notification.Input, r.computedPart(part.Name, result))
			notification.PartNames = append(notification.PartNames, part.Name)
		})
		if err != nil {
			return err
		}
	}
	r.currentTasks = append(r.currentTasks, notification)
	defer func() { r.currentTasks = r.currentTasks[:1] }()
	if err := r.fillTask(f, e.Notification, notification.Task); err != nil {
		return err
	}
	r.notify(f, notification.Task)
	return nil
}

// computedPart returns a copy of an element with child elements, and otherwise an element of the part's name with the text.
func (r *run) computedPart(name string, value xpath.Value) *xmltree.Node {
	if nodes, _ := value.(xpath.NodeSet); len(nodes) > 0 && isElement(nodes[0]) && xmltree.FirstElement(nodes[0].Tree) != nil {
		return r.account.Copy(nodes[0].Tree)
	}
	text := xpath.StringOf(value, r.account)
	r.account.Allocate(xmltree.NodeSize + len(text))
	part := xmltree.NewElement(xml.Name{Local: name})
	xmltree.SetText(part, text)
	return part
}

func (r *run) notify(f *kernel.Frame, notification *kernel.Task) {
	if notification.Unassigned {
		r.in.Record(f, kernel.Warned, fmt.Sprintf("the notification %q has no recipients", notification.Name))
	}
	notification.Owner = ""
	r.account.Allocate(xmltree.NodeSize + len(notification.Title))
	for _, part := range notification.Input {
		r.account.Allocate(xmltree.Size(part)) // Each notification stores its own copy.
	}
	r.in.Notify(f, notification)
}

// keepDeadline leaves the timer of a task's deadline as it is, if the new version has a deadline of that name.
func (m *mover) keepDeadline(timer *kernel.Timer, moving *movingFrame) {
	if next, isTask := moving.to.Activity.(*model.Task); !isTask || deadlineOf(next, timer) == nil {
		m.Warn("the deadline %q of %s is not in the new version, so the instance no longer waits for it", timer.Deadline, moving.from.Label)
		m.in.DropTimer(timer)
	}
}
