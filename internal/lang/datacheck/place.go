package datacheck

import (
	"encoding/xml"
	"slices"

	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

// place is what the schemas tell of the nodes that a path selects. A nil place stands for anything.
type place struct {
	declaration
	kind   kind
	typ    *xsd.Type
	parent *place // nil if it is not known
	top    *place // the element that holds the whole value, or nil if that is not known
	// holderName is that of the part or variable. The element that holds a value of a type has it too.
	holderName string

	isOptional bool
	// isFiltered means that a predicate has chosen among the nodes, perhaps by their values.
	isFiltered bool
}

// declaration has one field or none.
type declaration struct {
	element   *xsd.Element
	attribute *xsd.Attribute
}

type kind uint8

const (
	elementKind kind = iota
	attributeKind
	textKind
	documentKind
	simpleKind // It is a variable or part of a simple type, which XPath sees as a value.
)

// holder returns the place of a whole value. The name is empty if it is not known.
func holder(name string, element *xsd.Element, t *xsd.Type) *place {
	p := &place{declaration: declaration{element: element}, typ: t, holderName: name}
	switch {
	case element != nil:
		p.typ = element.Type
	case t == nil:
		return nil
	case t.IsSimple():
		p.kind = simpleKind
	}
	p.top = p
	return p
}

func holderOf(v *model.Variable, part *wsdl.Part) *place {
	switch {
	case part != nil:
		return holder(part.Name, part.Element, part.Type)
	case v != nil:
		return holder(v.Name, v.Element, v.Type)
	}
	return nil
}

// content is the elements or the attributes that there can be at some place.
type content struct {
	places    []*place
	wildcards []*xsd.Wildcard
	isUnknown bool
}

func (in *content) add(t *xsd.Type, direction xpath.Direction) {
	in.isUnknown = in.isUnknown || isOpaque(t)
	if direction == xpath.ToAttribute {
		for _, a := range t.Attributes {
			in.places = append(in.places, &place{declaration: declaration{attribute: a}, kind: attributeKind, typ: a.Type, isOptional: !a.Required})
		}
		if t.AnyAttribute != nil {
			in.wildcards = append(in.wildcards, t.AnyAttribute)
		}
		return
	}
	for _, child := range t.Outline().Children {
		in.places = append(in.places, childPlace(child))
	}
	in.wildcards = append(in.wildcards, t.Outline().Wildcards...)
}

func childPlace(child xsd.Child) *place {
	return &place{declaration: declaration{element: child.Element}, typ: child.Type, isOptional: child.Min == 0}
}

// isOpaque tells whether a type says less than it seems to. An array of SOAP encoding does not declare its items.
func isOpaque(t *xsd.Type) bool {
	return t == xsd.Builtin("anyType") || t == xsd.Builtin("anySimpleType") ||
		slices.ContainsFunc(t.Attributes, func(a *xsd.Attribute) bool { return a.Name.Local == "arrayType" })
}

func (d declaration) name() xml.Name {
	switch {
	case d.element != nil:
		return d.element.Name
	case d.attribute != nil:
		return d.attribute.Name
	}
	return xml.Name{}
}

// typesAt returns those that an element may have: by its declaration, by substitution, by xsi:type and by a copy.
func (c *checker) typesAt(p *place) (types []*xsd.Type) {
	seen := map[*xsd.Type]bool{}
	add := func(more ...*xsd.Type) {
		for _, t := range more {
			if !seen[t] {
				seen[t] = true
				types = append(types, t)
			}
		}
	}
	add(p.typ)
	if p.element != nil {
		for _, member := range p.element.Members() {
			add(member.Type)
		}
	}
	isDerived := map[*xsd.Type]bool{} // What derives from such a type has been added with it.
	for i := 0; i < len(types); i++ {
		if !isDerived[types[i]] {
			for _, t := range c.derivedFrom(types[i]) {
				isDerived[t] = true
				add(t)
			}
		}
		add(c.copiedInto[types[i]]...)
	}
	return types
}

func (c *checker) derivedFrom(t *xsd.Type) []*xsd.Type {
	if t.Name.Local == "" || isOpaque(t) {
		return nil
	}
	derived, isKnown := c.derived[t]
	if !isKnown {
		derived = slices.DeleteFunc(c.process.Schemas.Concrete(t), (*xsd.Type).IsSimple)
		c.derived[t] = derived
	}
	return derived
}

// view is all that decides what lies in a direction from an element.
type view struct {
	typ       *xsd.Type
	head      *xsd.Element // nil unless others may substitute for the element
	direction xpath.Direction
}

// contentAt returns what lies in a direction from an element.
func (c *checker) contentAt(p *place, direction xpath.Direction) *content {
	key := view{typ: p.typ, direction: direction}
	if p.element != nil && p.element.Members() != nil {
		key.head = p.element
	}
	if in := c.contents[key]; in != nil {
		return in
	}
	in := &content{}
	if direction == xpath.ToDescendant {
		in = c.descendantsOf(p)
	} else {
		for _, t := range c.typesAt(p) {
			in.add(t, direction)
		}
	}
	c.contents[key] = in
	return in
}

// maxDescendants bounds the work on a step with two slashes.
const maxDescendants = 2000

func (c *checker) descendantsOf(p *place) *content {
	in := &content{}
	seen := map[*xsd.Type]bool{}
	addBelow := func(p *place) {
		for _, t := range c.typesAt(p) {
			if !seen[t] {
				seen[t] = true
				in.add(t, xpath.ToChild)
			}
		}
	}
	addBelow(p)
	for i := 0; i < len(in.places) && !in.isUnknown; i++ {
		addBelow(in.places[i])
		in.isUnknown = in.isUnknown || in.wildcards != nil || len(in.places) > maxDescendants
	}
	in.isUnknown = in.isUnknown || in.wildcards != nil
	return in
}

// lookUp follows a step that has a name from an element. If nothing can match, it returns what is there instead.
func (c *checker) lookUp(from *place, step xpath.Step) (found *place, instead *content) {
	outline := from.typ.Outline()
	if i := outline.Index(step.Name); i >= 0 && step.Direction == xpath.ToChild && !step.AnyNamespace {
		found = childPlace(outline.Children[i])
		found.parent, found.top = from, from.top
		return found, nil
	}
	in := c.contentAt(from, step.Direction)
	for _, candidate := range in.places {
		switch {
		case !step.Matches(candidate.name()):
		case found == nil:
			found = new(*candidate)
		case found.typ != candidate.typ:
			return nil, nil
		}
	}
	admits := func(w *xsd.Wildcard) bool { return step.AnyNamespace || w.Admits(step.Name.Space) }
	switch {
	case in.isUnknown:
		return nil, nil
	case found != nil:
		found.top = from.top
		if step.Direction != xpath.ToDescendant {
			found.parent = from
		}
		return found, nil
	case slices.ContainsFunc(in.wildcards, admits), step.Name.Space == xmltree.XSINamespace, step.Name.Space == xmltree.XMLNamespace:
		return nil, nil
	}
	return nil, in
}
