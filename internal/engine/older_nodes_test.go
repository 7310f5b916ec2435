package engine_test

import (
	"log/slog"
	"testing"

	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/tool/memstore"
	"github.com/bpelrun/bpelrun/store"
)

func TestOnlyAnUpgradedClusterReckonsWithOlderNodes(t *testing.T) {
	for name, c := range map[string]struct {
		store  store.Store
		format string
		want   bool
	}{
		"upgraded cluster": {sharedStore{memstore.New()}, "1", true},
		"present cluster":  {sharedStore{memstore.New()}, "2", false},
		"upgraded server":  {memstore.New(), "1", false},
	} {
		var b store.Batch
		b.Put(records.Settings, records.FormatKey, []byte(c.format))
		if _, err := c.store.Commit(t.Context(), &b); err != nil {
			t.Fatal(err)
		}
		for start := range 2 {
			opened, err := records.Open(t.Context(), c.store, slog.New(slog.DiscardHandler), nil)
			if err != nil {
				t.Fatal(err)
			}
			if got := opened.OlderNodesMayRun(); got != c.want {
				t.Errorf("%s, start %d: got %t", name, start+1, got)
			}
		}
	}
}
