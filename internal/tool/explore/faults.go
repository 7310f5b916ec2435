package explore

import (
	"context"
	"math/rand/v2"

	"github.com/bpelrun/bpelrun/internal/tool/scenario"
)

// playWithFaults plays a seed's order several times. Each play has the faults of the one before, and one more, which is
// drawn evenly from all that the one before could have had later.
func playWithFaults(ctx context.Context, s *scenario.Scenario, seed uint64, mode scenario.Conflicts, faults scenario.Faults, add func(Finding, *scenario.Result)) error {
	const faultStream = 1 // The order of the seed uses stream 0.
	random := rand.New(rand.NewPCG(seed, faultStream))
	planned := map[int]int{}
	for {
		g := &sampler{choose: scenario.Chooser(seed), planned: planned}
		result, err := playInMemory(ctx, s, scenario.Options{Guide: g, Conflicts: mode, Faults: faults})
		if err != nil {
			return err
		}
		add(Finding{Seed: seed, Order: g.order.String(), Conflicts: mode}, result)
		if len(g.possible) == 0 {
			return nil
		}
		next := g.possible[random.IntN(len(g.possible))]
		planned[next.Choice] = next.Option
	}
}

// sampler is the Guide that follows a seed, and brings about the faults that are planned.
type sampler struct {
	choose  func(n int) int // It is nil for the usual order.
	planned map[int]int     // options, by the number of the choice
	choices int

	order    scenario.Order
	possible []scenario.Deviation // the faults that it has passed by since its last
}

func (*sampler) NoteUndone() {}

func (g *sampler) Choose(c scenario.Choice) (option int, err error) {
	switch {
	case c.OfFault && g.planned[g.choices] > 0:
		option, g.possible = min(g.planned[g.choices], c.Options-1), nil
	case c.OfFault:
		for fault := 1; fault < c.Options; fault++ {
			g.possible = append(g.possible, scenario.Deviation{Choice: g.choices, Option: fault})
		}
	case g.choose != nil:
		option = g.choose(c.Options)
	}
	if option > 0 {
		g.order = append(g.order, scenario.Deviation{Choice: g.choices, Option: option})
	}
	g.choices++
	return option, nil
}
