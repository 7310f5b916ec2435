package catalog

import (
	"cmp"
	"encoding/xml"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// Place is something by which a caller finds partner links without naming their process. Several links may be at one
// place, and a message's operation then chooses among them. A place is stored, as a part of the address of a call.
type Place string

// AtPath is the place of the ports whose addresses have a path.
func AtPath(path string) Place { return Place("path:" + strings.TrimSuffix(path, "/")) }

// patternPrefix begins the place of the links that are served at every path which matches a pattern.
const patternPrefix = "pattern:"

// AtAddress is the place of the ports with a whole address. Only a descriptor makes that one of this engine.
func AtAddress(address string) Place { return Place("address:" + address) }

// AtPort is the place of the ports of a name. Only a descriptor makes that one of this engine.
func AtPort(port *wsdl.Port) Place {
	return Place("port:" + xmltree.Clark(port.Service) + "/" + port.Name)
}

// AtInterface is the place of the links that receive on an interface.
func AtInterface(name xml.Name) Place { return Place("interface:" + xmltree.Clark(name)) }

// AtLink is the place of the links of a name in the processes of a short name.
func AtLink(process, link string) Place { return Place("link:" + process + "/" + link) }

// AtPeer is the place of the links that have a name for wiring.
func AtPeer(name string) Place { return Place("peer:" + name) }

// Service is a partner link of a process, as it is found at a place.
type Service struct {
	Process, Link string
	// Standby means that the link is there only for running instances: its process is retired, or has left the place.
	Standby bool

	version   *entry // It is nil unless the catalog has found the service.
	placement int    // among those of the version
}

// Port returns the one that presents the link at its place, or nil if any will do.
func (s Service) Port() *wsdl.Port {
	if v := s.version.loadOrNil(); v != nil && s.placement < len(v.placements) {
		return v.placements[s.placement].port
	}
	return nil
}

// placement is a link of one version at a place.
type placement struct {
	Place Place  `cbor:"1,keyasint"`
	Link  string `cbor:"2,keyasint"`
	Claim claim  `cbor:"3,keyasint,omitempty"`

	port *wsdl.Port // Only a compiled version has it.
}

// claim is the reason for which a link is at a place. A lower one goes first. The numbers are stored.
type claim uint8

const (
	byDescriptor  claim = iota
	byWSDL              // The link has the port's port type.
	byServiceName       // Some engines serve a port at /services/NAME, whatever its address.
)

func pathOf(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return ""
	}
	return strings.TrimSuffix(u.Path, "/")
}

// indexServices orders the links at each place: active ones first, then those that a descriptor puts there, and then by
// comparePrecedence. An older version keeps the places that later ones have left, for its instances.
func indexServices(s *Snapshot) map[Place][]Service {
	var all []Service
	for _, identity := range s.identities() {
		for _, e := range s.preferred[identity] {
			standby := !s.isActiveEntry(e)
			for i, p := range e.Placements {
				all = append(all, Service{Process: identity, Link: p.Link, Standby: standby, version: e, placement: i})
			}
		}
	}
	placed := func(service Service) placement { return service.version.Placements[service.placement] }
	slices.SortStableFunc(all, func(a, b Service) int {
		return cmp.Or(falseFirst(a.Standby, b.Standby), cmp.Compare(placed(a).Claim, placed(b).Claim), s.comparePrecedence(a.version, b.version))
	})
	type linkAtPlace struct {
		process, link string
		place         Place
	}
	index := map[Place][]Service{}
	listed := map[linkAtPlace]bool{}
	for _, service := range all {
		place := placed(service).Place
		if key := (linkAtPlace{service.Process, service.Link, place}); !listed[key] {
			listed[key] = true
			index[place] = append(index[place], service)
		}
	}
	delete(index, AtPath(""))
	delete(index, AtAddress(""))
	return index
}

