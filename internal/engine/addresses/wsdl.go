package addresses

import (
	"cmp"
	"slices"

	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
)

// boundByWSDL returns the address that the port or the port type of a link's partner leads to, or nothing.
func (l Links) boundByWSDL(link *outline.Link) string {
	role := link.PartnerRole
	if role.PortType == nil || link.Absent != "" {
		return ""
	}
	if address := l.book.localPlace(catalog.AtPeer(link.Peer)); address != "" {
		return address
	}
	if role.Port != nil {
		if address := cmp.Or(l.book.localPlace(catalog.AtPort(role.Port)), role.Port.Address); address != "" {
			return address
		}
	}
	var ofWSDL string
	for _, port := range role.Ports() {
		ofWSDL = cmp.Or(ofWSDL, port.Address)
	}
	if link.Peer != "" { // Another process with the same port type is not the one that is meant.
		return ofWSDL
	}
	return cmp.Or(l.boundByInterface(link, ofWSDL != ""), ofWSDL)
}

// boundByInterface returns the address of the processes that offer the port type of a link's partner, if that leaves no
// doubt where each call goes.
func (l Links) boundByInterface(link *outline.Link, hasAddressInWSDL bool) string {
	wanted := link.PartnerRole.Interface
	deployed := l.book.Catalog.Current()
	services := deployed.Services(catalog.AtInterface(wanted))
	offering := deployed.Offering(wanted)
	isShared := slices.ContainsFunc(services, func(s catalog.Service) bool { return s.Process != services[0].Process })
	shared := sharedAddress(catalog.AtInterface(wanted))

	if slices.ContainsFunc(l.version.Endpoints, func(p *catalog.Endpoint) bool { return p.Link.MyRole.Interface == wanted }) {
		if isShared && !l.receivesAllCalls(link) && l.eachCallHasOneReceiver(link, deployed) {
			return shared
		}
		return localScheme + l.version.Name
	}
	// In the first edition, a port type that several processes offer leads to the address in the WSDL.
	prefersWSDL := hasAddressInWSDL && l.version.HasFirstEdition()
	switch {
	case len(offering) == 1 && isShared: // The others are there for their running instances.
		return shared
	case len(offering) == 1:
		return localScheme + offering[0]
	case len(offering) > 1 && !prefersWSDL && l.eachCallHasOneReceiver(link, deployed):
		return shared
	}
	return ""
}

// receivesAllCalls tells whether the version itself receives each operation that it calls on a link.
func (l Links) receivesAllCalls(link *outline.Link) bool {
	for _, call := range l.version.Process.Calls {
		if call.Link == link && !receives(l.version, call) {
			return false
		}
	}
	return true
}

// eachCallHasOneReceiver tells whether each operation that the version calls on a link is received by exactly one active
// process, or else by exactly one that is retired.
func (l Links) eachCallHasOneReceiver(link *outline.Link, deployed *catalog.Snapshot) bool {
	for _, call := range l.version.Process.Calls {
		if call.Link != link {
			continue
		}
		active, retired := map[string]bool{}, map[string]bool{}
		for _, service := range deployed.Services(catalog.AtInterface(link.PartnerRole.Interface)) {
			switch {
			case !receives(deployed.Default(service.Process), call):
			case deployed.Active(service.Process) != nil:
				active[service.Process] = true
			default:
				retired[service.Process] = true
			}
		}
		if cmp.Or(len(active), len(retired)) != 1 {
			return false
		}
	}
	return true
}
