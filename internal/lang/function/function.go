// Package function is the form in which a dialect offers XPath functions and variables.
package function

import (
	"encoding/xml"
	"time"

	"github.com/bpelrun/bpelrun/internal/xml/cost"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// Library is the functions and variables of one namespace.
type Library struct {
	// Find returns the function of a local name, or says why there is none for that number of arguments.
	Find func(name string, arguments int) (Function, error)
	// Variables is keyed by local name. A variable is a function without arguments.
	Variables map[string]Function
	// NamesTask, if it is set, tells whether the first argument of a function is the name of a task.
	NamesTask func(name string) bool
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
	Tasks   Tasks
	// Prefixes is an element at which the prefixes of the expression are in scope.
	Prefixes *xmltree.Node
	// Account pays for the call, and ends it with a panic if it passes a limit.
	Account *cost.Account
}

// Numbers gives out numbers that are unique within an instance.
type Numbers interface{ UniqueNumber() uint64 }

// Text converts an argument to a string, which the function is about to read with some care.
func (c Context) Text(arg xpath.Value) string {
	text := xpath.StringOf(arg, c.Account)
	c.Account.Parse(len(text))
	return text
}
