package explore

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bpelrun/bpelrun/internal/tool/scenario"
)

const mistakes = "../../../testdata/mistakes/"

func tryAll(t *testing.T, file string, o AllOptions) (*scenario.Scenario, Census, []Finding) {
	t.Helper()
	s, err := scenario.Load(file)
	if err != nil {
		t.Fatal(err)
	}
	if o.States == 0 {
		o.States = 20_000
	}
	o.Time = time.Hour
	census, found, err := All(t.Context(), s, o)
	if err != nil {
		t.Fatal(err)
	}
	return s, census, found
}

// seen lists what a search has found, without the orders that show it.
func seen(census Census, found []Finding) (all []string) {
	for _, ending := range census.Endings {
		all = append(all, strings.Join(ending.facts, "\n"))
	}
	for _, f := range found {
		subject := f.Message
		if f.Kind == Expectation {
			subject = scenario.PlaceOf(f.Message)
		}
		all = append(all, string(f.Kind)+" "+subject+" "+f.Faults)
	}
	slices.Sort(all)
	return all
}

func TestPruningLosesNothingThatPlainEnumerationFinds(t *testing.T) {
	only := func(kind string) scenario.Faults { return scenario.Faults{Kinds: []string{kind}, Most: 1} }
	for _, c := range []struct {
		name   string
		faults scenario.Faults
	}{
		{name: "instances"}, {name: "flow"}, {name: "rollback"}, {name: "early"}, {name: "timer"}, {name: "mock"}, {name: "task"}, {name: "jpdl"},
		{"alone", only(scenario.RepeatFault)}, {"alone", only(scenario.RestartFault)},
	} {
		t.Run(c.name, func(t *testing.T) {
			file := "testdata/" + c.name + ".scenario.yaml"
			_, pruned, found := tryAll(t, file, AllOptions{Faults: c.faults})
			_, plain, foundPlainly := tryAll(t, file, AllOptions{Faults: c.faults, unpruned: true, States: 4000})
			t.Logf("%d states and %d outcomes; without pruning %d states", pruned.States, pruned.Outcomes, plain.States)
			if !pruned.Complete || !plain.Complete || pruned.States >= plain.States {
				t.Errorf("complete: %t, and without pruning %t", pruned.Complete, plain.Complete)
			}
			if got, want := seen(pruned, found), seen(plain, foundPlainly); !slices.Equal(got, want) {
				t.Errorf("got %q\nwant %q", got, want)
			}
		})
	}
}

func TestAllFindsWhatNoFinalStateShows(t *testing.T) {
	for name, message := range map[string]string{
		"alternative":     "no alternative that held expects that",
		"invariant":       `"The count is never 3" is broken`,
		"invariant-calls": `"No call is open" is broken`,
	} {
		t.Run(name, func(t *testing.T) {
			file := "testdata/" + name + ".scenario.yaml"
			_, pruned, found := tryAll(t, file, AllOptions{})
			_, plain, foundPlainly := tryAll(t, file, AllOptions{unpruned: true, States: 4000})
			if !pruned.Complete || !plain.Complete || len(found) != 1 || !strings.Contains(found[0].Message, message) {
				t.Fatalf("%+v\nwithout pruning %+v\n%+v", pruned, plain, found)
			}
			if got, want := seen(pruned, found), seen(plain, foundPlainly); !slices.Equal(got, want) {
				t.Errorf("got %q\nwant %q", got, want)
			}
		})
	}
}

func TestAnEndlessLoopEndsTheSearch(t *testing.T) {
	_, census, found := tryAll(t, "testdata/endless.scenario.yaml", AllOptions{})
	if census.Bound != LengthBound || census.Runs != 1 || len(found) != 1 || !strings.Contains(found[0].Message, "endless loop") {
		t.Errorf("%+v\n%+v", census, found)
	}
}

