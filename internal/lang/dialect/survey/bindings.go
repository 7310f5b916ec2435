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
		if binding := unspokenBinding(link.MyRole, link.Provided); binding != "" {
			s.Findings.Report(link.Pos, finding.Suspect, "BR207", "the port of partner link %q has %s, which is not supported; its clients must send literal SOAP, or use the HTTP API", link.Name, binding)
		}
		if binding := unspokenBinding(link.PartnerRole, link.Invoked); binding != "" {
			s.Findings.Report(link.Pos, finding.Suspect, "BR207", "the port of partner link %q has %s, which cannot be called; give the partner a literal SOAP binding, or bind the link to Go code in an embedding program", link.Name, binding)
		}
	}
}

// unspokenBinding returns "" if a role has no port, or some that works. If a descriptor has chosen a port, only that counts.
func unspokenBinding(role *wsdl.PortType, chosen *wsdl.Port) (binding string) {
	if role == nil {
		return ""
	}
	ports := role.Ports
	if chosen != nil {
		ports = []*wsdl.Port{chosen}
	}
	isEncoded := func(o *wsdl.BoundOperation) bool { return o.Encoded }
	for _, port := range ports {
		switch {
		case port.HTTP:
			binding = "WSDL's HTTP binding"
		case slices.ContainsFunc(slices.Collect(maps.Values(port.Binding)), isEncoded):
			binding = "SOAP encoding"
		default:
			return ""
		}
	}
	return binding
}
