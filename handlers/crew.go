package handlers

import (
	"context"
	"sync"

	"github.com/bpelrun/bpelrun/internal/kernel"
)

// Crew is the goroutines of one process instance's strands.
//
// A strand has a goroutine only while it has work: it takes a step when it is given the turn, stays for the commit
// if that step left a call in the outbox, and sends the call. If the strand gets another turn or call meanwhile, as
// a flow inside a handler can, it gets a second goroutine. A strand that only waits is parked: it has none.
//
// Its methods are called by one goroutine at a time: the one that hands out the instance's turns.
type Crew struct {
	ctx     context.Context
	running *sync.WaitGroup

	// stepping counts the one step that is being taken on a strand's goroutine.
	stepping sync.WaitGroup
	// stayed leads to the goroutines that have stayed after a step. It belongs to whoever has the turn.
	stayed map[kernel.Strand]chan job

	mu      sync.Mutex
	calling map[kernel.Strand]*calls
}

// calls are those of one strand that are under way.
type calls struct {
	ctx    context.Context
	cancel context.CancelFunc
	count  int
}

// job is work for a strand's goroutine. It returns the channel on which to wait for more, or nil to leave.
type job func() chan job

// NewCrew makes a crew whose calls end with ctx, and count in running.
func NewCrew(ctx context.Context, running *sync.WaitGroup) *Crew {
	return &Crew{ctx: ctx, running: running}
}

// Step runs a step on the strand's goroutine, and waits for it. The goroutine stays if the step returns true, until
// it is given more work or Park is called. The main line's steps run on the caller's goroutine.
func (c *Crew) Step(id kernel.Strand, step func() (stay bool)) {
	if id == 0 {
		step()
		return
	}
	c.stepping.Add(1)
	c.assign(id, func() chan job {
		defer c.stepping.Done()
		if !step() {
			return nil
		}
		if c.stayed == nil {
			c.stayed = map[kernel.Strand]chan job{}
		}
		more := make(chan job, 1)
		c.stayed[id] = more
		return more
	})
	c.stepping.Wait()
}

// Send runs a call on the strand's goroutine, and does not wait. Its context ends when the strand is cancelled.
func (c *Crew) Send(id kernel.Strand, call func(ctx context.Context)) {
	ctx := c.beginCall(id)
	c.assign(id, func() chan job {
		defer c.endCall(id)
		call(ctx)
		return nil
	})
}

// assign hands a job to the strand's goroutine that has stayed, or else to a new one.
func (c *Crew) assign(id kernel.Strand, work job) {
	if more := c.stayed[id]; more != nil {
		delete(c.stayed, id)
		more <- work
		return
	}
	go workThrough(work)
}

// workThrough is the life of a strand's goroutine.
func workThrough(work job) {
	for more := work(); more != nil; more = work() {
		work = <-more
	}
}

// Park lets the strand's goroutine go, if it stayed after a step.
func (c *Crew) Park(id kernel.Strand) {
	if c.stayed[id] != nil {
		c.assign(id, func() chan job { return nil })
	}
}

// beginCall returns the context that the strand's calls share.
func (c *Crew) beginCall(id kernel.Strand) context.Context {
	c.running.Add(1)
	c.mu.Lock()
	defer c.mu.Unlock()
	underWay := c.calling[id]
	if underWay == nil {
		underWay = &calls{}
		underWay.ctx, underWay.cancel = context.WithCancel(c.ctx)
		if c.calling == nil {
			c.calling = map[kernel.Strand]*calls{}
		}
		c.calling[id] = underWay
	}
	underWay.count++
	return underWay.ctx
}

// endCall forgets a strand that has no calls left.
func (c *Crew) endCall(id kernel.Strand) {
	defer c.running.Done()
	c.mu.Lock()
	defer c.mu.Unlock()
	underWay := c.calling[id]
	underWay.count--
	if underWay.count == 0 {
		underWay.cancel()
		delete(c.calling, id)
	}
}

// Cancel ends the calls of a strand whose end has been committed.
func (c *Crew) Cancel(id kernel.Strand) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if underWay := c.calling[id]; underWay != nil {
		underWay.cancel()
	}
}
