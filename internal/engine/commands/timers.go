package commands

import (
	"context"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/engine/revision"
	"github.com/bpelrun/bpelrun/internal/kernel"
)

func noTimer(id string) error {
	return errkind.NotFound.Errorf("there is no timer %q; it may have fired, or its activity may have ended", id)
}

// SetTimer changes when a timer is due. A time that is zero or has passed fires it now, or in a suspended instance as
// soon as that is resumed. The timer keeps its id until it fires.
func (o Operator) SetTimer(ctx context.Context, id string, due time.Time, by string) error {
	instance, number, valid := records.ParsePartID[kernel.TimerID](id)
	if !valid {
		return noTimer(id)
	}
	return o.run(ctx, instance, engine.InTurn, func(tx *engine.Transaction) (kernel.Turn, error) {
		in := tx.Instance()
		timer := in.Timer(number)
		if timer == nil {
			return kernel.Turn{}, noTimer(id)
		}
		if err := checkTimerSeen(revision.In(ctx), timer); err != nil {
			return kernel.Turn{}, err
		}
		was := timer.Due.Time().Format(time.RFC3339)
		in.Reschedule(timer, due)
		if due.After(in.Now) {
			tx.RecordCommand(timer.Frame, "move timer from "+was+" to "+timer.Due.Time().Format(time.RFC3339), by)
			return kernel.Turn{}, nil
		}
		tx.RecordCommand(timer.Frame, "fire timer due "+was, by)
		if in.Suspended {
			return kernel.Turn{}, nil
		}
		return in.FireTimer(timer), nil
	})
}
