package queries

import (
	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/web/api"
)

// Processes describes the default version of each process, by name.
func (r Reader) Processes() []api.Process {
	processes := []api.Process{}
	for _, v := range r.catalog.CatchUp().Defaults() {
		processes = append(processes, r.Describe(v))
	}
	return processes
}

// AllProcesses describes every version, by name and number.
func (r Reader) AllProcesses() []api.Process {
	processes := []api.Process{}
	for _, d := range r.catalog.AllDescriptions() {
		processes = append(processes, r.describeProcess(d))
	}
	return processes
}

// Describe returns what a caller needs to know of a version.
func (r Reader) Describe(v *catalog.Version) api.Process {
	return r.describeProcess(r.catalog.DescriptionOf(v))
}

func (r Reader) describeProcess(d catalog.Description) api.Process {
	deployed := r.catalog.Current()
	process := api.Process{
		Name: deployed.DisplayName(d.Identity), Namespace: d.Name.Space, Language: d.Language, Version: d.Number,
		Conflicts: "standard", Deployed: d.Deployed, Dialects: d.Dialects,
	}
	if lasting := deployed.LastingName(d.Identity); lasting != d.Name.Local {
		process.QualifiedName = lasting
	}
	if !d.ValidFrom.IsZero() {
		process.ValidFrom = &d.ValidFrom
	}
	if !d.NextStart.IsZero() {
		process.NextStart = &d.NextStart
	}
	switch byDefault := deployed.Default(d.Identity); {
	case deployed.IsToCome(d.ValidFrom):
		process.State = api.Pending
	case byDefault == nil || byDefault.Number != d.Number:
		process.State = api.Superseded
	case deployed.Active(d.Identity) != nil:
		process.State = api.Active
	default:
		process.State = api.Retired
	}
	if d.Strict {
		process.Conflicts = "strict"
	}
	for _, o := range d.Operations {
		process.Operations = append(process.Operations, api.Operation{
			Name: o.Name, PartnerLink: o.Link, OneWay: o.OneWay, Starts: o.Starts, Example: o.Example, Schema: o.Schema,
		})
	}
	r.addOffers(&process, d)
	return process
}
