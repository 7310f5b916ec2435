package bolt

import (
	"bytes"
	"context"

	"go.etcd.io/bbolt"

	"github.com/bpelrun/bpelrun/store"
)

// view calls read with a table's bucket, which may be nil. The caller holds f.mu.
func (f *file) view(table store.Table, read func(*bbolt.Bucket) error) error {
	if f.db == nil {
		if len(f.commits) == 0 { // Only the writer may open the file again, and any commit makes it try.
			select {
			case f.commits <- &commit{batch: &store.Batch{}, done: make(chan struct{})}:
			default:
			}
		}
		return f.broken
	}
	return catchDamage(func() error {
		return f.db.View(func(tx *bbolt.Tx) error { return read(tx.Bucket([]byte(table))) })
	})
}

func (f *file) Get(_ context.Context, table store.Table, key string) (store.Record, error) {
	f.mu.RLock()
	defer f.mu.RUnlock()
	if c, found := f.recent.get(table, key); found {
		return c.record(), nil
	}
	record := store.Record{Key: key}
	err := f.view(table, func(bucket *bbolt.Bucket) error {
		if bucket == nil {
			return nil
		}
		revision, value, err := splitRecord(bucket.Get([]byte(key)))
		record.Revision = revision
		record.Value = bytes.Clone(value)
		f.noteTouched(bucket.Tx(), len(value))
		return err
	})
	return record, err
}

func (c change) record() store.Record {
	return store.Record{Key: c.key, Value: []byte(c.value), Revision: c.revision}
}

func (f *file) Agenda(ctx context.Context, after store.Wakeup, limit int) ([]store.Wakeup, error) {
	records, err := f.Scan(ctx, agenda, store.Range{After: wakeupKey(after), Limit: limit})
	wakeups := make([]store.Wakeup, len(records))
	for i, record := range records {
		wakeups[i] = parseWakeup([]byte(record.Key))
	}
	return wakeups, err
}
