// Package outline describes a process in words that every language shares: the operations that it receives, the calls
// that it makes and the tasks that it opens. This is all that the engine knows of a process, besides its host.Program.
package outline

import (
	"encoding/xml"
	"slices"
	"time"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

// Process is the outline of a compiled process. It is immutable.
type Process struct {
	Name     xml.Name
	Language string // It is stored with a deployment, and shown to users.
	// Dialects names the variants of its language in which it is written.
	Dialects []string
	Pos      xmltree.Pos
	// NameOutsideProject, unless it is zero, is the Name that the process has without its project, which may add to the namespace.
	NameOutsideProject xml.Name
	// Files holds the bytes of every file that the compiler read, by its path.
	Files map[string][]byte
	// Retired means that the process is deployed without starting instances.
	Retired bool
	// ValidFrom, unless it is zero, is the time before which the process starts no instances.
	ValidFrom time.Time
	// PrefersStrictConflicts means that it is deployed with the strict conflict rules, unless the settings choose others.
	PrefersStrictConflicts bool
	// WaitLimit, unless it is zero, is how long a message may wait for an activity that receives it.
	WaitLimit time.Duration

	Links     []*Link
	Endpoints []*Endpoint
	Calls     map[kernel.Node]*Call
	Tasks     map[kernel.Node]*Task

	// Needs is the code that the engine's settings must supply.
	Needs []Need
	// SubProcesses are the processes that it starts in a fixed version.
	SubProcesses []SubProcess
	// URLs are the constants in its files that may be addresses of partners. Each ends after its host and port.
	URLs []string

	// WSDL is nil if the language has no XML types.
	WSDL *WSDL
}

// WSDL is what SOAP needs to know of a process whose messages have XML types.
type WSDL struct {
	Definitions *wsdl.Definitions
	Schemas     *xsd.Set
	// Reading is how the process's Files are parsed.
	Reading xmltree.Reading
	// Found gives the path among the process's Files for each import, by its position, whose location does not lead there.
	Found map[xmltree.Pos]string
	// Headers are the SOAP headers that the process reads or writes. A name without a namespace stands for any.
	Headers []xml.Name
	// Addressing, unless it is empty, is the namespace of the WS-Addressing whose MessageID and RelatesTo carry sessions.
	Addressing string
	// AnyAddressing means that a partner may use another version than Addressing, and is then answered in that.
	AnyAddressing bool
	// UnboundCallsUseRPC means that a call without a binding has the style in which this engine would publish its operation.
	UnboundCallsUseRPC bool
}

// NamesHeader tells whether the process names a header, with its namespace or without any.
func (w *WSDL) NamesHeader(name xml.Name) bool {
	return slices.Contains(w.Headers, name) || slices.Contains(w.Headers, xml.Name{Local: name.Local})
}

// Task is an activity that waits for a person.
type Task struct {
	Input, Output payload.Shape
	// GroupsNameUsers means that the groups to which the task is offered may also be the names of single users.
	GroupsNameUsers bool
	// InputIsLive means that the task shows variables which go on changing, so its input is read from the instance.
	InputIsLive bool
	// NeedsUser means that the process asks who has completed the task, so that it cannot be completed without a name.
	NeedsUser bool
}

// SubProcess is a process that another starts.
type SubProcess struct {
	Name string
	// Version is zero for the one that is the default when the parent is deployed.
	Version int
}

// Need is a name in a process that stands for code outside it.
type Need struct {
	Kind NeedKind
	Name xml.Name // Only an XPath function has a namespace.
	Pos  xmltree.Pos
	// Code is that of the finding which reports the need as unbound.
	Code string
	// Remote is the link on which a snippet calls a binding that has an address, or nil if it cannot have one.
	Remote *Link
}

// NeedKind says what can be bound to a Need.
type NeedKind uint8

// The values of NeedKind. A process cannot be deployed without the first two. Without a Binding or ForeignCode it can, and
// fails or stops where it reaches that.
const (
	GoFunction NeedKind = iota
	XPathFunction
	Binding
	// ForeignCode is embedded in a BPEL process, and does not run here. RunnableCode does, unless it is bound.
	ForeignCode
	RunnableCode
)

// Callees returns the names of the links on which the process calls a partner, each once, and those of its snippets.
func (p *Process) Callees() (partnerLinks, snippets []string) {
	for _, link := range p.Links {
		if link.PartnerRole == SnippetRole {
			snippets = append(snippets, link.Name)
		} else if link.PartnerRole != nil && !slices.Contains(partnerLinks, link.Name) {
			partnerLinks = append(partnerLinks, link.Name)
		}
	}
	return partnerLinks, snippets
}

// FaultShape returns the shape of a fault's data.
func (p *Process) FaultShape(f *message.Fault) payload.Shape {
	if p.WSDL == nil {
		return payload.OfElements(nil, f.Data)
	}
	declared := p.WSDL.Definitions.Messages[xmltree.ParseClark(f.MessageType)]
	if declared != nil && len(declared.Parts) == len(f.Data) {
		return payload.Of(p.WSDL.Schemas, declared)
	}
	return payload.OfElements(p.WSDL.Schemas, f.Data)
}

// Receive adds the endpoint of a link and an operation, unless the process has that already, and returns it.
func (p *Process) Receive(link *Link, operation *Operation) *Endpoint {
	port := Port(link.Name, operation.Name)
	for _, known := range p.Endpoints {
		if known.Port == port {
			return known
		}
	}
	added := &Endpoint{Process: p, Link: link, Operation: operation, Port: port}
	p.Endpoints = append(p.Endpoints, added)
	return added
}
