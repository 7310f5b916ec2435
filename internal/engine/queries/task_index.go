package queries

import (
	"context"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/engine/instances"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/web/api"
	"github.com/bpelrun/bpelrun/store"
)

// pageOfTasks returns a page of a listing of tasks or notifications, and reads only those that the index has for the worker
// and the filter. The listing still decides on each one that is shown.
func (r Reader) pageOfTasks(ctx context.Context, all listing[api.Task], w *instances.Worker, filter TaskFilter, paging Paging) (api.Page[api.Task], error) {
	table := all.tables[0]
	conditions := conditionsOf(table, w, filter)
	if conditions == nil || filter.Instance != "" {
		return all.page(ctx, r.records, paging)
	}
	size, err := paging.size()
	if err != nil {
		return api.Page[api.Task]{}, err
	}
	index := taskIndex{records: r.records, table: table, conditions: conditions, atOnce: size + 1}
	index.needsTask = func(store.Record) bool { return true }
	page, err := all.items(ctx, index, paging)
	if err != nil || !paging.WithTotal {
		return page, err
	}
	index.atOnce = records.UsualAtOnce
	index.needsTask = func(entry store.Record) bool { return w != nil && kernel.EntryHasExceptions(entry) }
	counted := all
	counted.matches = func(task store.Record) (bool, error) {
		if isUnread := task.Revision == 0; isUnread {
			return true, nil
		}
		return all.matches(task)
	}
	page.Total, err = counted.total(ctx, index, paging, page)
	return page, err
}

// taskCondition is met by a task that is on any of its lists.
type taskCondition []listReader

func conditionsOf(table store.Table, w *instances.Worker, filter TaskFilter) (conditions []taskCondition) {
	require := func(facet kernel.TaskFacet, name string) {
		if name != "" {
			conditions = append(conditions, taskCondition{{list: kernel.ListOf(table, facet, name)}})
		}
	}
	require(kernel.OwnedBy, filter.Owner)
	if w != nil {
		conditions = append(conditions, inboxOf(table, w))
	}
	require(kernel.NamingGroup, filter.Group)
	require(kernel.OfProcess, filter.Process)
	return conditions
}

// inboxOf returns the lists that have whatever may be for a worker.
func inboxOf(table store.Table, w *instances.Worker) (inbox taskCondition) {
	add := func(facet kernel.TaskFacet, names ...string) {
		for _, name := range names {
			inbox = append(inbox, listReader{list: kernel.ListOf(table, facet, name)})
		}
	}
	add(kernel.OfferedToUser, w.Name)
	add(kernel.OfferedToGroup, w.Groups...)
	add(kernel.OfferedToEverybody, "")
	if table == kernel.Tasks {
		add(kernel.OwnedBy, w.Name)
		add(kernel.AdministeredByUser, w.Name)
		add(kernel.AdministeredByGroup, w.Groups...)
		// In some languages the name of a group may be that of a user.
		inbox = append(inbox, listReader{list: kernel.ListOf(table, kernel.OfferedToGroup, w.Name), isDoubtful: true})
	}
	return inbox
}

// taskIndex presents the tasks that meet all of some conditions, in the order and with the cursors of a scan of their table.
type taskIndex struct {
	records    *records.Store
	table      store.Table
	conditions []taskCondition
	// needsTask tells whether to read the task of an entry. Any other is presented as a record that has only its key.
	needsTask func(entry store.Record) bool
	atOnce    int // how many tasks share a read
}

// EachOf implements recordSource. Of the range it heeds only After.
func (x taskIndex) EachOf(ctx context.Context, _ []store.Table, r store.Range, visit records.Visitor) error {
	var unread []taskCondition
	for _, condition := range x.conditions {
		unread = append(unread, slices.Clone(condition))
	}
	x.conditions = unread
	for after := r.After; ctx.Err() == nil; {
		entries, err := x.entriesAfter(ctx, after)
		if err != nil || len(entries) == 0 {
			return err
		}
		tasks, err := x.tasksOf(ctx, entries)
		if err != nil {
			return err
		}
		for _, task := range tasks {
			more, err := visit(task)
			if err != nil {
				more = true
				err = x.records.PassOver(task, err)
			}
			if !more || err != nil {
				return err
			}
		}
		after = entries[len(entries)-1].Key
	}
	return ctx.Err()
}

