package datacheck

import (
	"slices"

	"github.com/bpelrun/bpelrun/internal/lang/model"
)

// order is how the children of a moment follow each other.
type order uint8

const (
	inOrder order = iota
	oneOf
	concurrently
	repeatedly
	muchLater // They are a compensation handler, which may run after anything.
)

// moment is a place in the tree of what happens: an activity, a group of them, or one use of a variable.
type moment struct {
	parent       *moment
	order        order
	depth, index int
	children     int
	activity     *model.Base  // or nil
	scope        *model.Scope // or nil
	// branches are the activities of a group.
	branches []model.Activity
}

func (m *moment) addChild(o order) *moment {
	m.children++
	return &moment{parent: m, order: o, depth: m.depth + 1, index: m.children}
}

// timeline has the uses of all variables.
type timeline struct {
	now    *moment
	writes map[*model.Variable][]use
	needs  []use
	// isTolerant means that what is read now need not have a value.
	isTolerant bool
}

func newTimeline() timeline {
	return timeline{now: &moment{}, writes: map[*model.Variable][]use{}}
}

// within walks what happens in a new moment.
func (t *timeline) within(o order, walk func()) {
	t.now = t.now.addChild(o)
	walk()
	t.now = t.now.parent
}

func (t *timeline) tolerating(walk func()) {
	before := t.isTolerant
	t.isTolerant = true
	walk()
	t.isTolerant = before
}

// canPrecede tells whether one use of a variable can come before another, in the same instance of its scope.
func canPrecede(first, second *moment, v *model.Variable) bool {
	for first.depth > second.depth {
		first = first.parent
	}
	for first.parent != second.parent {
		if second.order == muchLater {
			return true
		}
		if first.depth == second.depth {
			first = first.parent
		}
		second = second.parent
	}
	common := first.parent
	for around := common; around != nil && around.scope != v.Scope; around = around.parent {
		if around.order == repeatedly {
			return true
		}
	}
	switch common.order {
	case oneOf:
		return false
	case concurrently:
		return !common.linksOrder(second.activity, first.activity)
	default:
		return first.index < second.index
	}
}

// maxOrderedBranches bounds the work on one flow. The branches of a larger one count as running in any order.
const maxOrderedBranches = 64

// linksOrder tells whether links between the branches of a flow keep one from starting until another has ended.
func (m *moment) linksOrder(earlier, later *model.Base) bool {
	if earlier == nil || later == nil || len(later.Targets) == 0 || len(m.branches) > maxOrderedBranches {
		return false
	}
	targets := map[*model.Link]*model.Base{}
	for _, branch := range m.branches {
		for _, link := range branch.Common().Targets {
			targets[link] = branch.Common()
		}
	}
	reached := []*model.Base{earlier}
	for i := 0; i < len(reached); i++ {
		for _, link := range reached[i].Sources {
			if next := targets[link]; next != nil && !slices.Contains(reached, next) {
				reached = append(reached, next)
			}
		}
	}
	return slices.Contains(reached, later)
}

// neverCompletes tells whether an activity, if it runs, can only fault or end the instance.
func neverCompletes(activity model.Activity) bool {
	switch a := activity.(type) {
	case *model.Throw, *model.Rethrow, *model.Exit:
		return true
	case *model.Sequence:
		return slices.ContainsFunc(a.Children, neverCompletes)
	case *model.Flow:
		return slices.ContainsFunc(a.Children, func(child model.Activity) bool {
			return len(child.Common().Targets) == 0 && neverCompletes(child)
		})
	case *model.Scope:
		return neverCompletes(a.Body) && !slices.ContainsFunc(a.Catches, func(catch *model.Catch) bool { return !neverCompletes(catch.Body) })
	case *model.If:
		hasElse := a.Branches[len(a.Branches)-1].Condition == nil
		return hasElse && !slices.ContainsFunc(a.Branches, func(branch model.Branch) bool { return !neverCompletes(branch.Body) })
	}
	return false
}
