package engine

import (
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"github.com/bpelrun/bpelrun/correlation"
	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/limit/memory"
	"github.com/bpelrun/bpelrun/store"
)

// delivery is a message on its way through the router. Package correlation decides each of its moves, and the delivery
// carries them out. Whatever it has relied on is checked by the commit, and if that has changed it starts again.
//
// A delivery that finds no place ends in one of two ways. If it fails, its sender gets an error and nothing is stored. If it
// is given up, a request gets a fault as its answer and any other message becomes a dead letter. To reject a message is to
// fail it if somebody waits for the outcome, and else to give it up.
type delivery struct {
	engine  *Engine
	message *kernel.Message
	origin  origin
	// endpoint is the one that the message is for. The caller shares it, to learn who has answered without keeping the message.
	// It is nil for a message that was routed before.
	endpoint *atomic.Pointer[catalog.Endpoint]
	contest  *contest // It is nil unless the endpoint has rivals.
	target   *Target  // It is nil unless the sender has said where the message must go.
	// done hears the outcome, once.
	done       func(Receipt, error)
	reserved   memory.Reservation // for the message, until it is committed or refused
	admittedAt time.Time          // It is set for a message from outside.

	sendersKey  string // the idempotency key as a sender from outside gave it
	idempotency idempotency
	digest      []byte
	trace       string
	user        string                  // who has sent or resent it, if that is known
	pinned      *catalog.Version        // the version to start, if that is not the default one
	resent      *records.Letter         // the dead letter that it replaces
	scheduled   *catalog.ScheduledStart // the start timer that has sent it
	nesting     nesting
	sender      ident.ID // the instance that has sent it, or zero
	cause       Label    // It tells an explorer who has sent it.

	// These are the state of its routing.
	catalog *catalog.Snapshot // by which it has its keys
	lookup  *correlation.Lookup
	search  correlation.Search
	misfit  error  // why the instance that it is for cannot read it
	fate    string // what became of the instance for which it is late
	// wasDeclined means that some instance has declined it since the last lookup.
	wasDeclined bool
}

// origin is where a delivery comes from.
type origin uint8

const (
	fromProcess     origin = iota
	fromOutside            // It counts against the limits.
	fromOperator           // It was a dead letter.
	fromEndedHolder        // An instance held it, and has ended.
	fromTimer              // It is a scheduledStart, which needs no router and deals with conflicts itself.
)

// newDelivery returns one whose message has no keys yet.
func (e *Engine) newDelivery(p *catalog.Endpoint, body message.Body, from origin) *delivery {
	m := &kernel.Message{ID: e.newID(), Process: p.Version.Name, Port: p.Port, Body: body}
	d := &delivery{engine: e, origin: from, message: m, endpoint: new(atomic.Pointer[catalog.Endpoint])}
	d.endpoint.Store(p)
	d.cause = e.config.Stepper.currentCause()
	return d
}

// findKeys gives the message its keys. It fails if no instance, new or old, could take the message.
func (d *delivery) findKeys() (err error) {
	d.catalog = d.engine.Catalog.Current()
	d.message.Keys, err = d.catalog.Keys(d.message, d.pinned)
	return err
}

func (d *delivery) start() { d.goOn(d.firstMove()) }

// startOnLentGoroutine returns once the message is in the inbox of an instance that is at work, or else after the first
// transaction or commit that it needs.
func (d *delivery) startOnLentGoroutine() {
	if !d.engine.runOnLentGoroutine(d.firstMove()) {
		d.fail(errkind.Closed)
	}
}

func (d *delivery) firstMove() func() {
	if d.isContested() {
		return d.openContest
	}
	return d.lookUp
}

// goOn takes the delivery's next move in a task of its own.
func (d *delivery) goOn(move func()) {
	var subject Subject
	if d.engine.config.Stepper != nil {
		subject = nextMove{d, move}
	}
	if !d.engine.spawnAbout(subject, move) {
		d.fail(errkind.Closed)
	}
}

// lookUp begins the search for the message's place, unless the message is a repeat.
func (d *delivery) lookUp() {
	e := d.engine
	if first, repeated, err := d.findRepeated(); repeated || err != nil {
		d.finish(first, err)
		return
	}
	if d.catalog != e.Catalog.Current() {
		// It was taken in for an earlier catalog, so if this one cannot correlate it, it becomes a dead letter.
		_ = d.findKeys()
	}
	lookup, err := e.Records.Index.Find(e.ctx, d.message.Keys)
	if err != nil {
		d.fail(err)
		return
	}
	d.lookup = lookup
	d.search = lookup.Search(d.startability())
	if d.catalog.RefusesUnknownKey(d.message) {
		d.search = d.search.WithoutParking()
	}
	d.misfit = nil
	d.fate = ""
	d.wasDeclined = false
	d.move()
}

