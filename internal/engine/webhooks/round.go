package webhooks

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/internal/partner"
	"github.com/bpelrun/bpelrun/store"
)

const (
	attemptsAtOnce = 32
	attemptTimeout = 15 * time.Second
	// roundTime is how long a round begins attempts. It bounds what a crash repeats, and keeps the round within its lease.
	roundTime = 2 * time.Second
	// failuresWhenDown ends a round, once it has had this many more failures than deliveries.
	failuresWhenDown = 16
	commitTimeout    = 10 * time.Second
)

// round sends some events, and stores what became of them in one commit.
type round struct {
	dispatcher *Dispatcher
	hook       *Hook
	latestHook *atomic.Pointer[Hook] // A reload changes it, which ends the round.
	deadline   time.Time

	mu          sync.Mutex
	batch       store.Batch
	delivered   int
	lastFailure error
	retryAfter  time.Duration
	wasCutShort bool
	// These two leave out refusals, which show that the receiver is up.
	failed         int
	newEventFailed bool
}

// attempt is an event that a round is to send.
type attempt struct {
	key    string
	stored entry
	event  Event
}

// send takes the events of one instance one after the other, and those of different instances at once.
func (r *round) send(ctx context.Context, due []store.Record) {
	r.deadline = time.Now().Add(roundTime)
	var instances []string
	attempts := map[string][]attempt{}
	for _, record := range due {
		stored, event, err := decode(record)
		if err != nil {
			r.dispatcher.drop(&r.batch, r.hook.Name, record.Key)
			r.dispatcher.Records.Log.Error("a damaged event of a webhook is dropped", "webhook", r.hook.Name, "error", err)
			continue
		}
		if attempts[event.Instance] == nil {
			instances = append(instances, event.Instance)
		}
		attempts[event.Instance] = append(attempts[event.Instance], attempt{record.Key, stored, event})
	}
	var group errgroup.Group
	group.SetLimit(attemptsAtOnce)
	for _, instance := range instances {
		group.Go(func() error {
			r.sendInOrder(ctx, attempts[instance])
			return nil
		})
	}
	_ = group.Wait() // The failures have been noted.
}

func (r *round) sendInOrder(ctx context.Context, attempts []attempt) {
	for _, a := range attempts {
		if ctx.Err() != nil || !r.goesOn() {
			return
		}
		err := r.deliver(ctx, a.event)
		if err == nil || ctx.Err() == nil { // It is not the receiver's failure if the engine closes.
			r.note(a, err)
		}
	}
}

func (r *round) goesOn() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	seemsDown := r.failed-r.delivered >= failuresWhenDown
	isOutdated := r.latestHook.Load() != r.hook
	if seemsDown || isOutdated || r.retryAfter > 0 || time.Now().After(r.deadline) {
		r.wasCutShort = true
	}
	return !r.wasCutShort
}

func (r *round) deliver(ctx context.Context, event Event) (err error) {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the receiver panicked: %v", cause)
		}
	}()
	err = r.hook.Receive(ctx, event)
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("no answer within %v", attemptTimeout)
	}
	return err
}

func (r *round) note(a attempt, failure error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	d, name := r.dispatcher, r.hook.Name
	if failure == nil {
		d.Metrics.WebhookEvent(name, "delivered")
		r.delivered++
		r.batch.Delete(records.WebhookEvents, a.key)
		return
	}
	d.Metrics.WebhookEvent(name, "failed")
	r.lastFailure = failure
	judged, isJudged := errors.AsType[*partner.Error](failure)
	if isJudged {
		r.retryAfter = max(r.retryAfter, judged.RetryAfter)
	}
	if isRefusal := isJudged && judged.Permanent; !isRefusal {
		r.failed++
		r.newEventFailed = r.newEventFailed || a.stored.Failures == 0
	}
	if a.stored.hasExpired() {
		d.drop(&r.batch, name, a.key)
		d.Records.Log.Error("an event of a webhook has expired, and is dropped", "webhook", name, "event", a.event.ID, "error", failure)
		return
	}
	a.stored.Failures++
	pause := max(pauseAfter(a.stored.Failures, longestEventPause), min(r.retryAfter, longestRetryAfter))
	r.batch.Delete(records.WebhookEvents, a.key)
	r.batch.Put(records.WebhookEvents, retryKey(name, time.Now().Add(pause), a.stored.ID), codec.Encode(&a.stored))
}

// commit works also while the engine closes, so that the next engine does not repeat what has been delivered.
func (r *round) commit(ctx context.Context) error {
	if r.lastFailure != nil {
		last := failure{At: kernel.At(time.Now()), Text: fmt.Sprintf("%.1000s", r.lastFailure)}
		r.batch.Put(records.WebhookSenders, failureKey(r.hook.Name), codec.Encode(&last))
	}
	if r.batch.Empty() {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), commitTimeout)
	defer cancel()
	_, err := r.dispatcher.Records.Commit(ctx, &r.batch)
	return err
}
