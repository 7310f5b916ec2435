package queries

import (
	"context"
	"errors"

	"github.com/bpelrun/bpelrun/internal/web/api"
	"github.com/bpelrun/bpelrun/store"
)

// These bound the work of a total, so that it costs the same in a store of any size.
const (
	// MaxTotal is the most items that are counted.
	MaxTotal = 10_000
	// mostScanned is the most records that are tested against a filter.
	mostScanned = 3 * MaxTotal
	// mostCostly is the most records that are counted if each is large, or needs a further read.
	mostCostly = 1000
)

var errCountEnds = errors.New("counting any further would cost too much")

// total counts the items of the whole list, of which it is given one page.
func (l listing[T]) total(ctx context.Context, s recordSource, paging Paging, page api.Page[T]) (*api.Total, error) {
	if paging.Cursor == "" && page.Next == "" {
		return &api.Total{Count: len(page.Items), Exact: true}, nil
	}
	count, scanned := 0, 0
	err := s.EachOf(ctx, l.tables, l.within, func(record store.Record) (bool, error) {
		scanned++
		if scanned > mostScanned {
			return false, errCountEnds
		}
		matches, err := l.matches(record)
		if matches && count == MaxTotal {
			return false, errCountEnds
		}
		if matches {
			count++
		}
		return true, err
	})
	switch {
	case errors.Is(err, errCountEnds):
		return &api.Total{Count: max(count, len(page.Items))}, nil
	case err == nil || errors.Is(err, errEndOfList):
		return &api.Total{Count: count, Exact: true}, nil
	}
	return nil, err
}
