package engine

import (
	"cmp"

	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
)

// Command is what a person does to an instance, as one step. It returns the turn that follows, if any. If it fails, it must
// have changed nothing. It may be called again if its commit is refused.
type Command func(*Transaction) (kernel.Turn, error)

// SubmitCommand gives an instance a command. It calls done once that is durable, or has failed.
func (e *Engine) SubmitCommand(id ident.ID, reach Reach, c Command, done func(error)) {
	var refusal error
	e.submit(id, &input{
		reach: reach, commandRefusal: &refusal,
		apply: func(tx *Transaction) (turn kernel.Turn) {
			turn, refusal = c(tx)
			return turn
		},
		done: func(err error) { done(cmp.Or(err, refusal)) },
	})
}

// Instance is the one that the transaction changes.
func (tx *Transaction) Instance() *kernel.Instance { return tx.in }

// Version is that of the instance.
func (tx *Transaction) Version() *catalog.Version { return tx.version }

// RecordCommand adds to the history what an operator has done at a frame. By is who that was, if that is known.
func (tx *Transaction) RecordCommand(f *kernel.Frame, what, by string) {
	if by != "" {
		what += ", by " + by
	}
	tx.in.Record(f, kernel.Operated, what)
}

// Obey suspends, resumes, cancels or terminates a running instance, and with it the sub-processes that it waits for.
func (tx *Transaction) Obey(order kernel.Verb, by string) {
	in := tx.in
	switch {
	case order == kernel.Terminate:
		tx.RecordCommand(in.Root, string(order), by)
		in.End(kernel.Aborted, nil, message.EngineFault("instanceTerminated", "an operator terminated the instance"))
	case order == kernel.Cancel && !in.Cancelled:
		tx.RecordCommand(in.Root, string(order), by)
		tx.cancel()
	case order == kernel.Suspend && !in.Suspended:
		in.SetSuspended(true)
		tx.RecordCommand(in.Root, string(order), by)
	case order == kernel.Proceed && in.Suspended:
		in.SetSuspended(false)
		tx.RecordCommand(in.Root, string(order), by)
		tx.deliverHeld()
	}
}

// cancel begins the end of the instance. One that is suspended is resumed, or its handlers could not run.
func (tx *Transaction) cancel() {
	in := tx.in
	in.Cancelled = true
	tx.version.Program.Cancel(in)
	if in.Suspended {
		in.SetSuspended(false)
		tx.deliverHeld()
	}
}

// CheckObeys returns why the instance cannot obey an order, or nil. In quarantine it cannot run the handlers of a cancellation.
func (tx *Transaction) CheckObeys(order kernel.Verb) error {
	if order == kernel.Cancel && (tx.in.Quarantine != nil || tx.in.Salvaged()) {
		return tx.refusalInQuarantine()
	}
	return nil
}

// ReachOf returns how an order gets to an instance. One that stops it must get through while it is busy.
func ReachOf(order kernel.Verb) Reach {
	if order == kernel.Proceed {
		return AlsoInQuarantine
	}
	return Urgent
}

// CheckRunning refuses a command for an instance that has ended.
func CheckRunning(in *kernel.Instance) error {
	if in.Status != kernel.Running {
		return errkind.State.Errorf("instance %s has ended (%s)", in.ID, in.Status)
	}
	return nil
}
