package addresses

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
)

// localScheme begins the address of a process of this engine. Its identity follows, and perhaps "/" and its partner link, or
// "?" and its version.
const localScheme = "bpelrun:"

// sharedScheme begins the address of a place that several partner links share. The operation of a call chooses among them.
const sharedScheme = localScheme + "/"

func sharedAddress(place catalog.Place) string { return sharedScheme + url.PathEscape(string(place)) }

// localPlace returns the address of what is at a place, or nothing if nothing is.
func (b *Book) localPlace(place catalog.Place) string {
	switch services := b.Catalog.Current().Services(place); len(services) {
	case 0:
		return ""
	case 1:
		return localLink(services[0].Process, services[0].Link)
	}
	return sharedAddress(place)
}

func localLink(process, link string) string { return localScheme + process + "/" + link }

// IsLocal tells whether an address is that of a process of this engine.
func IsLocal(address string) bool {
	return strings.HasPrefix(address, localScheme) && !strings.HasPrefix(address, goScheme)
}

// Local is a local address, taken apart.
type Local struct {
	Process string
	Link    string // It is empty for any.
	Version int    // It is zero for the default version.
	// Place is set instead of all these if the address is shared.
	Place catalog.Place
}

// ParseLocal takes a local address apart.
func ParseLocal(address string) Local {
	if escaped, isShared := strings.CutPrefix(address, sharedScheme); isShared {
		place, _ := url.PathUnescape(escaped)
		return Local{Place: catalog.Place(place)}
	}
	rest, number, _ := strings.Cut(strings.TrimPrefix(address, localScheme), "?")
	process, link, _ := strings.Cut(rest, "/")
	if unescaped, err := url.PathUnescape(process); err == nil {
		process = unescaped
	}
	version, _ := strconv.Atoi(number)
	return Local{Process: process, Link: link, Version: version}
}

// MayMean tells whether a call to the address can be for a version's own process. That does not depend on what is deployed.
func (to Local) MayMean(v *catalog.Version, call *outline.Call) bool {
	if to.Place != "" {
		return receives(v, call)
	}
	return to.Process == v.Name
}

// fits tells whether an endpoint has the port type and the operation of a call.
func fits(p *catalog.Endpoint, call *outline.Call) bool {
	return p.Operation.Name == call.Operation.Name && p.Link.MyRole.Interface == call.Link.PartnerRole.Interface
}

// takesSameMessages tells whether an endpoint has the operation of a call with its messages, in whatever port type. A
// request that is sent to the endpoint's own address names no port type either.
func takesSameMessages(p *catalog.Endpoint, call *outline.Call) bool {
	offered, called := p.Operation.WSDL, call.Operation.WSDL
	if offered == nil || called == nil || offered.Name != called.Name || offered.Input.Name != called.Input.Name {
		return false
	}
	if offered.Output == nil || called.Output == nil {
		return offered.Output == called.Output
	}
	return offered.Output.Name == called.Output.Name
}

func receives(v *catalog.Version, call *outline.Call) bool {
	return slices.ContainsFunc(v.Endpoints, func(p *catalog.Endpoint) bool { return fits(p, call) })
}

// Process returns the identity of the process that a call to a local address is for, even if that cannot take the call.
func (b *Book) Process(to Local, call *outline.Call) string {
	if to.Place == "" {
		return to.Process
	}
	if p, err := b.sharedEndpoint(to.Place, call); err == nil {
		return p.Version.Name
	}
	if services := b.Catalog.Current().Services(to.Place); len(services) > 0 {
		return services[0].Process
	}
	return ""
}

// sharedEndpoint chooses among the links at a place by the operation of a call.
func (b *Book) sharedEndpoint(place catalog.Place, call *outline.Call) (*catalog.Endpoint, error) {
	find := func(deployed *catalog.Snapshot) *catalog.Endpoint {
		var found []catalog.Contender
		for _, service := range deployed.Services(place) {
			for _, p := range deployed.Operations(service) {
				if fits(p, call) || takesSameMessages(p, call) {
					found = append(found, catalog.Contender{Endpoint: p, Standby: service.Standby})
				}
			}
		}
		if found == nil {
			return nil
		}
		return deployed.Choose(found)
	}
	p := find(b.Catalog.Current())
	if p == nil {
		p = find(b.Catalog.CatchUp())
	}
	if p == nil {
		return nil, errkind.NotFound.Errorf("no process at %s receives %s of port type %s", place, call.Operation.Name, call.Link.PartnerRole.Interface.Local)
	}
	return p, nil
}

// Endpoint finds what a local address means to a call.
func (b *Book) Endpoint(to Local, call *outline.Call) (*catalog.Endpoint, error) {
	if to.Place != "" {
		return b.sharedEndpoint(to.Place, call)
	}
	wanted := call.Link.PartnerRole.Interface
	found := b.Catalog.Endpoints(to.Process, to.Version, call.Operation.Name, func(p *catalog.Endpoint) bool {
		isAtLink := p.Link.Name == to.Link && (fits(p, call) || takesSameMessages(p, call))
		return isAtLink || (to.Link == "" && fits(p, call))
	})
	if found != nil {
		// Of several links, a process that calls itself means the one that it calls on.
		sameLink := slices.IndexFunc(found, func(p *catalog.Endpoint) bool { return p.Link.Name == call.Link.Name })
		return found[max(sameLink, 0)], nil
	}
	name := b.Catalog.LastingName(to.Process)
	if _, err := b.Catalog.Version(name, to.Version); err != nil {
		return nil, err
	}
	if to.Version != 0 {
		return nil, errkind.NotFound.Errorf("process %q has no operation %s", name, call.Operation.Name)
	}
	return nil, errkind.NotFound.Errorf("no process %q receives %s of port type %s", name, call.Operation.Name, wanted.Local)
}
