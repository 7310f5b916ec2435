package source

import (
	"slices"

	"github.com/bpelrun/bpelrun/bpel"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
)

// WithoutBoundCode returns the diagnostics of a unit that has a process, but for those which ask for a binding that is there.
func (u Unit) WithoutBoundCode(isBound func(outline.Need) bool) []bpel.Diagnostic {
	return slices.DeleteFunc(slices.Clone(u.Diagnostics), func(d bpel.Diagnostic) bool {
		isReported := func(need outline.Need) bool {
			return need.Kind == outline.ForeignCode && need.Code == d.Code && need.Pos.Line == d.Line && need.Pos.Column == d.Column
		}
		unbound := func(need outline.Need) bool { return isReported(need) && !isBound(need) }
		return slices.ContainsFunc(u.Process.Needs, isReported) && !slices.ContainsFunc(u.Process.Needs, unbound)
	})
}
