package ibm

import (
	"path"
	"slices"
	"strings"

	"github.com/antchfx/xmlquery"

	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// A module's .component files say what each partner link is wired to. Components and exports are known to other links as
// MODULE/NAME.

// partner is what a partner link is wired to.
type partner struct {
	// peer is its name for wiring. Every partner but a web service has one, so that it is never chosen by its port type.
	peer string
	// service is the binding of an import of a web service, or nil.
	service *xmltree.Node
	// task is the definition of a stand-alone human task, or nil.
	task *xmltree.Node
	// obstacle, unless it is empty, says why the user must bind the link.
	obstacle string
}

// wiring is the place of a process in its module.
type wiring struct {
	// component is nil if no .component file names the process.
	component *xmltree.Node
	exports   []*xmltree.File
}

// readWiring comes before the imports, since a port may be defined in a file that the process does not import.
func (r *reader) readWiring() {
	w := &wiring{component: r.findComponent()}
	if w.component != nil {
		w.exports = r.findExports(syntax.Attr(w.component, "name"))
		for _, reference := range syntax.SelectAll(w.component, "*[local-name() = 'references']/*") {
			if wires := syntax.Named(reference, "wire"); wires != nil {
				r.partners[syntax.Attr(reference, "name")] = r.partnerAt(syntax.Attr(wires[0], "target"))
			}
		}
		r.warnOfStateMachines()
	}
	r.each(func(e *xmltree.Node) {
		for _, resolver := range extensions(e, "processResolver") {
			r.partners[syntax.Attr(e, "name")] = partner{peer: nameOfTemplate(syntax.Attr(resolver, "processTemplateName"))}
			xmlquery.RemoveFromTree(resolver)
		}
	})
	r.Finish = append(r.Finish, func(process *model.Process) {
		for _, link := range process.PartnerLinks {
			if isKnown(link.MyRole) {
				r.provide(w, link)
			}
			if isKnown(link.PartnerRole) {
				r.connect(w, process, link)
			}
		}
	})
}

func isKnown(role *wsdl.PortType) bool { return role != nil && role != model.UnknownRole }

// nameOfTemplate is the name by which a partner link means a process of any module.
func nameOfTemplate(process string) string { return "the process " + process }

func (m *module) nameOf(part string) string { return path.Join(m.name, part) }

func (r *reader) findComponent() *xmltree.Node {
	if r.module == nil {
		return nil
	}
	own := r.module.fromRoot(r.File.Path)
	file := r.module.descriptor(strings.TrimSuffix(path.Base(own), path.Ext(own)), ".component", func(root *xmltree.Node) bool {
		return slices.ContainsFunc(syntax.SelectAll(root, "*/*[@bpel]"), func(e *xmltree.Node) bool {
			return strings.TrimPrefix(syntax.Attr(e, "bpel"), "/") == own
		})
	})
	if file == nil {
		return nil
	}
	r.Keep(file.Path)
	return file.Root
}

// firstNamed returns the first child of a local name, or nil.
func firstNamed(e *xmltree.Node, local string) *xmltree.Node {
	if found := syntax.Named(e, local); found != nil {
		return found[0]
	}
	return nil
}

// kindOf returns the type of a binding or an implementation without its prefix, or "" if there is none.
func kindOf(e *xmltree.Node) string {
	if e == nil {
		return ""
	}
	name, _ := xmltree.Attr(e, xmltree.XSINamespace, "type")
	return name[strings.Index(name, ":")+1:]
}

func isWebService(binding *xmltree.Node) bool {
	return strings.HasPrefix(kindOf(binding), "WebService") || strings.HasPrefix(kindOf(binding), "JaxWs")
}

// wantDefinition asks for the WSDL file that has the service or the portType which an element names in an attribute of that name.
func (r *reader) wantDefinition(e *xmltree.Node, kind string) {
	name, _ := xmltree.ResolveQName(e, syntax.Attr(e, kind)) // A name that cannot be resolved is nobody's.
	r.Wanted = append(r.Wanted, func(root *xmltree.Node) bool {
		isMeant := func(defined *xmltree.Node) bool { return syntax.Attr(defined, "name") == name.Local }
		return syntax.Attr(root, "targetNamespace") == name.Space && slices.ContainsFunc(syntax.Named(root, kind), isMeant)
	})
}

// portOf returns the port of a role that a binding names, or nil.
func portOf(binding *xmltree.Node, role *wsdl.PortType) *wsdl.Port {
	service, _ := xmltree.ResolveQName(binding, syntax.Attr(binding, "service"))
	name := syntax.Attr(binding, "port")
	for _, port := range role.Ports {
		if port.Service == service && port.Name == name[strings.Index(name, ":")+1:] {
			return port
		}
	}
	return nil
}

// warnOfStateMachines names those of the module, since they are not processes that could be reported themselves.
func (r *reader) warnOfStateMachines() {
	isMachine := func(root *xmltree.Node) bool { return kindOf(firstNamed(root, "implementation")) == stateMachine }
	for _, file := range r.module.descriptors(".component", isMachine) {
		r.Findings.Report(file.Pos(file.Root), finding.Suspect, differenceCode,
			"the state machine %q does not run; write it as a process with a <pick> in a loop", syntax.Attr(file.Root, "name"))
	}
}
