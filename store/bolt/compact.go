package bolt

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"go.etcd.io/bbolt"
)

// A compaction runs beside the commits. It copies the records to a draft, while the commits add their entries to a
// backlog as well. Then it applies the backlog to the draft, which corrects every record that changed during the copy.
// Commits wait only while the last of the backlog becomes the draft's journal, and the draft takes the file's name.

// compactingSuffix ends the name of the file that is being built to take the store's place.
const compactingSuffix = ".compacting"

// shortBacklog is the size in bytes of a backlog that commits may wait for.
const shortBacklog = 1 << 20

// Compact needs room beside the file for a copy of the live records, and for what is committed meanwhile.
func (f *file) Compact(ctx context.Context) (before, after int64, err error) {
	if runtime.GOOS == "windows" {
		return 0, 0, fmt.Errorf("%w: Windows cannot replace an open file; restore a backup instead, which compacts it", errors.ErrUnsupported)
	}
	ctx, cancel := f.untilClosed(ctx)
	defer cancel()
	select {
	case f.compacting <- struct{}{}:
		defer func() { <-f.compacting }()
		before, after, err = f.compact(ctx)
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if err != nil {
		return 0, 0, fmt.Errorf("compacting %s: %w", f.path, err)
	}
	return before, after, nil
}

// untilClosed returns a context that also ends when the store closes.
func (f *file) untilClosed(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		select {
		case <-f.closing:
			cancel(errClosed)
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(nil) }
}

// compaction is one run of Compact.
type compaction struct {
	store   *file
	target  string // the store's path, without symbolic links
	backlog *backlog
	draft   draft

	replaced      *bbolt.DB // the store's earlier file, once the draft has taken its place
	before, after int64
}

func (f *file) compact(ctx context.Context) (before, after int64, err error) {
	spool, discardSpool, err := f.newSpool("backlog")
	if err != nil {
		return 0, 0, err
	}
	defer discardSpool()
	c := compaction{store: f, backlog: &backlog{spool: spool}}
	defer c.stopRecording()
	if err := c.startRecording(); err != nil {
		return 0, 0, err
	}
	c.target, err = filepath.EvalSymlinks(f.path)
	if err != nil {
		return 0, 0, err
	}
	original, err := os.OpenFile(c.target, os.O_RDWR, 0)
	if err != nil {
		return 0, 0, err
	}
	err = c.run(ctx)
	c.stopRecording()
	if c.replaced == nil {
		c.discardDraft()
		return 0, 0, errors.Join(err, original.Close())
	}
	err = errors.Join(err, c.replaced.Close()) // This waits for a backup that still reads it.
	if err != nil {                            // A crash might yet bring the original back, so it must stay whole.
		return 0, 0, errors.Join(err, original.Close())
	}
	closeRemoved(original)
	return c.before, c.after, nil
}

func (c *compaction) draftPath() string { return c.target + compactingSuffix }

func (c *compaction) startRecording() error {
	c.store.writing.Lock()
	defer c.store.writing.Unlock()
	if err := c.store.prepare(); err != nil {
		return err
	}
	c.store.backlog = c.backlog
	return nil
}

func (c *compaction) stopRecording() {
	c.store.writing.Lock()
	defer c.store.writing.Unlock()
	c.store.backlog = nil
}

func (c *compaction) run(ctx context.Context) error {
	info, err := os.Stat(c.target)
	if err != nil {
		return err
	}
	if err := os.Remove(c.draftPath()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	c.draft, err = openDraft(c.draftPath(), info.Size())
	if err != nil {
		return err
	}
	if err := c.draft.copyStore(ctx, c.view); err != nil {
		return err
	}
	if err := c.catchUp(ctx); err != nil {
		return err
	}
	// The commits that come before its turn lengthen the backlog again. Going back for them might never end.
	c.store.writing.Lock()
	defer c.store.writing.Unlock()
	return c.switchFiles()
}

func (c *compaction) view(read func(*bbolt.Tx) error) error {
	if err := c.backlog.err(); err != nil {
		return err
	}
	tx, err := c.store.snapshot()
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	return catchDamage(func() error { return read(tx) })
}

// catchUp moves the backlog into the draft's tables, a journal's worth at a time, until little is left.
func (c *compaction) catchUp(ctx context.Context) error {
	for c.backlog.size() > shortBacklog {
		writtenBefore, takenBefore := c.backlog.written.Load(), c.backlog.taken
		var changes recent
		for c.backlog.size() > 0 && changes.fullness() == 0 {
			entry, err := c.backlog.take()
			if err != nil {
				return err
			}
			changes.add(entry)
		}
		m, err := c.draft.lacking(&changes)
		if err != nil {
			return err
		}
		for !m.isDone() {
			if err := transact(c.draft.db, m.step); err != nil {
				return err
			}
			if err := c.draft.endStep(ctx); err != nil {
				return err
			}
		}
		c.backlog.pace(c.backlog.written.Load()-writtenBefore, c.backlog.taken-takenBefore)
	}
	return nil
}

// switchFiles is done as the writer, so the store does not change meanwhile. The draft is whole, durable and locked
// before it gets the name.
func (c *compaction) switchFiles() error {
	var rest []byte
	for c.backlog.size() > 0 {
		entry, err := c.backlog.take()
		if err != nil {
			return err
		}
		rest = append(rest, entry...)
	}
	if err := c.draft.finish(c.view, rest); err != nil {
		return err
	}
	oldInfo, oldErr := os.Stat(c.target)
	newInfo, newErr := os.Stat(c.draftPath())
	if err := errors.Join(oldErr, newErr); err != nil {
		return err
	}
	if err := os.Chmod(c.draftPath(), oldInfo.Mode().Perm()); err != nil {
		return err
	}
	if err := os.Rename(c.draftPath(), c.target); err != nil {
		return err
	}
	c.before, c.after = oldInfo.Size(), newInfo.Size()
	var journal recent
	journal.add(rest)
	f := c.store
	c.replaced = f.db
	f.mu.Lock()
	f.use(c.draft.db, journal)
	f.mu.Unlock()
	f.filledUpTo = 0
	f.nameIsDurable = false
	return f.makeNameDurable()
}

func (c *compaction) discardDraft() {
	if c.draft.db != nil {
		_ = c.draft.db.Close() // Nothing of it is needed.
	}
	if handle, err := os.OpenFile(c.draftPath(), os.O_RDWR, 0); err == nil {
		defer closeRemoved(handle)
	}
	_ = os.Remove(c.draftPath()) // If it stays, the next compaction says why.
}
