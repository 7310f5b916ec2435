package engine

import (
	"context"
	"runtime"
	"time"

	"github.com/bpelrun/bpelrun/internal/kernel"
)

// mostSpareWorkers is how many goroutines wait for the next task. A new one would first have to grow its stack.
const mostSpareWorkers = 256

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
		e.running.Add(1)
		if last := len(e.spareWorkers) - 1; last >= 0 {
			e.spareWorkers[last] <- task
			e.spareWorkers = e.spareWorkers[:last]
		} else {
			go e.work(task)
		}
	}
	return true
}

// at is the clock's At for a function that is described, and that does nothing once the engine has closed.
func (e *Engine) at(t time.Time, subject Subject, f func()) (stop func()) {
	if stepper := e.config.Stepper; stepper != nil {
		return stepper.Schedule(t, Work{Do: f, Subject: subject, While: e.ctx})
	}
	return e.clock.At(t, f)
}

func (e *Engine) work(task func()) {
	next := make(chan func(), 1)
	for ; task != nil; task = <-next {
		task()
		e.mu.Lock()
		if e.closed || len(e.spareWorkers) == mostSpareWorkers {
			close(next)
		} else {
			e.spareWorkers = append(e.spareWorkers, next)
		}
		e.mu.Unlock()
		e.running.Done()
	}
}

// refuseTasks lets no further task start, and sends the spare workers away.
func (e *Engine) refuseTasks() {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, next := range e.spareWorkers {
		close(next)
	}
	e.closed = true
	e.spareWorkers = nil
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
