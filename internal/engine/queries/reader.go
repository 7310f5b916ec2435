// Package queries shows what an engine has: processes, instances, their history, tasks, incidents and messages.
//
// It reads the store, so it shows only what is durable and never holds up a running instance.
package queries

import (
	"context"
	"strings"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/engine/instances"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/engine/retention"
	"github.com/bpelrun/bpelrun/internal/engine/webhooks"
	"github.com/bpelrun/bpelrun/store"
)

// Reader answers the queries for one engine.
type Reader struct {
	records   *records.Store
	catalog   *catalog.Catalog
	instances instances.Loader
	retention retention.Policy
	webhooks  *webhooks.Dispatcher
	asker     *instances.Worker // It is nil unless AskedBy has named one.
	recent    *recentReadings   // It is nil unless the reader is Remembering.
}

// Of returns the reader of an engine.
func Of(e *engine.Engine) Reader {
	return Reader{records: e.Records, catalog: e.Catalog, instances: e.Loader, retention: e.Retention.Policy, webhooks: e.Webhooks}
}

// inspect is instances.Loader.Inspect for an id that a user has given.
func (r Reader) inspect(ctx context.Context, instance string, look func(instances.Copy) error) error {
	id, err := records.ParseInstanceID(instance)
	if err != nil {
		return err
	}
	return r.instances.Inspect(ctx, id, look)
}

// rangeOf checks the two usual filters of a list whose keys begin with an instance's id. It replaces the name of the process
// with its identity.
func (r Reader) rangeOf(process *string, instance string) (store.Range, error) {
	if *process != "" {
		v, err := r.catalog.Default(*process)
		if err != nil {
			return store.Range{}, err
		}
		*process = v.Name
	}
	if instance == "" {
		return store.Range{}, nil
	}
	id, err := records.ParseInstanceID(strings.TrimSpace(instance))
	return store.Range{Prefix: id.Key()}, err
}

// passes tells whether a value passes a filter. The zero filter passes all.
func passes[T comparable](filter, value T) bool {
	var none T
	return filter == none || filter == value
}
