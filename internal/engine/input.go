package engine

import (
	"slices"

	"github.com/bpelrun/bpelrun/handlers"
	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/store"
)

// input is something that happens to an instance.
type input struct {
	// apply may be nil, to do no more than wake the instance. It returns the turn that follows, if any.
	apply func(*Transaction) kernel.Turn
	// done, which may be nil, is called after the commit, with the error if that failed.
	done func(error)
	// once is set if a commit that conflicts is to be reported; otherwise the input is applied again.
	once  bool
	reach Reach
	// wakeup is the entry of the agenda that the input stands for, if any.
	wakeup *store.Wakeup
	// subject and commandRefusal describe the input to an explorer. Either may be nil.
	subject        Subject
	commandRefusal *error

	refusal error // It is what done is told after the commit, if the input was not applied.
}

// Reach is how an input gets to its instance.
type Reach uint8

// The values of Reach.
const (
	// InTurn is after the inputs before it. An instance in quarantine refuses it.
	InTurn Reach = iota
	// AlsoInQuarantine is after the inputs before it. It can be applied to a salvaged instance.
	AlsoInQuarantine
	// Urgent is before all else, also in quarantine. It interrupts a long step, and is for commands that stop the instance.
	Urgent
)

func (i *input) isUrgent() bool { return i.reach == Urgent }

func (i *input) finish(err error) {
	if i.done != nil {
		i.done(err)
	}
}

// submit gives an instance an input, and starts its runner if that is not at work.
func (e *Engine) submit(id ident.ID, i *input) { e.enqueue(id, nil, nil, i).start() }

// enqueue puts an input in an instance's inbox. Created and v are nil unless the input creates the instance.
func (e *Engine) enqueue(id ident.ID, created *kernel.Instance, v *catalog.Version, i *input) woken {
	e.mu.Lock()
	if e.closed {
		e.mu.Unlock()
		i.finish(errkind.Closed)
		return woken{}
	}
	defer e.mu.Unlock()
	r := e.runners[id]
	if r == nil {
		r = &runner{engine: e, id: id, in: created, version: v, crew: handlers.NewCrew(e.ctx, &e.running)}
		e.runners[id] = r
	}
	if cause := e.config.Stepper.currentCause(); i.subject == nil && cause != "" {
		i.subject = cause
	}
	r.inbox = append(r.inbox, i)
	if i.isUrgent() {
		r.urgent.Add(1)
		if r.stopWaiting != nil {
			r.stopWaiting()
		}
	}
	e.leaveIdle(r)
	if r.active {
		return woken{}
	}
	r.active = true
	return woken{r}
}

// woken has the runner that an input has found idle, and is empty otherwise. Whoever gets it must call one of its methods.
type woken struct{ runner *runner }

// start runs the transaction in a task of its own.
func (w woken) start() {
	if r := w.runner; r != nil && !r.engine.spawnAbout(r, r.run) {
		r.goOnOrIdle(false) // The engine has closed, so this refuses the inputs.
	}
}

// runHere is start for a task that has nothing left to do. It saves waking another goroutine, by running the first
// transaction itself. Under a Stepper that stays a task, since others may come before it.
func (w woken) runHere() {
	if r := w.runner; r != nil && r.engine.config.Stepper == nil {
		r.run()
	} else {
		w.start()
	}
}

// wakeIfInMemory gives an instance a transaction if it has a runner.
func (e *Engine) wakeIfInMemory(id ident.ID) {
	e.mu.Lock()
	r := e.runners[id]
	e.mu.Unlock()
	if r != nil {
		e.submit(id, &input{})
	}
}

// takeInput returns the oldest urgent input, or else the oldest of all, or nil.
func (r *runner) takeInput() *input {
	r.engine.mu.Lock()
	defer r.engine.mu.Unlock()
	if len(r.inbox) == 0 {
		return nil
	}
	if r.urgent.Load() > 0 {
		place := slices.IndexFunc(r.inbox, (*input).isUrgent)
		i := r.inbox[place]
		r.inbox = slices.Delete(r.inbox, place, place+1)
		r.urgent.Add(-1)
		return i
	}
	i := r.inbox[0]
	r.inbox[0] = nil
	r.inbox = r.inbox[1:]
	return i
}

// putBack returns the inputs of a failed transaction to the front of the inbox. Those that are not to be applied twice are
// told of a conflict.
func (r *runner) putBack(inputs []*input) {
	var again []*input
	for _, i := range inputs {
		if i.once {
			i.finish(store.ErrConflict)
		} else {
			again = append(again, i)
		}
	}
	r.engine.mu.Lock()
	defer r.engine.mu.Unlock()
	r.inbox = append(again, r.inbox...)
	for _, i := range again {
		if i.isUrgent() {
			r.urgent.Add(1)
		}
	}
}

func (r *runner) hasInput() bool {
	r.engine.mu.Lock()
	defer r.engine.mu.Unlock()
	return len(r.inbox) > 0
}
