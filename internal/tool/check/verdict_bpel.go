package check

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/bpel"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/source"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// differenceCodes are those of the findings which say that something will fault, or has no effect here. So do all those of the
// migration summary.
var differenceCodes = []string{"SA00027", "SA00033", "BR104", "BR105", "BR109", "BR110", "BR112", "BR120", "BR151", "BR152"}

// vendorFunction is the code of a call of a vendor's function.
const vendorFunction = "BR204"

// asServerSeesThem makes an error of each call of a vendor's function. The compiler only warns, since an embedding program may
// supply the function, but its author does not expect to.
func asServerSeesThem(diagnostics []bpel.Diagnostic) []bpel.Diagnostic {
	diagnostics = slices.Clone(diagnostics)
	for i, d := range diagnostics {
		if d.Code == vendorFunction {
			diagnostics[i].Severity = bpel.Error
		}
	}
	return diagnostics
}

func inSummary(d bpel.Diagnostic) bool { return strings.HasPrefix(d.Code, migrationPrefix) }

// verdictOnBPEL gives no verdict on a standard process that needs nothing.
func verdictOnBPEL(file string, unit source.Unit, isBound func(name string) bool) (note Finding, given bool) {
	note = noteOn(file)
	note.Dialects = unit.Dialects
	given = unit.Dialects != nil || slices.ContainsFunc(unit.Diagnostics, inSummary)
	note.Reasons = placesOf(unit.Diagnostics, func(d bpel.Diagnostic) bool { return d.Fatal })
	if note.Reasons != nil {
		return note.with(Invalid, ": it does not deploy until its errors are mended"), given
	}
	note.Process = unit.Process.Name.Local
	note.Line, note.Column = unit.Process.Pos.Line, unit.Process.Pos.Column
	unbound := slices.DeleteFunc(slices.Clone(unit.Process.Needs), bindsCode(unit.Process, isBound))
	functions := namesOf(unbound, outline.GoFunction, outline.XPathFunction)
	note.Needs = append(namesOf(unbound, outline.ForeignCode), functions...)
	note.Reasons = placesOf(unit.Diagnostics, func(d bpel.Diagnostic) bool { return inSummary(d) || slices.Contains(differenceCodes, d.Code) })
	switch {
	case functions != nil:
		return note.with(NeedsFunctions, ", which only an embedding program can supply: "+strings.Join(functions, ", ")), true
	case note.Needs != nil:
		return note.with(NeedsBindings, ": "+strings.Join(note.Needs, ", ")), true
	case note.Reasons != nil:
		return note.with(Differs, ": see "+strings.Join(note.Reasons, ", ")), given
	}
	return note.with(Runnable, ": it runs as it is"), given
}

// placesOf names some of the diagnostics in brief.
func placesOf(diagnostics []bpel.Diagnostic, counts func(bpel.Diagnostic) bool) (places []string) {
	for _, d := range diagnostics {
		if counts(d) {
			places = append(places, fmt.Sprintf("%s at %s:%d", d.Code, filepath.Base(d.File), d.Line))
		}
	}
	return slices.Compact(places)
}

// bindsCode returns the test of whether the settings bind a need that is code in a BPEL process.
func bindsCode(process *source.Process, isBound func(name string) bool) func(outline.Need) bool {
	return func(need outline.Need) bool {
		return need.Kind != outline.XPathFunction && slices.ContainsFunc(outline.BindingKeys(process.Name, need), isBound)
	}
}

// namesOf returns the names of the needs of some kinds, sorted.
func namesOf(needs []outline.Need, kinds ...outline.NeedKind) (names []string) {
	for _, need := range needs {
		if slices.Contains(kinds, need.Kind) {
			names = append(names, xmltree.Clark(need.Name))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
