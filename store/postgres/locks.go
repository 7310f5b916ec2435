package postgres

import (
	"maps"
	"slices"

	"github.com/bpelrun/bpelrun/store"
)

// lockSet has the advisory locks that a commit takes, and is true for the exclusive ones. Each record is covered by a lock,
// whether it is present or absent: a shared one if the commit only expects it, and an exclusive one if it changes it.
type lockSet map[int64]bool

func locksOf(schema string, b *store.Batch) lockSet {
	locks := lockSet{}
	for _, e := range b.Expected {
		locks[recordLock(schema, e.Table, e.Key)] = false
	}
	for _, w := range b.Writes {
		locks[recordLock(schema, w.Table, w.Key)] = true
	}
	for _, w := range slices.Concat(b.Removed, b.Added) {
		locks[lockID(schema, string(wakeupKey(w)))] = true
	}
	return locks
}

func (s lockSet) addAll(other lockSet) {
	for id, exclusive := range other {
		s[id] = s[id] || exclusive
	}
}

// inOrder lists the locks in the one order in which all commits take them, so that none deadlock.
func (s lockSet) inOrder() (ids []int64, exclusive []bool) {
	ids = slices.AppendSeq(make([]int64, 0, len(s)), maps.Keys(s))
	slices.Sort(ids)
	for _, id := range ids {
		exclusive = append(exclusive, s[id])
	}
	return ids, exclusive
}
