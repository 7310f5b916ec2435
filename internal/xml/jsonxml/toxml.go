package jsonxml

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

var (
	errTooDeep = fmt.Errorf("the JSON is nested more than %d deep", xmltree.MaxDepth)
	errTwice   = errors.New("this field is given twice")
)

// ToXML returns a parentless element named root that holds a JSON value as type t. A nil type maps generically.
// The result is valid, except that IDs and identity constraints are not checked.
func ToXML(set *xsd.Set, root xml.Name, t *xsd.Type, data []byte) (*xmltree.Node, error) {
	v, err := parse(data)
	if err != nil {
		return nil, err
	}
	return toXML(set, root, cmp.Or(t, anyType), &v)
}

func toXML(set *xsd.Set, root xml.Name, t *xsd.Type, v *value) (*xmltree.Node, error) {
	e := set.Element(root)
	if e == nil || e.Type != t {
		e = &xsd.Element{Name: root, Type: t, Nillable: t == anyType}
	}
	n, err := reader{set, 1}.element(e, v)
	if errors.Is(err, errTooDeep) {
		return nil, errTooDeep
	}
	return n, within("$", err)
}

// pathError gains its path step by step as it returns, so that a correct message pays nothing for it.
type pathError struct {
	path  string
	cause error
}

func (e *pathError) Error() string { return e.path + ": " + e.cause.Error() }
func (e *pathError) Unwrap() error { return e.cause }

func within(step string, err error) error {
	if err == nil {
		return nil
	}
	var inner *pathError
	if errors.As(err, &inner) {
		return &pathError{step + inner.path, inner.cause}
	}
	return &pathError{step, err}
}

func inField(v *value, err error) error {
	if err == nil {
		return nil
	}
	return within(fmt.Sprintf(".%.100s", v.name), err)
}

// reader builds the elements at one depth.
type reader struct {
	set   *xsd.Set
	depth int
}

func (r reader) element(e *xsd.Element, v *value) (*xmltree.Node, error) {
	if r.depth > xmltree.MaxDepth {
		return nil, errTooDeep
	}
	if e.Abstract {
		return nil, fmt.Errorf("the element %s is abstract, so it cannot be given", e.Name.Local)
	}
	n := xmltree.NewElement(e.Name)
	t, err := r.actualType(e, v, n)
	switch {
	case err != nil:
	case v.kind == object:
		err = r.object(e, t, v, n)
	case v.kind == null:
		err = cmp.Or(setNil(e, n), checkAttributes(t, n))
	case v.kind == array && holdsText(t):
		err = errors.New("this is an array; expected one value, without [ ]")
	case !holdsText(t):
		err = fmt.Errorf("this is %s; expected an object such as %.300s", v.kind, Example(r.set, t))
	default:
		err = cmp.Or(setText(e, t, v, n), checkAttributes(t, n))
	}
	if err != nil {
		return nil, err
	}
	return n, nil
}

func (r reader) actualType(e *xsd.Element, v *value, n *xmltree.Node) (*xsd.Type, error) {
	t := e.Type
	if field := v.field(typeField); field != nil {
		var err error
		t, err = namedType(r.set, e.Type, field.text)
		if err == nil {
			err = e.CheckType(t)
		}
		if err != nil {
			return nil, inField(field, err)
		}
		xmltree.SetAttr(n, xmltree.XSINamespace, "type", writeQName(n, t.Name))
	}
	if t.Abstract {
		return nil, fmt.Errorf("the type %s is abstract, so %q must name another%s", t.Name.Local, typeField, typeChoices(r.set, e.Type))
	}
	return t, nil
}

func setNil(e *xsd.Element, n *xmltree.Node) error {
	if !e.Nillable || (e.Preset != nil && e.Preset.Fixed) {
		return errors.New("this cannot be null, because the schema does not make it nillable")
	}
	xmltree.SetAttr(n, xmltree.XSINamespace, "nil", "true")
	return nil
}

