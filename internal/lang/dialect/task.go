package dialect

import (
	"encoding/xml"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// The types of this file are those of package model, as they stand in the source. An expression is an element with the
// expression as its text, at which its prefixes are in scope. It need not be in the tree, but File must know its place.

// Task is a model.Task.
type Task struct {
	// Request is an element with the attribute operation, and with portType or with a partnerLink whose partnerRole counts. The
	// operation's messages are the task's input and output. Without it, the types of the variables are.
	Request *xmltree.Node
	// Response, if it is set, names in the same way the operation whose input is the task's output. Here myRole counts.
	Response *xmltree.Node
	TaskDefinition

	IsNotification bool
	Skippable      bool
	FailureFault   xml.Name
	Deadlines      []Deadline
}

// TaskDefinition is a model.TaskDefinition. A task that turns out to be for nobody waits for an administrator.
type TaskDefinition struct {
	Name            string
	Title, Priority Text
	DefaultPriority int

	PotentialOwners, Excluded, Administrators []People
	// IsForEverybody takes the place of PotentialOwners.
	IsForEverybody bool

	Delegation kernel.Delegation
	Delegates  []People
}

// Text is a model.Template. It has one of its fields, or none.
type Text struct {
	// Template is an element whose content is like that of <run:title>: an expression, or text with %htm:input% in it.
	Template *xmltree.Node
	// Pieces are joined, and white space is collapsed.
	Pieces []Piece
}

// Piece is literal text, the string value of an expression, or a replacement.
type Piece struct {
	// Replacement is an element whose text is one %htm:input%.
	Replacement *xmltree.Node

	Literal    string
	Expression *xmltree.Node
}

// Literal returns a constant text.
func Literal(text string) Text { return Text{Pieces: []Piece{{Literal: text}}} }

// People is a model.People.
type People struct {
	Users, Groups Text
	Entity        *xmltree.Node
}

// Deadline is a model.Deadline. Its name may be empty.
type Deadline struct {
	Element     *xmltree.Node // where mistakes are reported
	Name        string
	For, Until  *xmltree.Node
	ToStart     bool
	Escalations []Escalation
	Fault       xml.Name
}

// Escalation is a model.Escalation.
type Escalation struct {
	Name         string
	Condition    *xmltree.Node
	NewOwners    []People
	Notification *TaskDefinition
	Parts        []ComputedPart
}

// ComputedPart is a model.ComputedPart.
type ComputedPart struct {
	Name  string
	Value *xmltree.Node
}

// DefineTask makes a task of the element in an <extensionActivity>, whatever its name. Like an invoke, the element may have a
// name, links, inputVariable or <toParts>, and outputVariable or <fromParts>. A nil task has a mistake that has been reported.
func (p *Project) DefineTask(e *xmltree.Node, task *Task) {
	annotation := p.Annotate(e)
	annotation.IsTask = true
	annotation.Task = task
}
