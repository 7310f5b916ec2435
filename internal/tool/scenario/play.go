package scenario

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/tool/coverage"
	"github.com/bpelrun/bpelrun/store"
	"github.com/bpelrun/bpelrun/store/bolt"
)

// Options vary how a scenario is played.
type Options struct {
	// Seed chooses the order of things that could happen in any. Zero is the engine's own order.
	Seed uint64
	// Guide, unless it is nil, makes the choices in place of Seed.
	Guide Guide
	// Order, unless it is nil, makes the choices in place of Seed, and fails the play if it does not fit.
	Order *Order
	// EveryTask gives the Guide a choice even where one task is known to be independent of the others.
	EveryTask bool
	// Faults are those that a Guide or an Order may bring about.
	Faults Faults
	// RestartEverywhere restarts the engine after every step.
	RestartEverywhere bool
	// Store opens an empty store, and after each restart the same one again. The default is a temporary bolt file.
	// It serves one mode only, so a scenario that asks for both also needs Conflicts.
	Store func() (store.Store, error)
	// Conflicts replaces the scenario's own mode.
	Conflicts Conflicts
	// Hazards asks for Result.Hazards.
	Hazards bool
	// Outage makes the store fail, and asks for Result.Aftermath.
	Outage *Outage
	// UpgradeAt, unless it is zero, takes one of the scenario's upgrades from its place to that point.
	UpgradeAt Point
	// Survey asks for Result.Survey, and lets the scenario go on after a step has failed. It serves one mode only.
	Survey bool
	// Coverage, unless it is nil, is told what is deployed and what the instances reach.
	Coverage *coverage.Tally
}

// Result is what a scenario did. It has passed if there are no Failures.
type Result struct {
	// Trace is the same for the same scenario and options.
	Trace string
	// Failures are those of the first step that failed. Each begins with file:line:col.
	Failures []string
	// Restless means that one of the Failures is a process that never waits.
	Restless bool
	// Faults has the local name of each fault that was thrown, whether or not it was caught, and the first word of the
	// cause of each incident.
	Faults []string
	// Hazards are what no expectation objects to, but is likely a mistake.
	Hazards   []Hazard
	Aftermath *Aftermath
	// Injected describes each of Options.Faults that has happened.
	Injected []string
	// Outcome is how the scenario has ended, a fact in each line. It is only set for a play with a Guide.
	Outcome []string
	// Upgrade is how the upgrade went that Options.UpgradeAt names. It is zero if both modes were played.
	Upgrade UpgradeReport
	Survey  []SurveyedStep
}

var failurePlace = regexp.MustCompile(`^.*?:\d+:\d+`)

// PlaceOf returns the file:line:col with which one of Result.Failures begins.
func PlaceOf(failure string) string { return failurePlace.FindString(failure) }

// Modes returns the modes that c stands for.
func (c Conflicts) Modes() []Conflicts {
	if c == Both {
		return []Conflicts{Standard, Strict}
	}
	return []Conflicts{c}
}

// Play plays the scenario. An error means that it could not be played, as when a process does not compile.
func (s *Scenario) Play(ctx context.Context, o Options) (*Result, error) {
	modes := cmp.Or(o.Conflicts, s.Conflicts).Modes()
	if len(modes) == 1 {
		return s.playIn(ctx, modes[0], o)
	}
	if o.Store != nil {
		return nil, fmt.Errorf("%s: each mode needs a store of its own; set Options.Conflicts to each of Conflicts.Modes() in turn", s.File)
	}
	var all Result
	var traces []string
	for _, mode := range modes {
		result, err := s.playIn(ctx, mode, o)
		if err != nil {
			return nil, err
		}
		traces = append(traces, "conflicts: "+string(mode)+"\n"+result.Trace)
		for _, failure := range result.Failures {
			all.Failures = append(all.Failures, failure+" (conflicts: "+string(mode)+")")
		}
		all.Restless = all.Restless || result.Restless
		all.Injected = slices.Concat(all.Injected, result.Injected)
		all.Faults = slices.Concat(all.Faults, result.Faults)
		all.Hazards = slices.Concat(all.Hazards, result.Hazards)
	}
	all.Trace = strings.Join(traces, "\n")
	return &all, nil
}

func (s *Scenario) playIn(ctx context.Context, mode Conflicts, o Options) (*Result, error) {
	if o.Store == nil {
		folder, err := os.MkdirTemp("", "bpelrun-scenario-")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(folder)
		o.Store = func() (store.Store, error) { return bolt.Open(filepath.Join(folder, "bpelrun.db")) }
	}
	return newPlayer(ctx, s, mode, o).play()
}

// biases are the chances that a choice is left to luck. Some mistakes need one odd choice after a long run of
// usual ones, and others need many.
var biases = [...]float64{0.02, 0.3, 1, 0.1, 0.6}

// Chooser returns a seed's order, or nil for the engine's own.
func Chooser(seed uint64) func(n int) int {
	if seed == 0 {
		return nil
	}
	random := rand.New(rand.NewPCG(seed, 0))
	bias := biases[seed%uint64(len(biases))]
	return func(n int) int {
		if random.Float64() < bias {
			return random.IntN(n)
		}
		return 0
	}
}