func setText(e *xsd.Element, t *xsd.Type, v *value, n *xmltree.Node) error {
	if v.kind == text && v.text == "" && e.Preset != nil {
		return nil
	}
	s, err := scalarText(v, t, e.Preset, n)
	xmltree.AppendText(n, s)
	return err
}

// content is the fields of an object that are not attributes.
type content struct {
	declared []*value // by place in the outline
	open     []*value // for wildcards
	text     *value
	nilled   bool
}

func (r reader) object(e *xsd.Element, t *xsd.Type, v *value, n *xmltree.Node) error {
	c := content{declared: make([]*value, len(t.Outline().Children))}
	if err := r.sortFields(t, v, n, &c); err != nil {
		return err
	}
	if err := checkAttributes(t, n); err != nil {
		return err
	}
	given := c.open != nil || slices.ContainsFunc(c.declared, func(v *value) bool { return v != nil })
	fixed := e.Preset != nil && e.Preset.Fixed
	switch {
	case c.nilled && (given || c.text != nil):
		return fmt.Errorf("%q is true, so there can be only attributes beside it", nilField)
	case c.nilled:
		return setNil(e, n)
	case fixed && given:
		return fmt.Errorf("the value is fixed; expected only the text %q", e.Preset.Text)
	case (isTextOnly(t) || fixed) && c.text != nil:
		return inField(c.text, setText(e, t, c.text, n))
	case isTextOnly(t):
		if setText(e, t, &value{kind: text}, n) != nil {
			return missing(textField)
		}
		return nil
	case c.text != nil:
		s, err := rawText(c.text)
		if err != nil {
			return inField(c.text, err)
		}
		xmltree.AppendText(n, s)
	}
	return reader{r.set, r.depth + 1}.children(t, &c, n)
}

func missing(label string) error { return fmt.Errorf("the required field %q is missing", label) }

func unknown(t *xsd.Type, v *value) error {
	return fmt.Errorf("unknown field %.100q; %s", v.name, knownFields(t))
}

// sortFields sets the attributes of n, and puts the other fields into c.
func (r reader) sortFields(t *xsd.Type, v *value, n *xmltree.Node, c *content) error {
	outline := t.Outline()
	var seen map[string]bool // It has the fields that have no place in the outline.
	for i := range v.members {
		field := &v.members[i]
		if place := outline.Labelled(field.name); place >= 0 {
			if c.declared[place] != nil {
				return inField(field, errTwice)
			}
			c.declared[place] = field
			continue
		}
		if seen[field.name] {
			return inField(field, errTwice)
		}
		if seen == nil {
			seen = map[string]bool{}
		}
		seen[field.name] = true
		switch {
		case field.name == typeField:
		case field.name == nilField && field.kind != boolean:
			return inField(field, fmt.Errorf("this is %s; expected true or false", field.kind))
		case field.name == nilField:
			c.nilled = field.text == "true"
		case field.name == textField && holdsText(t):
			c.text = field
		case strings.HasPrefix(field.name, "@"):
			if err := r.attribute(t, field, n); err != nil {
				return err
			}
		case outline.Wildcards != nil:
			c.open = append(c.open, field)
		default:
			return unknown(t, field)
		}
	}
	return nil
}

func (r reader) attribute(t *xsd.Type, v *value, n *xmltree.Node) error {
	name, err := attributeName(t, v.name[1:])
	var a *xsd.Attribute
	if err == nil {
		a, err = r.set.AttributeOf(t, name)
	}
	_, twice := xmltree.Attr(n, name.Space, name.Local)
	switch {
	case err != nil && !t.AnyAttribute.Admits(name.Space):
		return unknown(t, v)
	case err != nil:
		return inField(v, err)
	case twice:
		return inField(v, errTwice)
	case v.kind == null:
		return nil
	case len(n.Attr) >= maxAttributes:
		return fmt.Errorf("there are more than %d attributes", maxAttributes)
	}
	s, err := scalarText(v, a.Type, a.Preset, n)
	xmltree.SetAttr(n, name.Space, name.Local, s)
	return inField(v, err)
}

