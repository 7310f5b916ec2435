package bolt

import (
	"slices"

	"go.etcd.io/bbolt"
)

// Adding an entry rewrites the journal's pages that lead to it, and the disk takes its time for each. So small commits
// first collect in the tail: the journal's newest entry, which is the only record of a bucket of its own.

// maxTail is the size in bytes beyond which the tail becomes an ordinary entry. With its headers it fills three pages.
const maxTail = 12<<10 - 64

// extendJournal adds the changes of an entry to the journal.
func extendJournal(tx *bbolt.Tx, entry []byte) error {
	tail, err := readTail(tx)
	if err != nil {
		return err
	}
	if len(tail) > 0 {
		entry = slices.Concat(entry[:entryStart], tail, entry[entryStart:])
	}
	if len(entry) <= maxTail {
		return writeTail(tx, entry)
	}
	if err := writeEntry(tx, finishRecord(entry)); err != nil || len(tail) == 0 {
		return err
	}
	return writeTail(tx, beginRecord(nil, 0))
}

// closeTail makes an ordinary entry of the tail, however short it is.
func closeTail(tx *bbolt.Tx) error {
	tail, err := readTail(tx)
	if err != nil || len(tail) == 0 {
		return err
	}
	if err := writeEntry(tx, finishRecord(append(beginRecord(nil, 0), tail...))); err != nil {
		return err
	}
	return writeTail(tx, beginRecord(nil, 0))
}

// readTail returns changes that are valid until the transaction ends.
func readTail(tx *bbolt.Tx) ([]byte, error) {
	bucket := tx.Bucket(tailBucket)
	if bucket == nil {
		return nil, nil
	}
	return readEntry(bucket)
}

func writeTail(tx *bbolt.Tx, entry []byte) error {
	bucket := tx.Bucket(tailBucket)
	if bucket == nil {
		// A program that knows only an earlier layout would overlook the tail, so it must refuse the file from now on.
		err := tx.Bucket(formatBucket).SetSequence(layout)
		if err != nil {
			return err
		}
		bucket, err = tx.CreateBucket(tailBucket)
		if err != nil {
			return err
		}
	}
	return bucket.Put(entryKey, finishRecord(entry))
}
