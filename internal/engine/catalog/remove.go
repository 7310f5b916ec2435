package catalog

import (
	"context"
	"fmt"

	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/store"
)

// Remove deletes a version that starts no instances, has none, and is no sub-process of another version.
func (c *Catalog) Remove(ctx context.Context, name string, number int) error {
	return c.change(ctx, func(next *edit) error {
		v, err := c.Version(name, number)
		if err != nil {
			return err
		}
		process := v.Name
		if err := next.from.checkSeen(ctx, process); err != nil {
			return err
		}
		if next.from.isActive(v) {
			return errkind.State.Errorf("version %d of %s is the one that starts instances; retire the process first", v.Number, name)
		}
		if err := c.checkUnpinned(ctx, next.from, v); err != nil {
			return err
		}
		if err := c.checkUnused(ctx, &next.batch, v); err != nil {
			return err
		}
		next.batch.Delete(records.Deployments, v.record.key())
		for _, timer := range v.StartTimers() {
			next.batch.Delete(records.Settings, v.scheduleKey(timer))
		}
		deleteSummary(&next.batch, v.record.key())
		next.entries = withoutEntry(next.entries, next.from.entry(process, v.Number))
		next.register.Last[process] = max(next.register.Last[process], v.Number)
		if len(next.from.versions[process]) == 1 {
			next.setRetired(process, false)
		}
		return nil
	})
}

func (c *Catalog) checkUnpinned(ctx context.Context, s *Snapshot, v *Version) error {
	child := s.entry(v.Name, v.Number)
	if child == nil { // Another node has just deployed it, and the edit will be repeated.
		return nil
	}
	parent, err := s.parentPinning(child, func(other *entry) (bool, error) {
		instance, err := c.newestInstance(ctx, other.name, other.number)
		return s.isActiveEntry(other) || instance != "", err
	})
	if err != nil || parent == nil {
		return err
	}
	return errkind.State.Errorf("version %d of %s calls version %d of %s as a sub-process; remove that parent first",
		parent.number, parent.name, v.Number, v.Name)
}

// checkUnused fails if a version has instances, and makes a batch fail if one starts afterwards.
func (c *Catalog) checkUnused(ctx context.Context, b *store.Batch, v *Version) error {
	started, err := c.records.Get(ctx, records.Settings, v.startedKey())
	if err != nil {
		return err
	}
	b.Expect(records.Settings, started.Key, started.Revision)
	b.Delete(records.Settings, started.Key)
	instance, err := c.newestInstance(ctx, v.Name, v.Number)
	if err != nil || instance == "" {
		return err
	}
	return errkind.State.Errorf("version %d of %s still has instances, such as %s; they must end and be deleted first", v.Number, v.DisplayName(), instance)
}

// newestInstance returns the id and the state of the newest instance of a version, or nothing. An instance that has moved
// to another version counts for as long as its history or one of its calls needs this one.
func (c *Catalog) newestInstance(ctx context.Context, process string, number int) (described string, err error) {
	err = c.records.Each(ctx, kernel.Heads, store.Range{Reverse: true}, func(record store.Record) (bool, error) {
		var head kernel.Head
		err := codec.Decode(record.Value, &head)
		if err == nil && head.Process == process && head.Version == number {
			described = fmt.Sprintf("%s (%s)", ident.FromKey(record.Key), head.State())
		} else if err == nil && head.Process == process && head.HasLeft(number) {
			described = fmt.Sprintf("%s (moved to version %d, with history from this one)", ident.FromKey(record.Key), head.Version)
		}
		return described == "", err
	})
	return described, err
}

// startedKey names the record, among the settings, that is rewritten whenever a call starts the version although it is
// not the default one. Removing the version expects it unchanged.
func (v *Version) startedKey() string { return "started\x00" + v.record.key() }

// GuardStart makes a batch that starts an instance of a version conflict with a change of the catalog.
func (s *Snapshot) GuardStart(b *store.Batch, v *Version) {
	s.Guard(b)
	if !v.is(s.Default(v.Name)) {
		b.Put(records.Settings, v.startedKey(), nil)
	}
}
