package engine

import (
	"context"
	"errors"

	"github.com/bpelrun/bpelrun/internal/engine/addresses"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/partner"
)

// localCall calls a process of this engine, exactly once: a repeat is known by its idempotency key.
type localCall struct {
	attempt *attempt
	relay   func(notice)
	nesting nesting
}

// localReply is what the instance needs to know of a localCall to take its answer.
type localReply struct {
	process, port string
	// stored is the request whose answer is too large to wait in memory. The transaction that takes it reads it from the store.
	stored ident.ID
}

// send is a partner.Func.
func (c localCall) send(ctx context.Context, r *partner.Request, done func(message.Answer, error)) {
	a := c.attempt
	e := a.runner.engine
	d, err := e.localDelivery(r.Address, r.Call, r.Body)
	if err != nil {
		done(message.Answer{}, partner.Permanent(err))
		return
	}
	// The body is the delivery's from here on. Calls that nest would deadlock if each kept its memory until its answer.
	r.Body = nil
	d.reserved = a.messageMemory.Move()
	a.partnersPart.Release()
	d.idempotency.key = records.InternalKey(r.IdempotencyKey)
	d.trace = r.Trace
	d.nesting = c.nesting
	d.sender = a.runner.id
	asked := d.endpoint
	leave, isOpen := d.reportTo(r.Operation, c.relay, func(outcome Outcome, err error) {
		replier := asked.Load()
		a.local = localReply{process: replier.Version.Name, port: replier.Port}
		done(c.answerOf(outcome, err))
	})
	if isOpen {
		d.start()
	}
	if leave != nil {
		context.AfterFunc(ctx, leave)
	}
}

func (c localCall) answerOf(outcome Outcome, err error) (message.Answer, error) {
	switch {
	case errors.Is(err, errkind.Invalid), errors.Is(err, errkind.NotFound):
		return message.Answer{}, partner.Permanent(err)
	case errors.Is(err, errkind.Limit): // The instance is full, as a partner may be busy.
		return message.Answer{}, err
	case err != nil:
		return message.Answer{}, storeFailure{err}
	case outcome.Answer == nil:
		return message.Answer{}, nil
	case !c.attempt.runner.engine.Memory.Messages.IsSmall(outcome.Answer.Body.Size()):
		c.attempt.local.stored = outcome.request
		return message.Answer{}, nil
	}
	return *outcome.Answer, nil
}

// settle gives a call the answer of a process of this engine. A reply with other parts than the caller expects is a failure.
func (l localReply) settle(tx *Transaction, call *kernel.Call, answer message.Answer) kernel.Turn {
	var err error
	if !l.stored.IsZero() {
		answer, err = tx.engine.readAnswer(l.stored)
		if err != nil {
			return tx.callFailed(call, storeFailure{err})
		}
		tx.err = tx.grow(answer.Body.Size())
		if tx.err != nil {
			return kernel.Turn{}
		}
	}
	replier := tx.engine.Catalog.Current().EndpointIn(l.process, answer.Version, l.port)
	if replier != nil && answer.Fault == nil {
		answer.Body, err = replier.ReadReply(answer.Body, tx.describe(call).Operation.Output)
	}
	if err != nil {
		return tx.callFailed(call, partner.Permanent(err))
	}
	if call.Nested && answer.Fault == nil {
		key := idempotency{key: records.InternalKey(tx.idempotencyKey(call))}
		receipt, _, _ := key.find(tx.engine) // If it cannot be read, the history only lacks a link.
		tx.in.Answerer = receipt.Instance
	}
	return tx.callAnswered(call, answer)
}

// localDelivery makes a delivery of a call to a local address.
func (e *Engine) localDelivery(address string, call *outline.Call, body message.Body) (*delivery, error) {
	to := addresses.ParseLocal(address)
	endpoint, err := e.addresses.Book().Endpoint(to, call)
	if err != nil {
		return nil, err
	}
	d := e.newDelivery(endpoint, body, fromProcess)
	if to.Version != 0 {
		d.pinned = endpoint.Version
	}
	var rivals []Rival
	for _, p := range endpoint.Rivals {
		rivals = append(rivals, rivalWith(p, body))
	}
	return d, d.findKeysOrRivals(rivals, nil)
}
