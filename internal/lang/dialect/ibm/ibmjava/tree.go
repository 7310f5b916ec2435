package ibmjava

import (
	"cmp"
	"encoding/xml"
	"slices"

	"github.com/bpelrun/bpelrun/internal/lang/dialect/javacode"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/script"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

// This file reads and changes the elements below a DataObject.

var anyType = xsd.Builtin("anyType")

// objectSize is the memory of a DataObject, with its entries in maps.
const objectSize = 200

// valueOf returns what Java sees of an element that is declared with a type.
func (s *session) valueOf(n *xmltree.Node, declared *xsd.Type) script.Value {
	if o := s.objects[n]; o != nil {
		return script.Host(o)
	}
	if isNil(n) {
		return script.Value{}
	}
	t := s.actualType(n, declared)
	if t.IsSimple() || (t == anyType && xmltree.FirstElement(n) == nil) {
		text := s.Account.Text(n)
		s.Account.Decode(len(text))
		return javacode.FromText(t, text)
	}
	return script.Host(s.viewOf(n, t))
}

func (s *session) viewOf(n *xmltree.Node, t *xsd.Type) *dataObject {
	s.Account.Hold(objectSize)
	s.made++
	o := &dataObject{session: s, node: n, schemaType: t, number: s.made}
	s.objects[n] = o
	return o
}

func (s *session) newObject(t *xsd.Type) *dataObject {
	if t.IsSimple() {
		javacode.Throw("IllegalArgumentException", "a DataObject cannot have the simple type %s", t.Name.Local)
	}
	s.Account.Allocate(xmltree.NodeSize)
	return s.viewOf(xmltree.NewElement(xml.Name{Local: "object"}), t)
}

func (s *session) copyOf(o *dataObject) *dataObject {
	return s.viewOf(s.Account.Copy(o.node), o.schemaType)
}

func (s *session) actualType(n *xmltree.Node, declared *xsd.Type) *xsd.Type {
	written, isWritten := xmltree.Attr(n, xmltree.XSINamespace, "type")
	if !isWritten {
		return declared
	}
	s.Account.Climb(n)
	name, _ := xmltree.ResolveQName(n, written)
	return cmp.Or(s.Schemas.Type(name), declared)
}

func isNil(n *xmltree.Node) bool {
	value, _ := xmltree.Attr(n, xmltree.XSINamespace, "nil")
	return value == "true" || value == "1"
}

// typed gives an element that has no parent an xsi:type, if its type is not the one that is declared for its place.
func (s *session) typed(n *xmltree.Node, actual, declared *xsd.Type) *xmltree.Node {
	if actual == declared || actual.Name.Local == "" || (declared != anyType && !actual.DerivesFrom(declared)) {
		return n
	}
	written := actual.Name.Local
	if actual.Name.Space != "" {
		prefix := "type"
		for bound, isBound := xmltree.LookupPrefix(n, prefix); isBound && bound != actual.Name.Space; bound, isBound = xmltree.LookupPrefix(n, prefix) {
			prefix += "_"
		}
		xmltree.Declare(n, prefix, actual.Name.Space)
		written = prefix + ":" + written
	}
	xmltree.SetAttr(n, xmltree.XSINamespace, "type", written)
	return n
}

func (s *session) textFor(t *xsd.Type, value script.Value) string {
	switch value.Object().(type) {
	case *dataObject, *list:
		javacode.Throw("ClassCastException", "%.60s is not a simple value", value)
	}
	text := javacode.ToText(t, value)
	s.Account.Decode(len(text))
	s.Account.Allocate(2*xmltree.NodeSize + len(text))
	return text
}

func (s *session) newSimpleElement(name xml.Name, t *xsd.Type, value script.Value) *xmltree.Node {
	if t != anyType && t.BuiltinBase() == "" {
		javacode.Throw("ClassCastException", "%s takes a DataObject, and %.60s is none", name.Local, value)
	}
	n := xmltree.NewElement(name)
	xmltree.SetText(n, s.textFor(t, value))
	return n
}

// elementFor returns a new child of an object that holds a value. As in SDO, a DataObject leaves the one that contained it.
// Only the whole value of a variable is copied.
func (o *dataObject) elementFor(p property, value script.Value) *xmltree.Node {
	s := o.session
	contained, isObject := value.Object().(*dataObject)
	switch {
	case value.IsNull():
		s.Account.Allocate(xmltree.NodeSize)
		n := xmltree.NewElement(p.name)
		xmltree.SetAttr(n, xmltree.XSINamespace, "nil", "true")
		return n
	case !isObject || p.schemaType.IsSimple():
		return s.newSimpleElement(p.name, p.schemaType, value)
	case s.variables[contained.node] != nil:
		contained = s.copyOf(contained)
	}
	o.checkRoomFor(contained)
	contained.detach()
	n := contained.node
	n.Data, n.NamespaceURI, n.Prefix = p.name.Local, p.name.Space, ""
	return s.typed(n, contained.schemaType, p.schemaType)
}

func (o *dataObject) checkRoomFor(contained *dataObject) {
	for n := o.node; n != nil; n = n.Parent {
		if n == contained.node {
			javacode.Throw("IllegalArgumentException", "a DataObject cannot contain itself")
		}
	}
	if _, depth := o.session.topOf(o.node); depth+o.session.heightOf(contained.node) >= model.MaxValueDepth {
		javacode.Throw("IllegalArgumentException", "the elements would nest more than %d deep", model.MaxValueDepth)
	}
}

func (s *session) heightOf(n *xmltree.Node) int {
	s.Account.Work(1)
	below := 0
	for c := range xmltree.Elements(n) {
		below = max(below, s.heightOf(c))
	}
	return below + 1
}

// container returns the object around this one, or nil. Java has come down through it, so it has a view.
func (o *dataObject) container() *dataObject { return o.session.objects[o.node.Parent] }

func (o *dataObject) detach() {
	if container := o.container(); container != nil {
		o.session.prepareChange(container)
		container.remove(o.node)
	}
}

// elements returns the children of a name. The list is kept up to date, so that a loop over it takes linear time.
func (o *dataObject) elements(name xml.Name) []*xmltree.Node {
	if o.children == nil {
		o.children = map[xml.Name][]*xmltree.Node{}
		for c := range xmltree.Elements(o.node) {
			const pointerSize = 16
			o.session.Account.Hold(pointerSize)
			o.children[xmltree.Name(c)] = append(o.children[xmltree.Name(c)], c)
		}
	}
	return o.children[name]
}

// insert puts a new child at an index among those of its name. The first of a name goes where the schema has it.
func (o *dataObject) insert(child *xmltree.Node, index int) {
	name := xmltree.Name(child)
	siblings := o.elements(name)
	switch {
	case index < len(siblings):
		o.link(child, siblings[index])
	case len(siblings) > 0:
		o.link(child, siblings[len(siblings)-1].NextSibling)
	default:
		o.link(child, o.successorOf(name))
	}
	o.session.Account.Scan(len(siblings) - index)
	o.children[name] = slices.Insert(siblings, index, child)
}

// successorOf returns the child before which one of a new name belongs, or nil for the end.
func (o *dataObject) successorOf(name xml.Name) *xmltree.Node {
	children := slices.Collect(xmltree.Elements(o.node))
	o.session.Account.Work(len(children))
	names := make([]xml.Name, len(children))
	for i, c := range children {
		names[i] = xmltree.Name(c)
	}
	return append(children, nil)[o.schemaType.Place(names, name, o.session.Account)]
}

// replace puts a new child in the place of the one at an index among those of its name.
func (o *dataObject) replace(child *xmltree.Node, index int) {
	siblings := o.elements(xmltree.Name(child))
	o.link(child, siblings[index])
	o.unlink(siblings[index])
	siblings[index] = child
}

func (o *dataObject) remove(child *xmltree.Node) {
	name := xmltree.Name(child)
	siblings := o.elements(name)
	o.session.Account.Scan(len(siblings))
	index := slices.Index(siblings, child)
	o.children[name] = slices.Delete(siblings, index, index+1)
	o.unlink(child)
}

func (o *dataObject) removeAll(name xml.Name) {
	for _, child := range o.elements(name) {
		o.unlink(child)
	}
	delete(o.children, name)
}

func (o *dataObject) link(child, next *xmltree.Node) {
	previous := o.node.LastChild
	if next != nil {
		previous = next.PrevSibling
	}
	o.willChange(o.node, previous, next)
	xmltree.Insert(o.node, child, next)
}

// unlink takes a child out of the tree. If Java has seen it, it lives on in a copy that has the prefixes which it needs.
func (o *dataObject) unlink(child *xmltree.Node) {
	if s := o.session; s.objects[child] != nil {
		s.moveViews(child, s.Account.Copy(child))
	}
	o.willChange(o.node, child, child.PrevSibling, child.NextSibling)
	previous, next := child.PrevSibling, child.NextSibling
	if previous == nil {
		o.node.FirstChild = next
	} else {
		previous.NextSibling = next
	}
	if next == nil {
		o.node.LastChild = previous
	} else {
		next.PrevSibling = previous
	}
}

func (o *dataObject) willChange(nodes ...*xmltree.Node) {
	for _, n := range nodes {
		if n != nil {
			o.session.workspace.WillChange(n)
		}
	}
}
