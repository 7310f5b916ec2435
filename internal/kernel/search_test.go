package kernel_test

import (
	"testing"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/limit/budget"
)

func TestASearchIsEvaluatedAgainForItsOwnCellOrAnotherVersion(t *testing.T) {
	const ownSlot, otherSlot = 1, 2
	evaluations := 0
	evaluate := func(in *kernel.Instance, _ *budget.Meter, reads func(kernel.Node)) (string, error) {
		evaluations++
		reads(ownSlot)
		return kernel.Get[variable](in.Root, ownSlot).Text, nil // It panics while the cell is empty.
	}
	all := []kernel.Search{{Name: "customer", Evaluate: evaluate}}
	r := newRig(t)
	commitOn := func(version int) {
		r.UpdateSearchValues(kernel.NewSearches(version, all))
		r.commit()
	}

	commitOn(1)
	equal(r, "values of an empty cell", len(r.SearchValues), 0)
	r.Set(r.Root, ownSlot, &variable{Text: "Ann"})
	commitOn(1)
	equal(r, "the value", r.SearchValues["customer"], "Ann")
	r.Set(r.Root, otherSlot, &variable{Text: "other"})
	commitOn(1)
	equal(r, "evaluations after another cell has changed", evaluations, 2)
	commitOn(1)
	equal(r, "a commit without a change is empty", r.batch.Empty(), true)
	commitOn(2)
	equal(r, "evaluations on another version", evaluations, 3)
	equal(r, "what an equal value writes", r.written(), "instances")
}
