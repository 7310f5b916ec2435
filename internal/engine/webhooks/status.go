package webhooks

import (
	"context"
	"slices"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/store"
)

// MostCounted is where the count of a backlog stops.
const MostCounted = 10_000

// failure is the last one of a webhook. It is stored, so that every cluster node can show it.
type failure struct {
	At   kernel.Instant `cbor:"1,keyasint"`
	Text string         `cbor:"2,keyasint"`
}

func failureKey(name string) string { return name + afterName + "failure" }

// Status is how a webhook is doing.
type Status struct {
	Name string
	// Removed means that events wait for a webhook which this engine does not have.
	Removed     bool
	Waiting     int       // up to MostCounted
	Oldest      time.Time // of the events that were counted
	LastError   string
	LastErrorAt time.Time
}

// Statuses returns those of all webhooks, by name.
func (d *Dispatcher) Statuses(ctx context.Context) (all []Status, err error) {
	names, err := d.storedNames(ctx)
	if err != nil {
		return nil, err
	}
	isPresent := map[string]bool{}
	for _, hook := range d.Hooks() {
		isPresent[hook.Name] = true
		names = append(names, hook.Name)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		status, err := d.statusOf(ctx, name)
		if err != nil {
			return nil, err
		}
		status.Removed = !isPresent[name]
		all = append(all, status)
	}
	return all, nil
}

func (d *Dispatcher) statusOf(ctx context.Context, name string) (Status, error) {
	status := Status{Name: name}
	count := func(record store.Record) (more bool, err error) {
		var stored entry
		isReadable := codec.Decode(record.Value, &stored) == nil
		if isReadable && (status.Oldest.IsZero() || stored.Time.Time().Before(status.Oldest)) {
			status.Oldest = stored.Time.Time()
		}
		status.Waiting = min(status.Waiting+1, MostCounted)
		return status.Waiting < MostCounted, nil
	}
	for _, queue := range []string{retryQueue(name), newQueue(name)} {
		if err := d.Records.Each(ctx, records.WebhookEvents, store.Range{Prefix: queue, Limit: eventsAtOnce}, count); err != nil {
			return status, err
		}
	}
	record, err := d.Records.Get(ctx, records.WebhookSenders, failureKey(name))
	var last failure
	_ = codec.Decode(record.Value, &last) // There may be none.
	status.LastError = last.Text
	status.LastErrorAt = last.At.Time()
	return status, err
}

func (d *Dispatcher) registerGauges() {
	d.Metrics.GaugeBy("webhook", "webhook_backlog", "Events that wait for a webhook, up to 10,000.", func() map[string]float64 {
		statuses, _ := d.Statuses(d.ctx) // A store that fails shows in the other metrics.
		backlogs := map[string]float64{}
		for _, status := range statuses {
			backlogs[status.Name] = float64(status.Waiting)
		}
		return backlogs
	})
}
