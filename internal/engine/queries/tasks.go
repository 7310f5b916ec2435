package queries

import (
	"context"
	"errors"
	"slices"

	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/instances"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/web/api"
	"github.com/bpelrun/bpelrun/store"
)

// TaskFilter narrows a list of tasks. Empty fields match all.
//
// It is public as bpelrun.TaskFilter, and so is whatever is added to it.
type TaskFilter struct {
	Process, Instance, Owner, Group string
}

func (f TaskFilter) matches(t *kernel.Task) bool {
	return passes(f.Process, t.Process) && passes(f.Owner, t.Owner) && (f.Group == "" || slices.Contains(t.Groups, f.Group))
}

// Tasks lists open tasks, those of the oldest instance first.
func (r Reader) Tasks(ctx context.Context, filter TaskFilter, paging Paging) (api.Page[api.Task], error) {
	return r.TasksFor(ctx, nil, filter, paging)
}

// TasksFor is Tasks for those that are offered to a worker, or with nil to anybody.
func (r Reader) TasksFor(ctx context.Context, w *instances.Worker, filter TaskFilter, paging Paging) (api.Page[api.Task], error) {
	within, err := r.rangeOf(&filter.Process, filter.Instance)
	if err != nil {
		return api.Page[api.Task]{}, err
	}
	describer := r.newTaskDescriber()
	describer.businessKeys = r.businessKeysFor(paging)
	read := func(record store.Record) (api.Task, bool, error) {
		t, err := r.decodeTask(record)
		if err != nil || !filter.matches(&t.Task) || !t.isFor(w) {
			return api.Task{}, false, err
		}
		described, err := describer.describe(ctx, t)
		return described, err == nil, err
	}
	matches := func(record store.Record) (bool, error) {
		t, err := r.decodeTask(record)
		return err == nil && filter.matches(&t.Task) && t.isFor(w), err
	}
	return r.pageOfTasks(ctx, listing[api.Task]{[]store.Table{kernel.Tasks}, within, read, matches}, w, filter, paging)
}

// openTask returns the task with an id, which must not be that of a notification.
func (r Reader) openTask(ctx context.Context, id string) (storedTask, error) {
	instance, frame, valid := records.ParsePartID[kernel.FrameID](id)
	if !valid {
		return storedTask{}, records.NoTask(id)
	}
	record, err := r.records.Get(ctx, kernel.Tasks, kernel.TaskKey(instance, frame))
	if err != nil {
		return storedTask{}, err
	}
	if record.Revision == 0 {
		return storedTask{}, records.NoTask(id)
	}
	return r.decodeTask(record)
}

// TaskFor returns an open task or a notification. With a worker, it fails unless the task is offered to them.
func (r Reader) TaskFor(ctx context.Context, w *instances.Worker, id string) (api.Task, error) {
	instance, frame, valid := records.ParsePartID[kernel.FrameID](id)
	if !valid {
		return api.Task{}, records.NoTask(id)
	}
	record, err := r.records.Get(ctx, kernel.Tasks, kernel.TaskKey(instance, frame))
	if err != nil {
		return api.Task{}, err
	}
	if record.Revision == 0 {
		return r.notificationFor(ctx, w, id, kernel.TaskKey(instance, frame))
	}
	t, err := r.decodeTask(record)
	if err != nil {
		return api.Task{}, err
	}
	if !t.isFor(w) {
		return api.Task{}, errkind.Forbidden.Errorf("the task is not for %q", w.Name)
	}
	describer := r.newTaskDescriber()
	return describer.describe(ctx, t)
}

// storedTask is an open task, with where it is.
type storedTask struct {
	kernel.Task
	instance ident.ID
	frame    kernel.FrameID
	deployed *catalog.Version
}

func (r Reader) decodeTask(record store.Record) (t storedTask, err error) {
	t, err = decodeStoredTask(record)
	if err != nil {
		return t, err
	}
	t.deployed, err = r.catalog.Named(t.Process, t.Version)
	if errors.Is(err, errkind.NotFound) {
		err = instances.Unreadable("the task cannot be shown: " + err.Error())
	}
	return t, err
}

func (t *storedTask) outline() *outline.Task { return t.deployed.Process.Tasks[t.Node] }

func (t *storedTask) isFor(w *instances.Worker) bool {
	return w == nil || w.IsOffered(&t.Task, t.outline()) || w.IsNamedAdministrator(&t.Task)
}

// taskDescriber keeps the instance of the last task, because the next is often of the same.
type taskDescriber struct {
	Reader
	last         *kernel.Instance
	lastHead     instances.Head // of the last notification
	searchValues searchValueReader
	businessKeys *businessKeyReader
}

func (r Reader) newTaskDescriber() *taskDescriber {
	return &taskDescriber{Reader: r, searchValues: searchValueReader{records: r.records}, businessKeys: r.businessKeys()}
}

func (d *taskDescriber) describe(ctx context.Context, t storedTask) (api.Task, error) {
	shapes := t.outline()
	if shapes.InputIsLive {
		if err := d.refreshInput(ctx, &t); err != nil {
			return api.Task{}, err
		}
	}
	described, err := d.describeWith(ctx, t, shapes.Input, shapes.Output)
	described.Offer = d.offerOnTask(t, described.Input)
	return described, err
}

func (d *taskDescriber) describeWith(ctx context.Context, t storedTask, input, output payload.Shape) (api.Task, error) {
	search, err := d.searchValues.of(ctx, t.deployed, t.instance)
	if err != nil {
		return api.Task{}, err
	}
	businessKey, err := d.businessKeys.of(ctx, t.deployed, t.instance, search)
	if err != nil {
		return api.Task{}, err
	}
	return api.Task{
		BusinessKey: businessKey,

		ID: records.PartID(t.instance, t.frame), Instance: t.instance.String(), Process: t.deployed.DisplayName(), Language: t.deployed.Process.Language,
		Name: t.Name, Title: t.Title, Owner: t.Owner, Groups: t.Groups, Priority: t.Priority,
		Created: t.Created.Time(), Started: t.Started.Time(), Due: t.Due.Time(),
		Input: input.JSON(t.Input), InputXML: string(input.XML(t.Input)),
		Example: output.Example(), Schema: output.Schema(), Search: search,
		Users: t.Users, Unassigned: t.Unassigned && t.Owner == "", Skippable: t.Skippable,
		Excluded: api.People(t.Excluded), Administrators: api.People(t.Administrators),
	}, nil
}

// refreshInput reads a task's input from its instance, so that a step which sets a variable need not rewrite every open task.
// If that cannot be done, the task shows what it saw when it was last changed.
func (d *taskDescriber) refreshInput(ctx context.Context, t *storedTask) error {
	if d.last == nil || d.last.ID != t.instance {
		err := d.instances.Inspect(ctx, t.instance, func(in instances.Copy) error {
			d.last = in.Instance
			return nil
		})
		if errors.Is(err, errkind.NotFound) {
			return nil // It has been deleted since.
		}
		if err != nil {
			return err
		}
	}
	isCurrent := !d.last.Salvaged() && d.last.Version == t.Version // The instance may have moved since the task was read.
	if f := d.last.Frame(t.frame); f != nil && f.Task != nil && isCurrent {
		_ = instances.Recovering(func() error {
			t.Input = t.deployed.Program.TaskInput(d.last, f)
			return nil
		})
	}
	return nil
}
