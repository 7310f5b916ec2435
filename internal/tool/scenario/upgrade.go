package scenario

import (
	"fmt"
	"slices"
)

// Upgrade is a run of deploy and move steps in which some move is expected to succeed. It can take place at any point
// after the upgrade before it, and before the next deploy or move step.
type Upgrade struct {
	// At is the file:line:col of its first move.
	At string
	// Earliest and Latest bound its points, and Written is the one at which the scenario has it.
	Earliest, Written, Latest Point

	at place
	// Its own steps are those from the index begin up to, but without, the index end.
	begin, end int
}

func deploysOrMoves(s step) bool {
	switch s.(type) {
	case *deployStep, *moveStep:
		return true
	}
	return false
}

func isRefusedMove(s step) bool {
	m, moves := s.(*moveStep)
	return moves && m.expect.demandsRefusal()
}

// Upgrades returns those of the scenario, in their order.
func (s *Scenario) Upgrades() (upgrades []Upgrade) {
	// find returns the index of the first step from an index on that matches, or else the number of steps.
	find := func(from int, matches func(step) bool) int {
		if i := slices.IndexFunc(s.steps[from:], matches); i >= 0 {
			return from + i
		}
		return len(s.steps)
	}
	earliest := 0
	for begin := find(0, deploysOrMoves); begin < len(s.steps); {
		end := find(begin, func(s step) bool { return !deploysOrMoves(s) })
		next := find(end, deploysOrMoves)
		firstMove := find(begin, func(s step) bool {
			_, moves := s.(*moveStep)
			return moves && !isRefusedMove(s)
		})
		if firstMove < end {
			before := func(index int) Point { return Point{Upgrade: len(upgrades) + 1, Step: index + 1} }
			at := s.steps[firstMove].(*moveStep).at
			upgrades = append(upgrades, Upgrade{
				At: at.String(), Earliest: before(earliest), Written: before(end), Latest: before(next),
				at: at, begin: begin, end: end,
			})
			earliest = end
		}
		begin = next
	}
	return upgrades
}

// HasPoint tells whether the upgrade can take place at a point, provided that the point's step has that many turns.
func (s *Scenario) HasPoint(point Point) bool {
	upgrades := s.Upgrades()
	if point.Upgrade < 1 || point.Upgrade > len(upgrades) {
		return false
	}
	u := upgrades[point.Upgrade-1]
	if point.Step < u.Earliest.Step || point.Step > u.Latest.Step {
		return false
	}
	if point == u.Earliest || point == u.Latest {
		return true
	}
	return point.Step < u.Latest.Step && !deploysOrMoves(s.steps[point.Step-1])
}

// stepsWithUpgradeAt returns the steps to play, with an upgrade taken from its place to a point unless that is zero.
//
// A deploy step that stands apart, before the upgrade, comes forward with it if it has to. A move that is expected to be
// refused describes the instances at its own place, so it is left out unless it still comes before the upgrade and apart from it.
func (s *Scenario) stepsWithUpgradeAt(point Point) ([]step, error) {
	if point == (Point{}) {
		return s.steps, nil
	}
	if !s.HasPoint(point) {
		return nil, fmt.Errorf("%s has no upgrade that can take place at the point %s; `bpelrun explore` lists the points", s.File, point)
	}
	u := s.Upgrades()[point.Upgrade-1]
	var before, upgrade, after []step
	for i, candidate := range s.steps {
		isPast := i < point.Step-1
		belongs := deploysOrMoves(candidate) && i < u.end && (i >= u.begin || !isPast)
		switch {
		case belongs && isRefusedMove(candidate):
		case belongs:
			upgrade = append(upgrade, relocate(candidate))
		case isPast:
			before = append(before, candidate)
		default:
			after = append(after, candidate)
		}
	}
	if point.Turn == 0 {
		return slices.Concat(before, upgrade, after), nil
	}
	after[0] = &interruptedStep{step: after[0], point: point, upgrade: upgrade, at: u.at}
	return slices.Concat(before, after), nil
}

func relocate(s step) step {
	m, moves := s.(*moveStep)
	if !moves {
		return s
	}
	relocated := *m
	relocated.relocated = true
	return &relocated
}

// interruptedStep is a step within which an upgrade takes place.
type interruptedStep struct {
	step    step
	point   Point
	upgrade []step
	at      place // It is that of the upgrade.
}

func (s *interruptedStep) start(p *player) (func(), error) {
	var checks []func()
	upgrade := func() {
		interrupted := p.trace.step
		for _, part := range s.upgrade {
			check, err := part.start(p)
			if err != nil {
				p.abort(err)
				return
			}
			checks = append(checks, check)
		}
		p.trace.step = interrupted
	}
	turns := 0
	p.clock.Interrupt = func() func() {
		turns++
		if turns == s.point.Turn {
			return upgrade
		}
		return nil
	}
	checkStep, err := s.step.start(p)
	return func() {
		p.clock.Interrupt = nil
		if turns < s.point.Turn {
			p.fail(s.at, "the point %s was not reached, because step %d has only %d turns", s.point, s.point.Step, turns)
		}
		for _, check := range append(checks, checkStep) {
			if check != nil {
				check()
			}
		}
	}, err
}
