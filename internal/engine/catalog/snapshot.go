package catalog

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine/errkind"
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
	// SummarizedBy is the build that has written the summaries of all versions, if any has.
	SummarizedBy string `cbor:"4,keyasint,omitempty"`
}

func (r register) hasSummaries() bool { return r.SummarizedBy == thisBuild() }

const registerKey = "catalog"

// Snapshot is everything that is deployed at one moment. It is replaced, never changed.
type Snapshot struct {
	versions map[string][]*entry // the oldest first
	register register
	revision store.Revision // of the register

	// taken is the time by which versions are pending. The snapshot is replaced at nextValid, unless that is zero.
	taken, nextValid time.Time

	// preferred has the default version first, and then the others from the newest. Of those others that have the same
	// Likeness it has only the newest.
	preferred map[string][]*entry
	offers    map[xml.Name][]string // by interface, the processes whose default version receives on it
	meanings  map[string][]string   // by short or qualified name; see indexNames
	services  map[Place][]Service
	patterns  []string                 // of the paths at which some of the services are
	readers   map[processPort][]reader // one for each way to read a message, in the order of preferred
	ports     map[string][]reader      // by process, the first reader of each port
}

// Stamp returns a text that differs between two snapshots of one catalog unless they are alike.
func (s *Snapshot) Stamp() string { return fmt.Sprint(s.revision, " ", s.taken.UnixNano()) }

// newSnapshot compiles the versions that a snapshot must have at hand, and leaves out those of them whose source is gone.
func newSnapshot(entries []*entry, r register, revision store.Revision, now time.Time) (*Snapshot, error) {
	s := &Snapshot{versions: map[string][]*entry{}, register: r, revision: revision, taken: now}
	for _, e := range entries {
		s.versions[e.name] = append(s.versions[e.name], e)
	}
	gone, err := loadAll(s.essentials())
	if err == nil && gone == nil {
		s = s.at(now)
		gone, err = loadAll(s.routers())
	}
	switch {
	case err != nil:
		return nil, err
	case gone != nil:
		return newSnapshot(withoutEntry(entries, gone), r, revision, now)
	}
	return s, nil
}

// loadAll compiles versions, up to the first whose source is gone.
func loadAll(entries []*entry) (gone *entry, err error) {
	for _, e := range entries {
		_, err := e.load()
		if errors.Is(err, errkind.NotFound) {
			return e, nil
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, nil
}

func withoutEntry(entries []*entry, unwanted *entry) []*entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return e == unwanted })
}

// essentials returns the default and the latest version of each process, and those that time may make the default one.
func (s *Snapshot) essentials() (essential []*entry) {
	for _, name := range s.identities() {
		versions := s.versions[name]
		essential = append(essential, s.chooseDefault(name), versions[len(versions)-1])
		for _, e := range versions {
			if s.isPending(e) {
				essential = append(essential, e)
			}
		}
	}
	return essential
}

// routers returns the versions that find the keys of messages. If one of them were compiled only on use, a passing failure
// of the store would look like a message without keys, and send that to the wrong place.
func (s *Snapshot) routers() (routers []*entry) {
	for _, readers := range s.readers {
		for i, r := range readers {
			if i == 0 || r.ReachesRunning {
				routers = append(routers, r.version)
			}
		}
	}
	return routers
}

// at returns a snapshot of the same versions at a time that is no earlier.
func (s *Snapshot) at(now time.Time) *Snapshot {
	next := &Snapshot{versions: s.versions, register: s.register, revision: s.revision, taken: now}
	next.nextValid = next.firstTimeToCome()
	next.preferred = indexPreferred(next)
	next.meanings = indexNames(next)
	next.offers = indexOffers(next)
	next.services = indexServices(next)
	next.patterns = patternsIn(next.services)
	next.readers, next.ports = indexReaders(next)
	return next
}