// entriesAfter returns the next entries, each under the key of its task.
func (x taskIndex) entriesAfter(ctx context.Context, after string) (entries []store.Record, err error) {
	for len(entries) < x.atOnce {
		entry, err := x.firstAfter(ctx, after)
		if err != nil || entry.Key == "" {
			return entries, err
		}
		entries = append(entries, entry)
		after = entry.Key
	}
	return entries, nil
}

// tasksOf leaves out a task that is read and has ended meanwhile.
func (x taskIndex) tasksOf(ctx context.Context, entries []store.Record) (tasks []store.Record, err error) {
	var needed []string
	for _, entry := range entries {
		if x.needsTask(entry) {
			needed = append(needed, entry.Key)
		} else {
			tasks = append(tasks, store.Record{Key: entry.Key})
		}
	}
	read, err := x.records.GetAll(ctx, x.table, needed)
	tasks = append(tasks, slices.DeleteFunc(read, func(task store.Record) bool { return task.Revision == 0 })...)
	slices.SortFunc(tasks, func(a, b store.Record) int { return strings.Compare(a.Key, b.Key) })
	return tasks, err
}

// firstAfter returns the next task that meets all conditions, or the zero record. Each condition skips to the task that
// another has found, so a long list costs little beside a short one.
func (x taskIndex) firstAfter(ctx context.Context, after string) (candidate store.Record, err error) {
	for turn, agreed := 0, 0; agreed < len(x.conditions); turn++ {
		found, err := x.conditions[turn%len(x.conditions)].firstAfter(ctx, x.records, after)
		if err != nil || found.Key == "" {
			return store.Record{}, err
		}
		if found.Key != candidate.Key {
			agreed = 0
			after = justBefore(found.Key)
		}
		if agreed == 0 || kernel.EntryHasExceptions(found) {
			candidate = found
		}
		agreed++
	}
	return candidate, nil
}

// justBefore returns a text that comes before the key of a task, and after all smaller keys, since those have the same length.
func justBefore(key string) string {
	trimmed := []byte(strings.TrimRight(key, "\x00"))
	trimmed[len(trimmed)-1]--
	return string(trimmed) + strings.Repeat("\xff", len(key)-len(trimmed)+1)
}

func (c taskCondition) firstAfter(ctx context.Context, s *records.Store, after string) (first store.Record, err error) {
	for i := range c {
		found, err := c[i].firstAfter(ctx, s, after)
		if err != nil {
			return store.Record{}, err
		}
		if found.Key != "" && (first.Key == "" || found.Key < first.Key) {
			first = found
		}
	}
	return first, nil
}

// listReader goes forward through one list of the index.
type listReader struct {
	list kernel.TaskList
	// isDoubtful means that every entry counts as one with exceptions.
	isDoubtful bool

	ahead   []store.Record // the entries that have been read and not yet passed
	isAtEnd bool           // whether the list has none after those
}

func (l *listReader) firstAfter(ctx context.Context, s *records.Store, after string) (first store.Record, err error) {
	for len(l.ahead) > 0 && l.ahead[0].Key[len(l.list):] <= after {
		l.ahead = l.ahead[1:]
	}
	if len(l.ahead) == 0 && !l.isAtEnd {
		next := store.Range{Prefix: string(l.list), After: string(l.list) + after, Limit: records.UsualAtOnce}
		l.ahead, err = s.Scan(ctx, kernel.TaskIndex, next)
		l.isAtEnd = len(l.ahead) < next.Limit
	}
	if err != nil || len(l.ahead) == 0 {
		return store.Record{}, err
	}
	first = l.ahead[0]
	first.Key = first.Key[len(l.list):]
	if l.isDoubtful {
		first.Value = []byte(kernel.WithExceptions)
	}
	return first, nil
}
