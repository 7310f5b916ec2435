// Package explore plays a scenario under many seeded orders or under all, and with its upgrades at many points. It collects what
// goes wrong in any of them.
package explore

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/bpelrun/bpelrun/internal/tool/memstore"
	"github.com/bpelrun/bpelrun/internal/tool/scenario"
	"github.com/bpelrun/bpelrun/store"
)

// Options say which orders are tried: those of the seeds from First on. Seed 0 is the engine's own order.
type Options struct {
	First  uint64
	Orders int
	// Points is the most points within steps at which Rehearse tries an upgrade. It always tries those between steps.
	Points int
}

// Check fails if the options name no seeds, or seeds that do not exist.
func (o Options) Check() error {
	if o.Orders < 1 {
		return fmt.Errorf("the number of orders must be at least 1, not %d", o.Orders)
	}
	if o.Points < 0 {
		return fmt.Errorf("the number of points cannot be negative, as %d is", o.Points)
	}
	if uint64(o.Orders-1) > math.MaxUint64-o.First {
		return fmt.Errorf("there are no %d seeds from %d on", o.Orders, o.First)
	}
	return nil
}

// Explore tries every order in each of the scenario's modes, on all cores. The findings depend only on the scenario
// and the options, and their absence proves nothing about other orders.
func Explore(ctx context.Context, s *scenario.Scenario, o Options) ([]Finding, error) {
	return WithFaults(ctx, s, o, scenario.Faults{})
}

// WithFaults is Explore that plays each order with faults too.
func WithFaults(ctx context.Context, s *scenario.Scenario, o Options, faults scenario.Faults) ([]Finding, error) {
	if err := cmp.Or(o.Check(), faults.Check()); err != nil {
		return nil, err
	}
	var mu sync.Mutex
	found := findings{}
	add := func(example Finding, result *scenario.Result) {
		mu.Lock()
		defer mu.Unlock()
		found.addExample(example, result)
	}
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, mode := range s.Conflicts.Modes() {
		for i := 0; i < o.Orders && running.Err() == nil; i++ {
			seed := o.First + uint64(i)
			group.Go(func() error {
				if len(faults.Kinds) > 0 {
					return playWithFaults(running, s, seed, mode, faults, add)
				}
				result, err := playInMemory(running, s, scenario.Options{Seed: seed, Conflicts: mode})
				if err == nil {
					add(Finding{Seed: seed, Conflicts: mode}, result)
				}
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return found.sorted(), ctx.Err()
}

// playInMemory plays a scenario on a store of its own, and asks for its hazards.
func playInMemory(ctx context.Context, s *scenario.Scenario, o scenario.Options) (*scenario.Result, error) {
	memory := memstore.New()
	o.Store = func() (store.Store, error) { return memory, nil }
	o.Hazards = true
	return s.Play(ctx, o)
}
