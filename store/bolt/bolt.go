// Package bolt is the default store: one bbolt file, used by one process at a time.
package bolt

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"go.etcd.io/bbolt"
	bbolterrors "go.etcd.io/bbolt/errors"

	"github.com/bpelrun/bpelrun/store"
)

// ErrInUse means that another process, or another Store, has the file open.
var ErrInUse = errors.New("in use by another bpelrun")

var errClosed = errors.New("the store is closed")

// Besides a bucket for each table there are these, under names that no table can have.
const agenda store.Table = "#agenda"

var (
	journalBucket = []byte("#journal")
	tailBucket    = []byte("#tail")
	formatBucket  = []byte("#format")
)

// layout is the version of how records and wake-ups are laid out in buckets. Version 2 lacks only the journal's
// tail, and version 1 the base as well.
const layout = 3

type file struct {
	path string

	// Whoever holds writing is the writer.
	writing       sync.Mutex
	group         groupEntry
	moving        *journalMove // nil between moves
	moved         movedEntries
	backlog       *backlog // nil unless a compaction runs
	filledUpTo    int64    // up to where the file is known to have no holes
	nameIsDurable bool     // whether the file's name is known to be durable

	mu     sync.RWMutex // Only the writer changes what it guards, so the writer reads that without it.
	db     *bbolt.DB
	broken error // why db is nil
	recent recent

	backups           atomic.Int32 // how many hold a transaction open
	largeBytesTouched atomic.Int64 // since the pages of large values were last let go
	loneCommits       atomic.Int64 // how many of the latest transactions in a row had one batch
	commits           chan *commit
	compacting        chan struct{} // holds a token during a compaction, and for good once the store is closed
	closing           chan struct{}
	stopped           chan struct{}
	closeOnce         sync.Once
}

// Open opens the file at path, and creates it and its folder if need be.
func Open(path string) (store.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	f := &file{
		path: path, commits: make(chan *commit, maxGroup), compacting: make(chan struct{}, 1),
		closing: make(chan struct{}), stopped: make(chan struct{}),
	}
	if err := f.open(); err != nil {
		return nil, err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		_ = os.Remove(target + compactingSuffix) // A crash may have left it. If it stays, Compact says why.
	}
	go f.runWriter()
	return f, nil
}

func (f *file) open() error {
	db, journal, err := openChecked(f.path)
	var denied *fs.PathError
	switch {
	case errors.Is(err, bbolterrors.ErrTimeout):
		return fmt.Errorf("%s is %w; stop that one, or choose another data folder", f.path, ErrInUse)
	case errors.As(err, &denied):
		return err
	case err != nil:
		return fmt.Errorf("%s: %w", f.path, err)
	}
	f.use(db, journal)
	f.broken = nil
	return nil
}

// use makes db the store's file, and forgets all that was known of the journal before. The caller holds both locks.
func (f *file) use(db *bbolt.DB, journal recent) {
	f.db = db
	f.recent = journal
	f.moving = nil
	f.moved = movedEntries{}
}

func openChecked(path string) (db *bbolt.DB, journal recent, err error) {
	if err := inspect(path); err != nil {
		return nil, journal, err
	}
	var size int64
	if info, err := os.Stat(path); err == nil {
		size = info.Size()
	}
	db, err = openLocked(path, size)
	if err != nil {
		return nil, journal, err
	}
	err = initialize(db)
	if err == nil {
		err = catchDamage(func() error {
			return db.View(func(tx *bbolt.Tx) (err error) {
				journal, err = readJournal(tx, nil)
				return err
			})
		})
	}
	if err != nil {
		return nil, journal, errors.Join(err, db.Close())
	}
	return db, journal, nil
}

// initialMapping is four times a file's size and at least 16 GiB, but no more than an eighth of what an int holds.
func initialMapping(fileSize int64) int {
	return int(min(max(4*fileSize, 16<<30), math.MaxInt/8))
}

func openLocked(path string, expectedSize int64) (db *bbolt.DB, err error) {
	options := bbolt.Options{Timeout: time.Millisecond, FreelistType: bbolt.FreelistMapType}
	options.NoFreelistSync = true  // Or else bbolt writes a missing list at once, and on a full disk nothing could be read.
	if runtime.GOOS != "windows" { // There, mapping would grow the file.
		// Growing the mapping stops all readers and copies every dirty page, so start wide.
		options.InitialMmapSize = initialMapping(expectedSize)
	}
	err = catchDamage(func() (err error) {
		db, err = bbolt.Open(path, 0o600, &options)
		if errors.Is(err, syscall.ENOMEM) { // The address space is limited, as by ulimit -v.
			options.InitialMmapSize = 0
			db, err = bbolt.Open(path, 0o600, &options)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	db.NoFreelistSync = false
	return db, nil
}

// initialize marks a new file as ours.
func initialize(db *bbolt.DB) error {
	tx, err := db.Begin(true)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if tx.Bucket(formatBucket) != nil {
		return nil
	}
	bucket, err := tx.CreateBucket(formatBucket)
	if err != nil {
		return err
	}
	if err := bucket.SetSequence(layout); err != nil {
		return err
	}
	return tx.Commit()
}

// syncName makes a file's name as durable as its content.
func syncName(path string) error {
	target, err := filepath.EvalSymlinks(path)
	if err != nil || runtime.GOOS == "windows" {
		return err
	}
	folder, err := os.Open(filepath.Dir(target))
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

func (f *file) Close() error {
	f.closeOnce.Do(func() {
		close(f.closing)
		f.compacting <- struct{}{} // A compaction removes its draft while the file is still ours.
	})
	<-f.stopped
	f.writing.Lock()
	defer f.writing.Unlock()
	f.tidyUp()
	f.mu.Lock()
	defer f.mu.Unlock()
	db := f.db
	f.use(nil, recent{})
	f.broken = errClosed
	if db == nil {
		return nil
	}
	return db.Close()
}

// tidyUp finishes the journal's move, drops the moved entries and writes the list of free pages. The next start would
// begin all of that again, so a program that runs only briefly would never get it done. A failure loses nothing.
func (f *file) tidyUp() {
	for f.moving != nil {
		if f.stepJournalMove() != nil {
			return
		}
	}
	if f.db == nil || (f.moved.end == nil && !f.db.NoFreelistSync) {
		return
	}
	_ = transactWithFreelist(f.db, func(tx *bbolt.Tx) error {
		_, err := f.moved.drop(tx, math.MaxInt)
		return err
	})
}
