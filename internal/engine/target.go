package engine

import (
	"fmt"
	"strings"

	"github.com/bpelrun/bpelrun/correlation"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
)

// Target is where the sender of a message means it to go. A message with a target goes there or is refused. It is never
// parked, and never becomes a dead letter on arrival.
type Target struct {
	// Instance, unless it is zero, is the only one that may take or hold the message, even if others have its keys.
	Instance ident.ID
	// Version, unless it is zero, is that of the instance which gets the message or is started by it.
	Version int
}

// moveToTarget is move for a message with a target.
func (d *delivery) moveToTarget() {
	if !d.target.Instance.IsZero() {
		d.offerToTarget()
		return
	}
	switch decision := d.search.Decide(); decision.Action {
	case correlation.Start:
		d.startTarget()
	case correlation.Park, correlation.DeadLetter:
		d.fail(missedTarget("no running instance of version %d takes %s", d.target.Version, d.describeKeys()))
	default:
		d.carryOut(decision)
	}
}

func (d *delivery) offerToTarget() {
	switch {
	case !d.wasDeclined:
		d.offer(correlation.Decision{Action: correlation.OfferOrHold, Instance: d.target.Instance.Key()})
	case d.misfit != nil:
		d.fail(d.misfit)
	default:
		d.fail(missedTarget("instance %s has ended, or does not take %s", d.target.Instance, d.describeKeys()))
	}
}

func (d *delivery) startTarget() {
	switch starts := d.catalog.Default(d.message.Process).Number; {
	case starts == d.target.Version:
		d.create()
	case d.engine.Catalog.CatchUp() != d.catalog:
		d.lookUp()
	default:
		d.fail(missedTarget("it is meant for version %d, but would start an instance of version %d", d.target.Version, starts))
	}
}

// checkTaker refuses a message that an instance of another version is about to take or hold.
func (t Target) checkTaker(tx *Transaction) error {
	if t.Version == 0 || t.Version == tx.version.Number {
		return nil
	}
	return missedTarget("it is meant for version %d, but would go to instance %s, which is on version %d", t.Version, tx.id, tx.version.Number)
}

func (d *delivery) describeKeys() string {
	keys := records.KeyNames(d.message.Keys)
	if len(keys) == 0 {
		return "it"
	}
	return "a message with " + strings.Join(keys, " and ")
}

func missedTarget(format string, values ...any) error {
	return errkind.State.Errorf("the message was not sent: %s", fmt.Sprintf(format, values...))
}
