package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/bpel"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
)

// operationConflicts warns of each operation of a version that another active link offers at the same path.
func (s *Snapshot) operationConflicts(v *Version) (warnings []bpel.Diagnostic) {
	if !s.isActive(v) {
		return nil
	}
	for _, p := range v.Endpoints {
		for _, path := range pathsOf(p.Link.MyRole) {
			if contenders := s.contendersAt(path, p); len(contenders) > 1 {
				warnings = append(warnings, newFinding(p.Link.Pos, bpel.Warning, "BR103", "%s", s.describeConflict(path, p, contenders)).Diagnostic)
			}
		}
	}
	return warnings
}

// pathsOf returns the paths of the ports that present a role.
func pathsOf(role *outline.Role) (paths []string) {
	ports := role.Ports()
	if role.Port != nil {
		ports = []*wsdl.Port{role.Port}
	}
	for _, port := range ports {
		if path := pathOf(port.Address); !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// contendersAt returns an endpoint, and the active ones at a path that no request can tell from it.
func (s *Snapshot) contendersAt(path string, own *Endpoint) (contenders []Contender) {
	services := s.Services(AtPath(path))
	place := slices.IndexFunc(services, func(service Service) bool {
		return service.Process == own.Version.Name && service.Link == own.Link.Name
	})
	if place < 0 {
		return nil
	}
	action := actionAt(services[place].Port(), own)
	for _, service := range services {
		if service.Standby {
			continue
		}
		p := s.Default(service.Process).Endpoint(outline.Port(service.Link, own.Operation.Name))
		if p != nil && takeSameElements(p, own) && actionAt(service.Port(), p) == action {
			contenders = append(contenders, Contender{Endpoint: p})
		}
	}
	return contenders
}

func takeSameElements(a, b *Endpoint) bool {
	return slices.EqualFunc(a.Operation.Input.Parts, b.Operation.Input.Parts, func(a, b *wsdl.Part) bool { return a.Root() == b.Root() })
}

func actionAt(port *wsdl.Port, p *Endpoint) string {
	if bound := port.Binding[p.Operation.Name]; bound != nil {
		return bound.Action
	}
	return ""
}

func (s *Snapshot) describeConflict(path string, own *Endpoint, contenders []Contender) string {
	const mostNamed = 3
	name := func(p *Endpoint) string { return s.DisplayName(p.Version.Name) + "/" + p.Link.Name }
	var others []string
	for _, c := range contenders {
		if c.Endpoint != own {
			others = append(others, name(c.Endpoint))
		}
	}
	if len(others) > mostNamed {
		others = append(others[:mostNamed], fmt.Sprintf("%d more", len(others)-mostNamed))
	}
	return fmt.Sprintf("%s at %s is also offered by %s; a message that no running instance takes goes to %s, and this link alone answers at /soap/%s",
		own.Operation.Name, path, strings.Join(others, ", "), name(s.Choose(contenders)), name(own))
}
