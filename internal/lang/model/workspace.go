package model

import (
	"time"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/limit/budget"
	"github.com/bpelrun/bpelrun/internal/xml/cost"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

// Routine runs compiled Code, and returns the value of an expression. A *message.Fault in its error is thrown as it is, and
// any other error as Code.Failure. All its writes are then taken back.
type Routine func(Workspace) (xpath.Value, error)

// MaxValueDepth is how deep the elements of a value may nest. It is well inside what can be read back, also from an envelope.
const MaxValueDepth = xmltree.MaxDepth - 10

// Workspace is what a Routine can see and do while it runs. A part is nil if the variable is no message.
type Workspace interface {
	Step() Step

	// Read returns the element that holds a value, or nil if there is none. It must not be changed.
	Read(v *Variable, part *wsdl.Part) *xmltree.Node
	// Edit returns that element, or a copy that has taken its place. WillChange must precede each change of a node in it.
	Edit(v *Variable, part *wsdl.Part) *xmltree.Node
	WillChange(n *xmltree.Node)
	// Replace takes over a tree as the value, and gives its top the right name. Nil leaves the variable without a value.
	Replace(v *Variable, part *wsdl.Part, holder *xmltree.Node)

	// Select reads a place as getVariableData does, and Assign writes an element or a text node to one as a copy does.
	Select(Place) (xpath.Value, error)
	Assign(to Place, source *xmltree.Node) error

	LinkIsTrue(*Link) bool
	// CaughtFault returns the fault of the nearest fault handler around the code, or nil.
	CaughtFault() *message.Fault
	// WithData gives a fault the present value of a variable, and returns it. If there is none, it returns another fault.
	WithData(fault *message.Fault, v *Variable) error
	// Log writes a line to the history. It stays there if the code fails.
	Log(line string)
}

// Place is a variable or a part, and perhaps a query in it. The query has the prefixes of the Code.
type Place struct {
	Variable *Variable
	Part     *wsdl.Part
	Query    string
}

// Step is what code knows of the step in which it runs.
type Step struct {
	Process, Instance, Activity string
	Now                         time.Time
	Schemas                     *xsd.Set
	// Account and Budget both charge the step. The first is for work on XML, and the second for scripts.
	Account *cost.Account
	Budget  *budget.Meter
}
