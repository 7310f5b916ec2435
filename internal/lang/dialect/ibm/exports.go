package ibm

import (
	"slices"

	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// findExports returns those whose target is a component.
func (r *reader) findExports(component string) []*xmltree.File {
	exports := r.module.descriptors(".export", func(root *xmltree.Node) bool { return syntax.Attr(root, "target") == component })
	for _, export := range exports {
		r.Keep(export.Path)
		switch binding := firstNamed(export.Root, "esbBinding"); {
		case isWebService(binding):
			r.wantDefinition(binding, "service")
		case binding != nil && kindOf(binding) != "SCAExportBinding":
			r.Findings.Report(export.Pos(binding), finding.Suspect, differenceCode,
				"the %s of export %q takes no messages here; its clients must send SOAP, or use the HTTP API", kindOf(binding), syntax.Attr(export.Root, "name"))
		}
	}
	return exports
}

// provide gives a link the names and the addresses by which its own role is reached.
func (r *reader) provide(w *wiring, link *model.PartnerLink) {
	link.Names = append(link.Names, nameOfTemplate(syntax.Attr(r.File.Root, "name")))
	if w.component == nil {
		return
	}
	link.Names = append(link.Names, r.module.nameOf(syntax.Attr(w.component, "name")))
	var ports []*wsdl.Port
	for _, export := range w.exports {
		if !hasInterface(export.Root, link.MyRole) {
			continue
		}
		name := syntax.Attr(export.Root, "name")
		link.Names = append(link.Names, r.module.nameOf(name))
		if binding := firstNamed(export.Root, "esbBinding"); isWebService(binding) {
			link.Paths = append(link.Paths, "/"+r.module.name+"Web/sca/"+name)
			ports = append(ports, portOf(binding, link.MyRole))
		}
	}
	if len(ports) == 1 { // A link without a chosen port is served at all of them.
		link.Provided = ports[0]
	}
}

func hasInterface(export *xmltree.Node, role *wsdl.PortType) bool {
	return slices.ContainsFunc(syntax.SelectAll(export, "*/*[@portType]"), func(e *xmltree.Node) bool {
		name, _ := xmltree.ResolveQName(e, syntax.Attr(e, "portType"))
		return name == role.Name
	})
}
