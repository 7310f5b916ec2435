package host

import (
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
)

// Correlator is a Program that can make a message fit a route.
type Correlator interface {
	// Correlate writes the values of a route's keys into a body, and tells whether the body then has those keys. It also
	// returns a copy that has nothing but those values.
	Correlate(route *kernel.Route, body message.Body) (onlyKeys message.Body, isCorrelated bool)
}
