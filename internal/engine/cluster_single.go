package engine

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/store"
)

// singleNode is an engine that has its store to itself. It wakes instances and sweeps by its own timers, and no instance
// in its memory is ever stale.
type singleNode struct {
	engine *Engine
	// markedRunning means that the store has the record of runningKey.
	markedRunning bool

	mu        sync.Mutex
	stopSweep func()
}

func (*singleNode) node() store.Node                    { return noNode }
func (*singleNode) alive(store.Node) (bool, error)      { return false, nil }
func (n *singleNode) wakeBy(t time.Time)                { n.engine.agenda.passBy(t) }
func (*singleNode) addNote(*store.Batch, ...string)     {}
func (n *singleNode) notify(request ident.ID, t notice) { n.engine.callers.notify(request, t) }
func (*singleNode) verify(*kernel.Instance) error       { return nil }
func (*singleNode) noteConflict()                       {}
func (*singleNode) isContended() bool                   { return false }
func (*singleNode) guessesKeysUnused() bool             { return false }
func (*singleNode) noteRefusedStart()                   {}

func (n *singleNode) start(ctx context.Context) error {
	e := n.engine
	e.crashes.run = store.Node(rand.Uint64() | 1)
	if e.config.Stepper == nil {
		n.markRunning(ctx)
	}
	e.paused.Store(false)
	e.agenda.beginPass()
	n.planSweep()
	return nil
}

// runningKey names the record, among the settings, that a store has while an engine runs on it.
const runningKey = "running"

// markRunning finds out whether the last engine crashed. It does without its record if the store fails, so that an engine
// can start on a full disk.
func (n *singleNode) markRunning(ctx context.Context) {
	e := n.engine
	if last, err := e.Records.Get(ctx, records.Settings, runningKey); err == nil && last.Revision != 0 {
		e.crashes.restartedAt.Store(new(e.clock.Now()))
		e.log.Warn("the last engine on this store was not closed; instances that crash this one too go into quarantine")
	}
	var b store.Batch
	b.Put(records.Settings, runningKey, nil)
	_, _ = e.Records.Commit(ctx, &b)
	n.markedRunning = true
}

func (n *singleNode) stop() {
	n.planSweep() // There is no further one, now that the engine's context has ended.
	if n.markedRunning {
		n.markedRunning = false
		n.engine.deleteEvenIfClosing(records.Settings, runningKey)
	}
}

// suspicionOf suspects the instances that had work due when the engine started after a crash.
func (n *singleNode) suspicionOf(w store.Wakeup) suspicion {
	restartedAt := n.engine.crashes.restartedAt.Load()
	if restartedAt != nil && w.At.Before(*restartedAt) {
		return dueAtLastCrash
	}
	return unsuspected
}

// planSweep replaces the next sweep by one after the usual pause.
func (n *singleNode) planSweep() {
	e := n.engine
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.stopSweep != nil {
		n.stopSweep()
	}
	if pause := e.Retention.Pause(); pause > 0 && e.ctx.Err() == nil {
		n.stopSweep = e.at(e.clock.Now().Add(pause), Label("begin a sweep"), func() { e.spawnAbout(Label("sweep"), n.sweep) })
	}
}

func (n *singleNode) sweep() {
	e := n.engine
	e.Retention.Sweep(e.ctx, e.clock.Now())
	n.planSweep()
}
