package postgres

import (
	"maps"
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/store"
)

func TestAnInstanceHasTheLockThatOlderNodesTakeForItsHead(t *testing.T) {
	id := strings.Repeat("i", ident.Size)
	var b store.Batch
	b.Expect(kernel.Heads, id, 1)
	b.Expect("settings", "catalog", 1)
	b.Put("keys", id+"k", nil)
	for _, table := range []store.Table{kernel.Parts, kernel.History, kernel.Claims} {
		b.Put(table, id+"1", nil)
		b.Delete(table, id+"2")
	}
	want := lockSet{lockID("s", "instances/"+id): true, lockID("s", "settings/catalog"): false, lockID("s", "keys/"+id+"k"): true}
	if got := locksOf("s", &b); !maps.Equal(got, want) {
		t.Errorf("the locks are %v, want %v", got, want)
	}
}
