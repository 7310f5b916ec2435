package postgres

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// delay is a request that takes a time to serve, if it is the first of its group.
type delay time.Duration

func (delay) size() (locks, bytes int) { return 0, 0 }

// timedQueue is a queue with two workers on a virtual clock. It notes the size and the beginning of each group.
type timedQueue struct {
	*queue[delay]
	t      *testing.T
	mu     sync.Mutex
	groups []string
}

func newTimedQueue(t *testing.T, earlier progress) *timedQueue {
	q := &timedQueue{t: t}
	began := time.Now()
	q.queue = startQueue(t.Context(), new(sync.WaitGroup), 2, func(_ context.Context, group []delay) error {
		q.mu.Lock()
		q.groups = append(q.groups, fmt.Sprint(len(group), "@", time.Since(began)))
		q.mu.Unlock()
		time.Sleep(time.Duration(group[0]))
		return nil
	}, earlier)
	return q
}

func (q *timedQueue) send(count int, takes time.Duration) {
	for range count {
		go func() {
			if err := q.do(q.t.Context(), delay(takes)); err != nil {
				q.t.Error(err)
			}
		}()
		synctest.Wait()
	}
}

func (q *timedQueue) want(groups string) {
	q.t.Helper()
	time.Sleep(time.Minute)
	q.mu.Lock()
	defer q.mu.Unlock()
	if got := fmt.Sprint(q.groups); got != groups {
		q.t.Errorf("the groups are %s, want %s", got, groups)
	}
}

func TestRequestsWaitForAQuickStatementAndPassASlowOne(t *testing.T) {
	for takes, groups := range map[time.Duration]string{3 * time.Millisecond: "[1@0s 5@3ms]", time.Second: "[1@0s 5@10ms]"} {
		synctest.Test(t, func(t *testing.T) {
			q := newTimedQueue(t, nil)
			q.send(1, takes)
			q.send(5, 0)
			q.want(groups)
		})
	}
}

func TestTheRestOfAFullGroupIsServedBesideIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := newTimedQueue(t, nil)
		q.send(1+groupRequests+groupRequests+1, time.Millisecond)
		q.want("[1@0s 128@1ms 128@1ms 1@2ms]")
	})
}

func TestCommitsWaitOnlyBrieflyForReads(t *testing.T) {
	for reading, groups := range map[time.Duration]string{0: "[1@0s 1@0s]", 2 * time.Millisecond: "[2@2ms]", time.Second: "[2@5ms]"} {
		synctest.Test(t, func(t *testing.T) {
			reads := newTimedQueue(t, nil)
			commits := newTimedQueue(t, reads.progress)
			reads.send(1, reading)
			commits.send(2, 0)
			commits.want(groups)
		})
	}
}

func TestARequestThatIsGivenUpIsNeverServed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := newTimedQueue(t, nil)
		q.send(1, 3*time.Millisecond)
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		if err := q.do(ctx, 0); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("the error is %v", err)
		}
		q.want("[1@0s]")
	})
}
