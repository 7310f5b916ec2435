package records

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/store"
)

// The engine's own tables, each with what its keys are. The tables of instances are the kernel's.
const (
	Settings       store.Table = "settings"     // a name
	Deployments    store.Table = "deployments"  // process, a zero byte, version
	Summaries      store.Table = "summaries"    // as in Deployments
	Descriptions   store.Table = "descriptions" // as in Deployments
	Parked         store.Table = "messages"     // message id
	DeadLetters    store.Table = "dead"         // message id
	Receipts       store.Table = "receipts"     // idempotency key
	ReceiptAges    store.Table = "ages"         // message id; the value is its idempotency key
	Answers        store.Table = "answers"      // the id of a request whose caller may ask again
	WebhookEvents  store.Table = "webhooks"     // webhook, a zero byte, queue, for a retry its time, event id
	WebhookSenders store.Table = "senders"      // webhook, a zero byte, "lease" or "failure"
)

// indexTable is that of correlation.Index.
const indexTable store.Table = "keys"

// Tables are all that an engine writes.
var Tables = []store.Table{
	Settings, Deployments, Parked, DeadLetters, ReceiptAges, Receipts, Answers, indexTable,
	kernel.Heads, kernel.Parts, kernel.History, kernel.Tasks, kernel.Incidents, kernel.Claims, kernel.HeldEnvelopes, kernel.Endings,
	kernel.Notifications,
	kernel.SearchIndex, kernel.TaskIndex,
	Summaries, Descriptions,
	WebhookEvents, WebhookSenders,
}

// One record among the Settings has the version of everything that the engine stores, or Copying while a store is copied in.
const (
	FormatKey = "format"
	Copying   = "copying"
	format    = "2"
	// firstFormat has the same records, but none that is moved, stopped at a fault, cancelled or searchable. An engine that
	// knows only that format would misread such records, so opening a store raises its format.
	firstFormat = "1"
)

// ReadFormat returns the record of the format, and fails unless that is absent or one that the engine reads.
func ReadFormat(ctx context.Context, s store.Store) (store.Record, error) {
	record, err := s.Get(ctx, Settings, FormatKey)
	found := string(record.Value)
	switch {
	case err != nil || record.Revision == 0 || found == format || found == firstFormat:
		return record, err
	case found == Copying:
		return record, errors.New("a copy into this store has not finished; run 'bpelrun migrate' again")
	}
	return record, fmt.Errorf("a newer bpelrun wrote the store (format %q; this one reads %s); upgrade", found, format)
}

// checkFormat fails unless the engine reads the store, and marks it with the present format.
func checkFormat(ctx context.Context, s store.Store) error {
	record, err := ReadFormat(ctx, s)
	if err != nil || string(record.Value) == format {
		return err
	}
	var b store.Batch
	b.Expect(Settings, FormatKey, record.Revision)
	b.Put(Settings, FormatKey, []byte(format))
	_, err = s.Commit(ctx, &b)
	if errors.Is(err, store.ErrConflict) {
		return checkFormat(ctx, s)
	}
	return err
}

// OlderNodesMayRun tells whether the store is shared, and had the first format so recently that nodes of it may be left.
func (s *Store) OlderNodesMayRun() bool {
	return !s.upgradeEnds.IsZero() && time.Now().Before(s.upgradeEnds)
}
