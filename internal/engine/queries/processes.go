package queries

import (
	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/web/api"
)

// Processes describes the default version of each process, by name.
func (r Reader) Processes() []api.Process { return r.describeAll(r.catalog.CatchUp().Defaults()) }

// AllProcesses describes every version, by name and number.
func (r Reader) AllProcesses() []api.Process { return r.describeAll(r.catalog.CatchUp().All()) }

func (r Reader) describeAll(versions []*catalog.Version) []api.Process {
	processes := []api.Process{}
	for _, v := range versions {
		processes = append(processes, r.Describe(v))
	}
	return processes
}

// Describe returns what a caller needs to know of a version.
func (r Reader) Describe(v *catalog.Version) api.Process {
	process := api.Process{
		Name: v.DisplayName(), Namespace: v.Process.Name.Space, Language: v.Process.Language, Version: v.Number,
		Conflicts: "standard", Deployed: v.Deployed(), Dialects: v.Process.Dialects,
	}
	deployed := r.catalog.Current()
	if lasting := deployed.LastingName(v.Name); lasting != v.Process.Name.Local {
		process.QualifiedName = lasting
	}
	if from := v.Process.ValidFrom; !from.IsZero() {
		process.ValidFrom = &from
	}
	if next := r.catalog.NextStart(v); !next.IsZero() {
		process.NextStart = &next
	}
	switch own := deployed.Own(v); {
	case deployed.IsPending(v):
		process.State = api.Pending
	case own == deployed.Active(v.Name):
		process.State = api.Active
	case own == deployed.Default(v.Name):
		process.State = api.Retired
	default:
		process.State = api.Superseded
	}
	if v.Strict() {
		process.Conflicts = "strict"
	}
	for _, p := range v.Endpoints {
		input := p.Operation.Input
		process.Operations = append(process.Operations, api.Operation{
			Name: p.Operation.Name, PartnerLink: p.Link.Name, OneWay: p.Operation.OneWay,
			Starts: v.Program.Starts(p.Port), Example: input.Example(), Schema: input.Schema(),
		})
	}
	r.addOffers(&process, v)
	return process
}
