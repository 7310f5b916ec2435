package queries

import (
	"context"
	"testing"

	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/web/api"
	"github.com/bpelrun/bpelrun/store"
)

// numberedRecords has records whose revisions count from 1, and notes how many have been read.
type numberedRecords struct{ length, read int }

func (n *numberedRecords) EachOf(_ context.Context, _ []store.Table, _ store.Range, visit records.Visitor) error {
	for i := range n.length {
		n.read++
		if more, err := visit(store.Record{Key: "key", Revision: store.Revision(i + 1)}); !more || err != nil {
			return err
		}
	}
	return nil
}

func TestATotalCostsNoMoreInALargerStore(t *testing.T) {
	for _, c := range []struct {
		name                    string
		length, every, mostRead int
		want                    *api.Total
	}{
		{"not asked for", 1_000_000, 1, 11, nil},
		{"one page", 7, 1, 7, &api.Total{Count: 7, Exact: true}},
		{"at the bound", 10_000, 1, 10_011, &api.Total{Count: 10_000, Exact: true}},
		{"past the bound", 1_000_000, 1, 10_012, &api.Total{Count: 10_000}},
		{"few match", 1_000_000, 100, 31_101, &api.Total{Count: 300}},
	} {
		t.Run(c.name, func(t *testing.T) {
			source := &numberedRecords{length: c.length}
			isListed := func(record store.Record) bool { return int(record.Revision)%c.every == 0 }
			list := listing[string]{
				read:    func(record store.Record) (string, bool, error) { return record.Key, isListed(record), nil },
				matches: func(record store.Record) (bool, error) { return isListed(record), nil },
			}
			page, err := list.page(t.Context(), source, Paging{Limit: 10, WithTotal: c.want != nil})
			if err != nil {
				t.Fatal(err)
			}
			if (page.Total == nil) != (c.want == nil) || (c.want != nil && *page.Total != *c.want) {
				t.Errorf("the total is %+v, want %+v", page.Total, c.want)
			}
			if source.read > c.mostRead {
				t.Errorf("%d records were read, want at most %d", source.read, c.mostRead)
			}
		})
	}
}
