package bolt

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"go.etcd.io/bbolt"

	"github.com/bpelrun/bpelrun/store"
)

// A commit does not touch the tables. It adds one entry to the journal, a bucket of the same file, so it writes a few
// neighbouring pages however scattered its keys are. What the journal says is also kept in memory, where reads find
// it first. When it has grown, it is moved into the tables. By then most frames have come and gone, and most
// instances' heads have been rewritten several times, and none of that costs a page.
//
// Entries are dropped oldest first, and only after they were moved. Reading a moved entry again does no harm, because
// every later change to its records is still in the journal too. So a crash needs no record of how far a move got.

// Limits at which the journal is moved.
const (
	journalBytes   = 8 << 20
	journalChanges = 60_000
)

// An entry is a record whose value is changes, each a revision and then a table, a key and a value with their
// lengths. It lies in a bucket of its own, because bbolt rewrites a whole leaf, however large, to add to it.
var entryKey = []byte{0}

// entryName names the bucket of the entry that a transaction writes.
func entryName(transactionID int) []byte {
	return binary.BigEndian.AppendUint64(nil, uint64(transactionID))
}

func appendChange(entry []byte, revision store.Revision, table store.Table, key string, value []byte) []byte {
	entry = binary.AppendUvarint(entry, uint64(revision))
	entry = append(binary.AppendUvarint(entry, uint64(len(table))), table...)
	entry = append(binary.AppendUvarint(entry, uint64(len(key))), key...)
	return append(binary.AppendUvarint(entry, uint64(len(value))), value...)
}

func writeEntry(tx *bbolt.Tx, stored []byte) error {
	journal, err := tx.CreateBucketIfNotExists(journalBucket)
	if err != nil {
		return err
	}
	journal.FillPercent = 1
	entry, err := journal.CreateBucket(entryName(tx.ID()))
	if err != nil {
		return err
	}
	return entry.Put(entryKey, stored)
}

// readEntry returns the changes in an entry's bucket.
func readEntry(bucket *bbolt.Bucket) ([]byte, error) {
	stored := bucket.Get(entryKey)
	if stored == nil {
		return nil, fmt.Errorf("%w (an entry of the journal is missing)", errDamaged)
	}
	_, changes, err := splitRecord(stored)
	return changes, err
}

// readJournal reads the entries from the one with the given name on, or all if that is nil, and then the tail.
func readJournal(tx *bbolt.Tx, first []byte) (r recent, err error) {
	if journal := tx.Bucket(journalBucket); journal != nil {
		cursor := journal.Cursor()
		for name, _ := cursor.Seek(first); name != nil; name, _ = cursor.Next() {
			changes, err := readEntry(journal.Bucket(name))
			if err != nil {
				return r, err
			}
			r.add(changes)
		}
	}
	tail, err := readTail(tx)
	r.add(tail)
	return r, err
}

// movedEntries are those that the tables have taken in, and that are still in the journal. They are dropped at the
// pace at which new ones need their pages. Dropping all at once would make the list of free pages long, and every
// commit writes that list.
type movedEntries struct {
	end  []byte // the name that all of them come before; nil if there are none
	owed int    // the bytes that new entries have taken, less those that dropped ones gave back
}

// dropStep is how many bytes of entries are dropped together.
const dropStep = 256 << 10

// makeUpFor drops old entries once enough new ones have been written.
func (m *movedEntries) makeUpFor(tx *bbolt.Tx, entrySize int) error {
	if m.end == nil {
		return nil
	}
	m.owed += entrySize
	if m.owed < dropStep {
		return nil
	}
	freed, err := m.drop(tx, m.owed)
	m.owed -= freed
	return err
}

// drop deletes the oldest entries until it has freed the wanted bytes, or none is left.
func (m *movedEntries) drop(tx *bbolt.Tx, wanted int) (freed int, err error) {
	journal := tx.Bucket(journalBucket)
	if journal == nil {
		m.end = nil
		return 0, nil
	}
	var names [][]byte
	cursor := journal.Cursor()
	for name, _ := cursor.First(); freed < wanted; name, _ = cursor.Next() {
		if name == nil || bytes.Compare(name, m.end) >= 0 {
			m.end = nil
			break
		}
		names = append(names, name)
		freed += len(journal.Bucket(name).Get(entryKey))
	}
	for _, name := range names {
		if err := journal.DeleteBucket(name); err != nil {
			return 0, err
		}
	}
	return freed, nil
}
