// Package bulk applies one command of an operator to many instances.
//
// Each instance has a commit of its own, and nothing else is stored. An action leaves alone the instances that do not need
// it, so one that was interrupted can simply be run again.
package bulk

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/commands"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/engine/revision"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/internal/lang/move"
	"github.com/bpelrun/bpelrun/internal/web/api"
)

// atOnce is how many commands are under way together. They share disk commits, and leave room in those for other work.
const atOnce = 64

// Verb is what an action does to each instance.
//
// It is public as bpelrun.BulkVerb, and so is whatever is added to it.
type Verb string

// The values of Verb.
const (
	Move      Verb = "move"
	Suspend   Verb = "suspend"
	Resume    Verb = "resume"
	Cancel    Verb = "cancel"
	Terminate Verb = "terminate"
	Delete    Verb = "delete"
	Reindex   Verb = "reindex"
)

// Action is a command for many instances.
//
// It is public as bpelrun.BulkAction, and so is whatever is added to it.
type Action struct {
	Verb Verb
	// To and Plan are for a move. Zero stands for the version that starts instances.
	To   int
	Plan move.Plan
	// DryRun says what the action would do, and changes nothing.
	DryRun bool
}

// Job is an action with the instances that it is for.
type Job struct {
	// Selection has the instances that match the filter and need the action.
	queries.Selection
	// Revisions has, by an instance's id, what the caller saw of it. The action fails for an instance whose revision is stale.
	Revisions map[string]string
	action    Action
	operator  commands.Operator
	by        string
	// command carries out any action but a move.
	command func(ctx context.Context, instance, by string) error
}

// NewJob checks an action and a filter. It changes nothing.
func NewJob(e *engine.Engine, action Action, filter queries.InstanceFilter, by string) (*Job, error) {
	j := &Job{action: action, operator: commands.Of(e), by: by}
	isRunning := func(head kernel.Head) bool { return head.Status == kernel.Running }
	var needs func(kernel.Head) bool
	switch action.Verb {
	case Move:
		if err := j.fixTarget(e, filter.Process); err != nil {
			return nil, err
		}
		needs = func(head kernel.Head) bool { return isRunning(head) && head.Version != j.action.To }
	case Suspend:
		j.command = j.operator.Suspend
		needs = func(head kernel.Head) bool { return isRunning(head) && !head.Suspended }
	case Resume:
		j.command = j.operator.Resume
		needs = func(head kernel.Head) bool { return isRunning(head) && head.Suspended }
	case Cancel:
		j.command = j.operator.Cancel
		needs = func(head kernel.Head) bool { return isRunning(head) && !head.Cancelled }
	case Terminate:
		j.command = j.operator.Terminate
		needs = isRunning
	case Delete:
		j.command = func(ctx context.Context, instance, _ string) error { return j.operator.Delete(ctx, instance) }
		needs = func(head kernel.Head) bool { return !isRunning(head) }
	case Reindex:
		j.command = j.operator.Reindex
		needs = func(head kernel.Head) bool {
			v := e.Catalog.Current().Version(head.Process, head.Version)
			return isRunning(head) && v != nil && !v.Searches.HaveIndexed(head)
		}
	default:
		return nil, errkind.NotFound.Errorf("there is no action %q; there are: move, suspend, resume, cancel, terminate, delete, reindex", action.Verb)
	}
	var err error
	j.Selection, err = queries.Of(e).Select(filter, needs)
	return j, err
}

// fixTarget gives a move the number of its version, so that a deployment meanwhile does not change where it leads.
func (j *Job) fixTarget(e *engine.Engine, process string) error {
	if process == "" {
		return errkind.Invalid.Errorf("the filter of a move must name the process, because each has its own versions")
	}
	target, err := e.Catalog.Version(process, j.action.To)
	if err == nil {
		j.action.To = target.Number
	}
	return err
}

// Apply carries out the action on those of some instances that are still selected. It returns an outcome for each of
// them, in their order. After an error it may have changed any of them.
func (j *Job) Apply(ctx context.Context, instances []string) ([]api.BulkOutcome, error) {
	if len(instances) > api.MaxBulk {
		return nil, errkind.Invalid.Errorf("there are %d instances, but one request takes at most %d", len(instances), api.MaxBulk)
	}
	outcomes := make([]api.BulkOutcome, len(instances))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for i, instance := range instances {
		group.Go(func() error {
			outcome, err := j.applyTo(ctx, instance)
			if err != nil {
				outcome = api.BulkOutcome{Status: api.Failed, Reason: err.Error()}
			}
			outcome.Instance = instance
			outcomes[i] = outcome
			if errors.Is(err, errkind.Closed) {
				return err
			}
			return ctx.Err()
		})
	}
	return outcomes, group.Wait()
}

func (j *Job) applyTo(ctx context.Context, instance string) (api.BulkOutcome, error) {
	unchanged := api.BulkOutcome{Status: api.Unchanged}
	id, err := records.ParseInstanceID(instance)
	if err != nil {
		return unchanged, err
	}
	if selected, err := j.Has(ctx, id); !selected {
		return unchanged, err
	}
	outcome, err := j.carryOut(revision.With(ctx, revision.Seen(j.Revisions[instance])), instance)
	if j.wasOvertaken(ctx, id, err) {
		return unchanged, nil
	}
	return outcome, err
}

// wasOvertaken tells whether a command was refused because its instance has changed since it was selected. That happens to
// a sub-process which ends with its parent, and when two operators give the same command.
func (j *Job) wasOvertaken(ctx context.Context, id ident.ID, refusal error) bool {
	if !errors.Is(refusal, errkind.State) && !errors.Is(refusal, errkind.NotFound) {
		return false
	}
	selected, err := j.Has(ctx, id)
	return err == nil && !selected
}

func (j *Job) carryOut(ctx context.Context, instance string) (api.BulkOutcome, error) {
	switch {
	case j.action.Verb == Move:
		return j.move(ctx, instance)
	case j.action.DryRun:
		return api.BulkOutcome{Status: api.Ready}, nil
	}
	return api.BulkOutcome{Status: api.Done}, j.command(ctx, instance, j.by)
}

func (j *Job) move(ctx context.Context, instance string) (api.BulkOutcome, error) {
	report, err := j.operator.Move(ctx, instance, j.action.To, j.action.Plan, j.action.DryRun, j.by)
	return api.OutcomeOfMove(instance, report), err
}
