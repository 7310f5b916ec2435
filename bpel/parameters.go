package bpel

import (
	"cmp"
	"slices"

	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

// With model.Habits.PartsAreParameters, the fromParts and toParts of an activity are a list of parameters. A parameter is a
// part, or a child of the wrapper element that is a message's only part.

// parameters is payload for such a list.
func (c *compiler) parameters(n *node, e *element, p *model.Payload, f form) {
	tag, attribute, kind := "fromPart", "toVariable", writes
	if f.outgoing {
		tag, attribute, kind = "toPart", "fromVariable", sends
	}
	list := grouped(e, tag)
	for _, item := range list {
		v := c.access(n, item, attr(item, attribute), kind)
		if hasType(v) && v.Message != nil {
			c.Refuse(item, "SA00043", "variable %q holds a whole message, which does not fit one parameter; use a variable of the parameter's type", v.Name)
		}
		c.addParameter(item, p, v)
	}
	if p.Message == nil || len(p.Parts) < len(list) {
		return
	}
	isWholePart := func(given model.PartVariable) bool { return given.Parameter == nil }
	p.IsWrapped = wrapperOf(p.Message) != nil && !slices.ContainsFunc(p.Parts, isWholePart)
	if p.IsWrapped {
		outline := wrapperOf(p.Message).Outline()
		slices.SortStableFunc(p.Parts, func(a, b model.PartVariable) int {
			return cmp.Compare(outline.Index(a.Parameter.Name), outline.Index(b.Parameter.Name))
		})
	}
	if missing := missingParameters(p); f.outgoing && missing != nil {
		c.Refuse(e, "SA00050", "%s sends message %s without %s; give each a variable", describe(e), written(e, p.Message.Name), finding.Quoted(missing))
	}
}

// declareEventParameters declares a variable for each parameter of an onEvent.
func (c *compiler) declareEventParameters(n *node, e *element, p *model.Payload) {
	for _, item := range grouped(e, "fromPart") {
		v := c.declareVariable(n, item, c.ids[item], attr(item, "toVariable"))
		if !c.addParameter(item, p, v) {
			continue
		}
		added := p.Parts[len(p.Parts)-1]
		if added.Parameter == nil {
			v.Element = added.Part.Element
			v.Type = added.Part.Type
		} else {
			v.Type = childOfWrapper(p.Message, added.Parameter.Name.Local).Type
		}
	}
}

// wrapperOf returns the type of the element that may wrap the parameters of a message, or nil.
func wrapperOf(m *wsdl.Message) *xsd.Type {
	if element := soleElement(m); element != nil && element.Type != nil && !element.Type.IsSimple() {
		return element.Type
	}
	return nil
}

func childrenOfWrapper(m *wsdl.Message) []xsd.Child {
	if wrapper := wrapperOf(m); wrapper != nil {
		return wrapper.Outline().Children
	}
	return nil
}

// childOfWrapper returns the child of a local name, or nil.
func childOfWrapper(m *wsdl.Message, name string) *xsd.Child {
	for _, child := range childrenOfWrapper(m) {
		if child.Name.Local == name {
			return &child
		}
	}
	return nil
}

// addParameter resolves one item of a list, and tells whether it could.
func (c *compiler) addParameter(item *element, p *model.Payload, v *model.Variable) bool {
	m, name := p.Message, attr(item, "part")
	if m == nil || name == "" {
		return false
	}
	part, child := partNamed(m, name), childOfWrapper(m, name)
	if holdsSoleElement(v, m) && (child == nil || child.Type != soleElement(m).Type) {
		part, child = m.Parts[0], nil
	}
	added := model.PartVariable{Part: part, Variable: v}
	switch {
	case child != nil && child.Max != 1:
		c.Refuse(item, "BR153", "parameter %q may repeat, and a variable holds only one; use a variable of the whole message", name)
		return false
	case child != nil:
		added.Part = m.Parts[0]
		added.Parameter = &model.Parameter{Name: child.Name, Nillable: child.Nillable, Optional: child.Min == 0}
	case part == nil:
		c.Refuse(item, "BR153", "message %s has no parameter %q; %s", written(item, m.Name), name, finding.Hint(name, parameterNames(m), "add it to the interface"))
		return false
	}
	if slices.ContainsFunc(p.Parts, func(earlier model.PartVariable) bool { return overlap(earlier, added) }) {
		c.Refuse(item, "BR153", "an earlier parameter of this list already stands for %q; remove one of the two", name)
		return false
	}
	p.Parts = append(p.Parts, added)
	return true
}

func overlap(a, b model.PartVariable) bool {
	return a.Part == b.Part && (a.Parameter == nil || b.Parameter == nil || a.Parameter.Name == b.Parameter.Name)
}

// partNamed finds a part by its own name or that of its element, or returns nil.
func partNamed(m *wsdl.Message, name string) *wsdl.Part {
	if i := slices.IndexFunc(m.Parts, func(part *wsdl.Part) bool { return part.Root().Local == name }); i >= 0 {
		return cmp.Or(m.Part(name), m.Parts[i])
	}
	return m.Part(name)
}

// holdsSoleElement tells whether a variable is declared as the only part of a message is, which is usual for a fault.
func holdsSoleElement(v *model.Variable, m *wsdl.Message) bool {
	element := soleElement(m)
	return element != nil && hasType(v) && (v.Element == element || v.Type == element.Type)
}

func parameterNames(m *wsdl.Message) (names []string) {
	for _, child := range childrenOfWrapper(m) {
		names = append(names, child.Name.Local)
	}
	if names == nil {
		return m.PartNames()
	}
	return names
}

// missingParameters names what a message needs, and a list does not give.
func missingParameters(p *model.Payload) (missing []string) {
	if !p.IsWrapped {
		for _, part := range p.Message.Parts {
			if !slices.ContainsFunc(p.Parts, func(given model.PartVariable) bool { return given.Part == part }) {
				missing = append(missing, part.Name)
			}
		}
		return missing
	}
	for _, child := range childrenOfWrapper(p.Message) {
		isGiven := slices.ContainsFunc(p.Parts, func(given model.PartVariable) bool { return given.Parameter.Name == child.Name })
		if child.Min > 0 && !isGiven {
			missing = append(missing, child.Name.Local)
		}
	}
	return missing
}
