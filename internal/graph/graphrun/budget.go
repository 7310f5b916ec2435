package graphrun

import (
	"github.com/bpelrun/bpelrun/internal/lang/script"
	"github.com/bpelrun/bpelrun/internal/limit/budget"
)

// A runtime spends from the meter of the kernel's step in two ways.
//
// What a process can ask for in any amount, such as tokens, is paid for before it is made. Passing a limit there is an
// exception, like that of a script. All other work is in proportion to data that has been paid for or accepted, such as
// storing a variable. That is owed, and settled between two steps of the runtime, where no change is half done. It can
// only make the execution yield, so a healthy process never fails for it.

// These are the prices, in the meter's units of work and in bytes.
const (
	stepWork   = 200
	frameWork  = 2000
	frameBytes = 1000
)

const (
	// maxSteps is how many steps of a runtime one execution may take, which keeps its history short.
	maxSteps = 10_000
	// scriptSteps is how many of those a script counts for.
	scriptSteps = 20
)

func (ex *Execution) pay(cost budget.Usage) (err error) {
	defer budget.Catch(&err)
	ex.in.Budget.Allocate(int(cost.Memory))
	ex.in.Budget.Work(int(cost.Work))
	return nil
}

// PayForFrames pays for some tokens, tasks or timers before they are made. Its error is an exception.
func (ex *Execution) PayForFrames(count int) error {
	return AsException(ex.pay(budget.Usage{Work: int64(count) * frameWork, Memory: int64(count) * frameBytes}))
}

// owe notes a cost that cannot be refused.
func (ex *Execution) owe(cost budget.Usage) {
	ex.owed.Work += cost.Work
	ex.owed.Memory += cost.Memory
}

// OweForEncoding notes the cost of writing some values as JSON.
func (ex *Execution) OweForEncoding(all Values) { ex.owe(script.Map(all).Footprint()) }

// Settle tells the meter what is owed.
func (ex *Execution) Settle() {
	_ = ex.pay(ex.owed) // A limit that is passed makes ShouldYield true.
	ex.owed = budget.Usage{}
}

// CountScript counts the run of a script against the steps that the execution may take.
func (ex *Execution) CountScript() { ex.steps += scriptSteps }

// MustYield counts the runtime's next steps, and tells whether they must be left to a later execution.
func (ex *Execution) MustYield(steps int) bool {
	ex.Settle()
	first := ex.steps == 0 // The first step is always taken, so that an instance makes progress under any limit.
	ex.steps += steps
	ex.owe(budget.Usage{Work: int64(steps) * stepWork})
	return ex.steps > maxSteps || (!first && ex.in.Budget.ShouldYield())
}
