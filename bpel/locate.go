package bpel

import (
	"cmp"
	"errors"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/project"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

// reference is an import of a process, a WSDL file or a schema, or an include or redefine.
type reference struct {
	file    *xmltree.File
	element *element
}

const referenceQuery = "bpel:import | wsdl:import | xsd:import | xsd:include | xsd:redefine | wsdl:types/xsd:schema/*[self::xsd:import or self::xsd:include or self::xsd:redefine]"

func (r reference) location() string {
	return cmp.Or(attr(r.element, "location"), attr(r.element, "schemaLocation"))
}

func (r reference) includes() bool { return r.element.Data != "import" }

// language returns the namespace of the root element that is asked for.
func (r reference) language() string {
	if language := attr(r.element, "importType"); language != "" {
		return language
	}
	if r.element.NamespaceURI == wsdl.SchemaNamespace {
		return wsdl.SchemaNamespace
	}
	return wsdl.Namespace
}

// accepts tells whether a file of the right name has the right namespace too.
func (r reference) accepts(root *element) bool {
	target := attr(root, "targetNamespace")
	namespace := attr(r.element, "namespace")
	if r.includes() {
		return target == "" || target == attr(r.element.Parent, "targetNamespace")
	}
	return namespace == "" || target == namespace
}

type vocabulary struct{ language, namespace string }

type locationKey struct {
	file     *xmltree.File
	location string
}

// locator finds the files of a process before any is interpreted, since an import without a location needs a
// search only if no other brings its namespace.
type locator struct {
	*compiler
	reached   []*xmltree.File
	present   map[vocabulary]bool
	unlocated []reference
	found     map[locationKey]*xmltree.File // where that is not what the location says
	extra     []*xmltree.File               // those to which no location leads
}

// open reads a location in a file that reach has seen.
func (l *locator) open(from *xmltree.File, location string) (*xmltree.File, error) {
	if file := l.found[locationKey{from, location}]; file != nil {
		return file, nil
	}
	return l.Files.Open(from, location)
}

// reach takes in a file, and all to which its locations lead.
func (l *locator) reach(file *xmltree.File) {
	if slices.Contains(l.reached, file) {
		return
	}
	l.reached = append(l.reached, file)
	for _, e := range append(selectAll(file.Root, "wsdl:types/xsd:schema"), file.Root) {
		l.present[vocabulary{e.NamespaceURI, attr(e, "targetNamespace")}] = true
	}
	for _, e := range selectAll(file.Root, referenceQuery) {
		r := reference{file, e}
		switch namespace := attr(e, "namespace"); {
		case e.NamespaceURI == wsdl.SchemaNamespace && (namespace == xmltree.XMLNamespace || namespace == wsdl.SchemaNamespace):
		case r.location() == "":
			l.unlocated = append(l.unlocated, r)
		default:
			l.follow(r)
		}
	}
}

func (l *locator) follow(r reference) {
	if name := l.locatedByDialect(r); name != "" {
		if file, err := l.Files.Parse(name); err == nil {
			l.found[locationKey{r.file, r.location()}] = file
			l.process.Found[r.file.Pos(r.element)] = file.Path
		}
	}
	file, err := l.open(r.file, r.location())
	if errors.Is(err, fs.ErrNotExist) {
		file = l.byName(r)
		if file == nil {
			file = l.byNamespace(r)
		}
		if file != nil {
			l.found[locationKey{r.file, r.location()}] = file
			l.record(r, file)
		}
	}
	if file != nil {
		l.reach(file)
	}
}

// locatedByDialect returns the path of the file that the dialect knows by a reference's location, or "".
func (l *locator) locatedByDialect(r reference) string {
	if l.LocateImport != nil {
		return l.LocateImport(r.file.Pos(r.element), r.location())
	}
	return l.Located(r.location())
}

func (l *locator) byName(r reference) *xmltree.File {
	location := strings.ReplaceAll(r.location(), `\`, "/")
	if unescaped, err := url.PathUnescape(location); err == nil {
		location = unescaped
	}
	// The name may end a query, as in Service?xsd=types.xsd.
	base := location[strings.LastIndexAny(location, "/:=")+1:]
	return l.Files.Search(r.file.Path, func(name string) bool { return strings.EqualFold(path.Base(name), base) }, r.accepts)
}

func (l *locator) byNamespace(r reference) *xmltree.File {
	namespace := attr(r.element, "namespace")
	if namespace == "" {
		return nil
	}
	file := l.Files.Search(r.file.Path, project.IsDefinitionFile, func(root *element) bool { return root.NamespaceURI == r.language() && r.accepts(root) })
	return cmp.Or(file, xsd.WellKnown(namespace))
}

func (l *locator) record(r reference, file *xmltree.File) {
	if l.Files.Parsed[file.Path] == nil {
		return // The namespace is built in.
	}
	pos := r.file.Pos(r.element)
	l.process.Found[pos] = file.Path
	cause := "the import has no location"
	if r.location() != "" {
		cause = "nothing is read from " + finding.Quoted([]string{r.location()})
	}
	l.Findings.Report(pos, finding.Suspect, "BR107", "%s, so %q of the deployment is used; write that as the location", cause, project.Relative(r.file.Path, file.Path))
}

func (l *locator) add(file *xmltree.File) {
	l.extra = append(l.extra, file)
	l.reach(file)
}

// addLacking brings in the files of a process whose language has no imports.
func (l *locator) addLacking() {
	if l.Lacking == nil {
		return
	}
	for file := l.Lacking(l.reached); file != nil; file = l.Lacking(l.reached) {
		l.add(file)
	}
}

// addWanted brings in the files that the dialects ask for.
func (l *locator) addWanted() {
	for _, file := range l.BuiltIn {
		if !l.present[vocabulary{file.Root.NamespaceURI, attr(file.Root, "targetNamespace")}] {
			l.add(file)
		}
	}
	for _, isWanted := range l.Wanted {
		if slices.ContainsFunc(l.reached, func(file *xmltree.File) bool { return isWanted(file.Root) }) {
			continue
		}
		if file := l.Files.Search(l.File.Path, project.IsDefinitionFile, isWanted); file != nil {
			l.add(file)
		}
	}
}

// complete supplies the namespaces that are imported without a location, and the well-known ones that have a prefix.
func (l *locator) complete() {
	for i := 0; i < len(l.unlocated); i++ {
		if r := l.unlocated[i]; !l.present[vocabulary{r.language(), attr(r.element, "namespace")}] {
			if file := l.byNamespace(r); file != nil {
				l.record(r, file)
				l.add(file)
			}
		}
	}
	for _, file := range l.reached {
		l.addWellKnown(file.Root)
	}
}

func (l *locator) addWellKnown(e *element) {
	for _, a := range e.Attr {
		if _, declares := xmltree.Declares(a); declares && !l.present[vocabulary{wsdl.SchemaNamespace, a.Value}] {
			if file := xsd.WellKnown(a.Value); file != nil {
				l.add(file)
			}
		}
	}
	for inner := range xmltree.Elements(e) {
		l.addWellKnown(inner)
	}
}
