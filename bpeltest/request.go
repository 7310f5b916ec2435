package bpeltest

import (
	"errors"
	"fmt"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
)

// Request is a request-response message, which may stay open while the test goes on.
type Request struct {
	engine   *Engine
	message  bpelrun.Message
	body     string
	answered bool
	// blocked is true while the request waits for an incident, when nothing listens for its answer.
	blocked bool
}

// Request sends a request, and does not wait for its answer.
func (e *Engine) Request(process, operation, body string) *Request {
	e.t.Helper()
	key := fmt.Sprint("bpeltest-", len(e.requests))
	r := &Request{engine: e, body: body, message: bpelrun.Message{Process: process, Operation: operation, Body: data(body), IdempotencyKey: key}}
	e.requests = append(e.requests, r)
	e.act(r.submit)
	return r
}

func (r *Request) submit() {
	e := r.engine
	e.t.Helper()
	s := e.submission(r.message.Process, r.message.Operation, r.body)
	s.IdempotencyKey = r.message.IdempotencyKey
	e.core.Submit(s, func(_ engine.Outcome, err error) {
		r.blocked = errors.Is(err, errkind.PartnerFailed)
		r.answered = !r.blocked && !errors.Is(err, errkind.Closed)
	})
}

// Open tells whether the request has no answer yet.
func (r *Request) Open() bool {
	if !r.answered && r.blocked {
		r.engine.act(r.submit)
	}
	return !r.answered
}

// answer asks again with the same key, which gives the first answer.
func (r *Request) answer() (bpelrun.Data, error) {
	r.engine.t.Helper()
	r.engine.checkAlone("Reply or Fault of a Request")
	return r.engine.Call(r.engine.t.Context(), r.message)
}

// Reply returns the reply. The test fails if the request is open or got a fault.
func (r *Request) Reply() bpelrun.Data {
	r.engine.t.Helper()
	reply, err := r.answer()
	r.engine.check(err)
	return reply
}

// Fault returns the fault. The test fails if the request is open or got a reply.
func (r *Request) Fault() *bpelrun.Fault {
	r.engine.t.Helper()
	reply, err := r.answer()
	var fault *bpelrun.Fault
	if err == nil {
		err = fmt.Errorf("%s got no fault, but the reply %s", r.message.Operation, reply)
	}
	if !errors.As(err, &fault) {
		r.engine.check(err)
	}
	return fault
}
