package queries

import (
	"context"
	"fmt"

	"github.com/bpelrun/bpelrun/internal/engine/instances"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/limit/budget"
)

// evaluationLimits bound one call of Evaluate.
var evaluationLimits = budget.Limits{Work: 100_000_000, Memory: 256 << 20}

// Evaluate returns the value that a search has in an instance as it is stored, or nothing if it has none.
// The search must have been compiled for the instance's version.
func (r Reader) Evaluate(ctx context.Context, id string, search kernel.Search) (value string, err error) {
	err = r.inspect(ctx, id, func(in instances.Copy) (err error) {
		if in.Flaw != nil {
			return in.Flaw
		}
		defer func() {
			if cause := recover(); cause != nil { // A search panics when it passes its budget.
				err = fmt.Errorf("%v", cause)
			}
		}()
		value, err = search.Evaluate(in.Instance, budget.NewMeter(evaluationLimits, nil), func(kernel.Node) {})
		return err
	})
	return value, err
}