// comparePrecedence puts an active version first, then the later deployment, and then the later name.
func (s *Snapshot) comparePrecedence(a, b *entry) int {
	return cmp.Or(
		falseFirst(!s.isActiveEntry(a), !s.isActiveEntry(b)),
		cmp.Compare(b.Deployed, a.Deployed),
		cmp.Compare(b.ProcessName.Local, a.ProcessName.Local),
		cmp.Compare(b.ProcessName.Space, a.ProcessName.Space),
		cmp.Compare(b.number, a.number),
	)
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// receivingLinks returns the links of a version's endpoints.
func receivingLinks(v *Version) (links []*outline.Link) {
	for _, p := range v.Endpoints {
		if !slices.Contains(links, p.Link) {
			links = append(links, p.Link)
		}
	}
	return links
}

func placementsOf(v *Version) (all []placement) {
	for _, link := range slices.Backward(receivingLinks(v)) {
		all = append(all, placementsOfLink(v, link)...)
	}
	return all
}

func placementsOfLink(v *Version, link *outline.Link) (all []placement) {
	add := func(place Place, port *wsdl.Port, why claim) {
		all = append(all, placement{Place: place, Link: link.Name, Claim: why, port: port})
	}
	add(AtInterface(link.MyRole.Interface), nil, byWSDL)
	add(AtLink(v.Process.Name.Local, link.Name), nil, byWSDL)
	add(AtPeer(outline.NameInNamespace(v.Process.Name.Space, link.Name)), nil, byWSDL)
	for _, name := range link.Names {
		add(AtPeer(name), nil, byDescriptor)
	}
	for _, path := range link.Paths {
		add(AtPath(path), link.MyRole.Port, byDescriptor)
	}
	for _, pattern := range link.PathPatterns {
		add(Place(patternPrefix+pattern), link.MyRole.Port, byDescriptor)
	}
	if port := link.MyRole.Port; port != nil {
		add(AtPath(pathOf(port.Address)), port, byDescriptor)
		add(AtAddress(port.Address), port, byDescriptor)
		add(AtPort(port), port, byDescriptor)
		add(AtPath("/services/"+port.Service.Local), port, byServiceName)
		return all
	}
	for _, port := range link.MyRole.Ports() {
		add(AtPath(pathOf(port.Address)), port, byWSDL)
	}
	return all
}

// patternsIn returns the patterns of paths among some places, in a fixed order.
func patternsIn(services map[Place][]Service) (patterns []string) {
	for place := range services {
		if pattern, isPattern := strings.CutPrefix(string(place), patternPrefix); isPattern {
			patterns = append(patterns, pattern)
		}
	}
	slices.Sort(patterns)
	return patterns
}

// PlaceOfPath is AtPath, or else the place of a pattern that matches the path.
func (s *Snapshot) PlaceOfPath(at string) Place {
	if s.services[AtPath(at)] != nil {
		return AtPath(at)
	}
	for _, pattern := range s.patterns {
		if matches, _ := path.Match(pattern, strings.TrimSuffix(at, "/")); matches { // A malformed pattern matches nothing.
			return Place(patternPrefix + pattern)
		}
	}
	return AtPath(at)
}

// Services returns the links at a place, in their order of precedence.
func (s *Snapshot) Services(at Place) []Service { return s.services[at] }

// Operations returns an endpoint for each operation of a service: that of the default version, or else of the newest that
// has the operation.
func (s *Snapshot) Operations(service Service) (found []*Endpoint) {
	for _, r := range s.ports[service.Process] {
		if r.Link != service.Link {
			continue
		}
		if p := r.endpointOrNil(); p != nil {
			found = append(found, p)
		}
	}
	return found
}

// Contender is an endpoint that could take a message.
type Contender struct {
	Endpoint *Endpoint
	Standby  bool // that of its Service
}

// Choose returns the endpoint that a message is for, of some that are in their order of precedence. One of an active version
// goes first, and of those one that starts instances. The others are its Rivals.
func (s *Snapshot) Choose(contenders []Contender) *Endpoint {
	if len(contenders) == 1 {
		return contenders[0].Endpoint
	}
	yields := func(c Contender) bool { return c.Standby || !s.isActive(c.Endpoint.Version) }
	starts := func(c Contender) bool { return c.Endpoint.Version.Program.Starts(c.Endpoint.Port) }
	compare := func(a, b Contender) int {
		return cmp.Or(falseFirst(yields(a), yields(b)), falseFirst(!starts(a), !starts(b)))
	}
	var ordered []*Endpoint
	for _, c := range slices.SortedStableFunc(slices.Values(contenders), compare) {
		ordered = append(ordered, c.Endpoint)
	}
	return ordered[0].withRivals(ordered[1:])
}

// withRivals returns a copy with those of some endpoints that a caller can wait for in the same way.
func (p *Endpoint) withRivals(others []*Endpoint) *Endpoint {
	contested := *p
	for _, other := range others {
		if other.Operation.OneWay == p.Operation.OneWay {
			contested.Rivals = append(contested.Rivals, other)
		}
	}
	return &contested
}
