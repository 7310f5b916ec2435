package bolt

import (
	"time"

	"go.etcd.io/bbolt"

	"github.com/bpelrun/bpelrun/store"
)

// The journal is moved into the tables in steps, and commits take turns with them. Reads find every change in memory
// until the last step is done, so nothing that they see depends on how far the move has got.

// A step is one transaction, and ends at the first of these limits.
const (
	stepBytes = 2 << 20               // of records, and of the large values that are rewritten with them
	stepPages = 700                   // that it rewrites; scattered keys cost a page each
	stepTime  = 20 * time.Millisecond // before it writes; pages that are not in the system's cache are slow to read
)

// tableFill is how full a table's pages are made. Most keys ascend with time, so they need little room to grow.
const tableFill = 0.9

// move is the changes that are still to be written into the tables.
type move struct {
	tables     []tableMove
	largeBytes int // those of the large values that the last step wrote, or rewrote as neighbours
}

type tableMove struct {
	name     store.Table
	changes  []change
	isSorted bool // Until then, changes is shared with the journal's mirror.
}

func newMove(r *recent) *move {
	m := &move{}
	for name, table := range r.tables {
		m.tables = append(m.tables, tableMove{name: name, changes: table.changes})
	}
	return m
}

func (m *move) isDone() bool { return len(m.tables) == 0 }

// step writes the next changes. If the transaction fails, the move must be given up.
func (m *move) step(tx *bbolt.Tx) error {
	deadline := time.Now().Add(stepTime)
	written, pages := 0, int64(0)
	m.largeBytes = 0
	hasRoomAfter := func(bucket *bbolt.Bucket, c change) bool {
		stats := tx.Stats()
		if isFirstOnItsPage := stats.GetNodeCount() > pages; isFirstOnItsPage {
			m.largeBytes += largeBytesAround(bucket, c.key)
		}
		if len(c.value) >= largeValue {
			m.largeBytes += len(c.value)
		} else {
			written += len(c.key) + len(c.value)
		}
		pages = stats.GetNodeCount()
		return written+m.largeBytes < stepBytes && pages < stepPages && time.Until(deadline) > 0
	}
	for !m.isDone() {
		table := &m.tables[0]
		if err := table.write(tx, hasRoomAfter); err != nil || len(table.changes) > 0 {
			return err
		}
		m.tables = m.tables[1:]
	}
	return nil
}

// largeBytesAround returns the size of the other large values that may share a key's page. bbolt rewrites them with any
// change to that page. It splits a page that is too large unless that has at most four keys.
func largeBytesAround(bucket *bbolt.Bucket, key string) (size int) {
	const mostNeighbours = 3
	add := func(neighbour, value []byte) {
		if len(value) >= largeValue && string(neighbour) != key {
			size += len(value)
		}
	}
	forward, backward := bucket.Cursor(), bucket.Cursor()
	add(forward.Seek([]byte(key)))
	backward.Seek([]byte(key))
	for range mostNeighbours {
		add(forward.Next())
		add(backward.Prev())
	}
	return size
}

func (t *tableMove) write(tx *bbolt.Tx, hasRoomAfter func(*bbolt.Bucket, change) bool) error {
	bucket, err := tx.CreateBucketIfNotExists([]byte(t.name))
	if err != nil {
		return err
	}
	bucket.FillPercent = tableFill
	if !t.isSorted {
		lastStored, _ := bucket.Cursor().Last()
		t.sort(string(lastStored))
	}
	var key []byte // It is reused: bbolt copies keys, though it keeps values until the transaction ends.
	for len(t.changes) > 0 {
		c := t.changes[0]
		t.changes = t.changes[1:]
		key = append(key[:0], c.key...)
		if c.revision == deleted {
			err = bucket.Delete(key)
		} else {
			err = bucket.Put(key, c.stored())
		}
		if err != nil || !hasRoomAfter(bucket, c) {
			break
		}
	}
	return err
}

// sort leaves out the deletions that come after the table's last key. Those records, which are most, were never stored.
func (t *tableMove) sort(lastStored string) {
	needed := make([]change, 0, len(t.changes))
	for _, c := range t.changes {
		if c.revision != deleted || c.key <= lastStored {
			needed = append(needed, c)
		}
	}
	sortByKey(needed)
	t.changes = needed
	t.isSorted = true
}

// journalMove is the move of a store's own journal.
type journalMove struct {
	*move
	end []byte // the name that all entries which it covers come before
}

// keepJournalShort takes the steps that are due before a commit. Their number doubles each time the journal fills
// again during a move, so that no writer can outrun it.
func (f *file) keepJournalShort() error {
	const maxDoublings = 16
	steps := 1 << min(f.recent.fullness(), maxDoublings) / 2
	for ; steps > 0 && f.recent.fullness() > 0; steps-- {
		if err := f.stepJournalMove(); err != nil {
			return err
		}
	}
	return nil
}

// stepJournalMove begins a move or goes on with it. After the last step, memory holds only the entries that came later.
func (f *file) stepJournalMove() error {
	var later recent
	err := f.update(func(tx *bbolt.Tx) (err error) {
		if f.moving == nil {
			f.moving = &journalMove{newMove(&f.recent), entryName(tx.ID() + 1)}
			if err := closeTail(tx); err != nil {
				return err
			}
		}
		if f.moved.end != nil { // The move before this one has left entries.
			if _, err := f.moved.drop(tx, stepBytes); err != nil || f.moved.end != nil {
				return err
			}
		}
		if err := f.moving.step(tx); err != nil {
			return err
		}
		f.noteTouched(tx, f.moving.largeBytes)
		if f.moving.isDone() {
			later, err = readJournal(tx, f.moving.end)
		}
		return err
	})
	if err != nil || !f.moving.isDone() {
		return err
	}
	f.moved = movedEntries{end: f.moving.end}
	f.moving = nil
	f.mu.Lock()
	defer f.mu.Unlock()
	f.recent = later
	return nil
}
