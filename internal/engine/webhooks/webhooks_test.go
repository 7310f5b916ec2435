package webhooks_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/engine/webhooks"
	"github.com/bpelrun/bpelrun/internal/partner"
	"github.com/bpelrun/bpelrun/internal/tool/memstore"
	"github.com/bpelrun/bpelrun/store"
	"github.com/bpelrun/bpelrun/store/bolt"
)

var backlog = flag.Int("backlog", 20_000, "how many events wait in TestABacklogTakesNoMemoryAndFewCommits")

var errDown = errors.New("down")

type countingStore struct {
	store.Store
	commits atomic.Int64
}

func (s *countingStore) Commit(ctx context.Context, b *store.Batch) (store.Revision, error) {
	s.commits.Add(1)
	return s.Store.Commit(ctx, b)
}

// receiver counts attempts and deliveries. Its answer may depend on the number of the event.
type receiver struct {
	mu                  sync.Mutex
	answer              func(number uint64) error
	attempts, delivered int
}

func (r *receiver) hook(name string) webhooks.Hook {
	return webhooks.Hook{Name: name, Receive: func(_ context.Context, event webhooks.Event) error {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.attempts++
		if r.answer != nil {
			if err := r.answer(event.Sequence); err != nil {
				return err
			}
		}
		r.delivered++
		return nil
	}}
}

func (r *receiver) answerWith(answer func(uint64) error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answer = answer
}

func (r *receiver) counts() (attempts, delivered int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.attempts, r.delivered
}

func (r *receiver) wantDelivered(t *testing.T, want int) {
	t.Helper()
	if _, got := r.counts(); got != want {
		t.Fatalf("%d events were delivered, want %d", got, want)
	}
}

func down(uint64) error { return errDown }

type rig struct {
	*webhooks.Dispatcher
	t *testing.T
}

func start(t *testing.T, s store.Store, config webhooks.Config, hooks ...webhooks.Hook) rig {
	var err error
	config.Records, err = records.Open(t.Context(), s, slog.New(slog.DiscardHandler), nil)
	if err != nil {
		t.Fatal(err)
	}
	d := webhooks.New(config)
	d.Replace(hooks)
	d.Start(t.Context())
	t.Cleanup(d.Close)
	return rig{d, t}
}

// add commits events with numbers from first on, each of an instance of its own.
func (r rig) add(first, count int) {
	var b store.Batch
	for n := first; n < first+count; n++ {
		id := fmt.Sprintf("%024d", n)
		r.Hooks().Add(&b, webhooks.Event{ID: id, Type: webhooks.TaskCreated, Time: time.Now(), Instance: id, Sequence: uint64(n), Task: &webhooks.Task{ID: id}})
	}
	if _, err := r.Records.Commit(r.t.Context(), &b); err != nil {
		r.t.Fatal(err)
	}
	r.Wake()
}

func (r rig) statuses() []webhooks.Status {
	all, err := r.Statuses(r.t.Context())
	if err != nil {
		r.t.Fatal(err)
	}
	return all
}

func TestAReceiverThatIsDownIsSparedAndDelaysNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		failing, sound := &receiver{answer: down}, &receiver{}
		hanging := webhooks.Hook{Name: "hanging", Receive: func(ctx context.Context, _ webhooks.Event) error { <-ctx.Done(); return ctx.Err() }}
		panicking := webhooks.Hook{Name: "panicking", Receive: func(context.Context, webhooks.Event) error { panic("oh") }}
		r := start(t, memstore.New(), webhooks.Config{}, failing.hook("failing"), hanging, panicking, sound.hook("sound"))
		r.add(0, 2000)
		time.Sleep(time.Second)
		sound.wantDelivered(t, 2000)
		time.Sleep(5 * time.Minute)
		if attempts, _ := failing.counts(); attempts > 1500 {
			t.Errorf("there were %d attempts in five minutes", attempts)
		}
		for i, want := range []string{"down", "no answer within 15s", "the receiver panicked: oh"} {
			if got := r.statuses()[i]; got.Waiting != 2000 || got.LastError != want {
				t.Errorf("the status is %+v, want the error %q", got, want)
			}
		}
		failing.answerWith(nil)
		time.Sleep(6 * time.Minute)
		failing.wantDelivered(t, 2000)
	})
}

func TestEventsThatAlwaysFailBlockNoOthersAndExpire(t *testing.T) {
	for name, failure := range map[string]error{"refused": partner.Permanent(errDown), "failed": errDown} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				picky := &receiver{answer: func(number uint64) error {
					if number < 60 {
						return failure
					}
					return nil
				}}
				hook := picky.hook("picky")
				hook.Keep = time.Hour
				r := start(t, memstore.New(), webhooks.Config{}, hook)
				r.add(0, 100)
				time.Sleep(30 * time.Second)
				picky.wantDelivered(t, 40)
				time.Sleep(30 * time.Minute)
				r.add(100, 1)
				time.Sleep(2 * time.Second)
				picky.wantDelivered(t, 41)
				time.Sleep(40 * time.Minute)
				if got := r.statuses()[0]; got.Waiting != 0 {
					t.Errorf("the status is %+v", got)
				}
			})
		})
	}
}

