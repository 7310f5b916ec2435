package engine

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/store"
)

// clusterNode is an engine that shares its store with others. No node owns an instance: any steps it, and a commit on stale
// state is refused. What is left is to notice stale state where nothing is committed, and to carry answers to the node on
// which their callers wait. The store itself wakes instances and begins sweeps.
type clusterNode struct {
	engine *Engine
	store  store.Shared
	id     store.Node
	leave  func()
	// lastConflict is when an instance in memory was last found stale, in Unix milliseconds.
	lastConflict atomic.Int64
	// lastRefusedStart is when the commit of a new instance was last refused, in Unix milliseconds.
	lastRefusedStart atomic.Int64

	mu       sync.Mutex
	lastSeen map[store.Node]time.Time
}

// A note begins with its kind. The comments say what follows.
const (
	answerNote  = "answer"  // a message whose answer is stored
	noticeNote  = "notice"  // a message, the hops and the text
	recallNote  = "recall"  // an instance, one of whose calls has been withdrawn
	catalogNote = "catalog" // nothing
)

func (n *clusterNode) node() store.Node { return n.id }

func (*clusterNode) wakeBy(time.Time) {}

// suspicionOf suspects every wake-up, because no node sees the others start.
func (*clusterNode) suspicionOf(store.Wakeup) suspicion { return suspected }

func (n *clusterNode) start(ctx context.Context) (err error) {
	e := n.engine
	e.crashes.run = n.id
	e.paused.Store(false)
	n.leave, err = n.store.Attend(ctx, store.Attendant{
		Wake: n.wake, Hear: n.hear, Gap: n.bridgeGap,
		Sweep:      func(context.Context) { e.Retention.Sweep(e.ctx, e.clock.Now()) },
		SweepEvery: e.Retention.Pause(),
	})
	e.paused.Store(err != nil)
	return err
}

func (n *clusterNode) stop() {
	if n.leave != nil {
		n.leave()
	}
}

func (n *clusterNode) wake(ctx context.Context, w store.Wakeup) error {
	done := make(chan error, 1)
	n.engine.carryOut(w, func(err error) { done <- err })
	if n.engine.config.Stepper != nil {
		return nil // The input is applied only after this task.
	}
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (*clusterNode) addNote(b *store.Batch, words ...string) {
	b.Notes = append(b.Notes, strings.Join(words, " "))
}

func (n *clusterNode) notify(request ident.ID, told notice) {
	e := n.engine
	shortened := fmt.Sprintf("%.900s", told.err) // At four bytes a character, it still fits in store.MaxNote.
	oneLine := strings.Join(strings.FieldsFunc(shortened, unicode.IsControl), " ")
	var b store.Batch
	n.addNote(&b, noticeNote, request.String(), strconv.Itoa(told.hops), oneLine)
	e.spawn(func() { _, _ = e.Records.Commit(e.ctx, &b) }) // A store that fails also fails the callers.
}

func (n *clusterNode) hear(note string) {
	e := n.engine
	kind, rest, _ := strings.Cut(note, " ")
	subject, rest, _ := strings.Cut(rest, " ")
	id, _ := ident.Parse(subject)
	switch kind {
	case catalogNote:
		// If this fails, the next commit that relies on the catalog finds out.
		e.spawn(func() { _ = e.Catalog.Refresh(e.ctx) })
	case answerNote:
		if e.callers.waitFor(id) {
			e.spawn(func() { e.fetchAnswer(id) })
		}
	case noticeNote:
		count, text, _ := strings.Cut(rest, " ")
		hops, _ := strconv.Atoi(count)
		e.callers.notify(id, notice{errkind.PartnerFailed.Errorf("%s", text), hops})
	case recallNote:
		e.wakeIfInMemory(id)
	}
}

// bridgeGap fails the callers who wait: their answers may have been missed, and other nodes may take them for gone.
func (n *clusterNode) bridgeGap() {
	for _, c := range n.engine.callers.all() {
		c.fail(errkind.Busy.Errorf("the connection to the database was lost; ask again, with the same Idempotency-Key"))
	}
	n.hear(catalogNote)
}

// alive trusts for a second that a node which it has seen is still there.
func (n *clusterNode) alive(other store.Node) (bool, error) {
	now := n.engine.clock.Now()
	n.mu.Lock()
	seen := n.lastSeen[other]
	n.mu.Unlock()
	if now.Sub(seen) < time.Second {
		return true, nil
	}
	alive, err := n.store.Alive(n.engine.ctx, other)
	n.mu.Lock()
	defer n.mu.Unlock()
	if alive {
		n.lastSeen[other] = now
	} else {
		delete(n.lastSeen, other)
	}
	return alive, err
}

func (n *clusterNode) verify(in *kernel.Instance) error {
	head, err := n.engine.Records.Get(n.engine.ctx, kernel.Heads, in.ID.Key())
	if err == nil && head.Revision != in.Revision {
		return store.ErrConflict
	}
	return err
}

func (n *clusterNode) noteConflict() { n.lastConflict.Store(n.engine.clock.Now().UnixMilli()) }

func (n *clusterNode) isContended() bool {
	return n.engine.clock.Now().UnixMilli()-n.lastConflict.Load() <= time.Second.Milliseconds()
}

func (n *clusterNode) noteRefusedStart() { n.lastRefusedStart.Store(n.engine.clock.Now().UnixMilli()) }

// guessesKeysUnused lets processes that do share or reuse keys lose to the guess only once a minute.
func (n *clusterNode) guessesKeysUnused() bool {
	return n.engine.clock.Now().UnixMilli()-n.lastRefusedStart.Load() > time.Minute.Milliseconds()
}
