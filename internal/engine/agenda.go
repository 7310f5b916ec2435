package engine

import (
	"sync"
	"time"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/store"
)

const (
	wakeupsAtOnce = 128 // instances that are woken together, which bounds the commits that alarms take
	quickRetries  = 4   // of failed work in each second; any more wait for a second
)

// agenda wakes the instances of a single node when their timers are due. It keeps no list of its own: it passes over
// the store's.
type agenda struct {
	engine *Engine

	mu         sync.Mutex
	passing    bool
	restOfPass func()          // It is set while the pass waits for the instances that it has woken.
	passedUpTo store.Wakeup    // where restOfPass goes on
	woken      map[string]bool // the keys of those that are still at work
	resume     bool            // The next pass also wakes the instances that have work in hand.
	nextPass   time.Time       // It is zero for never.
	stopTimer  func()

	// failures is how many there have been of the store, in the second that began at failuresSince.
	failures      int
	failuresSince time.Time
}

// beginPass begins a pass, unless one is under way.
func (a *agenda) beginPass() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.passing || a.engine.paused.Load() {
		return
	}
	from := store.Wakeup{At: kernel.Resume.Add(time.Microsecond)}
	if a.resume {
		from.At = kernel.Resume
	}
	a.resume = false
	a.nextPass = time.Time{}
	a.passing = a.engine.spawnAbout(passAfter(from), func() { a.pass(from) })
}

// pass wakes one page of instances. It goes on once few enough are still at work, so a slow one holds up no other.
func (a *agenda) pass(after store.Wakeup) {
	e := a.engine
	page, err := e.Records.Agenda(e.ctx, after, wakeupsAtOnce)
	if err != nil {
		e.log.Error("cannot read the agenda", "error", err)
		a.resumeAfterFailure()
	}
	now, due := e.clock.Now(), 0
	for due < len(page) && !page[due].At.After(now) {
		a.wake(page[due])
		due++
	}
	if due == 0 {
		a.endPass(page)
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.passedUpTo = page[due-1]
	a.restOfPass = func() { a.pass(page[due-1]) }
	a.goOnIfRoom()
}

func (a *agenda) wake(w store.Wakeup) {
	a.mu.Lock()
	already := a.woken[w.Key]
	a.woken[w.Key] = true
	a.mu.Unlock()
	if already {
		return // After its transaction it asks for a pass, if it needs one.
	}
	a.engine.carryOut(w, func(error) {
		a.mu.Lock()
		defer a.mu.Unlock()
		delete(a.woken, w.Key)
		a.goOnIfRoom()
	})
}

func (a *agenda) goOnIfRoom() {
	if a.restOfPass != nil && len(a.woken) < wakeupsAtOnce {
		a.engine.spawnAbout(passAfter(a.passedUpTo), a.restOfPass)
		a.restOfPass = nil
	}
}

func (a *agenda) endPass(ahead []store.Wakeup) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.passing = false
	if len(ahead) > 0 && a.isSooner(ahead[0].At) {
		a.nextPass = ahead[0].At
	}
	a.setTimer()
}

func (a *agenda) isSooner(t time.Time) bool { return a.nextPass.IsZero() || t.Before(a.nextPass) }

// passBy makes sure of a pass by a time.
func (a *agenda) passBy(t time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.isSooner(t) {
		a.nextPass = t
		a.setTimer()
	}
}

// resumeAfterFailure arranges that work which a failure has left undone is taken up again.
func (a *agenda) resumeAfterFailure() {
	a.mu.Lock()
	a.resume = true
	a.mu.Unlock()
	a.engine.cluster.wakeBy(a.engine.clock.Now().Add(a.retryPause()))
}

// retryPause is how long to wait after a failure of the store: not at all, unless it keeps failing.
func (a *agenda) retryPause() time.Duration {
	a.mu.Lock()
	defer a.mu.Unlock()
	if now := a.engine.clock.Now(); now.Sub(a.failuresSince) >= time.Second {
		a.failuresSince = now
		a.failures = 0
	}
	a.failures++
	if a.failures <= quickRetries {
		return 0
	}
	return time.Second
}

func (a *agenda) setTimer() {
	if a.stopTimer != nil {
		a.stopTimer()
		a.stopTimer = nil
	}
	if !a.passing && !a.nextPass.IsZero() && a.engine.ctx.Err() == nil {
		a.stopTimer = a.engine.at(a.nextPass, beginningOfPass, a.beginPass)
	}
}

// disarm is called once the engine's context has ended.
func (a *agenda) disarm() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.setTimer()
}

// dropWakeup removes the wake-up of an instance that no longer exists. If that fails, it comes again.
func (e *Engine) dropWakeup(w store.Wakeup) {
	b := store.Batch{Removed: []store.Wakeup{w}}
	b.Expect(kernel.Heads, w.Key, 0)
	_, _ = e.Records.Commit(e.ctx, &b)
}
