package queries

import (
	"context"
	"errors"

	"github.com/bpelrun/bpelrun/internal/engine/commands"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/instances"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/web/api"
	"github.com/bpelrun/bpelrun/store"
)

// NotificationsFor lists the notifications that a worker has not dismissed, or with nil all.
func (r Reader) NotificationsFor(ctx context.Context, w *instances.Worker, filter TaskFilter, paging Paging) (api.Page[api.Task], error) {
	within, err := r.rangeOf(&filter.Process, filter.Instance)
	if err != nil {
		return api.Page[api.Task]{}, err
	}
	describer := r.newTaskDescriber()
	describer.businessKeys = r.businessKeysFor(paging)
	isListed := func(t *kernel.Task) bool { return filter.matches(t) && (w == nil || w.Receives(t)) }
	read := func(record store.Record) (api.Task, bool, error) {
		t, err := decodeStoredTask(record)
		if err != nil || !isListed(&t.Task) {
			return api.Task{}, false, err
		}
		described, err := describer.describeNotification(ctx, t)
		if errors.Is(err, errkind.NotFound) {
			return api.Task{}, false, nil // Its instance has been deleted since.
		}
		return described, err == nil, err
	}
	matches := func(record store.Record) (bool, error) {
		t, err := decodeStoredTask(record)
		return err == nil && isListed(&t.Task), err
	}
	return r.pageOfTasks(ctx, listing[api.Task]{[]store.Table{kernel.Notifications}, within, read, matches}, w, filter, paging)
}

func (r Reader) notificationFor(ctx context.Context, w *instances.Worker, id, key string) (api.Task, error) {
	record, err := r.records.Get(ctx, kernel.Notifications, key)
	if err != nil {
		return api.Task{}, err
	}
	if record.Revision == 0 {
		return api.Task{}, records.NoTask(id)
	}
	t, err := decodeStoredTask(record)
	if err != nil {
		return api.Task{}, err
	}
	if w != nil && !w.Receives(&t.Task) {
		return api.Task{}, errkind.Forbidden.Errorf("the notification is not for %q", w.Name)
	}
	return r.newTaskDescriber().describeNotification(ctx, t)
}

func decodeStoredTask(record store.Record) (t storedTask, err error) {
	if err := codec.Decode(record.Value, &t.Task); err != nil {
		return t, err
	}
	t.instance, t.frame = kernel.SplitTaskKey(record.Key)
	return t, nil
}

// describeNotification goes by the instance's present version, since the one that sent the notification may have been removed.
func (d *taskDescriber) describeNotification(ctx context.Context, t storedTask) (api.Task, error) {
	if d.lastHead.ID != t.instance {
		head, err := d.instances.Head(ctx, t.instance)
		if err != nil {
			return api.Task{}, err
		}
		d.lastHead = head
	}
	t.deployed = d.lastHead.Deployed
	input := payload.OfElements(nil, t.Input)
	if types := t.deployed.Process.WSDL; types != nil {
		input = payload.OfElements(types.Schemas, t.Input)
	}
	described, err := d.describeWith(ctx, t, input, payload.Shape{})
	described.Notification = true
	described.Actions = commands.OfferedForNotification(&t.Task, d.asker)
	return described, err
}
