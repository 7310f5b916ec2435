package queries

import (
	"context"

	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/instances"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
)

// OutputShape returns the shape of an open task's output. With a worker, it fails unless the task is offered to them.
func (r Reader) OutputShape(ctx context.Context, w *instances.Worker, id string) (payload.Shape, error) {
	t, err := r.openTask(ctx, id)
	if err != nil {
		return payload.Shape{}, err
	}
	if !t.isFor(w) {
		return payload.Shape{}, errkind.Forbidden.Errorf("the task is not for %q", w.Name)
	}
	return t.outline().Output, nil
}

// VariableShape returns the shape of the values that a variable can be set to.
func (r Reader) VariableShape(ctx context.Context, ref instances.VariableRef) (shape payload.Shape, err error) {
	err = r.inspect(ctx, ref.Instance, func(in instances.Copy) error {
		if in.Flaw != nil {
			return errkind.State.Errorf("instance %s cannot be read: %v", in.ID, in.Flaw)
		}
		variable, err := instances.FindVariable(in.Instance, in.Deployed, kernel.Strand(ref.Handler), ref.Name)
		if err != nil {
			return err
		}
		found, set := in.Deployed.Program.Assignable(in.Instance, variable.Frame, ref.Name)
		if set == nil {
			return errkind.Invalid.Errorf("%s cannot be set", ref.Name)
		}
		shape = found
		return nil
	})
	return shape, err
}
