package bolt

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"
	"time"

	"go.etcd.io/bbolt"
	bbolterrors "go.etcd.io/bbolt/errors"
)

var errDamaged = errors.New("the file is damaged, or is not a bpelrun store; restore it from a backup")

// inspect refuses an existing file that is not ours, too new or visibly damaged, without writing to it.
func inspect(path string) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || (err == nil && info.Size() == 0) {
		return nil
	}
	if err != nil {
		return err
	}
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{ReadOnly: true, Timeout: time.Millisecond})
	var denied *fs.PathError
	if errors.Is(err, bbolterrors.ErrTimeout) || errors.As(err, &denied) {
		return err
	}
	if err != nil {
		return fmt.Errorf("%w (%w)", errDamaged, err)
	}
	defer db.Close()
	return catchDamage(func() error {
		return db.View(func(tx *bbolt.Tx) error {
			if err := inspectBuckets(tx, info.Size()); err != nil {
				return err
			}
			return inspectWithoutFreelist(tx)
		})
	})
}

func inspectBuckets(tx *bbolt.Tx, size int64) error {
	if tx.Size() > size {
		return fmt.Errorf("%w (it has %d bytes of %d)", errDamaged, size, tx.Size())
	}
	format := tx.Bucket(formatBucket)
	if format == nil {
		if name, _ := tx.Cursor().First(); name != nil {
			return errDamaged
		}
		return nil
	}
	if format.Sequence() > layout {
		return fmt.Errorf("a newer bpelrun wrote the file (layout %d; this one reads %d); upgrade", format.Sequence(), layout)
	}
	if _, err := transactionNumber(tx); err != nil {
		return err
	}
	return tx.ForEach(func(_ []byte, bucket *bbolt.Bucket) error {
		bucket.Cursor().First()
		bucket.Cursor().Last()
		return nil
	})
}

// catchDamage turns the panics and memory faults with which bbolt meets a bad page into an error.
func catchDamage(work func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w (%v)", errDamaged, cause)
		}
	}()
	return work()
}

// reopen starts afresh from the file after a commit whose outcome is unknown.
func (f *file) reopen() error {
	if f.backlog != nil {
		f.backlog.fail(errCommitFailed)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.db != nil {
		_ = f.db.Close() // Nothing is pending, and the commit's own error says more.
		f.use(nil, recent{})
	}
	f.broken = rewriteMetaPages(f.path)
	if f.broken == nil {
		f.broken = f.open()
	}
	return f.broken
}

// rewriteMetaPages makes the two meta pages durable as they now read. After a failed fsync the operating system may show
// a page that it will never write, and building on that page would overwrite what the disk's own meta page needs.
func rewriteMetaPages(path string) error {
	handle, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer handle.Close()
	metaPages := make([]byte, 2*os.Getpagesize())
	if _, err := handle.ReadAt(metaPages, 0); err != nil {
		return err
	}
	if _, err := handle.WriteAt(metaPages, 0); err != nil {
		return err
	}
	return handle.Sync()
}
