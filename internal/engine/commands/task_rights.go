package commands

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/instances"
	"github.com/bpelrun/bpelrun/internal/kernel"
)

// admit makes all checks of an action, and changes nothing. For a worker it fills in the action's User, who is nobody if the
// worker acts as an administrator.
func (t openTask) admit(a TaskAction) (TaskAction, error) {
	owner := t.frame.Task.Owner
	if a.By != nil {
		if err := t.checkRight(a.By, a.Verb); err != nil {
			return a, err
		}
		a.User = a.By.Name
		isAsAdministrator := a.Verb.isAdministrative() && owner != a.By.Name && a.By.Administers(t.frame.Task)
		if isAsAdministrator {
			a.User = ""
		}
	}
	belongsToOther := a.User != "" && owner != "" && owner != a.User
	mayTakeAway := a.Verb == Reassign || (a.Verb.isAdministrative() && t.administers(a))
	if belongsToOther && !mayTakeAway {
		return a, errkind.TaskTaken.Errorf("the task belongs to %q, not to %q; reassign it first", owner, a.User)
	}
	return a, t.checkRules(a)
}

// checkRight is for a worker, who has proved who they are. One who is excluded may at most pass the task on.
func (t openTask) checkRight(w *instances.Worker, verb TaskVerb) error {
	task := t.frame.Task
	isInCharge := w.Administers(task) || task.Owner == w.Name
	switch {
	case verb.givesAway() && isInCharge:
		return nil
	case task.Excluded.Include(w.Name, w.Groups):
		return excluded(w.Name)
	case verb == SkipTask && isInCharge:
		return nil
	case task.Owner != "" && task.Owner != w.Name:
		return errkind.Forbidden.Errorf("the task belongs to %q, not to %q", task.Owner, w.Name)
	case verb.givesAway():
		return errkind.Forbidden.Errorf("only its owner or an administrator can %s a task", verb)
	case !w.IsOffered(task, t.outline):
		return notOffered(task, w.Name)
	}
	return nil
}

// checkRules applies what the task itself says of people. Unlike rights, that also binds a user whose name is taken on trust.
// Who is in a group is then unknown, so a group lets anybody in, and keeps nobody out.
func (t openTask) checkRules(a TaskAction) error {
	task := t.frame.Task
	actor := cmp.Or(a.User, task.Owner)
	isAdministrator := a.User == "" || t.administers(a)
	switch {
	case a.Verb == SkipTask && !task.Skippable:
		return errkind.State.Errorf("the task cannot be skipped; complete it, or let it fail")
	case task.Excluded.Include(a.User, nil):
		return excluded(a.User)
	case a.Verb == Reassign:
		return checkNewOwner(task, a, isAdministrator)
	case a.Verb == Release || (a.Verb == SkipTask && isAdministrator):
		return nil
	case actor == "" && a.Verb == Complete && (t.outline.NeedsUser || !task.Excluded.IsZero()):
		return errkind.Invalid.Errorf("it matters who completes this task, so name the user, or claim the task first")
	case actor != "" && task.Owner == "" && !mayBePotentialOwner(task, actor):
		return notOffered(task, actor)
	}
	return nil
}

func (t openTask) administers(a TaskAction) bool {
	worker := cmp.Or(a.By, &instances.Worker{Name: a.User})
	return worker.Administers(t.frame.Task)
}

func mayBePotentialOwner(task *kernel.Task, user string) bool {
	return task.IsForEverybody() || task.PotentialOwners().Include(user, task.Groups)
}

func checkNewOwner(task *kernel.Task, a TaskAction, isAdministrator bool) error {
	var groups []string
	if a.GroupsOf != nil {
		groups = a.GroupsOf(a.To)
	}
	if task.Excluded.Include(a.To, groups) {
		return excluded(a.To)
	}
	if task.Unassigned && task.Owner == "" && !isAdministrator {
		return notOffered(task, a.User)
	}
	allowed := task.Delegates
	switch {
	case isAdministrator || task.Delegation == kernel.ToAnybody:
		return nil
	case task.Delegation == kernel.ToPotentialOwners:
		allowed = task.PotentialOwners()
	}
	if a.GroupsOf == nil {
		groups = allowed.Groups
	}
	switch {
	case allowed.IsZero():
		return errkind.Forbidden.Errorf("only an administrator can reassign this task")
	case a.To == "" || allowed.Include(a.To, groups):
		return nil
	}
	return errkind.Forbidden.Errorf("the task can be passed on only to %s, and %q is not among them", allowed, a.To)
}

func excluded(user string) error {
	return errkind.Forbidden.Errorf("%q is excluded from the task", user)
}

func notOffered(task *kernel.Task, user string) error {
	if task.Unassigned {
		return errkind.Forbidden.Errorf("the task is for nobody until an administrator reassigns it")
	}
	return errkind.Forbidden.Errorf("the task is for %s, and %q is not among them", strings.Join(slices.Concat(task.Users, task.Groups), " or "), user)
}
