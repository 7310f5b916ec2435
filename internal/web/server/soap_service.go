package server

import (
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/web/soap"
)

// servicesAt finds services by the path of their soap:address. Clients of Axis2, and so of Apache ODE, may have been
// told to add .PORT/ to that, where a port that Axis2 made up begins with the service's name.
func (s *server) servicesAt(at string) (found []catalog.Service) {
	deployed := s.engine.Catalog.Current()
	if services := deployed.Services(deployed.PlaceOfPath(at)); services != nil {
		return services
	}
	at = strings.TrimSuffix(at, "/")
	port := path.Ext(at)
	at = strings.TrimSuffix(at, port)
	for _, service := range deployed.Services(catalog.AtPath(at)) {
		namesPort := service.Port() != nil && port == "."+service.Port().Name
		if namesPort || strings.HasPrefix(port, "."+path.Base(at)) {
			found = append(found, service)
		}
	}
	return found
}

// soapService is the partner links at an address as package soap sees them, and the deployed endpoints behind that.
type soapService struct {
	soap.Service
	snapshot *catalog.Snapshot
	deployed map[*outline.Endpoint]*catalog.Endpoint
	// ambiguity is set if the path names several processes. It refuses whatever no running instance takes.
	ambiguity error
}

// soapService has the operations of each partner link at the call's path.
func (s *server) soapService(c *call) (soapService, error) {
	if c.services != nil {
		return s.serviceOfPorts(c.services)
	}
	name, link := c.r.PathValue("process"), c.r.PathValue("partnerLink")
	if _, err := s.engine.Catalog.Current().Resolve(name); err != nil {
		if services := s.servicesAt(c.r.URL.Path); services != nil { // An address may begin with /soap/ too.
			return s.serviceOfPorts(services)
		}
	}
	deployed, identities, err := s.engine.Catalog.ResolveName(name)
	if err != nil {
		return serviceOfNamesakes(deployed, name, link, err)
	}
	var links []catalog.Service
	for i, identity := range identities {
		links = append(links, catalog.Service{Process: identity, Link: link, Standby: i > 0})
	}
	service := newSOAPService(deployed, links)
	if service.Endpoints == nil {
		return soapService{}, noSOAPLink(deployed.Default(identities[0]), link)
	}
	return service, nil
}

// serviceOfNamesakes keeps an address working for the instances that gave it to their partners before its name became ambiguous.
func serviceOfNamesakes(deployed *catalog.Snapshot, name, link string, refusal error) (soapService, error) {
	var links []catalog.Service
	for _, identity := range deployed.Namesakes(name) {
		links = append(links, catalog.Service{Process: identity, Link: link, Standby: true})
	}
	service := newSOAPService(deployed, links)
	if service.Endpoints == nil {
		return soapService{}, refusal
	}
	service.ambiguity = refusal
	return service, nil
}

func (s *server) serviceOfPorts(services []catalog.Service) (soapService, error) {
	deployed := s.engine.Catalog.Current()
	first := services[0]
	usable := slices.DeleteFunc(slices.Clone(services), func(service catalog.Service) bool { return service.Port() != nil && service.Port().HTTP })
	if len(usable) == 0 {
		return soapService{}, problemf(http.StatusNotImplemented, "the port %s has WSDL's HTTP binding, which is not supported; send SOAP to /soap/%s/%s",
			first.Port().Name, deployed.DisplayName(first.Process), first.Link)
	}
	service := newSOAPService(deployed, usable)
	if service.Endpoints == nil {
		return soapService{}, problemf(http.StatusNotFound, "process %s has just been removed", first.Process)
	}
	return service, nil
}

func newSOAPService(deployed *catalog.Snapshot, links []catalog.Service) soapService {
	service := soapService{snapshot: deployed, deployed: map[*outline.Endpoint]*catalog.Endpoint{}}
	service.Placements = map[*outline.Endpoint]soap.Placement{}
	for _, link := range links {
		for _, p := range deployed.Operations(link) {
			if p.Operation.WSDL != nil {
				service.Endpoints = append(service.Endpoints, p.Endpoint)
				service.Placements[p.Endpoint] = soap.Placement{Port: link.Port(), Standby: link.Standby}
				service.deployed[p.Endpoint] = p
			}
		}
	}
	service.OlderForms = func(newest *outline.Endpoint) (older []*outline.Endpoint) {
		for _, p := range deployed.OtherForms(service.deployed[newest]) {
			if p.Operation.WSDL != nil {
				older = append(older, p.Endpoint)
				service.deployed[p.Endpoint] = p
			}
		}
		return older
	}
	return service
}

// submission returns the message of a request that was read from data. Each rival reads the envelope anew, because it may
// name other headers.
func (s soapService) submission(request *soap.Request, data []byte, header http.Header) (engine.Submission, error) {
	first := s.deployed[request.Endpoint]
	submission := engine.Submission{Endpoint: first, Body: request.Body, Unclaimed: s.ambiguity}
	if request.Rivals == nil {
		return submission, nil
	}
	var contenders []catalog.Contender
	for _, p := range slices.Concat([]*outline.Endpoint{request.Endpoint}, request.Rivals) {
		contenders = append(contenders, catalog.Contender{Endpoint: s.deployed[p], Standby: s.Placements[p].Standby})
	}
	read := func(p *catalog.Endpoint) (*catalog.Endpoint, message.Body, error) {
		own, refusal := s.Only(p.Endpoint).Read(data, header)
		if refusal != nil {
			return nil, nil, refusal
		}
		return s.deployed[own.Endpoint], own.Body, nil
	}
	chosen := s.snapshot.Choose(contenders)
	for _, p := range chosen.Rivals {
		submission.Rivals = append(submission.Rivals, engine.Rival{Endpoint: p, Read: func() (*catalog.Endpoint, message.Body, error) { return read(p) }})
	}
	var err error
	if chosen.Endpoint != first.Endpoint {
		submission.Endpoint, submission.Body, err = read(chosen)
	}
	return submission, err
}

func noSOAPLink(byDefault *catalog.Version, link string) error {
	name := byDefault.DisplayName()
	if byDefault.Process.WSDL == nil {
		return problemf(http.StatusNotFound, "process %s has no WSDL, and takes no SOAP; post JSON to /v1/processes/%[1]s/operations/OPERATION", name)
	}
	var links []string
	for _, p := range byDefault.Endpoints {
		links = append(links, p.Link.Name)
	}
	slices.Sort(links)
	return problemf(http.StatusNotFound, "process %s receives nothing on partner link %q; it receives on: %s",
		name, link, strings.Join(slices.Compact(links), ", "))
}
