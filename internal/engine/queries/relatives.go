package queries

import (
	"context"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/instances"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/internal/web/api"
)

// idOrEmpty writes an id, or nothing for zero.
func idOrEmpty(id ident.ID) string {
	if id.IsZero() {
		return ""
	}
	return id.String()
}

// calledInstance returns the instance that has taken a call of another. It is empty if none has, or if the call's receipt
// has expired or cannot be read: a missing link is no reason to show nothing of the caller.
func (r Reader) calledInstance(ctx context.Context, caller ident.ID, call kernel.CallID) string {
	record, err := r.records.Get(ctx, records.Receipts, records.InternalKey(records.PartID(caller, call)))
	var receipt engine.Receipt
	if err != nil || record.Revision == 0 || codec.Decode(record.Value, &receipt) != nil {
		return ""
	}
	return idOrEmpty(receipt.Instance)
}

// relativeOf returns the other instance that an event is about, or nothing.
func (r Reader) relativeOf(ctx context.Context, id ident.ID, head kernel.Head, event kernel.Event) string {
	switch {
	case event.Kind == kernel.Started:
		return idOrEmpty(head.Parent)
	case event.Call != 0:
		return r.calledInstance(ctx, id, event.Call)
	}
	return idOrEmpty(event.Subflow)
}

// linkSubflows gives each wait for a subflow the instance of that subflow.
func (r Reader) linkSubflows(ctx context.Context, view *api.Instance, in instances.Copy) {
	if !in.Calling() {
		return
	}
	type place struct {
		strand uint64
		node   int
	}
	calls := map[place]kernel.CallID{}
	for f := range in.Root.Tree() {
		if call := in.Call(f.Call); call != nil && call.Nested {
			calls[place{uint64(f.Strand), int(f.Node)}] = call.ID
		}
	}
	link := func(strand uint64, waits []api.Wait) {
		for i, wait := range waits {
			if call, isSubflow := calls[place{strand, wait.Node}]; isSubflow && wait.For == api.ForPartner {
				waits[i].Instance = r.calledInstance(ctx, in.ID, call)
			}
		}
	}
	link(0, view.Waits)
	for _, handler := range view.Handlers {
		link(handler.Number, handler.Waits)
	}
}
