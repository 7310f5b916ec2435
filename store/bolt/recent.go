package bolt

import (
	"encoding/binary"
	"slices"
	"strings"
	"sync"

	"github.com/google/btree"

	"github.com/bpelrun/bpelrun/store"
)

// change is the latest write to a record. Its strings point into a copy of its entry, so that the collector has one
// object to mark for all the changes of a commit.
type change struct {
	key, value string
	revision   store.Revision // or deleted
}

// deleted is the revision of a change that deletes its record.
const deleted store.Revision = 0

// stored returns the record as a table holds it.
func (c change) stored() []byte {
	record := make([]byte, 0, checksumSize+binary.MaxVarintLen64+len(c.value))
	record = beginRecord(record, c.revision)
	record = append(record, c.value...)
	return finishRecord(record)
}

func sortByKey(changes []change) {
	slices.SortFunc(changes, func(a, b change) int { return strings.Compare(a.key, b.key) })
}

// recent is what the journal says, in memory: the latest change to each record since the journal was last moved.
type recent struct {
	tables  map[store.Table]*recentTable
	bytes   int
	records int
}

// recentTable holds the changes to one table. Most tables are seldom scanned, so only a scan puts the keys in order.
type recentTable struct {
	changes []change       // in the order in which their records were first changed
	indexes map[string]int // into changes, by key

	ordering sync.Mutex // Several scans may run at once, though none while changes are added.
	order    *btree.BTreeG[indexedKey]
}

type indexedKey struct {
	key   string
	index int
}

// fullness is how many times the journal has reached one of its limits.
func (r *recent) fullness() int {
	return max(r.bytes/journalBytes, r.records/journalChanges)
}

func (r *recent) get(table store.Table, key string) (change, bool) {
	if t := r.tables[table]; t != nil {
		if index, found := t.indexes[key]; found {
			return t.changes[index], true
		}
	}
	return change{}, false
}

func (r *recent) set(table store.Table, c change) {
	t := r.tables[table]
	if t == nil {
		if r.tables == nil {
			r.tables = map[store.Table]*recentTable{}
		}
		t = &recentTable{indexes: map[string]int{}}
		r.tables[table] = t
	}
	if index, found := t.indexes[c.key]; found {
		t.changes[index] = c
		return
	}
	t.indexes[c.key] = len(t.changes)
	t.changes = append(t.changes, c)
	r.records++
}

// add takes in the changes of an entry.
func (r *recent) add(entry []byte) {
	kept := string(entry) // The strings of all its changes point into this one copy.
	at := 0
	number := func() uint64 {
		n, size := binary.Uvarint(entry[at:])
		at += size
		return n
	}
	field := func() string {
		length := int(number())
		at += length
		return kept[at-length : at]
	}
	r.bytes += len(entry)
	for at < len(entry) {
		revision := store.Revision(number())
		table, key, value := field(), field(), field()
		r.set(store.Table(table), change{key, value, revision})
	}
}

// orderedKeys adds the keys that are new since the last scan, and returns all.
func (t *recentTable) orderedKeys() *btree.BTreeG[indexedKey] {
	t.ordering.Lock()
	defer t.ordering.Unlock()
	if t.order == nil {
		const degree = 16
		t.order = btree.NewG(degree, func(a, b indexedKey) bool { return a.key < b.key })
	}
	for index := t.order.Len(); index < len(t.changes); index++ {
		t.order.ReplaceOrInsert(indexedKey{t.changes[index].key, index})
	}
	return t.order
}

// walk visits changes in the order of their keys until visit returns false. Forward, it begins at start. In reverse,
// it begins below start, or at the end if start is empty.
func (t *recentTable) walk(start string, reverse bool, visit func(change) bool) {
	visitKey := func(k indexedKey) bool { return visit(t.changes[k.index]) }
	switch keys := t.orderedKeys(); {
	case !reverse:
		keys.AscendGreaterOrEqual(indexedKey{key: start}, visitKey)
	case start == "":
		keys.Descend(visitKey)
	default:
		keys.DescendLessOrEqual(indexedKey{key: start}, func(k indexedKey) bool { return k.key == start || visitKey(k) })
	}
}
