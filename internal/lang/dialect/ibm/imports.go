package ibm

import (
	"path"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// readImports lets imports cross from project to project.
func (r *reader) readImports() {
	unresolved := map[xmltree.Pos]bool{}
	r.LocateImport = func(at xmltree.Pos, location string) (found string) {
		if r.module != nil {
			found = r.module.locate(at.File, location)
		}
		unresolved[at] = found == ""
		if found == path.Join(path.Dir(at.File), location) {
			return ""
		}
		return found
	}
	r.Finish = append(r.Finish, func(*model.Process) {
		r.explainImports(func(f *finding.Finding) bool { return f.Code == "SA00010" && unresolved[f.Pos] })
	})
}

// explainImports drops the failed imports of the process that nothing uses, since IBM's editor leaves those behind. If a
// library is missing, it says that in place of all the others.
func (r *reader) explainImports(isFailedImport func(*finding.Finding) bool) {
	r.Findings = slices.DeleteFunc(r.Findings, func(f *finding.Finding) bool {
		return isFailedImport(f) && f.Weight != finding.Refused && f.Pos.File == r.File.Path && r.module != nil && !r.lacksLibrary()
	})
	if !r.lacksLibrary() || !slices.ContainsFunc(r.Findings, isFailedImport) {
		return
	}
	weight := finding.Tolerated
	for _, f := range r.Findings {
		if isFailedImport(f) {
			weight = max(weight, f.Weight)
		}
	}
	first := r.Findings[slices.IndexFunc(r.Findings, isFailedImport)]
	r.Findings = slices.DeleteFunc(r.Findings, isFailedImport)
	r.Findings.Report(first.Pos, weight, moduleCode,
		"imports cannot be read, since the module needs the library %s; put its folder beside that of the module, and deploy the folder that holds both",
		strings.Join(r.module.missing, " and the library "))
}

func (r *reader) lacksLibrary() bool { return r.module != nil && r.module.missing != nil }
