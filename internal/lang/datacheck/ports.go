package datacheck

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
)

var scheme = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]*:`)

// reportPorts warns of each partner that the process calls, and whose ports all have an address that is not one of HTTP.
// Package survey reports the ports whose binding is the obstacle.
func (c *checker) reportPorts() {
	for _, link := range c.process.PartnerLinks {
		if !link.Outline.NeedsAddress || link.Address != "" || link.AddressWithoutPeer != "" {
			continue
		}
		ports := link.PartnerRole.Ports
		if link.Invoked != nil {
			ports = []*wsdl.Port{link.Invoked}
		}
		if len(ports) > 0 && !slices.ContainsFunc(ports, mayBeHTTP) {
			c.warn(link.Pos, uncallablePort, "the port of partner link %q has an address that begins with %q, and only HTTP can be called; give the link another address in the settings, or bind it to Go code in an embedding program",
				link.Name, scheme.FindString(ports[0].Address))
		}
	}
}

// mayBeHTTP also holds for a placeholder, which the settings are meant to replace.
func mayBeHTTP(port *wsdl.Port) bool {
	return slices.Contains([]string{"", "http:", "https:"}, strings.ToLower(scheme.FindString(port.Address)))
}
