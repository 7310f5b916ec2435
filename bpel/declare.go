package bpel

import (
	"maps"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
)

func (c *compiler) declaration(n *node, e *element, id model.ID, name string) model.Declaration {
	return model.Declaration{ID: id, Name: name, Pos: c.File.Pos(e), Scope: n.scope()}
}

func (c *compiler) reportTwice(e *element, code, what string, first model.Declaration) {
	c.Refuse(e, code, "%s %q is already declared in this scope, at line %d; rename or remove one", what, first.Name, first.Pos.Line)
}

// declareConversations declares all but the variables, which an onEvent needs before it can give its own a type.
func (c *compiler) declareConversations(n *node) {
	for _, e := range grouped(n.element, "partnerLink") {
		c.declarePartnerLink(n, e)
	}
	for _, e := range grouped(n.element, "messageExchange") {
		name := attr(e, "name")
		if first := n.exchanges[name]; first != nil && name != "" {
			c.reportTwice(e, "BR103", "message exchange", first.Declaration)
		} else if name != "" {
			n.exchanges[name] = &model.MessageExchange{Declaration: c.declaration(n, e, c.ids[e], name)}
		}
	}
	for _, e := range grouped(n.element, "correlationSet") {
		c.declareCorrelationSet(n, e)
	}
}

func (c *compiler) declareDefaultExchange(n *node) {
	n.exchanges[""] = &model.MessageExchange{Declaration: c.declaration(n, n.element, n.base.ID+1, "")}
}

func (c *compiler) declarePartnerLink(n *node, e *element) {
	p := &model.PartnerLink{Declaration: c.declaration(n, e, c.ids[e], attr(e, "name"))}
	t := definition(c, e, attr(e, "partnerLinkType"), wsdl.PartnerLinkTypeKind, in(c.process.Definitions.PartnerLinkTypes))
	p.MyRole = c.role(e, t, "myRole")
	p.PartnerRole = c.role(e, t, "partnerRole")
	p.MustInitialize = yes(e, "initializePartnerRole") && p.PartnerRole != nil
	roleless := p.MyRole == nil && p.PartnerRole == nil
	if roleless {
		c.roleless[p] = c.Findings.Report(c.File.Pos(e), finding.Tolerated, "SA00016", "partner link %q has no role; give it myRole, partnerRole or both", p.Name)
	}
	if p.PartnerRole == nil && attr(e, "initializePartnerRole") != "" {
		c.Tolerate(e, "SA00017", "partner link %q has no partnerRole to initialise; remove initializePartnerRole", p.Name)
	}
	if first := n.partnerLinks[p.Name]; first != nil && p.Name != "" {
		c.reportTwice(e, "SA00018", "partner link", first.Declaration)
		return
	}
	n.partnerLinks[p.Name] = p
	if !roleless {
		p.Scope.PartnerLinks = append(p.Scope.PartnerLinks, p)
		c.process.PartnerLinks = append(c.process.PartnerLinks, p)
	}
}

func (c *compiler) role(e *element, t *wsdl.PartnerLinkType, attribute string) *wsdl.PortType {
	name := attr(e, attribute)
	if name == "" {
		return nil
	}
	if t == nil || !c.sound(t.Flaw) {
		return model.UnknownRole
	}
	portType := t.Roles[name]
	if portType == nil {
		c.Refuse(e, "SA00010", "partner link type %s has no role %q; %s",
			written(e, t.Name), name, finding.Hint(name, slices.Collect(maps.Keys(t.Roles)), "add it to the type"))
	}
	if portType == nil || !c.sound(portType.Flaw) {
		return model.UnknownRole
	}
	return portType
}

func (c *compiler) declareCorrelationSet(n *node, e *element) {
	set := &model.CorrelationSet{Declaration: c.declaration(n, e, c.ids[e], attr(e, "name"))}
	for text := range strings.FieldsSeq(attr(e, "properties")) {
		p := c.property(e, text)
		if p == nil {
			continue
		}
		if p.Type == nil || (p.Flaw == nil && !p.Type.IsSimple()) {
			c.Tolerate(e, "SA00045", "correlation set %q needs properties of simple types; give %s one, at %s", set.Name, text, p.Pos)
		}
		set.Properties = append(set.Properties, p)
	}
	if first := n.correlationSets[set.Name]; first != nil && set.Name != "" {
		c.reportTwice(e, "SA00044", "correlation set", first.Declaration)
		return
	}
	n.correlationSets[set.Name] = set
	set.Scope.CorrelationSets = append(set.Scope.CorrelationSets, set)
}

// declareVariable adds a variable without a type to a scope.
func (c *compiler) declareVariable(n *node, e *element, id model.ID, name string) *model.Variable {
	v := &model.Variable{Declaration: c.declaration(n, e, id, name)}
	if strings.Contains(name, ".") {
		c.Tolerate(e, "SA00024", "the name of variable %q has a dot, which in an expression begins a part; rename it", name)
	}
	switch first := n.variables[name]; {
	case name == "":
	case first == nil:
		n.variables[name] = v
		v.Scope.Variables = append(v.Scope.Variables, v)
	case is(n.element.Parent, "forEach") && name == attr(n.element.Parent, "counterName"):
		c.Refuse(e, "SA00076", "%q is the counter of the forEach at line %d, which declares it; remove or rename this variable", name, first.Pos.Line)
	case first.ID < n.base.ID:
		c.Refuse(e, "SA00086", "variable %q is already declared by the onEvent, at line %d; remove or rename this one", name, first.Pos.Line)
	default:
		c.reportTwice(e, "SA00023", "variable", first.Declaration)
	}
	return v
}

// declareVariables goes one by one, so that an initialiser sees only the variables before its own.
func (c *compiler) declareVariables(n *node) {
	for _, e := range grouped(n.element, "variable") {
		if v := c.variable(n.parent, e, c.AnnotationOf(e).RefersTo); v != nil {
			n.variables[attr(e, "name")] = v
			continue
		}
		var init *model.From
		from := child(e, "from")
		if from != nil {
			init = new(c.from(n, from))
		}
		v := c.declareVariable(n, e, c.ids[e], attr(e, "name"))
		v.Init = init
		if countAttributes(e, "messageType", "type", "element") != 1 {
			c.Refuse(e, "SA00025", "variable %q needs exactly one of messageType, type and element", v.Name)
			continue
		}
		v.Message = c.messageType(e, "messageType")
		v.Element = c.schemaElement(e, "element")
		v.Type = definition(c, e, attr(e, "type"), wsdl.TypeKind, c.process.Schemas.Type)
		if init != nil {
			c.checkCopy(from, &model.Copy{From: *init, To: model.To{Location: model.Location{Variable: v}}})
		}
	}
}

func countAttributes(e *element, names ...string) (count int) {
	for _, name := range names {
		if attr(e, name) != "" {
			count++
		}
	}
	return count
}
