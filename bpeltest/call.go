package bpeltest

import (
	"context"
	"errors"
	"fmt"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/partner"
)

// Call is an invoke that waits for the test to answer it, as its partner.
type Call struct {
	// Body is what the process sent, as JSON.
	Body bpelrun.Data

	engine  *Engine
	request *partner.Request
	ctx     context.Context // It ends when the call is answered or withdrawn.
	done    func(message.Answer, error)
}

func (e *Engine) intercept(ctx context.Context, r *partner.Request, done func(message.Answer, error)) {
	body := r.Operation.Input.JSON(r.Body)
	e.calls = append(e.calls, &Call{Body: bpelrun.JSON(string(body)), engine: e, request: r, ctx: ctx, done: done})
}

// Calls returns the calls of an operation on a partner link that wait for an answer, the oldest first.
// The test fails if no deployed process can make such a call.
func (e *Engine) Calls(partnerLink, operation string) (waiting []*Call) {
	e.t.Helper()
	e.check(e.checkCallable(partnerLink, operation))
	for _, c := range e.calls {
		if c.Open() && c.request.Link.Name == partnerLink && c.request.Operation.Name == operation {
			waiting = append(waiting, c)
		}
	}
	return waiting
}

// Open tells whether the process still waits for the answer. A later one is ignored.
func (c *Call) Open() bool { return c.ctx.Err() == nil }

// Reply answers the call. For a one-way call the body is ignored, and this is the acknowledgement.
func (c *Call) Reply(body string) {
	c.engine.t.Helper()
	var answer message.Answer
	if operation := c.request.Operation; !operation.OneWay {
		answer.Body = c.engine.read(operation.Output, body)
	}
	c.finish(answer, nil)
}

// Fault answers the call with a fault that its operation declares.
func (c *Call) Fault(name, body string) {
	c.engine.t.Helper()
	var declared []string
	for _, f := range c.request.Operation.Faults {
		declared = append(declared, f.Name.Local)
		if f.Name.Local == name {
			c.finish(message.Answer{Fault: f.With(c.engine.read(f.Data, body), "")}, nil)
			return
		}
	}
	c.engine.check(fmt.Errorf("%s declares no fault %q; it declares: %s", c.request.Operation.Name, name, listNames(declared)))
}

// Fail makes the call fail as if the partner were down. The engine makes it again after a pause, and in the
// end raises an incident.
func (c *Call) Fail(cause string) {
	c.engine.t.Helper()
	c.finish(message.Answer{}, errors.New(cause))
}

func (c *Call) finish(answer message.Answer, err error) {
	c.engine.t.Helper()
	c.engine.act(func() { c.done(answer, err) })
}
