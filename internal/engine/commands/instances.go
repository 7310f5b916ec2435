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
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
)

// Suspend stops an instance from taking steps. Messages, answers and alarms wait until it is resumed.
func (o Operator) Suspend(ctx context.Context, instance, by string) error {
	return o.order(ctx, instance, kernel.Suspend, by)
}

// Resume undoes Suspend.
func (o Operator) Resume(ctx context.Context, instance, by string) error {
	return o.order(ctx, instance, kernel.Proceed, by)
}

// Terminate ends an instance as exit does: no handler runs.
func (o Operator) Terminate(ctx context.Context, instance, by string) error {
	return o.order(ctx, instance, kernel.Terminate, by)
}

// Cancel ends an instance in an orderly way: what runs is terminated, and what has completed is compensated. It returns
// once that has begun, and the instance stays running until its handlers have done. A suspended instance is resumed.
// To cancel an instance again changes nothing.
func (o Operator) Cancel(ctx context.Context, instance, by string) error {
	id, err := records.ParseInstanceID(instance)
	if err != nil {
		return err
	}
	return o.run(ctx, id, engine.ReachOf(kernel.Cancel), func(tx *engine.Transaction) (kernel.Turn, error) {
		if err := checkInstanceSeen(revision.In(ctx), tx.Instance().Head); err != nil {
			return kernel.Turn{}, err
		}
		if tx.Instance().Status == kernel.Cancelled {
			return kernel.Turn{}, nil
		}
		refusal := cmp.Or(engine.CheckRunning(tx.Instance()), tx.CheckObeys(kernel.Cancel))
		if refusal == nil {
			tx.Obey(kernel.Cancel, by)
		}
		return kernel.Turn{}, refusal
	})
}

func (o Operator) order(ctx context.Context, instance string, verb kernel.Verb, by string) error {
	return o.changeRunning(ctx, instance, engine.ReachOf(verb), func(tx *engine.Transaction) error {
		if err := checkInstanceSeen(revision.In(ctx), tx.Instance().Head); err != nil {
			return err
		}
		tx.Obey(verb, by)
		return nil
	})
}

// Reindex gives a running instance the values of the searches that its process has now. Every commit does that, so the
// command itself has nothing to change.
func (o Operator) Reindex(ctx context.Context, instance, _ string) error {
	return o.changeRunning(ctx, instance, engine.InTurn, func(*engine.Transaction) error { return nil })
}

// Delete deletes an instance that has ended, with its history. Its keys are then as if they had never been used.
func (o Operator) Delete(ctx context.Context, instance string) error {
	id, err := records.ParseInstanceID(instance)
	if err != nil {
		return err
	}
	if err := o.checkSeenEnded(ctx, id); err != nil {
		return err
	}
	return o.engine.Retention.DeleteInstance(ctx, id)
}

// checkSeenEnded needs no transaction, because the revision of an instance that has ended never changes.
func (o Operator) checkSeenEnded(ctx context.Context, id ident.ID) error {
	seen := revision.In(ctx)
	if seen == "" {
		return nil
	}
	head, err := o.engine.Loader.Head(ctx, id)
	if err != nil {
		return err
	}
	if head.Status == kernel.Running {
		return errkind.State.Errorf("instance %s has not ended; terminate it first", id)
	}
	return checkInstanceSeen(seen, head.Head)
}

// SetVariable replaces a variable's value with one that is valid for its type. A call that is already in the outbox
// keeps the message that it had.
func (o Operator) SetVariable(ctx context.Context, ref instances.VariableRef, by string, value payload.Reader) error {
	return o.changeRunning(ctx, ref.Instance, engine.InTurn, func(tx *engine.Transaction) error {
		in := tx.Instance()
		variable, notFound := instances.FindVariable(in, tx.Version(), kernel.Strand(ref.Handler), ref.Name)
		if notFound != nil && ref.Handler != 0 {
			return notFound
		}
		if err := checkVariableSeen(revision.In(ctx), tx, ref.Name, variable); err != nil {
			return err
		}
		frame := cmp.Or(variable.Frame, in.Root) // A language that declares no variables makes new ones there.
		shape, set := tx.Version().Program.Assignable(in, frame, ref.Name)
		if set == nil {
			return cmp.Or(notFound, errkind.Invalid.Errorf("%s cannot be set", ref.Name))
		}
		body, err := o.readValid(shape, value)
		if err != nil {
			return errkind.Invalid.Errorf("the value is wrong, and %s keeps the one it had: %v", ref.Name, err)
		}
		set(body)
		tx.RecordCommand(frame, "set "+ref.Name, by)
		in.AddNote(kernel.Operated, describeChange(variable.JSON, string(shape.JSON(body))))
		return nil
	})
}
