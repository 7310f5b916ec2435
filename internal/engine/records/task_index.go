package records

import (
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
		var b store.Batch
		b.Expect(Settings, TaskIndexKey, revision)
		if err := s.indexMoreTasks(ctx, &b, progress); err != nil {
			return err
		}
		if _, err := s.inner.Commit(ctx, &b); err != nil && !errors.Is(err, store.ErrConflict) {
			return err
		}
	}
}

// indexMoreTasks adds to a batch the entries of the next tasks, and the progress that this makes.
func (s *Store) indexMoreTasks(ctx context.Context, b *store.Batch, progress indexProgress) error {
	for progress.TablesDone < len(progress.tables()) {
		table := progress.tables()[progress.TablesDone]
		found, err := s.Scan(ctx, table, store.Range{After: string(progress.After), Limit: indexedAtOnce})
		if err != nil {
			return err
		}
		for _, record := range found {
			if table == kernel.TaskIndex {
				if err := s.dropIfStale(ctx, b, record); err != nil {
					return err
				}
				continue
			}
			b.Expect(table, record.Key, record.Revision)
			b.Writes = append(b.Writes, kernel.TaskIndexWrites(record.Key, kernel.TaskEntries{}, kernel.EntriesOfRecord(table, record))...)
		}
		if len(found) == indexedAtOnce {
			progress.After = []byte(found[len(found)-1].Key)
			break
		}
		progress.TablesDone++
		progress.After = nil
	}
	b.Put(Settings, TaskIndexKey, codec.Encode(progress))
	return nil
}
