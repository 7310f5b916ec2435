package check

import (
	"github.com/bpelrun/bpelrun/bpel"
	"github.com/bpelrun/bpelrun/internal/tool/settings"
)

// AddOperations reports the mistakes in the settings of the processes' JSON partners.
func (r *Report) AddOperations(operations *settings.Operations) {
	for _, process := range r.processes {
		for _, mistake := range operations.Check(process) {
			d := bpel.Diagnostic{File: operations.File, Line: operations.Line(mistake), Column: 1, Severity: bpel.Error, Message: mistake.Error()}
			if !r.seen[d] {
				r.seen[d] = true
				r.Diagnostics = append(r.Diagnostics, d)
			}
		}
	}
}
