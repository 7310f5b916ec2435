package catalog

import (
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/bpel"
)

// unwiredLinkCode is that of the compiler's warning that a link is wired to nothing which runs. The compiler knows why, but
// neither the settings nor the other deployments.
const unwiredLinkCode = "BR151"

// withUnaddressedLinks returns the warnings with one for each link that has no address, and none for a link that has one.
func withUnaddressedLinks(warnings, unaddressed []bpel.Diagnostic) []bpel.Diagnostic {
	explains := func(warning, link bpel.Diagnostic) bool {
		isSamePlace := warning.Line == link.Line && warning.Column == link.Column && strings.HasSuffix(warning.File, link.File)
		return warning.Code == unwiredLinkCode && isSamePlace
	}
	warnings = slices.DeleteFunc(warnings, func(warning bpel.Diagnostic) bool {
		return warning.Code == unwiredLinkCode && !slices.ContainsFunc(unaddressed, func(link bpel.Diagnostic) bool { return explains(warning, link) })
	})
	for _, link := range unaddressed {
		if !slices.ContainsFunc(warnings, func(warning bpel.Diagnostic) bool { return explains(warning, link) }) {
			warnings = append(warnings, link)
		}
	}
	return warnings
}
