package engine

import (
	"context"
	"time"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/store"
)

// cluster is all that differs between an engine that has its store to itself, which is a singleNode, and one of several
// on a shared store, which is a clusterNode. Only the leases on an instance's work are not here: they are stored with the
// instance, so the kernel keeps them for any instance that is given a node.
type cluster interface {
	// node identifies the engine among the others. It is noNode if there are none.
	node() store.Node
	// alive tells whether another node still runs.
	alive(other store.Node) (bool, error)

	// start unpauses the engine, and begins to wake instances and to sweep. Stop follows once the engine's tasks have ended.
	start(ctx context.Context) error
	stop()
	// wakeBy makes sure that the wake-ups which are due at a time are carried out then.
	wakeBy(t time.Time)
	// suspicionOf says whether a wake-up could be that of an instance which has crashed an engine.
	suspicionOf(w store.Wakeup) suspicion

	// addNote makes a batch tell the other nodes of something.
	addNote(b *store.Batch, words ...string)
	// notify gives a notice to the callers of a request, wherever they wait.
	notify(request ident.ID, n notice)

	// verify fails with store.ErrConflict if another node has changed an instance since it was loaded.
	verify(in *kernel.Instance) error
	// noteConflict follows the discovery that an instance in memory was stale. For a while after it, isContended is true.
	noteConflict()
	isContended() bool
	// guessesKeysUnused tells whether a new instance claims its keys without reading them first; see indexForClaim. For a
	// while after noteRefusedStart it is false.
	guessesKeysUnused() bool
	noteRefusedStart()
}

// noNode is the node of an engine that has its store to itself.
const noNode store.Node = 0

func newCluster(e *Engine) cluster {
	if shared, is := e.config.Store.(store.Shared); is {
		return &clusterNode{engine: e, store: shared, id: shared.Node(), lastSeen: map[store.Node]time.Time{}}
	}
	return &singleNode{engine: e}
}
