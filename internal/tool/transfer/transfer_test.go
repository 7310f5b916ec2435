package transfer_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/test/enginetest"
	"github.com/bpelrun/bpelrun/internal/tool/memstore"
	"github.com/bpelrun/bpelrun/internal/tool/transfer"
	"github.com/bpelrun/bpelrun/store"
)

// lossy drops the last write of each commit to one table.
type lossy struct{ store.Store }

func (s lossy) Commit(ctx context.Context, b *store.Batch) (store.Revision, error) {
	if n := len(b.Writes); n > 0 && b.Writes[0].Table == kernel.Heads {
		b.Writes = b.Writes[:n-1]
	}
	return s.Store.Commit(ctx, b)
}

func TestACopyCountsOnlyOnceItIsVerified(t *testing.T) {
	ctx, from, to := t.Context(), memstore.New(), memstore.New()
	opens := func(s store.Store) error {
		e, err := enginetest.Open(ctx, engine.Config{Store: s, Stepper: engine.NewStepper(time.Unix(0, 0))})
		if err == nil {
			e.Close()
		}
		return err
	}
	refused := func(err error, words string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), words) {
			t.Fatalf("got %v, want %q", err, words)
		}
	}
	_, err := transfer.Copy(ctx, from, to)
	refused(err, "holds no store")
	var b store.Batch
	for i := range 1200 {
		b.Put(kernel.Heads, fmt.Sprint(i), []byte{byte(i)})
		b.Added = append(b.Added, store.Wakeup{At: kernel.Resume.Add(time.Duration(i/2) * time.Hour), Key: fmt.Sprint(i)})
	}
	if _, err := from.Commit(ctx, &b); err != nil || opens(from) != nil {
		t.Fatal("the source cannot be made")
	}

	_, err = transfer.Copy(ctx, from, lossy{to})
	refused(err, "the table instances differs")
	refused(opens(to), "has not finished")
	totals, err := transfer.Copy(ctx, from, to) // One further record says that the tasks are indexed.
	if want := (transfer.Totals{Instances: 1200, Records: 1201, Wakeups: 1200}); err != nil || totals != want || opens(to) != nil {
		t.Fatalf("got %+v and %v, want %+v", totals, err, want)
	}
	_, err = transfer.Copy(ctx, from, to)
	refused(err, "holds a store already")
}
