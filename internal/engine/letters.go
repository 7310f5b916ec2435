package engine

import (
	"context"
	"errors"
	"strings"

	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/store"
)

// A message that no instance has is parked until one claims its key, or is a dead letter.

func (d *delivery) park() {
	e, m := d.engine, d.message
	var b store.Batch
	if d.origin == fromOutside {
		if err := e.parking.usePermit(e, &b); err != nil {
			d.fail(err)
			return
		}
	}
	d.lookup.Park(&b, m.ID.Key())
	d.catalog.Guard(&b)
	b.Put(records.Parked, m.ID.Key(), codec.Encode(kernel.Letter{Message: m, Since: kernel.At(e.clock.Now()), Trace: d.trace}))
	receipt := d.acceptIn(&b, Receipt{Held: true})
	_, err := e.Records.Commit(e.ctx, &b)
	if errors.Is(err, store.ErrConflict) {
		e.parking.checkRound(e)
	} else if !e.stillWanted(m, ident.ID{}) {
		e.dropRequest(m.ID)
	}
	d.committed(receipt, err)
}

// whyLate says why no instance will take a message.
func (d *delivery) whyLate() string {
	if len(d.message.Keys) == 0 {
		return "no deployed version can take it"
	}
	why := "the instance that had " + strings.Join(records.KeyNames(d.message.Keys), " and ") + " has ended"
	if d.fate != "" && !d.lookup.Reused() {
		why += " (" + d.fate + ")"
	}
	return why
}

// tooLate is the answer to a request whose instance has ended.
func tooLate(why string) *message.Fault { return message.EngineFault("instanceEnded", why) }

// messageRefused is the answer to a request that was accepted, and that its instance cannot take.
func messageRefused(why error) *message.Fault {
	return message.EngineFault("messageRefused", why.Error())
}

// giveUp deals with a message that no instance will take.
func (d *delivery) giveUp(fault *message.Fault) {
	var b store.Batch
	d.lookup.Guard(&b)
	d.catalog.Guard(&b)
	receipt := d.acceptIn(&b, Receipt{Held: true, Dead: true})
	d.committed(receipt, d.engine.commitGivenUp(d.engine.ctx, &b, d.message, fault))
}

// commitGivenUp commits a batch in which a request gets a fault, and any other message becomes a dead letter.
func (e *Engine) commitGivenUp(ctx context.Context, b *store.Batch, m *kernel.Message, fault *message.Fault) error {
	if m.Caller != kernel.NoCaller {
		return e.commitWithFault(ctx, b, m, fault)
	}
	e.putDeadLetter(b, m, fault.Reason, ident.ID{})
	_, err := e.Records.Commit(ctx, b)
	if err == nil {
		e.log.Warn("a message became a dead letter", "message", m.ID.String(), "process", m.Process, "detail", fault.Reason)
	}
	return err
}

// commitWithFault commits a batch, after which the caller of a message gets a fault, if it has a caller.
func (e *Engine) commitWithFault(ctx context.Context, b *store.Batch, m *kernel.Message, fault *message.Fault) error {
	answer := message.Answer{Fault: fault}
	e.keepAnswer(b, kernel.Reply{Message: m.ID, Caller: m.Caller, Answer: answer})
	_, err := e.Records.Commit(ctx, b)
	if err == nil {
		e.callers.answer(m.ID, &answer, nil)
	}
	return err
}

func (e *Engine) putDeadLetter(b *store.Batch, m *kernel.Message, why string, holder ident.ID) {
	letter := kernel.Letter{Message: m, Since: kernel.At(e.clock.Now()), DeadReason: why, Holder: holder}
	b.Put(records.DeadLetters, m.ID.Key(), codec.Encode(letter))
}

// removalOf returns a batch that deletes a parked message or a dead letter. Keys under which nothing else waits are forgotten.
func (e *Engine) removalOf(ctx context.Context, l records.Letter) (*store.Batch, error) {
	var b store.Batch
	l.Take(&b)
	return &b, e.Records.TidyKeys(ctx, &b, l.Message.Keys, map[string]bool{l.Message.ID.Key(): true})
}

// GiveUpParked answers a parked request with a fault, and makes any other parked message a dead letter.
func (e *Engine) GiveUpParked(ctx context.Context, l records.Letter, fault *message.Fault) error {
	b, err := e.removalOf(ctx, l)
	if err != nil {
		return err
	}
	return e.commitGivenUp(ctx, b, l.Message, fault)
}

// DeleteLetter deletes a parked message or a dead letter. A caller who waits for it gets the fault.
func (e *Engine) DeleteLetter(ctx context.Context, l records.Letter, fault *message.Fault) error {
	b, err := e.removalOf(ctx, l)
	if err != nil {
		return err
	}
	return e.commitWithFault(ctx, b, l.Message, fault)
}

// RouteAgain gives a dead letter to the router as a new message for an endpoint, in the commit that deletes it.
func (e *Engine) RouteAgain(ctx context.Context, l records.Letter, p *catalog.Endpoint, by string) (Receipt, error) {
	if err := e.CheckUnpaused(); err != nil {
		return Receipt{}, err
	}
	d := e.newDelivery(p, l.Message.Body, fromOperator)
	d.message.Version = l.Message.Version
	d.message.JSON = l.Message.JSON
	d.message.ActedFor = l.Message.ActedFor
	d.resent = &l
	d.user = by
	if err := d.findKeys(); err != nil {
		return Receipt{}, err
	}
	return await(ctx, e, func(done func(Receipt, error)) (abandon func()) {
		d.done = done
		d.start()
		return nil
	})
}
