// Package payload turns a message's parts into XML or JSON, and back.
//
// A message with one part is that part: its element, or as JSON that element's content. Any other message is
// <message><PART>…</PART></message>, or an object with a field for each part. The wrapped XML form is also read for
// a message with one part.
package payload

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/antchfx/xmlquery"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/xml/jsonxml"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

// Shape is what a body consists of: parts with XML types, or else plain JSON.
type Shape struct {
	Schemas *xsd.Set
	Parts   []*wsdl.Part
	Plain   *Plain
}

// Reader reads some input as a body, once its shape is known. It may be called more than once.
type Reader func(Shape) (message.Body, error)

// Of returns the shape of a message type, which may be nil.
func Of(schemas *xsd.Set, m *wsdl.Message) Shape {
	if m == nil {
		return Shape{Schemas: schemas}
	}
	return Shape{Schemas: schemas, Parts: m.Parts}
}

// OfElements returns a shape for a body whose type is not known.
func OfElements(schemas *xsd.Set, body message.Body) Shape {
	shape := Shape{Schemas: schemas}
	for i, n := range body.Parts() {
		shape.Parts = append(shape.Parts, &wsdl.Part{Name: n.Data, Index: i, Element: schemas.Element(xmltree.Name(n))})
	}
	return shape
}

// fitted allows for a reply from an older version of a process, whose message had other parts.
func (s Shape) fitted(body message.Body) Shape {
	if len(body.Parts()) != len(s.Parts) {
		return OfElements(s.Schemas, body)
	}
	return s
}

func typeOf(part *wsdl.Part) *xsd.Type {
	if part.Element != nil {
		return part.Element.Type
	}
	return part.Type
}

var wrapperName = xml.Name{Local: "message"}

// Tree returns a body as one new element.
func (s Shape) Tree(body message.Body) *xmltree.Node {
	body = body.Parts()
	if len(body) == 1 && body[0] != nil {
		return xmltree.Copy(body[0])
	}
	wrapper := xmltree.NewElement(wrapperName)
	for i, part := range s.fitted(body).Parts {
		if body[i] == nil {
			continue
		}
		holder := xmltree.Copy(body[i])
		if part.Element != nil {
			element := holder
			holder = xmltree.NewElement(xml.Name{Local: part.Name})
			xmltree.Append(holder, element)
		}
		xmltree.Append(wrapper, holder)
	}
	return wrapper
}

// XML prints a body.
func (s Shape) XML(body message.Body) []byte {
	body = body.Parts()
	if len(body) == 1 && body[0] != nil {
		return xmltree.AppendXML(nil, body[0])
	}
	return xmltree.AppendXML(nil, s.Tree(body))
}

// JSON prints a body. A part without a value is null.
func (s Shape) JSON(body message.Body) []byte {
	if s.Plain != nil {
		return PlainText(body)
	}
	s = s.fitted(body)
	value := func(out []byte, i int) []byte {
		if body[i] == nil {
			return append(out, "null"...)
		}
		return jsonxml.AppendJSON(out, s.Schemas, typeOf(s.Parts[i]), body[i])
	}
	return s.joinJSON(value)
}

// Example returns a JSON skeleton.
func (s Shape) Example() []byte {
	if p := s.Plain; p != nil {
		return p.Example
	}
	return s.joinJSON(func(out []byte, i int) []byte { return append(out, jsonxml.Example(s.Schemas, typeOf(s.Parts[i]))...) })
}

func (s Shape) joinJSON(value func(out []byte, part int) []byte) []byte {
	if len(s.Parts) == 1 {
		return value(nil, 0)
	}
	out := []byte{'{'}
	for i, part := range s.Parts {
		if i > 0 {
			out = append(out, ',')
		}
		name, _ := json.Marshal(part.Name)
		out = value(append(append(out, name...), ':'), i)
	}
	return append(out, '}')
}

// OrEmptyObject returns a JSON text, or if that is blank the empty object for which it stands.
func OrEmptyObject(data []byte) []byte {
	if len(bytes.TrimSpace(data)) == 0 {
		return []byte("{}")
	}
	return data
}

// FromJSON reads a body. No text at all is an empty object.
func (s Shape) FromJSON(data []byte) (message.Body, error) {
	data = OrEmptyObject(data)
	if p := s.Plain; p != nil {
		return readPlain(p, data)
	}
	if len(s.Parts) == 1 {
		n, err := jsonxml.ToXML(s.Schemas, s.Parts[0].Root(), typeOf(s.Parts[0]), data)
		return message.Body{n}, err
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), &fields); err != nil {
		return nil, fmt.Errorf("the message must be a JSON object with %s: %w", s.partNames(), err)
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if s.part(name) == nil {
			return nil, fmt.Errorf("unknown field %q; the message has %s", name, s.partNames())
		}
	}
	body := make(message.Body, len(s.Parts))
	for i, part := range s.Parts {
		if fields[part.Name] == nil {
			continue
		}
		var err error
		body[i], err = jsonxml.ToXML(s.Schemas, part.Root(), typeOf(part), fields[part.Name])
		if err != nil {
			return nil, fmt.Errorf("part %s: %w", part.Name, err)
		}
	}
	return body, s.complete(body)
}

