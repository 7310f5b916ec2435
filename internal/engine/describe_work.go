package engine

import (
	"reflect"
	"runtime"
	"strings"

	"github.com/bpelrun/bpelrun/internal/kernel/fingerprint"
	"github.com/bpelrun/bpelrun/store"
)

// Subject says what a function that is yet to be called will do. While one without a Subject is in flight, the state has
// no fingerprint, so leaving it out costs an explorer time and never a finding.
type Subject interface{ Describe(*fingerprint.Writer) }

// Label is a Subject for work that a text says all about.
type Label string

// Describe implements Subject.
func (l Label) Describe(w *fingerprint.Writer) { w.Text("label", string(l)) }

func describeSubject(w *fingerprint.Writer, subject Subject) {
	if subject == nil {
		w.Unknown()
	} else {
		subject.Describe(w)
	}
}

// Describe stands for the runner's next transaction.
func (r *runner) Describe(w *fingerprint.Writer) { w.Text("run", r.id.Key()) }

// beginningOfPass is the timer of the agenda.
const beginningOfPass Label = "begin a pass"

// passAfter is a pass over the agenda.
type passAfter store.Wakeup

func (p passAfter) Describe(w *fingerprint.Writer) {
	w.Text("pass", p.Key)
	w.Number(p.At.UnixMicro())
}

func (i *input) describe(w *fingerprint.Writer) {
	w.Flags(i.once, i.wakeup != nil, i.commandRefusal != nil)
	w.Number(int64(i.reach))
	w.Error(i.refusal)
	if i.commandRefusal != nil {
		w.Error(*i.commandRefusal)
	}
	if i.wakeup != nil {
		passAfter(*i.wakeup).Describe(w)
	} else {
		describeSubject(w, i.subject)
	}
}

// describeApplied is describe for an input that only waits for its commit. Of a message that has been accepted, no more
// is used by then than its receipt and who is to hear of it.
func (i *input) describeApplied(w *fingerprint.Writer) {
	o, isOffer := i.subject.(*offer)
	if !isOffer || o.answer.receipt == nil || o.delivery.cause == "" {
		i.describe(w)
		return
	}
	w.Text("accepted", string(o.delivery.cause))
	w.Flags(o.answer.receipt.Held)
}

func (o *offer) Describe(w *fingerprint.Writer) {
	w.Text("offer", o.answer.fate)
	fingerprint.Value(w, o.action)
	fingerprint.Value(w, o.answer.receipt)
	fingerprint.Value(w, o.answer.declined)
	w.Flags(o.answer.repeat)
	w.Error(o.answer.refusal)
	w.Error(o.answer.misfit)
	o.delivery.describe(w)
}

func (c *creation) Describe(w *fingerprint.Writer) {
	if c.broken != nil {
		w.Unknown()
	}
	w.Text("create")
	fingerprint.Value(w, c.receipt)
	c.delivery.describe(w)
}

// nextMove is the task of a delivery.
type nextMove struct {
	delivery *delivery
	move     func()
}

// Describe knows a method of the delivery by its name. A closure may hold anything.
func (n nextMove) Describe(w *fingerprint.Writer) {
	const methodValueSuffix = "-fm"
	name := runtime.FuncForPC(reflect.ValueOf(n.move).Pointer()).Name()
	if !strings.HasSuffix(name, methodValueSuffix) {
		w.Unknown()
	}
	w.Text(name)
	n.delivery.describe(w)
}

// describe knows who hears the outcome by the cause of a message from outside, and by the key of one from a process.
func (d *delivery) describe(w *fingerprint.Writer) {
	hasKnownSender := d.cause != "" || (d.origin != fromOutside && d.idempotency.key != "")
	if !hasKnownSender || d.contest != nil || d.resent != nil || d.target != nil {
		w.Unknown()
		return
	}
	w.Text(string(d.cause), d.user, d.fate)
	w.Number(int64(d.origin))
	w.Number(int64(d.nesting.depth))
	w.Flags(d.catalog == d.engine.Catalog.Current(), d.pinned != nil)
	w.Error(d.misfit)
	fingerprint.Value(w, d.message)
	fingerprint.Value(w, d.idempotency)
	fingerprint.Value(w, d.search)
	fingerprint.Value(w, d.lookup)
	if d.lookup != nil {
		var reliedOn store.Batch
		d.lookup.Guard(&reliedOn)
		if d.scheduled != nil {
			d.scheduled.Guard(&reliedOn)
		}
		d.engine.describeOutdated(w, &reliedOn)
	}
}

// Describe stands for the start of the attempt.
func (a *attempt) Describe(w *fingerprint.Writer) {
	w.Text("call", a.request.IdempotencyKey, a.request.String(), a.request.Address)
	w.Flags(a.ctx.Err() != nil, a.outgoing.small != nil)
	if a.outgoing.small != nil {
		fingerprint.Value(w, a.outgoing.small.Body)
	}
}
