package model

import (
	"encoding/xml"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
)

// Task is the extension activity that waits for a person, or that only notifies people.
type Task struct {
	Base
	// Scope is the nearest one around it.
	Scope *Scope `content:"-"`
	// Input and Output have no Message if they are only a variable, or are absent.
	Input, Output Payload
	TaskDefinition
	Due Timeout // may be empty

	IsNotification bool
	Skippable      bool
	// FailureFault, unless it is zero, is thrown in place of taskFailed.
	FailureFault xml.Name
	Deadlines    []Deadline
	// OwnerIsRead means that some expression may ask who has completed the task.
	OwnerIsRead bool `content:"-"`
}

// IsNamed tells whether a name is that of the activity or of its definition.
func (t *Task) IsNamed(name string) bool { return name != "" && (t.Name == name || t.TaskName == name) }

// TaskDefinition says what a task or a notification shows, and whom it is for. Each template may be nil.
type TaskDefinition struct {
	TaskName               string
	Title, Owner, Priority *Template
	DefaultPriority        int

	// PotentialOwners are the recipients of a notification.
	PotentialOwners, Excluded, Administrators []People
	// MayBeUnassigned means that a task which is for nobody waits for an administrator. Otherwise that is a fault, except that
	// a task which does not try to name anybody is for everybody.
	MayBeUnassigned bool

	Delegation kernel.Delegation
	Delegates  []People
}

// People has one of Users, Groups and Entity.
type People struct {
	Users, Groups *Template
	// Entity gives users and groups as function.PeopleOf reads them.
	Entity *Expr
}

// Deadline is a time by which a task should be completed or, with ToStart, started.
type Deadline struct {
	// Name is unique in its task, and is stored with its timer.
	Name string
	Timeout
	ToStart     bool
	Escalations []Escalation
	// Fault, unless it is zero, withdraws the task and is thrown.
	Fault xml.Name
}

// Escalation is what happens at a missed deadline: a Notification, or else a reassignment to NewOwners.
type Escalation struct {
	Name      string
	Condition *Expr // nil means true
	NewOwners []People

	Notification *TaskDefinition
	// Parts are the notification's input. Without any, it has that of the task.
	Parts []ComputedPart
}

// ComputedPart is a part of a message that an expression gives.
type ComputedPart struct {
	Name  string
	Value *Expr
}

// Template gives a list of texts. It is an XPath expression, whose context node is the task's input (of a message,
// the first part), or Pieces in the replacement form %htm:input.part\path%.
type Template struct {
	Expr   *Expr
	Pieces []Piece
	// CollapsesSpace makes one space of each run of white space.
	CollapsesSpace bool
}

// Piece is literal Text, or a replacement from the task's input: from Part if it is a message, narrowed by Query if any.
type Piece struct {
	Text    string
	Replace bool
	Part    *wsdl.Part
	Query   *Expr
	// FirstOnly leaves out all nodes but the first.
	FirstOnly bool
}

// ShapeOfPayload returns the shape of a task's input or output.
func (p *Process) ShapeOfPayload(data Payload) payload.Shape {
	if data.Message == nil {
		return p.ShapeOf(data.Variable)
	}
	return payload.Of(p.Schemas, data.Message)
}
