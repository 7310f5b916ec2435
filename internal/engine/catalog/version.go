package catalog

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/bpelrun/bpelrun/bpel"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/source"
)

// Version is one deployed version of a process. It is immutable.
type Version struct {
	// Name is the identity of its process, which users may not know it by; see DisplayName.
	Name      string
	Number    int
	Process   *outline.Process
	Program   host.Program
	Endpoints []*Endpoint
	// Compiled is for the reports that know the languages, such as diagrams. It is nil for a Lost version.
	Compiled *source.Process
	// Searches give the values by which its instances are found. It is nil if there are none.
	Searches *kernel.Searches

	catalog       *Catalog // It is nil for a Lost version.
	record        deployment
	qualifiedName string
	placements    []placement
	// settingsWarnings say which of the settings for its process it cannot use.
	settingsWarnings []bpel.Diagnostic
}

// Endpoint is an operation that a version receives on a partner link.
type Endpoint struct {
	*outline.Endpoint
	Version *Version
	// Rivals are further endpoints that the sender of a message may have meant, and whose running instances get it if they
	// wait for it. Only a copy that the catalog has chosen for a message has any.
	Rivals []*Endpoint
	// fingerprint is the same for endpoints whose messages have the same schema.
	fingerprint func() string
	// refusesUnknownKey means that the process's file or the settings say so.
	refusesUnknownKey bool
}

// deployment is a stored version: its source, which an engine compiles again when it first needs the version.
type deployment struct {
	Process       string            `cbor:"1,keyasint"`
	Number        int               `cbor:"2,keyasint"`
	Language      string            `cbor:"3,keyasint"`
	Main          string            `cbor:"4,keyasint"`
	Files         map[string][]byte `cbor:"5,keyasint"`
	Strict        bool              `cbor:"6,keyasint,omitempty"`
	Deployed      kernel.Instant    `cbor:"7,keyasint"`
	CreateTargets bool              `cbor:"8,keyasint,omitempty"`
	Pins          map[string]int    `cbor:"9,keyasint,omitempty"` // the versions of its sub-processes
	Edition       source.Edition    `cbor:"10,keyasint,omitempty"`
	// Dialect is empty in the first edition, which recognises it again.
	Dialect string `cbor:"11,keyasint,omitempty"`
}

func (d deployment) rules() source.Rules { return source.Rules{Edition: d.Edition, Dialect: d.Dialect} }

func (d deployment) key() string { return versionKey(d.Process, d.Number) }

func versionKey(process string, number int) string {
	return string(binary.BigEndian.AppendUint32([]byte(process+"\x00"), uint32(number)))
}

// splitVersionKey returns no process for a key that versionKey has not made.
func splitVersionKey(key string) (process string, number int) {
	const numberSize = 4
	process, rest, _ := strings.Cut(key, "\x00")
	if len(rest) != numberSize {
		return "", 0
	}
	return process, int(binary.BigEndian.Uint32([]byte(rest)))
}

// sameAs tells whether two deployments have the same files and settings. They may be read by different rules.
func (d deployment) sameAs(other deployment) bool {
	sameSettings := d.Strict == other.Strict && d.CreateTargets == other.CreateTargets
	return sameSettings && d.Main == other.Main && maps.EqualFunc(d.Files, other.Files, bytes.Equal)
}

// compile makes a version of a deployment. New ones go the same way as stored ones, so that a restart changes nothing.
func (c *Catalog) compile(d deployment) (*Version, error) {
	processes, diagnostics := c.config.Bundles.Compile(d.Main, d.Files, d.rules())
	place := slices.IndexFunc(processes, func(p *source.Process) bool {
		return p.Name.Local == d.Process || outline.QualifiedName(p.Name) == d.Process
	})
	if place < 0 {
		return nil, fmt.Errorf("version %d of %s cannot be compiled:\n%w", d.Number, d.Process, &DeployError{diagnostics})
	}
	compiled := processes[place]
	if err := c.checkNeeds(d.Process, d.Number, compiled.Process); err != nil {
		return nil, err
	}
	v := &Version{
		Name: d.Process, Number: d.Number, Process: compiled.Process, Compiled: compiled,
		catalog: c, record: d, qualifiedName: outline.QualifiedName(compiled.Name),
	}
	for _, p := range compiled.Endpoints {
		v.Endpoints = append(v.Endpoints, &Endpoint{Endpoint: p, Version: v, fingerprint: sync.OnceValue(p.Operation.Input.Fingerprint)})
	}
	v.placements = placementsOf(v)
	settings := c.config.Settings
	settings.Identity = d.Process
	settings.Strict = d.Strict
	settings.CreateTargets = d.CreateTargets
	settings.DropReferenceParameters = v.HasFirstEdition()
	settings.Addresses = c.config.Addresses(v)
	program, err := compiled.NewProgram(settings)
	if err != nil {
		return nil, errkind.Invalid.From(err)
	}
	v.Program = program
	v.applySettings(c.settingsOf(v))
	return v, nil
}

// checkNeeds fails if a stored version cannot do without something that the settings lack.
func (c *Catalog) checkNeeds(identity string, number int, process *outline.Process) error {
	for _, unbound := range c.unboundNeeds(process) {
		if unbound.Fatal {
			return fmt.Errorf("version %d of %s in the store: %s: %s", number, identity, unbound.pos, unbound.Message)
		}
	}
	return nil
}

// DisplayName returns the name by which users know its process now.
func (v *Version) DisplayName() string {
	if v.catalog == nil {
		return v.Name
	}
	return v.catalog.Current().DisplayName(v.Name)
}

// Names returns the names by which settings can mean it: the qualified name, and then the short one.
func (v *Version) Names() [2]string { return [...]string{v.qualifiedName, v.Process.Name.Local} }

// HasFirstEdition tells whether it keeps the rules of the first release.
func (v *Version) HasFirstEdition() bool { return v.record.Edition == source.FirstEdition }

// Deployed returns when the version was deployed.
func (v *Version) Deployed() time.Time { return v.record.Deployed.Time() }

// Strict tells whether it was deployed with the strict conflict rules.
func (v *Version) Strict() bool { return v.record.Strict }

// Endpoint returns the version's own for a port, or nil.
func (v *Version) Endpoint(port string) *Endpoint {
	for _, p := range v.Endpoints {
		if p.Port == port {
			return p
		}
	}
	return nil
}

// Place says which activity a node is, and at which file and line.
func (v *Version) Place(n kernel.Node) (activity, at string) {
	d := v.Program.Describe(n)
	return d.String(), d.Pos.File + ":" + strconv.Itoa(d.Pos.Line)
}
