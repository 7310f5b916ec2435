package host

import (
	"time"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
)

// Scheduler is a Program that may have timers which create its instances.
type Scheduler interface {
	StartTimers() []StartTimer
}

// StartTimer is a timer that creates instances. It keeps no state: the engine stores its next Occurrence.
type StartTimer interface {
	// Node identifies it in its version.
	Node() kernel.Node
	// Next returns the first occurrence after a time. It goes on from the last one, or if that has no Due, it begins at
	// that time with the repetitions that are left. The result has no Due if there is no further occurrence.
	Next(last Occurrence, now time.Time) Occurrence
	// HasExpired tells whether the process may no longer start at a time, not even for an occurrence that was missed.
	HasExpired(now time.Time) bool
	// Message returns the message that creates an instance.
	Message() (port string, body message.Body)
}

// Occurrence is one of the times at which a StartTimer is due.
type Occurrence struct {
	Due kernel.Instant `cbor:"1,keyasint,omitempty"`
	// Passed is how many repetitions have come before it.
	Passed int `cbor:"2,keyasint,omitempty"`
	// Due is so many Intervals after the Origin of its series.
	Origin    kernel.Instant `cbor:"3,keyasint,omitempty"`
	Intervals int            `cbor:"4,keyasint,omitempty"`
}
