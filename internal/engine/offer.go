package engine

import (
	"cmp"
	"errors"

	"github.com/bpelrun/bpelrun/correlation"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
)

// offer is the input that asks one instance to take a message.
type offer struct {
	delivery *delivery
	action   correlation.Action
	answer   offerAnswer
}

// offerAnswer is what came of an offer. If nothing else is set, the instance has declined.
type offerAnswer struct {
	receipt *Receipt // The instance has taken the message, or holds it.
	repeat  bool     // The same transaction has accepted a repeat of the message.
	refusal error    // A limit is reached, or the message is meant for another version.

	declined correlation.Declined
	misfit   error
	fate     string
}

func (d *delivery) offer(decision correlation.Decision) {
	o := &offer{delivery: d, action: decision.Action}
	i := &input{apply: o.apply, done: o.done, subject: o, once: true, reach: AlsoInQuarantine}
	d.engine.enqueue(ident.FromKey(decision.Instance), nil, nil, i).runHere()
}

// apply lets the instance take the message, hold it, decline it or refuse it.
func (o *offer) apply(tx *Transaction) (turn kernel.Turn) {
	d := o.delivery
	if tx.accepted[d.identity()] {
		o.answer.repeat = true
		return turn
	}
	if d.target != nil && tx.in.Process != d.message.Process {
		return turn
	}
	if tx.in.Status != kernel.Running {
		o.decline(tx, d.message, 0)
		return turn
	}
	m, misfit := d.catalog.ReadFor(d.message, tx.version)
	if misfit != nil {
		o.declineMisfit(tx, misfit)
		return turn
	}
	takes := tx.in.Takes(m)
	if !takes && o.declines(tx, m) {
		return turn
	}
	o.answer.refusal = tx.mayAccept(m, takes, d.origin == fromOutside)
	if d.target != nil {
		o.answer.refusal = cmp.Or(d.target.checkTaker(tx), o.answer.refusal)
	}
	if o.answer.refusal != nil {
		return turn
	}
	own := *m // The delivery keeps its own as it is, in case the commit is refused.
	tx.matchReply(&own)
	if takes {
		turn, _ = tx.in.Deliver(&own)
	} else {
		tx.hold(&own)
	}
	o.answer.receipt = new(tx.accept(d, !takes || tx.in.Suspended))
	return turn
}

// declines declines a message that no route takes, unless the instance is to hold it.
func (o *offer) declines(tx *Transaction, m *kernel.Message) bool {
	claim := tx.claimTo(m)
	if o.action == correlation.Hold || (o.action == correlation.OfferOrHold && claim > 0) {
		return false
	}
	o.decline(tx, m, claim)
	return true
}

func (o *offer) decline(tx *Transaction, m *kernel.Message, claim int) {
	late := claim == 0 && o.delivery.lookup.First(tx.id.Key()) && tx.couldTake(m)
	o.answer.declined = correlation.Declined{Claim: claim, Late: late, Running: tx.in.Status == kernel.Running}
	if !late {
		return
	}
	o.answer.fate = tx.id.String() + " " + string(tx.in.Status)
	if tx.in.Fault != nil {
		o.answer.fate += " with " + tx.in.Fault.Error()
	}
}

// declineMisfit notes that the instance cannot read the message, if by another version's keys it is the one that was meant.
func (o *offer) declineMisfit(tx *Transaction, misfit error) {
	m := o.delivery.message
	switch {
	case tx.claimTo(m) > 0:
		o.answer.declined.Misfit = true
	case tx.in.Takes(m):
		o.answer.declined.OpenMisfit = true
	default:
		return
	}
	o.answer.misfit = errkind.Invalid.Errorf("%v; instance %s runs that version", misfit, tx.id)
}

// done follows the instance's commit. An instance that has been deleted has declined.
func (o *offer) done(err error) {
	d, answer := o.delivery, o.answer
	switch {
	case answer.receipt != nil:
		d.committed(*answer.receipt, err)
	case err != nil && !errors.Is(err, errkind.NotFound):
		d.committed(Receipt{}, err)
	case answer.refusal != nil:
		d.goOn(func() { d.reject(answer.refusal) })
	case answer.repeat:
		d.goOn(d.lookUp)
	default:
		d.noteDeclined(answer)
		d.goOn(d.move)
	}
}

func (d *delivery) noteDeclined(answer offerAnswer) {
	d.wasDeclined = true
	d.search = d.search.After(answer.declined)
	d.fate = cmp.Or(answer.fate, d.fate)
	if d.misfit == nil || answer.declined.Misfit {
		d.misfit = answer.misfit
	}
}

// matchReply makes a message a request or a one-way message, as the version of the instance that takes it has the operation.
func (tx *Transaction) matchReply(m *kernel.Message) {
	p := tx.version.Endpoint(m.Port)
	switch {
	case p == nil:
	case p.Operation.OneWay && m.Caller != kernel.NoCaller:
		tx.in.Acknowledge(m)
	case !p.Operation.OneWay && m.Caller == kernel.NoCaller:
		m.Caller = kernel.KeyedCaller // The reply is stored, and nobody asks for it.
	}
}
