package explore

import (
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/tool/scenario"
)

// mostEndings is how many distinct ends are described. All are counted.
const mostEndings = 100

// Ending is one of the distinct ends of a scenario, with the first order that leads to it.
type Ending struct {
	// Differences are the facts about it that do not hold for all.
	Differences []string           `json:"differences"`
	Order       string             `json:"order"`
	Conflicts   scenario.Conflicts `json:"conflicts"`

	facts []string
}

type endings struct {
	seen  map[[sha256.Size]byte]bool
	first []Ending
}

func (es *endings) add(order string, mode scenario.Conflicts, result *scenario.Result) {
	key := sha256.Sum256([]byte(strings.Join(result.Outcome, "\n")))
	if es.seen[key] {
		return
	}
	if es.seen == nil {
		es.seen = map[[sha256.Size]byte]bool{}
	}
	es.seen[key] = true
	if len(es.first) < mostEndings {
		es.first = append(es.first, Ending{Order: order, Conflicts: mode, facts: result.Outcome})
	}
}

// contrasted returns the endings with their Differences.
func (es *endings) contrasted() []Ending {
	all := append([]Ending{}, es.first...)
	for i := range all {
		all[i].Differences = []string{}
		for _, fact := range all[i].facts {
			if slices.ContainsFunc(all, func(other Ending) bool { return !slices.Contains(other.facts, fact) }) {
				all[i].Differences = append(all[i].Differences, fact)
			}
		}
	}
	return all
}
