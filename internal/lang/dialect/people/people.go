// Package people is the dialect of BPEL4People and WS-HumanTask. It goes with the dialect of any engine.
//
// It turns each people activity into a task for the compiler. The definition may stand in the activity, in a scope around it,
// or in a task package of WSO2's.
package people

import (
	"encoding/xml"
	"slices"

	"github.com/antchfx/xmlquery"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// Dialect is that of a process which declares a namespace of either standard.
var Dialect = dialect.Dialect{Name: "people", Since: dialect.SecondEdition, IsUsed: isUsed, Read: read}

// The codes of the findings.
const (
	noDefinition = "BR140"
	unsupported  = "BR141"
	noEffect     = "BR142"
	malformed    = "BR144"
)

// version has the namespaces of one version of the standards.
type version struct{ people, tasks, types string }

// versions are 1.1, and 1.0, whose namespaces really are below example.org.
var versions = []version{
	{
		people: "http://docs.oasis-open.org/ns/bpel4people/bpel4people/200803",
		tasks:  "http://docs.oasis-open.org/ns/bpel4people/ws-humantask/200803",
		types:  "http://docs.oasis-open.org/ns/bpel4people/ws-humantask/types/200803",
	},
	{people: "http://www.example.org/BPEL4People", tasks: "http://www.example.org/WS-HT", types: "http://www.example.org/WS-HT"},
}

func isOurs(namespace string) bool {
	return slices.ContainsFunc(versions, func(v version) bool { return namespace == v.people || namespace == v.tasks })
}

func isUsed(p *dialect.Project) (used bool) {
	syntax.EachElement(p.File.Root, func(e *xmltree.Node) {
		for _, a := range e.Attr {
			if _, declares := xmltree.Declares(a); declares && isOurs(a.Value) {
				used = true
			}
		}
	})
	return used
}

// reader reads one process.
type reader struct {
	*dialect.Project
	// placed has the files of task packages whose elements the process's file can tell the place of.
	placed map[*xmltree.File]bool
}

func read(p *dialect.Project) {
	r := &reader{Project: p, placed: map[*xmltree.File]bool{}}
	for _, v := range versions {
		p.Libraries[v.people] = v.library(peopleFunctions)
		p.Libraries[v.tasks] = v.library(taskFunctions)
		r.supplyTypes(v.types)
		p.Understood = append(p.Understood, xml.Name{Space: v.people, Local: "humanInteractions"}, xml.Name{Space: v.tasks, Local: "humanInteractions"})
	}
	r.walk(p.File.Root)
}

func (r *reader) walk(e *xmltree.Node) {
	switch {
	case syntax.Is(e, "literal") || e.Data == "documentation":
	case e.Data == "extensions" && e.NamespaceURI == "" && e.Parent == r.File.Root: // WSO2's Identity Server generates this.
		r.Tolerate(e, "BR102", "<extensions> is in no namespace, and so declares nothing; remove it")
		xmlquery.RemoveFromTree(e)
	case !isOurs(e.NamespaceURI):
		r.refuseAttributes(e)
		for _, inner := range slices.Collect(xmltree.Elements(e)) {
			r.walk(inner)
		}
	case e.Data == "humanInteractions": // Its definitions are read where they are used.
	case e.Data == "peopleActivity" && syntax.Is(e.Parent, "extensionActivity"):
		r.DefineTask(e, r.activity(e))
	case e.Data == "peopleActivity":
		r.Refuse(e, malformed, "<%s> must stand in an <extensionActivity>", xmltree.Tag(e))
		xmlquery.RemoveFromTree(e)
	case e.Data == "peopleAssignments":
		r.Warn(e, noEffect, "the people of a process have no effect here; name administrators in each task, or give their tokens the role admin")
	default:
		r.Refuse(e, unsupported, "<%s> is not supported here; remove it", xmltree.Tag(e))
	}
}

func (r *reader) refuseAttributes(e *xmltree.Node) {
	for _, a := range e.Attr {
		if isOurs(a.NamespaceURI) && a.Name.Local == "logicalPeopleGroup" {
			r.Refuse(e, unsupported, "a logical people group cannot be copied or assigned; keep the people in a variable, and name that in the task's <from>")
		}
	}
}

// child returns the first child of a local name, or nil. The standards mix their namespaces, and so do tools.
func child(e *xmltree.Node, local string) *xmltree.Node {
	if found := syntax.Named(e, local); len(found) > 0 {
		return found[0]
	}
	return nil
}

func textOf(e *xmltree.Node) string { return xmltree.TrimSpace(syntax.OwnText(e)) }

// standIn returns an element that has the name, the place and the prefixes of another, and is no part of the tree.
func (r *reader) standIn(e *xmltree.Node) *xmltree.Node {
	made := xmltree.NewElement(xmltree.Name(e))
	made.Prefix = e.Prefix
	made.Parent = e
	r.File.PlaceAt(made, e)
	return made
}
