package bpelrun

import (
	"context"
	"iter"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine/commands"
	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/web/api"
)

// Task is work that a process has asked of a person, and that is still open.
type Task struct {
	ID, Instance, Process string
	Name, Title           string
	// Owner is who has the task. Until someone does, it is offered to Users and Groups.
	Owner        string
	Groups       []string
	Priority     int
	Created, Due time.Time
	Input        Data
	Search       SearchValues // of its instance
	Users        []string
	// Skippable means that [Engine.SkipTask] can end it.
	Skippable bool
}

// TaskFilter narrows a list of tasks by their Process, Instance, Owner or Group. Empty fields match all.
type TaskFilter = queries.TaskFilter

// Tasks yields the open tasks, those of the oldest instance first. It ends after an error.
func (e *Engine) Tasks(ctx context.Context, filter TaskFilter) iter.Seq2[Task, error] {
	return pages(publicTask, func(p queries.Paging) (api.Page[api.Task], error) {
		return e.queries.Tasks(ctx, filter, p)
	})
}

// Task returns an open task or a notification by its id.
func (e *Engine) Task(ctx context.Context, id string) (Task, error) {
	t, err := e.queries.TaskFor(ctx, nil, id)
	if err != nil {
		return Task{}, err
	}
	return publicTask(t), nil
}

func publicTask(t api.Task) Task {
	return Task{
		ID: t.ID, Instance: t.Instance, Process: t.Process, Name: t.Name, Title: t.Title, Owner: t.Owner, Groups: t.Groups,
		Priority: t.Priority, Created: t.Created, Due: t.Due, Input: Data{json: t.Input, xml: []byte(t.InputXML)},
		Search: newSearchValues(t.Search), Users: t.Users, Skippable: t.Skippable,
	}
}

// ClaimTask makes a user the owner of a task. Like the other actions of a user, it fails with [ErrTaskTaken] if
// someone else is. The engine takes the user's name on trust, and does not know who is in a group. It refuses a user
// whom the task excludes, or who is not among its Users if it has no Groups.
func (e *Engine) ClaimTask(ctx context.Context, id, user string) error {
	return e.operator.Act(ctx, id, commands.TaskAction{Verb: commands.Claim, User: user})
}

// StartTask notes that the user, who becomes its owner, has begun to work on a task. It can be completed without.
func (e *Engine) StartTask(ctx context.Context, id, user string) error {
	return e.operator.Act(ctx, id, commands.TaskAction{Verb: commands.Start, User: user})
}

// ReleaseTask leaves a task without an owner. Here and in the two that end a task, an empty user acts for the owner.
func (e *Engine) ReleaseTask(ctx context.Context, id, user string) error {
	return e.operator.Act(ctx, id, commands.TaskAction{Verb: commands.Release, User: user})
}

// ReassignTask gives a task to another owner, whoever has it.
func (e *Engine) ReassignTask(ctx context.Context, id, owner string) error {
	return e.operator.Act(ctx, id, commands.TaskAction{Verb: commands.Reassign, To: owner})
}

// CompleteTask ends a task with its output. If that is not valid, the error is an [ErrInvalid] and the task stays open.
func (e *Engine) CompleteTask(ctx context.Context, id, user string, output Data) error {
	return e.operator.Act(ctx, id, commands.TaskAction{Verb: commands.Complete, User: user, Output: output.as})
}

// FailTask ends a task, whose activity throws {urn:bpelrun}taskFailed.
func (e *Engine) FailTask(ctx context.Context, id, user, reason string) error {
	return e.operator.Act(ctx, id, commands.TaskAction{Verb: commands.Fail, User: user, Reason: reason})
}

// SkipTask ends a task that is Skippable. Its activity completes, and stores no output.
func (e *Engine) SkipTask(ctx context.Context, id, user string) error {
	return e.operator.Act(ctx, id, commands.TaskAction{Verb: commands.SkipTask, User: user})
}

// Notifications is [Engine.Tasks] for what processes tell people without waiting. Users and Groups are the recipients. A
// notification stays until it is dismissed, or its instance is deleted.
func (e *Engine) Notifications(ctx context.Context, filter TaskFilter) iter.Seq2[Task, error] {
	return pages(publicTask, func(p queries.Paging) (api.Page[api.Task], error) {
		return e.queries.NotificationsFor(ctx, nil, filter, p)
	})
}

// DismissNotification hides a notification from one recipient, or with an empty user from all.
func (e *Engine) DismissNotification(ctx context.Context, id, user string) error {
	return e.operator.Act(ctx, id, commands.TaskAction{Verb: commands.Dismiss, User: user})
}