func TestAllFindsThePlantedMistakesAndPassesTheirRepairs(t *testing.T) {
	for folder, message := range map[string]string{
		"no-final-receive": "expected 2", "lost-update": "count is 1, expected 2", "invoke-then-receive": "conflictingReceive",
	} {
		s, census, found := tryAll(t, mistakes+folder+"/broken.scenario.yaml", AllOptions{})
		if !census.Complete || census.Outcomes < 2 || len(found) == 0 || !strings.Contains(found[0].Message, message) {
			t.Fatalf("%s: %+v\n%+v", folder, census, found)
		}
		order, err := scenario.ParseOrder(found[0].Order)
		if err != nil {
			t.Fatal(err)
		}
		if again, err := s.Play(t.Context(), scenario.Options{Order: order}); err != nil || again.Trace != found[0].Trace {
			t.Errorf("%s: order %s does not repeat it: %+v, %v", folder, order, again, err)
		}
		if _, second, foundAgain := tryAll(t, s.File, AllOptions{}); !reflect.DeepEqual(census, second) || !slices.Equal(found, foundAgain) {
			t.Errorf("%s: a second search gave %+v", folder, second)
		}
		if _, census, found := tryAll(t, mistakes+folder+"/repaired.scenario.yaml", AllOptions{}); !census.Complete || len(found) > 0 {
			t.Errorf("%s, repaired: %+v\n%+v", folder, census, found)
		}
	}
}

func TestAScheduledStartAndAnEscalationHaveOneOutcome(t *testing.T) {
	faults := scenario.Faults{Kinds: []string{scenario.RestartFault}, Most: 1}
	_, census, found := tryAll(t, "testdata/events.scenario.yaml", AllOptions{Faults: faults})
	if !census.Complete || census.Outcomes != 1 || len(found) > 0 || !strings.Contains(seen(census, nil)[0], "nightly") {
		t.Errorf("%+v\n%+v", census, found)
	}
}

func TestAllFinishesTheReviewCycle(t *testing.T) {
	_, census, found := tryAll(t, "../../../samples/review/together.scenario.yaml", AllOptions{})
	if !census.Complete || census.Outcomes != 1 || len(found) > 0 {
		t.Errorf("%+v\n%+v", census, found)
	}
}

func TestAllSaysThatItHasMetItsBound(t *testing.T) {
	s, census, _ := tryAll(t, mistakes+"lost-update/repaired.scenario.yaml", AllOptions{States: 5})
	if census.Complete || census.Bound != StatesBound || census.States != 5 {
		t.Errorf("%+v", census)
	}
	if census, _, err := All(t.Context(), s, AllOptions{States: 1000, Time: time.Nanosecond}); err != nil || census.Complete || census.Bound != TimeBound {
		t.Errorf("%+v, %v", census, err)
	}
}

func TestACorrectProcessSurvivesRestartsAndFailedCalls(t *testing.T) {
	faults := scenario.Faults{Kinds: []string{scenario.RestartFault, scenario.PartnerFault}, Most: 1}
	file := mistakes + "invoke-then-receive/repaired.scenario.yaml"
	_, without, _ := tryAll(t, file, AllOptions{})
	if _, census, found := tryAll(t, file, AllOptions{Faults: faults}); !census.Complete || census.States <= without.States || len(found) > 0 {
		t.Errorf("%+v\n%+v", census, found)
	}
}

func TestARepeatCountsTwiceOnlyWithoutAKey(t *testing.T) {
	faults := scenario.Faults{Kinds: []string{scenario.RepeatFault}, Most: 1}
	s, _, found := tryAll(t, "testdata/repeat.scenario.yaml", AllOptions{Faults: faults})
	sampled, err := WithFaults(t.Context(), s, Options{Orders: 30}, faults)
	if err != nil {
		t.Fatal(err)
	}
	for _, found := range [][]Finding{found, sampled} {
		if len(found) != 1 || found[0].Faults != "a repeat of add (line 6) without an idempotency key" {
			t.Fatalf("%+v", found)
		}
		order, _ := scenario.ParseOrder(found[0].Order)
		if again, err := s.Play(t.Context(), scenario.Options{Order: order, Faults: faults}); err != nil || again.Trace != found[0].Trace {
			t.Errorf("order %s does not repeat it: %+v, %v", order, again, err)
		}
	}
}
