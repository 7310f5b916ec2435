package engine

import (
	"container/list"
	"errors"
	"sync/atomic"

	"github.com/bpelrun/bpelrun/handlers"
	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/store"
)

// runner is an instance that is in memory. At most one task runs its transactions, one after the other. Inputs that
// come during a commit gather, and share the next.
type runner struct {
	engine *Engine
	id     ident.ID

	// The engine's mutex guards these.
	inbox       []*input
	active      bool          // A task is running its transactions.
	idle        *list.Element // its place among the engine's idle runners
	idleSize    int
	stopWaiting func() // It ends the wait of the active task for memory, if that is in one.

	// urgent counts the urgent inputs in the inbox. It changes under the engine's mutex.
	urgent atomic.Int32
	// renewalPlanned means that a timer is set for the renewal of its lease.
	renewalPlanned atomic.Bool

	// The active task owns these.
	in      *kernel.Instance // It is nil until it is loaded, and after a failed commit.
	version *catalog.Version
	crew    *handlers.Crew
	// callsUnderWay has the function that abandons each.
	callsUnderWay map[kernel.CallID]func()
	// callsBehindPosts are calls to processes of this engine that wait for older posts.
	callsBehindPosts []*kernel.Call
	// yielded means that the last transaction left work undone, so waiting inputs go first in the next.
	yielded bool
	// mayHaveRemoteCallers means that it may hold requests whose callers wait on other nodes, or have gone.
	mayHaveRemoteCallers bool
	// peakMemory is the most that the instance has had. Texts that it has let go may share their bytes with some that it keeps.
	peakMemory int
	pace       pace
	breakdown  *breakdown // why the next transaction is to begin a quarantine
	suspicion  suspicion
}

// unload drops the instance from memory. Its calls stay under way.
func (r *runner) unload() {
	r.in = nil
	r.callsBehindPosts = nil
	r.peakMemory = 0
}

// run is one transaction, and then arranges the next.
func (r *runner) run() {
	tx := newTransaction(r)
	defer tx.recycle()
	more, err := tx.run()
	if err != nil {
		more = r.afterFailure(tx, err)
	}
	tx.release()
	r.planRenewal()
	if r.mustRest(tx) {
		more = false
	}
	r.goOnOrIdle(more)
}

// afterFailure drops the instance from memory after a transaction that did not commit, or may not have. It tells whether
// to try again at once.
func (r *runner) afterFailure(tx *Transaction, err error) (again bool) {
	e := r.engine
	isStored := r.in == nil || r.in.Revision != 0
	e.config.Stepper.noteUndone(isStored)
	r.unload()
	if rollback, is := errors.AsType[rolledBack](err); is {
		rollback.input.finish(rollback.cause)
		tx.inputs = tx.inputs[:len(tx.inputs)-1]
		err = store.ErrConflict
	}
	broken, isBreakdown := errors.AsType[*breakdown](err)
	switch {
	case e.ctx.Err() != nil:
		r.failInputs(tx, errkind.Closed)
	case isBreakdown && isStored:
		r.breakdown = broken
		r.putBack(tx.inputs)
		return true
	case isBreakdown: // Its delivery stores it, in quarantine, and its caller goes on waiting.
		for _, i := range tx.inputs {
			i.finish(err)
		}
	case errors.Is(err, errInterrupted):
		r.putBack(tx.inputs)
		return isStored
	case errors.Is(err, store.ErrConflict):
		if !isStored {
			e.cluster.noteRefusedStart() // This comes first, so that the next try reads its keys.
		}
		r.putBack(tx.inputs)
		e.cluster.noteConflict()
		return isStored && !tx.isLeftToOtherNode()
	case errors.Is(err, errkind.NotFound):
		r.failInputs(tx, err)
	default:
		e.log.Error("a step was not stored, and will be tried again", "instance", r.id.String(), "error", err)
		e.agenda.resumeAfterFailure()
		r.failInputs(tx, err)
	}
	return false
}

// isLeftToOtherNode tells whether the transaction was part of a long loop, which the node that won the conflict goes on with.
func (tx *Transaction) isLeftToOtherNode() bool {
	return tx.engine.cluster.node() != noNode && tx.looping && len(tx.callsUnderWay) == 0
}

// failInputs tells all who wait for a transaction of its error.
func (r *runner) failInputs(tx *Transaction, err error) {
	if len(tx.inputs) == 0 { // The instance could not even be loaded.
		for i := r.takeInput(); i != nil; i = r.takeInput() {
			tx.inputs = append(tx.inputs, i)
		}
	}
	for _, i := range tx.inputs {
		if errors.Is(err, errkind.NotFound) && i.wakeup != nil {
			r.engine.dropWakeup(*i.wakeup)
		}
		i.finish(err)
	}
	for _, reply := range tx.effects.Replies {
		r.engine.callers.answer(reply.Message, nil, err)
	}
}

// goOnOrIdle starts the next transaction, or lets the instance be idle.
func (r *runner) goOnOrIdle(more bool) {
	e := r.engine
	e.mu.Lock()
	hasWork := more || len(r.inbox) > 0
	r.active = hasWork && e.spawnLocked(r, r.run)
	if r.active {
		e.mu.Unlock()
		return
	}
	refused := r.inbox // It is empty unless the engine has closed.
	r.inbox = nil
	r.urgent.Store(0)
	e.enterIdle(r)
	e.mu.Unlock()
	for _, i := range refused {
		i.finish(errkind.Closed)
	}
}

func (r *runner) hasCallsInHand() bool { return len(r.callsUnderWay)+len(r.callsBehindPosts) > 0 }

// planRenewal has the instance renew its lease for as long as this node sends calls for it.
func (r *runner) planRenewal() {
	e := r.engine
	if e.cluster.node() == noNode || !r.hasCallsInHand() || r.renewalPlanned.Swap(true) {
		return
	}
	e.clock.At(e.clock.Now().Add(kernel.Lease/3), func() {
		r.renewalPlanned.Store(false)
		e.wakeIfInMemory(r.id)
	})
}
