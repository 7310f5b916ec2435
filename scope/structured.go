package scope

import (
	"slices"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/model"
)

func (r *run) sequence(f *kernel.Frame, a *model.Sequence) error {
	if f.HasChildren() {
		return nil
	}
	s := r.editState(f)
	if s.Position == len(a.Children) {
		return r.complete(f)
	}
	s.Position++
	r.start(f, a.Children[s.Position-1])
	return nil
}

// flow gives each child a turn of its own, in document order.
func (r *run) flow(f *kernel.Frame, a *model.Flow, first bool) error {
	if first {
		for _, child := range a.Children {
			r.in.Spawn(f, programNode(child.Common().ID))
		}
		for _, child := range slices.Backward(f.Children()) {
			r.in.RunNext(child)
		}
	}
	if f.HasChildren() {
		return nil
	}
	return r.complete(f)
}

func (r *run) ifActivity(f *kernel.Frame, a *model.If, first bool) error {
	if first {
		taken, err := r.chooseBranch(f, a)
		if err != nil {
			return err
		}
		if taken == nil {
			r.in.Reach(f.Node, kernel.ChoosesNothing)
		}
		for _, branch := range a.Branches {
			r.runOrSkip(f, branch.Body, branch.Body == taken)
		}
	}
	if f.HasChildren() {
		return nil
	}
	return r.complete(f)
}

func (r *run) chooseBranch(f *kernel.Frame, a *model.If) (model.Activity, error) {
	for _, branch := range a.Branches {
		if branch.Condition == nil {
			return branch.Body, nil
		}
		if holds, err := r.condition(f, branch.Condition); holds || err != nil {
			return branch.Body, err
		}
	}
	return nil, nil
}

// runOrSkip starts the branch that was taken, and eliminates the dead paths of any other.
func (r *run) runOrSkip(f *kernel.Frame, body model.Activity, taken bool) {
	if taken {
		r.start(f, body)
	} else {
		r.eliminate(f, body.Common().Leaving)
	}
}

func (r *run) while(f *kernel.Frame, a *model.While) error {
	if f.HasChildren() || r.yieldIfExhausted(f) {
		return nil
	}
	holds, err := r.condition(f, a.Condition)
	if err != nil {
		return err
	}
	if !holds {
		return r.complete(f)
	}
	r.start(f, a.Body)
	return nil
}

func (r *run) repeatUntil(f *kernel.Frame, a *model.RepeatUntil, first bool) error {
	if !first {
		if f.HasChildren() || r.yieldIfExhausted(f) {
			return nil
		}
		holds, err := r.condition(f, a.Condition)
		if err != nil {
			return err
		}
		if holds {
			return r.complete(f)
		}
	}
	r.start(f, a.Body)
	return nil
}
