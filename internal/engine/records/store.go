// Package records is the store as the parts of the engine use it: its tables, and reads that go on past a bad record.
package records

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/bpelrun/bpelrun/correlation"
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/internal/report/telemetry"
	"github.com/bpelrun/bpelrun/store"
)

// Store wraps a store.Store. Its reads do not fail over a damaged record. Such a record comes without its value, so only
// the code that decodes it meets an error, for which IsBad is true.
type Store struct {
	// Index finds the instances that hold a correlation key.
	Index correlation.Index
	Log   *slog.Logger

	inner   store.Store
	metrics *telemetry.Metrics
	health  health
	// upgradeEnds is the time up to which cluster nodes of the first format are reckoned with; see planRepair.
	upgradeEnds time.Time
}

// Open checks the format of a store, and brings it to the current one. Metrics may be nil.
func Open(ctx context.Context, s store.Store, log *slog.Logger, metrics *telemetry.Metrics) (*Store, error) {
	opened := &Store{Index: correlation.Index{Store: s}, Log: log, inner: s, metrics: metrics}
	if err := opened.planRepair(ctx); err != nil {
		return nil, err
	}
	if err := checkFormat(ctx, s); err != nil {
		return nil, err
	}
	if err := opened.buildTaskIndex(ctx); err != nil {
		return nil, err
	}
	return opened, nil
}

func unlessDamage(err error) error {
	if errors.Is(err, store.ErrDamaged) {
		return nil
	}
	return err
}

// IsBad tells an error that is about one record, and will not pass, from a failure of the store.
func IsBad(err error) bool {
	return errors.Is(err, codec.ErrUnreadable) || errors.Is(err, store.ErrDamaged)
}

// Get returns a record. Its revision is zero if there is none.
func (s *Store) Get(ctx context.Context, table store.Table, key string) (store.Record, error) {
	record, err := s.inner.Get(ctx, table, key)
	return record, unlessDamage(err)
}

// Scan returns the records of a range.
func (s *Store) Scan(ctx context.Context, table store.Table, r store.Range) ([]store.Record, error) {
	found, err := s.inner.Scan(ctx, table, r)
	return found, unlessDamage(err)
}

// rescanner is a store that can spare itself the copying of records that an earlier scan has returned.
type rescanner interface {
	ScanAgain(ctx context.Context, table store.Table, prefix string, earlier []store.Record) ([]store.Record, error)
}

// ScanAgain returns the records with a prefix. One that has not changed since an earlier scan may come as it is in earlier, so
// without its value if the caller has dropped that.
func (s *Store) ScanAgain(ctx context.Context, table store.Table, prefix string, earlier []store.Record) ([]store.Record, error) {
	inner, canScanAgain := s.inner.(rescanner)
	if !canScanAgain {
		return s.Scan(ctx, table, store.Range{Prefix: prefix})
	}
	found, err := inner.ScanAgain(ctx, table, prefix, earlier)
	return found, unlessDamage(err)
}

// remoteStore is a store that can spare itself round trips.
type remoteStore interface {
	GetAll(ctx context.Context, table store.Table, keys []string) ([]store.Record, error)
	GetWithParts(ctx context.Context, table, partsTable store.Table, key string, known store.Revision) (store.Record, []store.Record, error)
}

// GetAll is a Get of each of several keys.
func (s *Store) GetAll(ctx context.Context, table store.Table, keys []string) (found []store.Record, err error) {
	if inner, isRemote := s.inner.(remoteStore); isRemote && len(keys) > 0 {
		return inner.GetAll(ctx, table, keys)
	}
	found = make([]store.Record, len(keys))
	for i, key := range keys {
		found[i], err = s.Get(ctx, table, key)
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

// GetWithParts is Get. If the record does not have the known revision, it may also return all records of partsTable whose keys
// begin with the key. They are nil otherwise.
func (s *Store) GetWithParts(ctx context.Context, table, partsTable store.Table, key string, known store.Revision) (store.Record, []store.Record, error) {
	if inner, isRemote := s.inner.(remoteStore); isRemote {
		return inner.GetWithParts(ctx, table, partsTable, key, known)
	}
	record, err := s.Get(ctx, table, key)
	return record, nil, err
}

// Agenda returns the next wake-ups.
func (s *Store) Agenda(ctx context.Context, after store.Wakeup, limit int) ([]store.Wakeup, error) {
	wakeups, err := s.inner.Agenda(ctx, after, limit)
	return wakeups, unlessDamage(err)
}

// Commit applies a batch, and notes how that went for the metrics and for CheckWritable.
func (s *Store) Commit(ctx context.Context, b *store.Batch) (store.Revision, error) {
	began := time.Now()
	revision, err := s.inner.Commit(ctx, b)
	s.metrics.Committed(time.Since(began), err)
	if err != nil && !errors.Is(err, store.ErrConflict) && ctx.Err() == nil {
		s.health.noteFailure(b)
	}
	return revision, err
}

// Delete deletes one record, in a commit of its own.
func (s *Store) Delete(ctx context.Context, table store.Table, key string) error {
	var b store.Batch
	b.Delete(table, key)
	_, err := s.Commit(ctx, &b)
	return err
}
