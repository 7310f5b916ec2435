package xslt

import (
	"cmp"
	"encoding/xml"
	"math"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// compile makes two passes, since a body may use any name of the stylesheet. Declarations come in rising precedence,
// so in each pass a later one overrides an earlier one.
func (c *compiler) compile(declarations []declaration) {
	for _, d := range declarations {
		c.file = d.file
		c.declare(d)
	}
	if _, declared := c.sheet.formats[xml.Name{}]; !declared {
		c.sheet.formats[xml.Name{}] = defaultFormat
	}
	hasAllNames := c.err == nil // Otherwise their uses would be errors too.
	for _, d := range declarations {
		c.file = d.file
		if hasAllNames {
			c.define(d)
		}
	}
	c.checkAttributeSets(declarations)
	for _, rules := range c.sheet.rules {
		slices.Reverse(rules) // Of equal rules, the last one wins.
		slices.SortStableFunc(rules, func(a, b *rule) int {
			return cmp.Or(cmp.Compare(b.module.precedence, a.module.precedence), cmp.Compare(b.priority, a.priority))
		})
	}
}

// declare registers names and settings.
func (c *compiler) declare(d declaration) {
	n := d.Node
	if _, known := syntaxes[xslName(n)]; known {
		c.check(n)
	}
	switch xslName(n) {
	case "":
	case "template":
		if has(n, "name") {
			c.templates[c.claim("template", d)] = &routine{}
		}
	case "variable", "param":
		name := c.claim("variable", d)
		if _, declared := c.globals[name]; !declared {
			c.globals[name] = len(c.sheet.globals)
			c.sheet.globals = append(c.sheet.globals, nil)
		}
	case "attribute-set":
		c.attributeSets[c.name(n, "name")] = &attributeSet{}
	case "key":
		c.sheet.keys[c.name(n, "name")] = nil
	case "namespace-alias":
		c.aliases[c.binding(n, attr(n, "stylesheet-prefix")).URI] = c.binding(n, attr(n, "result-prefix"))
	case "decimal-format":
		c.decimalFormat(n)
	case "strip-space", "preserve-space":
		c.spaceRules(d)
	case "output":
		c.outputSettings(n)
	default:
		if !forwards(n) {
			c.fail(n, "%s is not allowed at the top level", xmltree.Tag(n))
		} else if listed(laterDeclarations, n.Data) {
			c.unsupported(n, "%s is not XSLT 1.0", xmltree.Tag(n))
		}
	}
}

type definition struct {
	kind string
	name xml.Name
}

// claim returns the name of a declaration, which must be the only one of its kind and precedence.
func (c *compiler) claim(kind string, d declaration) xml.Name {
	claimed := definition{kind, c.name(d.Node, "name")}
	if precedence, taken := c.precedences[claimed]; taken && precedence == d.module.precedence {
		c.fail(d.Node, "the %s %q is declared twice", kind, attr(d.Node, "name"))
	}
	c.precedences[claimed] = d.module.precedence
	return claimed.name
}

// define compiles expressions and bodies.
func (c *compiler) define(d declaration) {
	n := d.Node
	c.routine = &routine{}
	c.locals = nil
	switch xslName(n) {
	case "":
		c.routine.body = c.sequence([]*xmltree.Node{n})
		c.addRules(d, "/")
	case "template":
		c.template(d)
	case "variable", "param":
		name := c.name(n, "name")
		c.sheet.globals[c.globals[name]] = &global{name, n.Data == "param", c.routine, c.value(n)}
	case "attribute-set":
		c.attributeSet(n)
	case "key":
		name := c.name(n, "name")
		c.sheet.keys[name] = append(c.sheet.keys[name], key{c.pattern(n, attr(n, "match")), c.expression(n, attr(n, "use"))})
	}
}

func (c *compiler) template(d declaration) {
	n := d.Node
	switch {
	case has(n, "match"):
		c.addRules(d, attr(n, "match"))
	case !has(n, "name") || has(n, "mode"):
		c.fail(n, `xsl:template needs the attribute "match", or a name and no mode`)
	}
	params, rest := c.leading(n, "param")
	for _, param := range params {
		c.routine.params = append(c.routine.params, c.local(param))
	}
	c.routine.body = c.sequence(rest)
	if has(n, "name") {
		*c.templates[c.name(n, "name")] = *c.routine
	}
}

func (c *compiler) addRules(d declaration, match string) {
	n, isTemplate := d.Node, xslName(d.Node) == "template"
	var mode xml.Name
	if isTemplate {
		mode = c.name(n, "mode")
	}
	for _, alternative := range c.pattern(n, match) {
		priority := alternative.Priority()
		if isTemplate && has(n, "priority") {
			priority = xpath.String(attr(n, "priority")).Number()
			if math.IsNaN(priority) {
				c.fail(n, "the priority %q is not a number", attr(n, "priority"))
			}
		}
		c.sheet.rules[mode] = append(c.sheet.rules[mode], &rule{alternative, priority, mode, d.module, c.routine, c.file.Pos(n)})
	}
}

// outputSettings keeps what matters for a result that is a tree or a string. The other attributes are about bytes.
func (c *compiler) outputSettings(n *xmltree.Node) {
	o := &c.sheet.output
	if method := attr(n, "method"); strings.Contains(method, ":") || (forwards(n) && !listed("xml html text", cmp.Or(method, "xml"))) {
		c.unsupported(n, "the output method %q is not supported; use xml, html or text", method)
	} else if has(n, "method") {
		o.method = c.choice(n, "method", "xml", "html", "text")
	}
	o.doctypePublic = cmp.Or(attr(n, "doctype-public"), o.doctypePublic)
	o.doctypeSystem = cmp.Or(attr(n, "doctype-system"), o.doctypeSystem)
}
