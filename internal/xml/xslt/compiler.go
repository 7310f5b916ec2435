package xslt

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

const maxFurtherErrors = 100

// compiler carries on after an error, so its methods return a result that is never run once err is set.
type compiler struct {
	sheet *Stylesheet
	host  Host
	// err is the first error, and further has those that follow.
	err     *Error
	further []*Error

	load      func(path string) (*xmltree.File, error)
	files     map[string]*xmltree.File
	documents map[string]xpath.Node
	reads     int // of stylesheets, counting each import of one file
	modules   int

	globals       map[xml.Name]int
	templates     map[xml.Name]*routine
	attributeSets map[xml.Name]*attributeSet
	aliases       map[string]xpath.Binding // by the namespace as it is written
	precedences   map[definition]int

	// Where the compiler is.
	file    *xmltree.File
	routine *routine
	locals  []xml.Name // the variables in scope, by slot
	guarded bool       // under a test of what the processor offers
}

func newCompiler(main *xmltree.File, load func(path string) (*xmltree.File, error)) *compiler {
	return &compiler{
		sheet: &Stylesheet{
			pos:     main.Pos(main.Root),
			rules:   map[xml.Name][]*rule{},
			keys:    map[xml.Name][]key{},
			formats: map[xml.Name]decimalFormat{},
		},
		load:          load,
		files:         map[string]*xmltree.File{main.Path: main},
		documents:     map[string]xpath.Node{},
		globals:       map[xml.Name]int{},
		templates:     map[xml.Name]*routine{},
		attributeSets: map[xml.Name]*attributeSet{},
		aliases:       map[string]xpath.Binding{},
		precedences:   map[definition]int{},
	}
}

func (c *compiler) report(err *Error) {
	isAtSamePlace := func(other *Error) bool { return other.Pos == err.Pos }
	switch {
	case c.err == nil:
		c.err = err
	case len(c.further) < maxFurtherErrors && !isAtSamePlace(c.err) && !slices.ContainsFunc(c.further, isAtSamePlace):
		c.further = append(c.further, err)
	}
}

func (c *compiler) fail(n *xmltree.Node, format string, args ...any) {
	c.report(&Error{Pos: c.file.Pos(n), Cause: fmt.Sprintf(format, args...)})
}

func (c *compiler) unsupported(n *xmltree.Node, format string, args ...any) {
	c.report(&Error{Pos: c.file.Pos(n), Cause: fmt.Sprintf(format, args...), Unsupported: true})
}

// unavailable reports a missing extension, unless the stylesheet tests for it, and returns the error for reaching it.
func (c *compiler) unavailable(n *xmltree.Node, cause string) error {
	err := &Error{Pos: c.file.Pos(n), Cause: cause, Unsupported: true}
	if !c.guarded {
		c.report(err)
	}
	return err
}

func attr(n *xmltree.Node, name string) string {
	value, _ := xmltree.Attr(n, "", name)
	return value
}

func has(n *xmltree.Node, name string) bool {
	_, ok := xmltree.Attr(n, "", name)
	return ok
}

// xslName returns the local name of an XSLT element, and "" for any other node.
func xslName(n *xmltree.Node) string {
	if n.NamespaceURI != xslNamespace {
		return ""
	}
	return n.Data
}

// expand resolves a QName as XSLT does for its own objects, where the default namespace does not apply.
func expand(n *xmltree.Node, qname string) (xml.Name, error) {
	qname = xmltree.TrimSpace(qname)
	switch {
	case !xpath.IsQName(qname):
		return xml.Name{}, fmt.Errorf("%q is not a qualified name", qname)
	case !strings.Contains(qname, ":"):
		return xml.Name{Local: qname}, nil
	default:
		return xmltree.ResolveQName(n, qname)
	}
}

func (c *compiler) qname(n *xmltree.Node, text string) xml.Name {
	name, err := expand(n, text)
	if err != nil {
		c.fail(n, "%v", err)
	}
	return name
}

// name returns the QName in an attribute, or the zero name if there is no such attribute.
func (c *compiler) name(n *xmltree.Node, attribute string) xml.Name {
	text := attr(n, attribute)
	if !has(n, attribute) {
		return xml.Name{}
	}
	if forwards(n) && !xpath.IsQName(xmltree.TrimSpace(text)) {
		c.unsupported(n, "%s=%q is not XSLT 1.0", attribute, text)
	}
	return c.qname(n, text)
}

// choice returns an attribute that must be one of the options, of which the first is the default.
func (c *compiler) choice(n *xmltree.Node, attribute string, options ...string) string {
	if !has(n, attribute) {
		return options[0]
	}
	value := attr(n, attribute)
	if err := checkChoice(attribute, value, options); err != nil {
		c.fail(n, "%v", err)
	}
	return value
}

func checkChoice(attribute, value string, options []string) error {
	if !slices.Contains(options, value) {
		return fmt.Errorf("%s is %q, but must be one of: %s", attribute, value, strings.Join(options, ", "))
	}
	return nil
}

// setting returns an attribute of xsl:stylesheet that a literal result element can have as xsl:name.
func setting(n *xmltree.Node, name string) (value string, ok bool) {
	switch xslName(n) {
	case "":
		return xmltree.Attr(n, xslNamespace, name)
	case "stylesheet", "transform":
		return xmltree.Attr(n, "", name)
	default:
		return "", false
	}
}

// forwards tells whether an element is in forwards-compatible mode.
func forwards(n *xmltree.Node) bool {
	for ; n != nil; n = n.Parent {
		if version, ok := setting(n, "version"); ok {
			return xpath.String(version).Number() != 1
		}
	}
	return false
}

// designated returns the namespaces whose prefixes a setting lists, on an element or around it.
func (c *compiler) designated(n *xmltree.Node, name string) []string {
	var uris []string
	for ; n != nil; n = n.Parent {
		list, _ := setting(n, name)
		for _, prefix := range strings.Fields(list) {
			if prefix == "#all" {
				c.unsupported(n, `%s="#all" is not XSLT 1.0`, name)
			}
			uris = append(uris, c.binding(n, prefix).URI)
		}
	}
	return uris
}

func (c *compiler) binding(n *xmltree.Node, prefix string) xpath.Binding {
	if prefix == "#default" {
		prefix = ""
	}
	uri, ok := xmltree.LookupPrefix(n, prefix)
	if !ok {
		c.fail(n, "the prefix %q is not declared", prefix)
	}
	return xpath.Binding{Prefix: prefix, URI: uri}
}
