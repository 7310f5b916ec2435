package engine

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine/addresses"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/limit/memory"
	"github.com/bpelrun/bpelrun/internal/partner"
)

// attempt is one try at a call for whose answer a frame waits. It implements partner.Memory.
type attempt struct {
	runner   *runner
	outgoing outgoing
	request  *partner.Request
	partner  partner.Func
	ctx      context.Context
	abandon  func()

	// The call's message is reserved twice: in the pool of all calls, and in what its partner may have of that.
	messageMemory, partnersPart memory.Reservation
	answerMemory                memory.Reservation

	local localReply
}

func (tx *Transaction) newAttempt(call *kernel.Call) *attempt {
	e := tx.engine
	origin, _ := tx.originOf(call)
	book := e.addresses.Book()
	described, links := tx.describe(call), book.Of(origin)
	a := &attempt{runner: tx.runner, outgoing: tx.outgoing(call)}
	a.ctx, a.abandon = context.WithCancel(e.ctx)
	a.request = &partner.Request{
		Call: described, Process: origin.Process, ProcessName: origin.DisplayName(), Identity: origin.Name,
		Instance: tx.id.String(), IdempotencyKey: tx.idempotencyKey(call),
		Settings: links.Calls(described.Link), SharedClient: book.Calls[""].Client,
		Allowed: links.Allows, Trace: call.Trace, Memory: a, SupplyAction: !origin.HasFirstEdition(),
	}
	if err := a.findPartner(tx, call, links); err != nil {
		a.partner = func(_ context.Context, _ *partner.Request, done func(message.Answer, error)) {
			done(message.Answer{}, unreachable{partner.Permanent(err)})
		}
	}
	return a
}

// idempotencyKey stays the same for as long as the partner has not answered the call.
func (tx *Transaction) idempotencyKey(call *kernel.Call) string {
	key := records.PartID(tx.id, call.ID)
	if call.Refusals > 0 {
		key += "-" + strconv.Itoa(call.Refusals)
	}
	return key
}

// findPartner finds the call's address, and who carries it out.
func (a *attempt) findPartner(tx *Transaction, call *kernel.Call, links addresses.Links) error {
	link := a.request.Link
	address, isLocal, err := links.Partner(link, call.Address)
	if err != nil {
		return err
	}
	a.request.Address = address
	if isLocal {
		nesting, err := tx.nestingOf(call)
		a.partner = localCall{attempt: a, relay: tx.relayFor(call.ID), nesting: nesting}.send
		return err
	}
	if call.Address != "" {
		getsCredentials, err := links.CheckAssigned(link, address)
		if err != nil {
			return err
		}
		if !getsCredentials {
			a.request.DropCredentials()
		}
	}
	a.partner, err = links.Caller(address)
	return err
}

// run is called on the goroutine of the strand that made the call.
func (a *attempt) run(strand context.Context) {
	stopFollowing := context.AfterFunc(strand, a.abandon)
	defer stopFollowing()
	began := time.Now()
	done := func(answer message.Answer, err error) {
		a.messageMemory.Release()
		a.partnersPart.Release()
		a.report(answer, err, time.Since(began))
		a.answerMemory.Release()
		a.abandon()
	}
	if err := a.readBody(); err != nil {
		done(message.Answer{}, storeFailure{err})
		return
	}
	a.partner(a.ctx, a.request, done)
}

func (a *attempt) readBody() error {
	// Small calls take no reservation, or a slow partner could use up their share and delay the calls to all others.
	if a.outgoing.small == nil {
		if err := a.reserveMessage(); err != nil {
			return err
		}
	}
	call, err := a.outgoing.read(a.runner.engine)
	if err == nil {
		a.request.Body = call.Body
	}
	return err
}

func (a *attempt) reserveMessage() (err error) {
	pools, bytes := a.runner.engine.Memory, a.outgoing.footprint
	a.partnersPart, err = pools.ReserveForPartner(a.ctx, a.request.Identity+"/"+a.request.Link.Name, bytes)
	if err == nil {
		a.messageMemory, err = pools.Calls.Reserve(a.ctx, bytes)
	}
	return err
}

// Printed lets go of the call's tree, which is many times as large as its text, while the partner takes its time.
func (a *attempt) Printed(bytes int) {
	a.request.Body = nil
	a.messageMemory.Shrink(bytes)
	a.partnersPart.Shrink(bytes)
}

func (a *attempt) Texts() *memory.Pool { return a.runner.engine.Memory.Texts }

func (a *attempt) AdmitAnswer(text []byte, isXML bool) error {
	pools := a.runner.engine.Memory
	size, err := pools.Measure(text, isXML)
	if err != nil {
		return err
	}
	a.answerMemory.Release()
	a.answerMemory, err = pools.Messages.Reserve(a.ctx, size)
	return err
}

// report gives the instance the outcome, unless the call has been abandoned.
func (a *attempt) report(answer message.Answer, err error, took time.Duration) {
	e := a.runner.engine
	if a.ctx.Err() != nil {
		return
	}
	if tooDeep := e.CheckDepth(answer.Body); tooDeep != nil && !addresses.IsLocal(a.request.Address) {
		err = partner.Permanent(fmt.Errorf("its answer is refused: %w", tooDeep))
	}
	e.countCall(a.request, answer, err, took)
	local := a.local // The input must not keep the whole attempt, with its message, in memory.
	a.runner.concludeCall(a.outgoing.id, a.answerMemory.Move(), func(tx *Transaction, call *kernel.Call) kernel.Turn {
		switch {
		case err != nil && tx.in.SentByOtherNode(call):
			return kernel.Turn{} // That node may yet succeed.
		case err != nil:
			return tx.callFailed(call, err)
		case local.process != "":
			return local.settle(tx, call, answer)
		}
		return tx.callAnswered(call, answer)
	})
}
