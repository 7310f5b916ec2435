// Package survey names what a process needs of another engine, and no dialect has supplied.
package survey

import (
	"maps"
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
	vendors map[string]bool
	// reported has the positions of the vendors' features.
	reported map[xmltree.Pos]bool
}

// Run adds its findings to the project's. It also serves a process whose tree is incomplete, since the author of that needs
// it most.
func Run(p *dialect.Project, process *model.Process) {
	s := &survey{Project: p, process: process, vendors: map[string]bool{}, reported: map[xmltree.Pos]bool{}}
	s.walk(p.File.Root)
	s.functions()
	if !slices.Contains(process.Dialects, dialectOf["Oracle"]) { // That dialect names its adapters and components itself.
		s.bindings()
		s.composite()
	}
	s.ports()
	// These say less about the same places.
	p.Findings = slices.DeleteFunc(p.Findings, func(f *finding.Finding) bool { return f.Code == "BR105" && s.reported[f.Pos] })
	s.warnOfHabits()
}

func (s *survey) report(pos xmltree.Pos, vendor, subject string, f feature) {
	s.vendors[vendor] = true
	s.reported[pos] = true
	s.Findings.Report(pos, f.weight, f.code, "%s is %s of %s, and does not run here; %s", subject, f.what, vendor, f.instead)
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
	if vendor := vendorOf(e.NamespaceURI); vendor != "" {
		s.vendorElement(e, vendor)
		return
	}
	for _, a := range e.Attr {
		if _, declares := xmltree.Declares(a); declares && vendorOf(a.Value) != "" {
			s.vendors[vendorOf(a.Value)] = true
		} else if vendor := vendorOf(a.NamespaceURI); vendor != "" && !slices.Contains(decorative, a.Name.Local) && a.Value != "inherit" {
			s.report(s.File.Pos(e), vendor, "the attribute "+a.Name.Local, featureOf(a.Name.Local, otherExtension))
		}
	}
	if language := syntax.Attr(e, "expressionLanguage"); strings.HasPrefix(language, draft.IBMLanguages+"java") && e != s.File.Root && s.LanguageOf(language) == nil {
		s.report(s.File.Pos(e), "IBM", "the Java in <"+e.Data+">", embeddedCode.with("write it in XPath"))
	}
	if e.Data != "literal" && e.Data != "documentation" {
		for inner := range xmltree.Elements(e) {
			s.walk(inner)
		}
	}
}

func (s *survey) vendorElement(e *xmltree.Node, vendor string) {
	switch {
	case slices.Contains(decorative, e.Data) || strings.Contains(e.NamespaceURI, "/Editor"):
		// Oracle's designer marks so the scope that it generates for a task. That calls a partner, so nothing is left out.
		for inner := range xmltree.Elements(e) {
			if inner.Data == "pattern" && syntax.Attr(inner, "patternName") == "bpelx:workflow" {
				s.report(s.File.Pos(e.Parent), vendor, syntax.Describe(e.Parent), humanTask.harmless())
			}
		}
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
		if vendor == "" {
			continue
		}
		f := privateFunction
		if advice := functionAdvice[call.Name.Local]; advice != "" {
			f = f.with(advice)
		}
		s.report(call.Pos, vendor, syntax.Written(s.File.Root, call.Name)+"()", f)
	}
}

// warnOfHabits warns of the vendors for which the process was written, unless it is read in their dialect. Every engine has
// habits that a process relies on without naming them.
func (s *survey) warnOfHabits() {
	hasDialect := func(vendor string) bool { return slices.Contains(s.process.Dialects, dialectOf[vendor]) }
	vendors := slices.DeleteFunc(slices.Sorted(maps.Keys(s.vendors)), hasDialect)
	if len(vendors) == 0 {
		return
	}
	root := s.File.Root
	all, portable := s.countActivities()
	s.Warn(root, "BR200", "process %q is written for %s, but runs without that engine's habits, so it may fault or behave differently; %d of its %d activities use no vendor feature",
		syntax.Attr(root, "name"), strings.Join(vendors, " and "), portable, all)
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
