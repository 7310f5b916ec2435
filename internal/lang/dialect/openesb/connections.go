package openesb

import (
	"cmp"
	"encoding/xml"
	"path"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/project"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// The endings of the names of a partner link's two endpoints.
const (
	myRole      = "_myRole"
	partnerRole = "_partnerRole"
)

// endpoint is one end of a connection: a port of a WSDL service, or a role of a partner link. The service of a partner link
// has the namespace of its process and the name of the link.
type endpoint struct {
	service xml.Name
	name    string
}

func endpointOf(e *xmltree.Node) endpoint {
	service, _ := xmltree.ResolveQName(e, syntax.Attr(e, "service-name")) // A name that cannot be resolved is nobody's.
	return endpoint{service, syntax.Attr(e, "endpoint-name")}
}

// isOf tells whether the endpoint is a role of one of the process's links.
func (e endpoint) isOf(p *dialect.Project, role string) bool {
	root := p.File.Root
	if e.service.Space != syntax.Attr(root, "targetNamespace") {
		return false
	}
	return slices.ContainsFunc(syntax.SelectAll(root, "descendant::bpel:partnerLink"), func(link *xmltree.Node) bool {
		return syntax.Attr(link, "name") == e.service.Local && syntax.Attr(link, role[1:])+role == e.name
	})
}

func (e endpoint) isLink() bool {
	return strings.HasSuffix(e.name, myRole) || strings.HasSuffix(e.name, partnerRole)
}

func (e endpoint) isDefinedIn(root *xmltree.Node) bool {
	return syntax.Attr(root, "targetNamespace") == e.service.Space &&
		slices.ContainsFunc(syntax.SelectAll(root, "wsdl:service/wsdl:port"), func(port *xmltree.Node) bool {
			return syntax.Attr(port.Parent, "name") == e.service.Local && syntax.Attr(port, "name") == e.name
		})
}

// portIn returns the port of a role that the endpoint is, or nil.
func (e endpoint) portIn(role *wsdl.PortType) *wsdl.Port {
	for _, port := range role.Ports {
		if port.Service == e.service && port.Name == e.name {
			return port
		}
	}
	return nil
}

// connection joins a partner link of the process to a port, or to a link of another process.
type connection struct {
	file    *xmltree.File
	element *xmltree.Node
	link    string
	calls   bool // The process is the consumer.
	other   endpoint
}

// findConnections returns those of the process, from the nearest composite application that has any.
func (r *reader) findConnections() []connection {
	names := slices.DeleteFunc(slices.Clone(r.Files.List()), func(name string) bool {
		return path.Base(name) != "connections.xml" && !strings.HasSuffix("/"+name, "/META-INF/jbi.xml")
	})
	slices.SortFunc(names, func(a, b string) int {
		// The source, connections.xml, goes before what is built from it.
		return cmp.Or(cmp.Compare(project.Climb(r.File.Path, a), project.Climb(r.File.Path, b)), cmp.Compare(path.Base(a), path.Base(b)), cmp.Compare(a, b))
	})
	for _, name := range names {
		file, err := r.Files.Peek(name)
		if err != nil {
			r.Findings.Report(xmltree.Pos{File: name, Line: 1, Column: 1}, finding.Suspect, projectCode, "no connections are read from this file: %v", err)
			continue
		}
		if found := r.connectionsIn(file); found != nil {
			r.Keep(name)
			return found
		}
	}
	return nil
}

func (r *reader) connectionsIn(file *xmltree.File) (found []connection) {
	for _, e := range syntax.SelectAll(file.Root, "*[local-name() = 'service-assembly']/*[local-name() = 'connections']/*") {
		consumers, providers := syntax.Named(e, "consumer"), syntax.Named(e, "provider")
		if len(consumers) != 1 || len(providers) != 1 {
			continue
		}
		consumer, provider := endpointOf(consumers[0]), endpointOf(providers[0])
		if consumer.isOf(r.Project, partnerRole) {
			found = append(found, connection{file, e, consumer.service.Local, true, provider})
		}
		if provider.isOf(r.Project, myRole) && !consumer.isLink() {
			found = append(found, connection{file, e, provider.service.Local, false, consumer})
		}
	}
	return found
}

// readConnections comes before the imports, since a port may be defined in a file that the process does not import.
func (r *reader) readConnections() {
	connections := r.findConnections()
	for _, c := range connections {
		if !c.other.isLink() {
			r.Wanted = append(r.Wanted, c.other.isDefinedIn)
		}
	}
	r.Finish = append(r.Finish, func(process *model.Process) {
		for _, link := range process.PartnerLinks {
			r.connect(process, link, slices.DeleteFunc(slices.Clone(connections), func(c connection) bool { return c.link != link.Name }))
		}
	})
}

func (r *reader) connect(process *model.Process, link *model.PartnerLink, connections []connection) {
	var provided []*wsdl.Port
	for _, c := range connections {
		switch {
		case c.element.NamespaceURI != jbiNamespace:
			r.applyQualities(process, link, c)
		case !c.calls:
			if port := r.portOf(c, link.MyRole); port != nil {
				provided = append(provided, port)
			}
		case c.other.isLink():
			link.Peer = outline.NameInNamespace(c.other.service.Space, c.other.service.Local)
		default:
			link.Invoked = r.portOf(c, link.PartnerRole)
		}
	}
	if provided == nil && link.MyRole != nil { // NetBeans connects a link to the ports of its port type by itself.
		provided = slices.DeleteFunc(slices.Clone(link.MyRole.Ports), func(port *wsdl.Port) bool { return port.Name == "" })
	}
	if len(provided) == 1 { // A link without a chosen port is served at all of them.
		link.Provided = provided[0]
	}
}

// portOf returns the port at the other end of a connection, or nil.
func (r *reader) portOf(c connection, role *wsdl.PortType) *wsdl.Port {
	if role == nil || role == model.UnknownRole {
		return nil
	}
	port := c.other.portIn(role)
	if port == nil {
		r.Findings.Report(c.file.Pos(c.element), finding.Suspect, projectCode,
			"partner link %q is connected to %q of service %s, which is no SOAP port of port type %s in the deployment, so the connection has no effect",
			c.link, c.other.name, xmltree.Clark(c.other.service), role.Name.Local)
	}
	return port
}
