package catalog

import (
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/store"
)

// MoveTarget returns the version that an instance is to move to, or for zero the default, and a snapshot that has it.
func (c *Catalog) MoveTarget(process string, number int) (*Snapshot, *Version, error) {
	v, err := c.Version(c.LastingName(process), number)
	if err != nil {
		return nil, nil, err
	}
	s := c.Current()
	if !s.Has(process, v.Number) {
		return nil, nil, errkind.NotFound.Errorf("version %d of process %q has just been removed", v.Number, process)
	}
	return s, v, nil
}

// GuardMove makes a batch that moves an instance to a version conflict with the removal of that version, whichever of
// the two commits first. The active version cannot be removed without an earlier change of the catalog.
func (s *Snapshot) GuardMove(b *store.Batch, v *Version) {
	s.Guard(b)
	if !s.isActive(v) {
		b.Put(records.Settings, v.startedKey(), nil)
	}
}

// FindLeft makes sure that the current snapshot has the versions that an instance has left, if the store has them.
func (c *Catalog) FindLeft(head kernel.Head) error {
	for _, left := range head.Moves {
		if !c.Current().Has(head.Process, left.Version) {
			return c.Refresh(c.lifetime)
		}
	}
	return nil
}

// Left returns a version that an instance has left, after FindLeft. It is Lost if the store lacks it.
func (c *Catalog) Left(process string, number int) *Version {
	if v := c.Current().Version(process, number); v != nil {
		return v
	}
	return Lost(process, number)
}

// OfEvent returns the version that describes an event of an instance, which is on the current version now.
func (c *Catalog) OfEvent(current *Version, head kernel.Head, event uint64) *Version {
	if number := head.VersionOf(event); number != current.Number {
		return c.Left(head.Process, number)
	}
	return current
}
