package commands

import (
	"context"
	"errors"
	"slices"

	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/store"
)

// dismiss hides a notification from one recipient, or without a user from all. It does not concern the instance.
func (o Operator) dismiss(ctx context.Context, id string, a TaskAction) error {
	if err := o.engine.CheckUnpaused(); err != nil {
		return err
	}
	for {
		err := o.tryToDismiss(ctx, id, a)
		if !errors.Is(err, store.ErrConflict) {
			return err
		}
	}
}

// tryToDismiss fails with store.ErrConflict if the notification changes meanwhile.
func (o Operator) tryToDismiss(ctx context.Context, id string, a TaskAction) error {
	missing := errkind.NotFound.Errorf("there is no notification %q; it may have been dismissed", id)
	instance, number, valid := records.ParsePartID[kernel.FrameID](id)
	if !valid {
		return missing
	}
	key := kernel.TaskKey(instance, number)
	record, err := o.engine.Records.Get(ctx, kernel.Notifications, key)
	if err != nil {
		return err
	}
	if record.Revision == 0 {
		return missing
	}
	var notification kernel.Task
	if err := codec.Decode(record.Value, &notification); err != nil {
		return err
	}
	isForAll := a.User == ""
	switch {
	case isForAll:
	case slices.Contains(notification.DismissedBy, a.User):
		return missing
	case a.By == nil && mayBePotentialOwner(&notification, a.User):
	case a.By != nil && a.By.Receives(&notification):
	case a.By != nil && a.By.Admin:
		isForAll = true
	default:
		return errkind.Forbidden.Errorf("the notification is not for %q", a.User)
	}
	entriesBefore := kernel.EntriesOf(kernel.Notifications, &notification)
	var entriesAfter kernel.TaskEntries
	notification.DismissedBy = append(notification.DismissedBy, a.User)
	remaining := notification.PotentialOwners().Except(kernel.People{Users: notification.DismissedBy})
	var batch store.Batch
	batch.Expect(kernel.Notifications, key, record.Revision)
	if isForAll || (remaining.IsZero() && !notification.IsForEverybody()) {
		batch.Delete(kernel.Notifications, key)
	} else {
		batch.Put(kernel.Notifications, key, codec.Encode(&notification))
		entriesAfter = kernel.EntriesOf(kernel.Notifications, &notification)
	}
	batch.Writes = append(batch.Writes, kernel.TaskIndexWrites(key, entriesBefore, entriesAfter)...)
	var via string
	if a.By != nil {
		via = a.By.Via
	}
	if err := o.engine.AnnounceDismissal(ctx, &batch, key, &notification, a.User, via); err != nil {
		return err
	}
	_, err = o.engine.Records.Commit(ctx, &batch)
	return err
}