func indexPreferred(s *Snapshot) map[string][]*entry {
	preferred := map[string][]*entry{}
	for name, versions := range s.versions {
		first := s.chooseDefault(name)
		preferred[name] = []*entry{first}
		seen := map[digest]bool{}
		for _, e := range slices.Backward(versions) {
			if e != first && !seen[e.withDigests().Likeness] {
				seen[e.withDigests().Likeness] = true
				preferred[name] = append(preferred[name], e)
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

// entries returns every version, by name and number.
func (s *Snapshot) entries() (entries []*entry) {
	for _, name := range s.identities() {
		entries = append(entries, s.versions[name]...)
	}
	return entries
}

// All compiles and returns every version, by name and number. It is for the tools that test processes.
func (s *Snapshot) All() (versions []*Version) {
	for _, e := range s.entries() {
		if v := e.loadOrNil(); v != nil {
			versions = append(versions, v)
		}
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

// Default returns the version that is meant where none is named, or nil if there is no such process. It is the latest
// whose time has come, unless an operator has gone back to an earlier one. It starts the instances, unless the process is
// retired or has only pending versions.
func (s *Snapshot) Default(process string) *Version {
	versions := s.preferred[process]
	if len(versions) == 0 {
		return nil
	}
	return versions[0].compiled.Load()
}

// latest returns the newest version of a process, or nil.
func (s *Snapshot) latest(process string) *Version {
	versions := s.versions[process]
	if len(versions) == 0 {
		return nil
	}
	return versions[len(versions)-1].compiled.Load()
}

// Active returns the version that starts instances of a process, or nil.
func (s *Snapshot) Active(process string) *Version {
	v := s.Default(process)
	if v == nil || s.register.Retired[process] || s.IsPending(v) {
		return nil
	}
	return v
}

func (s *Snapshot) isActive(v *Version) bool { return v.is(s.Active(v.Name)) }

func (s *Snapshot) isActiveEntry(e *entry) bool {
	active := s.Active(e.name)
	return active != nil && active.Number == e.number
}

// Starts tells whether a message can create an instance.
func (s *Snapshot) Starts(m *kernel.Message) bool {
	v := s.Active(m.Process)
	return v != nil && v.Program.Starts(m.Port)
}

// Version compiles a version if need be. It returns nil if there is no such version, or no snapshot yet.
func (s *Snapshot) Version(process string, number int) *Version {
	return s.entry(process, number).loadOrNil()
}

// Has tells whether there is a version, without compiling it.
func (s *Snapshot) Has(process string, number int) bool { return s.entry(process, number) != nil }

func (s *Snapshot) entry(process string, number int) *entry {
	if s == nil {
		return nil
	}
	versions := s.versions[process]
	place, found := slices.BinarySearchFunc(versions, number, func(e *entry, number int) int { return cmp.Compare(e.number, number) })
	if !found {
		return nil
	}
	return versions[place]
}

// is compares versions by name and number. A new version is compiled twice if a refresh sees its commit before the
// deployment does, so only the versions of one snapshot can be compared as pointers.
func (v *Version) is(other *Version) bool {
	return other != nil && v.Name == other.Name && v.Number == other.Number
}

// EndpointIn returns the endpoint for a port in one version of a process, or nil.
func (s *Snapshot) EndpointIn(process string, number int, port string) *Endpoint {
	if v := s.Version(process, number); v != nil {
		return v.Endpoint(port)
	}
	return nil
}

func (s *Snapshot) endpoints(process string, number int, operation string, match func(*Endpoint) bool) (found []*Endpoint) {
	candidates := s.preferred[process]
	if number != 0 {
		candidates = []*entry{s.entry(process, number)}
	}
	for _, e := range candidates {
		if e == nil || !slices.ContainsFunc(e.Ports, func(p portSummary) bool { return p.Operation == operation }) {
			continue
		}
		v := e.loadOrNil()
		if v == nil {
			continue
		}
		for _, p := range v.Endpoints {
			if p.Operation.Name == operation && match(p) {
				found = append(found, p)
			}
		}
		if found != nil {
			break
		}
	}
	return found
}
