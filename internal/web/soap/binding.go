package soap

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
)

// binding is one way for an operation to travel.
type binding struct {
	*wsdl.BoundOperation
	port      *wsdl.Port
	portType  *wsdl.PortType
	operation *wsdl.Operation
}

// bindings returns the ways for an operation to travel: that of the chosen port, or else that of each usable port, or
// else one that is made up. With the last comes an error if the WSDL binds the operation in another way.
func bindings(portType *wsdl.PortType, o *wsdl.Operation, chosen *wsdl.Port) (usable []binding, refused error) {
	for _, port := range portType.Ports {
		b := port.Binding[o.Name]
		switch {
		case b == nil || (chosen != nil && !samePort(port, chosen)):
		case port.HTTP:
			refused = fmt.Errorf("the port %s has the address of WSDL's HTTP binding, so it takes no SOAP; use a SOAP port, or give its binding an http:binding", port.Name)
		case b.Encoded:
			refused = fmt.Errorf("the port %s binds %s with SOAP encoding (rpc/encoded), which is not supported; use=\"literal\" is", port.Name, o.Name)
		default:
			usable = append(usable, binding{b, port, portType, o})
		}
	}
	if usable != nil {
		return usable, nil
	}
	return []binding{defaultBinding(portType, o)}, refused
}

// samePort goes by names, since each version of a process has ports of its own.
func samePort(a, b *wsdl.Port) bool { return a.Service == b.Service && a.Name == b.Name }

var noPort = &wsdl.Port{}

// defaultBinding is SOAP 1.1 document/literal, with every part in the body.
func defaultBinding(portType *wsdl.PortType, o *wsdl.Operation) binding {
	b := &wsdl.BoundOperation{Input: wsdl.BoundMessage{Body: o.Input.Parts}}
	if o.Output != nil {
		b.Output.Body = o.Output.Parts
	}
	return binding{b, noPort, portType, o}
}

// needsRPC tells whether an operation that nothing binds has a part with a type, for which only the rpc style has a
// name. One that is bound with SOAP encoding does not, so that its clients are refused, and not misread.
func needsRPC(portType *wsdl.PortType, o *wsdl.Operation) bool {
	typed := func(m *wsdl.Message) bool {
		return m != nil && slices.ContainsFunc(m.Parts, func(p *wsdl.Part) bool { return p.Element == nil })
	}
	return (typed(o.Input) || typed(o.Output)) &&
		!slices.ContainsFunc(portType.Ports, func(port *wsdl.Port) bool { return !port.HTTP && port.Binding[o.Name] != nil })
}

// asRPC returns a binding that is made up in the rpc style.
func (b binding) asRPC() binding {
	rpc := *b.BoundOperation
	rpc.RPC = true
	rpc.Input.Namespace = b.portType.Name.Space
	rpc.Output.Namespace = b.portType.Name.Space
	b.BoundOperation = &rpc
	return b
}

// bindingOfCall prefers, where the descriptor names no port, the one at the address that is called.
func bindingOfCall(portType *wsdl.PortType, o *wsdl.Operation, invoked *wsdl.Port, address string) (binding, error) {
	usable, refused := bindings(portType, o, invoked)
	for _, b := range usable {
		if b.port.Address == address {
			return b, refused
		}
	}
	return usable[0], refused
}

// actionOfCall returns the SOAP action of a call. An operation without a binding has its name, as in the binding that is
// published for it. A binding's empty action stays empty, unless the receiver could then not tell the operation from another.
func (b binding) actionOfCall() string {
	switch {
	case b.port == noPort:
		return b.operation.Name
	case b.Action == "" && slices.ContainsFunc(b.portType.Operations, b.looksLike):
		return cmp.Or(explicitAction(localChild(b.declaration(), "input")), b.operation.Name)
	}
	return b.Action
}

// looksLike tells whether another operation of the port has no action either, and a body that begins with the same element.
func (b binding) looksLike(o *wsdl.Operation) bool {
	bound := b.port.Binding[o.Name]
	if o == b.operation || bound == nil || bound.Action != "" {
		return false
	}
	return binding{bound, b.port, b.portType, o}.input().first() == b.input().first()
}

func (b binding) version() *version {
	if b.port.SOAP12 {
		return soap12
	}
	return soap11
}

func (b binding) input() layout {
	return layout{b.Input, b.operation.Input, b.RPC, b.operation.Name}
}

func (b binding) output() layout {
	return layout{b.Output, b.operation.Output, b.RPC, b.operation.Name + "Response"}
}
