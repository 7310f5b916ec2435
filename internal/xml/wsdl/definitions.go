// Package wsdl reads WSDL 1.1 with the extensions of WS-BPEL: partner link types, properties and their aliases.
package wsdl

import (
	"encoding/xml"

	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

// Definitions is everything that the WSDL files of one process define, with references resolved. It is immutable.
//
// A definition with a Flaw has no certain meaning, and a process that uses it is refused. Where it refers to
// something undefined it holds an empty stand-in of that name, so that code which lists definitions meets no nil.
type Definitions struct {
	Files            []*xmltree.File
	Messages         map[xml.Name]*Message
	PortTypes        map[xml.Name]*PortType
	PartnerLinkTypes map[xml.Name]*PartnerLinkType
	Properties       map[xml.Name]*Property

	headers []*Part // that a binding puts into a SOAP header
}

// Message is a message type.
type Message struct {
	Name  xml.Name
	Pos   xmltree.Pos
	Parts []*Part
	Flaw  *Problem
}

// Part has either an Element or a Type.
type Part struct {
	Name    string
	Index   int // in Message.Parts
	Element *xsd.Element
	Type    *xsd.Type
	// AnyNamespace lets a sender put the element that holds the value into another namespace than that of Root.
	AnyNamespace bool
}

// PortType is a set of operations.
type PortType struct {
	Name       xml.Name
	Pos        xmltree.Pos
	File       *xmltree.File
	Operations []*Operation
	Ports      []*Port // the ports of all services that offer it: SOAP 1.1, then SOAP 1.2, then HTTP
	Flaw       *Problem
}

// Operation is one-way if it has no Output.
type Operation struct {
	Name          string
	Pos           xmltree.Pos
	Input, Output *Message
	Faults        []*Fault
	Flaw          *Problem
}

// Fault is a fault that an operation declares. Its name is in the namespace of the port type.
type Fault struct {
	Name    xml.Name
	Message *Message
}

// PartnerLinkType names the port type of each role.
type PartnerLinkType struct {
	Name  xml.Name
	Pos   xmltree.Pos
	Roles map[string]*PortType
	Flaw  *Problem
}

// Property is a named value that messages and variables carry in different places.
type Property struct {
	Name    xml.Name
	Pos     xmltree.Pos
	Element *xsd.Element // nil unless it was declared by element
	Type    *xsd.Type    // its own, or its element's
	Aliases []*Alias
	Flaw    *Problem
}

// Alias locates a property in a Message's Part, or in an Element, or in a Type. Where the Collection allows it, an alias
// of a Message may have a Header in place of the Part, or neither, and then its Query starts at MessageElement. An
// alias with a Header and no Message applies to every message.
type Alias struct {
	Property *Property
	Pos      xmltree.Pos
	Message  *Message
	Part     *Part
	Header   *Header
	Element  *xsd.Element
	Type     *xsd.Type
	// Query is nil for the whole value. It has no variables or extension functions. Its context node is the element
	// that holds the value.
	Query *xpath.Expr
	// QuerySource is the text of the Query, with its language and the namespaces that it may use.
	QuerySource string
	Flaw        *Problem
}

// Part returns the part of a name, or nil.
func (m *Message) Part(name string) *Part {
	for _, p := range m.Parts {
		if p.Name == name {
			return p
		}
	}
	return nil
}

// Root returns the name of the element that holds the part's value: its element, or its own name without a namespace.
func (p *Part) Root() xml.Name {
	if p.Element != nil {
		return p.Element.Name
	}
	return xml.Name{Local: p.Name}
}

// Operation returns the operation of a name, or nil.
func (p *PortType) Operation(name string) *Operation {
	for _, o := range p.Operations {
		if o.Name == name {
			return o
		}
	}
	return nil
}
