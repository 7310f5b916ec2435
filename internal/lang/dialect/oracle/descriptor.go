package oracle

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/dialect/bpel11/suitcase"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/oracle/composite"
	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// compositePaths returns where the composite of the process may be, the nearest place first. A process of 12c lies one
// folder below it, and may be deployed by itself.
func (r *reader) compositePaths() (paths []string) {
	own := path.Dir(r.File.Path)
	for _, folder := range slices.Concat([]string{own, path.Dir(own)}, r.Files.Folders()) {
		if name := path.Join(folder, composite.FileName); !slices.Contains(paths, name) {
			paths = append(paths, name)
		}
	}
	return paths
}

// compositeAt returns nil if there is none at a path.
func (r *reader) compositeAt(name string) *composite.Composite {
	file, err := r.Files.Peek(name)
	if err != nil {
		return nil
	}
	return composite.Of(file)
}

func (r *reader) findComposite() {
	for _, name := range r.compositePaths() {
		c := r.compositeAt(name)
		if c == nil {
			continue
		}
		if component := c.ComponentOf(r.File.Path); component != nil {
			r.composite = c
			r.component = component
			return
		}
	}
}

func (r *reader) findSuitcase() {
	file, err := r.Files.Peek(path.Join(path.Dir(r.File.Path), suitcase.Name))
	if err == nil && suitcase.Process(file.Root, path.Base(r.File.Path)) != nil {
		r.suitcase = file
	}
}

// reportUnreadableComposite refuses a process whose wires and policies may be in a file that cannot be read.
func (r *reader) reportUnreadableComposite() {
	for _, name := range r.compositePaths() {
		if _, err := r.Files.Peek(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			r.Keep(name)
			r.Findings.ReportUnreadable(name, err)
		}
	}
}

// applyComposite gives the process all that its composite says of it.
func (r *reader) applyComposite(process *model.Process) {
	setProperty(process, extensionName("compositeName"), r.composite.Name)
	setProperty(process, extensionName("componentName"), syntax.Attr(r.component, "name"))
	r.qualifyName(process)
	for _, holder := range []*xmltree.Node{r.componentType(), r.component} {
		for _, property := range syntax.Named(holder, "property") {
			if name, isPreference := composite.PreferenceName(property); isPreference {
				setPreference(process, name, property)
			}
		}
	}
	if composite.Property(r.component, composite.ValidationProperty) == "true" {
		r.warnInComposite(r.component, descriptorCode, "%s has no effect; put a <validate> after each activity whose message must be checked", composite.ValidationProperty)
	}
	r.wire(process)
}

// qualifyName keeps apart the processes of two composites of which one began as a copy of the other. JDeveloper puts the
// name of the project into the namespace of a new process, and any other process gets it here.
func (r *reader) qualifyName(process *model.Process) {
	process.NameOutsideProject = process.Name
	segments := strings.FieldsFunc(process.Name.Space, func(c rune) bool { return c == '/' || c == ':' })
	if !slices.Contains(segments, r.composite.Name) {
		process.Name.Space += "#" + r.composite.Name
	}
}

// componentType returns the element that lists the partner links of the process, or nil. In 11g it is a file of its own.
func (r *reader) componentType() *xmltree.Node {
	for _, inline := range syntax.Named(r.component, "componentType") {
		return inline
	}
	name := r.composite.PathOf(syntax.Attr(r.component, "name") + ".componentType")
	file, err := r.Files.Peek(name)
	if err != nil || !r.Keep(name) {
		return nil
	}
	return file.Root
}

func (r *reader) warnInComposite(e *xmltree.Node, code, format string, args ...any) {
	r.Findings.Report(r.composite.Pos(e), finding.Suspect, code, format, args...)
}
