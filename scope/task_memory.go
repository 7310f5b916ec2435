package scope

import (
	"fmt"
	"slices"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/function"
	"github.com/bpelrun/bpelrun/internal/lang/model"
)

// Each scope around a task remembers how that ended last. An expression asks the nearest scope around it that also holds the
// task, so each instance of a handler and each branch of a forEach sees its own.

// endedTask is what a scope remembers of a task.
type endedTask struct {
	Node   kernel.Node      `cbor:"1,keyasint"`
	Ending kernel.EventKind `cbor:"2,keyasint"`
	// User is who ended it.
	User            string        `cbor:"3,keyasint,omitempty"`
	PotentialOwners kernel.People `cbor:"4,keyasint,omitzero"`
	Excluded        kernel.People `cbor:"5,keyasint,omitzero"`
	Administrators  kernel.People `cbor:"6,keyasint,omitzero"`
	Priority        int           `cbor:"7,keyasint,omitempty"`
}

// TaskEnding implements kernel.TaskObserver. A task is remembered even if nothing asks for it, since a later version may.
func (p *program) TaskEnding(in *kernel.Instance, f *kernel.Frame, ending kernel.EventKind, user string) {
	for _, timer := range slices.Clone(f.Timers) {
		in.DropTimer(timer)
	}
	r, t := &run{program: p, in: in}, f.Task
	ended := endedTask{
		Node: f.Node, Ending: ending, User: user,
		PotentialOwners: t.PotentialOwners(), Excluded: t.Excluded, Administrators: t.Administrators, Priority: t.Priority,
	}
	for around := f.Parent; around != nil; around = around.Parent {
		if r.isScope(around) {
			s := r.editState(around)
			s.EndedTasks = slices.DeleteFunc(s.EndedTasks, func(earlier endedTask) bool { return earlier.Node == f.Node })
			s.EndedTasks = append(s.EndedTasks, ended)
		}
	}
}

// CurrentTask implements function.Tasks.
func (env *environment) CurrentTask(name string) *function.Task {
	for _, task := range slices.Backward(env.run.currentTasks) {
		if name == "" || name == task.Name {
			return task
		}
	}
	return nil
}

// EndedTask implements function.Tasks.
func (env *environment) EndedTask(name string) (*function.Task, error) {
	r := env.run
	r.account.Work(len(r.tasks))
	named := slices.DeleteFunc(slices.Clone(r.tasks), func(a *model.Task) bool { return !a.IsNamed(name) })
	for f := env.frame; f != nil; f = f.Parent {
		s, isScope := r.activities[f.Node].(*model.Scope)
		if !isScope || !slices.ContainsFunc(named, func(a *model.Task) bool { return holdsTask(s, a) }) {
			continue
		}
		for _, ended := range slices.Backward(readState(f).EndedTasks) {
			if a, isTask := r.activity(ended.Node).(*model.Task); isTask && a.IsNamed(name) {
				return ended.forFunctions(), nil
			}
		}
		return &function.Task{Task: &kernel.Task{}}, nil
	}
	return nil, fmt.Errorf("the process has no task %.80q", name)
}

func holdsTask(s *model.Scope, a *model.Task) bool {
	around := a.Scope
	for around != nil && around != s {
		around = around.Parent
	}
	return around != nil
}

func (e endedTask) forFunctions() *function.Task {
	return &function.Task{Ending: e.Ending, Task: &kernel.Task{
		Owner: e.User, Users: e.PotentialOwners.Users, Groups: e.PotentialOwners.Groups,
		Excluded: e.Excluded, Administrators: e.Administrators, Priority: e.Priority,
	}}
}

// renumberEndedTasks forgets the tasks that the new version lacks. It warns if that may lift an exclusion.
func (m *mover) renumberEndedTasks(f *kernel.Frame, olds []endedTask) (nexts []endedTask) {
	isAskedAbout := func(a *model.Task) bool { return a.OwnerIsRead }
	for _, ended := range olds {
		old := m.Old.ByID[model.ID(ended.Node)]
		ended.Node = m.counterpartNode(ended.Node)
		if ended.Node != 0 {
			nexts = append(nexts, ended)
		} else if f.Parent == nil && slices.ContainsFunc(m.after.tasks, isAskedAbout) {
			m.Warn("%s is not in the new version, so the instance forgets who ended it; if it has been renamed, pair the two", old.Label)
		}
	}
	return nexts
}
