package engine

import (
	"cmp"
	"errors"

	"github.com/bpelrun/bpelrun/internal/kernel"
)

// creation is the input that starts an instance with a message.
type creation struct {
	delivery *delivery
	message  *kernel.Message // as the instance's version reads it
	// broken is why an earlier creation has failed. The instance is then stored in quarantine, before any step.
	broken  *breakdown
	receipt Receipt
}

func (d *delivery) create() { d.enqueueCreation(nil).runHere() }

func (d *delivery) enqueueCreation(broken *breakdown) woken {
	e := d.engine
	v := cmp.Or(d.pinned, d.catalog.Default(d.message.Process))
	m, misfit := d.catalog.ReadFor(d.message, v)
	if misfit != nil {
		d.reject(misfit)
		return woken{}
	}
	c := &creation{delivery: d, message: new(*m), broken: broken}
	now := e.clock.Now()
	in := kernel.Start(e.newInstanceID(), v.Name, v.Number, v.Program, c.message, now)
	in.Depth = d.nesting.depth
	in.Parent = d.sender
	return e.enqueue(in.ID, in, v, &input{apply: c.apply, done: c.done, subject: c, once: true})
}

func (c *creation) apply(tx *Transaction) kernel.Turn {
	d := c.delivery
	d.lookup.Guard(&tx.batch)
	d.catalog.GuardStart(&tx.batch, tx.version)
	d.updateSchedule(&tx.batch)
	tx.matchReply(c.message)
	c.receipt = tx.accept(d, false)
	if c.broken != nil {
		tx.salvaging = true
		tx.beginQuarantine(c.broken.cause)
		return kernel.Turn{}
	}
	if d.origin == fromOutside {
		tx.in.Direct = true
		tx.in.Actor = d.user
	}
	return tx.in.Queued(0)
}

func (c *creation) done(err error) {
	if broken, is := errors.AsType[*breakdown](err); is {
		c.delivery.enqueueCreation(broken).start()
	} else {
		c.delivery.committed(c.receipt, err)
	}
}
