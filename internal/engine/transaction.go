package engine

import (
	"cmp"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/bpelrun/bpelrun/correlation"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/internal/limit/budget"
	"github.com/bpelrun/bpelrun/internal/limit/memory"
	"github.com/bpelrun/bpelrun/store"
)

// Transaction is consecutive steps of one instance that share a commit. Its life is run: begin, take steps, flush, commit, act.
type Transaction struct {
	// runner has all that outlives the transaction: the instance, its inputs and its calls.
	*runner
	batch   store.Batch
	inputs  []*input // those that it has applied
	steps   int
	effects kernel.Effects
	err     error

	began time.Time
	took  time.Duration // to compute, without the commit
	// looping means that it has used up its budget, and not on inputs.
	looping bool

	paused     bool // The engine was paused when it began.
	onlyUrgent bool // It applies urgent inputs and nothing else.
	salvaging  bool // The instance was in quarantine when it began, or is going there.
	readHead   bool // It has read the instance's head from the store.

	hasAnnounced bool // Its batch has events for webhooks.

	reserved      memory.Reservation // for the instance, and for what the steps make
	spent         budget.Usage       // by all its steps
	incomingBytes int                // of the messages that it has added to the instance
	watch         watchState

	// The store shows none of these before the commit.
	accepted    map[string]bool            // the identities of the deliveries that it has accepted
	adopted     map[string]bool            // the parked messages that it has taken
	adoptedUpTo map[correlation.Key]string // the last parked message that it has seen under each key

	// waitingStrands are those whose goroutines wait for the commit, to send their calls.
	waitingStrands []kernel.Strand
	// gotRequest means that a request has come, and repeatedRequests are those whose callers have come again.
	gotRequest       bool
	repeatedRequests []ident.ID
}

// transactions keeps the buffers of one for the next.
var transactions = sync.Pool{New: func() any { return new(Transaction) }}

func newTransaction(r *runner) *Transaction {
	tx := transactions.Get().(*Transaction)
	tx.runner = r
	return tx
}

func (tx *Transaction) recycle() {
	const mostWritesKept = 1024
	b := tx.batch
	if cap(b.Writes) > mostWritesKept {
		return
	}
	clear(b.Writes)
	*tx = Transaction{batch: store.Batch{Writes: b.Writes[:0], Expected: b.Expected[:0]}}
	transactions.Put(tx)
}

// run steps, commits and acts. It tells whether the instance has more to do at once.
func (tx *Transaction) run() (more bool, err error) {
	defer tx.parkStrands()
	tx.catchPanics(tx.advance)
	if _, refused := errors.AsType[rolledBack](tx.err); refused {
		// A caller must not be refused because of stale state.
		tx.err = cmp.Or(tx.engine.cluster.verify(tx.in), tx.err)
	}
	if tx.err != nil {
		return false, tx.err
	}
	if err := tx.commit(); err != nil {
		return false, err
	}
	tx.breakdown = nil
	tx.act()
	return tx.leave(), nil
}

func (tx *Transaction) parkStrands() {
	for _, strand := range tx.waitingStrands {
		tx.crew.Park(strand)
	}
}

// catchPanics keeps a mistake in the engine, or an unreadable record, to the instance that meets it.
func (tx *Transaction) catchPanics(work func()) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case budget.Abandoned:
			tx.err = cmp.Or(tx.watch.err, errInterrupted)
		case *budget.Exceeded:
			tx.breakDown(cause.Error())
		default:
			tx.breakDown(fmt.Sprint("internal error: ", cause))
			tx.engine.log.Error("internal error", "instance", tx.id.String(), "cause", cause, "stack", string(debug.Stack()))
		}
	}()
	work()
}

// advance takes steps until there are none or the budget is used, and fills the batch.
func (tx *Transaction) advance() {
	tx.err = tx.begin()
	if tx.err != nil {
		return
	}
	switch {
	case tx.in.Revision == 0:
		tx.nextInput() // It is the message that creates the instance.
		if !tx.engine.config.Stepper.interrupts() {
			tx.runSteps()
		}
	case tx.in.Salvaged():
		tx.serveSalvaged()
	case tx.onlyUrgent:
		for tx.err == nil && tx.urgent.Load() > 0 && tx.nextInput() {
		}
	case !tx.mayRun():
		for tx.goesOn() && tx.nextInput() {
		}
	default:
		tx.runSteps()
	}
	if tx.err == nil {
		tx.flush()
	}
}

