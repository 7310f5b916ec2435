package webhooks

import (
	"context"
	"errors"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/store"
)

const (
	leaseTime = 30 * time.Second
	// leaseForRound is what must be left of a lease when a round begins.
	leaseForRound = roundTime + attemptTimeout + 3*time.Second
)

// lease says which cluster node sends the events of a webhook. It only saves repeats: if two nodes send at once,
// nothing is lost.
type lease struct {
	Node  store.Node     `cbor:"1,keyasint"`
	Until kernel.Instant `cbor:"2,keyasint"`
}

func leaseKey(name string) string { return name + afterName + "lease" }

// holdLease takes or renews the webhook's lease, and tells whether this engine may make a round.
func (s *sender) holdLease(ctx context.Context) (bool, error) {
	d := s.dispatcher
	if d.Node == 0 || time.Until(s.leasedUntil) > leaseForRound {
		return true, nil
	}
	record, err := d.Records.Get(ctx, records.WebhookSenders, leaseKey(s.name))
	if err != nil {
		return false, err
	}
	var held lease
	_ = codec.Decode(record.Value, &held) // An absent or damaged lease is nobody's.
	if held.Node != d.Node && held.Until.Time().After(time.Now()) {
		if isAlive, err := d.Alive(held.Node); isAlive || err != nil {
			return false, err
		}
	}
	until := time.Now().Add(leaseTime)
	var b store.Batch
	b.Expect(records.WebhookSenders, leaseKey(s.name), record.Revision)
	b.Put(records.WebhookSenders, leaseKey(s.name), codec.Encode(lease{Node: d.Node, Until: kernel.At(until)}))
	_, err = d.Records.Commit(ctx, &b)
	if errors.Is(err, store.ErrConflict) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	s.leasedUntil = until
	return true, nil
}