// move carries out the router's next decision.
func (d *delivery) move() {
	if d.target != nil {
		d.moveToTarget()
		return
	}
	decision := d.search.Decide()
	if d.isContested() && !staysWithRival(decision.Action) {
		d.leaveRival()
		return
	}
	d.carryOut(decision)
}

func (d *delivery) carryOut(decision correlation.Decision) {
	switch decision.Action {
	case correlation.Offer, correlation.OfferOrHold, correlation.Hold:
		d.offer(decision)
	case correlation.LookAgain:
		d.lookUp()
	case correlation.Start:
		d.create()
	case correlation.Park:
		d.park()
	case correlation.DeadLetter:
		d.giveUp(tooLate(d.whyLate()))
	case correlation.RefuseMisfit:
		d.reject(d.misfit)
	case correlation.RefuseStart:
		d.refuseStart()
	case correlation.RefuseUnknownKey:
		d.refuseUnknownKey()
	}
}

func (d *delivery) startability() correlation.Startability {
	byDefault := d.catalog.Default(d.message.Process)
	switch {
	case d.pinnedIsRemoved():
		return correlation.StartRefused
	case d.catalog.Starts(d.message):
		return correlation.CanStart
	case byDefault == nil || byDefault.Program.Starts(d.message.Port):
		return correlation.StartRefused
	}
	return correlation.NeverStarts
}

func (d *delivery) pinnedIsRemoved() bool {
	return d.pinned != nil && !d.catalog.Has(d.pinned.Name, d.pinned.Number)
}

// refuseStart turns down a message for a process that is retired or removed. One from a process becomes a dead letter.
func (d *delivery) refuseStart() {
	if d.pinnedIsRemoved() {
		d.reject(errkind.NotFound.Errorf("version %d of process %s has been removed", d.pinned.Number, d.pinned.Name))
		return
	}
	process := d.catalog.DisplayName(d.message.Process)
	why := "process " + process + " is retired, and starts no instances"
	switch v := d.catalog.Default(d.message.Process); {
	case v == nil:
		why = "process " + process + " has been removed"
	case d.catalog.IsPending(v):
		why = "process " + process + " starts no instances before " + v.Process.ValidFrom.Format(time.RFC3339)
	}
	switch {
	case d.engine.Catalog.CatchUp() != d.catalog:
		d.lookUp()
	case d.origin == fromOutside || d.origin == fromOperator:
		d.fail(errkind.State.Errorf("%s", why))
	default:
		d.giveUp(tooLate(why))
	}
}

// refuseUnknownKey turns down a message that its operation does not let wait for an instance.
func (d *delivery) refuseUnknownKey() {
	if d.engine.Catalog.CatchUp() != d.catalog {
		d.lookUp()
		return
	}
	_, operation := outline.SplitPort(d.message.Port)
	keys := strings.Join(records.KeyNames(d.message.Keys), " or ")
	process := d.catalog.DisplayName(d.message.Process)
	d.reject(errkind.NotFound.Errorf("no instance of %s has %s, and the operation %s refuses unknown keys", process, keys, operation))
}

// reject turns down a message that cannot go where it was meant to. If nobody waits to hear that, it becomes a dead letter.
func (d *delivery) reject(why error) {
	isPost := d.origin == fromProcess && d.message.Caller == kernel.NoCaller
	if isPost || d.origin == fromEndedHolder {
		d.giveUp(messageRefused(why))
	} else {
		d.fail(why)
	}
}

// committed ends the delivery, or starts it again if its commit was refused.
func (d *delivery) committed(r Receipt, err error) {
	if errors.Is(err, store.ErrConflict) && d.origin != fromTimer {
		d.goOn(d.startAgain)
	} else {
		d.finish(r, err)
	}
}

// startAgain first looks whether it was the catalog or the dead letter that had changed.
func (d *delivery) startAgain() {
	e := d.engine
	err := e.Catalog.Refresh(e.ctx)
	if err == nil && d.resent != nil {
		_, err = e.Records.FindLetter(e.ctx, d.resent.Message.ID.String())
	}
	if err != nil {
		d.fail(err)
		return
	}
	d.lookUp()
}

func (d *delivery) fail(err error) { d.finish(Receipt{}, err) }

func (d *delivery) finish(r Receipt, err error) {
	e := d.engine
	d.reserved.Release()
	if err != nil && e.ctx.Err() != nil {
		err = errkind.Closed
	}
	if d.origin == fromOutside {
		e.admitted.Add(-1)
		e.loops.noteMessage(e.clock.Now().Sub(d.admittedAt))
		e.countMessage(d.message, r, err)
	}
	if err == nil && r.Held {
		e.limitWait(d.message.Process, r.Message)
	}
	if d.done != nil {
		d.done(r, err)
	}
}
