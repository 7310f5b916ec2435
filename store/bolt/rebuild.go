package bolt

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"

	"go.etcd.io/bbolt"

	"github.com/bpelrun/bpelrun/store"
)

// rebuildStep is how many bytes of records go into one transaction. It bounds the memory that a rebuild takes, and
// how long its fsync can hold up that of a commit.
const rebuildStep = 4 << 20

// draft is a new file, open and locked, into which a store is rebuilt. Nothing relies on it before it is finished.
type draft struct {
	db *bbolt.DB
}

// viewer runs a read transaction on the store that is being rebuilt.
type viewer func(read func(*bbolt.Tx) error) error

// openDraft creates the file. Whatever fails, the caller removes it.
func openDraft(path string, expectedSize int64) (draft, error) {
	db, err := openLocked(path, expectedSize)
	if err != nil {
		return draft{}, err
	}
	db.NoSync, db.NoGrowSync = true, true
	if err := initialize(db); err != nil {
		_ = db.Close() // The first error says more.
		return draft{}, err
	}
	return draft{db}, nil
}

// copyStore checks every record of a store and writes it to the draft, which gets no journal and next to no free pages.
// Each step has its own read transaction, so a record that changes meanwhile may be copied in any of its states.
func (d draft) copyStore(ctx context.Context, view viewer) error {
	tables := map[store.Table]*tableCopy{}
	err := view(func(tx *bbolt.Tx) error {
		journal, err := readJournal(tx, nil)
		if err != nil {
			return err
		}
		for name, table := range journal.tables {
			tables[name] = &tableCopy{name: []byte(name), changes: table.changes}
		}
		return tx.ForEach(func(name []byte, _ *bbolt.Bucket) error {
			isTable := !bytes.Equal(name, formatBucket) && !bytes.Equal(name, journalBucket) && !bytes.Equal(name, tailBucket)
			if isTable && tables[store.Table(name)] == nil {
				tables[store.Table(name)] = &tableCopy{name: bytes.Clone(name)}
			}
			return nil
		})
	})
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		if err := d.copyTable(ctx, view, tables[name]); err != nil {
			return err
		}
	}
	return nil
}

func (d draft) copyTable(ctx context.Context, view viewer, table *tableCopy) error {
	sortByKey(table.changes)
	for !table.isDone {
		err := view(func(from *bbolt.Tx) error {
			return transact(d.db, func(to *bbolt.Tx) error { return table.step(from, to) })
		})
		if err != nil {
			return err
		}
		if err := d.endStep(ctx); err != nil {
			return err
		}
	}
	return nil
}

// endStep sends a step's pages to the disk. One fsync of the whole draft would keep the disk from commits for seconds.
func (d draft) endStep(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return d.db.Sync()
}

// lacking returns a move of those changes that the copy has not brought into the draft already. It uses up changes.
func (d draft) lacking(changes *recent) (m *move, err error) {
	m = newMove(changes)
	err = d.db.View(func(tx *bbolt.Tx) error {
		for i, table := range m.tables {
			if bucket := tx.Bucket([]byte(table.name)); bucket != nil {
				m.tables[i].changes = slices.DeleteFunc(table.changes, func(c change) bool {
					copied, _, _ := splitRecord(bucket.Get([]byte(c.key)))
					return copied == c.revision
				})
			}
		}
		return nil
	})
	return m, err
}

// finish makes the draft a durable store whose revisions go on from those of the original. Its journal gets the given
// changes, if there are any.
func (d draft) finish(view viewer, changes []byte) error {
	var base store.Revision
	err := view(func(tx *bbolt.Tx) (err error) {
		base, err = transactionNumber(tx)
		return err
	})
	if err != nil {
		return err
	}
	err = transact(d.db, func(tx *bbolt.Tx) error {
		if err := tx.Bucket(formatBucket).Put(baseKey, finishRecord(beginRecord(nil, base))); err != nil || len(changes) == 0 {
			return err
		}
		return writeEntry(tx, finishRecord(append(beginRecord(nil, 0), changes...)))
	})
	if err != nil {
		return err
	}
	d.db.NoSync, d.db.NoGrowSync = false, false
	return d.db.Sync()
}

// tableCopy merges a table's stored records and the journal's changes to them, in the order of their keys.
type tableCopy struct {
	name    []byte
	changes []change // those that are still to be copied
	last    []byte   // the last key that was copied or left out
	isDone  bool
}

func (t *tableCopy) step(from, to *bbolt.Tx) error {
	target, err := to.CreateBucketIfNotExists(t.name)
	if err != nil {
		return err
	}
	target.FillPercent = tableFill
	var cursor *bbolt.Cursor
	var key, stored []byte
	if source := from.Bucket(t.name); source != nil {
		cursor = source.Cursor()
		key, stored = t.resume(cursor)
	}
	const recordOverhead = 64 // This keeps a step of tiny records short as well.
	for size := 0; size < rebuildStep; {
		if key == nil && len(t.changes) == 0 {
			t.isDone = true
			return nil
		}
		nextKey, record := key, stored
		if len(t.changes) > 0 && (key == nil || t.changes[0].key <= string(key)) {
			nextKey, record = t.takeChange()
		} else if _, _, err := splitRecord(stored); err != nil {
			return err
		}
		if bytes.Compare(t.last, nextKey) >= 0 {
			return t.outOfOrder()
		}
		t.last = append(t.last[:0], nextKey...)
		if bytes.Equal(key, nextKey) {
			key, stored = cursor.Next()
		}
		if record != nil {
			if err := target.Put(nextKey, record); err != nil {
				return err
			}
		}
		size += len(nextKey) + len(record) + recordOverhead
	}
	if cursor != nil { // A damaged key could mislead the next step's search, and records would be left out unnoticed.
		if found, _ := t.resume(cursor); !bytes.Equal(found, key) {
			return t.outOfOrder()
		}
	}
	return nil
}

// resume finds the first stored record that is still to be copied.
func (t *tableCopy) resume(cursor *bbolt.Cursor) (key, stored []byte) {
	if t.last == nil {
		return cursor.First()
	}
	key, stored = cursor.Seek(t.last)
	if bytes.Equal(key, t.last) {
		return cursor.Next()
	}
	return key, stored
}

func (t *tableCopy) outOfOrder() error {
	return fmt.Errorf("%w (the keys of table %q are out of order)", errDamaged, t.name)
}

// takeChange returns the next change as a table holds it. The record is nil if it is deleted.
func (t *tableCopy) takeChange() (key, record []byte) {
	c := t.changes[0]
	t.changes = t.changes[1:]
	if c.revision != deleted {
		record = c.stored()
	}
	return []byte(c.key), record
}
