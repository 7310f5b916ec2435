package records

import (
	"context"
	"slices"
	"time"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/store"
)

// The nodes of a cluster are upgraded one at a time, and those of the first format change tasks without the index. Nothing
// tells when the last of them has stopped, but its replacement starts after that. So for a while every start repairs the index.
// For as long, no packs or patches are written, which those nodes would refuse.

const repairPeriod = 7 * 24 * time.Hour

// planRepair makes buildTaskIndex begin again if nodes of the first format may have run. It must come before the format is raised.
func (s *Store) planRepair(ctx context.Context) error {
	storedFormat, err := ReadFormat(ctx, s.inner)
	if err != nil {
		return err
	}
	progress, _, err := s.readProgress(ctx)
	if err != nil {
		return err
	}
	// A store that is not shared has such a plan only if it is the copy of one that was.
	if _, isShared := s.inner.(store.Shared); isShared && string(storedFormat.Value) == firstFormat {
		progress.RepairUntil = kernel.At(time.Now().Add(repairPeriod))
	}
	if progress.RepairUntil < kernel.At(time.Now()) {
		return nil
	}
	s.upgradeEnds = progress.RepairUntil.Time()
	var b store.Batch
	b.Put(Settings, TaskIndexKey, codec.Encode(indexProgress{RepairUntil: progress.RepairUntil}))
	_, err = s.inner.Commit(ctx, &b)
	return err
}

// dropIfStale makes a batch delete an entry of the index whose task has ended, or has left the list.
func (s *Store) dropIfStale(ctx context.Context, b *store.Batch, entry store.Record) error {
	table, key := kernel.TaskOfEntry(entry.Key)
	task, err := s.Get(ctx, table, key)
	if err != nil {
		return err
	}
	needed := kernel.TaskIndexWrites(key, kernel.TaskEntries{}, kernel.EntriesOfRecord(table, task))
	if !slices.ContainsFunc(needed, func(w store.Write) bool { return w.Key == entry.Key }) {
		b.Expect(table, key, task.Revision)
		b.Delete(kernel.TaskIndex, entry.Key)
	}
	return nil
}
