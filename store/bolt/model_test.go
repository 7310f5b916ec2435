package bolt

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"go.etcd.io/bbolt"

	"github.com/bpelrun/bpelrun/store"
)

// modelled is a store, and all that it has acknowledged.
type modelled struct {
	*file
	t      *testing.T
	random *rand.Rand
	want   map[store.Table]map[string]store.Record
	last   store.Revision
}

func newModelled(t *testing.T, seed uint64) *modelled {
	s, _ := unsynced(t)
	return &modelled{file: s, t: t, random: rand.New(rand.NewPCG(seed, 1)), want: map[store.Table]map[string]store.Record{}}
}

// change commits writes and deletions of scattered records, which have a kilobyte on average.
func (m *modelled) change(table store.Table, count int) {
	m.t.Helper()
	var b store.Batch
	for range count {
		if key := fmt.Sprint(m.random.IntN(8000)); m.random.IntN(5) == 0 {
			b.Delete(table, key)
		} else {
			b.Expect(table, key, m.want[table][key].Revision)
			b.Put(table, key, bytes.Repeat([]byte{byte(m.random.Int())}, m.random.IntN(2000)))
		}
	}
	revision, err := m.Commit(m.t.Context(), &b)
	if err != nil || revision <= m.last {
		m.t.Fatalf("revision %d follows %d (%v)", revision, m.last, err)
	}
	m.last = revision
	if m.want[table] == nil {
		m.want[table] = map[string]store.Record{}
	}
	for _, w := range b.Writes {
		if w.Delete {
			delete(m.want[table], w.Key)
		} else {
			m.want[table][w.Key] = store.Record{Key: w.Key, Value: w.Value, Revision: revision}
		}
	}
}

func (m *modelled) wantAllIn(s store.Store) {
	m.t.Helper()
	for table, want := range m.want {
		isAsCommitted := func(got store.Record, key string) bool {
			return got.Key == key && got.Revision == want[key].Revision && bytes.Equal(got.Value, want[key].Value)
		}
		if got := records(m.t, s, table); !slices.EqualFunc(got, slices.Sorted(maps.Keys(want)), isAsCommitted) {
			m.t.Fatalf("the %d records of table %s differ from the %d committed ones", len(got), table, len(want))
		}
	}
}

// crashImage copies the file as the end of the process would leave it now.
func (m *modelled) crashImage() string {
	data, err := os.ReadFile(m.path)
	must(m.t, err)
	must(m.t, m.db.View(func(tx *bbolt.Tx) error { data = data[:tx.Size()]; return nil }))
	path := filepath.Join(m.t.TempDir(), "store.db")
	must(m.t, os.WriteFile(path, data, 0o600))
	return path
}

func (m *modelled) wantACrashToLoseNothing() {
	m.t.Helper()
	path := m.crashImage()
	s := mustOpen(m.t, path)
	m.wantAllIn(s)
	must(m.t, s.Close())
	must(m.t, os.Remove(path))
}
