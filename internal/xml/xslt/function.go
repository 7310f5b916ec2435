package xslt

import (
	"encoding/xml"
	"fmt"
	"strconv"

	"github.com/antchfx/xmlquery"

	"github.com/bpelrun/bpelrun/internal/xml/cost"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// call is one call, in the stylesheet, of a function that XPath itself does not have.
type call func(s *state, at xpath.Context, args []xpath.Value) (xpath.Value, error)

type function struct {
	min, max int
	compile  func(c *compiler, n *xmltree.Node, args []xpath.Argument) call
}

// functionNamed is a switch and not a table because function-available() refers back to it.
func functionNamed(name xml.Name) (f function, ok bool) {
	switch xmltree.Clark(name) {
	case "current":
		f = function{0, 0, plain(current)}
	case "document":
		f = function{1, 2, (*compiler).documentCall}
	case "element-available":
		f = function{1, 1, ofName(xmltree.ResolveQName, elementAvailable)}
	case "format-number":
		f = function{2, 3, (*compiler).formatNumberCall}
	case "function-available":
		f = function{1, 1, (*compiler).functionAvailableCall}
	case "generate-id":
		f = function{0, 1, plain(generateID)}
	case "key":
		f = function{2, 2, (*compiler).keyCall}
	case "system-property":
		f = function{1, 1, ofName(expand, systemProperty)}
	case "unparsed-entity-uri":
		f = function{1, 1, plain(unparsedEntityURI)}
	case "{http://exslt.org/common}node-set":
		f = function{1, 1, plain(nodeSet)}
	}
	return f, f.compile != nil
}

func (c *compiler) call(n *xmltree.Node, name xml.Name, args []xpath.Argument) call {
	f, ok := functionNamed(name)
	switch {
	case !ok && c.host.Bind != nil && (name.Space != "" || forwards(n)):
		return c.hostCall(n, name, args)
	case !ok && (name.Space != "" || forwards(n) || c.guarded):
		err := c.unavailable(n, fmt.Sprintf("the function %s() is not available", xmltree.Clark(name)))
		return func(*state, xpath.Context, []xpath.Value) (xpath.Value, error) { return nil, err }
	case !ok:
		c.fail(n, "%s() is not a function of XSLT 1.0", name.Local)
	case len(args) < f.min || len(args) > f.max:
		c.fail(n, "%s() cannot take %d arguments", name.Local, len(args))
	default:
		return f.compile(c, n, args)
	}
	return nil
}

func plain(body call) func(*compiler, *xmltree.Node, []xpath.Argument) call {
	return func(*compiler, *xmltree.Node, []xpath.Argument) call { return body }
}

// ofName makes a function whose argument is a QName, with the prefixes of the calling element.
func ofName(
	resolve func(*xmltree.Node, string) (xml.Name, error), answer func(xml.Name) xpath.Value,
) func(*compiler, *xmltree.Node, []xpath.Argument) call {
	return func(_ *compiler, n *xmltree.Node, _ []xpath.Argument) call {
		return func(s *state, _ xpath.Context, args []xpath.Value) (xpath.Value, error) {
			name, err := resolve(n, s.nameText(args[0], n))
			return answer(name), err
		}
	}
}

// nameText converts an argument that is a QName to a string, and charges for resolving that at an element.
func (s *state) nameText(arg xpath.Value, at *xmltree.Node) string {
	text := xpath.StringOf(arg, s.account)
	s.account.Parse(len(text))
	s.account.Climb(at)
	return text
}

func elementAvailable(name xml.Name) xpath.Value {
	return xpath.Boolean(name.Space == xslNamespace && instructionNamed(name.Local) != nil)
}

func (c *compiler) functionAvailableCall(n *xmltree.Node, args []xpath.Argument) call {
	hostHas := c.host.Has
	return ofName(expand, func(name xml.Name) xpath.Value { return xpath.Boolean(isAvailable(name, hostHas)) })(c, n, args)
}

// isAvailable tells whether XSLT 1.0 or the host has a function.
func isAvailable(name xml.Name, hostHas func(xml.Name) bool) bool {
	_, isOwn := functionNamed(name)
	isCore := name.Space == "" && xpath.IsCoreFunction(name.Local)
	return isOwn || isCore || (hostHas != nil && hostHas(name))
}

func systemProperty(name xml.Name) xpath.Value {
	switch name {
	case xml.Name{Space: xslNamespace, Local: "version"}:
		return xpath.Number(1)
	case xml.Name{Space: xslNamespace, Local: "vendor"}:
		return xpath.String("bpelrun")
	case xml.Name{Space: xslNamespace, Local: "vendor-url"}:
		return xpath.String("https://github.com/bpelrun/bpelrun")
	default:
		return xpath.String("")
	}
}

func current(s *state, _ xpath.Context, _ []xpath.Value) (xpath.Value, error) {
	return xpath.NodeSet{s.at.Node}, nil
}

// generateID numbers nodes as they are asked for, so that a transformation that is run again gives the same result.
func generateID(s *state, at xpath.Context, args []xpath.Value) (xpath.Value, error) {
	n := at.Node
	if len(args) > 0 {
		nodes, ok := args[0].(xpath.NodeSet)
		if !ok {
			return nil, fmt.Errorf("generate-id() needs a node-set, but is given a %s", xpath.TypeName(args[0]))
		}
		if len(nodes) == 0 {
			return xpath.String(""), nil
		}
		n = nodes[0]
	}
	s.account.Work(routineWork)
	n = n.Identity()
	if s.ids[n] == 0 {
		s.account.Allocate(cost.MapEntrySize)
		s.ids[n] = len(s.ids) + 1
	}
	return xpath.String("id" + strconv.Itoa(s.ids[n])), nil
}

// unparsedEntityURI finds nothing, since a source document has no DTD.
func unparsedEntityURI(*state, xpath.Context, []xpath.Value) (xpath.Value, error) {
	return xpath.String(""), nil
}

func nodeSet(s *state, _ xpath.Context, args []xpath.Value) (xpath.Value, error) {
	if nodes, ok := args[0].(xpath.NodeSet); ok {
		return nodes, nil
	}
	text := xpath.StringOf(args[0], s.account)
	s.account.Allocate(xmltree.NodeSize + len(text))
	return xpath.NodeSet{{Tree: &xmltree.Node{Type: xmlquery.TextNode, Data: text}}}, nil
}

func (c *compiler) documentCall(n *xmltree.Node, args []xpath.Argument) call {
	if len(args) > 1 || !args[0].IsLiteral {
		c.unsupported(n, "document() is supported only with one string literal, because files are read when the stylesheet is compiled")
	}
	file := c.open(n, args[0].Literal)
	if file == nil {
		return nil
	}
	root, read := c.documents[file.Path]
	if !read {
		root = c.sheet.document(file.Root, nil)
		c.documents[file.Path] = root
	}
	return func(*state, xpath.Context, []xpath.Value) (xpath.Value, error) { return xpath.NodeSet{root}, nil }
}

// lookup finds a key or decimal format by its QName.
func lookup[T any](table map[xml.Name]T, kind string, n *xmltree.Node, qname string) (xml.Name, error) {
	name, err := expand(n, qname)
	if _, declared := table[name]; err == nil && !declared {
		err = fmt.Errorf("there is no %s named %q", kind, qname)
	}
	return name, err
}
