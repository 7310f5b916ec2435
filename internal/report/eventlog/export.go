package eventlog

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/internal/web/api"
)

// Selection says whose events are exported.
type Selection struct {
	Filter queries.InstanceFilter
	// Instance, unless it is empty, is the id of the only instance that is considered.
	Instance string
	Most     int // instances; zero for all
}

// Export gives a sink the event log of the newest instances of a selection. It keeps only a page of instances in memory,
// and calls open only once the filter has proved right.
func Export(ctx context.Context, e *engine.Engine, selection Selection, open func() Sink) error {
	reader := queries.Of(e)
	sink := sync.OnceValue(open)
	list := func(paging queries.Paging) (api.Page[api.Summary], error) {
		if selection.Instance != "" {
			return reader.InstanceIfMatching(ctx, selection.Instance, selection.Filter)
		}
		return reader.Instances(ctx, selection.Filter, paging)
	}
	exported := 0
	for in, err := range queries.All(list) {
		if err != nil {
			return err
		}
		if err := exportOne(ctx, e, in, sink()); err != nil {
			return err
		}
		exported++
		if exported == selection.Most {
			break
		}
	}
	return sink().Close()
}

func exportOne(ctx context.Context, e *engine.Engine, in api.Summary, sink Sink) error {
	id, _ := ident.Parse(in.ID) // The engine has written it.
	head, err := e.Loader.Head(ctx, id)
	if errors.Is(err, errkind.NotFound) { // It has been deleted meanwhile.
		return nil
	}
	if err != nil || head.Deployed.Compiled == nil {
		return err
	}
	v := head.Deployed
	deriver, failure := Derive(in.ID, in.Process, v.Number, v.Compiled, v.Program, sink)
	versions := versionFollower{deriver: deriver, catalog: e.Catalog, head: head}
	err = queries.Of(e).EachEvent(ctx, id, 0, func(number uint64, event kernel.Event) bool {
		if number > head.Events { // The instance may have moved since its head was read.
			return false
		}
		if failure == nil && versions.reach(number) {
			failure = deriver.Add(number, event)
		}
		return failure == nil
	})
	return cmp.Or(err, failure, deriver.End())
}
