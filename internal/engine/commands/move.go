package commands

import (
	"context"
	"errors"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/engine/revision"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/internal/lang/move"
)

// Move moves a running instance to another version of its process, or with zero to the default one, in one commit.
//
// A move that is blocked is no error: the report has its questions and obstacles, and nothing has changed. For an instance
// that is on the version already, the report says that it has neither moved nor is blocked. A dry run reports what would
// block the move, and changes nothing.
func (o Operator) Move(ctx context.Context, instance string, to int, plan move.Plan, dryRun bool, by string) (move.Report, error) {
	id, err := records.ParseInstanceID(instance)
	if err != nil {
		return move.Report{}, err
	}
	order := engine.MoveOrder{To: to, Plan: plan, By: by, Previewed: revision.In(ctx)}
	if dryRun {
		return o.engine.PreviewMove(ctx, id, order)
	}
	var report move.Report
	err = o.engine.Await(ctx, func(done func(error)) {
		o.SubmitMove(id, order, func(r move.Report, err error) {
			report = r
			done(err)
		})
	})
	if err != nil {
		return move.Report{}, err
	}
	return report, nil
}

// SubmitMove is Move without the wait, and is never a dry run.
func (o Operator) SubmitMove(id ident.ID, order engine.MoveOrder, done func(move.Report, error)) {
	var report move.Report
	command := func(tx *engine.Transaction) (_ kernel.Turn, err error) {
		report, err = tx.Move(order)
		return kernel.Turn{}, err
	}
	// The command is urgent so that it also reaches an instance in a long loop, which may be the bug that is being fixed.
	o.engine.SubmitCommand(id, engine.Urgent, command, func(err error) {
		if err != nil && !errors.Is(err, engine.ErrMoveBlocked) {
			done(move.Report{}, err)
			return
		}
		done(report, nil)
	})
}
