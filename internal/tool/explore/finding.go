package explore

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/tool/scenario"
)

// Kind is a kind of finding.
type Kind string

// The values of Kind.
const (
	Conflict    = Kind(scenario.Conflict)
	Stranded    = Kind(scenario.Stranded)
	Expectation = Kind("expectation")
	Move        = Kind("move")
)

// Finding is one thing that goes wrong, shown by the order with the shortest trace.
type Finding struct {
	Kind      Kind               `json:"kind"`
	Message   string             `json:"message"`
	Seed      uint64             `json:"seed"`
	Conflicts scenario.Conflicts `json:"conflicts"`
	// Order, unless it is empty, repeats the finding in place of Seed.
	Order string `json:"order,omitempty"`
	// Faults are those without which it has not been seen.
	Faults string `json:"faults,omitempty"`
	// UpgradeAt is the point at which the upgrade has to be for a finding of the kind Move to show.
	UpgradeAt scenario.Point `json:"upgradeAt,omitzero"`
	// Orders is how many of those tried show it, or for the kind Move how many points.
	Orders int    `json:"orders"`
	Trace  string `json:"trace"`
}

// cause is what the orders that show one finding have in common.
type cause struct {
	kind    Kind
	subject string
	faults  string
}

type findings map[cause]Finding

// addExample adds the findings of a play. The example says how to repeat that.
func (fs findings) addExample(example Finding, result *scenario.Result) {
	faults := strings.Join(result.Injected, ", then ")
	messages := map[cause]string{}
	for _, failure := range slices.Backward(result.Failures) {
		// One expectation is one finding, whichever wrong value it meets.
		messages[cause{Expectation, scenario.PlaceOf(failure), faults}] = failure
	}
	for _, hazard := range result.Hazards {
		messages[cause{Kind(hazard.Kind), hazard.Message, faults}] = hazard.Message
	}
	for c, message := range messages {
		best := example
		best.Kind, best.Message, best.Faults, best.Trace = c.kind, message, faults, result.Trace
		earlier, known := fs[c]
		if known && compareExamples(earlier, best) < 0 {
			best = earlier
		}
		best.Orders = earlier.Orders + 1
		fs[c] = best
	}
}

func compareExamples(a, b Finding) int {
	return cmp.Or(
		cmp.Compare(strings.Count(a.Trace, "\n"), strings.Count(b.Trace, "\n")),
		cmp.Compare(a.Seed, b.Seed),
		cmp.Compare(a.Conflicts, b.Conflicts),
		cmp.Compare(len(a.Order), len(b.Order)),
		cmp.Compare(a.Order, b.Order),
	)
}

// sorted puts findings that one order shows side by side. It does not blame a fault for what also happens without.
func (fs findings) sorted() []Finding {
	all := []Finding{}
	for c, f := range fs {
		if _, needsNoFault := fs[cause{c.kind, c.subject, ""}]; c.faults == "" || !needsNoFault {
			all = append(all, f)
		}
	}
	slices.SortFunc(all, func(a, b Finding) int {
		return cmp.Or(compareExamples(a, b), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Message, b.Message))
	})
	return all
}
