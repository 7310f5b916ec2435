package bpel11

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/project"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

// finder chooses the WSDL files and schemas of a process, one at a time: first those that a descriptor names, then one for
// each definition that the process names, and then those that complete them.
//
// A file is ranked only by its own content and imports, by its path relative to the process, and by the files that have
// been chosen before. So any set of files that includes the chosen ones gives the same choice again.
type finder struct {
	*dialect.Project
	// needed has what the process names, in the order of the document, and isNeeded the same as a set.
	needed   []definition
	isNeeded map[definition]bool
	indexes  map[string]*index // by path

	// preferred has the paths of the files that are asked first for a definition.
	preferred []string

	namedFilesRead int
	searched       map[definition]bool
	// present has the paths of the files that the process has, defined what they supply, and referred what they or the process name.
	present           []string
	defined, referred map[definition]bool
}

// FindDefinitions returns a dialect.Project.Lacking that searches for what a rewritten process names and does not import. Of
// the preferred files, it reads only those that supply something.
func FindDefinitions(p *dialect.Project, preferred []string) func(present []*xmltree.File) *xmltree.File {
	f := newFinder(p)
	f.preferred = preferred
	return f.next
}

func newFinder(p *dialect.Project) *finder {
	f := &finder{
		Project: p, needed: neededBy(p.File.Root), isNeeded: map[definition]bool{}, indexes: map[string]*index{},
		searched: map[definition]bool{}, defined: map[definition]bool{}, referred: map[definition]bool{},
	}
	addAll(f.referred, f.needed)
	// The engine has these schemas itself, so only a copy that is close by is taken.
	f.needed = slices.DeleteFunc(f.needed, func(d definition) bool { return xsd.WellKnown(d.name.Space) != nil })
	addAll(f.isNeeded, f.needed)
	return f
}

func addAll(set map[definition]bool, definitions []definition) {
	for _, d := range definitions {
		set[d] = true
	}
}

// next is dialect.Project.Lacking.
func (f *finder) next(present []*xmltree.File) *xmltree.File {
	for _, file := range present[len(f.present):] {
		f.present = append(f.present, file.Path)
		x := indexOf(file.Root)
		addAll(f.defined, x.defines)
		addAll(f.referred, x.refers)
	}
	for _, step := range []func() *xmltree.File{f.nextNamed, f.nextNeeded, f.nextCompleting} {
		if file := step(); file != nil {
			return file
		}
	}
	return nil
}

// index is empty for a file that cannot be read.
func (f *finder) index(name string) *index {
	if f.indexes[name] == nil {
		f.indexes[name] = &index{}
		if file, err := f.Files.Peek(name); err == nil {
			f.indexes[name] = indexOf(file.Root)
		}
	}
	return f.indexes[name]
}

func (f *finder) nextNamed() *xmltree.File {
	for _, named := range f.Named[f.namedFilesRead:] {
		f.namedFilesRead++
		file, err := f.Files.Open(f.File, named.Location)
		if err == nil {
			return file
		}
		weight := finding.Refused
		if errors.Is(err, fs.ErrNotExist) { // The search may find its definitions elsewhere.
			weight = finding.Suspect
		}
		f.Findings.Report(named.Pos, weight, "BR107", "the descriptor names %q, which is not read: %v", named.Location, err)
	}
	return nil
}

// lacks tells whether none of the present files supplies a definition. A schema without a namespace takes that of the one
// which includes it.
func (f *finder) lacks(d definition) bool {
	inSchema := d.kind == wsdl.ElementKind || d.kind == wsdl.TypeKind
	mayBeIncluded := inSchema && f.defined[definition{kind: d.kind, name: xml.Name{Local: d.name.Local}}]
	return !f.defined[d] && !mayBeIncluded
}

// nextNeeded searches the whole deployment for a definition that the process names.
func (f *finder) nextNeeded() *xmltree.File {
	for _, d := range f.needed {
		if !f.lacks(d) || f.searched[d] {
			continue
		}
		f.searched[d] = true
		if i := slices.IndexFunc(f.preferred, func(name string) bool { return f.supplies(name, d) && !f.clashes(name) }); i >= 0 {
			return f.read(f.preferred[i])
		}
		candidates := f.candidates(func(string) bool { return true })
		best := f.bestOf(candidates, func(name string) bool { return f.supplies(name, d) && !f.clashes(name) })
		if best == nil {
			best = f.bestOf(candidates, func(name string) bool { return f.supplies(name, d) })
		}
		if best != nil {
			f.warnOfRivals(best, d)
			return f.read(best[0])
		}
		f.reportUnreadable()
	}
	return nil
}

// nextCompleting looks for what the present files refer to without importing it, and for aliases, bindings and ports that
// have files of their own. The process may do without these, so a file must be close by and must not clash.
func (f *finder) nextCompleting() *xmltree.File {
	completes := func(name string) bool {
		return slices.ContainsFunc(f.index(name).defines, f.isMissed) && !f.clashes(name)
	}
	if best := f.bestOf(f.candidates(f.isClose), completes); best != nil {
		return f.read(best[0])
	}
	return nil
}

