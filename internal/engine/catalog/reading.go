package catalog

import (
	"bytes"
	"fmt"
	"iter"
	"slices"

	"github.com/bpelrun/bpelrun/correlation"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
)

// The versions of a process may give an operation different schemas. Each reads a message by its own to find the keys,
// and the reading that counts is that of the instance which takes the message. Only a new instance needs the schema of the
// default version.

type processPort struct{ process, port string }

// reader is an endpoint of a version that may not be compiled. It stands for those of older versions that have its Reading.
type reader struct {
	*portSummary
	version *entry
}

func (r reader) endpointOrNil() *Endpoint {
	if v := r.version.loadOrNil(); v != nil {
		return v.Endpoint(r.Port)
	}
	return nil
}

func (r reader) isOf(v *Version) bool { return v != nil && r.version.number == v.Number }

func (r reader) hasSchemaOf(p *Endpoint) bool {
	return r.isOf(p.Version) || string(r.Schema) == p.fingerprint()
}

func (r reader) sameSchema(other reader) bool { return bytes.Equal(r.Schema, other.Schema) }

func indexReaders(s *Snapshot) (readers map[processPort][]reader, ports map[string][]reader) {
	readers = map[processPort][]reader{}
	ports = map[string][]reader{}
	type readingAt struct {
		processPort
		reading digest
	}
	seen := map[readingAt]bool{}
	for process, versions := range s.preferred {
		for _, e := range versions {
			summarized := e.summary
			if len(versions) > 1 {
				summarized = e.withDigests()
			}
			for i := range summarized.Ports {
				r := reader{&summarized.Ports[i], e}
				at := processPort{process, r.Port}
				if readers[at] == nil {
					ports[process] = append(ports[process], r)
				}
				if key := (readingAt{at, r.Reading}); !seen[key] {
					seen[key] = true
					readers[at] = append(readers[at], r)
				}
			}
		}
	}
	return readers, ports
}

func (s *Snapshot) readersOf(m *kernel.Message) []reader {
	return s.readers[processPort{m.Process, m.Port}]
}

// RefusesUnknownKey tells whether a message is refused, and not parked, if no instance has its key. Of the versions that
// have the operation, the preferred one decides.
func (s *Snapshot) RefusesUnknownKey(m *kernel.Message) bool {
	readers := s.readersOf(m)
	if len(readers) == 0 {
		return false
	}
	p := readers[0].endpointOrNil()
	return p != nil && p.refusesUnknownKey
}

// ReaderOf returns the endpoint by whose schema a message's body was read, or nil if that is not known.
func (s *Snapshot) ReaderOf(m *kernel.Message) *Endpoint {
	return s.EndpointIn(m.Process, m.Version, m.Port)
}

func (p *Endpoint) sameSchema(other *Endpoint) bool {
	return p == other || p.fingerprint() == other.fingerprint()
}

// reachesRunning tells whether a message for the endpoint can go to an instance that exists already.
func (p *Endpoint) reachesRunning() bool { return p.Joins || p.Version.Program.Continues(p.Port) }

// ReachesRunning tells whether a message for an endpoint can go to an instance that exists already, in any version.
func (s *Snapshot) ReachesRunning(p *Endpoint) bool {
	return slices.ContainsFunc(s.readers[processPort{p.Version.Name, p.Port}], func(r reader) bool { return r.ReachesRunning })
}

// OtherForms returns, the newest first, one endpoint for each other schema that an operation has in versions whose
// instances may be waiting for it.
func (s *Snapshot) OtherForms(preferred *Endpoint) (others []*Endpoint) {
	for _, r := range s.readers[processPort{preferred.Version.Name, preferred.Port}] {
		if r.hasSchemaOf(preferred) || !r.ReachesRunning || slices.ContainsFunc(others, r.hasSchemaOf) {
			continue
		}
		if p := r.endpointOrNil(); p != nil {
			others = append(others, p)
		}
	}
	return others
}

// Parse reads a message for an operation's preferred endpoint, or else for one of its OtherForms. It returns the endpoint by
// whose schema it could. The error is that for the preferred.
func (s *Snapshot) Parse(preferred *Endpoint, parse payload.Reader) (*Endpoint, message.Body, error) {
	body, refusal := parse(preferred.Operation.Input)
	if refusal == nil {
		return preferred, body, nil
	}
	for _, p := range s.OtherForms(preferred) {
		if body, err := parse(p.Operation.Input); err == nil {
			return p, body, nil
		}
	}
	return nil, nil, refusal
}

// read returns a message's body as an endpoint has it, or why the message does not fit that.
func (s *Snapshot) read(m *kernel.Message, p *Endpoint) (message.Body, error) {
	reader := s.ReaderOf(m)
	alreadyRead := reader != nil && reader.sameSchema(p)
	switch {
	case m.JSON != nil && alreadyRead:
		return m.Body, nil
	case m.JSON != nil:
		return p.Operation.Input.FromJSON(m.JSON)
	}
	others := s.otherSchemas(m, p)
	fromProcess := m.Version == 0
	if others == nil && (alreadyRead || (fromProcess && len(m.Body.Parts()) == len(p.Operation.Input.Parts))) {
		return m.Body, nil
	}
	var written payload.Shape
	if reader != nil {
		written = reader.Operation.Input
	}
	return readXML(m.Body, written, p.Operation.Input, others)
}