// begin makes the instance ready for its first step.
func (tx *Transaction) begin() error {
	e := tx.engine
	isNew := tx.in != nil && tx.in.Revision == 0
	tx.paused = e.paused.Load()
	tx.onlyUrgent = tx.urgent.Load() > 0 && !isNew
	if err := tx.prepare(); err != nil {
		return err
	}
	tx.began = e.clock.Now()
	tx.in.Now = tx.began
	tx.in.ClusterNode = e.cluster.node()
	tx.in.Budget = budget.NewMeter(e.config.Limits.Step, tx.supervise)
	tx.in.TracksPoints = e.config.Reached != nil
	if tx.mayHaveRemoteCallers {
		tx.dropAbandonedRequests()
	}
	if !tx.mayRun() {
		return nil
	}
	return e.Retention.Prune(e.ctx, tx.in, &tx.batch)
}

// mayRun tells whether the instance may take steps of its own accord, and send calls.
func (tx *Transaction) mayRun() bool {
	return !tx.in.Salvaged() && tx.in.Quarantine == nil && !tx.paused
}

// flush fills the batch.
func (tx *Transaction) flush() {
	if tx.hasCallsInHand() && tx.mayRun() {
		tx.in.Renew()
	}
	tx.in.UpdateSearchValues(tx.version.Searches)
	tx.err = tx.announce()
	if tx.err != nil {
		return
	}
	memoryBefore := tx.in.Memory
	tx.in.PlainParts = tx.engine.Records.OlderNodesMayRun()
	tx.effects = tx.in.Flush(&tx.batch)
	goesOnGrowing := tx.in.Memory > memoryBefore && tx.in.Status == kernel.Running
	if goesOnGrowing && tx.in.Quarantine == nil && !tx.onlyUrgent {
		tx.checkSize(tx.in.Memory)
	}
	for _, reply := range tx.effects.Replies {
		tx.engine.keepAnswer(&tx.batch, reply)
	}
	sentElsewhere := func(c *kernel.Call) bool { return c.Sender != noNode && tx.in.SentByOtherNode(c) }
	if slices.ContainsFunc(tx.effects.Withdrawn, sentElsewhere) {
		tx.engine.cluster.addNote(&tx.batch, recallNote, tx.id.String())
	}
}

func (tx *Transaction) commit() error {
	e := tx.engine
	tx.concludeWatch()
	if tx.batch.Empty() {
		return e.cluster.verify(tx.in) // Even if it has just been read, an input may have come since.
	}
	revision, err := e.Records.Commit(e.ctx, &tx.batch)
	if err != nil {
		return err
	}
	if tx.changesInstance() {
		tx.in.Revision = revision
	}
	tx.watch.markerStored = false
	return nil
}

func (tx *Transaction) changesInstance() bool {
	return slices.ContainsFunc(tx.batch.Writes, func(w store.Write) bool { return w.Table == kernel.Heads })
}

// act carries out the effects of the steps, which are now durable.
func (tx *Transaction) act() {
	e := tx.engine
	tx.report()
	for reached := range tx.effects.Reached {
		e.config.Reached(tx.in.Process, reached)
	}
	if tx.hasAnnounced {
		e.Webhooks.Wake()
	}
	for _, call := range tx.effects.Withdrawn {
		tx.abandonCall(call.ID)
	}
	for _, strand := range tx.effects.EndedStrands {
		tx.crew.Cancel(strand)
	}
	for _, i := range tx.inputs {
		i.finish(i.refusal)
	}
	for _, reply := range tx.effects.Replies {
		e.callers.answer(reply.Message, &reply.Answer, nil)
	}
	tx.tellCallersOfIncidents()
	if tx.paused && tx.nextPostIsCommand() {
		tx.sendPost()
	}
	if !tx.mayRun() {
		return
	}
	tx.sendCalls()
	tx.sendPost()
	if tx.in.Wake != 0 {
		e.cluster.wakeBy(tx.in.Wake.Time())
	}
}

// leave keeps the instance in memory if it can go on from there, and tells whether it has more to do at once.
func (tx *Transaction) leave() (more bool) {
	bornInQuarantine := !tx.in.Salvaged() && tx.in.Quarantine != nil
	endedInQuarantine := tx.in.Salvaged() && tx.in.Quarantine == nil
	switch {
	case tx.paused:
		// Its calls have not been sent, and only loading it finds them again. The agenda may have missed this commit.
		tx.unload()
		return !tx.engine.paused.Load()
	case bornInQuarantine, endedInQuarantine:
		hasLastPosts := tx.changesInstance() && tx.in.NextPost() != nil
		tx.unload()
		return hasLastPosts
	case !tx.mayRun():
		return false
	}
	return tx.yielded || tx.onlyUrgent || tx.in.Runnable() > 0 || tx.postToSelf() != nil
}

// release gives back what the transaction has held, whether or not it has committed.
func (tx *Transaction) release() {
	tx.reserved.Release()
	tx.endWatch()
}
