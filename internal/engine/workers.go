package engine

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/bpelrun/bpelrun/internal/kernel"
)

// spawn starts a task, and tells whether the engine was open.
func (e *Engine) spawn(task func()) bool { return e.spawnAbout(nil, task) }

// spawnAbout is spawn for a task that is described.
func (e *Engine) spawnAbout(subject Subject, task func()) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.spawnLocked(subject, task)
}

func (e *Engine) spawnLocked(subject Subject, task func()) bool {
	switch {
	case e.closed:
		return false
	case e.config.Stepper != nil:
		e.config.Stepper.add(Work{Do: task, Subject: subject, While: e.ctx})
	default:
		e.running.Go(task)
	}
	return true
}

// runOnLentGoroutine is spawn for a caller that would only wait: the task runs before it returns.
func (e *Engine) runOnLentGoroutine(task func()) bool {
	e.mu.Lock()
	if e.closed {
		e.mu.Unlock()
		return false
	}
	e.running.Add(1)
	e.mu.Unlock()
	defer e.running.Done()
	defer crashOnPanic()
	task()
	return true
}

// crashOnPanic makes a panic end the program, as it does in any other task. The owner of a lent goroutine may recover from
// it, as net/http does, and the instance would then stand still for good. A panic in a step does not get this far.
func crashOnPanic() {
	if cause := recover(); cause != nil {
		report := fmt.Sprintf("%v\n\n%s", cause, debug.Stack())
		go func() { panic(report) }()
		select {}
	}
}

// at is the clock's At for a function that is described, and that does nothing once the engine has closed.
func (e *Engine) at(t time.Time, subject Subject, f func()) (stop func()) {
	if stepper := e.config.Stepper; stepper != nil {
		return stepper.Schedule(t, Work{Do: f, Subject: subject, While: e.ctx})
	}
	return e.clock.At(t, f)
}

// refuseTasks lets no further task start.
func (e *Engine) refuseTasks() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.closed = true
}

// startOnStrand runs a call on the goroutine of the strand that made it. Under a Stepper that is a task, which waits for the
// call to return, so that the order stays the Stepper's choice.
func (r *runner) startOnStrand(strand kernel.Strand, a *attempt) {
	if r.engine.config.Stepper == nil {
		r.crew.Send(strand, a.run)
		return
	}
	r.engine.spawnAbout(a, func() {
		returned := make(chan bool, 1)
		r.crew.Send(strand, func(ctx context.Context) {
			defer close(returned)
			a.run(ctx)
			returned <- true
		})
		if !<-returned {
			runtime.Goexit() // The partner has ended its goroutine, as a test's Fatal does. It was meant for the caller of the Stepper.
		}
	})
}
