package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/bpelrun/bpelrun/internal/kernel/fingerprint"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
)

// This file is what a Stepper offers to one who explores all its choices.

// Work is a task of a Stepper.
type Work struct {
	Do func()
	// Subject may be nil.
	Subject Subject
	// While, unless it is nil, makes the task do nothing once it has ended.
	While context.Context
}

// isVoid tells whether the task will do nothing. It is then independent of all others, and no part of the state.
func (w Work) isVoid() bool { return w.While != nil && w.While.Err() != nil }

// isIndependent tells whether running the task first loses no order of all else. That holds for the tasks of the agenda.
// They change nothing but the agenda, and give a due instance an input that does nothing and a transaction. The Stepper
// can put that transaction off for as long as it could have put off the task. Whether the timer fires before or after
// other inputs is a choice within the transaction, and an instance that is still due afterwards is woken again.
func (w Work) isIndependent() bool {
	_, isPass := w.Subject.(passAfter)
	return isPass || w.Subject == beginningOfPass
}

// ErrHalted means that Halt has been called.
var ErrHalted = errors.New("the run was given up")

// ErrPassing is a partner's failure after which the engine does not pause, if it tries again at all.
var ErrPassing = errors.New("the partner could not be reached for a moment")

// Halt gives up the run: the transaction under way commits, and no further task is run.
func (s *Stepper) Halt() { s.halted = true }

// Because calls do, and takes a cause for the description of the messages and inputs that it submits. The cause must
// say all about them, and who hears of their outcome.
func (s *Stepper) Because(cause Label, do func()) {
	if s != nil && s.Exhaustive {
		defer func(outer Label) { s.cause = outer }(s.cause)
		s.cause = cause
	}
	do()
}

func (s *Stepper) currentCause() Label {
	if s == nil || !s.Exhaustive {
		return ""
	}
	return s.cause
}

// InTransaction tells whether the choice at hand is among the steps of one instance.
func (s *Stepper) InTransaction() bool { return s.choosingIn != nil }

// Undone tells whether a transaction of a stored instance has failed. The future of a state within a transaction has
// then depended on the state before that transaction, which Engine.DescribeState does not write.
func (s *Stepper) Undone() bool { return s.undone }

func (s *Stepper) noteUndone(isStored bool) {
	if s != nil && isStored {
		s.undone = true
	}
}

// countedID returns the next id of a kind. Instances are counted apart from messages, of which many are made only to
// be looked at.
func (s *Stepper) countedID(mark string, count *uint32) ident.ID {
	s.mu.Lock()
	defer s.mu.Unlock()
	*count++
	return ident.Counted(s.now, mark, *count)
}

func (e *Engine) newInstanceID() ident.ID {
	if s := e.config.Stepper; s != nil && s.Repeatable {
		return s.countedID(ident.InstanceMark, &s.instances)
	}
	return e.ids.Next(e.clock.Now())
}

func (e *Engine) newID() ident.ID {
	if s := e.config.Stepper; s != nil && s.Repeatable {
		return s.countedID(ident.MessageMark, &s.messages)
	}
	return e.ids.Next(e.clock.Now())
}

// describe writes the tasks as a set, since any of them can go next.
func (s *Stepper) describe(w *fingerprint.Writer) {
	w.Number(s.now.UnixMicro())
	w.Number(int64(s.instances))
	fingerprint.Set(w, slices.DeleteFunc(slices.Clone(s.tasks), Work.isVoid), func(task Work) { describeSubject(w, task.Subject) })
	timers := slices.DeleteFunc(slices.Clone(s.timers), func(t *virtualTimer) bool { return t.work.isVoid() })
	fingerprint.Set(w, timers, func(t *virtualTimer) {
		w.Number(max(t.due.UnixMicro(), s.now.UnixMicro()))
		describeSubject(w, t.work.Subject)
	})
	w.Flags(s.InTransaction())
	if s.InTransaction() {
		s.choosingIn.describeSteps(w)
	}
}
