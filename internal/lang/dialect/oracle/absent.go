package oracle

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bpelrun/bpelrun/internal/lang/dialect/oracle/composite"
	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/option"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// Adapters, and components that are no processes, do not run here. A process only exchanges messages with them, so a service
// of the user's can take their place.

// techniqueNames is keyed by the local name of a binding or an implementation.
var techniqueNames = map[string]string{
	"binding.jca": "the adapter", "binding.rest": "the REST binding", "binding.ejb": "the EJB binding", "binding.b2b": "the B2B binding",
	"binding.ws":              "the HTTP binding", // Any other binding.ws runs.
	"implementation.mediator": "the Mediator", "implementation.decision": "the rules component", "implementation.workflow": "the human task",
	"implementation.spring": "the Spring component", "implementation.bpmn": "the BPMN process",
}

func describeTechnique(e *xmltree.Node) string {
	return fmt.Sprintf("%s %q", cmp.Or(techniqueNames[e.Data], "the <"+e.Data+"> of"), syntax.Attr(e.Parent, "name"))
}

func (r *reader) nameAbsentPartner(process *model.Process, link *model.PartnerLink, partner string) {
	link.Absent = partner
	r.Findings.Report(link.Pos, finding.Suspect, absentPartnerCode,
		"partner link %q calls %s, which does not run here; offer its operations as a SOAP service, and %s",
		link.Name, partner, option.BindPartner(process.Name.Local+"/"+link.Name))
}

func (r *reader) nameAbsentCaller(process *model.Process, link *model.PartnerLink, caller string) {
	r.Findings.Report(link.Pos, finding.Suspect, absentCallerCode,
		"partner link %q gets messages from %s, which does not run here; send them to /soap/%s/%[1]s, or through the HTTP API",
		link.Name, caller, process.Name.Local)
}

// nameUnwiredComponents names those that do not run, and that no partner link of any process stands for.
func (r *reader) nameUnwiredComponents(wires []composite.Wire) {
	besideProcess := map[*xmltree.Node]bool{}
	for _, w := range wires {
		if isProcess(w.Source.Element) || isProcess(w.Target.Element) {
			besideProcess[w.Source.Element] = true
			besideProcess[w.Target.Element] = true
		}
	}
	for _, component := range syntax.Named(r.composite.Root, "component") {
		for _, technique := range composite.Techniques(component) {
			if !isProcess(component) && !besideProcess[component] {
				r.warnInComposite(technique, absentCallerCode, "%s does not run here, and no process is wired to it; write it as a process if it is needed", describeTechnique(technique))
			}
		}
	}
}

// adapterBindings selects the bindings by which 10g calls adapters and Java classes.
const adapterBindings = "wsdl:binding[*[local-name() = 'binding'][starts-with(namespace-uri(), 'http://xmlns.oracle.com/pcbpel/') or " +
	"namespace-uri() = 'http://schemas.xmlsoap.org/wsdl/java/' or namespace-uri() = 'http://schemas.xmlsoap.org/wsdl/ejb/']]"

// nameAdaptersInWSDL names those of 10g, and its human tasks. A composite names its own.
func (r *reader) nameAdaptersInWSDL(process *model.Process) {
	if r.composite != nil {
		return
	}
	var bindings []*xmltree.Node
	for _, file := range process.Definitions.Files {
		bindings = append(bindings, syntax.SelectAll(file.Root, adapterBindings)...)
	}
	adapterOf := func(role *wsdl.PortType) string {
		if role != nil && role.Name.Space == taskServiceNamespace {
			return "Oracle's service for human tasks"
		}
		i := slices.IndexFunc(bindings, func(binding *xmltree.Node) bool {
			name, err := xmltree.ResolveQName(binding, syntax.Attr(binding, "type"))
			return err == nil && role != nil && name == role.Name
		})
		if i < 0 {
			return ""
		}
		return fmt.Sprintf("the adapter %q", syntax.Attr(bindings[i], "name"))
	}
	for _, link := range process.PartnerLinks {
		if partner := adapterOf(link.PartnerRole); partner != "" {
			r.nameAbsentPartner(process, link, partner)
		} else if caller := adapterOf(link.MyRole); caller != "" {
			r.nameAbsentCaller(process, link, caller)
		}
	}
}
