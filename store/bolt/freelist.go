package bolt

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"os"

	"go.etcd.io/bbolt"
)

// bbolt writes its whole list of free pages with every commit, unless it is told not to. If the list is missing when
// the file is opened, bbolt reads every page in use to make it again. So only the commits during a backup leave it out.

// leavesOutFreelist holds during a backup. That keeps freed pages from being reused, so writing their list each time would
// free still more, and the file would grow exponentially.
func (f *file) leavesOutFreelist() bool { return f.backups.Load() > 0 }

// transactWithFreelist commits what work does, and the list with it.
func transactWithFreelist(db *bbolt.DB, work func(*bbolt.Tx) error) error {
	db.NoFreelistSync = false
	return transact(db, work)
}

// inspectWithoutFreelist reads every key of a file that lacks the list. bbolt is about to do the same in a goroutine
// of its own, where a bad page would end the process.
func inspectWithoutFreelist(tx *bbolt.Tx) error {
	handle, err := os.Open(tx.DB().Path())
	if err != nil {
		return err
	}
	defer handle.Close()
	// The two meta pages take turns, and each has the number of the list's page at this offset.
	const freelistAt, noFreelist = 48, math.MaxUint64
	var page [8]byte
	if _, err := handle.ReadAt(page[:], int64(tx.ID()%2*tx.DB().Info().PageSize+freelistAt)); err != nil {
		return err
	}
	if binary.NativeEndian.Uint64(page[:]) != noFreelist {
		return nil
	}
	_, _ = io.CopyN(io.Discard, handle, tx.Size()) // Reading in order fills the system's cache much faster than the walk.
	return inspectKeys(tx.Cursor().Bucket())
}

func inspectKeys(bucket *bbolt.Bucket) error {
	var last []byte
	return bucket.ForEach(func(key, value []byte) error {
		if bytes.Compare(last, key) >= 0 {
			return fmt.Errorf("%w (its keys are out of order)", errDamaged)
		}
		last = key
		if value == nil {
			return inspectKeys(bucket.Bucket(key))
		}
		return nil
	})
}
