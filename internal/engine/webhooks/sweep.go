package webhooks

import (
	"context"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/store"
)

const sweepEvery = time.Minute

// startSweeping needs the dispatcher's lock.
func (d *Dispatcher) startSweeping() {
	if d.isSweeping || d.ctx.Err() != nil {
		return
	}
	d.isSweeping = true
	d.running.Go(func() {
		for d.ctx.Err() == nil {
			sleep(d.ctx, sweepEvery, nil)
			if err := d.sweep(d.ctx); err != nil && d.ctx.Err() == nil {
				d.Records.Log.Error("cannot drop the expired events of webhooks", "error", err)
			}
		}
	})
}

// sweep drops the expired events that no round reaches, because their receiver is down or their webhook is gone.
func (d *Dispatcher) sweep(ctx context.Context) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	names, err := d.storedNames(ctx)
	for _, name := range names {
		for _, queue := range []string{newQueue(name), retryQueue(name)} {
			if err := d.sweepQueue(ctx, name, queue); err != nil {
				return err
			}
		}
	}
	return err
}

// sweepQueue stops at the first event that has not expired, so that it costs only what it drops.
func (d *Dispatcher) sweepQueue(ctx context.Context, name, queue string) error {
	dropped := 0
	defer func() {
		if dropped > 0 {
			d.Records.Log.Error("events of a webhook have expired, and are dropped", "webhook", name, "events", dropped)
		}
	}()
	for {
		page, err := d.Records.Scan(ctx, records.WebhookEvents, store.Range{Prefix: queue, Limit: eventsAtOnce})
		var b store.Batch
		for _, record := range page {
			var stored entry
			if codec.Decode(record.Value, &stored) == nil && !stored.hasExpired() {
				break
			}
			d.drop(&b, name, record.Key)
		}
		if err != nil || b.Empty() {
			return err
		}
		if _, err := d.Records.Commit(ctx, &b); err != nil {
			return err
		}
		dropped += len(b.Writes)
	}
}

func (d *Dispatcher) drop(b *store.Batch, name, key string) {
	d.Metrics.WebhookEvent(name, "dropped")
	b.Delete(records.WebhookEvents, key)
}