// maxAttributes leaves room for a namespace declaration with each, so that the printed element can be read again.
const maxAttributes = xmltree.MaxAttributes/2 - 10

func checkAttributes(t *xsd.Type, n *xmltree.Node) error {
	for _, a := range t.Attributes {
		if _, given := xmltree.Attr(n, a.Name.Space, a.Name.Local); a.Required && !given {
			return missing(attributeLabel(t, a.Name))
		}
	}
	return nil
}

func (r reader) children(t *xsd.Type, c *content, n *xmltree.Node) error {
	outline := t.Outline()
	nodes := make([]*xmltree.Node, 0, 8)
	var err error
	for i, v := range c.declared {
		child := &outline.Children[i]
		if v == nil && child.Min > 0 {
			return missing(child.Label)
		}
		if v != nil {
			nodes, err = r.declared(nodes, child, v)
			if err != nil {
				return inField(v, err)
			}
		}
	}
	for _, v := range c.open {
		nodes, err = r.open(nodes, t, v)
		if err != nil {
			return err
		}
	}
	if !outline.Flat && t != anyType {
		nodes, err = t.Arrange(nodes)
		if err != nil {
			return fmt.Errorf("these fields do not fit the schema: %w", err)
		}
	}
	for _, child := range nodes {
		xmltree.Append(n, child)
	}
	return nil
}

func (r reader) declared(nodes []*xmltree.Node, c *xsd.Child, v *value) ([]*xmltree.Node, error) {
	switch count := len(v.members); {
	case v.kind == null && c.Min == 0 && (!c.Nillable || c.Max > 1):
		return nodes, nil
	case c.Max == 1 && v.kind == array:
		return nil, errors.New("this is an array, but the element cannot repeat; give one value, without [ ]")
	case c.Max == 1:
	case v.kind != array:
		return nil, fmt.Errorf("this is %s, but the element can repeat; write an array, as in %q: [%s]", v.kind, v.name, sketch(v))
	case count < c.Min:
		return nil, fmt.Errorf("the array has %d items; expected at least %d", count, c.Min)
	case count > c.Max:
		return nil, fmt.Errorf("the array has %d items; expected at most %d", count, c.Max)
	}
	return r.each(nodes, c.Element, v)
}

// sketch shows a value briefly.
func sketch(v *value) string {
	const longestShown = 40
	switch {
	case v.kind == object:
		return "{…}"
	case v.kind == null || len(v.text) > longestShown:
		return "…"
	case v.kind == text:
		return string(appendString(nil, v.text))
	}
	return v.text
}

func (r reader) open(nodes []*xmltree.Node, t *xsd.Type, v *value) ([]*xmltree.Node, error) {
	outline := t.Outline()
	name, err := openName(v.name, outline.Wildcards...)
	if err != nil {
		return nil, err
	}
	w := outline.WildcardFor(name.Space)
	if w == nil {
		return nil, unknown(t, v)
	}
	e, declared := openElement(r.set, w, name)
	if !declared && w.Processing == xsd.Strict && v.field(typeField) == nil {
		return nil, fmt.Errorf("%w; the wildcard takes only elements that a schema declares", unknown(t, v))
	}
	nodes, err = r.each(nodes, e, v)
	return nodes, inField(v, err)
}

// each adds an element for a value, or for each item of an array.
func (r reader) each(nodes []*xmltree.Node, e *xsd.Element, v *value) ([]*xmltree.Node, error) {
	if v.kind != array {
		n, err := r.element(e, v)
		return append(nodes, n), err
	}
	nodes = slices.Grow(nodes, len(v.members))
	for i := range v.members {
		n, err := r.element(e, &v.members[i])
		if err != nil {
			return nil, within("["+strconv.Itoa(i)+"]", err)
		}
		nodes = append(nodes, n)
	}
	return nodes, nil
}
