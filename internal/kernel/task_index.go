package kernel

import (
	"crypto/sha256"
	"slices"

	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/store"
)

// The table TaskIndex has one entry for each list that an open task or a notification is on. The key is the TaskList and then
// the TaskKey, so each list has the order of the task's own table.

// TaskFacet says what the tasks of a list have in common. The values are stored.
type TaskFacet byte

// The values of TaskFacet. A task that has an owner is offered to nobody.
const (
	OfProcess           TaskFacet = 'p'
	OwnedBy             TaskFacet = 'o'
	NamingGroup         TaskFacet = 'g'
	OfferedToUser       TaskFacet = 'u'
	OfferedToGroup      TaskFacet = 'm'
	OfferedToEverybody  TaskFacet = 'e' // Its name is empty.
	AdministeredByUser  TaskFacet = 'a'
	AdministeredByGroup TaskFacet = 'b'
)

// TaskList is the prefix of the keys of one list. It has a hash in place of the name, which may have any length and any bytes.
type TaskList string

// The parts of a TaskList are a letter for the table, the facet, and the hash.
const (
	listHashSize = 16
	listSize     = 2 + listHashSize
)

// TaskOfEntry returns where the task of a key in the index is stored.
func TaskOfEntry(entryKey string) (table store.Table, taskKey string) {
	table = Tasks
	if entryKey[0] == Notifications[0] {
		table = Notifications
	}
	return table, entryKey[min(listSize, len(entryKey)):]
}

// ListOf returns a list of the records of Tasks or of Notifications.
func ListOf(table store.Table, facet TaskFacet, name string) TaskList {
	hash := sha256.Sum256([]byte(name))
	return TaskList(append([]byte{table[0], byte(facet)}, hash[:listHashSize]...))
}

// TaskEntries is what the index has of one task. The zero value is that of a task which is not stored.
type TaskEntries struct {
	lists []TaskList // sorted
	// hasExceptions means that somebody is excluded from the task, or has dismissed it.
	hasExceptions bool
}

// EntriesOf returns the entries of a record of Tasks or of Notifications.
func EntriesOf(table store.Table, t *Task) TaskEntries {
	var lists []TaskList
	add := func(facet TaskFacet, names ...string) {
		for _, name := range names {
			lists = append(lists, ListOf(table, facet, name))
		}
	}
	add(OfProcess, t.Process)
	add(NamingGroup, t.Groups...)
	add(AdministeredByUser, t.Administrators.Users...)
	add(AdministeredByGroup, t.Administrators.Groups...)
	if t.Owner != "" {
		add(OwnedBy, t.Owner)
	}
	if t.Owner == "" || table == Notifications {
		add(OfferedToUser, without(t.Users, t.DismissedBy)...)
		add(OfferedToGroup, t.Groups...)
		if t.IsForEverybody() {
			add(OfferedToEverybody, "")
		}
	}
	slices.Sort(lists)
	return TaskEntries{lists: slices.Compact(lists), hasExceptions: !t.Excluded.IsZero() || len(t.DismissedBy) > 0}
}

// EntriesOfRecord is EntriesOf for a record that is not decoded. One that is unreadable has none.
func EntriesOfRecord(table store.Table, record store.Record) TaskEntries {
	var t Task
	if codec.Decode(record.Value, &t) != nil {
		return TaskEntries{}
	}
	return EntriesOf(table, &t)
}

// WithExceptions is the value of an entry that has exceptions. Any other is empty.
const WithExceptions = "x"

// EntryHasExceptions tells whether only the task itself can say that it is for one of the people whom an entry's list names.
func EntryHasExceptions(entry store.Record) bool { return len(entry.Value) > 0 }

func (e TaskEntries) has(list TaskList) bool {
	_, found := slices.BinarySearch(e.lists, list)
	return found
}

// TaskIndexWrites returns what takes the index from one set of a task's entries to another.
func TaskIndexWrites(taskKey string, before, after TaskEntries) []store.Write {
	var b store.Batch
	for _, list := range before.lists {
		if !after.has(list) {
			b.Delete(TaskIndex, string(list)+taskKey)
		}
	}
	var value []byte
	if after.hasExceptions {
		value = []byte(WithExceptions)
	}
	for _, list := range after.lists {
		if !before.has(list) || before.hasExceptions != after.hasExceptions {
			b.Put(TaskIndex, string(list)+taskKey, value)
		}
	}
	return b.Writes
}

// noteStoredTask is for a frame that has been decoded.
func (f *Frame) noteStoredTask() {
	if f.Task != nil {
		f.Task.indexed = EntriesOf(Tasks, f.Task)
	}
}

// flushTaskEntries brings the index up to date with a task, which may have ended, or have given way to another of its frame.
func (in *Instance) flushTaskEntries(b *store.Batch, f *Frame, t *Task) {
	var entries TaskEntries
	if t == f.Task {
		entries = EntriesOf(Tasks, t)
	}
	b.Writes = append(b.Writes, TaskIndexWrites(TaskKey(in.ID, f.ID), t.indexed, entries)...)
	t.indexed = entries
}
