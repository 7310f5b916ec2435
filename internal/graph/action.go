package graph

import (
	"encoding/json"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/calendar"
	"github.com/bpelrun/bpelrun/internal/lang/script"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// Expr is an expression, or a text with expressions in it.
type Expr struct {
	Text     string
	Pos      xmltree.Pos
	Template *script.Template
	Script   *script.Script // in place of Template, in XPDL
}

// Due is a time: an offset from now, or from the date that Base gives if it is not nil.
type Due struct {
	Base   *Expr
	Offset calendar.Duration
}

// Mapping ties a variable of the process to one of a script, a task or a sub-process.
type Mapping struct {
	Name, MappedName      string
	Read, Write, Required bool
	// Label and Input say how a task's form shows the variable. Each may be empty.
	Label string
	Input InputType
}

// InputType is the kind of value that a form asks for.
type InputType string

// The values of InputType.
const (
	LineInput    InputType = "string"
	TextInput    InputType = "text" // It may have several lines.
	IntegerInput InputType = "integer"
	NumberInput  InputType = "number"
	BooleanInput InputType = "boolean"
	DateInput    InputType = "date"
)

// InputTypes lists the values of InputType.
var InputTypes = []InputType{LineInput, TextInput, IntegerInput, NumberInput, BooleanInput, DateInput}

// Action is anything that a process does and that can fail. The search for an ExceptionHandler begins at its Parent.
type Action struct {
	Element
	Role Role
	// RejectsPropagated keeps it from running for an event that has propagated from an inner element.
	RejectsPropagated bool
	// Async lets the token go on, and runs the action after the next commit.
	Async bool
	// Body is what the action does. It is nil if the action refers to one that the file does not have.
	Body ActionBody
}

// Binding returns the name of the binding that an action needs, if any.
func (a *Action) Binding() string {
	switch actionBody := a.Body.(type) {
	case *Class:
		return actionBody.Name
	case *Application:
		if actionBody.Script == nil && actionBody.Form == nil {
			return actionBody.Name
		}
	case *Mail:
		return MailBinding
	}
	return ""
}

// SplitList returns the words of a list with commas between them.
func SplitList(text string) (words []string) {
	for word := range strings.SplitSeq(text, ",") {
		word = strings.TrimSpace(word)
		if word != "" {
			words = append(words, word)
		}
	}
	return words
}

// Role says what an action is for.
type Role string

// The values of Role.
const (
	ForAction      Role = "action"
	ForDecision    Role = "decision"
	ForAssignment  Role = "assignment"
	ForController  Role = "controller"
	ForMail        Role = "mail"
	ForApplication Role = "application"
)

// ActionBody is what an action does: a pointer to an Expr or to one of the structs that have the method actionBody.
type ActionBody interface{ actionBody() }

// Script is a program in the file. With no readable mapping it sees every variable; it saves only the writable ones.
type Script struct {
	Program  *script.Script
	Mappings []Mapping
}

// Class is a Java class, which is left to a binding.
type Class struct {
	Name string
	// Config is an object with a field for each child element, or a string with the raw content, or nil.
	Config json.RawMessage
}

// MailBinding is the name of the binding that sends mail.
const MailBinding = "mail"

// Mail is sent by the binding MailBinding. Each expression may be nil.
type Mail struct {
	Template                           string
	To, Actors, Cc, Bcc, Subject, Text *Expr
	// ToAssignee addresses it to the owner of the task, or else to its pool.
	ToAssignee bool
}

// Timer starts a timer on the token.
type Timer struct {
	Name       string
	Due        *Due
	Repeat     calendar.Duration // zero if it fires once
	Transition string
	Action     *Action // or nil
	// Scoped marks the timer of a node or a task. It is cancelled when the token leaves the node, or the task ends.
	Scoped bool
}

// CancelTimer removes the token's timers of a name, or if Timer is set, those that it has started.
type CancelTimer struct {
	Name  string
	Timer *Timer
}

// Actors gives a task to an actor, a pool or both. Each expression may be nil.
type Actors struct{ Actor, Pool *Expr }

// AssignmentExpression is jBPM's assignment expression. It finds a user or a group, term by term.
type AssignmentExpression struct{ Terms []Term }

// Term is a part of an AssignmentExpression, such as group(sales).
type Term struct{ Kind, Argument string }

func (*Expr) actionBody()                 {}
func (*Script) actionBody()               {}
func (*Class) actionBody()                {}
func (*Mail) actionBody()                 {}
func (*Timer) actionBody()                {}
func (*CancelTimer) actionBody()          {}
func (*Actors) actionBody()               {}
func (*AssignmentExpression) actionBody() {}

// Assignment is an action whose role is ForAssignment.
type Assignment = Action

// ExceptionHandler handles the failures of a class and its subclasses, or all failures if Class is empty.
type ExceptionHandler struct {
	Element
	Class   string
	Actions []*Action
}

// Task is work for a person.
type Task struct {
	Element
	Node                 *Node // nil for one that only actions create
	Blocking, Signalling bool
	Priority             int
	Due                  *Due  // or nil
	Title, Condition     *Expr // each may be nil
	Lane                 *Lane // it overrides Assignment
	Assignment           *Assignment
	// A task has Mappings, or a Controller, or neither, and then reads and writes the variables of the process.
	Mappings   []Mapping
	Controller *Action
}
