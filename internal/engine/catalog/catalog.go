// Package catalog keeps the deployed versions of all processes: it compiles and stores them, finds their endpoints, and
// reads a message by the schema of each.
package catalog

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/lang/source"
	"github.com/bpelrun/bpelrun/store"
)

// Conflicts chooses the rules by which receives conflict. If it is empty, each process gets those that it prefers.
type Conflicts string

// The values of Conflicts.
const (
	Standard Conflicts = "standard"
	Strict   Conflicts = "strict"
)

// Config is a catalog's settings.
type Config struct {
	Records *records.Store
	Now     func() time.Time

	// Conflicts, Pedantic and CreateTargets apply to what is deployed from now on.
	Conflicts               Conflicts
	Pedantic, CreateTargets bool
	// Settings are given to every program, with the Addresses of its version.
	Settings  host.Settings
	Addresses func(*Version) host.Addresses
	// Processes are the settings of single processes, by their names.
	Processes map[string]ProcessSettings
	// Bundles may be nil.
	Bundles *source.Bundles

	// Shared means that other engines change the catalog too.
	Shared bool
	// Announce makes a batch that changes the catalog tell them.
	Announce func(*store.Batch)
	// WakeBy is told the time of each wake-up that a change has stored for a start timer.
	WakeBy func(time.Time)
}

// Catalog is safe for concurrent use.
type Catalog struct {
	config  Config
	records *records.Store
	// lifetime is the context of the reads that no caller asks for.
	lifetime context.Context

	current             atomic.Pointer[Snapshot]
	editing, refreshing sync.Mutex
}

// New returns a catalog that must be opened before any other use.
func New(lifetime context.Context, config Config) *Catalog {
	return &Catalog{config: config, records: config.Records, lifetime: lifetime}
}

// Current returns what was deployed when the catalog last looked.
func (c *Catalog) Current() *Snapshot {
	for {
		s := c.current.Load()
		if s == nil || s.nextValid.IsZero() {
			return s
		}
		now := c.config.Now()
		if now.Before(s.nextValid) {
			return s
		}
		c.current.CompareAndSwap(s, s.at(now))
	}
}

// CatchUp is Current for when the catalog is shown, or something is said not to be in it. It first looks for what other
// engines have deployed.
func (c *Catalog) CatchUp() *Snapshot {
	if c.config.Shared {
		_ = c.Refresh(c.lifetime) // Without the store, the last snapshot is the best there is.
	}
	return c.Current()
}

// Refresh makes the catalog that of the store.
func (c *Catalog) Refresh(ctx context.Context) error {
	if _, changed, err := c.readRegister(ctx); !changed {
		return err
	}
	c.refreshing.Lock()
	defer c.refreshing.Unlock()
	record, changed, err := c.readRegister(ctx)
	if !changed {
		return err
	}
	var r register
	if record.Revision != 0 {
		if err := codec.Decode(record.Value, &r); err != nil {
			return err
		}
	}
	entries, err := c.readEntries(ctx, r)
	if err != nil {
		return err
	}
	s, err := newSnapshot(entries, r, record.Revision, c.config.Now())
	if err != nil {
		return err
	}
	c.current.Store(s)
	return nil
}

func (c *Catalog) readRegister(ctx context.Context) (record store.Record, changed bool, err error) {
	record, err = c.records.Get(ctx, records.Settings, registerKey)
	known := c.Current()
	return record, err == nil && (known == nil || known.revision != record.Revision), err
}
