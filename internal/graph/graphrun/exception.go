package graphrun

import (
	"cmp"
	"errors"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// AsException turns the error of a script, an expression or a Go function into an exception. Nil stays nil.
//
// An exception is an error that is a *host.Failure, and a handler may catch it. Any other error is a mistake in the
// process or its settings, such as an unbound class or an unknown transition, which no handler may hide.
func AsException(err error) error {
	if err == nil {
		return nil
	}
	failure := host.Failure{Message: err.Error()}
	if given, is := errors.AsType[*host.Failure](err); is {
		failure = *given
	} else if thrown, is := errors.AsType[*script.Thrown](err); is {
		failure = host.Failure{Class: thrown.Class, Message: thrown.Message}
	}
	failure.Class = cmp.Or(failure.Class, "java.lang.RuntimeException")
	return &failure
}

// ExceptionOf returns the exception for a fault that a partner, a person or an operator has answered with.
func ExceptionOf(fault *message.Fault) *host.Failure {
	return &host.Failure{Class: fault.QName().Local, Message: fault.Reason}
}
