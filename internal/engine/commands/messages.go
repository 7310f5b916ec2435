package commands

import (
	"context"
	"errors"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/engine/revision"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/store"
)

// Resend gives a dead letter to the router as a new message, in the commit that deletes it.
func (o Operator) Resend(ctx context.Context, id, by string) (engine.Receipt, error) {
	l, err := o.engine.Records.FindLetter(ctx, id)
	if err != nil {
		return engine.Receipt{}, err
	}
	if err := checkMessageSeen(revision.In(ctx), l.Letter); err != nil {
		return engine.Receipt{}, err
	}
	if l.DeadReason == "" {
		return engine.Receipt{}, errkind.State.Errorf("message %s is still held, and is received as soon as an activity waits for it", id)
	}
	link, operation := outline.SplitPort(l.Message.Port)
	endpoint, err := o.engine.Catalog.Endpoint(o.engine.Catalog.LastingName(l.Message.Process), link, operation)
	if err != nil {
		return engine.Receipt{}, errkind.State.Errorf("the message cannot be sent again: %v", err)
	}
	return o.engine.RouteAgain(ctx, l, endpoint, by)
}

// Drop deletes a held message or a dead letter. A caller who waits gets a fault.
func (o Operator) Drop(ctx context.Context, id, by string) error {
	l, err := o.engine.Records.FindLetter(ctx, id)
	if err != nil {
		return err
	}
	if err := checkMessageSeen(revision.In(ctx), l.Letter); err != nil {
		return err
	}
	fault := message.EngineFault("messageDropped", "an operator dropped the request")
	if l.Table == kernel.HeldEnvelopes {
		return o.dropHeld(ctx, l, fault, by)
	}
	err = o.engine.DeleteLetter(ctx, l, fault)
	if errors.Is(err, store.ErrConflict) {
		return o.Drop(ctx, id, by)
	}
	return err
}

func (o Operator) dropHeld(ctx context.Context, l records.Letter, fault *message.Fault, by string) error {
	return o.run(ctx, l.Holder, engine.AlsoInQuarantine, func(tx *engine.Transaction) (kernel.Turn, error) {
		in := tx.Instance()
		m := in.Unhold(l.Message.ID)
		if m == nil {
			return kernel.Turn{}, records.NoLetter(l.Message.ID.String())
		}
		in.Refuse(m, fault)
		tx.RecordCommand(in.Root, "drop "+m.Port, by)
		return kernel.Turn{}, nil
	})
}