func TestRetryAfterPausesTheWholeWebhook(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		busy := &receiver{answer: func(uint64) error { return &partner.Error{Err: errDown, RetryAfter: 10 * time.Minute} }}
		r := start(t, memstore.New(), webhooks.Config{}, busy.hook("busy"))
		r.add(0, 1)
		time.Sleep(time.Second)
		busy.answerWith(nil)
		r.add(1, 1)
		time.Sleep(9 * time.Minute)
		busy.wantDelivered(t, 0)
		time.Sleep(time.Minute + time.Second)
		busy.wantDelivered(t, 2)
	})
}

func TestTheEventsOfARemovedWebhookWaitForItsReturnUntilTheyExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, old, successor := memstore.New(), &receiver{answer: down}, &receiver{}
		gone := old.hook("gone")
		gone.Keep = time.Hour
		r := start(t, s, webhooks.Config{}, old.hook("back"), gone)
		r.add(0, 300)
		time.Sleep(time.Second)
		r.Close()
		r = start(t, s, webhooks.Config{})
		if got := r.statuses(); len(got) != 2 || !got[1].Removed || got[1].Waiting != 300 {
			t.Errorf("the statuses are %+v", got)
		}
		time.Sleep(62 * time.Minute)
		if got := r.statuses(); len(got) != 1 || got[0].Name != "back" {
			t.Errorf("the statuses are %+v", got)
		}
		r.Replace(webhooks.Audience{successor.hook("back")})
		time.Sleep(time.Second)
		successor.wantDelivered(t, 300)
	})
}

func TestOneClusterNodeSendsAndAnotherTakesOver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, first, second := memstore.New(), &receiver{}, &receiver{}
		seemsAlive := func(store.Node) (bool, error) { return true, nil }
		holder := start(t, s, webhooks.Config{Node: 1, Alive: seemsAlive}, first.hook("w"))
		synctest.Wait()
		other := start(t, s, webhooks.Config{Node: 2, Alive: seemsAlive}, second.hook("w"))
		other.add(100, 10)
		time.Sleep(time.Minute)
		other.add(0, 10) // These become visible after later ones have been sent.
		time.Sleep(time.Second)
		first.wantDelivered(t, 20)
		holder.Close()
		other.add(200, 5)
		time.Sleep(31 * time.Second)
		second.wantDelivered(t, 5)
	})
}

func TestASteadyStreamSharesCommits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, fast := &countingStore{Store: memstore.New()}, &receiver{}
		r := start(t, s, webhooks.Config{}, fast.hook("fast"))
		for n := range 1000 {
			r.add(n, 1)
			time.Sleep(time.Millisecond)
		}
		time.Sleep(100 * time.Millisecond)
		fast.wantDelivered(t, 1000)
		if own := s.commits.Load() - 1000; own > 25 {
			t.Errorf("the sender made %d commits", own)
		}
	})
}

func TestABacklogTakesNoMemoryAndFewCommits(t *testing.T) {
	file, err := bolt.Open(filepath.Join(t.TempDir(), "store"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	s, late := &countingStore{Store: file}, &receiver{answer: down}
	r := start(t, s, webhooks.Config{}, late.hook("late"))
	for n := 0; n < *backlog; n += 1000 {
		r.add(n, 1000)
	}
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	if memory.HeapAlloc > 48<<20 { // Most of it is the store's journal.
		t.Errorf("the heap has %d bytes", memory.HeapAlloc)
	}
	began, commitsBefore := time.Now(), s.commits.Load()
	late.answerWith(nil)
	r.Replace(r.Hooks())
	for _, delivered := late.counts(); delivered < *backlog; _, delivered = late.counts() {
		time.Sleep(10 * time.Millisecond)
	}
	commits := s.commits.Load() - commitsBefore
	if commits > int64(*backlog/100) {
		t.Errorf("there were %d commits", commits)
	}
	t.Logf("%d events waited with a heap of %d MiB, and went out in %v with %d commits", *backlog, memory.HeapAlloc>>20, time.Since(began), commits)
}

func TestNoAttemptBeginsWithSettingsThatHaveBeenReplaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := webhooks.Hook{Name: "w", Receive: func(context.Context, webhooks.Event) error {
			time.Sleep(time.Second)
			return nil
		}}
		r := start(t, memstore.New(), webhooks.Config{}, slow)
		r.add(0, 100)
		time.Sleep(500 * time.Millisecond)
		successor := &receiver{}
		r.Replace(webhooks.Audience{successor.hook("w")})
		time.Sleep(time.Minute)
		const underWay = 32
		successor.wantDelivered(t, 100-underWay)
	})
}
