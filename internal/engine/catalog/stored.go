package catalog

import (
	"context"
	"errors"

	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/store"
)

// Every version has a record in the table Summaries, which is empty until a later version is deployed. From then on it also
// has one in Descriptions. Both are the work of a compiler, so they count only for the build that has written them. The
// first start of any other compiles all versions, and so finds out at once if one of them no longer compiles.

// readEntries returns the stored versions. It passes over an unreadable deployment, whose instances then go into quarantine.
func (c *Catalog) readEntries(ctx context.Context, r register) (entries []*entry, err error) {
	table, atOnce := records.Summaries, 10*records.UsualAtOnce
	if !r.hasSummaries() {
		table, atOnce = records.Deployments, records.LargeAtOnce
	}
	known := c.Current()
	err = c.records.Each(ctx, table, store.Range{Limit: atOnce}, func(record store.Record) (bool, error) {
		process, number := splitVersionKey(record.Key)
		if e := known.entry(process, number); e != nil {
			entries = append(entries, e)
			return true, nil
		}
		var s summary
		if r.hasSummaries() && codec.Decode(record.Value, &s) == nil {
			entries = append(entries, c.summarizedEntry(process, number, &s))
			return true, c.checkNeeds(process, number, s.needs())
		}
		v, err := c.compileStored(process, number)
		if err == nil {
			entries = append(entries, c.compiledEntry(v))
		}
		return true, unlessGone(err)
	})
	return entries, err
}

func unlessGone(err error) error {
	if errors.Is(err, errkind.NotFound) {
		return nil
	}
	return err
}

// putSummary adds to a batch what spares later starts the compiling of a version. It does nothing for one that is not
// compiled, since that was read from its summary.
func putSummary(b *store.Batch, e *entry) {
	if v := e.compiled.Load(); v != nil {
		b.Put(records.Summaries, e.key(), codec.Encode(e.withDigests()))
		b.Put(records.Descriptions, e.key(), codec.Encode(describe(v)))
	}
}

// Open reads the catalog for the first time, and stores the summaries unless this build has done so before.
func (c *Catalog) Open(ctx context.Context) error {
	if err := c.Refresh(ctx); err != nil {
		return err
	}
	s := c.Current()
	if s.register.hasSummaries() || len(s.versions) == 0 {
		return nil
	}
	if err := c.storeSummaries(ctx, s); err != nil && !errors.Is(err, store.ErrConflict) {
		return err
	}
	return c.Refresh(ctx) // After a conflict another cluster node has stored them, or else the next start will.
}

func (c *Catalog) storeSummaries(ctx context.Context, s *Snapshot) error {
	const writesAtOnce = 200
	next := newEdit(s)
	commit := func() error {
		s.Guard(&next.batch)
		_, err := c.records.Commit(ctx, &next.batch)
		next.batch = store.Batch{}
		return err
	}
	if s.register.SummarizedBy != "" { // The other build must not trust what an interruption leaves.
		next.batch.Put(records.Settings, registerKey, codec.Encode(next.register))
		if err := commit(); err != nil {
			return err
		}
		return c.Open(ctx)
	}
	for _, e := range next.entries {
		putSummary(&next.batch, e)
		if len(next.batch.Writes) >= writesAtOnce {
			if err := commit(); err != nil {
				return err
			}
		}
	}
	// An earlier release may have removed a version, and left its summary.
	err := c.records.Each(ctx, records.Summaries, store.Range{}, func(record store.Record) (bool, error) {
		if s.entry(splitVersionKey(record.Key)) == nil {
			deleteSummary(&next.batch, record.Key)
		}
		return true, nil
	})
	if err != nil {
		return err
	}
	next.register.SummarizedBy = thisBuild()
	next.batch.Put(records.Settings, registerKey, codec.Encode(next.register))
	c.config.Announce(&next.batch)
	return commit()
}

func deleteSummary(b *store.Batch, key string) {
	b.Delete(records.Summaries, key)
	b.Delete(records.Descriptions, key)
}
