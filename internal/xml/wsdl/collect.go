package wsdl

import (
	"encoding/xml"
	"fmt"
	"slices"

	"github.com/antchfx/xmlquery"
	query "github.com/antchfx/xpath"

	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

// The namespaces of the two kinds of file that a process imports.
const (
	Namespace       = "http://schemas.xmlsoap.org/wsdl/"
	SchemaNamespace = "http://www.w3.org/2001/XMLSchema"
)

// DraftNamespace is that of the 2004/03 draft of WS-BPEL, which has its properties there too.
const DraftNamespace = "http://schemas.xmlsoap.org/ws/2004/03/business-process/"

// BPEL11Namespace is that of BPEL4WS 1.1, which has its properties there too.
const BPEL11Namespace = "http://schemas.xmlsoap.org/ws/2003/03/business-process/"

const (
	partnerLinkNamespace = "http://docs.oasis-open.org/wsbpel/2.0/plnktype"
	propertyNamespace    = "http://docs.oasis-open.org/wsbpel/2.0/varprop"
	soap11Namespace      = "http://schemas.xmlsoap.org/wsdl/soap/"
	soap12Namespace      = "http://schemas.xmlsoap.org/wsdl/soap12/"
)

var prefixes = map[string]string{
	"wsdl": Namespace, "xsd": SchemaNamespace,
	"soap": soap11Namespace, "soap12": soap12Namespace, "http": "http://schemas.xmlsoap.org/wsdl/http/",
	"mime": "http://schemas.xmlsoap.org/wsdl/mime/",
}

// Kind is a sort of definition, as messages call it.
type Kind string

// The values of Kind.
const (
	MessageKind         Kind = "message"
	PortTypeKind        Kind = "port type"
	BindingKind         Kind = "binding"
	PartnerLinkTypeKind Kind = "partner link type"
	PropertyKind        Kind = "property"
	ElementKind         Kind = "element"
	TypeKind            Kind = "type"
)

// Problem is something wrong in a WSDL file.
type Problem struct {
	Pos  xmltree.Pos
	Rule string // of WS-BPEL's static analysis, or of the engine's own
	Text string
	// Kind and Undefined are set, in place of Text, for a reference to something that no file defines.
	Kind      Kind
	Undefined xml.Name
	// Unread marks an import or schema that was not read, which would have brought definitions of Undefined.Space.
	Unread bool
}

// Collection gathers files with all that they import. Their schemas must be loaded before Resolve can run.
type Collection struct {
	// Open reads an import. It must return the same *File for the same file.
	Open    func(from *xmltree.File, location string) (*xmltree.File, error)
	Schemas []xsd.Source
	// LeadingSlash applies to the queries of aliases.
	LeadingSlash LeadingSlash
	// StepsMatchAnyNamespace is xpath.Static.AnyNamespace for the queries of aliases.
	StepsMatchAnyNamespace bool
	// EmptyQueryIsValue reads an alias whose query is empty as one without a query.
	EmptyQueryIsValue bool
	// PartsMatchAnyNamespace sets Part.AnyNamespace in every message.
	PartsMatchAnyNamespace bool
	// UncorrectedXPath is xpath.Static.Uncorrected for those queries.
	UncorrectedXPath bool
	// AliasesSeeMessages lets the query of an alias see a whole message, as MessageElement.
	AliasesSeeMessages bool
	// AliasesNameHeaders lets an alias have the attribute header in place of part.
	AliasesNameHeaders bool
	// HeaderOfAlias, if it is set, tells whether an alias finds its property in the SOAP headers of any message, and where.
	HeaderOfAlias func(alias *xmltree.Node) (HeaderPlace, bool)

	seen     []*xmltree.File
	files    []*xmltree.File
	problems []*Problem
	queries  map[string]*query.Expr // not global, because a compiled query is not safe to share between goroutines
}

// Add takes in a WSDL or schema file. It returns false for a file that is neither.
func (c *Collection) Add(file *xmltree.File) bool {
	isSchema := xmltree.Name(file.Root) == xml.Name{Space: SchemaNamespace, Local: "schema"}
	if !isSchema && xmltree.Name(file.Root) != (xml.Name{Space: Namespace, Local: "definitions"}) {
		return false
	}
	if slices.Contains(c.seen, file) {
		return true
	}
	c.seen = append(c.seen, file)
	if isSchema {
		c.Schemas = append(c.Schemas, xsd.Source{File: file, Schema: file.Root})
		return true
	}
	c.files = append(c.files, file)
	for _, schema := range c.all(file.Root, "wsdl:types/xsd:schema") {
		c.Schemas = append(c.Schemas, xsd.Source{File: file, Schema: schema})
	}
	c.adoptStrays(file)
	for _, e := range c.all(file.Root, "wsdl:import[@location != '']") {
		c.follow(file, e)
	}
	return true
}

// adoptStrays reads the declarations that stand directly in <types> as a schema of the file's namespace.
func (c *Collection) adoptStrays(file *xmltree.File) {
	strays := c.all(file.Root, "wsdl:types/*[self::xsd:element or self::xsd:complexType or self::xsd:simpleType]")
	if len(strays) == 0 {
		return
	}
	namespace := attr(file.Root, "targetNamespace")
	c.report(file.Pos(strays[0]), "BR106", "<%s> stands directly in <types>; put <schema targetNamespace=%q> around it and its like",
		xmltree.Tag(strays[0]), namespace)
	schema := xmltree.NewElement(xml.Name{Space: SchemaNamespace, Local: "schema"})
	schema.Prefix = strays[0].Prefix
	xmltree.SetAttr(schema, "", "targetNamespace", namespace)
	xmltree.Append(strays[0].Parent, schema)
	for _, e := range strays {
		xmlquery.RemoveFromTree(e)
		xmltree.Append(schema, e)
	}
	c.Schemas = append(c.Schemas, xsd.Source{File: file, Schema: schema})
}

func (c *Collection) follow(file *xmltree.File, e *xmltree.Node) {
	location := attr(e, "location")
	imported, err := c.Open(file, location)
	if err == nil && !c.Add(imported) {
		err = fmt.Errorf("its root is <%s>, so it is neither WSDL 1.1 nor a schema", xmltree.Tag(imported.Root))
	}
	if err != nil {
		p := c.report(file.Pos(e), "SA00010", "cannot import %q: %v", location, err)
		p.Unread = true
		p.Undefined.Space = attr(e, "namespace")
	}
}

func (c *Collection) report(pos xmltree.Pos, rule, format string, args ...any) *Problem {
	p := &Problem{Pos: pos, Rule: rule, Text: fmt.Sprintf(format, args...)}
	c.problems = append(c.problems, p)
	return p
}

// all runs one of this package's fixed queries.
func (c *Collection) all(from *xmltree.Node, text string) []*xmltree.Node {
	q := c.queries[text]
	if q == nil {
		var err error
		q, err = query.CompileWithNS(text, prefixes)
		if err != nil {
			panic(fmt.Sprintf("wsdl: fixed query %s: %v", text, err))
		}
		if c.queries == nil {
			c.queries = map[string]*query.Expr{}
		}
		c.queries[text] = q
	}
	return xmlquery.QuerySelectorAll(from, q)
}

func (c *Collection) first(from *xmltree.Node, text string) *xmltree.Node {
	if found := c.all(from, text); len(found) > 0 {
		return found[0]
	}
	return nil
}

// attr returns "" for an attribute that is absent, as for one of an absent element.
func attr(e *xmltree.Node, name string) string {
	if e == nil {
		return ""
	}
	value, _ := xmltree.Attr(e, "", name)
	return xmltree.TrimSpace(value)
}