// FromXML reads a body from an element, which it takes over.
func (s Shape) FromXML(root *xmltree.Node) (message.Body, error) {
	if root.Type == xmlquery.DocumentNode {
		root = xmltree.FirstElement(root)
	}
	if root == nil || root.Type != xmlquery.ElementNode {
		return nil, errors.New("the message must be an element")
	}
	if p := s.Plain; p != nil && root.Data == plainName {
		return readPlain(p, []byte(xmltree.Text(root)))
	} else if p != nil {
		return nil, errors.New("a jPDL or XPDL process takes JSON, not XML")
	}
	if len(s.Parts) == 1 && (xmltree.Name(root) != wrapperName || s.Parts[0].Root() == wrapperName) {
		return message.Body{AsDeclared(s.Parts[0], message.Detach(root))}, s.Check(s.Parts[0], root)
	}
	if root.Data != wrapperName.Local {
		return nil, fmt.Errorf("the root is <%s>, but must be <message> with %s", xmltree.Tag(root), s.partNames())
	}
	body := make(message.Body, len(s.Parts))
	for holder := range xmltree.Elements(root) {
		part := s.part(holder.Data)
		if part == nil {
			return nil, fmt.Errorf("unknown part <%s>; the message has %s", xmltree.Tag(holder), s.partNames())
		}
		if body[part.Index] != nil {
			return nil, fmt.Errorf("part <%s> occurs twice", part.Name)
		}
		var err error
		body[part.Index], err = s.unwrap(part, holder)
		if err != nil {
			return nil, err
		}
	}
	return body, s.complete(body)
}

// FromValidXML is FromXML for a body that must be valid, as JSON always must.
func (s Shape) FromValidXML(root *xmltree.Node) (message.Body, error) {
	body, err := s.FromXML(root)
	if err == nil {
		err = s.Validate(body)
	}
	return body, err
}

func (s Shape) unwrap(part *wsdl.Part, holder *xmltree.Node) (*xmltree.Node, error) {
	if part.Element == nil {
		value := xmltree.Copy(holder)
		value.Prefix = ""
		value.NamespaceURI = ""
		return value, nil
	}
	elements := slices.Collect(xmltree.Elements(holder))
	if len(elements) != 1 {
		return nil, fmt.Errorf("part <%s> must contain the one element %s", part.Name, xmltree.Clark(part.Root()))
	}
	return AsDeclared(part, xmltree.Copy(elements[0])), s.Check(part, elements[0])
}

// Check fails if an element is not the one that holds a part.
func (s Shape) Check(part *wsdl.Part, n *xmltree.Node) error {
	if s.Accepts(part, n) {
		return nil
	}
	name := xmltree.Name(n)
	if name.Local == part.Root().Local {
		return fmt.Errorf("<%s> is in namespace %q, but must be in %q", xmltree.Tag(n), name.Space, part.Root().Space)
	}
	return fmt.Errorf("the element is %s, but must be %s", xmltree.Clark(name), xmltree.Clark(part.Root()))
}

// Accepts tells whether an element passes Check.
func (s Shape) Accepts(part *wsdl.Part, n *xmltree.Node) bool {
	name := xmltree.Name(n)
	if name == part.Root() || standsIn(part, n) {
		return true
	}
	e := s.Schemas.Element(name)
	return e != nil && part.Element != nil && e.Substitutes(part.Element)
}

// standsIn tells whether an element has the name of a part's own but for the namespace, and the part allows that.
func standsIn(part *wsdl.Part, n *xmltree.Node) bool {
	return part.AnyNamespace && n.Data == part.Root().Local && n.NamespaceURI != part.Root().Space
}

// AsDeclared gives an element that has passed Check the namespace that a part declares, if it only stands in for that
// part's own. It returns the element.
func AsDeclared(part *wsdl.Part, n *xmltree.Node) *xmltree.Node {
	if standsIn(part, n) {
		n.Prefix = ""
		n.NamespaceURI = part.Root().Space
	}
	return n
}

// Validate checks a body against its schemas.
func (s Shape) Validate(body message.Body) (err error) {
	if s.Plain != nil { // Plain JSON was checked as it was read.
		return nil
	}
	for i, part := range s.Parts {
		if part.Element != nil {
			err = s.Schemas.ValidateElement(part.Element, body[i])
		} else {
			err = s.Schemas.ValidateType(part.Type, body[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s Shape) part(name string) *wsdl.Part { return (&wsdl.Message{Parts: s.Parts}).Part(name) }

func (s Shape) complete(body message.Body) error {
	if missing := slices.Index(body, nil); missing >= 0 {
		return fmt.Errorf("part %q is missing", s.Parts[missing].Name)
	}
	return nil
}

func (s Shape) partNames() string {
	if len(s.Parts) == 0 {
		return "no parts"
	}
	names := make([]string, len(s.Parts))
	for i, part := range s.Parts {
		names[i] = part.Name
	}
	return "the parts " + strings.Join(names, ", ")
}
