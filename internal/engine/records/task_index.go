package records

import (
	"cmp"
	"context"
	"errors"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/store"
)

// TaskIndexKey names the record among the Settings that says how much of kernel.TaskIndex has been built.
const TaskIndexKey = "task index"

// indexedAtOnce is the most tasks that one commit adds to the index.
const indexedAtOnce = 500

// indexProgress is zero for a store that has no index.
type indexProgress struct {
	TablesDone int    `cbor:"1,keyasint,omitempty"`
	After      []byte `cbor:"2,keyasint,omitempty"` // the last key that is done in the next table
	// RepairUntil, unless it is zero, is the time up to which every start builds the index again; see planRepair.
	RepairUntil kernel.Instant `cbor:"3,keyasint,omitempty"`
}

// tables returns those to go through, in order. A repair ends with the index itself.
func (p indexProgress) tables() []store.Table {
	if p.RepairUntil != 0 {
		return []store.Table{kernel.Tasks, kernel.Notifications, kernel.TaskIndex}
	}
	return []store.Table{kernel.Tasks, kernel.Notifications}
}

func (s *Store) readProgress(ctx context.Context) (progress indexProgress, _ store.Revision, err error) {
	record, err := s.Get(ctx, Settings, TaskIndexKey)
	if codec.Decode(record.Value, &progress) != nil {
		progress = indexProgress{} // It is absent or damaged, and no harm comes from indexing a task twice.
	}
	return progress, record.Revision, err
}

// buildTaskIndex indexes the tasks that an earlier release has stored. Each commit moves the progress on and expects its
// revision, so the work survives a crash, and several cluster nodes may do it at once.
func (s *Store) buildTaskIndex(ctx context.Context) error {
	for round := 0; ; round++ {
		progress, revision, err := s.readProgress(ctx)
		if err != nil {
			return err
		}
		if progress.TablesDone >= len(progress.tables()) {
			return nil
		}
		if round == 1 {
			s.Log.Info("indexing the open tasks")
		}
		if err := s.indexMoreTasks(ctx, progress, revision); err != nil && !errors.Is(err, store.ErrConflict) {
			return err
		}
	}
}

// indexMoreTasks does the next records, and stores the progress. It ends in a conflict if another node has been quicker.
func (s *Store) indexMoreTasks(ctx context.Context, progress indexProgress, revision store.Revision) error {
	table, found, err := s.nextToIndex(ctx, &progress)
	if err != nil {
		return err
	}
	moveOn := func(b *store.Batch) error {
		b.Expect(Settings, TaskIndexKey, revision)
		b.Put(Settings, TaskIndexKey, codec.Encode(progress))
		_, err := s.inner.Commit(ctx, b)
		return err
	}
	var b store.Batch
	for _, record := range found {
		if err := s.indexRecord(ctx, &b, table, record); err != nil {
			return err
		}
	}
	if err := moveOn(&b); !errors.Is(err, store.ErrConflict) {
		return err
	}
	if _, latest, err := s.readProgress(ctx); err != nil || latest != revision {
		return cmp.Or(err, store.ErrConflict)
	}
	// A task has changed. On a busy cluster one of so many always does, so the same batch might never get through.
	for _, record := range found {
		if err := s.indexAlone(ctx, table, record.Key); err != nil {
			return err
		}
	}
	return moveOn(new(store.Batch))
}

// nextToIndex returns the next records of one table, if any are left, and moves the progress past them.
func (s *Store) nextToIndex(ctx context.Context, progress *indexProgress) (table store.Table, found []store.Record, err error) {
	for err == nil && len(found) == 0 && progress.TablesDone < len(progress.tables()) {
		table = progress.tables()[progress.TablesDone]
		found, err = s.Scan(ctx, table, store.Range{After: string(progress.After), Limit: indexedAtOnce})
		if len(found) == indexedAtOnce {
			progress.After = []byte(found[len(found)-1].Key)
		} else {
			progress.TablesDone++
			progress.After = nil
		}
	}
	return table, found, err
}

// indexRecord makes a batch store the entries of a task or a notification, or delete a stale entry.
func (s *Store) indexRecord(ctx context.Context, b *store.Batch, table store.Table, record store.Record) error {
	if table == kernel.TaskIndex {
		return s.dropIfStale(ctx, b, record)
	}
	b.Expect(table, record.Key, record.Revision)
	b.Writes = append(b.Writes, kernel.TaskIndexWrites(record.Key, kernel.TaskEntries{}, kernel.EntriesOfRecord(table, record))...)
	return nil
}

// indexAlone is indexRecord in a commit of its own, which it repeats for as long as the task changes.
func (s *Store) indexAlone(ctx context.Context, table store.Table, key string) error {
	for {
		record, err := s.Get(ctx, table, key)
		if err != nil || record.Revision == 0 {
			return err
		}
		var b store.Batch
		if err := s.indexRecord(ctx, &b, table, record); err != nil || b.Empty() {
			return err
		}
		if _, err := s.inner.Commit(ctx, &b); !errors.Is(err, store.ErrConflict) {
			return err
		}
	}
}
