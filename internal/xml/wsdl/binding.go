package wsdl

import (
	"cmp"
	"encoding/xml"
	"slices"
	"strings"

	"github.com/antchfx/xmlquery"

	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// Port is a binding at an address. If no service offers a port type, each of its SOAP bindings is a Port without
// service, name and address.
type Port struct {
	Service     xml.Name
	Name        string
	Address     string
	SOAP12      bool
	HTTP        bool // it has WSDL's HTTP binding, and no SOAP
	Addressing  bool // it asks for WS-Addressing
	BindingName xml.Name
	Binding     map[string]*BoundOperation // by operation name
}

// BoundOperation says how an operation travels in SOAP.
type BoundOperation struct {
	Action        string
	RPC           bool
	Encoded       bool
	Input, Output BoundMessage
	// HTTP takes the place of all these if the binding is WSDL's HTTP binding.
	HTTP *HTTPOperation
}

// BoundMessage says where the parts of a message go. One that is in neither list does not travel.
type BoundMessage struct {
	Namespace     string // of the wrapper element, for RPC
	Body, Headers []*Part
}

// HeaderPart returns the first part of a name that a binding puts into a SOAP header, or nil.
func (d *Definitions) HeaderPart(name string) *Part {
	if i := slices.IndexFunc(d.headers, func(p *Part) bool { return p.Name == name }); i >= 0 {
		return d.headers[i]
	}
	return nil
}

// binding lives only until the ports are read. Its flaw stops no process, which can get its addresses elsewhere.
type binding struct {
	portType   *PortType
	operations map[string]*BoundOperation
	addressing bool
	flaw       *Problem
}

func (r *resolver) binding(e *xmltree.Node) {
	b := &binding{operations: map[string]*BoundOperation{}, addressing: r.asksForAddressing(e)}
	if !r.define(BindingKind, e, &b.flaw) {
		return
	}
	r.bindings[r.name(e)] = b
	b.portType, _ = refer(r, e, "type", PortTypeKind, in(r.PortTypes), &b.flaw)
	if b.portType == nil {
		return
	}
	style := attr(r.first(e, "soap:binding | soap12:binding"), "style")
	for _, o := range r.all(e, "wsdl:operation") {
		operation := b.portType.Operation(attr(o, "name"))
		if operation == nil {
			continue
		}
		soap := r.first(o, "soap:operation | soap12:operation")
		b.operations[operation.Name] = &BoundOperation{
			Action:  attr(soap, "soapAction"),
			RPC:     cmp.Or(attr(soap, "style"), style) == "rpc",
			Encoded: r.first(o, "*/soap:body[@use = 'encoded'] | */soap12:body[@use = 'encoded']") != nil,
			Input:   r.boundMessage(r.first(o, "wsdl:input"), operation.Input),
			Output:  r.boundMessage(r.first(o, "wsdl:output"), operation.Output),
			HTTP:    r.httpOperation(e, o, operation),
		}
	}
}

// boundMessage keeps a header part out of the body even if soap:body does not, as the common stacks do.
func (r *resolver) boundMessage(e *xmltree.Node, m *Message) (b BoundMessage) {
	if m == nil {
		return b
	}
	b.Body = m.Parts
	if e == nil {
		return b
	}
	for _, header := range r.all(e, "soap:header | soap12:header") {
		name, _ := xmltree.ResolveQName(header, attr(header, "message"))
		holder := r.Messages[name]
		if holder == nil {
			continue
		}
		if part := holder.Part(attr(header, "part")); part != nil {
			r.headers = append(r.headers, part)
			if holder == m {
				b.Headers = append(b.Headers, part)
			}
		}
	}
	body := r.first(e, "soap:body | soap12:body")
	listed := m.PartNames()
	if body != nil {
		if parts, set := xmltree.Attr(body, "", "parts"); set {
			listed = strings.Fields(parts)
		}
	}
	b.Namespace = attr(body, "namespace")
	b.Body = slices.DeleteFunc(slices.Clone(m.Parts), func(p *Part) bool {
		return slices.Contains(b.Headers, p) || !slices.Contains(listed, p.Name)
	})
	return b
}

// asksForAddressing looks at a binding or port, and at the policies of the same file that it refers to.
func (r *resolver) asksForAddressing(e *xmltree.Node) bool {
	holders := []*xmltree.Node{e}
	for _, reference := range r.all(e, ".//*[local-name() = 'PolicyReference']") {
		for _, policy := range r.all(r.file.Root, "*[local-name() = 'Policy']") {
			if slices.ContainsFunc(policy.Attr, func(a xmlquery.Attr) bool { return "#"+a.Value == attr(reference, "URI") }) {
				holders = append(holders, policy)
			}
		}
	}
	return slices.ContainsFunc(holders, func(holder *xmltree.Node) bool {
		return r.first(holder, ".//*[local-name() = 'UsingAddressing' or local-name() = 'Addressing']") != nil
	})
}

func (r *resolver) port(e *xmltree.Node) {
	var flaw *Problem
	b, name := refer(r, e, "binding", BindingKind, in(r.bindings), &flaw)
	if b == nil || b.portType == nil {
		return
	}
	address := r.first(e, "soap:address | soap12:address | http:address")
	b.portType.Ports = append(b.portType.Ports, &Port{
		Service: r.name(e.Parent), Name: attr(e, "name"), Address: attr(address, "location"),
		SOAP12: address.NamespaceURI == soap12Namespace, HTTP: address.NamespaceURI == prefixes["http"],
		Addressing: b.addressing || r.asksForAddressing(e), BindingName: name, Binding: b.operations,
	})
}

// unoffered lets a binding count although its address is given elsewhere.
func (r *resolver) unoffered(e *xmltree.Node) {
	b := r.bindings[r.name(e)]
	if b.portType == nil || slices.ContainsFunc(b.portType.Ports, func(p *Port) bool { return p.Name != "" }) {
		return
	}
	b.portType.Ports = append(b.portType.Ports, &Port{
		SOAP12: r.first(e, "soap12:binding") != nil, Addressing: b.addressing, BindingName: r.name(e), Binding: b.operations,
	})
}
