package bpeltest

import (
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun/internal/tool/explore"
	"github.com/bpelrun/bpelrun/internal/tool/memstore"
	"github.com/bpelrun/bpelrun/internal/tool/scenario"
	"github.com/bpelrun/bpelrun/store"
)

// upgradePoints is the most points within steps at which an upgrade is tried, as by default in "bpelrun explore".
const upgradePoints = 1000

// PlayScenario plays a scenario file as "bpelrun run" does. If the scenario fails, so does the test, with the trace.
func PlayScenario(t testing.TB, file string) {
	t.Helper()
	s := loadScenario(t, file)
	for _, mode := range s.Conflicts.Modes() {
		memory := memstore.New()
		result, err := s.Play(t.Context(), scenario.Options{Conflicts: mode, Store: func() (store.Store, error) { return memory, nil }})
		if err != nil {
			t.Fatalf("%v", err)
		}
		if len(result.Failures) > 0 {
			t.Errorf("%s (conflicts: %s)\n%s", strings.Join(result.Failures, "\n"), mode, result.Trace)
		}
	}
}

// ExploreScenario plays a scenario file in a number of orders, and with its upgrades at many points, as
// "bpelrun explore" does. Each finding fails the test, with its trace and its seed. BPELTEST_SEED works as for [Explore].
func ExploreScenario(t testing.TB, file string, orders int) {
	t.Helper()
	s := loadScenario(t, file)
	options := explore.Options{Points: upgradePoints}
	options.First, options.Orders = seeds(t, orders)
	findings, err := explore.Explore(t.Context(), s, options)
	if err != nil {
		t.Fatalf("%v", err)
	}
	rehearsals, err := explore.Rehearse(t.Context(), s, options)
	if err != nil {
		t.Fatalf("%v", err)
	}
	for _, rehearsal := range rehearsals {
		findings = append(findings, rehearsal.Findings()...)
	}
	for _, f := range findings {
		circumstances := "conflicts: " + string(f.Conflicts)
		if f.Kind == explore.Move {
			circumstances += ", upgrade at " + f.UpgradeAt.String()
		}
		t.Errorf("%s: %s\n%s\nthis happened with seed %d (%s); %s", f.Kind, f.Message, f.Trace, f.Seed, circumstances, howToRepeat(t, f.Seed))
	}
}

func loadScenario(t testing.TB, file string) *scenario.Scenario {
	t.Helper()
	s, err := scenario.Load(file)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return s
}
