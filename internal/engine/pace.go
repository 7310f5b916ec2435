package engine

import (
	"sync"
	"sync/atomic"
	"time"
)

// An instance that computes and computes, as in an endless loop, has the machine to itself while nobody else wants it.
// Otherwise all such instances rest for as long as messages from outside take to become durable, added up over the
// messages. So a light client costs them little, and under full load they take about a tenth of a core together.
const (
	freeRun       = 500 * time.Millisecond
	mostRestRatio = 10 // of a rest to the computing before it
)

// pace is how long an instance has run without waiting.
type pace struct {
	spent      time.Duration
	restsUntil time.Time
	cancelRest func()
}

// mustRest tells whether the instance is to rest before it goes on, and then arranges its next transaction.
func (r *runner) mustRest(tx *Transaction) bool {
	e, p := r.engine, &r.pace
	if p.cancelRest != nil {
		p.cancelRest()
		p.cancelRest = nil
	}
	if r.in == nil || !tx.looping {
		*p = pace{}
		return false
	}
	p.spent += tx.took
	if p.spent < freeRun {
		return false
	}
	now := e.clock.Now()
	// A rest that an input has interrupted goes on as it was. If each input added to it, it could grow without bound.
	if !p.restsUntil.After(now) {
		p.restsUntil = e.loops.extendRest(now, tx.took)
	}
	if !p.restsUntil.After(now) {
		return false
	}
	p.cancelRest = e.clock.At(p.restsUntil, func() { e.submit(r.id, &input{}) })
	return true
}

// loopRest is the rest that all loops share.
type loopRest struct {
	// messageTime is how long the messages from outside have taken since a loop last looked, in nanoseconds.
	messageTime atomic.Int64

	mu    sync.Mutex
	until time.Time
}

// noteMessage counts the time from a message's admission to its outcome.
func (l *loopRest) noteMessage(took time.Duration) { l.messageTime.Add(int64(took)) }

// extendRest adds to the time for which all loops rest, after one has computed for a while, and returns its end.
func (l *loopRest) extendRest(now time.Time, computed time.Duration) time.Time {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.until.Before(now) {
		l.until = now
	}
	messageTime := time.Duration(l.messageTime.Swap(0))
	l.until = l.until.Add(min(messageTime, mostRestRatio*computed))
	return l.until
}