// otherSchemas returns one reader for each schema of a message's operation, besides that of the given endpoint.
func (s *Snapshot) otherSchemas(m *kernel.Message, p *Endpoint) (others []reader) {
	for _, other := range s.readersOf(m) {
		if !other.hasSchemaOf(p) && !slices.ContainsFunc(others, other.sameSchema) {
			others = append(others, other)
		}
	}
	return others
}

// readXML arranges a body of one shape as another. XML need not be valid, because what existing clients send often is not.
// But if it is invalid here and valid for another version, it was written for that one.
func readXML(given message.Body, written, wanted payload.Shape, others []reader) (message.Body, error) {
	body, err := wanted.Arrange(given, written)
	if err != nil {
		return nil, err
	}
	invalid := wanted.Validate(body)
	if invalid == nil {
		return body, nil
	}
	for _, r := range others {
		other := r.endpointOrNil()
		if other == nil {
			continue
		}
		theirs := other.Operation.Input
		arranged, err := theirs.Arrange(given, written)
		if err == nil && theirs.Validate(arranged) == nil && !wanted.ValidButForAdditions(body, theirs) {
			return nil, fmt.Errorf("it has the form of version %d: %w", other.Version.Number, invalid)
		}
	}
	return body, nil
}

// ReadFor returns a message with the body and the keys that a version finds in it.
func (s *Snapshot) ReadFor(m *kernel.Message, v *Version) (*kernel.Message, error) {
	p := v.Endpoint(m.Port)
	if p == nil || (m.Version == v.Number && len(s.readersOf(m)) == 1) {
		return m, nil
	}
	body, err := s.read(m, p)
	if err != nil {
		return nil, misfit(p, err)
	}
	keys, err := v.Program.Keys(m.Port, body)
	if err != nil {
		return nil, misfit(p, err)
	}
	own := *m
	own.Version, own.Body, own.Keys = v.Number, body, keys
	return &own, nil
}

func misfit(p *Endpoint, cause error) error {
	return errkind.Invalid.Errorf("the message does not fit %s in version %d of %s: %s",
		p.Operation.Name, p.Version.Number, p.Version.DisplayName(), message.AsFault(cause).Reason)
}

// Keys works out a message's keys as every version of its process would, since any may have instances. It fails if no
// instance, new or old, could take the message. Pinned is the version that would start one, or nil for the default one.
func (s *Snapshot) Keys(m *kernel.Message, pinned *Version) (all []correlation.Key, refusal error) {
	var last struct { // Versions that follow each other mostly have the same schema.
		reader *Endpoint
		body   message.Body
		err    error
	}
	endpoints, starter := s.correlators(m, pinned)
	for _, p := range endpoints {
		starts := p == starter
		if last.reader == nil || !last.reader.sameSchema(p) {
			last.reader = p
			last.body, last.err = s.read(m, p)
		}
		if last.err != nil {
			if starts {
				refusal = misfit(p, last.err)
			}
			continue
		}
		keys, err := p.Version.Program.Keys(m.Port, last.body)
		if err != nil && starts {
			refusal = errkind.Invalid.Errorf("the message cannot be correlated: %s", message.AsFault(err).Reason)
		}
		for _, key := range keys {
			if !slices.Contains(all, key) {
				all = append(all, key)
			}
		}
	}
	if len(all) > 0 {
		return all, nil
	}
	return nil, refusal
}

// correlators returns the endpoints that find a message's keys. The starter among them is that of the version which would
// start an instance, or nil.
func (s *Snapshot) correlators(m *kernel.Message, pinned *Version) (endpoints []*Endpoint, starter *Endpoint) {
	if pinned != nil {
		starter = pinned.Endpoint(m.Port)
	}
	for i, r := range s.readersOf(m) {
		starts := i == 0 && pinned == nil
		if !starts && !r.ReachesRunning {
			continue
		}
		p := r.endpointOrNil() // Its version is one of the routers, and so is compiled.
		if p == nil {
			continue
		}
		if starts {
			starter = p
		}
		endpoints = append(endpoints, p)
	}
	if starter != nil && !slices.Contains(endpoints, starter) {
		endpoints = append(endpoints, starter)
	}
	return endpoints, starter
}

// Readings yields a message's body as each version that can read it does.
func (s *Snapshot) Readings(m *kernel.Message) iter.Seq[message.Body] {
	return func(yield func(message.Body) bool) {
		for _, r := range s.readersOf(m) {
			p := r.endpointOrNil()
			if p == nil {
				continue
			}
			body, err := s.read(m, p)
			if err == nil && !yield(body) {
				return
			}
		}
	}
}

// ReadReply returns the reply of this endpoint as a caller expects it. The caller may know another version, so the parts
// are matched by name.
func (p *Endpoint) ReadReply(reply message.Body, expected payload.Shape) (message.Body, error) {
	given := p.Operation.Output
	if len(expected.Parts) == 0 || given.SameParts(expected) {
		return reply, nil
	}
	arranged, err := expected.Arrange(reply, given)
	if err != nil {
		return nil, fmt.Errorf("the reply of version %d of %s does not fit: %w", p.Version.Number, p.Version.DisplayName(), err)
	}
	return arranged, nil
}
