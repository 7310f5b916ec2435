package wsdl

import (
	"encoding/xml"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// XPath1 is the URI by which WS-BPEL 2.0 names XPath 1.0.
const XPath1 = "urn:oasis:names:tc:wsbpel:2.0:sublang:xpath1.0"

// XPath2 is the URI by which Apache ODE names XPath 2.0.
const XPath2 = "urn:oasis:names:tc:wsbpel:2.0:sublang:xpath2.0"

// IsXPath tells whether the URI of an expression or query language names XPath 1.0 or 2.0.
func IsXPath(language string) bool {
	return language == XPath2 || language == XPath1 || language == "http://www.w3.org/TR/1999/REC-xpath-19991116"
}

// formerNamespaces gives, for those in which drafts and older tools have WS-BPEL's WSDL elements, the one of 2.0.
var formerNamespaces = map[string]string{
	"http://schemas.xmlsoap.org/ws/2004/03/partner-link/": partnerLinkNamespace,
	"http://schemas.xmlsoap.org/ws/2003/05/partner-link/": partnerLinkNamespace,
	DraftNamespace:  propertyNamespace,
	BPEL11Namespace: propertyNamespace,
	"http://docs.oasis-open.org/wsbpel/2.0/process/executable": propertyNamespace,
}

// foreign reports one of WS-BPEL's WSDL elements that stands in a namespace where its meaning is not known.
func (r *resolver) foreign(e *xmltree.Node, namespace string) *Problem {
	if e.NamespaceURI == namespace || formerNamespaces[e.NamespaceURI] == namespace {
		return nil
	}
	return r.report(r.file.Pos(e), "BR106", "<%s> is in the namespace %q; WS-BPEL 2.0 has it in %q", xmltree.Tag(e), e.NamespaceURI, namespace)
}

func (r *resolver) partnerLinkType(e *xmltree.Node) {
	t := &PartnerLinkType{Name: r.name(e), Pos: r.file.Pos(e), Roles: map[string]*PortType{}}
	if !r.define(PartnerLinkTypeKind, e, &t.Flaw) {
		return
	}
	r.PartnerLinkTypes[t.Name] = t
	t.Flaw = r.foreign(e, partnerLinkNamespace)
	for _, role := range r.all(e, "*[local-name() = 'role']") {
		var flaw *Problem
		holder, attribute := role, "portType"
		if inner := r.first(role, "*[local-name() = 'portType']"); inner != nil {
			holder, attribute = inner, "name"
		}
		portType, name := refer(r, holder, attribute, PortTypeKind, in(r.PortTypes), &flaw)
		if portType == nil {
			portType = &PortType{Name: name, Flaw: flaw}
		}
		t.Roles[attr(role, "name")] = portType
	}
}

func (r *resolver) property(e *xmltree.Node) {
	p := &Property{Name: r.name(e), Pos: r.file.Pos(e)}
	if !r.define(PropertyKind, e, &p.Flaw) {
		return
	}
	r.Properties[p.Name] = p
	p.Flaw = r.foreign(e, propertyNamespace)
	switch element, typ := attr(e, "element") != "", attr(e, "type") != ""; {
	case element == typ:
		note(&p.Flaw, r.report(p.Pos, "SA00019", "property %q needs either type or element, and not both", p.Name.Local))
	case element:
		p.Element = r.elementOf(e, &p.Flaw)
		p.Type = p.Element.Type
	default:
		p.Type = r.typeOf(e, &p.Flaw)
	}
}

func (r *resolver) alias(e *xmltree.Node) {
	a := &Alias{Pos: r.file.Pos(e), Flaw: r.foreign(e, propertyNamespace)}
	a.Property, _ = refer(r, e, "propertyName", PropertyKind, in(r.Properties), &a.Flaw)
	if r.readAliasOfAnyMessage(e, a) {
		return
	}
	subject := r.aliasSubject(e, a)
	if q := r.first(e, "*[local-name() = 'query']"); q != nil {
		a.Query = r.aliasQuery(q, xmltree.Text(q), a)
	} else if text := attr(e, "query"); text != "" {
		a.Query = r.aliasQuery(e, text, a)
	}
	if a.Property == nil {
		return
	}
	for _, first := range a.Property.Aliases {
		if subject != "" && sameSubject(first, a) {
			p := r.report(a.Pos, "SA00022", "property %q already has an alias for %s, at %s; remove one of the two", a.Property.Name.Local, subject, first.Pos)
			if outline(r.aliases[first]) != outline(e) {
				note(&first.Flaw, p)
			}
			return
		}
	}
	r.aliases[a] = e
	a.Property.Aliases = append(a.Property.Aliases, a)
}

// readAliasOfAnyMessage tells whether an alias is one that Collection.HeaderOfAlias knows, and then adds it.
func (r *resolver) readAliasOfAnyMessage(e *xmltree.Node, a *Alias) bool {
	if r.HeaderOfAlias == nil || a.Property == nil {
		return false
	}
	place, isKnown := r.HeaderOfAlias(e)
	if !isKnown {
		return false
	}
	a.Header = &Header{Name: place.Header}
	if element := r.schemas.Element(place.Header); element != nil {
		a.Header.Part = &Part{Name: place.Header.Local, Element: element}
	}
	if place.Query != "" {
		a.Query = r.aliasQuery(place.Written, place.Query, a)
	}
	r.aliases[a] = e
	a.Property.Aliases = append(a.Property.Aliases, a)
	return true
}

// sameSubject goes by names, since what is undefined has a stand-in for each mention.
func sameSubject(a, b *Alias) bool {
	switch {
	case a.Message != nil && b.Message != nil:
		return a.Message.Name == b.Message.Name
	case a.Element != nil && b.Element != nil:
		return a.Element.Name == b.Element.Name
	}
	return a.Type != nil && a.Type == b.Type
}

// aliasSubject fills in where an alias applies, and returns that in words, or "" if it is not clear.
func (r *resolver) aliasSubject(e *xmltree.Node, a *Alias) string {
	message := attr(e, "messageType")
	part := attr(e, "part")
	element := attr(e, "element")
	typ := attr(e, "type")
	if message != "" && part != "" && typ != "" && element == "" {
		r.report(a.Pos, "SA00020", "the alias of property %s has messageType and part, which count; remove type", attr(e, "propertyName"))
		typ = ""
	}
	subjects, subject := 0, ""
	isPlaced := part == ""
	if message != "" {
		a.Message = r.messageOf(e, "messageType")
		note(&a.Flaw, a.Message.Flaw)
		subjects = subjects + 1
		subject = "message " + message
		a.Part = a.Message.Part(part)
		if a.Part == nil && part != "" && a.Flaw == nil {
			a.Flaw = r.report(a.Pos, "BR106", "message %s has no part %q; its parts are %q", message, part, a.Message.PartNames())
		}
		isPlaced = part != "" || r.placeWithoutPart(e, a)
	}
	if element != "" {
		a.Element = r.elementOf(e, &a.Flaw)
		subjects = subjects + 1
		subject = "element " + element
	}
	if typ != "" {
		a.Type = r.typeOf(e, &a.Flaw)
		subjects = subjects + 1
		subject = "type " + typ
	}
	if subjects != 1 || !isPlaced {
		note(&a.Flaw, r.report(a.Pos, "SA00020", "the alias of property %s needs messageType with part, or type alone, or element alone", attr(e, "propertyName")))
		return ""
	}
	return subject
}

// placeWithoutPart reads the alias of a message that names no part, and tells whether it says where the property is.
func (r *resolver) placeWithoutPart(e *xmltree.Node, a *Alias) bool {
	if header := attr(e, "header"); header != "" && r.AliasesNameHeaders {
		a.Part = a.Message.Part(header)
		if a.Part == nil {
			a.Header = r.Header(header)
		}
		return true
	}
	hasQuery := attr(e, "query") != "" || r.first(e, "*[local-name() = 'query']") != nil
	return r.AliasesSeeMessages && hasQuery
}

// standardQuery returns the query that means the same as an alias's by the standard, and may set the alias's Part for it.
func (r *resolver) standardQuery(text string, a *Alias) string {
	if r.AliasesSeeMessages && a.Message != nil && a.Header == nil {
		if part, within := a.Message.Narrow(text, a.Part); part != nil {
			a.Part = part
			return within
		}
	}
	return r.LeadingSlash.Rewrite(text, a.holder())
}

var errNotInAlias = errors.New("an alias sees only the value it is applied to")

func (r *resolver) aliasQuery(e *xmltree.Node, text string, a *Alias) *xpath.Expr {
	pos, flaw := r.file.Pos(e), &a.Flaw
	if language := attr(e, "queryLanguage"); language != "" && !IsXPath(language) {
		note(flaw, r.report(pos, "SA00004", "the query language %q is not supported; write the query in XPath 1.0", language))
		return nil
	}
	if r.EmptyQueryIsValue && xmltree.IsSpace(text) {
		return nil
	}
	text = r.standardQuery(xmltree.TrimSpace(text), a)
	a.QuerySource = querySource(e, text)
	q, err := xpath.Compile(text, xpath.Static{
		Version2:     attr(e, "queryLanguage") == XPath2,
		AnyNamespace: r.StepsMatchAnyNamespace,
		Uncorrected:  r.UncorrectedXPath,
		Namespace:    func(prefix string) (string, bool) { return xmltree.LookupPrefix(e, prefix) },
		Variable: func(name xml.Name) (int, error) {
			return 0, fmt.Errorf("remove $%s: %w", name.Local, errNotInAlias)
		},
		Function: func(name xml.Name, _ []xpath.Argument) (int, error) {
			return 0, fmt.Errorf("remove %s(), which XPath 1.0 does not have: %w", name.Local, errNotInAlias)
		},
	})
	if err != nil {
		rule := "BR106"
		if errors.Is(err, errNotInAlias) {
			rule = "SA00029"
		}
		note(flaw, r.report(pos, rule, "query %q: %v", text, err))
	}
	return q
}

// PartNames returns the names of the parts, in order.
func (m *Message) PartNames() []string {
	names := make([]string, len(m.Parts))
	for i, p := range m.Parts {
		names[i] = p.Name
	}
	return names
}

// querySource returns Alias.QuerySource for a query that is written in an element.
func querySource(e *xmltree.Node, text string) string {
	source := []string{text, attr(e, "queryLanguage")}
	endsName := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.", r)
	}
	for _, word := range append(strings.FieldsFunc(text, endsName), "") {
		namespace, _ := xmltree.LookupPrefix(e, word)
		source = append(source, namespace)
	}
	return strings.Join(source, "\n")
}
