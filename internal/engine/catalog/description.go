package catalog

import (
	"encoding/xml"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
)

// Description is what a list of versions shows of one.
type Description struct {
	Identity            string
	Number              int
	Name                xml.Name
	Deployed, ValidFrom time.Time
	// NextStart is when a timer next creates an instance, or zero.
	NextStart time.Time
	Details
}

// Details are the part of a Description that a summary lacks.
type Details struct {
	Language   string                 `cbor:"1,keyasint"`
	Dialects   []string               `cbor:"2,keyasint,omitempty"`
	Strict     bool                   `cbor:"3,keyasint,omitempty"`
	Operations []OperationDescription `cbor:"4,keyasint,omitempty"`
	// Verdict says why a person cannot start the version, or should not. It and Reason are empty if the version runs.
	Verdict string `cbor:"5,keyasint,omitempty"`
	Reason  string `cbor:"6,keyasint,omitempty"`
}

// OperationDescription describes an Endpoint.
type OperationDescription struct {
	Name           string `cbor:"1,keyasint"`
	Link           string `cbor:"2,keyasint"`
	OneWay         bool   `cbor:"3,keyasint,omitempty"`
	Starts         bool   `cbor:"4,keyasint,omitempty"`
	ReachesRunning bool   `cbor:"5,keyasint,omitempty"`
	RefusesStart   bool   `cbor:"6,keyasint,omitempty"`
	Example        []byte `cbor:"7,keyasint,omitempty"`
	Schema         []byte `cbor:"8,keyasint,omitempty"`
}

// describe returns what does not depend on the settings.
func describe(v *Version) Details {
	details := Details{Language: v.Process.Language, Dialects: v.Process.Dialects, Strict: v.Strict()}
	if v.Compiled != nil {
		details.Verdict, details.Reason = v.Compiled.Verdict()
	}
	for _, p := range v.Endpoints {
		input := p.Operation.Input
		details.Operations = append(details.Operations, OperationDescription{
			Name: p.Operation.Name, Link: p.Link.Name, OneWay: p.Operation.OneWay, Example: input.Example(), Schema: input.Schema(),
			Starts: v.Program.Starts(p.Port), ReachesRunning: p.reachesRunning(), RefusesStart: v.Compiled.RefusesStartBy(p.Operation.Name),
		})
	}
	return details
}

// DescriptionOf describes a version.
func (c *Catalog) DescriptionOf(v *Version) Description {
	return Description{
		Identity: v.Name, Number: v.Number, Name: v.Process.Name, Deployed: v.Deployed(), ValidFrom: v.Process.ValidFrom,
		NextStart: c.NextStart(v), Details: c.withBindings(describe(v), v.Process),
	}
}

// AllDescriptions describes every version, by name and number. It compiles only one whose stored description is unreadable.
func (c *Catalog) AllDescriptions() (all []Description) {
	for _, e := range c.CatchUp().entries() {
		if stored, found := c.storedDescription(e); found {
			all = append(all, stored)
		} else if v := e.loadOrNil(); v != nil {
			all = append(all, c.DescriptionOf(v))
		}
	}
	return all
}

// storedDescription is for a version that is not compiled. That is not active, and so has no next start.
func (c *Catalog) storedDescription(e *entry) (_ Description, found bool) {
	if e.compiled.Load() != nil {
		return Description{}, false
	}
	var details Details
	record, err := c.records.Get(c.lifetime, records.Descriptions, e.key())
	if err != nil || codec.Decode(record.Value, &details) != nil {
		return Description{}, false
	}
	return Description{
		Identity: e.name, Number: e.number, Name: e.ProcessName, Deployed: e.Deployed.Time(), ValidFrom: e.ValidFrom.Time,
		Details: c.withBindings(details, e.needs()),
	}, true
}
