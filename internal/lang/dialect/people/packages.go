package people

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/dialect/ode"
	"github.com/bpelrun/bpelrun/internal/lang/project"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// A task package has .ht files with definitions, and an htconfig.xml that says at which port each is published. The process's
// deploy.xml names that port for a partner link.

// IsPackageFile tells whether a file is one by which a task package is known.
func IsPackageFile(name string) bool { return isConfig(name) || isDefinitionFile(name) }

func isConfig(name string) bool         { return strings.EqualFold(path.Base(name), "htconfig.xml") }
func isDefinitionFile(name string) bool { return strings.EqualFold(path.Ext(name), ".ht") }

// match is an element that a search has found in a file.
type match struct {
	file    *xmltree.File
	element *xmltree.Node
}

// search returns what find gives in the wanted files, of those that are nearest to a file. If it gives nothing, each file that
// cannot be parsed is reported, since that may be the cause.
func (r *reader) search(from string, isWanted func(name string) bool, find func(root *xmltree.Node) []*xmltree.Node) (matches []match) {
	names := slices.DeleteFunc(slices.Clone(r.Files.List()), func(name string) bool { return !isWanted(name) })
	for _, name := range names {
		if file, err := r.Files.Peek(name); err == nil {
			for _, e := range find(file.Root) {
				matches = append(matches, match{file, e})
			}
		}
	}
	if matches == nil {
		for _, name := range names {
			if _, err := r.Files.Peek(name); err != nil {
				r.Findings.ReportUnreadable(name, err)
				r.Keep(name) // An upload must have it, to report the same.
			}
		}
		return nil
	}
	distance := func(m match) int { return project.Climb(from, m.file.Path) }
	nearest := distance(slices.MinFunc(matches, func(a, b match) int { return cmp.Compare(distance(a), distance(b)) }))
	return slices.DeleteFunc(matches, func(m match) bool { return distance(m) > nearest })
}

// take stores the file of a match with the process, and lets findings name places in it.
func (r *reader) take(m match) *xmltree.Node {
	if !r.placed[m.file] {
		r.placed[m.file] = true
		r.Keep(m.file.Path)
		syntax.EachElement(m.file.Root, func(e *xmltree.Node) { r.File.Place(e, m.file.Pos(e)) })
	}
	return m.element
}

// takeOnly is take for a search that must be unambiguous.
func (r *reader) takeOnly(use *xmltree.Node, matches []match, what string) *xmltree.Node {
	if len(matches) > 1 {
		first, second := r.take(matches[0]), r.take(matches[1])
		r.Refuse(second, noDefinition, "this fits %s of the activity at line %d of the process, and so does %s in another place; deploy only one of them",
			what, use.LineNumber, syntax.Describe(first))
	}
	return r.take(matches[0])
}

// definitionInFiles returns a definition of a .ht file in a folder or below it, or nil.
func (r *reader) definitionInFiles(from, folder, kind string, name xml.Name) *xmltree.Node {
	isWanted := func(file string) bool {
		return isDefinitionFile(file) && (folder == "." || strings.HasPrefix(file, folder+"/"))
	}
	matches := r.search(from, isWanted, func(root *xmltree.Node) []*xmltree.Node {
		if found := definitionIn(root, kind, name.Local); found != nil && syntax.Attr(root, "targetNamespace") == name.Space {
			return []*xmltree.Node{found}
		}
		return nil
	})
	if matches == nil {
		return nil
	}
	return r.take(matches[0])
}

const supplyPackage = "put its task package into the process's folder or zip, or name the package beside the process on the command line; " +
	"if another server runs it, write an <invoke> and a <receive> instead"

// remoteDefinition finds the definition of a remote task or notification. It returns nil after a report.
func (r *reader) remoteDefinition(use *xmltree.Node, kind string) *xmltree.Node {
	link, operation := r.required(use, "partnerLink"), r.required(use, "operation")
	if link == "" || operation == "" {
		return nil
	}
	service, port := ode.InvokedPort(r.Project, link)
	if service.Local == "" {
		return r.definitionByOperation(use, kind, operation)
	}
	published := fmt.Sprintf("port %q of service %s", port, xmltree.Clark(service))
	matches := r.search(r.File.Path, isConfig, func(root *xmltree.Node) []*xmltree.Node {
		return slices.DeleteFunc(syntax.Named(root, kind), func(entry *xmltree.Node) bool { return !publishes(entry, service, port) })
	})
	if matches == nil {
		r.Refuse(use, noDefinition, "no htconfig.xml of the deployment publishes a %s at %s; %s", kind, published, supplyPackage)
		return nil
	}
	entry, config := r.takeOnly(use, matches, published), matches[0].file.Path
	name, err := xmltree.ResolveQName(entry, syntax.Attr(entry, "name"))
	if err != nil {
		r.Refuse(entry, malformed, "cannot tell which %s is meant: %v", kind, err)
		return nil
	}
	definition := r.definitionInFiles(config, path.Dir(config), kind, name)
	if definition == nil {
		r.Refuse(entry, noDefinition, "no .ht file of this package defines the %s %s; add the file, or correct the name", kind, xmltree.Clark(name))
	}
	return definition
}

func publishes(entry *xmltree.Node, service xml.Name, port string) bool {
	published := child(child(entry, "publish"), "service")
	if published == nil {
		return false
	}
	name, err := xmltree.ResolveQName(published, syntax.Attr(published, "name"))
	return err == nil && name == service && syntax.Attr(published, "port") == port
}

// definitionByOperation is for a partner link of which no descriptor speaks.
func (r *reader) definitionByOperation(use *xmltree.Node, kind, operation string) *xmltree.Node {
	matches := r.search(r.File.Path, isDefinitionFile, func(root *xmltree.Node) []*xmltree.Node {
		return slices.DeleteFunc(definitionsIn(root, kind), func(definition *xmltree.Node) bool {
			return syntax.Attr(child(definition, "interface"), "operation") != operation
		})
	})
	if matches == nil {
		r.Refuse(use, noDefinition, "no .ht file of the deployment defines a %s with the operation %q; %s", kind, operation, supplyPackage)
		return nil
	}
	return r.takeOnly(use, matches, fmt.Sprintf("the operation %q", operation))
}
