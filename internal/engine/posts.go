package engine

import (
	"github.com/bpelrun/bpelrun/internal/engine/addresses"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/limit/memory"
)

// A post is a one-way message to a process of this engine. One for the instance itself is delivered as its next
// input, without the router or a commit of its own. Any other goes through the router after the commit, with a key
// that makes it arrive once.

// mayBeForSelf tells whether a post may be for the instance's own process, and has not been given to the router.
func (tx *Transaction) mayBeForSelf(post *kernel.Call) bool {
	isNewMessage := post.Forward == nil && post.Order == nil && !post.Routed
	return isNewMessage && addresses.ParseLocal(post.Address).MayMean(tx.version, tx.describe(post))
}

// postToSelf returns the message of the oldest post, if that is for the instance itself.
func (tx *Transaction) postToSelf() *kernel.Message {
	post := tx.in.NextPost()
	if post == nil || !tx.mayBeForSelf(post) {
		return nil
	}
	d, err := tx.engine.localDelivery(post.Address, tx.describe(post), post.Body)
	if err != nil || d.message.Process != tx.version.Name {
		return nil
	}
	m, err := d.catalog.ReadFor(d.message, tx.version)
	if err != nil || (tx.claimTo(m) == 0 && !tx.in.Takes(m)) {
		return nil
	}
	return m
}

func (tx *Transaction) nextPost() bool {
	m := tx.postToSelf()
	if m == nil {
		return false
	}
	return tx.step(func() kernel.Turn {
		tx.in.Settle(tx.in.NextPost(), message.Answer{})
		turn, delivered := tx.in.Deliver(m)
		if !delivered {
			tx.in.Hold(m)
		}
		return turn
	})
}

// decideRouteOfPost decides, before the commit, that the oldest post goes through the router. While frames can still run
// they may yet claim its key, unless they have had a whole budget to.
func (tx *Transaction) decideRouteOfPost() {
	post := tx.in.NextPost()
	if post == nil || !tx.mayBeForSelf(post) {
		return
	}
	framesHadTheirChance := tx.in.Runnable() == 0 || tx.yielded
	if framesHadTheirChance && tx.postToSelf() == nil {
		tx.in.MarkRouted(post)
	}
}

// nextPostIsCommand tells whether the oldest post passes an operator's command on to a sub-process.
func (tx *Transaction) nextPostIsCommand() bool {
	post := tx.in.NextPost()
	return post != nil && post.Order != nil && post.Order.Verb != kernel.Broadcast
}

// sendPost starts the oldest post, unless that is under way.
func (tx *Transaction) sendPost() {
	e, r, post := tx.engine, tx.runner, tx.in.NextPost()
	if post == nil || tx.mayBeForSelf(post) || tx.isUnderWay(post.ID) {
		return
	}
	tx.noteUnderWay(post.ID, func() {}) // A post cannot be abandoned.
	posted := r.afterPost(post.ID)
	switch order := post.Order; {
	case order == nil:
		r.sendMessage(tx.outgoing(post), tx.describe(post), posted)
	case order.Verb == kernel.Broadcast:
		b := &broadcast{engine: e, order: *order, sender: r.id, post: records.PartID(r.id, post.ID), done: posted}
		e.spawn(b.nextPage)
	default:
		e.spawn(func() { r.passOrder(*order, posted) })
	}
}

// sendMessage routes the message of a post, once there is memory for it.
func (r *runner) sendMessage(o outgoing, described *outline.Call, posted func(error)) {
	if o.small != nil {
		r.routePost(o.small, described, memory.Reservation{}, posted)
		return
	}
	r.engine.whenReserved(r.engine.Memory.Calls, o.footprint, func(reserved memory.Reservation, err error) {
		defer reserved.Release()
		var post *kernel.Call
		if err == nil {
			post, err = o.read(r.engine)
		}
		if err != nil {
			posted(err)
			return
		}
		r.routePost(post, described, reserved.Move(), posted)
	})
}

func (r *runner) routePost(post *kernel.Call, described *outline.Call, reserved memory.Reservation, posted func(error)) {
	e := r.engine
	d, refusal := e.deliveryOfPost(post, described)
	if refusal != nil {
		r.concludeCall(post.ID, reserved, func(tx *Transaction, post *kernel.Call) kernel.Turn { return tx.giveUpPost(post, refusal) })
		return
	}
	d.idempotency.key = records.InternalKey(records.PartID(r.id, post.ID))
	if post.Forward == nil {
		d.sender = r.id
	}
	d.trace = post.Trace
	d.reserved = reserved
	d.done = func(_ Receipt, err error) { posted(err) }
	if !e.stillWanted(d.message, r.id) {
		d.finish(Receipt{}, nil)
		return
	}
	d.start()
}

func (e *Engine) deliveryOfPost(post *kernel.Call, described *outline.Call) (*delivery, error) {
	if post.Forward == nil {
		return e.localDelivery(post.Address, described, post.Body)
	}
	return &delivery{engine: e, message: new(*post.Forward), origin: fromEndedHolder, idempotency: idempotency{secondKey: true}}, nil
}

// giveUpPost makes a dead letter of a post that no process can take.
func (tx *Transaction) giveUpPost(post *kernel.Call, why error) kernel.Turn {
	m := &kernel.Message{
		ID: tx.engine.newID(), Process: tx.engine.addresses.Book().Process(addresses.ParseLocal(post.Address), tx.describe(post)),
		Port: outline.Port("", tx.describe(post).Operation.Name), Body: post.Body,
	}
	tx.engine.putDeadLetter(&tx.batch, m, why.Error(), tx.id)
	tx.in.RecordAt(tx.in.Root, post.Node, kernel.DeadLetter, why.Error())
	return tx.in.Settle(post, message.Answer{})
}

// afterPost returns what takes a post out of the outbox, or after an error has it sent again.
func (r *runner) afterPost(id kernel.CallID) func(error) {
	e := r.engine
	remove := func(tx *Transaction, post *kernel.Call) kernel.Turn {
		if order := post.Order; order != nil && tx.in.Frame(order.Sender) != nil {
			tx.in.RunLater(tx.in.Frame(order.Sender))
		}
		return tx.in.Settle(post, message.Answer{})
	}
	keep := func(*Transaction, *kernel.Call) kernel.Turn { return kernel.Turn{} } // It stays the oldest post.
	return func(err error) {
		if err == nil {
			e.config.Stepper.Because("the oldest post has arrived", func() { r.concludeCall(id, memory.Reservation{}, remove) })
		} else if e.ctx.Err() == nil {
			e.clock.At(e.clock.Now().Add(e.agenda.retryPause()), func() { r.concludeCall(id, memory.Reservation{}, keep) })
		}
	}
}
