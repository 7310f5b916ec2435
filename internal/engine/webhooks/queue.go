package webhooks

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"strings"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/store"
)

// A webhook has two queues in the table records.WebhookEvents. One has the events that have not been tried, by age. The
// other has those that have failed, by the time of their next attempt, so that they are in the way of no new one.
//
// A queue is always read from its beginning, and what is delivered is deleted. There is no cursor that a commit could
// fall behind by becoming visible late.

const afterName = "\x00"

func newQueue(name string) string   { return name + afterName + "n" }
func retryQueue(name string) string { return name + afterName + "r" }

// retryKey with an empty id comes before the keys of all events that are due at that time or later.
func retryKey(name string, due time.Time, id string) string {
	return string(binary.BigEndian.AppendUint64([]byte(retryQueue(name)), uint64(kernel.At(due)))) + id
}

// entry is an event in a queue.
type entry struct {
	ID       string         `cbor:"1,keyasint"`
	Type     string         `cbor:"2,keyasint"`
	Time     kernel.Instant `cbor:"3,keyasint"`
	Data     []byte         `cbor:"4,keyasint"` // the JSON of the Event
	Expires  kernel.Instant `cbor:"5,keyasint"`
	Failures int            `cbor:"6,keyasint,omitempty"`
}

func (e entry) hasExpired() bool { return e.Expires <= kernel.At(time.Now()) }

func decode(record store.Record) (stored entry, event Event, err error) {
	if err := codec.Decode(record.Value, &stored); err != nil {
		return stored, event, err
	}
	event = Event{ID: stored.ID, Type: stored.Type, Time: stored.Time.Time()}
	err = json.Unmarshal(stored.Data, &event)
	return stored, event, err
}

// storedNames returns the webhooks for which events wait, whether or not the engine still has them.
func (d *Dispatcher) storedNames(ctx context.Context) (names []string, err error) {
	for after := ""; ; {
		first, err := d.Records.Scan(ctx, records.WebhookEvents, store.Range{After: after, Limit: 1})
		if err != nil || len(first) == 0 {
			return names, err
		}
		name, _, _ := strings.Cut(first[0].Key, afterName)
		names = append(names, name)
		after = max(name+afterName+"\xff", first[0].Key)
	}
}
