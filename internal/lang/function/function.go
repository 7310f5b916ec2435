// Package function is the form in which a dialect offers XPath functions and variables.
package function

import (
	"encoding/xml"
	"errors"
	"time"

	"github.com/bpelrun/bpelrun/internal/xml/cost"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// Library is the functions and variables of one namespace.
type Library struct {
	// Find returns the function of a local name, or says why there is none for that number of arguments.
	Find func(name string, arguments int) (Function, error)
	// Bind, if it is set, takes the place of Find, for a library that needs to know more of a call. Such a library also serves
	// stylesheets. Its error is ErrUnknown for a name that it does not have.
	Bind func(Site) (Binding, error)
	// Has goes with Bind, and tells whether a stylesheet can call a function of a local name.
	Has func(name string) bool
	// Variables is keyed by local name. A variable is a function without arguments.
	Variables map[string]Function
	// NamesTask, if it is set, tells whether the first argument of a function is the name of a task.
	NamesTask func(name string) bool
}

// ErrUnknown says that a library lacks a function, which an embedding program may still bind.
var ErrUnknown = errors.New("this engine does not have that function")

// Site is a call as it is written.
type Site struct {
	Name         string
	Arguments    []xpath.Argument
	Pos          xmltree.Pos
	InStylesheet bool
}

// Binding is what a Site calls.
type Binding struct {
	Function Function
	// Naming, unless it is 0, is how many arguments at the beginning name a place as those of getVariableData do. The function
	// gets the nodes at that place instead of them, and may return these.
	Naming int
}

// Function changes none of its arguments, and an element that it returns is the top of a new tree.
type Function func(c Context, args []xpath.Value) (xpath.Value, error)

// Call needs as many arguments as Library.Find was told of.
func (f Function) Call(c Context, args []xpath.Value) (xpath.Value, error) {
	const callWork = 20
	c.Account.Work(callWork)
	return f(c, args)
}

// Context is what a call knows besides its arguments.
type Context struct {
	Process    xml.Name
	Properties map[xml.Name]*xmltree.Node
	Instance   string
	Now        time.Time
	// Numbers is nil in a search, which must leave the instance as it is.
	Numbers Numbers
	// Faults is nil in a search too.
	Faults Faults
	Tasks  Tasks
	// Prefixes is an element at which the prefixes of the expression are in scope.
	Prefixes *xmltree.Node
	// Account pays for the call, and ends it with a panic if it passes a limit.
	Account *cost.Account
}

// Numbers gives out numbers that are unique within an instance.
type Numbers interface{ UniqueNumber() uint64 }

// Faults knows the fault whose handler makes a call.
type Faults interface {
	// HandledFault returns false outside a fault handler.
	HandledFault() (Fault, bool)
}

// Fault is a fault as a function sees it.
type Fault struct {
	Name   xml.Name
	Reason string
	// Data has an element for each part, which must not be changed.
	Data []*xmltree.Node
}

// Text converts an argument to a string, which the function is about to read with some care.
func (c Context) Text(arg xpath.Value) string {
	text := xpath.StringOf(arg, c.Account)
	c.Account.Parse(len(text))
	return text
}
