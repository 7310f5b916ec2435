package ibm

import (
	"encoding/xml"
	"path"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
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

// explainImports words the findings on imports whose files are not there.
func (r *reader) explainImports(isFailedImport func(*finding.Finding) bool) {
	first := slices.IndexFunc(r.Findings, isFailedImport)
	switch {
	case first < 0 || r.module == nil:
	case r.module.missing != nil:
		r.reportMissingLibraries(r.Findings[first].Pos, isFailedImport)
	default: // IBM's editor leaves imports behind that nothing uses any more.
		r.Findings = slices.DeleteFunc(r.Findings, func(f *finding.Finding) bool {
			return isFailedImport(f) && f.Weight != finding.Refused && f.Pos.File == r.File.Path
		})
	}
}

// reportMissingLibraries makes one finding of the failed imports, and of the names that are undefined without them.
func (r *reader) reportMissingLibraries(at xmltree.Pos, isFailedImport func(*finding.Finding) bool) {
	weight := finding.Tolerated
	r.Findings = slices.DeleteFunc(r.Findings, func(f *finding.Finding) bool {
		follows := isFailedImport(f) || (f.Code == "SA00010" && strings.Contains(f.Message, " is not defined"))
		if follows {
			weight = max(weight, f.Weight)
		}
		return follows
	})
	r.Findings.Report(at, weight, moduleCode,
		"imports cannot be read, since the module needs the library %s; put its folder beside that of the module, and deploy the folder that holds both",
		strings.Join(r.module.missing, " and the library "))
}

// findMap is an ibmjava.MapFinder. It looks in the module, and then in its libraries.
func (r *reader) findMap(name xml.Name) *xmltree.Node {
	if r.module == nil {
		return nil
	}
	isMeant := func(root *xmltree.Node) bool {
		return root.Data == "businessObjectMap" && syntax.Attr(root, "targetNamespace") == name.Space && textOf(firstNamed(root, "name")) == name.Local
	}
	for _, root := range r.module.roots {
		project := &module{files: r.Files, folder: root}
		if file := project.descriptor(name.Local, ".map", isMeant); file != nil {
			r.Keep(file.Path)
			return file.Root
		}
	}
	return nil
}
