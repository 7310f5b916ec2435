package graph

import (
	"encoding/json"

	"github.com/bpelrun/bpelrun/internal/lang/calendar"
	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// ActivityDefinition is the Behaviour of every node of XPDL, where any activity may join, work and split. Its assignments are the
// node's actions for NodeEnter and NodeLeave.
type ActivityDefinition struct {
	Join, Split GatewayType
	// Work is done in order, once or as Loop says.
	Work []*Action
	Loop *Loop // or nil
	// Triggers are waited for while the activity is open: its deadlines and limit, the events on its edge, and those that follow
	// an event-based gateway.
	Triggers []*Trigger
	// Link is where the token goes on, in place of the transitions, or nil.
	Link *Node
	// StartedBy is the trigger of an event sub-process, and nil for any other activity.
	StartedBy *Trigger
}

func (*ActivityDefinition) behaviour() {}

// Activity returns the definition of a node of XPDL.
func (n *Node) Activity() *ActivityDefinition { return n.Behaviour.(*ActivityDefinition) }

// GatewayType is how tokens are joined or split.
type GatewayType uint8

// The values of GatewayType.
const (
	Exclusive GatewayType = iota
	Inclusive
	Concurrent
	EventBased // a split that the first of the following events decides
)

// ConditionType says when a transition of XPDL is considered. It is the Type of the transition's Condition.
type ConditionType uint8

// The values of ConditionType.
const (
	OnCondition ConditionType = iota
	Otherwise
	OnException
	OnAnyException
)

// Loop repeats an activity's work: Count times if that is set, and else While a condition holds.
type Loop struct {
	While     *Expr // nil is true
	TestFirst bool
	Maximum   int // zero for none

	// The rest is for a multi-instance loop.
	Count         *Expr
	Parallel      bool
	FlowCondition FlowCondition
}

// FlowCondition says after which iterations of a multi-instance loop a token goes on.
type FlowCondition uint8

// The values of FlowCondition.
const (
	AfterAll FlowCondition = iota
	AfterOne
	AfterEach
)

// Trigger is something that a token can wait for. As the Body of an action, it makes the token wait.
type Trigger struct {
	Element
	Node *Node
	// On is the Marker of a message, timer, signal, error, escalation or conditional event, or else Deadline or Limit.
	On Marker
	// Subject is the operation of a message, the name of a signal, or the name of an error, escalation or exception.
	Subject    string
	Time       *Time
	Condition  *Expr
	Interrupts bool
	// Fields are the variables that a message lists.
	Fields []string
}

// StartsBranch tells whether the trigger makes a further token each time it fires, and is still waited for afterwards.
func (t *Trigger) StartsBranch() bool {
	return !t.Interrupts && (t.Node.Host != nil || t.Node.Activity().StartedBy == t)
}

// The triggers that are not drawn.
const (
	Deadline Marker = "deadline"
	Limit    Marker = "limit"
)

// Time is a time value: Fixed, unless there is a Script.
type Time struct {
	Fixed  calendar.Deadline
	Script *Expr
	// OnAccept says that the script has no value until someone has taken the work item.
	OnAccept bool
	// Repetitions is how often an event that does not interrupt fires, or Endless.
	Repetitions int
	// First, unless it is zero, is the date at which the cycle of a timer start event begins.
	First calendar.Deadline
}

// Endless is the Repetitions of a timer that fires without end.
const Endless = -1

// FiresAgain tells whether a timer that has fired so many times has repetitions left.
func (t *Time) FiresAgain(fired int) bool { return t.Repetitions < 0 || fired < t.Repetitions }

// Argument ties a parameter to the expression that it is given, the variable that takes its result, or both.
type Argument struct {
	Formal *Field
	In     *Expr
	Out    string
}

// Assign sets a variable.
type Assign struct {
	Target string
	Value  *Expr
}

// Application calls an application. Without a binding it runs Script, or else opens Form, if it has either.
type Application struct {
	Name      string
	Arguments []Argument
	Config    json.RawMessage // the extended attributes, or nil
	Script    *script.Script
	Form      *Form
}

// Form opens a work item.
type Form struct {
	// The work item is for the Performers and for those whom PerformerExpr gives, or else for whoever started the instance.
	Performers    []*Participant
	PerformerExpr *Expr
	Priority      int
	Limit         *Time // or nil
	// Visible are the variables that the work item shows, and Editable are those that it may set.
	Visible, Editable []*Field
	// ListsFields is false if the activity names no fields, and so has them all.
	ListsFields bool
}

// Subflow runs another process as an instance of its own.
type Subflow struct {
	Process   string
	Arguments []Argument
	Detached  bool
}

// Block sends tokens into the nodes of an activity set, and waits until there are none left.
type Block struct {
	Starts []*Node
	// EventSubProcesses can start for as long as it has tokens.
	EventSubProcesses []*Node
}

// Send posts a message to another process of the conversation.
type Send struct {
	Process, Operation string
	Arguments          []Argument
}

// Throw gives a signal, raises an error or an escalation, or terminates.
type Throw struct {
	Kind    Marker
	Subject string
	To      []string // the processes whose other instances a signal reaches
}

func (*Trigger) actionBody()     {}
func (*Assign) actionBody()      {}
func (*Application) actionBody() {}
func (*Form) actionBody()        {}
func (*Subflow) actionBody()     {}
func (*Block) actionBody()       {}
func (*Send) actionBody()        {}
func (*Throw) actionBody()       {}

// Results returns the parameters that the application gives back.
func (a *Application) Results() (fields []*Field) {
	for _, argument := range a.Arguments {
		if argument.Formal.Out {
			fields = append(fields, argument.Formal)
		}
	}
	return fields
}
