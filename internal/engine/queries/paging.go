package queries

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"iter"
	"strconv"

	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/web/api"
	"github.com/bpelrun/bpelrun/store"
)

// Sizes of a page.
const (
	DefaultPage = 100
	MaxPage     = 1000
)

// Paging asks for the items after a cursor. A zero Limit is DefaultPage.
type Paging struct {
	Cursor string
	Limit  int
	// These ask for what costs further reads. Only lists of instances, incidents, tasks and messages heed them.
	WithTotal        bool
	WithBusinessKeys bool
}

func (p Paging) size() (int, error) {
	if p.Limit < 0 || p.Limit > MaxPage {
		return 0, errkind.Invalid.Errorf("the limit is %d, but must be from 1 to %d", p.Limit, MaxPage)
	}
	return cmp.Or(p.Limit, DefaultPage), nil
}

func (p Paging) badCursor() error {
	return errkind.Invalid.Errorf("%q is not a cursor that this list gave", p.Cursor)
}

// numbered reads the paging of a list whose cursor is the number of the last item seen.
func (p Paging) numbered() (from uint64, size int, err error) {
	if p.Cursor != "" {
		last, err := strconv.ParseUint(p.Cursor, 10, 63)
		if err != nil {
			return 0, 0, p.badCursor()
		}
		from = last + 1
	}
	size, err = p.size()
	return from, size, err
}

// All yields the items of a list, one page after the other. It ends after an error.
func All[T any](list func(Paging) (api.Page[T], error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var paging Paging
		for {
			page, err := list(paging)
			if err != nil {
				var none T
				yield(none, err)
				return
			}
			for _, item := range page.Items {
				if !yield(item, nil) {
					return
				}
			}
			if page.Next == "" {
				return
			}
			paging.Cursor = page.Next
		}
	}
}

// listing is a list that is made of stored records.
type listing[T any] struct {
	tables []store.Table // They have no key in common.
	within store.Range
	// read makes an item of a record, or leaves it out. It may return errEndOfList.
	read func(store.Record) (item T, keep bool, err error)
	// matches tells whether read would keep a record, without making the item. It may also return errCountEnds.
	matches func(store.Record) (bool, error)
}

// recordSource is the store, or an index that stands in for some of its tables.
type recordSource interface {
	EachOf(ctx context.Context, tables []store.Table, r store.Range, visit records.Visitor) error
}

var errEndOfList = errors.New("the list ends here")

func (l listing[T]) page(ctx context.Context, s recordSource, paging Paging) (api.Page[T], error) {
	page, err := l.items(ctx, s, paging)
	if err == nil && paging.WithTotal {
		page.Total, err = l.total(ctx, s, paging, page)
	}
	return page, err
}

func (l listing[T]) items(ctx context.Context, s recordSource, paging Paging) (api.Page[T], error) {
	page := api.Page[T]{Items: []T{}}
	size, err := paging.size()
	if err != nil {
		return page, err
	}
	if paging.Cursor != "" {
		after, err := base64.RawURLEncoding.DecodeString(paging.Cursor)
		if err != nil {
			return page, paging.badCursor()
		}
		l.within.After = string(after)
	}
	l.within.Limit = cmp.Or(l.within.Limit, max(size+1, records.UsualAtOnce))
	lastKey := l.within.After
	err = s.EachOf(ctx, l.tables, l.within, func(record store.Record) (bool, error) {
		item, keep, err := l.read(record)
		if keep && len(page.Items) == size {
			page.Next = base64.RawURLEncoding.EncodeToString([]byte(lastKey))
			return false, err
		}
		lastKey = record.Key
		if keep {
			page.Items = append(page.Items, item)
		}
		return true, err
	})
	if errors.Is(err, errEndOfList) {
		return page, nil
	}
	return page, err
}
