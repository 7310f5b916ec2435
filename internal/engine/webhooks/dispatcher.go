// Package webhooks tells other systems of tasks, incidents and the ends of instances.
//
// A transaction adds its events to its own batch, a copy for each webhook. The sender of each webhook reads them from the
// store in rounds, gives them to the receiver, and deletes those that were taken. So an instance never waits for a
// receiver, and a backlog takes no memory. Receivers are outside the engine, so all this runs on the real clock.
package webhooks

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/report/telemetry"
	"github.com/bpelrun/bpelrun/store"
)

// Config is what a Dispatcher needs of its engine.
type Config struct {
	Records *records.Store
	Metrics *telemetry.Metrics
	// Node is zero unless the store is shared. Alive tells whether another cluster node still runs.
	Node  store.Node
	Alive func(store.Node) (bool, error)
}

// Dispatcher runs a sender for each webhook of an engine. It is safe for concurrent use.
type Dispatcher struct {
	Config
	hooks   atomic.Pointer[Audience]
	ctx     context.Context // It ends with Close.
	stop    context.CancelFunc
	running sync.WaitGroup

	mu         sync.Mutex
	senders    map[string]*sender
	hasStarted bool
	isSweeping bool
}

// New returns one that has no webhooks, and sends nothing until Start.
func New(config Config) *Dispatcher {
	d := &Dispatcher{Config: config, senders: map[string]*sender{}}
	d.ctx, d.stop = context.WithCancel(context.Background())
	d.hooks.Store(new(Audience))
	return d
}

// Hooks returns the present webhooks.
func (d *Dispatcher) Hooks() Audience { return *d.hooks.Load() }

// Replace changes the webhooks. The events that wait under a name go to the hook that now has it, without further pause.
func (d *Dispatcher) Replace(hooks Audience) {
	if len(hooks) > 0 {
		d.registerGauges()
	}
	d.mu.Lock()
	old := d.hooks.Swap(&hooks)
	d.matchSenders()
	d.mu.Unlock()
	old.release() // Closing a connection can take time, and instances need the lock for Wake.
}

func (a Audience) release() {
	for _, hook := range a {
		if hook.Release != nil {
			hook.Release()
		}
	}
}

// Start begins to send, and to drop the events that have expired.
func (d *Dispatcher) Start(ctx context.Context) {
	leftOver, _ := d.storedNames(ctx) // If this fails, the events of removed webhooks stay until the next start.
	d.mu.Lock()
	defer d.mu.Unlock()
	d.hasStarted = true
	d.matchSenders()
	if len(leftOver) > 0 {
		d.registerGauges()
		d.startSweeping()
	}
}

// matchSenders leaves one sender for each webhook.
func (d *Dispatcher) matchSenders() {
	if !d.hasStarted || d.ctx.Err() != nil {
		return
	}
	hooks := d.Hooks()
	for name, s := range d.senders {
		if !slices.ContainsFunc(hooks, func(hook Hook) bool { return hook.Name == name }) {
			s.stop()
			delete(d.senders, name)
		}
	}
	for _, hook := range hooks {
		if s := d.senders[hook.Name]; s != nil {
			s.hook.Store(&hook)
			s.wake()
			continue
		}
		ctx, stop := context.WithCancel(d.ctx)
		s := &sender{dispatcher: d, name: hook.Name, stop: stop, woken: make(chan struct{}, 1)}
		s.hook.Store(&hook)
		d.senders[hook.Name] = s
		d.running.Go(func() { s.run(ctx) })
		d.startSweeping()
	}
}

// Wake says that events have been committed. Without it they are found a little later.
func (d *Dispatcher) Wake() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, s := range d.senders {
		s.wake()
	}
}

// Close cancels the attempts that are under way, and waits for them.
func (d *Dispatcher) Close() {
	d.mu.Lock()
	d.stop()
	d.mu.Unlock()
	d.running.Wait()
	d.Hooks().release()
}
