package oracle

import (
	"cmp"
	"encoding/xml"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/dialect/oracle/composite"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/option"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// wire connects each partner link as the composite's wires say.
func (r *reader) wire(process *model.Process) {
	wires := r.composite.Wires()
	for _, link := range process.PartnerLinks {
		own := r.endOf(link)
		link.Names = append(link.Names, r.nameOf(own))
		for _, w := range wires {
			switch {
			case w.Target == own && link.MyRole != nil:
				r.serve(process, link, w.Source)
			case w.Source == own && link.PartnerRole != nil:
				r.call(process, link, w.Target)
			}
		}
	}
	r.nameUnwiredComponents(wires)
}

// endOf returns the end that a link is of its wires. A subprocess in a file of its own is a component, and has its own wires.
func (r *reader) endOf(link *model.PartnerLink) composite.End {
	return composite.End{Element: cmp.Or(r.composite.ComponentOf(link.Pos.File), r.component), Link: link.Name}
}

func (r *reader) nameOf(end composite.End) string {
	return componentLinkName(r.composite.Name, end.Name(), end.Link)
}

// isProcess is also true of a subprocess, which runs as a part of the process that calls it.
func isProcess(component *xmltree.Node) bool {
	return len(syntax.Named(component, "implementation.bpel"))+len(syntax.Named(component, "implementation.sbpel")) > 0
}

// isPlainHTTP tells whether a binding is Oracle's HTTP binding, which has no SOAP envelopes although it is a binding.ws.
func isPlainHTTP(binding *xmltree.Node) bool { return syntax.Attr(binding, "supports") == "http" }

// requestBindings are those by which a client sends a service the same requests as over SOAP.
var requestBindings = []string{"binding.ws", "binding.adf", "binding.direct"}

// serve offers a link to the source of a wire.
func (r *reader) serve(process *model.Process, link *model.PartnerLink, source composite.End) {
	awaitReplyAddress(link)
	if source.Element.Data == "service" {
		link.Names = append(link.Names, serviceName(r.composite.Name, source.Name()))
		link.PathPatterns = append(link.PathPatterns, servicePatterns(r.composite.Name, source.Name())...)
	}
	for _, technique := range composite.Techniques(source.Element) {
		switch {
		case slices.Contains(requestBindings, technique.Data) && !isPlainHTTP(technique):
			r.nameSecurity(technique, "anyone who may send to this engine can call it; see its settings for sign-in")
		case !isProcess(source.Element):
			r.nameAbsentCaller(process, link, describeTechnique(technique))
		}
	}
}

// call gives a link the target of a wire for its partner.
func (r *reader) call(process *model.Process, link *model.PartnerLink, target composite.End) {
	if isProcess(target.Element) {
		link.Peer = r.nameOf(target)
		return
	}
	for _, binding := range syntax.Named(target.Element, "binding.ws") {
		if !isPlainHTTP(binding) {
			r.callWebService(process, link, binding)
			return
		}
	}
	techniques := composite.Techniques(target.Element)
	if len(techniques) == 0 {
		return
	}
	technique := techniques[0]
	if peer := peerAt(syntax.Attr(technique, "address")); technique.Data == "binding.direct" && peer != "" {
		link.Peer = peer
	} else {
		r.nameAbsentPartner(process, link, describeTechnique(technique))
	}
}

func (r *reader) callWebService(process *model.Process, link *model.PartnerLink, binding *xmltree.Node) {
	service, portName := composite.PortOf(binding)
	var ofPort string
	for _, port := range link.PartnerRole.Ports {
		if port.Service == service && port.Name == portName {
			link.Invoked = port
			ofPort = port.Address
		}
	}
	location := syntax.Attr(binding, "location")
	address := cmp.Or(composite.Property(binding, composite.AddressProperty), addressOfWSDL(location), ofPort)
	if address == "" {
		address = r.addressInFile(location, service, portName)
	}
	switch peer := peerAt(pathOf(cmp.Or(address, location))); {
	case hasToken(address) && peer == "":
		link.Absent = "an address with a token"
		r.warnInComposite(binding, descriptorCode, "the address of %q has a token that only Oracle's server fills in; %s",
			syntax.Attr(binding.Parent, "name"), option.BindPartner(process.Name.Local+"/"+link.Name))
	case hasToken(address), address == "":
		link.Peer = peer
	default:
		callAt(link, address)
	}
	r.nameSecurity(binding, "calls carry no credentials unless the settings give partner link "+link.Name+" some")
}

// addressInFile returns the address of a port in a WSDL file that the process does not have, or "". JDeveloper keeps such a
// copy of what a server has published, which repeats the definitions of the abstract file.
func (r *reader) addressInFile(location string, service xml.Name, port string) string {
	name := r.pathInComposite(location)
	file, err := r.Files.Peek(name)
	if err != nil {
		return ""
	}
	for _, address := range syntax.SelectAll(file.Root, "wsdl:service/wsdl:port/*[local-name() = 'address']") {
		isWanted := syntax.Attr(address.Parent, "name") == port && syntax.Attr(address.Parent.Parent, "name") == service.Local
		if isWanted && r.Keep(name) {
			return syntax.Attr(address, "location")
		}
	}
	return ""
}

// nameSecurity warns of the policies of Oracle's Web Services Manager that secure a binding.
func (r *reader) nameSecurity(binding *xmltree.Node, consequence string) {
	for _, reference := range syntax.Named(binding, "PolicyReference") {
		isSecurity := attributeInAnyNamespace(reference, "category") == "security"
		isEnabled := attributeInAnyNamespace(reference, "status") != "disabled"
		if name := syntax.Attr(reference, "URI"); isSecurity && isEnabled && !strings.HasPrefix(name, "oracle/no_") {
			r.warnInComposite(reference, descriptorCode, "the security policy %s of %q is not applied, so %s", name, syntax.Attr(binding.Parent, "name"), consequence)
		}
	}
}

func attributeInAnyNamespace(e *xmltree.Node, local string) string {
	for _, a := range e.Attr {
		if a.Name.Local == local {
			return a.Value
		}
	}
	return ""
}
