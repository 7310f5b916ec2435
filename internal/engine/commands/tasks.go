package commands

import (
	"cmp"
	"context"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/instances"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/engine/revision"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
)

// TaskVerb is something that is done to a task.
type TaskVerb string

// The values of TaskVerb.
const (
	Claim    TaskVerb = "claim"
	Start    TaskVerb = "start"
	Release  TaskVerb = "release"
	Reassign TaskVerb = "reassign"
	Complete TaskVerb = "complete"
	Fail     TaskVerb = "fail"
	SkipTask TaskVerb = "skip"
	Dismiss  TaskVerb = "dismiss" // It is for notifications, and the only one that is.
)

// givesAway tells whether a verb takes a task from its owner.
func (v TaskVerb) givesAway() bool { return v == Release || v == Reassign }

// isAdministrative tells whether an administrator may do it to the task of another.
func (v TaskVerb) isAdministrative() bool { return v.givesAway() || v == SkipTask }

// TaskAction is a verb with what it needs.
type TaskAction struct {
	Verb TaskVerb
	// User is who acts. Claim needs one. If it is given, a task that someone else owns can only be reassigned.
	User string
	// By, if it is set, is the user, and must have the right.
	By *instances.Worker
	// GroupsOf, if it is set, returns the groups of any user.
	GroupsOf func(user string) []string

	To     string         // for Reassign
	Output payload.Reader // for Complete
	Reason string         // for Fail, which throws taskFailed

	seen revision.Seen
}

// Act changes a task.
func (o Operator) Act(ctx context.Context, id string, action TaskAction) error {
	if action.Verb == Dismiss {
		return o.dismiss(ctx, id, action)
	}
	action.seen = revision.In(ctx)
	return o.engine.Await(ctx, func(done func(error)) { o.SubmitAction(id, action, done) })
}

// SubmitAction is Act without the wait.
func (o Operator) SubmitAction(id string, action TaskAction, done func(error)) {
	if action.Verb == Dismiss {
		done(o.dismiss(context.Background(), id, action))
		return
	}
	instance, frame, valid := records.ParsePartID[kernel.FrameID](id)
	if !valid {
		done(records.NoTask(id))
		return
	}
	if err := o.engine.CheckUnpaused(); err != nil {
		done(err)
		return
	}
	o.engine.SubmitCommand(instance, engine.InTurn, func(tx *engine.Transaction) (kernel.Turn, error) {
		f := tx.Instance().Frame(frame)
		if f == nil || f.Task == nil {
			return kernel.Turn{}, records.NoTask(id)
		}
		return openTask{Operator: o, tx: tx, frame: f, outline: tx.Version().Process.Tasks[f.Node]}.act(action)
	}, done)
}

// openTask is a task inside the step that changes it.
type openTask struct {
	Operator
	tx      *engine.Transaction
	frame   *kernel.Frame
	outline *outline.Task
}

// act records what an administrator does to another's task as an operator's command.
func (t openTask) act(a TaskAction) (kernel.Turn, error) {
	a, refusal := t.admit(a)
	if err := cmp.Or(t.checkSeen(a.seen), refusal); err != nil {
		return kernel.Turn{}, err
	}
	if a.By == nil {
		return t.change(a)
	}
	in := t.tx.Instance()
	defer in.Attribute(in.NextEvent(), a.By.Name, a.By.Via)
	isAsAdministrator := a.User == ""
	turn, err := t.change(a)
	if err == nil && isAsAdministrator && a.Verb.givesAway() { // The event of a skip names who did it.
		t.tx.RecordCommand(t.frame, string(a.Verb), a.By.Name)
	}
	return turn, err
}

func (t openTask) change(a TaskAction) (turn kernel.Turn, err error) {
	in, before := t.tx.Instance(), *t.frame.Task
	actor := cmp.Or(a.User, before.Owner)
	in.Direct = true
	in.Actor = actor
	switch a.Verb {
	case Complete:
		return t.complete(actor, a.Output)
	case Fail:
		return in.CloseTask(t.frame, actor, message.Answer{Fault: message.EngineFault("taskFailed", a.Reason)}), nil
	case SkipTask:
		if a.By != nil {
			actor = a.By.Name
		}
		return in.CloseTask(t.frame, actor, message.Answer{Skipped: true}), nil
	case Start:
		err = t.start(actor)
	case Claim:
		err = t.assign(a.User, "a claim must name the user")
	case Reassign:
		err = t.assign(a.To, "a reassignment must name the new owner")
	case Release:
		in.AssignTask(t.frame, "")
	default:
		err = errkind.NotFound.Errorf("a task has no action %q; it has: claim, start, release, reassign, complete, fail, skip", a.Verb)
	}
	if err == nil {
		turn.Frame = t.tx.Version().Program.TaskChanged(in, t.frame, before)
	}
	return turn, err
}

func (t openTask) complete(actor string, output payload.Reader) (kernel.Turn, error) {
	body, err := t.readValid(t.outline.Output, output)
	if err != nil {
		return kernel.Turn{}, errkind.Invalid.Errorf("the output is wrong, and the task stays open: %v", err)
	}
	in := t.tx.Instance()
	turn := in.CloseTask(t.frame, actor, message.Answer{Body: body})
	in.AddNote(kernel.TaskCompleted, describeValues(t.outline.Output.JSON(body)))
	return turn, nil
}

func (t openTask) start(actor string) error {
	if t.frame.Task.Started != 0 {
		return errkind.State.Errorf("the task has been started already")
	}
	if actor != t.frame.Task.Owner {
		t.tx.Instance().AssignTask(t.frame, actor)
	}
	t.tx.Instance().StartTask(t.frame)
	return nil
}

// assign gives the task an owner, or refuses with the given words if none is named.
func (t openTask) assign(owner, ifUnnamed string) error {
	if owner == "" {
		return errkind.Invalid.Errorf("%s", ifUnnamed)
	}
	t.tx.Instance().AssignTask(t.frame, owner)
	return nil
}
