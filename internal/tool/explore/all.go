package explore

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/bpelrun/bpelrun/internal/tool/scenario"
)

// AllOptions say how far All goes.
type AllOptions struct {
	States int           // the most that it visits
	Time   time.Duration // the longest that it takes
	Faults scenario.Faults
	// Progress, which may be nil, is called often with the states so far, and the orders that wait to be tried.
	Progress func(states, waiting int)

	// unpruned makes it plain enumeration, with which tests compare it.
	unpruned bool
}

// Check fails if the options allow nothing to be tried.
func (o AllOptions) Check() error {
	if o.States < 1 {
		return fmt.Errorf("the number of states must be at least 1, not %d", o.States)
	}
	if o.Time <= 0 {
		return fmt.Errorf("the time must be more than zero, not %s", o.Time)
	}
	return o.Faults.Check()
}

// Bound is a reason why not every order was tried.
type Bound string

// The values of Bound.
const (
	StatesBound Bound = "states"
	TimeBound   Bound = "time"
	LengthBound Bound = "length" // One run had more than longestRun choices, or an endless loop.
)

// Census is what All has seen.
type Census struct {
	// Complete means that every order was tried. Otherwise Bound says why not.
	Complete bool  `json:"complete"`
	Bound    Bound `json:"bound,omitempty"`
	// States counts the distinct states in which there was a choice.
	States int `json:"states"`
	// Runs counts the plays, of which most end early, in a state that is known.
	Runs int `json:"runs"`
	// Outcomes counts the distinct ends, and Endings describes the first of them.
	Outcomes int      `json:"outcomes"`
	Endings  []Ending `json:"endings"`
}

// All tries every order in each of the scenario's modes, unless it meets a bound first. Its results do not depend on
// the number of cores, unless it runs out of time.
func All(ctx context.Context, s *scenario.Scenario, o AllOptions) (Census, []Finding, error) {
	if err := o.Check(); err != nil {
		return Census{}, nil, err
	}
	timed, cancel := context.WithTimeout(ctx, o.Time)
	defer cancel()
	t := &tally{found: findings{}}
	for _, mode := range s.Conflicts.Modes() {
		err := t.searchMode(timed, s, mode, o)
		if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
			t.Bound = TimeBound
			break
		}
		if err != nil {
			return Census{}, nil, err
		}
	}
	t.Complete = t.Bound == ""
	t.Outcomes, t.Endings = len(t.endings.seen), t.endings.contrasted()
	return t.Census, t.found.sorted(), nil
}

// tally is what the searches of all modes add to.
type tally struct {
	Census
	found   findings
	endings endings
}

// searchMode first compares states within transactions too. That is sound only if no transaction is ever undone. Whether
// one is depends on nothing but the hashed state, so the search meets such a case if there is any, and then starts again.
func (t *tally) searchMode(ctx context.Context, s *scenario.Scenario, mode scenario.Conflicts, o AllOptions) error {
	statesBefore := t.States
	err := (&search{tally: t, scenario: s, mode: mode, options: o, withinTransactions: true}).run(ctx)
	if errors.Is(err, errUndone) {
		t.States = statesBefore
		err = (&search{tally: t, scenario: s, mode: mode, options: o}).run(ctx)
	}
	return err
}
