package bolt

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"go.etcd.io/bbolt"

	"github.com/bpelrun/bpelrun/store"
)

// A caller that has been the only one for a while writes its own batch. Otherwise one goroutine writes. It takes every
// batch that arrived while the last transaction was on its way to the disk and commits them together, so nobody waits
// for a timer and many callers share one fsync.

// loneStreak is how many transactions in a row must have had one batch before callers write for themselves.
const loneStreak = 4

const (
	groupBits = 10
	maxGroup  = 1 << groupBits // batches in one transaction; a revision is the transaction's number and the batch's place
)

// commit is a batch on its way to the writer, and its outcome once done is closed.
type commit struct {
	batch    *store.Batch
	revision store.Revision
	err      error
	done     chan struct{}
}

func (f *file) Commit(ctx context.Context, b *store.Batch) (store.Revision, error) {
	for _, w := range b.Writes {
		if w.Key == "" || len(w.Key) > store.MaxKey {
			return 0, fmt.Errorf("a key of table %s has %d bytes; 1 to %d are allowed", w.Table, len(w.Key), store.MaxKey)
		}
	}
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	c := &commit{batch: b}
	if f.commitAlone(c) {
		return c.revision, c.err
	}
	c.done = make(chan struct{})
	select {
	case f.commits <- c:
	case <-f.stopped:
		return 0, errClosed
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	select {
	case <-c.done:
		return c.revision, c.err
	case <-f.stopped:
		return 0, errClosed
	}
}

// commitAlone writes a batch on its caller's goroutine, which saves waking two others. It tells whether it did.
func (f *file) commitAlone(c *commit) bool {
	if f.loneCommits.Load() < loneStreak || len(f.commits) > 0 {
		return false
	}
	if !f.writing.TryLock() {
		f.loneCommits.Store(0)
		return false
	}
	defer f.writing.Unlock()
	f.settle([]*commit{c}, f.upkeep())
	return true
}

// runWriter commits the batches that wait. It runs until the store is closed.
func (f *file) runWriter() {
	defer close(f.stopped)
	var group []*commit
	for {
		select {
		case <-f.closing:
			return
		case first := <-f.commits:
			group = append(group[:0], first)
		}
		f.letOthersJoin()
		f.writing.Lock()
		upkeepErr := f.upkeep() // Batches that arrive meanwhile join this group, and so do not wait for two upkeeps.
		for len(group) < maxGroup && len(f.commits) > 0 {
			group = append(group, <-f.commits)
		}
		f.settle(group, upkeepErr)
		f.writing.Unlock()
		if len(group) == 1 {
			f.loneCommits.Add(1)
		} else {
			f.loneCommits.Store(0)
		}
		for _, c := range group {
			close(c.done)
		}
		clear(group)
	}
}

// letOthersJoin gives way to the goroutines that are ready to run, as long as they add batches. If a processor is
// idle, that takes no time. If none is, the larger group leaves more of their time for other work.
func (f *file) letOthersJoin() {
	const maxTurns = 4
	for range maxTurns {
		waiting := len(f.commits)
		runtime.Gosched()
		if len(f.commits) == waiting {
			return
		}
	}
}

// upkeep does what is due before each group.
func (f *file) upkeep() error {
	if err := f.prepare(); err != nil {
		return err
	}
	if f.backlog != nil {
		time.Sleep(time.Duration(f.backlog.delay.Load()))
	}
	return f.keepJournalShort()
}

// settle commits a group unless the upkeep before it has failed, and gives each commit its outcome.
func (f *file) settle(group []*commit, upkeepErr error) {
	err := upkeepErr
	if err == nil {
		err = f.commitGroup(group)
	}
	if err != nil {
		for _, c := range group {
			c.revision = 0
			c.err = fmt.Errorf("%s: %w", f.path, err)
		}
	}
}

// update runs one transaction. After a failure it starts afresh from the file, which alone knows the outcome.
func (f *file) update(work func(*bbolt.Tx) error) error {
	lacksFreelist := f.db.NoFreelistSync
	f.db.NoFreelistSync = f.leavesOutFreelist()
	err := transact(f.db, func(tx *bbolt.Tx) error {
		f.fillAhead(tx.Size())
		return work(tx)
	})
	if lacksFreelist && errors.Is(err, errDamaged) { // Damage ends a transaction before it writes, so another can follow. If that fails, reopen says why.
		_ = transactWithFreelist(f.db, func(*bbolt.Tx) error { return nil })
	}
	if err != nil {
		_ = f.reopen() // Its error is kept in f.broken, and the next commit tries again.
	}
	return err
}

// transact commits what work does. After a bad page, bbolt's own Update may search the file for free pages, in a
// goroutine where the same page would end the process.
func transact(db *bbolt.DB, work func(*bbolt.Tx) error) error {
	return catchDamage(func() error {
		tx, err := db.Begin(true)
		if err != nil {
			return err
		}
		defer func() { _ = tx.Rollback() }()
		if err := work(tx); err != nil {
			return err
		}
		return tx.Commit()
	})
}

// prepare makes sure that the file is open and ready for a commit.
func (f *file) prepare() error {
	select {
	case <-f.closing:
		return errClosed
	default:
	}
	if f.db == nil {
		if err := f.reopen(); err != nil {
			return err
		}
	}
	return f.makeNameDurable()
}

// makeNameDurable makes sure that a crash will leave this file, and no earlier one, under its name.
func (f *file) makeNameDurable() error {
	if f.nameIsDurable {
		return nil
	}
	err := syncName(f.path)
	f.nameIsDurable = err == nil
	return err
}

// baseKey, in the format bucket, holds the last transaction number of the file from which this one was rebuilt.
var baseKey = []byte("base")

// transactionNumber numbers transactions. Unlike bbolt's ids, the numbers go on counting in a rebuilt file.
func transactionNumber(tx *bbolt.Tx) (store.Revision, error) {
	base, _, err := splitRecord(tx.Bucket(formatBucket).Get(baseKey))
	return base + store.Revision(tx.ID()), err
}

// commitGroup writes the batches whose expectations hold as one entry of the journal. Any other gets its own error.
func (f *file) commitGroup(group []*commit) error {
	g := &f.group
	g.reset(group)
	err := f.update(func(tx *bbolt.Tx) error {
		number, err := transactionNumber(tx)
		if err != nil {
			return err
		}
		for i, c := range group {
			c.revision = number<<groupBits | store.Revision(i)
			c.err = g.check(tx, &f.recent, c.batch)
			if c.err == nil {
				g.add(c.batch, c.revision)
			}
		}
		if len(g.entry) == entryStart {
			return nil
		}
		if err := f.moved.makeUpFor(tx, len(g.entry)); err != nil {
			return err
		}
		return extendJournal(tx, g.entry)
	})
	if err != nil || len(g.entry) == entryStart {
		return err
	}
	if f.backlog != nil {
		f.backlog.add(finishRecord(g.entry))
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.recent.add(g.entry[entryStart:])
	return nil
}

// groupEntry is the journal entry of a group's batches that have been accepted so far. Its buffers serve one group
// after the other.
type groupEntry struct {
	watched []store.Table                 // the tables in which a batch of the group expects something
	written map[recordName]store.Revision // what the accepted batches have written to those tables
	entry   []byte
}

type recordName struct {
	table store.Table
	key   string
}

// entryStart is where the changes of an entry begin, after its checksum and a revision of zero.
const entryStart = checksumSize + 1

func (g *groupEntry) reset(group []*commit) {
	const largestKeptBuffer = journalBytes / 4
	if g.written == nil || len(g.entry) > largestKeptBuffer {
		*g = groupEntry{written: map[recordName]store.Revision{}}
	}
	clear(g.written)
	g.entry = beginRecord(g.entry[:0], 0)
	g.watched = g.watched[:0]
	for _, c := range group {
		for _, e := range c.batch.Expected {
			if !slices.Contains(g.watched, e.Table) {
				g.watched = append(g.watched, e.Table)
			}
		}
	}
}

// check returns ErrConflict unless each record has the revision that a batch expects, after the batches before it.
func (g *groupEntry) check(tx *bbolt.Tx, r *recent, b *store.Batch) error {
	for _, e := range b.Expected {
		revision, found := g.written[recordName{e.Table, e.Key}]
		if !found {
			var c change
			c, found = r.get(e.Table, e.Key)
			revision = c.revision
		}
		if !found {
			if bucket := tx.Bucket([]byte(e.Table)); bucket != nil {
				revision, _, _ = splitRecord(bucket.Get([]byte(e.Key))) // A damaged record has a revision too.
			}
		}
		if revision != e.Revision {
			return store.ErrConflict
		}
	}
	return nil
}

func (g *groupEntry) add(b *store.Batch, revision store.Revision) {
	for _, w := range b.Writes {
		if w.Delete {
			g.put(deleted, w.Table, w.Key, nil)
		} else {
			g.put(revision, w.Table, w.Key, w.Value)
		}
	}
	for _, w := range b.Removed {
		g.put(deleted, agenda, wakeupKey(w), nil)
	}
	for _, w := range b.Added {
		g.put(revision, agenda, wakeupKey(w), nil)
	}
}

func (g *groupEntry) put(revision store.Revision, table store.Table, key string, value []byte) {
	if slices.Contains(g.watched, table) {
		g.written[recordName{table, key}] = revision
	}
	g.entry = appendChange(g.entry, revision, table, key, value)
}
