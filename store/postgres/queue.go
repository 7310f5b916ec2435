package postgres

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"time"
)

// A group is bounded by the revisions that its commit sets aside, by the server's table of locks (by default 64
// for each connection that it allows), and by what a statement should carry. Any one request may exceed the bounds.
const (
	groupRequests = 128
	groupLocks    = 512
	groupBytes    = 4 << 20
)

// patience is how long the requests that arrive during a statement wait for its end, before another worker serves them.
var patience = envDuration("PATIENCE", 5*time.Millisecond)

var errBacklog = errors.New("PostgreSQL does not keep up, or does not answer")

type request interface {
	size() (locks, bytes int)
}

// queue serves together the requests that arrived during the last statement. So a lone request waits for no timer, and
// many share one round trip.
//
// A statement costs both ends as much as dozens of rows do, so the workers take turns. They work side by side only
// while a statement is slow, or more requests wait than fit in a group.
type queue[R request] struct {
	lifetime context.Context
	serve    func(context.Context, []R) error
	turn     sync.Mutex
	arrived  chan struct{} // It has a signal if any request waits.

	mu      sync.Mutex
	waiting []*ticket[R] // oldest first
}

type ticket[R request] struct {
	request R
	done    chan error
}

func startQueue[R request](lifetime context.Context, running *sync.WaitGroup, workers int, serve func(context.Context, []R) error) *queue[R] {
	q := &queue[R]{lifetime: lifetime, serve: serve, arrived: make(chan struct{}, 1)}
	for range workers {
		running.Go(func() {
			for lifetime.Err() == nil {
				q.serveNextGroup()
			}
		})
	}
	return q
}

// do returns once the request has been served, or never will be.
func (q *queue[R]) do(ctx context.Context, r R) error {
	err := ctx.Err()
	if err != nil {
		return err
	}
	t := &ticket[R]{r, make(chan error, 1)}
	q.add(t)
	limit := time.NewTimer(callTimeout)
	defer limit.Stop()
	select {
	case err := <-t.done:
		return err
	case <-limit.C:
		err = errBacklog
	case <-ctx.Done():
		err = ctx.Err()
	case <-q.lifetime.Done():
		err = errClosed
	}
	if q.withdraw(t) {
		return err
	}
	return <-t.done
}

func (q *queue[R]) add(t *ticket[R]) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = append(q.waiting, t)
	q.signal()
}

func (q *queue[R]) signal() {
	select {
	case q.arrived <- struct{}{}:
	default: // The signal is already there.
	}
}

// withdraw takes a request back, unless a worker has taken it.
func (q *queue[R]) withdraw(t *ticket[R]) (withdrawn bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	place := slices.Index(q.waiting, t)
	if place >= 0 {
		q.waiting = slices.Delete(q.waiting, place, place+1)
	}
	return place >= 0
}

func (q *queue[R]) serveNextGroup() {
	q.turn.Lock()
	passTurn := sync.OnceFunc(q.turn.Unlock)
	defer passTurn()
	select {
	case <-q.arrived:
	case <-q.lifetime.Done():
		return
	}
	q.letOthersJoin()
	group, isFull := q.takeGroup()
	if len(group) == 0 {
		return
	}
	if isFull {
		passTurn()
	}
	defer time.AfterFunc(patience, passTurn).Stop()

	requests := make([]R, len(group))
	for i, t := range group {
		requests[i] = t.request
	}
	err := q.serve(q.lifetime, requests)
	if err != nil && q.lifetime.Err() != nil {
		err = errClosed
	}
	for _, t := range group {
		t.done <- err
	}
}

// letOthersJoin lets the goroutines that are ready to run go first, for as long as that brings further requests.
func (q *queue[R]) letOthersJoin() {
	if linger > 0 {
		time.Sleep(linger)
	}
	for before := 0; yield > 0; {
		runtime.Gosched()
		count := q.count()
		if count <= before || count >= groupRequests {
			return
		}
		before = count
	}
}

func (q *queue[R]) count() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.waiting)
}

// takeGroup takes the oldest requests, and tells whether it had to leave some.
func (q *queue[R]) takeGroup() (group []*ticket[R], isFull bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	var locks, bytes int
	for i, t := range q.waiting {
		moreLocks, moreBytes := t.request.size()
		locks += moreLocks
		bytes += moreBytes
		if i > 0 && (i == groupRequests || locks > groupLocks || bytes > groupBytes) {
			group = slices.Clone(q.waiting[:i])
			q.waiting = slices.Delete(q.waiting, 0, i)
			q.signal()
			return group, true
		}
	}
	group, q.waiting = q.waiting, nil
	return group, false
}
