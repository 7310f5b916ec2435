package engine

import (
	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/engine/instances"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/store"
)

// prepare gets a transaction what it needs before its first step: memory, and the instance as the store has it.
func (tx *Transaction) prepare() error {
	e := tx.engine
	tx.suspectWakeups()
	if tx.in != nil && !tx.mayBeStale() && tx.reserveLoaded() {
		return tx.beginWatch()
	}
	head, err := e.Loader.HeadToLoad(e.ctx, tx.id, tx.revisionInMemory())
	if err != nil {
		return err
	}
	tx.readHead = true
	switch {
	case tx.in == nil:
	case tx.in.Revision != head.Revision:
		e.cluster.noteConflict()
	case tx.reserveLoaded():
		return tx.beginWatch()
	}
	tx.unload() // An instance that waits for memory must take none.
	if tx.breakdown != nil && tx.breakdown.revision != head.Revision {
		tx.breakdown = nil // Another node has got further.
	}
	tx.watch.revision = head.Revision
	if err := tx.reserve(&head); err != nil {
		return err
	}
	if head.Quarantine != nil || tx.breakdown != nil {
		return tx.loadSalvaged(head)
	}
	return tx.load(head)
}

// revisionInMemory is zero if the instance is not in memory.
func (tx *Transaction) revisionInMemory() store.Revision {
	if tx.in == nil {
		return 0
	}
	return tx.in.Revision
}

// mayBeStale tells whether to check an instance in memory before steps are wasted on it.
func (tx *Transaction) mayBeStale() bool {
	return tx.in.Revision != 0 && tx.engine.cluster.isContended()
}

func (tx *Transaction) load(head instances.Head) error {
	e := tx.engine
	tx.watch.heavy = head.Memory > heavyMemory
	if err := tx.beginWatch(); err != nil {
		return err
	}
	in, marked, err := e.Loader.Whole(e.ctx, head)
	hasNothingLeftToDo := head.Status != kernel.Running && !head.Busy && head.Wake == 0
	switch {
	case records.IsBad(err) && hasNothingLeftToDo: // It needs no operator.
		return tx.loadSalvaged(head)
	case records.IsBad(err):
		return &breakdown{"it cannot be loaded: " + err.Error(), head.Revision}
	case err != nil:
		return err
	}
	if head.Memory == 0 { // Only now is its size known.
		tx.reserved.Shrink(in.Memory)
		if err := tx.reserveMore(in.Memory - instances.PresumedMemory); err != nil {
			return err
		}
	}
	tx.useLoaded(in, head.Deployed)
	if marked {
		tx.suspicion = max(tx.suspicion, suspected)
	}
	return tx.beginWatch()
}

func (tx *Transaction) loadSalvaged(head instances.Head) error {
	tx.salvaging = true
	in, err := tx.engine.Loader.Salvage(tx.engine.ctx, head)
	if err == nil {
		tx.useLoaded(in, head.Deployed)
	}
	return err
}

// useLoaded makes an instance that has just been read the one in memory.
func (tx *Transaction) useLoaded(in *kernel.Instance, v *catalog.Version) {
	in.ClusterNode = tx.engine.cluster.node()
	tx.in = in
	tx.version = v
	tx.callsBehindPosts = nil
	tx.mayHaveRemoteCallers = true
	tx.abandonOutdatedCalls()
	if in.Leased() && in.Runnable() > 0 {
		tx.yielded = true // It has done so on another node.
	}
}
