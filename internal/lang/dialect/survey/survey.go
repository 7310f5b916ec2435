// Package survey names what a process needs of another engine, and no dialect has supplied.
package survey

import (
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/draft"
	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// survey looks at a process after the dialects have rewritten what they support.
type survey struct {
	*dialect.Project
	process *model.Process
	vendors map[*vendor]bool
	// reported has the positions of the vendors' features.
	reported map[xmltree.Pos]bool
}

// Run adds its findings to the project's. It also serves a process whose tree is incomplete, since the author of that needs
// it most.
func Run(p *dialect.Project, process *model.Process) {
	s := &survey{Project: p, process: process, vendors: map[*vendor]bool{}, reported: map[xmltree.Pos]bool{}}
	s.walk(p.File.Root)
	s.functions()
	s.bindings()
	s.ports()
	// These say less about the same places.
	p.Findings = slices.DeleteFunc(p.Findings, func(f *finding.Finding) bool { return f.Code == "BR105" && s.reported[f.Pos] })
	s.warnOfHabits()
}

func (s *survey) report(pos xmltree.Pos, v *vendor, subject string, f feature) {
	s.vendors[v] = true
	s.reported[pos] = true
	s.Findings.Report(pos, f.weight, f.code, "%s is %s of %s, and does not run here; %s", subject, f.what, v.name, f.instead)
}

func featureOf(local string, otherwise feature) feature {
	if f, known := vendorFeatures[local]; known {
		return f
	}
	return otherwise
}

func (s *survey) walk(e *xmltree.Node) {
	if slices.Contains(s.Understood, xmltree.Name(e)) {
		return
	}
	if vendor := vendorOf(e.NamespaceURI); vendor != nil {
		s.vendorElement(e, vendor)
		return
	}
	for _, a := range e.Attr {
		if _, declares := xmltree.Declares(a); declares && vendorOf(a.Value) != nil {
			s.vendors[vendorOf(a.Value)] = true
		} else if vendor := vendorOf(a.NamespaceURI); vendor != nil && !slices.Contains(decorative, a.Name.Local) && a.Value != "inherit" {
			s.report(s.File.Pos(e), vendor, "the attribute "+a.Name.Local, featureOf(a.Name.Local, otherExtension))
		}
	}
	if language := syntax.Attr(e, "expressionLanguage"); strings.HasPrefix(language, draft.IBMLanguages+"java") && e != s.File.Root && s.LanguageOf(language) == nil {
		s.report(s.File.Pos(e), ibm, "the Java in <"+e.Data+">", embeddedCode.with("write it in XPath"))
	}
	if e.Data != "literal" && e.Data != "documentation" {
		for inner := range xmltree.Elements(e) {
			s.walk(inner)
		}
	}
}

func (s *survey) vendorElement(e *xmltree.Node, vendor *vendor) {
	switch {
	case slices.Contains(decorative, e.Data) || strings.Contains(e.NamespaceURI, "/Editor"):
	case e.Data == "exec" && syntax.Attr(e, "import") != "": // It only prepares code that is named where it stands.
	case e.Data == "javaCode" && strings.HasPrefix(syntax.Attr(e.Parent, "expressionLanguage"), draft.IBMLanguages):
	default:
		s.report(s.File.Pos(e), vendor, "<"+xmltree.Tag(e)+">", featureOf(e.Data, featureByPlace(e)))
	}
}

// featureByPlace says what an unknown element is from where it stands.
func featureByPlace(e *xmltree.Node) feature {
	switch {
	case e.Parent == nil:
	case e.Parent.Data == "assign" || e.Parent.Data == "extensionAssignOperation":
		return privateAssign
	case e.Parent.Data == "extensionActivity" || standsAmongActivities(e):
		return otherWork
	}
	return otherExtension
}

func standsAmongActivities(e *xmltree.Node) bool {
	return e.Parent != nil && (e.Parent.Data == "sequence" || e.Parent.Data == "flow")
}

func (s *survey) functions() {
	for _, call := range s.process.Functions {
		vendor := vendorOf(call.Name.Space)
		if vendor == nil {
			continue
		}
		s.report(call.Pos, vendor, syntax.Written(s.File.Root, call.Name)+"()", privateFunction)
	}
}

func (s *survey) hasDialectOf(v *vendor) bool { return slices.Contains(s.process.Dialects, v.dialect) }

// warnOfHabits warns of the vendors for which the process was written, unless it is read in their dialect. Every engine has
// habits that a process relies on without naming them.
func (s *survey) warnOfHabits() {
	var names []string
	for _, v := range vendors {
		if s.vendors[v] && !s.hasDialectOf(v) {
			names = append(names, v.name)
		}
	}
	if len(names) == 0 {
		return
	}
	root := s.File.Root
	all, portable := s.countActivities()
	s.Warn(root, "BR200", "process %q is written for %s, but runs without that engine's habits, so it may fault or behave differently; %d of its %d activities use no vendor feature",
		syntax.Attr(root, "name"), strings.Join(names, " and "), portable, all)
}

// countActivities charges a feature to the nearest activity, which is the vendor's element itself where that stands for one.
func (s *survey) countActivities() (all, portable int) {
	activities, charged := map[*xmltree.Node]bool{}, map[*xmltree.Node]bool{}
	syntax.EachElement(s.File.Root, func(e *xmltree.Node) {
		isFeature := s.reported[s.File.Pos(e)]
		if syntax.IsActivity(e) || (isFeature && standsAmongActivities(e)) {
			activities[e] = true
		}
		for isFeature && e != nil && !activities[e] {
			e = e.Parent
		}
		if isFeature && e != nil {
			charged[e] = true
		}
	})
	return len(activities), len(activities) - len(charged)
}
