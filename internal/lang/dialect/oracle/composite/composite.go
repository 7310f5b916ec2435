// Package composite reads composite.xml, the descriptor of a project for Oracle's SOA Suite 11g or 12c.
package composite

import (
	"encoding/xml"
	"path"
	"regexp"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// FileName is that of the descriptor.
const FileName = "composite.xml"

const (
	namespaces        = "http://xmlns.oracle.com/sca/"
	designerNamespace = "http://xmlns.oracle.com/soa/designer/"
)

// Composite is a set of components, with the services through which they are called and the references that they call.
type Composite struct {
	*xmltree.File
	Name string
}

// Of returns nil for a file that is no composite.
func Of(file *xmltree.File) *Composite {
	if file.Root.Data != "composite" || !strings.HasPrefix(file.Root.NamespaceURI, namespaces) {
		return nil
	}
	return &Composite{File: file, Name: syntax.Attr(file.Root, "name")}
}

// PathOf returns the path that a relative location in the descriptor stands for.
func (c *Composite) PathOf(location string) string {
	return path.Join(path.Dir(c.Path), strings.ReplaceAll(location, `\`, "/"))
}

// ComponentOf returns the component that the process or subprocess at a path implements, or nil. Windows does not mind the case of a name.
func (c *Composite) ComponentOf(process string) *xmltree.Node {
	for _, component := range syntax.Named(c.Root, "component") {
		for _, implementation := range Techniques(component) {
			if strings.EqualFold(c.PathOf(syntax.Attr(implementation, "src")), process) {
				return component
			}
		}
	}
	return nil
}

// End is an end of a wire.
type End struct {
	// Element is a service, a reference or a component.
	Element *xmltree.Node
	// Link is the service or reference of a component, which in a process is a partner link.
	Link string
}

// Name returns that of the end's element.
func (e End) Name() string { return syntax.Attr(e.Element, "name") }

// Wire says that its source calls its target.
type Wire struct{ Source, Target End }

// Wires returns those whose two ends exist.
func (c *Composite) Wires() (wires []Wire) {
	declared := map[[2]string]*xmltree.Node{}
	for e := range xmltree.Elements(c.Root) {
		declared[[2]string{e.Data, syntax.Attr(e, "name")}] = e
	}
	endOf := func(wire *xmltree.Node, tag, outerKind string) End {
		name, link, isOfComponent := strings.Cut(ChildText(wire, tag), "/")
		if isOfComponent {
			return End{declared[[2]string{"component", name}], link}
		}
		return End{Element: declared[[2]string{outerKind, name}]}
	}
	for _, e := range syntax.Named(c.Root, "wire") {
		w := Wire{endOf(e, "source.uri", "service"), endOf(e, "target.uri", "reference")}
		if w.Source.Element != nil && w.Target.Element != nil {
			wires = append(wires, w)
		}
	}
	return wires
}

// ChildText returns the text of the first child of a local name, or "".
func ChildText(e *xmltree.Node, local string) string {
	for _, child := range syntax.Named(e, local) {
		return xmltree.TrimSpace(xmltree.Text(child))
	}
	return ""
}

// Techniques returns the children that say how an element is bound or implemented, such as binding.ws.
func Techniques(e *xmltree.Node) []*xmltree.Node {
	return syntax.ChildrenWhere(e, func(inner *xmltree.Node) bool {
		return strings.HasPrefix(inner.Data, "binding.") || strings.HasPrefix(inner.Data, "implementation.")
	})
}

// Property returns the value of an element's property, or "".
func Property(e *xmltree.Node, name string) string {
	for _, property := range syntax.Named(e, "property") {
		if syntax.Attr(property, "name") == name {
			return xmltree.TrimSpace(xmltree.Text(property))
		}
	}
	return ""
}

// WSDLLocation returns that of the WSDL file which the designer has noted for a service or reference, or "".
func WSDLLocation(e *xmltree.Node) string {
	location, _ := xmltree.Attr(e, designerNamespace, "wsdlLocation")
	return xmltree.TrimSpace(location)
}

var endpoint = regexp.MustCompile(`^(.*)#wsdl\.endpoint\((.*)/(.*)\)$`)

// PortOf returns the port that a binding.ws names.
func PortOf(binding *xmltree.Node) (service xml.Name, port string) {
	match := endpoint.FindStringSubmatch(syntax.Attr(binding, "port"))
	if match == nil {
		return xml.Name{}, ""
	}
	return xml.Name{Space: match[1], Local: match[2]}, match[3]
}
