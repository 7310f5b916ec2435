package bpelrun

import (
	"context"
	"errors"
	"fmt"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/partner"
)

// Partner does what a process invokes on a partner link. It may block and do I/O: it runs on the goroutine of the
// handler instance or branch that invoked, after that step is durable. Its context ends when the invoke is terminated
// or the engine closes, and after the Timeout of its [Calls].
//
// It is called at least once for each invoke, with the same IdempotencyKey each time. A [Fault] as its error is thrown
// in the process; one that the operation declares needs only its local name. An error that wraps [ErrRetry], or
// any after the time-out, has the call made again after a pause, and in the end become an [Incident]. Any other
// error, and a panic, throws {urn:bpelrun}goFailure.
//
// Under the name of a jPDL class or an XPDL application it gets and returns the JSON that docs/jpdl.md gives for an HTTP
// binding, and a Fault is an exception as it is from a [Binding]. Under the name of a BPEL snippet it gets and returns the
// JSON that docs/java.md gives.
type Partner func(ctx context.Context, r Request) (Data, error)

// Request is an invoke that has reached a [Partner].
type Request struct {
	Process, Instance      string
	PartnerLink, Operation string
	Body                   Data
	IdempotencyKey         string
}

// ErrRetry is wrapped by a [Partner] whose failure may pass.
var ErrRetry = errors.New("try again later")

func (p Partner) adapt() partner.Func {
	if p == nil {
		return nil
	}
	return func(ctx context.Context, r *partner.Request, done func(message.Answer, error)) {
		ctx, cancel := context.WithTimeout(ctx, r.Settings.Timeout)
		defer cancel()
		answer, err := p.answer(ctx, r)
		if err != nil && !errors.Is(err, ErrRetry) && ctx.Err() == nil {
			reason := fmt.Sprintf("%s on partner %s: %v", r.Operation.Name, r.Link.Name, err)
			answer, err = message.Answer{Fault: message.EngineFault("goFailure", reason)}, nil
		}
		done(answer, err)
	}
}

func (p Partner) answer(ctx context.Context, r *partner.Request) (answer message.Answer, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	reply, err := p(ctx, Request{
		Process: r.ProcessName, Instance: r.Instance, PartnerLink: r.Link.Name, Operation: r.Operation.Name,
		Body: dataOf(r.Operation.Input, r.Body), IdempotencyKey: r.IdempotencyKey,
	})
	var fault *Fault
	switch {
	case errors.As(err, &fault) && r.Operation.Input.Plain != nil && r.Operation != outline.ExecuteSnippet:
		answer.Body, err = Value(host.Reply{Failure: fault.exception()}).as(r.Operation.Output)
	case errors.As(err, &fault):
		answer.Fault, err = partnerFault(r, fault)
	case err == nil && !r.Operation.OneWay:
		err = r.Memory.AdmitAnswer(reply.text())
		if err == nil {
			answer.Body, err = reply.as(r.Operation.Output)
		}
		if err != nil {
			err = fmt.Errorf("its reply is wrong: %w", err)
		}
	}
	return answer, err
}

func partnerFault(r *partner.Request, f *Fault) (*message.Fault, error) {
	for _, declared := range r.Operation.Faults {
		spaceMatches := f.Name.Space == "" || f.Name.Space == declared.Name.Space
		if declared.Name.Local != f.Name.Local || !spaceMatches {
			continue
		}
		data, err := f.Data.as(declared.Data)
		if err != nil {
			return nil, fmt.Errorf("the data of its fault %s is wrong: %w", f.Name.Local, err)
		}
		return declared.With(data, f.Reason), nil
	}
	return f.internal()
}
