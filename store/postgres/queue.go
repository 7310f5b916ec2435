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

const (
	// patience is how long the requests that arrive during a statement wait for its end, before another worker serves them.
	patience = 10 * time.Millisecond
	// A group of fewer requests than worthwhileGroup waits up to longestHold for those that are known to be on their way.
	worthwhileGroup = 16
	longestHold     = 5 * time.Millisecond
)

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
	// earlier, unless it is nil, has the requests that come before this queue's, as a message's reads come before its commit.
	earlier progress
	turn    chan struct{} // The worker that has put a token in it takes the next group.
	arrived chan struct{} // It has a signal if any request waits.

	mu       sync.Mutex
	waiting  []*ticket[R]  // oldest first
	serving  int           // how many groups are under way
	answered chan struct{} // It is closed and replaced whenever a group has been served.
}

// progress returns a channel that is closed when a queue has served its next group, or nil if the queue has no work.
type progress func() <-chan struct{}

type ticket[R request] struct {
	request R
	done    chan error
}

func startQueue[R request](lifetime context.Context, running *sync.WaitGroup, workers int, serve func(context.Context, []R) error, earlier progress) *queue[R] {
	q := &queue[R]{
		lifetime: lifetime,
		serve:    serve,
		earlier:  earlier,
		turn:     make(chan struct{}, 1),
		arrived:  make(chan struct{}, 1),
		answered: make(chan struct{}),
	}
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
	q.turn <- struct{}{}
	passTurn := sync.OnceFunc(func() { <-q.turn })
	defer passTurn()
	select {
	case <-q.arrived:
	case <-q.lifetime.Done():
		return
	}
	if q.count() == 0 { // The last group has taken the request that sent the signal.
		return
	}
	q.letOthersJoin()
	q.awaitEarlier()
	group, isFull := q.takeGroup()
	defer q.noteAnswered()
	if len(group) == 0 { // The requests were withdrawn meanwhile.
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
	for before := 0; ; {
		runtime.Gosched()
		count := q.count()
		if count <= before || count >= groupRequests {
			return
		}
		before = count
	}
}

// awaitEarlier holds a small group back for as long as the earlier queue is at work, since further requests will follow.
func (q *queue[R]) awaitEarlier() {
	if q.earlier == nil || q.earlier() == nil {
		return
	}
	limit := time.NewTimer(longestHold)
	defer limit.Stop()
	for answered := q.earlier(); answered != nil && q.count() < worthwhileGroup; answered = q.earlier() {
		select {
		case <-answered:
			q.letOthersJoin()
		case <-limit.C:
			return
		}
	}
}

func (q *queue[R]) progress() <-chan struct{} {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.serving == 0 && len(q.waiting) == 0 {
		return nil
	}
	return q.answered
}

func (q *queue[R]) noteAnswered() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.serving--
	close(q.answered)
	q.answered = make(chan struct{})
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
	q.serving++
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
