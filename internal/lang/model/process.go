// Package model is the compiled form of a WS-BPEL process: an immutable tree of nested scopes in which every name
// is resolved. Package bpel builds it and package scope runs it.
package model

import (
	"encoding/xml"
	"time"

	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

// Namespaces of the standard and of this engine's extensions and faults.
const (
	Namespace          = "http://docs.oasis-open.org/wsbpel/2.0/process/executable"
	ServiceRefSpace    = "http://docs.oasis-open.org/wsbpel/2.0/serviceref"
	ExtensionNamespace = "urn:bpelrun"
)

// ID names an activity or declaration in stored frames, so its derivation must never change. It is twice the
// position, from 1, of the declaring element among all elements of the .bpel file in document order. What an
// element implies besides itself (the scope around an invoke with handlers, the counter of a forEach, the variable
// of an onEvent or catch, a scope's default message exchange) has that number plus one. In a file of n elements, the
// scope that a handler or forEach of an older language leaves out has the number of that element plus 2n, and a
// message exchange that is not declared has the number of the first element that names it plus 4n. The other
// elements that a dialect adds have the even numbers above 6n, in document order.
type ID int32

// Process is a compiled process.
type Process struct {
	Name         xml.Name
	Root         *Scope
	Activities   map[ID]Activity // all of them, the root and every other scope included
	PartnerLinks []*PartnerLink  // of all scopes, in document order
	Inbound      []*Inbound      // of every receive, onMessage and onEvent, in document order
	Definitions  *wsdl.Definitions
	Schemas      *xsd.Set
	// NameOutsideProject, unless it is zero, is the Name that the process has without its project, which may add to the namespace.
	NameOutsideProject xml.Name
	// Files holds the bytes of every file that was read, by its path in the file system given to the compiler.
	Files map[string][]byte
	// Reading is how they were parsed.
	Reading xmltree.Reading
	// Found gives the path among Files for each import, by its position, whose location does not lead there.
	Found    map[xmltree.Pos]string
	Snippets []*Snippet
	// Code is that of the Snippets and of expressions, in document order.
	Code []*Code
	// Functions must be bound by the embedding program before the process is deployed.
	Functions []*Call
	// Headers are the SOAP headers that it reads or writes with header=. A name without a namespace stands for any.
	Headers []xml.Name
	// MetadataHeaders are those that its activities read into variables of their own. They do not stay with the message.
	MetadataHeaders []xml.Name

	// Searches are the expressions by whose values an instance can be found, in document order.
	Searches []Search
	// CompileSearch compiles the expression of a further one, with the prefixes of the root element. It changes nothing.
	CompileSearch func(text string) (*Expr, error)

	// Dialects names those in which it is written, and Habits is what they have switched on.
	Dialects []string
	Habits   Habits
	// Words are those of its language, for the history and for diagrams.
	Words Words

	// WaitLimit is as in outline.Process.
	WaitLimit time.Duration

	// ValidFrom and PrefersStrictConflicts are as in outline.Process.
	ValidFrom              time.Time
	PrefersStrictConflicts bool
	// Retired and Properties come from its descriptor. A property is the element that a process reads.
	Retired    bool
	Properties map[xml.Name]*xmltree.Node

	// Outline is what the engine sees of the process. Describe sets it.
	Outline *outline.Process
}

// Search is a run:search. Its expression reads only the variables of the process itself.
type Search struct {
	Name string
	Expr *Expr
}

// Declaration is what a scope declares. At run time it lives in the nearest enclosing frame of that scope.
type Declaration struct {
	ID    ID
	Name  string
	Pos   xmltree.Pos
	Scope *Scope
}

// Variable has exactly one of Message, Element and Type.
type Variable struct {
	Declaration
	Message *wsdl.Message
	Element *xsd.Element
	Type    *xsd.Type
	Init    *From // or nil
}

// PartnerLink has one role or both.
type PartnerLink struct {
	Declaration
	MyRole, PartnerRole *wsdl.PortType
	// MustInitialize is initializePartnerRole="yes".
	MustInitialize bool

	// Provided and Invoked are the ports that the descriptor names for MyRole and PartnerRole, or nil.
	Provided, Invoked *wsdl.Port
	outline.Wiring

	// Outline is what the engine sees of the link. Describe sets it.
	Outline *outline.Link
}

// UnknownRole stands for a role that could not be resolved, which is not the same as having none. Only a process that is
// refused has one.
var UnknownRole = &wsdl.PortType{}

// CorrelationSet is a list of properties whose values name a conversation.
type CorrelationSet struct {
	Declaration
	Properties []*wsdl.Property
}

// MessageExchange pairs requests with replies. A default exchange has no name.
type MessageExchange struct {
	Declaration
}
