package engine

import (
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/bpelrun/bpelrun/internal/kernel/ident"
)

type clock interface {
	Now() time.Time
	// At calls f at a time, or earlier.
	At(t time.Time, f func()) (stop func())
}

type realClock struct{}

func (realClock) Now() time.Time { return time.Now() }

// At looks again every minute, because timers do not follow a wall clock that is set or a machine that sleeps.
func (realClock) At(t time.Time, f func()) func() {
	timer := time.AfterFunc(min(time.Until(t), time.Minute), f)
	return func() { timer.Stop() }
}

// Stepper runs an engine's tasks one at a time on the caller's goroutine, on a virtual clock. The same calls and
// the same choices give the same run.
type Stepper struct {
	// Choose picks one of n things that could each happen next. Zero is what a lone caller of a real engine would see,
	// and is what a nil Choose picks.
	Choose func(n int) int
	// Interrupt, which may be nil, is asked after each step of any instance. If it returns a task, the instance commits
	// at once, and that task runs before any other.
	Interrupt func() (task func())
	// BeforeTask, which may be nil, is called by Settle before it looks for each task. It may add some.
	BeforeTask func()
	// Repeatable makes the ids of instances and messages the same in every run. The store must be empty at first.
	Repeatable bool
	// Exhaustive says that Choose belongs to an explorer of all orders. Tasks that will do nothing are then no choice.
	Exhaustive bool
	// IndependentFirst runs a task without a choice if it is independent of all others.
	IndependentFirst bool

	cause               Label
	choosingIn          *Transaction // It is set while Choose picks the kind of its next step,
	choosingFrame       bool         // and this while it picks one of the runnable frames.
	halted, undone      bool
	instances, messages uint32 // how many counted ids there have been

	// interruption is the task that Interrupt has returned, until that runs.
	interruption func()

	mu     sync.Mutex
	now    time.Time
	tasks  []Work
	timers []*virtualTimer
	yields int
	ids    ident.Source // shared by its engines, so that ids still ascend after a restart that takes no time
}

type virtualTimer struct {
	due  time.Time
	work Work
}

// ErrRestless means that a Stepper gave up on a process that never waits.
var ErrRestless = errors.New("a process keeps running without ever waiting; it may be in an endless loop")

// Limits of one Settle.
const (
	mostYields = 200
	mostTasks  = 200_000
)

// NewStepper returns a Stepper whose clock shows a time.
func NewStepper(now time.Time) *Stepper { return &Stepper{now: now} }

// Now is the virtual time.
func (s *Stepper) Now() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.now
}

// At makes f a task once the clock shows t.
func (s *Stepper) At(t time.Time, f func()) (stop func()) { return s.Schedule(t, Work{Do: f}) }

// Schedule is At for work that is described.
func (s *Stepper) Schedule(t time.Time, work Work) (stop func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	timer := &virtualTimer{t, work}
	place := slices.IndexFunc(s.timers, func(other *virtualTimer) bool { return other.due.After(t) })
	if place < 0 {
		place = len(s.timers)
	}
	s.timers = slices.Insert(s.timers, place, timer)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.timers = slices.DeleteFunc(s.timers, func(other *virtualTimer) bool { return other == timer })
	}
}

func (s *Stepper) add(task Work) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tasks = append(s.tasks, task)
}

func (s *Stepper) choose(n int) int {
	if s == nil || s.Choose == nil || n < 2 || s.halted {
		return 0
	}
	return s.Choose(n)
}

// interrupts tells whether the step that has just been taken is to be the last of its commit.
func (s *Stepper) interrupts() bool {
	if s == nil || s.Interrupt == nil {
		return false
	}
	s.interruption = s.Interrupt()
	return s.interruption != nil
}

// Settle runs tasks until there is none.
func (s *Stepper) Settle() error {
	s.yields = 0
	for range mostTasks {
		if s.BeforeTask != nil && !s.halted {
			s.BeforeTask()
		}
		task, found := s.next()
		switch {
		case s.halted:
			return ErrHalted
		case !found:
			return nil
		case !task.isVoid():
			s.Because("", task.Do)
		}
		if s.yields > mostYields {
			break
		}
	}
	return ErrRestless
}

func (s *Stepper) next() (task Work, found bool) {
	if task := s.interruption; task != nil {
		s.interruption = nil
		return Work{Do: task}, true
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.timers) > 0 && !s.timers[0].due.After(s.now) {
		s.tasks = append(s.tasks, s.timers[0].work)
		s.timers = s.timers[1:]
	}
	if s.Exhaustive {
		s.tasks = slices.DeleteFunc(s.tasks, Work.isVoid)
	}
	if len(s.tasks) == 0 {
		return task, false
	}
	i := s.pickTask()
	task = s.tasks[i]
	s.tasks = slices.Delete(s.tasks, i, i+1)
	return task, true
}

// pickTask returns the place of the next task. The caller holds the mutex.
func (s *Stepper) pickTask() int {
	if s.IndependentFirst {
		if i := slices.IndexFunc(s.tasks, Work.isIndependent); i >= 0 {
			return i
		}
	}
	count := len(s.tasks)
	s.mu.Unlock() // Choose may look at the engine. Tasks are only added meanwhile.
	defer s.mu.Lock()
	return s.choose(count)
}

// Approach lets time pass up to t, and settles whenever something is due on the way. What is due at t itself is
// left for the next Settle, so that the caller can make other things happen at the same moment.
func (s *Stepper) Approach(t time.Time) error {
	for s.Now().Before(t) {
		if err := s.Settle(); err != nil {
			return err
		}
		next := t
		s.mu.Lock()
		if len(s.timers) > 0 && s.timers[0].due.Before(t) {
			next = s.timers[0].due
		}
		s.mu.Unlock()
		s.Jump(next)
	}
	return nil
}

// Jump sets the clock forward and runs nothing, as time passes for an engine that is down.
func (s *Stepper) Jump(t time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t.After(s.now) {
		s.now = t
	}
}
