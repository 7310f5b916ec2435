package bpel

import (
	"maps"
	"slices"

	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
)

// table picks the declarations of one kind from a node.
type table[T any] func(*node) map[string]*T

func variablesOf(n *node) map[string]*model.Variable             { return n.variables }
func partnerLinksOf(n *node) map[string]*model.PartnerLink       { return n.partnerLinks }
func correlationSetsOf(n *node) map[string]*model.CorrelationSet { return n.correlationSets }
func exchangesOf(n *node) map[string]*model.MessageExchange      { return n.exchanges }
func linksOf(n *node) map[string]*link                           { return n.links }

// lookup returns the nearest declaration of a name, or nil.
func lookup[T any](n *node, of table[T], name string) *T {
	for at := range n.selfAndAncestors() {
		if found := of(at)[name]; found != nil {
			return found
		}
		if at.outside != nil && name != "" { // The default message exchange is the caller's.
			return lookup(at.outside, of, name)
		}
	}
	return nil
}

// visible returns the names that lookup finds, in order.
func visible[T any](n *node, of table[T]) (names []string) {
	for at := range n.selfAndAncestors() {
		names = slices.AppendSeq(names, maps.Keys(of(at)))
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

// share records a use in each isolated scope that lies between it and the declaration.
func share(n *node, d *model.Declaration) {
	for at := range n.selfAndAncestors() {
		s := at.scope()
		if s == d.Scope {
			return
		}
		if at.isolated() && !slices.Contains(s.Shared, d) {
			s.Shared = append(s.Shared, d)
		}
	}
}

// variable resolves a name that is written on e. It returns nil if the name is empty, or after a report.
func (c *compiler) variable(n *node, e *element, name string) *model.Variable {
	if name == "" {
		return nil
	}
	v := lookup(n, variablesOf, name)
	if v == nil {
		c.reportUnknownVariable(n, e, name)
		return nil
	}
	share(n, &v.Declaration)
	return v
}

// access is variable for a use that the race checks should know of.
func (c *compiler) access(n *node, e *element, name string, kind accessKind) *model.Variable {
	v := c.variable(n, e, name)
	if v != nil {
		n.accesses = append(n.accesses, access{variable: v, element: e, kind: kind})
	}
	return v
}

func (c *compiler) reportUnknownVariable(n *node, e *element, name string) {
	for _, event := range selectAll(c.File.Root, "descendant::bpel:onEvent") {
		takesPart := func(part *element) bool { return attr(part, "toVariable") == name }
		if attr(event, "variable") == name || slices.ContainsFunc(grouped(event, "fromPart"), takesPart) {
			c.Refuse(e, "SA00095", "variable %q belongs to the onEvent at line %d and is not visible here; have the handler copy it to a variable of an outer scope",
				name, event.LineNumber)
			return
		}
	}
	for _, declaration := range selectAll(c.File.Root, "descendant::bpel:variables/bpel:variable") {
		if attr(declaration, "name") == name {
			c.Refuse(e, "BR103", "variable %q, declared at line %d, is not visible here; declare it in a scope around this place, and before any initialiser that reads it",
				name, declaration.LineNumber)
			return
		}
	}
	c.Refuse(e, "BR103", "variable %q is not declared; %s", name, finding.Hint(name, visible(n, variablesOf), "declare it in <variables>"))
}

// hasType is false for a variable that is unknown, or whose type is, so that nothing more is said about it.
func hasType(v *model.Variable) bool {
	return v != nil && (v.Message != nil || v.Element != nil || v.Type != nil)
}

// typeText returns a variable's type as the attribute that declares it.
func typeText(e *element, v *model.Variable) string {
	switch {
	case v.Message != nil:
		return `messageType="` + written(e, v.Message.Name) + `"`
	case v.Element != nil:
		return `element="` + written(e, v.Element.Name) + `"`
	}
	return `type="` + written(e, v.Type.Name) + `"`
}

// partOf resolves the part of a variable.
func (c *compiler) partOf(e *element, v *model.Variable, name string) *wsdl.Part {
	if !hasType(v) {
		return nil
	}
	if v.Message == nil {
		c.Refuse(e, "SA00034", "variable %q has %s and so no parts; leave out the part %q", v.Name, typeText(e, v), name)
		return nil
	}
	return c.part(e, v.Message, name, "BR103")
}

func (c *compiler) part(e *element, m *wsdl.Message, name, code string) *wsdl.Part {
	part := m.Part(name)
	if part == nil && name != "" {
		c.Refuse(e, code, "message %s has no part %q; %s", written(e, m.Name), name, finding.Hint(name, m.PartNames(), "add it to the message"))
	}
	return part
}

// partnerLink resolves the attribute of that name.
func (c *compiler) partnerLink(n *node, e *element) *model.PartnerLink {
	name := attr(e, "partnerLink")
	if name == "" {
		return nil
	}
	p := lookup(n, partnerLinksOf, name)
	if p == nil {
		c.Refuse(e, "SA00010", "partner link %q is not declared; %s", name, finding.Hint(name, visible(n, partnerLinksOf), "declare it in <partnerLinks>"))
		if is(e, "onEvent") {
			c.Refuse(e, "SA00084", "neither the scope of this onEvent nor one around it declares the partner link %q", name)
		}
		return nil
	}
	if d := c.roleless[p]; d != nil {
		d.Weight = finding.Refused // The mistake was harmless only while the declaration was unused.
		return nil
	}
	share(n, &p.Declaration)
	return p
}

// aliasOf finds a property in the type of a variable.
func (c *compiler) aliasOf(e *element, v *model.Variable, p *wsdl.Property) *wsdl.Alias {
	if p == nil || !hasType(v) {
		return nil
	}
	a := findAlias(p, v)
	if a == nil {
		c.reportNoAlias(e, v, p)
		return nil
	}
	c.sound(a.Flaw)
	if a.Header != nil {
		c.useHeader(a.Header)
	}
	return a
}

func (c *compiler) reportNoAlias(e *element, v *model.Variable, p *wsdl.Property) {
	subject := typeText(e, v)
	if v.Message != nil {
		subject += ` part="…"`
	}
	c.Refuse(e, "SA00021", "no imported WSDL says where the property %s is in this value; add <vprop:propertyAlias propertyName=%q %s/>",
		written(e, p.Name), written(e, p.Name), subject)
}

func findAlias(p *wsdl.Property, v *model.Variable) *wsdl.Alias {
	for _, a := range p.Aliases {
		sameMessage := v.Message != nil && a.Message == v.Message
		sameElement := v.Element != nil && a.Element == v.Element
		sameType := v.Type != nil && a.Type == v.Type
		if sameMessage || sameElement || sameType {
			return a
		}
	}
	// An element can stand for a message of which it is the only part, so its alias serves that message too.
	if element := soleElement(v.Message); element != nil {
		if a := findAlias(p, &model.Variable{Element: element}); a != nil {
			return &wsdl.Alias{Property: p, Pos: a.Pos, Message: v.Message, Part: v.Message.Parts[0], Query: a.Query, Flaw: a.Flaw}
		}
	}
	return p.HeaderAliasFor(v.Message)
}