// isMissed tells whether a definition would complete the present files.
func (f *finder) isMissed(d definition) bool {
	if !f.lacks(d) {
		return false
	}
	engineNamesPorts := len(f.Wanted) > 0
	switch d.kind {
	case aliasOf:
		return f.isNeeded[definition{kind: wsdl.PropertyKind, name: d.name}] && f.defined[definition{kind: wsdl.MessageKind, name: d.message}]
	case bindingOf:
		return !engineNamesPorts && f.referred[definition{kind: wsdl.PortTypeKind, name: d.name}]
	case portOf:
		return !engineNamesPorts && f.defined[definition{kind: wsdl.BindingKind, name: d.name}]
	}
	return f.referred[d]
}

// isClose tells whether a file lies at or below the folder of the process, or beside a present file.
func (f *finder) isClose(name string) bool {
	isBeside := func(present string) bool { return path.Dir(present) == path.Dir(name) }
	return project.Climb(f.File.Path, name) == 0 || slices.ContainsFunc(f.present, isBeside)
}

// candidates returns the allowed files that the process does not have yet, the nearest first.
func (f *finder) candidates(isAllowed func(name string) bool) []string {
	names := slices.DeleteFunc(slices.Clone(f.Files.List()), func(name string) bool {
		return !project.IsDefinitionFile(name) || slices.Contains(f.present, name) || !isAllowed(name)
	})
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(f.compareNearness(a, b), cmp.Compare(a, b)) })
	return names
}

// compareNearness puts first the file that lies nearer to the process, and then the one that is named after it.
func (f *finder) compareNearness(a, b string) int {
	stranger := func(name string) int {
		if strings.EqualFold(stem(name), stem(f.File.Path)) {
			return 0
		}
		return 1
	}
	return cmp.Or(
		cmp.Compare(project.Climb(f.File.Path, a), project.Climb(f.File.Path, b)),
		cmp.Compare(strings.Count(a, "/"), strings.Count(b, "/")),
		cmp.Compare(stranger(a), stranger(b)),
	)
}

func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

// bestOf returns those of the nearest fitting candidates that supply the most of what the process names. It looks into no
// file that lies further away.
func (f *finder) bestOf(candidates []string, fits func(name string) bool) (best []string) {
	most := 0
	for _, name := range candidates {
		if best != nil && f.compareNearness(best[0], name) != 0 {
			break
		}
		if !fits(name) {
			continue
		}
		switch count := f.countSupplied(name); {
		case best == nil || count > most:
			best = []string{name}
			most = count
		case count == most:
			best = append(best, name)
		}
	}
	return best
}

func (f *finder) supplies(name string, d definition) bool {
	return slices.Contains(f.index(name).defines, d)
}

func (f *finder) countSupplied(name string) (count int) {
	for _, d := range f.index(name).defines {
		if f.lacks(d) && f.isNeeded[d] {
			count++
		}
	}
	return count
}

// clashes tells whether a file, or one that it imports, would define something a second time.
func (f *finder) clashes(name string) bool {
	const imports = "wsdl:import | descendant-or-self::xsd:schema/*[@schemaLocation]"
	repeats := func(d definition) bool { return f.defined[d] && !d.mayRepeat() }
	added := []string{name}
	for i := 0; i < len(added); i++ {
		file, err := f.Files.Peek(added[i])
		if err != nil {
			continue
		}
		if slices.ContainsFunc(f.index(added[i]).defines, repeats) {
			return true
		}
		for _, e := range syntax.SelectAll(file.Root, imports) {
			imported, err := project.Resolve(file, cmp.Or(syntax.Attr(e, "location"), syntax.Attr(e, "schemaLocation")))
			if err == nil && !slices.Contains(f.present, imported) && !slices.Contains(added, imported) {
				added = append(added, imported)
			}
		}
	}
	return false
}

// read makes a file that has been looked into one of the process.
func (f *finder) read(name string) *xmltree.File {
	file, err := f.Files.Parse(name)
	if err != nil {
		f.Findings.ReportUnreadable(name, err)
	}
	return file
}

// warnOfRivals reports a choice that only the order of the files' names has decided.
func (f *finder) warnOfRivals(best []string, d definition) {
	content := func(name string) []byte {
		data, _ := f.Files.Look(name) // A file that has gone since counts as different.
		return data
	}
	for _, rival := range best[1:] {
		if !bytes.Equal(content(rival), content(best[0])) {
			f.Warn(f.File.Root, "BR107", "both %q and %q define the %s %s, and the first is used; to choose, name one %s.wsdl or move the other away",
				project.Relative(f.File.Path, best[0]), project.Relative(f.File.Path, rival), d.kind, xmltree.Clark(d.name), stem(f.File.Path))
			return
		}
	}
}

// reportUnreadable reports, each once, the malformed files beside the process. One of them may hold what was not found.
func (f *finder) reportUnreadable() {
	for _, name := range f.candidates(func(name string) bool { return path.Dir(name) == path.Dir(f.File.Path) }) {
		isReported := slices.ContainsFunc(f.Findings, func(other *finding.Finding) bool { return other.Pos.File == name })
		_, err := f.Files.Peek(name)
		if malformed, ok := errors.AsType[*xmltree.SyntaxError](err); ok && !isReported {
			pos := xmltree.Pos{File: name, Line: malformed.Line, Column: malformed.Column}
			f.Findings.Report(pos, finding.Suspect, "BR107", "this file is passed over, as its XML is not well-formed: %s", malformed.Cause)
		}
	}
}
