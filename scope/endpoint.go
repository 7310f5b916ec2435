package scope

import (
	"cmp"
	"encoding/xml"
	"net/url"
	"strings"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/partner/httpurl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

const (
	addressing2005 = "http://www.w3.org/2005/08/addressing"
	sessionSpace   = "http://www.apache.org/ode/type/session"
)

func endpointOf(f *kernel.Frame, link *model.PartnerLink) endpoint {
	if e := kernel.Get[endpoint](declaringFrame(f, &link.Declaration), programNode(link.ID)); e != nil {
		return *e
	}
	return endpoint{}
}

// assignedAddress returns the address that the process gave a link, or else the partner did, unless the operator did.
func (r *run) assignedAddress(f *kernel.Frame, link *model.PartnerLink) string {
	e := endpointOf(f, link)
	if e.Address == "" && e.Callback != "" && !r.settings.Addresses.Fixed(link.Outline) {
		return e.Callback
	}
	return e.Address
}

func usableAddress(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Scheme == "bpelrun" || httpurl.Valid(u))
}

func (r *run) partnerAddress(f *kernel.Frame, link *model.PartnerLink) (address string, local bool, err error) {
	return r.resolveAddress(link, r.assignedAddress(f, link))
}

// resolveAddress returns the address to use for a link, given the one that is assigned, if any.
func (r *run) resolveAddress(link *model.PartnerLink, assigned string) (address string, local bool, err error) {
	address, local, err = r.settings.Addresses.Partner(link.Outline, assigned)
	if err != nil {
		return "", false, standardFault("uninitializedPartnerRole", "%v", err)
	}
	return address, local, nil
}

// endpointReference returns an end of a partner link as a service-ref with a WS-Addressing reference.
func (r *run) endpointReference(f *kernel.Frame, link *model.PartnerLink, myRole bool) (ref *xmltree.Node, err error) {
	var location string
	session := endpointOf(f, link).Session
	if myRole {
		location = r.settings.Addresses.Own(link.Outline)
		session = r.giveSession(f, link)
	} else {
		location, _, err = r.partnerAddress(f, link)
		if err != nil {
			return nil, err
		}
	}
	space := cmp.Or(r.process.Habits.AddressingNamespace, addressing2005)
	isEarly := r.process.Habits.UsesEarlyAddressing
	holder := "ReferenceParameters"
	if isEarly {
		holder = "ReferenceProperties"
	}
	reference := newReference(space, holder, location, session)
	if !myRole {
		r.appendParameters(reference, r.partnerParameters(f, link))
	}
	if isEarly {
		return reference, nil
	}
	ref = xmltree.NewElement(xml.Name{Space: model.ServiceRefSpace, Local: "service-ref"})
	xmltree.Append(ref, reference)
	return ref, nil
}

// newReference makes an EndpointReference in a version of WS-Addressing, whose name for the holder of the session differs.
func newReference(space, holder, location, session string) *xmltree.Node {
	address := xmltree.NewElement(xml.Name{Space: space, Local: "Address"})
	xmltree.AppendText(address, location)
	reference := xmltree.NewElement(xml.Name{Space: space, Local: "EndpointReference"})
	xmltree.Append(reference, address)
	if session != "" {
		parameters := xmltree.NewElement(xml.Name{Space: space, Local: holder})
		parameter := xmltree.NewElement(xml.Name{Space: sessionSpace, Local: "session"})
		xmltree.AppendText(parameter, session)
		xmltree.Append(parameters, parameter)
		xmltree.Append(reference, parameters)
	}
	return reference
}

func (r *run) setEndpoint(f *kernel.Frame, link *model.PartnerLink, source xpath.Node) error {
	text := xpath.TextOf(source, r.account)
	address := text
	if isElement(source) && xmltree.FirstElement(source.Tree) != nil {
		address = findAddress(source.Tree)
	}
	address = xmltree.TrimSpace(address)
	if address == "" && isElement(source) && r.conversesByAddressing() {
		address = addressOfNamedService(link, source.Tree)
	}
	if !usableAddress(address) {
		return standardFault("unsupportedReference", "partner link %q needs a WS-Addressing EndpointReference, a soap:address or text with an http or https URL, but got %q",
			link.Name, xmltree.TrimSpace(text))
	}
	at := declaringFrame(f, &link.Declaration)
	before := endpointOf(f, link)
	now := endpoint{Address: address}
	if isElement(source) {
		now.Session = findSession(source.Tree)
		now.Parameters = r.parametersIn(source.Tree)
	}
	if now.Session == "" && cmp.Or(before.Address, before.Callback, address) == address {
		now.Session = before.Session
		now.Addressing = before.Addressing
	}
	r.undo.others = append(r.undo.others, func() { r.in.Set(at, programNode(link.ID), &before) })
	r.in.Set(at, programNode(link.ID), &now)
	return nil
}

// findSession returns the first session below an element, in ODE's namespace or its forerunner's.
func findSession(element *xmltree.Node) (session string) {
	for child := range xmltree.Elements(element) {
		if isSession(child) {
			return xmltree.TrimSpace(xmltree.Text(child))
		}
		session = cmp.Or(session, findSession(child))
	}
	return session
}

// findAddress returns the first wsa:Address or soap:address below an element, in any version of those standards.
func findAddress(element *xmltree.Node) string {
	for child := range xmltree.Elements(element) {
		address, located := xmltree.Attr(child, "", "location")
		switch {
		case child.Data == "Address":
			address = xmltree.Text(child)
		case child.Data != "address" || !located:
			address = findAddress(child)
		}
		if address != "" {
			return address
		}
	}
	return ""
}

// addressOfNamedService returns the address that the WSDL has for the first wsa:ServiceName below an element, or "". A copy
// may have lost the declaration of the name's prefix, so only its local part counts.
func addressOfNamedService(link *model.PartnerLink, element *xmltree.Node) string {
	for child := range xmltree.Elements(element) {
		if child.Data != "ServiceName" {
			if address := addressOfNamedService(link, child); address != "" {
				return address
			}
			continue
		}
		name := xmltree.TrimSpace(xmltree.Text(child))
		service := name[strings.LastIndexAny(name, ":}")+1:]
		portName, _ := xmltree.Attr(child, "", "PortName")
		for _, port := range link.PartnerRole.Ports {
			if port.Service.Local == service && (portName == "" || port.Name == portName) {
				return port.Address
			}
		}
	}
	return ""
}
