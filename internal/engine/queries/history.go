package queries

import (
	"context"
	"strconv"

	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/internal/web/api"
	"github.com/bpelrun/bpelrun/store"
)

// History lists the events of an instance, oldest first. A cursor is the number of the last event seen.
func (r Reader) History(ctx context.Context, instance string, paging Paging) (api.Page[api.Event], error) {
	page := api.Page[api.Event]{Items: []api.Event{}}
	id, err := records.ParseInstanceID(instance)
	if err != nil {
		return page, err
	}
	from, size, err := paging.numbered()
	if err != nil {
		return page, err
	}
	head, err := r.instances.Head(ctx, id)
	if err != nil {
		return page, err
	}
	err = r.EachEvent(ctx, id, from, func(number uint64, event kernel.Event) bool {
		// The instance may have moved since its head was read. An unreadable head counts no events, and hides none.
		if number > head.Events && head.Events > 0 {
			return false
		}
		v := r.catalog.OfEvent(head.Deployed, head.Head, number)
		described := describeEvent(v, number, event)
		described.Instance = r.relativeOf(ctx, id, head.Head, event)
		page.Items = append(page.Items, described)
		if len(page.Items) == size && number < head.Events {
			page.Next = strconv.FormatUint(number, 10)
		}
		return len(page.Items) < size
	})
	return page, err
}

// commitsAtOnce is how many records of history are read at a time. Each has the events of one commit.
const commitsAtOnce = 32

// EachEvent visits the stored events of an instance from a number on, until visit says no more.
func (r Reader) EachEvent(ctx context.Context, id ident.ID, from uint64, visit func(number uint64, event kernel.Event) (more bool)) error {
	return r.eachCommit(ctx, id, from, func(events []kernel.Event, last uint64) bool {
		first := firstNumber(events, last)
		for i, event := range events {
			number := first + uint64(i)
			if number >= from && !visit(number, event) {
				return false
			}
		}
		return true
	})
}

// eachCommit visits the events of one commit at a time, with the number of the last. It begins with the commit that has an event.
func (r Reader) eachCommit(ctx context.Context, id ident.ID, from uint64, visit func(events []kernel.Event, last uint64) (more bool)) error {
	within := store.Range{Prefix: id.Key(), After: kernel.HistoryKey(id, max(from, 1)-1), Limit: commitsAtOnce}
	return r.records.Each(ctx, kernel.History, within, func(record store.Record) (bool, error) {
		events, err := decodeEvents(record)
		if err != nil {
			return false, err
		}
		return visit(events, kernel.HistoryEnd(record.Key)), nil
	})
}

// eventsOfCommit returns the events of the commit that ends with a number, or none if they are pruned or unreadable.
func (r Reader) eventsOfCommit(ctx context.Context, id ident.ID, last uint64) ([]kernel.Event, error) {
	record, err := r.records.Get(ctx, kernel.History, kernel.HistoryKey(id, last))
	if err != nil || record.Revision == 0 {
		return nil, err
	}
	events, err := decodeEvents(record)
	if err != nil {
		return nil, r.records.PassOver(record, err)
	}
	return events, nil
}

func decodeEvents(record store.Record) (events []kernel.Event, err error) {
	err = codec.Decode(record.Value, &events)
	kernel.UnpackTimes(events)
	return events, err
}

func firstNumber(events []kernel.Event, last uint64) uint64 { return last + 1 - uint64(len(events)) }

// Observer returns an engine.Config.Observe that hands on what a user would see.
func Observer(observe func(api.Summary, []api.Event)) func(*catalog.Version, ident.ID, kernel.Head, []kernel.Event) {
	return func(v *catalog.Version, id ident.ID, head kernel.Head, events []kernel.Event) {
		first := firstNumber(events, head.Events)
		described := make([]api.Event, len(events))
		for i, event := range events {
			described[i] = describeEvent(v, first+uint64(i), event)
		}
		observe(Summarize(v, id, head), described)
	}
}

func describeEvent(v *catalog.Version, number uint64, event kernel.Event) api.Event {
	described := api.Event{
		Number: number, Time: event.At.Time(), Handler: uint64(event.Strand), Kind: event.Kind.String(), Node: int(event.Node), Detail: event.Text,
		Version: v.Number, User: event.User, Via: event.Via, Note: event.Note,
	}
	described.Activity, described.At = v.Place(event.Node)
	return described
}
