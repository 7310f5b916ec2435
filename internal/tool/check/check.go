// Package check decides what "bpelrun check" reports: the findings on some paths, and verdicts on their processes.
package check

import (
	"errors"
	"slices"

	"github.com/bpelrun/bpelrun/bpel"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/source"
)

// Report is what has been found in some paths.
type Report struct {
	Diagnostics []bpel.Diagnostic
	Verdicts    []Finding

	// unbound has a line for each place that needs a missing binding, by the name of the binding.
	unbound   map[string][]string
	seen      map[bpel.Diagnostic]bool
	processes []*outline.Process
}

// Paths checks files, folders and archives. It lists a finding once, even if several paths import its file.
// The dialect is as in source.Source. The function isBound tells whether the settings bind a class, an application or a snippet.
func Paths(paths []string, dialect string, isBound func(name string) bool) (*Report, error) {
	r := &Report{unbound: map[string][]string{}, seen: map[bpel.Diagnostic]bool{}}
	sources, err := source.OpenAll(paths)
	if err != nil {
		return nil, err
	}
	for _, files := range sources {
		if err := r.addSource(files, dialect, isBound); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (r *Report) addSource(files source.Source, dialect string, isBound func(name string) bool) error {
	files.Dialect = dialect
	units, err := files.Compile()
	if errors.Is(err, source.ErrOnlyDeclarations) {
		r.Verdicts = append(r.Verdicts, declarationsOnly(files.Name))
	} else if err != nil {
		return err
	}
	names := source.Names{} // The processes of one path are deployed together.
	for _, unit := range units {
		if unit.Process != nil {
			r.processes = append(r.processes, unit.Process.Process)
			_, clashes := names.Add(files, unit)
			unit.Diagnostics = slices.Concat(unit.WithoutBoundCode(bindsCode(unit.Process, isBound)), clashes)
		}
		for _, d := range asServerSeesThem(unit.Diagnostics) {
			if !r.seen[d] {
				r.seen[d] = true
				r.Diagnostics = append(r.Diagnostics, d)
			}
		}
		if files.HasGraph(unit) {
			r.addVerdict(verdictOnGraph(files.Show(unit.Path), unit, isBound), unit)
		} else if verdict, given := verdictOnBPEL(files.Show(unit.Path), unit, isBound); given {
			r.addVerdict(verdict, unit)
		}
	}
	return nil
}

func (r *Report) addVerdict(verdict Finding, unit source.Unit) {
	if r.seen[verdict.Diagnostic] {
		return
	}
	r.seen[verdict.Diagnostic] = true
	r.Verdicts = append(r.Verdicts, verdict)
	if verdict.Needs == nil {
		return
	}
	if process := graphOf(unit); process != nil {
		r.addUnbound(verdict, process)
	} else {
		r.addUnboundCode(verdict, unit.Process.Tree)
	}
}

// HasErrors tells whether any diagnostic is an error.
func (r *Report) HasErrors() bool {
	return slices.ContainsFunc(r.Diagnostics, func(d bpel.Diagnostic) bool { return d.Severity == bpel.Error })
}

// Findings returns the diagnostics, then the migration summary, then the verdicts. It is never nil.
func (r *Report) Findings() []Finding {
	findings := []Finding{}
	for _, d := range slices.Concat(r.SplitSummary()) {
		findings = append(findings, Finding{Diagnostic: d})
	}
	return append(findings, r.Verdicts...)
}

// The codes of the migration summary begin with migrationPrefix, and migrationTotal is its note on a whole process.
const (
	migrationPrefix = "BR2"
	migrationTotal  = "BR200"
)

// SplitSummary separates the diagnostics of the migration summary from the others. The notes on whole processes come last.
func (r *Report) SplitSummary() (others, summary []bpel.Diagnostic) {
	var totals []bpel.Diagnostic
	for _, d := range r.Diagnostics {
		switch {
		case d.Code == migrationTotal:
			totals = append(totals, d)
		case inSummary(d):
			summary = append(summary, d)
		default:
			others = append(others, d)
		}
	}
	return others, append(summary, totals...)
}
