package catalog

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/store"
)

// register is the record that every change of the catalog rewrites. A commit that creates an instance expects its
// revision, so no instance begins on a version that has just been superseded, retired or removed.
type register struct {
	Retired map[string]bool `cbor:"1,keyasint,omitempty"`
	Last    map[string]int  `cbor:"2,keyasint,omitempty"` // the highest number that a process has had
	// RollBacks has the processes for which an operator has chosen another default version than the latest.
	RollBacks map[string]rollBack `cbor:"3,keyasint,omitempty"`
}

const registerKey = "catalog"

// Snapshot is everything that is deployed at one moment. It is replaced, never changed.
type Snapshot struct {
	versions map[string][]*Version // the oldest first
	register register
	revision store.Revision // of the register

	// taken is the time by which versions are pending. The snapshot is replaced at nextValid, unless that is zero.
	taken, nextValid time.Time

	preferred map[string][]*Version // the default version first, and then the others from the newest
	offers    map[xml.Name][]string // by interface, the processes whose default version receives on it
	meanings  map[string][]string   // by short or qualified name; see indexNames
	services  map[Place][]Service
	patterns  []string                    // of the paths at which some of the services are
	readers   map[processPort][]*Endpoint // of all versions, in the order of preferred
}

// Stamp returns a text that differs between two snapshots of one catalog unless they are alike.
func (s *Snapshot) Stamp() string { return fmt.Sprint(s.revision, " ", s.taken.UnixNano()) }

func newSnapshot(versions []*Version, r register, revision store.Revision, now time.Time) *Snapshot {
	s := &Snapshot{versions: map[string][]*Version{}, register: r, revision: revision, taken: now}
	for _, v := range versions {
		s.versions[v.Name] = append(s.versions[v.Name], v)
	}
	s.nextValid = s.firstTimeToCome()
	s.preferred = indexPreferred(s)
	s.meanings = indexNames(s)
	s.offers = indexOffers(s)
	s.services = indexServices(s)
	s.patterns = patternsIn(s.services)
	s.readers = indexReaders(s)
	return s
}

func indexPreferred(s *Snapshot) map[string][]*Version {
	preferred := map[string][]*Version{}
	for name, versions := range s.versions {
		first := s.chooseDefault(name)
		preferred[name] = []*Version{first}
		for _, v := range slices.Backward(versions) {
			if v != first {
				preferred[name] = append(preferred[name], v)
			}
		}
	}
	return preferred
}

func indexOffers(s *Snapshot) map[xml.Name][]string {
	offers := map[xml.Name][]string{}
	for _, v := range s.Defaults() {
		for _, p := range v.Endpoints {
			offered := p.Link.MyRole.Interface
			if !slices.Contains(offers[offered], v.Name) {
				offers[offered] = append(offers[offered], v.Name)
			}
		}
	}
	// A retired process gives way to one that has taken its place.
	for offered, names := range offers {
		active := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return s.register.Retired[name] })
		if len(active) > 0 {
			offers[offered] = active
		}
	}
	return offers
}

// Guard makes a batch fail if the catalog has changed since the snapshot.
func (s *Snapshot) Guard(b *store.Batch) { b.Expect(records.Settings, registerKey, s.revision) }

// Offering returns the identities of the processes that receive on an interface.
func (s *Snapshot) Offering(offered xml.Name) []string { return s.offers[offered] }

func (s *Snapshot) identities() []string { return slices.Sorted(maps.Keys(s.versions)) }

// All returns every version, by name and number.
func (s *Snapshot) All() (versions []*Version) {
	for _, name := range s.identities() {
		versions = append(versions, s.versions[name]...)
	}
	return versions
}

// Defaults returns the default version of each process, by name.
func (s *Snapshot) Defaults() (versions []*Version) {
	for _, name := range s.identities() {
		versions = append(versions, s.Default(name))
	}
	return versions
}

// ByPreference returns all versions of a process: the default one, and then the others from the newest to the oldest.
func (s *Snapshot) ByPreference(process string) []*Version { return s.preferred[process] }

// Default returns the version that is meant where none is named, or nil if there is no such process. It is the latest
// whose time has come, unless an operator has gone back to an earlier one. It starts the instances, unless the process is
// retired or has only pending versions.
func (s *Snapshot) Default(process string) *Version {
	versions := s.preferred[process]
	if len(versions) == 0 {
		return nil
	}
	return versions[0]
}

// latest returns the newest version of a process, or nil.
func (s *Snapshot) latest(process string) *Version {
	versions := s.versions[process]
	if len(versions) == 0 {
		return nil
	}
	return versions[len(versions)-1]
}

// Active returns the version that starts instances of a process, or nil.
func (s *Snapshot) Active(process string) *Version {
	v := s.Default(process)
	if v == nil || s.register.Retired[process] || s.IsPending(v) {
		return nil
	}
	return v
}

func (s *Snapshot) isActive(v *Version) bool { return s.Active(v.Name) == s.Own(v) }

// Starts tells whether a message can create an instance.
func (s *Snapshot) Starts(m *kernel.Message) bool {
	v := s.Active(m.Process)
	return v != nil && v.Program.Starts(m.Port)
}

// Version returns nil if there is no such version, or no snapshot yet.
func (s *Snapshot) Version(process string, number int) *Version {
	if s == nil {
		return nil
	}
	for _, v := range slices.Backward(s.versions[process]) {
		if v.Number == number {
			return v
		}
	}
	return nil
}

// Own returns the snapshot's copy of a version, or the version itself if it has none. A new version is compiled twice if a
// refresh sees its commit before the deployment does, so only the versions of one snapshot can be compared as pointers.
func (s *Snapshot) Own(v *Version) *Version { return cmp.Or(s.Version(v.Name, v.Number), v) }

// EndpointIn returns the endpoint for a port in one version of a process, or nil.
func (s *Snapshot) EndpointIn(process string, number int, port string) *Endpoint {
	if v := s.Version(process, number); v != nil {
		return v.Endpoint(port)
	}
	return nil
}

func (s *Snapshot) endpoints(process string, match func(*Endpoint) bool) (found []*Endpoint) {
	for _, v := range s.preferred[process] {
		for _, p := range v.Endpoints {
			if match(p) {
				found = append(found, p)
			}
		}
		if found != nil {
			break
		}
	}
	return found
}
