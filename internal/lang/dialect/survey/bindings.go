package survey

import (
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
	for _, link := range s.process.PartnerLinks {
		if binding := unspokenBinding(link.MyRole, link.Provided, unserved); binding != "" {
			s.Findings.Report(link.Pos, finding.Suspect, "BR207", "the port of partner link %q has %s, which is not supported; its clients must send literal SOAP, or use the HTTP API", link.Name, binding)
		}
		if binding := unspokenBinding(link.PartnerRole, link.Invoked, uncalled); binding != "" {
			s.Findings.Report(link.Pos, finding.Suspect, "BR207", "the port of partner link %q has %s, which cannot be called; give the partner a literal SOAP binding, or bind the link to Go code in an embedding program", link.Name, binding)
		}
	}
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
