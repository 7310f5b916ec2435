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

// withSubflow gives a frame's wait for a subflow the instance of that subflow. A wait of the whole instance has no frame.
func (r Reader) withSubflow(ctx context.Context, in instances.Copy, f *kernel.Frame, wait api.Wait) api.Wait {
	if f == nil || wait.For != api.ForPartner {
		return wait
	}
	if call := in.Call(f.Call); call != nil && call.Nested {
		wait.Instance = r.calledInstance(ctx, in.ID, call.ID)
	}
	return wait
}
