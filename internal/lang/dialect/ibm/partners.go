package ibm

import (
	"cmp"
	"slices"

	"github.com/bpelrun/bpelrun/internal/lang/dialect/ibm/scdl"
	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/option"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// The types of two implementations of a component.
const (
	processImplementation = "ProcessImplementation"
	stateMachine          = "AdaptiveEntityImplementation"
)

// otherImplementations words the types of the components that do not run here.
var otherImplementations = map[string]string{
	"":                                "a component without an implementation",
	stateMachine:                      "a state machine",
	"BusinessRuleGroupImplementation": "a rule group",
	"JavaImplementation":              "a Java component",
	"MediationFlowImplementation":     "a mediation",
	"TaskImplementation":              "a human task whose .tel file is missing",
}

// obstacleOf says what a component is if that is not a process, and otherwise returns "".
func obstacleOf(component *xmltree.Node) string {
	kind := kindOf(firstNamed(component, "implementation"))
	if kind == processImplementation {
		return ""
	}
	return cmp.Or(otherImplementations[kind], "a component with a "+kind)
}

func (r *reader) componentPartner(peer string, m *module, component *xmltree.Node) partner {
	if task := r.standAloneDefinition(m, component); task != nil {
		return partner{peer: peer, task: task}
	}
	return partner{peer: peer, obstacle: obstacleOf(component)}
}

// partnerAt follows a wire to its target.
func (r *reader) partnerAt(target string) partner {
	found := partner{peer: r.module.nameOf(target)}
	if component := r.module.named(target, ".component"); component != nil {
		r.Keep(component.Path)
		return r.componentPartner(found.peer, r.module, component.Root)
	}
	imported := r.module.named(target, ".import")
	if imported == nil {
		found.obstacle = "which no .component or .import file of the module declares"
		return found
	}
	r.Keep(imported.Path)
	switch binding := firstNamed(imported.Root, "esbBinding"); {
	case isWebService(binding):
		r.wantDefinition(binding, "service")
		found.service = binding
	case kindOf(binding) == "SCAImportBinding" && syntax.Attr(binding, "module") != "":
		return r.partnerInModule(syntax.Attr(binding, "module"), syntax.Attr(binding, "export"))
	case binding == nil || kindOf(binding) == "SCAImportBinding":
		found.obstacle = "an import that is bound to nothing"
	default:
		found.obstacle = "an adapter with a " + kindOf(binding)
	}
	return found
}

// partnerInModule is an export. The other module may be deployed by itself, so unless the export leads to a task, that module
// is looked at only for advice.
func (r *reader) partnerInModule(name, exportName string) partner {
	other := &module{files: r.Files, folder: r.module.project(name), name: name}
	if name == r.module.name {
		other = r.module
	}
	found := partner{peer: other.nameOf(exportName)}
	export := other.named(exportName, ".export")
	if export == nil {
		found.obstacle = "an export that is not among these files, and whose module must be deployed too"
	} else if component := other.named(syntax.Attr(export.Root, "target"), ".component"); component != nil {
		found = r.componentPartner(found.peer, other, component.Root)
		if found.task != nil {
			r.Keep(export.Path)
			r.Keep(component.Path)
		}
	} else {
		found.obstacle = "an export that leads to no component"
	}
	return found
}

// connect gives a link its partner.
func (r *reader) connect(w *wiring, process *model.Process, link *model.PartnerLink) {
	to, isWired := r.partners[link.Name]
	offersSameRole := slices.ContainsFunc(process.PartnerLinks, func(other *model.PartnerLink) bool {
		return other.MyRole != nil && other.MyRole.Name == link.PartnerRole.Name
	})
	switch {
	case to.service != nil:
		link.Invoked = portOf(to.service, link.PartnerRole)
		link.Address = scdl.Endpoint(to.service)
		if link.Address != "" || link.Invoked != nil {
			return
		}
		to.obstacle = "a web service without an address"
	case isWired:
	case w.component != nil || offersSameRole:
		to = partner{peer: "nothing", obstacle: "since no .component file gives it a wire"}
		link.Absent = "a reference that has no wire"
	default: // Outside a module, the port type is all that there is to go by.
		return
	}
	link.Peer = to.peer
	link.PartnerRole = withoutAddresses(link.PartnerRole)
	if to.obstacle != "" && r.needsPartner(link) {
		r.Findings.Report(link.Pos, finding.Suspect, toBindCode, "partner link %q is wired to %s, %s; to give it a partner, %s",
			link.Name, to.peer, to.obstacle, option.BindPartner(link.Name))
	}
}

// withoutAddresses returns a port type whose ports lead nowhere. They are those of some export, perhaps of the process's own,
// and say nothing of where a wire leads.
func withoutAddresses(role *wsdl.PortType) *wsdl.PortType {
	copied := *role
	copied.Ports = nil
	for _, port := range role.Ports {
		unaddressed := *port
		unaddressed.Address = ""
		copied.Ports = append(copied.Ports, &unaddressed)
	}
	return &copied
}

// needsPartner tells whether the process calls a link, and assigns it no address.
func (r *reader) needsPartner(link *model.PartnerLink) bool {
	namesLink := func(e *xmltree.Node) bool { return syntax.Attr(e, "partnerLink") == link.Name }
	isCalled := slices.ContainsFunc(syntax.SelectAll(r.File.Root, "descendant::bpel:invoke"), namesLink)
	return isCalled && !slices.ContainsFunc(syntax.SelectAll(r.File.Root, "descendant::bpel:to"), namesLink)
}
