package catalog

import (
	"context"
	"errors"
	"maps"

	"github.com/bpelrun/bpelrun/bpel"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/store"
)

// edit is a change of the catalog in the making.
type edit struct {
	from     *Snapshot
	entries  []*entry
	register register
	batch    store.Batch
	warnings []bpel.Diagnostic
}

func newEdit(from *Snapshot) *edit {
	next := &edit{from: from, entries: from.entries()}
	next.register = register{Retired: map[string]bool{}, Last: map[string]int{}, RollBacks: map[string]rollBack{}}
	if from.register.hasSummaries() || len(from.versions) == 0 {
		next.register.SummarizedBy = thisBuild()
	}
	maps.Copy(next.register.RollBacks, from.register.RollBacks)
	maps.Copy(next.register.Retired, from.register.Retired)
	maps.Copy(next.register.Last, from.register.Last)
	return next
}

func (e *edit) setRetired(process string, retired bool) {
	if retired {
		e.register.Retired[process] = true
	} else {
		delete(e.register.Retired, process)
	}
}

func (e *edit) changesNothing() bool {
	sameRetired := maps.Equal(e.register.Retired, e.from.register.Retired)
	sameDefaults := maps.Equal(e.register.RollBacks, e.from.register.RollBacks)
	return e.batch.Empty() && sameRetired && sameDefaults
}

// change lets plan edit the catalog, and again if somebody else has changed it meanwhile.
func (c *Catalog) change(ctx context.Context, plan func(*edit) error) error {
	c.editing.Lock()
	defer c.editing.Unlock()
	for {
		if err := c.Refresh(ctx); err != nil {
			return err
		}
		next := newEdit(c.Current())
		if err := plan(next); err != nil || next.changesNothing() {
			return err
		}
		if err := c.commit(ctx, next); !errors.Is(err, store.ErrConflict) {
			// Even a commit that failed may have happened. If this fails too, the next new instance finds out.
			_ = c.Refresh(ctx)
			return err
		}
	}
}

func (c *Catalog) commit(ctx context.Context, next *edit) error {
	after, err := newSnapshot(next.entries, next.register, 0, c.config.Now())
	if err != nil {
		return err
	}
	if err := c.reschedule(ctx, next, after); err != nil {
		return err
	}
	next.from.Guard(&next.batch)
	next.batch.Put(records.Settings, registerKey, codec.Encode(next.register))
	c.config.Announce(&next.batch)
	revision, err := c.records.Commit(ctx, &next.batch)
	for _, w := range next.batch.Added { // Even a commit that failed may have happened.
		c.config.WakeBy(w.At)
	}
	if err == nil {
		after.revision = revision
		c.current.CompareAndSwap(next.from, after)
	}
	return err
}

// SetRetired stops a process from starting instances, or lets it again. Those that run go on.
func (c *Catalog) SetRetired(ctx context.Context, name string, retired bool) error {
	return c.change(ctx, func(next *edit) error {
		identities, err := next.from.Resolve(name)
		if err != nil {
			return err
		}
		next.setRetired(identities[0], retired)
		return next.from.checkSeen(ctx, identities[0])
	})
}
