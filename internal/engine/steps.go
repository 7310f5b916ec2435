package engine

import (
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
)

const (
	stepsPerCommit   = 2000
	inputsAfterYield = 256 // of each kind, that go before the runnable frames
)

// runSteps lets everything happen that can, as far as one commit has room for it.
func (tx *Transaction) runSteps() {
	if tx.yielded {
		tx.takeWaitingInputs()
	}
	if !tx.racesWithOtherNode() {
		for tx.goesOn() && !tx.in.Yielded() && tx.next() {
			if tx.engine.config.Stepper.interrupts() {
				break
			}
		}
	}
	if tx.err != nil {
		return
	}
	tx.yielded = tx.isFull() || tx.in.Yielded()
	if stepper := tx.engine.config.Stepper; stepper != nil && tx.yielded {
		stepper.yields++
	}
	fewStepsWereInputs := len(tx.inputs) < tx.steps/10+2
	tx.looping = tx.yielded && fewStepsWereInputs
	tx.took = tx.engine.clock.Now().Sub(tx.began)
	tx.decideRouteOfPost()
}

// racesWithOtherNode tells whether the inputs so far must be committed at once. The node on which the instance has yielded
// is at work on it too, and would always be the first to commit a whole budget.
func (tx *Transaction) racesWithOtherNode() bool {
	return tx.in.Leased() && tx.yielded && tx.readHead && tx.steps > 0
}

// goesOn tells whether the transaction takes another step, if there is one.
func (tx *Transaction) goesOn() bool {
	mustStop := tx.urgent.Load() > 0 || tx.in.Quarantine != nil || tx.engine.ctx.Err() != nil
	return tx.err == nil && !tx.isFull() && !mustStop
}

// isFull tells whether the steps so far are enough for one commit.
func (tx *Transaction) isFull() bool {
	limits := tx.engine.config.Limits.Step
	return tx.steps >= stepsPerCommit || tx.spent.Work > limits.Work/4 || tx.spent.Memory > limits.Memory/4
}

// takeWaitingInputs gives alarms and messages the turn that a long loop has kept from them.
func (tx *Transaction) takeWaitingInputs() {
	for _, next := range []func() bool{tx.nextTimer, tx.nextPost, tx.nextInput} {
		for range inputsAfterYield {
			if !tx.goesOn() || !next() {
				break
			}
		}
	}
}

// next takes one step, if there is any: runnable frames first, then the instance's own posts, alarms and inputs.
func (tx *Transaction) next() bool {
	if stepper := tx.engine.config.Stepper; stepper != nil && stepper.Choose != nil {
		return tx.nextChosen(stepper)
	}
	if tx.in.Runnable() > 0 {
		return tx.step(func() kernel.Turn { return tx.in.Queued(0) })
	}
	return tx.nextPost() || tx.nextTimer() || tx.nextInput()
}

// nextChosen lets anything happen that could, including an early commit. The kinds of step get equal chances, or one input
// would never come between two steps of a hundred runnable frames.
func (tx *Transaction) nextChosen(stepper *Stepper) bool {
	var kinds []func() bool
	if runnable := tx.in.Runnable(); runnable > 0 {
		kinds = append(kinds, func() bool {
			stepper.choosingFrame = true
			place := stepper.choose(runnable)
			stepper.choosingFrame = false
			return tx.step(func() kernel.Turn { return tx.in.Queued(place) })
		})
	}
	if tx.postToSelf() != nil {
		kinds = append(kinds, tx.nextPost)
	}
	if tx.in.Due(tx.began) {
		kinds = append(kinds, tx.nextTimer)
	}
	if tx.hasInput() {
		kinds = append(kinds, tx.nextInput)
	}
	if tx.steps > 0 || len(kinds) == 0 {
		commitNow := func() bool { return false }
		kinds = append(kinds, commitNow)
	}
	stepper.choosingIn = tx
	kind := stepper.choose(len(kinds))
	stepper.choosingIn = nil
	return !stepper.halted && kinds[kind]()
}

func (tx *Transaction) nextTimer() bool { return tx.in.Due(tx.began) && tx.step(tx.in.Fire) }

func (tx *Transaction) nextInput() bool {
	i := tx.takeInput()
	if i == nil {
		return false
	}
	tx.inputs = append(tx.inputs, i)
	i.refusal = nil
	switch {
	case i.apply == nil:
		return true
	case tx.in.Quarantine != nil && i.reach == InTurn:
		i.refusal = tx.refusalInQuarantine()
		return true
	}
	return tx.step(func() kernel.Turn { return i.apply(tx) })
}

// step lets something happen, and gives the turn that follows to the goroutine of its strand. It returns false if the
// transaction has failed.
func (tx *Transaction) step(happen func() kernel.Turn) bool {
	tx.steps++
	tx.in.Budget.BeginStep()
	tx.in.Now = tx.engine.clock.Now()
	tx.in.Direct = false
	tx.in.Actor = ""
	tx.in.Answerer = ident.ID{}
	switch turn := happen(); {
	case turn.Frame == nil:
	case tx.in.Suspended || !tx.mayRun():
		tx.in.PutOff(turn)
	default:
		tx.takeTurn(turn)
	}
	if tx.err != nil {
		return false
	}
	if tx.in.RolledBack != nil {
		tx.err = rolledBack{errkind.State.Errorf("%v; nothing has changed", tx.in.RolledBack), tx.inputs[len(tx.inputs)-1]}
		return false
	}
	tx.err = tx.recordClaims()
	if tx.in.Status != kernel.Running {
		tx.passOnHeld()
	}
	return true
}

// takeTurn runs a frame on the goroutine of its strand. If that makes a call, the goroutine stays to send it after the commit.
func (tx *Transaction) takeTurn(turn kernel.Turn) {
	strand := turn.Frame.Strand
	tx.crew.Step(strand, func() (stay bool) {
		callsBefore := len(tx.in.Sending())
		tx.catchPanics(func() { tx.in.Take(turn) })
		stay = strand != 0 && len(tx.in.Sending()) > callsBefore
		if stay {
			tx.waitingStrands = append(tx.waitingStrands, strand)
		}
		return stay
	})
}

// rolledBack is the failure of a step that its caller is to hear of. The transaction is dropped, and its other inputs
// are applied again.
type rolledBack struct {
	cause error
	input *input
}

func (r rolledBack) Error() string { return r.cause.Error() }
