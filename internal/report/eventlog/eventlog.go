// Package eventlog turns the history of an instance, in any language, into the state changes of its activities, and
// writes those for analysis tools. The states are those of the WfMC's Business Process Analytics Format (BPAF).
package eventlog

import (
	"strings"
	"time"
)

// State is that of an instance or of one run of an activity.
type State string

// The values of State.
const (
	Ready      State = "Open.NotRunning.Ready"
	Reserved   State = "Open.NotRunning.Reserved"
	InProgress State = "Open.Running.InProgress"
	Suspended  State = "Open.Running.Suspended"
	Succeeded  State = "Closed.Completed.Success"
	Failed     State = "Closed.Completed.Failed"
	Exited     State = "Closed.Cancelled.Exited"
	Obsolete   State = "Closed.Cancelled.Obsolete"
	Aborted    State = "Closed.Cancelled.Aborted"
	Terminated State = "Closed.Cancelled.Terminated"
)

// Closed tells whether no state follows.
func (s State) Closed() bool { return strings.HasPrefix(string(s), "Closed") }

// Instance is a process instance.
type Instance struct {
	ID, Process string
	ProcessID   string // the file's own, or else the name
	Version     int
}

// Activity is a place in a process.
type Activity struct {
	Node       int
	ID         string // the file's own, or else the node's number
	Name, Kind string
	Lane       string
	// FormerVersion is zero unless the place is in a version that the instance has left. Node and ID are then of that version.
	FormerVersion int
}

// Change is a change of state. The same history always gives the same changes, with the same IDs.
type Change struct {
	ID              string
	Time            time.Time
	State, Previous State
	// Activity is nil for the instance itself. Run is the same for all changes of one run of it.
	Activity *Activity
	Run      string
	// Participant is the person who has a task, or the partner that is called.
	Participant string
	// User and Via are set if a caller, Via, made the change for a user.
	User, Via string
}

// Sink takes the changes of one instance after the other.
type Sink interface {
	Begin(Instance) error
	Add(Change) error
	// End follows the changes of an instance, and Close the last instance.
	End() error
	Close() error
}
