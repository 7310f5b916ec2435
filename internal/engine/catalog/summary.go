package catalog

import (
	"crypto/sha256"
	"encoding/xml"
	"fmt"
	"time"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
)

// summary is what the catalog must know of a version in order not to compile it. It is stored once the version is superseded.
type summary struct {
	ProcessName        xml.Name             `cbor:"1,keyasint"`
	NameOutsideProject xml.Name             `cbor:"2,keyasint,omitzero"`
	HasNamesakes       bool                 `cbor:"3,keyasint,omitempty"` // whether its language has namespaces
	Deployed           kernel.Instant       `cbor:"4,keyasint"`
	ValidFrom          storedTime           `cbor:"5,keyasint"`
	Pins               map[string]int       `cbor:"6,keyasint,omitempty"`
	SubProcesses       []outline.SubProcess `cbor:"7,keyasint,omitempty"`
	Needs              []outline.Need       `cbor:"8,keyasint,omitempty"`
	Placements         []placement          `cbor:"9,keyasint,omitempty"`
	Ports              []portSummary        `cbor:"10,keyasint,omitempty"`
	// Likeness is equal for two versions of a process that agree in their names, placements and ports.
	Likeness digest `cbor:"11,keyasint"`
}

type digest = [sha256.Size]byte

// storedTime keeps a time of any year, with its offset.
type storedTime struct{ time.Time }

func (t storedTime) MarshalCBOR() ([]byte, error) {
	_, offset := t.Zone()
	return codec.Encode([...]int64{t.Unix(), int64(t.Nanosecond()), int64(offset)}), nil
}

func (t *storedTime) UnmarshalCBOR(data []byte) error {
	var parts [3]int64
	err := codec.Decode(data, &parts)
	t.Time = time.Unix(parts[0], parts[1]).In(time.FixedZone("", int(parts[2])))
	return err
}

// portSummary stands for an Endpoint.
type portSummary struct {
	Port           string `cbor:"1,keyasint"`
	Link           string `cbor:"2,keyasint"`
	Operation      string `cbor:"3,keyasint"`
	ReachesRunning bool   `cbor:"4,keyasint,omitempty"`
	// Schema is equal for endpoints whose messages have the same schema.
	Schema []byte `cbor:"5,keyasint"`
	// Reading is equal for those that also take the same calls, and find the same keys in a message.
	Reading digest `cbor:"6,keyasint"`
}

// summarize leaves out the digests, which only a process with several versions needs.
func summarize(v *Version) *summary {
	s := &summary{
		ProcessName: v.Process.Name, NameOutsideProject: v.Process.NameOutsideProject, HasNamesakes: v.Compiled.Tree != nil,
		Deployed: v.record.Deployed, ValidFrom: storedTime{v.Process.ValidFrom}, Pins: v.record.Pins, SubProcesses: v.Process.SubProcesses,
		Placements: v.placements,
	}
	for _, need := range v.Process.Needs {
		if need.Remote != nil {
			need.Remote = &outline.Link{Name: need.Remote.Name}
		}
		s.Needs = append(s.Needs, need)
	}
	for _, p := range v.Endpoints {
		s.Ports = append(s.Ports, portSummary{Port: p.Port, Link: p.Link.Name, Operation: p.Operation.Name, ReachesRunning: p.reachesRunning()})
	}
	return s
}

func summarizeWithDigests(v *Version) *summary {
	s := summarize(v)
	for i, p := range v.Endpoints {
		s.Ports[i].Schema = []byte(p.fingerprint())
		s.Ports[i].Reading = p.readingDigest()
	}
	described := fmt.Append(nil, s.ProcessName, s.NameOutsideProject, s.HasNamesakes)
	s.Likeness = sha256.Sum256(append(append(described, codec.Encode(s.Placements)...), codec.Encode(s.Ports)...))
	return s
}

func (p *Endpoint) readingDigest() digest {
	v := p.Version
	described := fmt.Appendln(nil, v.record.Language, v.record.Edition, v.record.Dialect, p.Link.MyRole.Interface, p.Operation.OneWay, p.reachesRunning())
	if declared := p.Operation.WSDL; declared != nil {
		described = fmt.Appendln(described, declared.Input.Name)
		if declared.Output != nil {
			described = fmt.Appendln(described, declared.Output.Name)
		}
	}
	return sha256.Sum256(fmt.Append(described, p.fingerprint(), v.Program.KeyRule(p.Port)))
}

// needs returns as much of the process's outline as tells whether the settings supply its needs.
func (s *summary) needs() *outline.Process {
	return &outline.Process{Name: s.ProcessName, Needs: s.Needs}
}
