package model

import (
	"encoding/xml"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

// Snippet is an activity that runs code: run:go, or code that a dialect has found in the process.
type Snippet struct {
	Base
	Code *Code
}

// Code is the work of a snippet, or an expression in a language other than XPath. The settings can bind its name to other
// code, which then runs in its place.
type Code struct {
	// Text is the source. For run:go it is the name of the function.
	Text string
	// Name is what it is bound by. Element is "snippet", or the name of the element that holds an expression.
	Name    string `content:"-"`
	Element string
	Pos     xmltree.Pos
	// IsGo marks run:go, without whose binding the process is not deployed.
	IsGo bool
	// Result is the type of an expression's value, and nil for a snippet.
	Result *xsd.Type `content:"-"`

	Visible map[string]*Variable // every variable in scope, by name
	Links   []*Link              // those that a join condition sees
	// Prefixes is an element with the declarations that are in scope.
	Prefixes *xmltree.Node `content:"-"`

	// Its language fills in the following fields.

	// Run is nil if the code needs a binding. Obstacle then says why.
	Run      Routine `content:"-"`
	Obstacle string  `content:"-"`
	// Reads and Writes are the variables that it may use, as far as its text tells.
	Reads, Writes []*Variable
	// Keeps tells whether what is written to a variable lasts. If it is nil, that is so for a snippet and not for an expression.
	Keeps func(*Variable) bool `content:"-"`
	// Failure is the fault that an exception becomes.
	Failure xml.Name `content:"-"`
	// Commits means that a snippet asks for a commit after it.
	Commits bool

	// Remote is the link on which a snippet calls a binding that has an address. It is nil for an expression, which cannot
	// wait, and if a partner link has the name. Describe sets it.
	Remote *outline.Link `content:"-"`
}

// IsExpression tells whether the code gives a value, and is no activity.
func (c *Code) IsExpression() bool { return c.Result != nil }

// KeepsWritesTo tells whether what the code writes to a variable lasts.
func (c *Code) KeepsWritesTo(v *Variable) bool {
	if c.Keeps == nil {
		return !c.IsExpression()
	}
	return c.Keeps(v)
}

// describeCode lists the names of all code as links, by which the settings and the tools know them. It gives each snippet the
// call that it makes if it is bound to an address.
func (p *Process) describeCode() {
	links := map[string]*outline.Link{}
	for _, link := range p.PartnerLinks {
		links[link.Name] = nil // An address under this name is the partner link's.
	}
	for _, code := range p.Code {
		if _, isKnown := links[code.Name]; !isKnown {
			links[code.Name] = &outline.Link{Name: code.Name, Pos: code.Pos, PartnerRole: outline.SnippetRole}
			p.Outline.Links = append(p.Outline.Links, links[code.Name])
		}
	}
	for _, snippet := range p.Snippets {
		if link := links[snippet.Code.Name]; link != nil {
			snippet.Code.Remote = link
			p.Outline.Calls[kernel.Node(snippet.ID)] = &outline.Call{Link: link, Operation: outline.ExecuteSnippet}
		}
	}
}

// Need returns what the settings must or may supply for the code.
func (c *Code) Need() outline.Need {
	need := outline.Need{Name: xml.Name{Local: c.Name}, Pos: c.Pos, Remote: c.Remote}
	switch {
	case c.IsGo:
		need.Kind, need.Code = outline.GoFunction, "BR105"
	case c.Run == nil:
		need.Kind, need.Code = outline.ForeignCode, UnboundCode
	default:
		need.Kind = outline.RunnableCode
	}
	return need
}

// UnboundCode is the code of the finding that reports code which needs a binding.
const UnboundCode = "BR130"
