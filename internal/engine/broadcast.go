package engine

import (
	"errors"

	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/internal/lang/host"
)

const listenersAtOnce = 256

// broadcast gives a signal to one instance after the other. Each that takes it stores a receipt, so that it does not hear
// it twice if the post is sent again.
type broadcast struct {
	engine *Engine
	order  kernel.Order
	sender ident.ID
	post   string // the id of the post that carries it
	done   func(error)

	page []string // of the instances that are still to be told
	last string
}

func (b *broadcast) nextPage() {
	e := b.engine
	page, err := e.Records.Index.Holders(e.ctx, b.order.Key, b.last, listenersAtOnce)
	if err != nil || len(page) == 0 {
		b.done(err)
		return
	}
	b.page = page
	b.next()
}

func (b *broadcast) next() {
	for len(b.page) > 0 {
		b.last = b.page[0]
		b.page = b.page[1:]
		listener := ident.FromKey(b.last)
		once := idempotency{key: records.InternalKey(b.post + "/" + listener.String())}
		_, hasHeard, err := once.find(b.engine)
		if err != nil {
			b.done(err)
			return
		}
		if !hasHeard && listener != b.sender {
			b.tell(listener, once)
			return
		}
	}
	b.nextPage()
}

func (b *broadcast) tell(listener ident.ID, once idempotency) {
	apply := func(tx *Transaction) kernel.Turn {
		program, hasTokens := tx.version.Program.(host.Signaller)
		if !hasTokens || tx.in.Status != kernel.Running {
			return kernel.Turn{}
		}
		frame, notAwaited := program.Signal(tx.in, host.Signal{Transition: b.order.Signal, Call: b.order.EscalatesTo})
		if notAwaited == nil {
			once.use(&tx.batch, Receipt{Message: b.engine.newID(), Instance: listener})
		}
		return kernel.Turn{Frame: frame}
	}
	b.engine.submit(listener, &input{apply: apply, once: true, done: b.told})
}

func (b *broadcast) told(err error) {
	cannotListen := errors.Is(err, errkind.NotFound) || errors.As(err, &inQuarantine{})
	if err != nil && !cannotListen {
		b.done(err)
		return
	}
	b.engine.spawn(b.next)
}
