package webhooks

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/store"
)

const (
	// pollEvery is how soon a sender finds retries that are due, and the events that other cluster nodes have committed.
	pollEvery = 500 * time.Millisecond
	// gatherTime follows a round that has emptied the queues, so that the next has many events for its one commit.
	gatherTime = 50 * time.Millisecond
	// eventsAtOnce is how many a round reads from each queue.
	eventsAtOnce = 256

	firstPause        = time.Second
	longestPause      = 30 * time.Second // of a webhook whose receiver is down
	longestEventPause = 5 * time.Minute  // of an event that keeps failing
	longestRetryAfter = time.Hour
)

// pauseAfter doubles with each failure.
func pauseAfter(failures int, longest time.Duration) time.Duration {
	const enoughDoublings = 20
	return min(firstPause<<min(failures-1, enoughDoublings), longest)
}

// sender delivers the events of one webhook.
type sender struct {
	dispatcher *Dispatcher
	name       string
	hook       atomic.Pointer[Hook]
	stop       context.CancelFunc
	woken      chan struct{}

	// Only the sender's own goroutine uses the rest.
	lastHook     *Hook
	leasedUntil  time.Time
	pausedUntil  time.Time
	failedRounds int  // those in a row in which the receiver seemed to be down
	retriesFirst bool // It alternates, so that neither queue starves the other.
	lastWarning  time.Time
}

func (s *sender) wake() {
	select {
	case s.woken <- struct{}{}:
	default:
	}
}

func (s *sender) run(ctx context.Context) {
	for ctx.Err() == nil {
		hasMore, err := s.sendIfDue(ctx)
		if err != nil && ctx.Err() == nil {
			s.warn("the store has failed a webhook, which will try again", err)
			s.pauseFor(firstPause)
		}
		if !hasMore {
			sleep(ctx, gatherTime, nil)
			sleep(ctx, pollEvery-gatherTime, s.woken)
		}
	}
}

// sleep ends early if the context does, or if something comes on a channel that may be nil.
func sleep(ctx context.Context, duration time.Duration, interrupt <-chan struct{}) {
	select {
	case <-time.After(duration):
	case <-interrupt:
	case <-ctx.Done():
	}
}

func (s *sender) pauseFor(pause time.Duration) {
	if until := time.Now().Add(pause); until.After(s.pausedUntil) {
		s.pausedUntil = until
	}
}

// sendIfDue makes one round, unless the webhook pauses or is another cluster node's to send.
func (s *sender) sendIfDue(ctx context.Context) (hasMore bool, err error) {
	hook := s.hook.Load()
	if hook != s.lastHook {
		s.lastHook = hook
		s.pausedUntil = time.Time{}
		s.failedRounds = 0
	}
	hasLease, err := s.holdLease(ctx)
	if !hasLease || time.Now().Before(s.pausedUntil) {
		return false, err
	}
	due, err := s.readDue(ctx)
	if err != nil || len(due) == 0 {
		return false, err
	}
	r := &round{dispatcher: s.dispatcher, hook: hook, latestHook: &s.hook}
	r.send(ctx, due)
	s.backOff(r)
	if r.lastFailure != nil {
		s.warn("a webhook failed, and will be tried again", r.lastFailure)
	}
	return len(due) >= eventsAtOnce || r.wasCutShort, r.commit(ctx)
}

func (s *sender) readDue(ctx context.Context) ([]store.Record, error) {
	read := func(queue string) ([]store.Record, error) {
		return s.dispatcher.Records.Scan(ctx, records.WebhookEvents, store.Range{Prefix: queue, Limit: eventsAtOnce})
	}
	untried, err := read(newQueue(s.name))
	if err != nil {
		return nil, err
	}
	retries, err := read(retryQueue(s.name))
	firstNotDue := retryKey(s.name, time.Now(), "")
	retries = slices.DeleteFunc(retries, func(record store.Record) bool { return record.Key >= firstNotDue })
	s.retriesFirst = !s.retriesFirst
	if s.retriesFirst {
		return append(retries, untried...), err
	}
	return append(untried, retries...), err
}

// backOff pauses the whole webhook for long only if new events fail. Those that have failed before may be at fault themselves.
func (s *sender) backOff(r *round) {
	s.pauseFor(min(r.retryAfter, longestRetryAfter))
	switch {
	case r.delivered > 0:
		s.failedRounds = 0
	case r.newEventFailed:
		s.failedRounds++
		s.pauseFor(pauseAfter(s.failedRounds, longestPause))
	case r.lastFailure != nil:
		s.pauseFor(firstPause)
	}
}

// warn logs at most one line in ten seconds.
func (s *sender) warn(text string, err error) {
	if time.Since(s.lastWarning) >= 10*time.Second {
		s.lastWarning = time.Now()
		s.dispatcher.Records.Log.Warn(text, "webhook", s.name, "error", err)
	}
}
