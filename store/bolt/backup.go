package bolt

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"

	"go.etcd.io/bbolt"
)

// A backup is the pages of one transaction, which include the journal, and then a seal: this prefix and the SHA-256 of
// the pages. The records' own checksums cover neither their keys nor the pages that lead to them.
const (
	sealPrefix = "bpelrun backup\n"
	sealSize   = int64(len(sealPrefix) + sha256.Size)
)

// Backup first copies the pages to a file beside the store, at the disk's pace and not at w's: while a transaction is
// open no page is reused, and the store can neither close nor recover from a failed commit.
func (f *file) Backup(ctx context.Context, w io.Writer, sized func(bytes int64)) error {
	spool, discard, err := f.newSpool("backup")
	if err != nil {
		return fmt.Errorf("backing up %s: %w", f.path, err)
	}
	defer discard()
	size, err := f.copyPages(ctx, spool)
	if err != nil {
		return fmt.Errorf("backing up %s: %w", f.path, err)
	}
	if sized != nil {
		sized(size + sealSize)
	}
	sum := sha256.New()
	if _, err := io.Copy(io.MultiWriter(cancelable{ctx, w}, sum), io.NewSectionReader(spool, 0, size)); err != nil {
		return err
	}
	_, err = w.Write(sum.Sum([]byte(sealPrefix)))
	return err
}

func (f *file) copyPages(ctx context.Context, w io.Writer) (int64, error) {
	ctx, cancel := f.untilClosed(ctx)
	defer cancel()
	f.backups.Add(1)
	defer f.backups.Add(-1)
	tx, err := f.snapshot()
	if err != nil {
		return 0, err
	}
	defer func() { _ = tx.Rollback() }()
	return tx.WriteTo(cancelable{ctx, w})
}

func (f *file) snapshot() (*bbolt.Tx, error) {
	f.mu.RLock()
	defer f.mu.RUnlock()
	if f.db == nil {
		return nil, f.broken
	}
	return f.db.Begin(false)
}

// cancelable is a writer that fails once a context has ended.
type cancelable struct {
	ctx context.Context
	w   io.Writer
}

func (c cancelable) Write(p []byte) (int, error) {
	if err := context.Cause(c.ctx); err != nil {
		return 0, err
	}
	return c.w.Write(p)
}
