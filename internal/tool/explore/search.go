package explore

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/bpelrun/bpelrun/internal/kernel/fingerprint"
	"github.com/bpelrun/bpelrun/internal/tool/scenario"
)

// An engine cannot be copied, so a state is reached by playing the scenario again with the choices that lead there. From
// there a play takes the usual options until it ends, or comes to a state that is known. Every other option on its way
// becomes a later play. So each option of each state is taken once, and two orders that only swap independent steps are
// followed as one from where they meet. Their hashes show that, so only the agenda's tasks are assumed to be independent.

const (
	// playsAtOnce is fixed, so that the results are the same on any number of cores.
	playsAtOnce = 16
	// longestRun is the most choices of one play that are looked at.
	longestRun = 10_000
)

var (
	errKnownState = errors.New("the state is known")
	errUndone     = errors.New("a transaction was undone")
	errAstray     = errors.New("the scenario has gone another way with the same choices, so its orders cannot be counted; a process may depend on chance")
)

// branch is an order: that of its parent, and one more deviation. The usual order is nil.
type branch struct {
	parent *branch
	scenario.Deviation
}

func (b *branch) order() (order scenario.Order) {
	for ; b != nil; b = b.parent {
		order = append(order, b.Deviation)
	}
	slices.Reverse(order)
	return order
}

// search goes through the orders of one mode, those with the fewest deviations first.
type search struct {
	*tally
	scenario           *scenario.Scenario
	mode               scenario.Conflicts
	options            AllOptions
	withinTransactions bool

	// known changes only between the groups of plays that run at once.
	known   map[fingerprint.Sum]bool
	waiting []*branch
}

func (s *search) run(ctx context.Context) error {
	s.known = map[fingerprint.Sum]bool{}
	s.waiting = []*branch{nil}
	for len(s.waiting) > 0 && s.Bound == "" {
		count := min(playsAtOnce, len(s.waiting))
		probes, err := s.playAll(ctx, s.waiting[:count])
		if err != nil {
			return err
		}
		s.waiting = s.waiting[count:]
		for _, p := range probes {
			if p.metUndone && s.withinTransactions && !s.options.unpruned {
				return errUndone
			}
			s.takeIn(p)
		}
		if s.options.Progress != nil {
			s.options.Progress(s.States, len(s.waiting))
		}
	}
	return nil
}

func (s *search) playAll(ctx context.Context, branches []*branch) ([]*probe, error) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	probes := make([]*probe, len(branches))
	for i, b := range branches {
		p := &probe{search: s, branch: b, ahead: b.order(), own: map[fingerprint.Sum]bool{}}
		probes[i] = p
		group.Go(func() error { return p.play(ctx) })
	}
	err := group.Wait()
	if ctx.Err() != nil { // A play that is interrupted can fail in any way.
		err = ctx.Err()
	}
	return probes, err
}

// takeIn adds what a play has found, as far as no earlier play of its group has been there.
func (s *search) takeIn(p *probe) {
	s.Runs++
	if p.result != nil {
		order := p.branch.order().String()
		s.found.addExample(Finding{Order: order, Conflicts: s.mode}, p.result)
		s.endings.add(order, s.mode, p.result)
	}
	isEndless := p.result != nil && p.result.Restless
	if (p.tooLong || isEndless) && s.Bound == "" {
		s.Bound = LengthBound
	}
	for _, f := range p.forks {
		if f.hasState && s.known[f.state] {
			return
		}
		if s.States >= s.options.States {
			s.Bound = StatesBound
			return
		}
		s.States++
		if f.hasState {
			s.known[f.state] = true
		}
		for option := 1; option < f.options; option++ {
			s.waiting = append(s.waiting, &branch{p.branch, scenario.Deviation{Choice: f.choice, Option: option}})
		}
	}
}

// fork is a choice that a play has met in a new state.
type fork struct {
	choice, options int
	state           fingerprint.Sum
	hasState        bool
}

// probe is the Guide of one play.
type probe struct {
	search  *search
	branch  *branch
	ahead   scenario.Order // the deviations that it has yet to make
	choices int
	looked  int // the choices since its last deviation
	own     map[fingerprint.Sum]bool

	forks              []fork
	tooLong, metUndone bool
	result             *scenario.Result // It is nil if the play has come to a known state.
}

func (p *probe) play(ctx context.Context) error {
	s := p.search
	options := scenario.Options{Guide: p, Conflicts: s.mode, Faults: s.options.Faults, EveryTask: s.options.unpruned}
	result, err := playInMemory(ctx, s.scenario, options)
	switch {
	case errors.Is(err, errKnownState):
		return nil
	case err != nil && p.branch != nil:
		return fmt.Errorf("%w (with --order %s --conflicts %s)", err, p.branch.order(), s.mode)
	case err != nil:
		return err
	case len(p.ahead) > 0:
		return errAstray
	}
	p.result = result
	return nil
}

func (p *probe) NoteUndone() { p.metUndone = true }

func (p *probe) Choose(c scenario.Choice) (option int, err error) {
	number := p.choices
	p.choices++
	if len(p.ahead) == 0 {
		return 0, p.look(number, c)
	}
	if p.ahead[0].Choice == number {
		option, p.ahead = p.ahead[0].Option, p.ahead[1:]
	}
	if option >= c.Options {
		return 0, errAstray
	}
	return option, nil
}

// look notes a choice, or ends the play if its state is known.
func (p *probe) look(number int, c scenario.Choice) error {
	if p.looked++; p.looked > longestRun {
		p.tooLong = true
		return nil
	}
	s, f := p.search, fork{choice: number, options: c.Options}
	if !s.options.unpruned && (s.withinTransactions || !c.InTransaction) {
		f.state, f.hasState = c.State()
	}
	switch {
	case !f.hasState:
	case s.known[f.state]:
		return errKnownState
	case p.own[f.state]: // The play is in a loop. It goes on, so that an endless one is reported.
		return nil
	default:
		p.own[f.state] = true
	}
	p.forks = append(p.forks, f)
	return nil
}
