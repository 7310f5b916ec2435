package check

import (
	"slices"

	"github.com/bpelrun/bpelrun/bpel"
	"github.com/bpelrun/bpelrun/internal/lang/source"
)

// AllowMissingTargets drops the warnings that do not apply where every copy creates its target.
func (r *Report) AllowMissingTargets() {
	r.Diagnostics = slices.DeleteFunc(r.Diagnostics, func(d bpel.Diagnostic) bool { return d.Code == source.MissingTargetCode })
}
