package engine

import (
	"cmp"
	"slices"

	"github.com/bpelrun/bpelrun/correlation"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
)

// An instance adopts the messages that are parked under a key in the step in which it claims that key.

// parkedPerOpenRoute is how many parked messages are read at a time for a route that takes one of any.
const parkedPerOpenRoute = 16

// recordClaims records in the index the keys that the last step has claimed or released.
func (tx *Transaction) recordClaims() error {
	// Adopting a message can lead to further claims.
	for claims := tx.in.TakeClaims(); len(claims) > 0; claims = tx.in.TakeClaims() {
		for _, c := range claims {
			if c.Release {
				correlation.Release(&tx.batch, c.Key, tx.id.Key())
			} else if err := tx.claimAndAdopt(c); err != nil {
				return err
			}
		}
	}
	return nil
}

func (tx *Transaction) claimAndAdopt(c kernel.Claim) error {
	limit := 0
	if c.Route != nil {
		limit = parkedPerOpenRoute
	}
	for {
		// Those that the transaction has already taken are still in the store.
		parked, err := tx.indexForClaim(c.Key).Claim(tx.engine.ctx, &tx.batch, c.Key, tx.id.Key(), tx.adoptedUpTo[c.Key], limit)
		if err != nil {
			return err
		}
		for _, id := range parked {
			routeIsGone := c.Route != nil && !slices.Contains(c.Route.Frame.Routes, c.Route)
			if routeIsGone {
				return nil
			}
			if err := tx.adopt(c.Key, id); err != nil {
				return err
			}
		}
		if limit == 0 || len(parked) < limit {
			return nil
		}
	}
}

func (tx *Transaction) adopt(key correlation.Key, id string) error {
	e := tx.engine
	if tx.adopted == nil {
		tx.adopted = map[string]bool{}
		tx.adoptedUpTo = map[correlation.Key]string{}
	}
	tx.adoptedUpTo[key] = id
	if tx.adopted[id] {
		return nil
	}
	l, err := e.Records.ReadLetter(e.ctx, records.Parked, id)
	if records.IsBad(err) { // It stays until it expires.
		e.log.Warn("a parked message is unreadable", "message", ident.FromKey(id).String(), "error", err)
		return nil
	}
	if err != nil || l.Message == nil {
		return err
	}
	if len(l.Message.Keys) > 1 && tx.version.Program.Excludes(tx.in, l.Message) {
		correlation.Unpark(&tx.batch, []correlation.Key{key}, id) // It waits on under its other keys.
		return nil
	}
	tx.adopted[id] = true
	l.Take(&tx.batch)
	// Its other keys may never be claimed. The store does not show yet which of them this transaction has claimed.
	isClaimed := func(k correlation.Key) bool { return tx.adoptedUpTo[k] != "" || tx.in.Holds(k) }
	unclaimed := slices.DeleteFunc(slices.Clone(l.Message.Keys), isClaimed)
	if err := e.Records.TidyKeys(e.ctx, &tx.batch, unclaimed, tx.adopted); err != nil {
		return err
	}
	if !e.stillWanted(l.Message, tx.id) {
		return nil
	}
	return tx.receiveAdopted(l)
}

func (tx *Transaction) receiveAdopted(l records.Letter) error {
	m, misfit := tx.engine.Catalog.Current().ReadFor(l.Message, tx.version)
	if misfit != nil {
		tx.giveUp(l.Message, messageRefused(misfit))
		return nil
	}
	if m.ClusterNode != noNode {
		tx.mayHaveRemoteCallers = true
	}
	tx.in.Trace = cmp.Or(l.Trace, tx.in.Trace)
	tx.matchReply(m)
	tx.deliverLater(m)
	size := m.Footprint()
	tx.incomingBytes += size
	tx.checkSize(tx.incomingBytes)
	if tx.err != nil {
		return tx.err
	}
	return tx.grow(size)
}
