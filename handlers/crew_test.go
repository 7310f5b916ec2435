package handlers

import (
	"bytes"
	"context"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/bpelrun/bpelrun/internal/kernel"
)

// withCrew runs a test in a bubble, which fails it if a goroutine is left waiting.
func withCrew(t *testing.T, test func(t *testing.T, c *Crew, stop context.CancelFunc)) {
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		var running sync.WaitGroup
		c := NewCrew(ctx, &running)
		test(t, c, stop)
		running.Wait()
		if left := len(c.stayed) + len(c.calling); left != 0 {
			t.Errorf("%d strands are left", left)
		}
	})
}

// goroutine returns the number of the calling goroutine.
func goroutine() string {
	trace := make([]byte, 64)
	return string(bytes.Fields(trace[:runtime.Stack(trace, false)])[1])
}

// step takes a step, and returns the goroutine that it ran on.
func step(c *Crew, id kernel.Strand, stay bool) (ran string) {
	c.Step(id, func() bool {
		ran = goroutine()
		return stay
	})
	return ran
}

// block sends a call that lasts as long as its context, and returns that.
func block(c *Crew, id kernel.Strand) context.Context {
	started := make(chan context.Context)
	c.Send(id, func(ctx context.Context) {
		started <- ctx
		<-ctx.Done()
	})
	return <-started
}

func TestOnlyTheMainLineStepsOnItsCallersGoroutine(t *testing.T) {
	withCrew(t, func(t *testing.T, c *Crew, _ context.CancelFunc) {
		if ran := step(c, 0, true); ran != goroutine() {
			t.Errorf("the main line ran on %q", ran)
		}
		if ran := step(c, 1, false); ran == "" || ran == goroutine() {
			t.Errorf("the strand ran on %q", ran)
		}
	})
}

func TestAGoroutineThatStaysTakesItsStrandsNextWork(t *testing.T) {
	withCrew(t, func(t *testing.T, c *Crew, _ context.CancelFunc) {
		first := step(c, 1, true)
		other := step(c, 2, false)
		second := step(c, 1, true)
		sender := make(chan string)
		c.Send(1, func(context.Context) { sender <- goroutine() })
		if sent := <-sender; second != first || sent != first || other == first {
			t.Errorf("steps on %s and %s, the call on %s, another strand on %s", first, second, sent, other)
		}
	})
}

func TestAParkedStrandHasNoGoroutine(t *testing.T) {
	withCrew(t, func(t *testing.T, c *Crew, _ context.CancelFunc) {
		first := step(c, 1, true)
		c.Park(1)
		c.Park(1)
		c.Park(2)
		synctest.Wait()
		if len(c.stayed) != 0 {
			t.Error("the goroutine is still there")
		}
		if step(c, 1, false) == first {
			t.Error("the parked goroutine took a step")
		}
	})
}

func TestACallOutlastsOtherWorkOfItsStrand(t *testing.T) {
	withCrew(t, func(t *testing.T, c *Crew, stop context.CancelFunc) {
		defer stop()
		call := block(c, 1)
		step(c, 1, false)
		step(c, 1, true)
		c.Park(1)
		synctest.Wait()
		if err := call.Err(); err != nil {
			t.Errorf("the call ended: %v", err)
		}
	})
}

func TestCancelEndsTheCallsOfOneStrandAndTheContextEndsAll(t *testing.T) {
	withCrew(t, func(t *testing.T, c *Crew, stop context.CancelFunc) {
		calls := [...]context.Context{block(c, 0), block(c, 1), block(c, 1), block(c, 2)}
		expectEnded := func(want [len(calls)]bool) {
			t.Helper()
			synctest.Wait()
			for i, call := range calls {
				if ended := call.Err() != nil; ended != want[i] {
					t.Errorf("call %d: ended is %t", i, ended)
				}
			}
		}
		c.Cancel(1)
		c.Cancel(3)
		expectEnded([...]bool{false, true, true, false})
		stop()
		expectEnded([...]bool{true, true, true, true})
	})
}

func TestACallIsNotCancelledByAGoroutineThatLeaves(t *testing.T) {
	withCrew(t, func(t *testing.T, c *Crew, _ context.CancelFunc) {
		for range 500 {
			step(c, 1, false)
			state := make(chan error)
			c.Send(1, func(ctx context.Context) {
				runtime.Gosched()
				state <- ctx.Err()
			})
			if err := <-state; err != nil {
				t.Fatal(err)
			}
		}
	})
}
