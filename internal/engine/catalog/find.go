package catalog

import (
	"strings"

	"github.com/bpelrun/bpelrun/internal/engine/errkind"
)

// ResolveName is Snapshot.Resolve. It looks for what other engines have deployed before it refuses a name.
func (c *Catalog) ResolveName(name string) (s *Snapshot, identities []string, err error) {
	s = c.Current()
	identities, err = s.Resolve(name)
	if err != nil {
		s = c.CatchUp()
		identities, err = s.Resolve(name)
	}
	return s, identities, err
}

// Default returns the version that is meant where a user names a process and no version; see Snapshot.Default.
func (c *Catalog) Default(name string) (*Version, error) {
	s, identities, err := c.ResolveName(name)
	if err != nil {
		return nil, err
	}
	return s.Default(identities[0]), nil
}

// Version returns the version of a process that a user asks for, or for zero the default one.
func (c *Catalog) Version(name string, number int) (*Version, error) {
	c.CatchUp()
	byDefault, err := c.Default(name)
	if err != nil || number == 0 {
		return byDefault, err
	}
	return c.Named(byDefault.Name, number)
}

// LastingName is Snapshot.LastingName for an identity that a stored record has.
func (c *Catalog) LastingName(identity string) string { return c.CatchUp().LastingName(identity) }

// Named returns the version that a stored record names, and that may be newer than the current snapshot.
func (c *Catalog) Named(process string, number int) (*Version, error) {
	if !c.Current().Has(process, number) {
		if err := c.Refresh(c.lifetime); err != nil {
			return nil, err
		}
	}
	s := c.Current()
	if e := s.entry(process, number); e != nil {
		return e.load()
	}
	return nil, notDeployed(s.DisplayName(process), number)
}

// Endpoints returns those of an operation that match, in one version of a process. For the number zero that is the default
// version, or else the newest that has any. The instances of other versions thus still get messages for an operation that
// the default version lacks.
func (c *Catalog) Endpoints(process string, number int, operation string, match func(*Endpoint) bool) []*Endpoint {
	if found := c.Current().endpoints(process, number, operation, match); found != nil {
		return found
	}
	return c.CatchUp().endpoints(process, number, operation, match)
}

// Endpoint finds an operation of the process that a user names. The link may be empty if only one offers the operation.
// The retired namesakes that have left the process its name give the endpoint its Rivals, or stand in if it lacks the operation.
func (c *Catalog) Endpoint(process, link, operation string) (*Endpoint, error) {
	s, identities, err := c.ResolveName(process)
	if err != nil {
		return nil, err
	}
	byDefault := s.Default(identities[0])
	var found, rivals []*Endpoint
	for _, identity := range identities {
		matching := c.Endpoints(identity, 0, operation, func(p *Endpoint) bool { return link == "" || p.Link.Name == link })
		if found == nil {
			found = matching
		} else {
			rivals = append(rivals, matching...)
		}
	}
	switch {
	case len(found) == 1 && rivals != nil:
		return found[0].withRivals(rivals), nil
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		links := list(found, func(p *Endpoint) string { return p.Link.Name })
		return nil, errkind.Invalid.Errorf("several partner links of %s offer %s; name one of: %s", process, operation, links)
	case link != "":
		offered := list(byDefault.Endpoints, func(p *Endpoint) string { return p.Operation.Name + " on " + p.Link.Name })
		return nil, errkind.NotFound.Errorf("process %s has no operation %q on partner link %q; it has: %s", process, operation, link, offered)
	}
	offered := list(byDefault.Endpoints, func(p *Endpoint) string { return p.Operation.Name })
	return nil, errkind.NotFound.Errorf("process %s has no operation %q; it has: %s", process, operation, offered)
}

func list(endpoints []*Endpoint, name func(*Endpoint) string) string {
	names := make([]string, len(endpoints))
	for i, p := range endpoints {
		names[i] = name(p)
	}
	return strings.Join(names, ", ")
}
