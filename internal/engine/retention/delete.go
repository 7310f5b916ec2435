package retention

import (
	"context"
	"errors"

	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/instances"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/store"
)

// deletedAtOnce is roughly how many records one commit deletes, so that it holds up no other for long.
const deletedAtOnce = 2000

// deletion deletes much in several commits.
type deletion struct {
	Sweeper
	batch   store.Batch
	deleted map[string]bool // the instances that the batch deletes
}

func (s Sweeper) newDeletion() *deletion { return &deletion{Sweeper: s, deleted: map[string]bool{}} }

func (d *deletion) commit(ctx context.Context) (err error) {
	if !d.batch.Empty() {
		_, err = d.Records.Commit(ctx, &d.batch)
	}
	d.batch = store.Batch{}
	clear(d.deleted)
	return err
}

func (d *deletion) commitIfFull(ctx context.Context) error {
	if len(d.batch.Writes) < deletedAtOnce {
		return nil
	}
	return d.commit(ctx)
}

// DeleteInstance deletes one that has ended, with its history and notifications. Its keys are then as if they had never been used.
func (s Sweeper) DeleteInstance(ctx context.Context, id ident.ID) error {
	d := s.newDeletion()
	err := d.deleteInstance(ctx, id, 0)
	if err == nil {
		err = d.commit(ctx)
	}
	if errors.Is(err, store.ErrConflict) {
		return s.DeleteInstance(ctx, id)
	}
	return err
}

// deleteInstance deletes one that has ended. Its state goes last and at once, so what an interruption leaves can be read.
// Ended is when, if the caller knows that; it stands in for a head that is unreadable.
func (d *deletion) deleteInstance(ctx context.Context, id ident.ID, ended kernel.Instant) error {
	head, err := d.Loader.Head(ctx, id)
	if head.Process == "" && ended != 0 {
		head.Status = kernel.Aborted
		head.Ended = ended
	}
	switch {
	case err != nil:
		return err
	case head.Status == kernel.Running:
		return errkind.State.Errorf("instance %s has not ended; terminate it first", id)
	case head.Busy || head.Wake != 0:
		return errkind.State.Errorf("instance %s is still delivering its last messages; try again shortly", id)
	}
	if err := d.deleteHistory(ctx, id); err != nil {
		return err
	}
	if err := d.deleteNotifications(ctx, id); err != nil {
		return err
	}
	if err := d.deleteClaims(ctx, id); err != nil {
		return err
	}
	return d.deleteState(ctx, head)
}

func (d *deletion) deleteHistory(ctx context.Context, id ident.ID) error {
	return d.Records.Each(ctx, kernel.History, store.Range{Prefix: id.Key()}, func(record store.Record) (bool, error) {
		d.batch.Delete(kernel.History, record.Key)
		return true, d.commitIfFull(ctx)
	})
}

func (d *deletion) deleteNotifications(ctx context.Context, id ident.ID) error {
	return d.Records.Each(ctx, kernel.Notifications, store.Range{Prefix: id.Key()}, func(record store.Record) (bool, error) {
		entries := kernel.EntriesOfRecord(kernel.Notifications, record)
		d.batch.Writes = append(d.batch.Writes, kernel.TaskIndexWrites(record.Key, entries, kernel.TaskEntries{})...)
		d.batch.Delete(kernel.Notifications, record.Key)
		return true, d.commitIfFull(ctx)
	})
}

func (d *deletion) deleteClaims(ctx context.Context, id ident.ID) error {
	return d.Records.Each(ctx, kernel.Claims, store.Range{Prefix: id.Key()}, func(record store.Record) (bool, error) {
		keys, err := records.ClaimedKeys(record)
		if err == nil {
			d.deleted[id.Key()] = true
			err = d.Records.TidyKeys(ctx, &d.batch, keys, d.deleted)
		}
		if err := d.Records.PassOver(record, err); err != nil {
			return false, err
		}
		d.batch.Delete(kernel.Claims, record.Key)
		return true, d.commitIfFull(ctx)
	})
}

func (d *deletion) deleteState(ctx context.Context, head instances.Head) error {
	key := head.ID.Key()
	searchValues := head.SearchValues
	searchCopyKey := kernel.SearchCopyKey(head.ID)
	err := d.Records.Each(ctx, kernel.Parts, store.Range{Prefix: key}, func(part store.Record) (bool, error) {
		if part.Key == searchCopyKey && searchValues == nil { // A damaged head has lost them.
			searchValues = kernel.DecodeSearchCopy(part.Value)
		}
		d.batch.Delete(kernel.Parts, part.Key)
		return true, nil
	})
	if err != nil {
		return err
	}
	d.batch.Writes = append(d.batch.Writes, kernel.SearchWrites(head.ID, searchValues, nil)...)
	if head.Quarantine != nil {
		d.batch.Delete(kernel.Incidents, kernel.IncidentKey(head.ID, kernel.QuarantineID))
	}
	d.batch.Delete(kernel.Endings, kernel.EndingKey(head.Ended, head.ID))
	d.batch.Expect(kernel.Heads, key, head.Revision)
	d.batch.Delete(kernel.Heads, key)
	d.deleted[key] = true // A commit since its last claim has cleared this.
	return d.commitIfFull(ctx)
}
