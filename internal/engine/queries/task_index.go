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
	indexed := all
	indexed.read = func(candidate store.Record) (api.Task, bool, error) {
		record, err := r.records.Get(ctx, table, candidate.Key)
		if err != nil || record.Revision == 0 { // It may have ended since.
			return api.Task{}, false, err
		}
		return all.read(record)
	}
	indexed.matches = func(candidate store.Record) (bool, error) {
		if w == nil || !kernel.EntryHasExceptions(candidate) {
			return true, nil
		}
		record, err := r.records.Get(ctx, table, candidate.Key)
		if err != nil || record.Revision == 0 {
			return false, err
		}
		return all.matches(record)
	}
	return indexed.page(ctx, taskIndex{r.records, conditions}, paging)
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

// taskIndex presents the tasks that meet all of some conditions as records with the keys of the tasks and the values of
// their entries. So a list has the order and the cursors of a scan of the tasks.
type taskIndex struct {
	records    *records.Store
	conditions []taskCondition
}

// EachOf implements recordSource. Of the range it heeds only After.
func (x taskIndex) EachOf(ctx context.Context, _ []store.Table, r store.Range, visit records.Visitor) error {
	var unread []taskCondition
	for _, condition := range x.conditions {
		unread = append(unread, slices.Clone(condition))
	}
	x.conditions = unread
	for after := r.After; ctx.Err() == nil; {
		candidate, err := x.firstAfter(ctx, after)
		if err != nil || candidate.Key == "" {
			return err
		}
		more, err := visit(candidate)
		if err != nil {
			more = true
			err = x.records.PassOver(candidate, err)
		}
		if !more || err != nil {
			return err
		}
		after = candidate.Key
	}
	return ctx.Err()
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
