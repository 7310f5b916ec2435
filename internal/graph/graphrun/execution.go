package graphrun

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/lang/script"
	"github.com/bpelrun/bpelrun/internal/limit/budget"
)

// Execution is the work on one instance during one call from the kernel. Nothing in it is stored.
type Execution struct {
	program *Program
	in      *kernel.Instance
	steps   int          // how many have been counted against maxSteps
	owed    budget.Usage // what the meter has not been told yet
	undo    []func()     // the oldest first
}

// NewExecution begins work on an instance of the program.
func (p *Program) NewExecution(in *kernel.Instance) *Execution { return &Execution{program: p, in: in} }

// Stopped tells whether the instance can go no further, because it is not running or its step is rolled back.
func (ex *Execution) Stopped() bool { return ex.in.RolledBack != nil || ex.in.Status != kernel.Running }

// CompleteInstance ends the instance, and answers each caller who waits for that with the variables of the root frame.
// The callers of a cancelled instance get a fault instead.
func (ex *Execution) CompleteInstance() {
	root := ex.in.Root
	for len(root.Requests) > 0 && !ex.in.Cancelled {
		variables := payload.PlainBody(ex.EncodeObject(Locals(root)))
		ex.in.Reply(root, root.Requests[0], message.Answer{Body: variables})
	}
	ex.in.End(kernel.Completed, nil, nil)
}

// OnUndo adds a function for Undo to call. Each write of a variable adds one by itself.
func (ex *Execution) OnUndo(restore func()) { ex.undo = append(ex.undo, restore) }

// Undo takes back what has been changed since the last ClearUndo.
func (ex *Execution) Undo() {
	for _, restore := range slices.Backward(ex.undo) {
		restore()
	}
}

// ClearUndo makes the changes so far final.
func (ex *Execution) ClearUndo() { ex.undo = nil }

// ScriptEnv returns the environment of a script that a frame runs. What the script prints is recorded for the element at.
// The salt goes into its random numbers, which are the same if the kernel takes the step again.
func (ex *Execution) ScriptEnv(f *kernel.Frame, at graph.ID, salt uint64, lookup func(string) (script.Value, bool)) script.Env {
	var random *rand.Rand
	return script.Env{
		Budget: ex.in.Budget,
		Lookup: lookup,
		Now:    ex.in.Now.In(ex.program.Calendar.Zone()),
		Print:  func(line string) { ex.in.RecordAt(f, kernel.Node(at), kernel.Did, fmt.Sprintf("%.500s", line)) },
		Random: func() float64 {
			if random == nil {
				random = ex.newRandom(f, salt)
			}
			return random.Float64()
		},
	}
}

// newRandom seeds a generator with the instance's id and with how far the instance has come.
func (ex *Execution) newRandom(f *kernel.Frame, salt uint64) *rand.Rand {
	var seed [32]byte
	idLength := copy(seed[:], ex.in.ID[:])
	progress := codec.Encode([]uint64{uint64(ex.steps), salt, uint64(f.ID), ex.in.Events})
	copy(seed[idLength:], progress)
	return rand.New(rand.NewChaCha8(seed)) //nolint:gosec // Math.random is no secret.
}
