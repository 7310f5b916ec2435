package engine

import (
	"errors"

	"github.com/bpelrun/bpelrun/internal/engine/addresses"
	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/limit/memory"
)

// originOf returns the version that has made a call in the outbox, and the node there. A move changes neither.
func (r *runner) originOf(call *kernel.Call) (*catalog.Version, kernel.Node) {
	if call.Origin == nil {
		return r.version, call.Node
	}
	return r.engine.Catalog.Left(r.version.Name, call.Origin.Version), call.Origin.Node
}

// describe returns what the process says of a call in the outbox.
func (r *runner) describe(call *kernel.Call) *outline.Call {
	v, node := r.originOf(call)
	return v.Process.Calls[node]
}

func (r *runner) isUnderWay(id kernel.CallID) bool { return r.callsUnderWay[id] != nil }

func (r *runner) noteUnderWay(id kernel.CallID, abandon func()) {
	if r.callsUnderWay == nil {
		r.callsUnderWay = map[kernel.CallID]func(){}
	}
	r.callsUnderWay[id] = abandon
}

func (r *runner) abandonCall(id kernel.CallID) {
	if abandon := r.callsUnderWay[id]; abandon != nil {
		abandon()
		delete(r.callsUnderWay, id)
	}
}

// abandonOutdatedCalls abandons, in an instance that has just been loaded, the calls that a commit of unknown outcome
// has withdrawn, or that another node has settled or taken over.
func (tx *Transaction) abandonOutdatedCalls() {
	for id := range tx.callsUnderWay {
		if call := tx.in.Call(id); call == nil || call.Pausing || tx.in.SentByOtherNode(call) {
			tx.abandonCall(id)
		}
	}
}

// sendCalls starts the calls for whose answers frames wait. One for a process of this engine stays behind the posts
// before it, since their invokes have completed and the process may rely on them having arrived.
func (tx *Transaction) sendCalls() {
	calls := append(tx.callsBehindPosts, tx.effects.Calls...)
	tx.callsBehindPosts = nil
	oldestPost := tx.in.NextPost()
	for _, call := range calls {
		switch {
		case tx.in.Call(call.ID) == nil:
		case oldestPost != nil && oldestPost.ID < call.ID && addresses.IsLocal(call.Address):
			tx.callsBehindPosts = append(tx.callsBehindPosts, call)
		case !tx.isUnderWay(call.ID):
			a := tx.newAttempt(call)
			tx.noteUnderWay(call.ID, a.abandon)
			tx.startOnStrand(tx.in.Frame(call.Frame).Strand, a)
		}
	}
}

// concludeCall gives the instance the outcome of a call. The call stops being under way as soon as that is known to
// the runner, so that if the commit fails it is sent again.
func (r *runner) concludeCall(id kernel.CallID, reserved memory.Reservation, settle func(*Transaction, *kernel.Call) kernel.Turn) {
	applied := false
	r.engine.submit(r.id, &input{
		apply: func(tx *Transaction) kernel.Turn {
			applied = true
			delete(tx.callsUnderWay, id)
			if call := tx.in.Call(id); call != nil && !call.Pausing {
				return settle(tx, call)
			}
			return kernel.Turn{}
		},
		done: func(err error) {
			reserved.Release()
			if !applied && !errors.Is(err, errkind.Closed) {
				delete(r.callsUnderWay, id)
			}
		},
	})
}

// outgoing is a call of the outbox that is about to be sent. A large one is not kept: it is read from the store again
// once there is memory for it, so that any number of them can wait.
type outgoing struct {
	id        kernel.CallID
	footprint int
	small     *kernel.Call // It is nil for a large one,
	key       string       // which has the key of its record instead.
}

func (tx *Transaction) outgoing(call *kernel.Call) outgoing {
	o := outgoing{id: call.ID, footprint: call.Footprint()}
	if tx.engine.Memory.Calls.IsSmall(o.footprint) {
		o.small = new(*call)
	} else {
		o.key = kernel.CallKey(tx.id, call.ID)
	}
	return o
}

// read returns the call with its body. It fails if the call has left the outbox.
func (o outgoing) read(e *Engine) (*kernel.Call, error) {
	if o.small != nil {
		return o.small, nil
	}
	record, err := e.Records.Get(e.ctx, kernel.Parts, o.key)
	if err != nil {
		return nil, err
	}
	call := &kernel.Call{ID: o.id}
	return call, codec.Decode(record.Value, call)
}
