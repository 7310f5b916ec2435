package postgres

import (
	"fmt"
	"reflect"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/bpelrun/bpelrun/internal/test/pgtest"
	"github.com/bpelrun/bpelrun/store"
)

func TestGetAllAnswersEachKeyInItsPlace(t *testing.T) {
	t.Parallel()
	d := open(t, pgtest.URL(t))
	revision := apply(t, d, func(b *store.Batch) {
		b.Put("t", "a", []byte("1"))
		b.Put("t", "z", []byte("2"))
	})
	got, err := d.GetAll(t.Context(), "t", []string{"z", "absent", "a", "z"})
	must(t, err)
	z := store.Record{Key: "z", Value: []byte("2"), Revision: revision}
	if want := []store.Record{z, {Key: "absent"}, {Key: "a", Value: []byte("1"), Revision: revision}, z}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestPartsComeWithTheirHeadWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	d := open(t, pgtest.URL(t))
	revision := apply(t, d, func(b *store.Batch) {
		for _, key := range []string{"small", "large", "many", "most"} {
			b.Put("heads", key, []byte(key))
			b.Put("parts", key+"-empty", nil)
			b.Put("parts", key+"-a", make([]byte, sharedScanValue))
		}
		b.Put("parts", "large-b", make([]byte, sharedScanValue+1))
		for i := range sharedScanRecords {
			b.Put("parts", fmt.Sprint("many", i), nil)
		}
		for i := range sharedScanRecords - 3 {
			b.Put("parts", fmt.Sprint("most", i), nil)
		}
	})
	var together errgroup.Group
	for _, c := range []struct {
		key      string
		known    store.Revision
		hasParts bool
	}{
		{"small", 0, true},
		{"small", revision + 1, true},
		{"small", revision, false},
		{"large", 0, false},
		{"many", 0, false},
		{"most", 0, true},
		{"absent", revision, false},
	} {
		wantHead, err := d.Get(t.Context(), "heads", c.key)
		must(t, err)
		var wantParts []store.Record
		if c.hasParts {
			wantParts, err = d.Scan(t.Context(), "parts", store.Range{Prefix: c.key})
			must(t, err)
		}
		for range 8 {
			together.Go(func() error {
				head, parts, err := d.GetWithParts(t.Context(), "heads", "parts", c.key, c.known)
				if !reflect.DeepEqual(head, wantHead) || !reflect.DeepEqual(parts, wantParts) {
					t.Errorf("%+v gives %+v and %d parts", c, head, len(parts))
				}
				return err
			})
		}
	}
	must(t, together.Wait())
}
