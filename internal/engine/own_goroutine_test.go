package engine_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/lang/source"
	"github.com/bpelrun/bpelrun/internal/test/proctest"
	"github.com/bpelrun/bpelrun/internal/tool/memstore"
	"github.com/bpelrun/bpelrun/store"
)

// slowStore takes a minute for each commit, once it is told to.
type slowStore struct {
	store.Store
	isSlow atomic.Bool
}

func (s *slowStore) Commit(ctx context.Context, b *store.Batch) (store.Revision, error) {
	if s.isSlow.Load() {
		select {
		case <-time.After(time.Minute):
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	}
	return s.Store.Commit(ctx, b)
}

// lender sends messages on its own goroutine, to an engine on a slow store.
type lender struct {
	*engine.Engine
	t *testing.T
}

func withLender(t *testing.T, process string, test func(*testing.T, lender)) {
	synctest.Test(t, func(t *testing.T) {
		slow := &slowStore{Store: memstore.New()}
		e, err := engine.Open(t.Context(), engine.Config{Store: slow})
		if err != nil {
			t.Fatal(err)
		}
		defer e.Close()
		if _, err := e.Catalog.Deploy(t.Context(), source.Source{FS: proctest.Files(process), Path: "."}); err != nil {
			t.Fatal(err)
		}
		synctest.Wait()
		slow.isSlow.Store(true)
		defer slow.isSlow.Store(false)
		test(t, lender{e, t})
	})
}

// expect sends a message, and checks its error and how long that took to come.
func (l lender) expect(ctx context.Context, operation string, want error, after time.Duration) engine.Outcome {
	l.t.Helper()
	endpoint, err := l.Catalog.Endpoint("P", "", operation)
	if err != nil {
		l.t.Fatal(err)
	}
	submission, err := l.Read(endpoint, fromJSON(`{"id":"a"}`))
	if err != nil {
		l.t.Fatal(err)
	}
	began := time.Now()
	outcome, err := l.SendOnOwnGoroutine(ctx, submission)
	if took := time.Since(began); !errors.Is(err, want) || took != after {
		l.t.Errorf("%s ends after %v with %v; want %v and %v", operation, took, err, after, want)
	}
	return outcome
}

func TestALenderWaitsForNoLaterTransaction(t *testing.T) {
	endless := `<while><condition>true()</condition>` + proctest.Add("0") + `</while>`
	withLender(t, sequence(proctest.Begin, endless), func(t *testing.T, l lender) {
		l.expect(t.Context(), "begin", nil, time.Minute)
	})
}

func TestALenderKeepsItsDeadline(t *testing.T) {
	withLender(t, proctest.Begin, func(t *testing.T, l lender) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		l.expect(ctx, "begin", context.DeadlineExceeded, time.Second)
	})
}

func TestALenderHearsOfClose(t *testing.T) {
	withLender(t, sequence(proctest.Start, proctest.Reply("start")), func(t *testing.T, l lender) {
		closed := make(chan struct{})
		time.AfterFunc(time.Second, func() {
			l.Close()
			close(closed)
		})
		l.expect(t.Context(), "start", errkind.Closed, time.Second)
		<-closed
		l.expect(t.Context(), "start", errkind.Closed, 0)
	})
}

func TestTheRequestOfALenderWhoLeavesIsWithdrawn(t *testing.T) {
	withLender(t, sequence(proctest.Begin, proctest.Stop, proctest.Ask, proctest.Reply("ask")), func(t *testing.T, l lender) {
		l.expect(t.Context(), "begin", nil, time.Minute)
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		l.expect(ctx, "ask", context.Canceled, time.Minute)
		time.Sleep(time.Hour)
		l.expect(t.Context(), "stop", nil, time.Minute)
		if answer := l.expect(t.Context(), "ask", nil, time.Minute).Answer; answer == nil || answer.Fault != nil {
			t.Errorf("the first request has taken the reply, and the second gets %+v", answer)
		}
	})
}
