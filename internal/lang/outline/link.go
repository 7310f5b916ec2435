package outline

import (
	"encoding/xml"
	"strings"
	"time"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// Link is a named connection between a process and a partner. It has one role or both.
type Link struct {
	Name string
	Pos  xmltree.Pos
	// MyRole is what the process offers on the link, and PartnerRole what it can call. Either may be nil.
	MyRole, PartnerRole *Role
	Wiring
	// NeedsAddress means that the process calls the link, and never gives it an address itself.
	NeedsAddress bool
}

// Wiring is what a project's own descriptors say of the ends of a link. Any field may be zero.
type Wiring struct {
	// Names are those by which other links are wired to MyRole. Every link also has its NameInNamespace.
	Names []string
	// Paths are those at which MyRole is served, besides the paths of its ports.
	Paths []string
	// PathPatterns are further paths, as path.Match takes them. A path that is spelt out anywhere goes before them.
	PathPatterns []string

	// Peer is one of the Names of the link that is the partner.
	Peer string
	// AddressWithoutPeer is called for as long as the Peer is not deployed.
	AddressWithoutPeer string
	// Absent, unless it is empty, describes a partner that is not to be found by the WSDL or among the deployed processes.
	Absent string
	// Address and Timeout are for calls on the link.
	Address string
	Timeout time.Duration
	// CallsOutside means that a URL is called as it stands, even if it is that of a process of this engine.
	CallsOutside bool
}

// NameInNamespace returns the name that a link has for wiring by the namespace of its process.
func NameInNamespace(namespace, link string) string {
	return xmltree.Clark(xml.Name{Space: namespace, Local: link})
}

// Role is the operations at one end of a link.
type Role struct {
	// Interface is the same for two roles that can call each other.
	Interface  xml.Name
	Operations []*Operation

	// PortType is nil if no WSDL describes the role.
	PortType *wsdl.PortType
	// Port is the one that the process's descriptor chooses, or nil.
	Port *wsdl.Port
}

// Ports returns the ports of all services in the WSDL that have the role's interface.
func (r *Role) Ports() []*wsdl.Port {
	if r.PortType == nil {
		return nil
	}
	return r.PortType.Ports
}

// Operation returns the role's operation of a name, or nil.
func (r *Role) Operation(name string) *Operation {
	for _, o := range r.Operations {
		if o.Name == name {
			return o
		}
	}
	return nil
}

// Operation is a kind of message, with its reply.
type Operation struct {
	Name          string
	OneWay        bool
	Input, Output payload.Shape
	Faults        []Fault

	// WSDL is nil if no WSDL describes the operation.
	WSDL *wsdl.Operation
}

// Fault is one that an operation declares.
type Fault struct {
	Name, MessageType xml.Name
	Data              payload.Shape
}

// With returns an occurrence of the fault.
func (f Fault) With(data message.Body, reason string) *message.Fault {
	return &message.Fault{Name: xmltree.Clark(f.Name), MessageType: xmltree.Clark(f.MessageType), Data: data, Reason: reason}
}

// Endpoint is an operation that a process receives on a link.
type Endpoint struct {
	Process   *Process
	Link      *Link
	Operation *Operation
	Port      string
	// Joins means that even a message which could start an instance may belong to one that exists.
	Joins bool
	// RefusesUnknownKey means that the process does not want a message to wait until an instance has its key.
	RefusesUnknownKey bool
}

// Port returns the name by which routes and messages know an operation of a link.
func Port(link, operation string) string { return link + "/" + operation }

// SplitPort is the inverse of Port.
func SplitPort(port string) (link, operation string) {
	link, operation, _ = strings.Cut(port, "/")
	return link, operation
}

// Call is an activity that calls an operation of a partner.
type Call struct {
	Link      *Link
	Operation *Operation
	OnFailure OnFailure
	// FailsOnUndeclaredFault means that a SOAP fault which the operation does not declare is no usable answer.
	FailsOnUndeclaredFault bool
	// Sets names the variables that take the answer, where the language fixes them.
	Sets []string
}

// String names the link and the operation, as the history does.
func (c *Call) String() string { return c.Link.Name + "." + c.Operation.Name }

// OnFailure is what a process or its descriptor asks for when a call has no usable answer.
type OnFailure struct {
	// Fault, unless it is zero, is thrown in place of an incident: after Attempts, or without them at once.
	Fault xml.Name
	// Attempts, unless it is zero, replaces the engine's setting, and Pause is then the time between any two.
	Attempts int
	Pause    time.Duration
	// Policy, unless it is nil, decides what follows Fault, and any fault with which the partner answers.
	Policy *FaultPolicy
}
