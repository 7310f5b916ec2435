package bpelrun

import (
	"github.com/bpelrun/bpelrun/internal/partner"
	"github.com/bpelrun/bpelrun/internal/web/rest"
)

// HTTPOperation says how an operation of a JSON partner is called: by which Method and Path, such as "/quotes/{item}", and which
// Faults its statuses stand for. It goes into the Operations of [Calls].
type HTTPOperation = partner.HTTPOperation

// checkOperations returns an error if the Operations in calls do not fit a deployed process.
func (e *Engine) checkOperations(calls map[string]Calls) error {
	for _, p := range e.Processes() {
		version, err := e.core.Catalog.Version(p.Name, p.Version)
		if err != nil { // A version that cannot be loaded makes no calls.
			continue
		}
		names := version.Names()
		if mistakes := rest.Check(version.Process, names[:], calls); mistakes != nil {
			return mistakes[0]
		}
	}
	return nil
}
