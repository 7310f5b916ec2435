package graph

import "github.com/bpelrun/bpelrun/internal/lang/calendar"

// XPDL is what only a process of XPDL has. Its assignments are its actions for ProcessStart and ProcessEnd.
type XPDL struct {
	Fields       []*Field
	Participants map[string]*Participant // by Id
	// Starts are where the operations start and run put tokens.
	Starts []*Node
	// StartTriggers create an instance.
	StartTriggers []*Trigger
	// StartTimers are the triggers of those timer start events among Starts that create instances by themselves.
	StartTimers []*Trigger
	// EventSubProcesses are those at the top level.
	EventSubProcesses []*Node
	// MessageTriggers are for the messages that a running instance can take.
	MessageTriggers []*Trigger
	// CaughtSignals lists the signals that it catches and that another instance may throw.
	CaughtSignals []string
	// Obstacles say why the process can only be drawn.
	Obstacles []string
	// Private keeps anyone but another process from starting it.
	Private            bool
	Limit              *Trigger // or nil
	ValidFrom, ValidTo calendar.Deadline
	DurationUnit       string
}

// The variables that expressions have besides the fields. The first two are the same.
const (
	ActivatedTime = "ACTIVITY_ACTIVATED_TIME"
	CreatedTime   = "shark_activity_created_time"
	AcceptedTime  = "ACTIVITY_ACCEPTED_TIME"
	StartedTime   = "PROCESS_STARTED_TIME"
	LoopCounter   = "loopCounter"
)

// Participant is a performer.
type Participant struct {
	Name           string
	Person, System bool
}
