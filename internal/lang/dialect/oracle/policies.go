package oracle

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"

	"github.com/bpelrun/bpelrun/internal/lang/dialect/oracle/composite"
	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// policies reads the fault policies of a composite. Only those that apply to a call of the process are compiled.
type policies struct {
	*reader
	// process is set once it is compiled.
	process *model.Process
	// bindings says which policy is for what. It is nil if the composite has none.
	bindings *xmltree.File
	// files have the policies.
	files    []*xmltree.File
	compiled map[*xmltree.Node][]outline.FaultRule // by the element of the binding
	// isIncomplete means that a file has been reported as unreadable.
	isIncomplete bool
}

func (r *reader) readPolicies() *policies {
	p := &policies{reader: r, compiled: map[*xmltree.Node][]outline.FaultRule{}}
	if r.composite == nil {
		return p
	}
	for _, file := range p.open(composite.BindingFileProperty, "fault-bindings.xml") {
		p.bindings = file
	}
	if p.bindings != nil {
		p.files = p.open(composite.PolicyFileProperty, "fault-policies.xml")
	}
	return p
}

// mayReplay tells whether any policy refers to an action that replays a scope. JDeveloper declares one in every policy.
func (p *policies) mayReplay() bool {
	return slices.ContainsFunc(p.files, func(file *xmltree.File) bool {
		const references = "descendant::*[local-name() = 'replayScope']/parent::*[@id = ../..//@ref]"
		return len(syntax.SelectAll(file.Root, references)) > 0
	})
}

// open reads the files that the properties of a name give, or else the file of the usual name if it exists.
func (p *policies) open(property, usual string) (files []*xmltree.File) {
	naming := slices.DeleteFunc(syntax.Named(p.composite.Root, "property"), func(e *xmltree.Node) bool { return syntax.Attr(e, "name") != property })
	if len(naming) == 0 {
		naming = []*xmltree.Node{nil}
	}
	for _, e := range naming {
		location := usual
		if e != nil {
			location = xmltree.TrimSpace(xmltree.Text(e))
		}
		name := cmp.Or(p.pathInComposite(location), p.composite.PathOf(usual))
		file, err := p.Files.Peek(name)
		switch isAbsent := errors.Is(err, fs.ErrNotExist); {
		case isAbsent && e == nil:
		case isAbsent:
			p.isIncomplete = true
			p.Findings.Report(p.composite.Pos(e), finding.Refused, policyCode, "%s is not in the deployment; add that file, or remove the property", location)
		case p.Keep(name) && err == nil:
			files = append(files, file)
		default:
			p.isIncomplete = true
			p.Findings.ReportUnreadable(name, err)
		}
	}
	return files
}

// rulesOf returns those for the calls on a link: of its reference, then of the component, and then of the composite.
func (p *policies) rulesOf(link *model.PartnerLink) (rules []outline.FaultRule) {
	if p.bindings == nil {
		return nil
	}
	root := p.bindings.Root
	for _, binding := range syntax.Named(root, "reference") {
		if p.bindsLink(binding, link) {
			rules = append(rules, p.rulesBoundBy(binding)...)
		}
	}
	for _, binding := range syntax.Named(root, "component") {
		if listsName(binding, syntax.Attr(p.component, "name")) {
			rules = append(rules, p.rulesBoundBy(binding)...)
		}
	}
	for _, binding := range syntax.Named(root, "composite") {
		rules = append(rules, p.rulesBoundBy(binding)...)
	}
	return rules
}

func listsName(binding *xmltree.Node, name string) bool {
	isName := func(e *xmltree.Node) bool { return xmltree.TrimSpace(xmltree.Text(e)) == name }
	return syntax.Attr(binding, "name") == name || slices.ContainsFunc(syntax.Named(binding, "name"), isName)
}

// bindsLink tells whether a binding names a link, the reference to which that is wired, or the port type of its partner.
func (p *policies) bindsLink(binding *xmltree.Node, link *model.PartnerLink) bool {
	isReference := func(w composite.Wire) bool {
		return w.Source == p.endOf(link) && listsName(binding, w.Target.Name())
	}
	isPortType := func(e *xmltree.Node) bool {
		name, err := xmltree.ResolveQName(e, xmltree.TrimSpace(xmltree.Text(e)))
		return err == nil && link.PartnerRole != nil && name == link.PartnerRole.Name
	}
	return listsName(binding, link.Name) || slices.ContainsFunc(p.composite.Wires(), isReference) ||
		slices.ContainsFunc(syntax.Named(binding, "portType"), isPortType)
}

func (p *policies) rulesBoundBy(binding *xmltree.Node) []outline.FaultRule {
	if _, isCompiled := p.compiled[binding]; !isCompiled {
		p.compiled[binding] = p.compile(binding)
	}
	return p.compiled[binding]
}

func (p *policies) compile(binding *xmltree.Node) []outline.FaultRule {
	id := syntax.Attr(binding, "faultPolicy")
	for _, file := range p.files {
		for _, e := range syntax.SelectAll(file.Root, "descendant-or-self::*[local-name() = 'faultPolicy']") {
			if syntax.Attr(e, "id") == id {
				return newPolicy(p, file, e).rules()
			}
		}
	}
	if !p.isIncomplete {
		p.Findings.Report(p.bindings.Pos(binding), finding.Suspect, policyCode, "there is no fault policy %q, so this binding has no effect; add it to fault-policies.xml", id)
	}
	return nil
}
