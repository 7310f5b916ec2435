package survey

import (
	"encoding/xml"
	"fmt"
	"maps"
	"slices"

	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// bindings names the adapters in the WSDL files.
func (s *survey) bindings() {
	for _, name := range slices.Sorted(maps.Keys(s.Files.Parsed)) {
		file := s.Files.Parsed[name]
		for _, binding := range syntax.SelectAll(file.Root, "wsdl:binding/*[local-name() = 'binding']") {
			if vendor := vendorOf(binding.NamespaceURI); vendor != nil && !s.leavesAdaptersToDialect(vendor) {
				s.report(file.Pos(binding), vendor, fmt.Sprintf("<%s> of %q", xmltree.Tag(binding), syntax.Attr(binding.Parent, "name")), adapter)
			}
		}
	}
}

func (s *survey) leavesAdaptersToDialect(v *vendor) bool {
	return v.dialectNamesAdapters && s.hasDialectOf(v)
}

// ports warns of each role whose ports all have a binding that the engine does not speak.
func (s *survey) ports() {
	otherAddresses := s.otherAddresses()
	for _, link := range s.process.PartnerLinks {
		if binding := unspokenBinding(link.MyRole, link.Provided, unserved); binding != "" {
			s.Findings.Report(link.Pos, finding.Suspect, "BR207", "the port of partner link %q has %s, which is not supported; its clients must send literal SOAP, or use the HTTP API", link.Name, binding)
		}
		binding := unspokenBinding(link.PartnerRole, link.Invoked, uncalled)
		if binding == "" && link.PartnerRole != nil && link.Address == "" && !slices.ContainsFunc(link.PartnerRole.Ports, isOffered) {
			binding = otherAddresses[link.PartnerRole.Name]
		}
		if binding != "" {
			s.Findings.Report(link.Pos, finding.Suspect, "BR207", "the port of partner link %q has %s, which cannot be called; give the partner a literal SOAP binding, or bind the link to Go code in an embedding program", link.Name, binding)
		}
	}
}

// isOffered tells the port of a service from one that only stands for a binding.
func isOffered(port *wsdl.Port) bool { return port.Name != "" }

// otherAddresses names, by port type, an address that is neither SOAP's nor HTTP's. Those of known vendors count as adapters.
func (s *survey) otherAddresses() map[xml.Name]string {
	byBinding, byPortType := map[xml.Name]string{}, map[xml.Name]string{}
	files := slices.Sorted(maps.Keys(s.Files.Parsed))
	for _, name := range files {
		for _, address := range syntax.SelectAll(s.Files.Parsed[name].Root, "wsdl:service/wsdl:port/*[local-name() = 'address']") {
			binding, err := xmltree.ResolveQName(address.Parent, syntax.Attr(address.Parent, "binding"))
			if err == nil && vendorOf(address.NamespaceURI) == nil && !slices.Contains(spokenAddresses, address.NamespaceURI) {
				byBinding[binding] = "<" + xmltree.Tag(address) + ">"
			}
		}
	}
	for _, name := range files {
		root := s.Files.Parsed[name].Root
		for _, binding := range syntax.SelectAll(root, "wsdl:binding") {
			address := byBinding[xml.Name{Space: syntax.Attr(root, "targetNamespace"), Local: syntax.Attr(binding, "name")}]
			if portType, err := xmltree.ResolveQName(binding, syntax.Attr(binding, "type")); err == nil && address != "" {
				byPortType[portType] = address
			}
		}
	}
	return byPortType
}

// spokenAddresses are the namespaces of the addresses that the engine reads.
var spokenAddresses = []string{
	"http://schemas.xmlsoap.org/wsdl/soap/", "http://schemas.xmlsoap.org/wsdl/soap12/", "http://schemas.xmlsoap.org/wsdl/http/",
}

// unspokenBinding returns "" if a role has no port, or some that works. If a descriptor has chosen a port, only that counts.
func unspokenBinding(role *wsdl.PortType, chosen *wsdl.Port, obstacle func(*wsdl.Port) string) (binding string) {
	if role == nil {
		return ""
	}
	ports := role.Ports
	if chosen != nil {
		ports = []*wsdl.Port{chosen}
	}
	for _, port := range ports {
		binding = obstacle(port)
		if binding == "" {
			return ""
		}
	}
	return binding
}

// unserved names what keeps a port from being served, if anything does.
func unserved(port *wsdl.Port) string {
	if port.HTTP {
		return "WSDL's HTTP binding"
	}
	return uncalled(port)
}

// uncalled names what keeps a port from being called, if anything does.
func uncalled(port *wsdl.Port) string {
	for _, name := range slices.Sorted(maps.Keys(port.Binding)) {
		switch o := port.Binding[name]; {
		case o.Encoded:
			return "SOAP encoding"
		case port.HTTP && o.HTTP == nil:
			return "an http:address without an http:binding"
		case port.HTTP && o.HTTP.Unsupported != "":
			return "WSDL's HTTP binding with " + o.HTTP.Unsupported
		}
	}
	return ""
}
