package bpel

import (
	"cmp"
	"encoding/xml"
	"regexp"
	"slices"

	"github.com/antchfx/xmlquery"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

func (c *compiler) assign(n *node, a *model.Assign) {
	a.Validate = yes(n.element, "validate")
	for _, e := range children(n.element, "copy") {
		from, to := child(e, "from"), child(e, "to")
		if from == nil || to == nil {
			continue
		}
		step := &model.Copy{
			Pos: c.File.Pos(e), From: c.from(n, from), To: c.to(n, to),
			KeepSrcElementName: yes(e, "keepSrcElementName"), IgnoreMissingFromData: yes(e, "ignoreMissingFromData"),
			IgnoreUninitializedFromVariable: yes(e, "ignoreUninitializedFromVariable"), InsertMissingToData: yes(e, "insertMissingToData"),
		}
		step.KeepsElements = c.Habits.SimplePartsKeepElements && wholePart(step.To)
		if c.Habits.DeclaresCopiedPrefixes {
			step.Prefixes = prefixesAt(cmp.Or(child(from, "literal"), from))
		}
		step.Edit = c.AnnotationOf(e).Edit
		if step.Edit == nil {
			c.checkCopy(e, step)
		} else {
			c.checkEdit(e, step)
		}
		a.Copies = append(a.Copies, step)
	}
	for _, e := range children(n.element, "extensionAssignOperation") {
		for operation := range xmltree.Elements(e) {
			if !is(operation, "documentation") {
				c.reportUnknownWork(operation, "assign operation")
			}
		}
	}
	if xmltree.FirstElement(n.element) == nil {
		c.Tolerate(n.element, "BR102", "%s needs a <copy>; add one or write <empty>", describe(n.element))
	}
}

func wholePart(to model.To) bool {
	if x := to.Expr; x != nil && x.XPath != nil && x.XPath.IsVariable() {
		return x.Refs[0].Part != nil
	}
	return to.Part != nil && to.Query == nil
}

func (c *compiler) from(n *node, e *element) (from model.From) {
	switch c.variant(e, fromVariants) {
	case "property", "header", "variable":
		from.Location = c.location(n, e, reads)
	case "partnerLink":
		from.PartnerLink = c.partnerLink(n, e)
		from.MyRole = attr(e, "endpointReference") == "myRole"
		switch p := from.PartnerLink; {
		case p == nil:
		case from.MyRole && p.MyRole == nil:
			c.Refuse(e, "SA00035", "partner link %q has no myRole to copy; add the role or copy partnerRole", p.Name)
		case attr(e, "endpointReference") == "partnerRole" && p.PartnerRole == nil:
			c.Refuse(e, "SA00036", "partner link %q has no partnerRole to copy; add the role or copy myRole", p.Name)
		}
	case "<literal>":
		from.Literal = c.literal(child(e, "literal"))
	case "an expression":
		from.Variable = c.wholeMessage(n, e, reads)
		if from.Variable == nil {
			from.Expr = c.expression(n, e)
		}
	}
	return from
}

func (c *compiler) to(n *node, e *element) (to model.To) {
	switch c.variant(e, toVariants) {
	case "property", "header", "variable":
		to.Location = c.location(n, e, writes)
	case "partnerLink":
		to.PartnerLink = c.partnerLink(n, e)
		if to.PartnerLink != nil && to.PartnerLink.PartnerRole == nil {
			c.Refuse(e, "SA00037", "partner link %q has no partnerRole, and only that can be assigned; add the role", to.PartnerLink.Name)
		}
	case "an expression":
		to.Variable = c.wholeMessage(n, e, writes)
		if to.Variable == nil {
			to.Expr = c.target(n, e)
		}
	}
	return to
}

var bareVariable = regexp.MustCompile(`^\s*\$([^\s./\[]+)\s*$`)

// wholeMessage reads <from>$m</from> and <to>$m</to> for a message variable, which XPath cannot hold but whose
// meaning is plain. It returns nil for any other expression.
func (c *compiler) wholeMessage(n *node, e *element, kind accessKind) *model.Variable {
	match := bareVariable.FindStringSubmatch(ownText(e))
	if match == nil {
		return nil
	}
	switch {
	case !isMessageVariable(n, match[1]):
		return nil
	case !c.Habits.MessagesAreElements:
		c.Tolerate(e, "BR102", "an expression cannot stand for a whole message; write <%s variable=%q/>", e.Data, match[1])
	case !copiesWholeMessage(n, e.Parent):
		return nil // The message is copied as an element.
	}
	return c.access(n, e, match[1], kind)
}

func isMessageVariable(n *node, name string) bool {
	v := lookup(n, variablesOf, name)
	return v != nil && v.Message != nil
}

// copiesWholeMessage tells whether both sides of a copy, or a variable and its initial value, are whole messages.
func copiesWholeMessage(n *node, holder *element) bool {
	if !is(holder, "copy") {
		return attr(holder, "messageType") != ""
	}
	return namesWholeMessage(n, child(holder, "from")) && namesWholeMessage(n, child(holder, "to"))
}

// namesWholeMessage tells whether one side of a copy is a message variable and no place in it.
func namesWholeMessage(n *node, side *element) bool {
	if match := bareVariable.FindStringSubmatch(ownText(side)); match != nil {
		return isMessageVariable(n, match[1])
	}
	isWhole := countAttributes(side, "part", "header", "property") == 0 && child(side, "query") == nil
	return isWhole && isMessageVariable(n, attr(side, "variable"))
}

// target compiles the expression of a to.
func (c *compiler) target(n *node, e *element) *model.Expr {
	x := c.compileExpr(n, e, ownText(e), asTarget)
	if x.XPath == nil {
		return x
	}
	slot, ok := x.XPath.LeadingVariable()
	if !ok {
		c.Tolerate(e, "SA00033", "the target %q raises selectionFailure; it must begin with the variable to write to, as in $variable.part/path", x.Text)
		return x
	}
	if v := x.Refs[slot].Variable; v != nil {
		n.accesses = append(n.accesses, access{variable: v, element: e, kind: writes, indexes: mentioned(x)})
	}
	return x
}

func (c *compiler) location(n *node, e *element, kind accessKind) model.Location {
	l := model.Location{Variable: c.variable(n, e, attr(e, "variable"))}
	if part := attr(e, "part"); part != "" {
		l.Part = c.partOf(e, l.Variable, part)
	}
	header := attr(e, "header")
	if header != "" {
		l.Part, l.Header = c.header(e, l.Variable, header)
	}
	l.Alias = c.aliasOf(e, l.Variable, c.property(e, attr(e, "property")))
	if query := child(e, "query"); query != nil {
		text := ownText(query)
		if l.Header == nil {
			l.Part, text = c.standardQuery(text, l.Variable, l.Part)
		}
		l.Query = c.compileExpr(n, query, text, asQuery)
		isMessage := hasType(l.Variable) && l.Variable.Message != nil
		if isMessage && attr(e, "part") == "" && header == "" && !c.Habits.MessagesAreElements {
			c.Refuse(e, "SA00032", "a query works on one part of message variable %q; add part, one of %s", l.Variable.Name, finding.Quoted(l.Variable.Message.PartNames()))
			return model.Location{}
		}
	}
	if l.Variable != nil {
		n.accesses = append(n.accesses, access{variable: l.Variable, element: e, kind: kind, indexes: mentioned(l.Query)})
	}
	unknownPart := l.Part == nil && attr(e, "part") != ""
	unknownProperty := l.Alias == nil && attr(e, "property") != ""
	if unknownPart || unknownProperty {
		return model.Location{} // What is left would look like the whole variable.
	}
	if l.Alias != nil && l.Alias.Message != nil && l.Alias.Part == nil {
		return placeOfProperty(l.Variable, l.Alias)
	}
	return l
}

// placeOfProperty spells out where an alias that names no part finds its property: in a header, or in the whole message.
func placeOfProperty(v *model.Variable, alias *wsdl.Alias) model.Location {
	l := model.Location{Variable: v, Header: alias.Header}
	if alias.Query != nil {
		l.Query = &model.Expr{Text: "property " + alias.Property.Name.Local, XPath: alias.Query}
	}
	return l
}

// standardQuery returns the part and the query that select, by the standard, what a query means in the process's dialect.
func (c *compiler) standardQuery(text string, v *model.Variable, part *wsdl.Part) (*wsdl.Part, string) {
	if c.Habits.MessagesAreElements && hasType(v) && v.Message != nil {
		if named, within := v.Message.Narrow(text, part); named != nil {
			return named, within
		}
	}
	return part, c.queryText(text, v, part)
}

// queryText reads a leading slash as the process's dialect does.
func (c *compiler) queryText(text string, v *model.Variable, part *wsdl.Part) string {
	slash := c.Habits.LeadingSlash
	switch {
	case !hasType(v):
		return text
	case slash == wsdl.SlashIsValue && c.Edition == dialect.FirstEdition: // It has rewritten each <query>, and means no other.
		return text
	case part != nil:
		return slash.Rewrite(text, part.Root().Local)
	case v.Element != nil:
		return slash.Rewrite(text, v.Element.Name.Local)
	case v.Type != nil:
		return slash.Rewrite(text, v.Name)
	}
	return slash.Rewrite(text, wsdl.MessageElement.Local)
}

// header resolves ODE's header="name" to a part of the variable's message, or else to a header that travels beside it.
func (c *compiler) header(e *element, v *model.Variable, name string) (*wsdl.Part, *wsdl.Header) {
	h := &wsdl.Header{Name: xml.Name{Local: name}}
	switch {
	case !hasType(v):
	case v.Message == nil:
		c.Refuse(e, "SA00034", "variable %q has %s and so no headers; name a message variable", v.Name, typeText(e, v))
	case v.Message.Part(name) != nil:
		return v.Message.Part(name), nil
	case !xsd.IsNCName(name):
		c.Refuse(e, "BR103", "header %q must be the name of a part, or of an element without its prefix", name)
	default:
		h = c.process.Definitions.Header(name)
		c.useHeader(h)
	}
	return nil, h
}

// useHeader asks that incoming messages keep a header.
func (c *compiler) useHeader(h *wsdl.Header) {
	if !slices.Contains(c.process.Headers, h.Name) {
		c.process.Headers = append(c.process.Headers, h.Name)
	}
}

func (c *compiler) literal(e *element) *xmltree.Node {
	elements, text := slices.Collect(xmltree.Elements(e)), ownText(e)
	if len(elements) == 0 {
		return &xmltree.Node{Type: xmlquery.TextNode, Data: text}
	}
	if len(elements) > 1 || !xmltree.IsSpace(text) {
		c.Refuse(e, "SA00038", "a <literal> holds one element or only text; put one element around its content")
	}
	return xmltree.Copy(elements[0])
}
