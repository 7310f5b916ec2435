package bpel

import (
	"cmp"
	"encoding/xml"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
	"github.com/bpelrun/bpelrun/internal/xml/xsdtime"
)

// usage is what an XPath text is for, which decides what it may refer to.
type usage uint8

const (
	asValue       usage = iota
	asTarget            // of a copy: its variables are not read
	asJoin              // its variables are links
	asQuery             // it has a context node
	asTemplate          // an expression with a context node
	asSearch            // it is evaluated outside any activity, and calls no code of the deployment or the settings
	asSearchQuery       // the query of getVariableData in a search
)

func (u usage) hasContext() bool { return u == asQuery || u == asTemplate || u == asSearchQuery }

func (u usage) inSearch() bool { return u == asSearch || u == asSearchQuery }

func (c *compiler) checkLanguages(root *element) {
	c.checkLanguage(root, "expressionLanguage")
	c.checkLanguage(root, "queryLanguage")
}

func (c *compiler) checkLanguage(e *element, attribute string) {
	if language := attr(e, attribute); language != "" && !wsdl.IsXPath(language) {
		c.Refuse(e, "SA00004", "%s %q is not supported; write XPath 1.0 and remove the attribute, or XPath 2.0 and %q", attribute, language, wsdl.XPath2)
	}
}

// expression compiles the text of an element, or returns nil if there is no element.
func (c *compiler) expression(n *node, e *element) *model.Expr {
	if e == nil {
		return nil
	}
	return c.compileExpr(n, e, ownText(e), asValue)
}

var (
	errLanguage  = errors.New("its language is not XPath")
	errEmpty     = errors.New("it is empty")
	errNoContext = errors.New("it needs a context node, which an expression does not have")
)

func (c *compiler) compileExpr(n *node, e *element, text string, u usage) *model.Expr {
	x := &model.Expr{Text: xmltree.TrimSpace(text), Pos: c.File.Pos(e)}
	b := &binder{compiler: c, node: n, element: e, usage: u, expr: x}
	if language := c.LanguageOf(attr(e, "expressionLanguage")); language != nil && (u == asValue || u == asJoin) {
		b.embeddedExpression(language)
		return x
	}
	attribute := "expressionLanguage"
	if u == asQuery {
		attribute = "queryLanguage"
	}
	c.checkLanguage(e, attribute)
	language := cmp.Or(attr(e, attribute), attr(c.File.Root, attribute))
	if language != "" && !wsdl.IsXPath(language) {
		x.Broken = errLanguage
		return x
	}
	x.Broken = errEmpty
	if x.Text != "" {
		x.XPath, x.Broken = xpath.Compile(x.Text, xpath.Static{
			Version2:      language == wsdl.XPath2,
			AnyNamespace:  c.Habits.StepsMatchAnyNamespace,
			MissingIsZero: c.Habits.MissingIsZero,
			ReadsBooleans: c.Habits.ReadsTypedValues,
			Exponents:     c.Habits.NumbersMayHaveExponents,
			Uncorrected:   c.Edition == dialect.FirstEdition,
			Namespace:     func(prefix string) (string, bool) { return xmltree.LookupPrefix(e, prefix) },
			Variable:      b.bindVariable,
			Computed:      b.bindComputed,
			Function:      b.bindFunction,
			Tested:        func(slot int) { x.Calls[slot].IsTested = true },
		})
	}
	switch {
	case x.Broken != nil && u.inSearch():
		c.Refuse(e, "BR104", "the search %q cannot be evaluated: %v", x.Text, x.Broken)
		x.XPath = nil
	case x.Broken != nil:
		w := finding.Tolerated
		if x.Text == "" { // Design tools write an empty expression as a placeholder.
			w = finding.Suspect
		}
		c.Findings.Report(c.File.Pos(e), w, "BR104", "<%s> will raise subLanguageExecutionFault, as %q cannot be evaluated: %v", e.Data, x.Text, x.Broken)
		x.XPath = nil
	case !u.hasContext() && x.XPath.UsesContext():
		c.Tolerate(e, "SA00027", "%q needs a context node, and an expression has none; begin each path with a $variable, and put quotes around text", x.Text)
		x.XPath = nil
		x.Broken = errNoContext
	default:
		for _, call := range x.Calls {
			if call.Kind == model.Custom {
				c.process.Functions = append(c.process.Functions, call)
			}
		}
	}
	return x
}

// binder resolves the names in one expression. It reports a wrong name itself and lets the parser go on, so that
// all are found.
type binder struct {
	*compiler
	node    *node
	element *element
	usage   usage
	expr    *model.Expr
}

func (b *binder) bindVariable(name xml.Name) (int, error) {
	var ref model.Ref
	offered := slices.Collect(maps.Keys(b.Libraries[name.Space].Variables))
	switch {
	case offered != nil && b.usage != asJoin:
		b.Refuse(b.element, "BR103", "$%s is not known; its namespace has %s", written(b.element, name), finding.Quoted(offered))
	case name.Space != "":
		b.Refuse(b.element, "BR103", "$%s is not known; the variables of WS-BPEL have no prefix", written(b.element, name))
	case b.usage == asJoin:
		ref.Link = b.incoming(name.Local)
	default:
		ref = b.variableRef(name.Local)
	}
	return b.slotOf(ref), nil
}

func (b *binder) slotOf(ref model.Ref) int {
	if slot := slices.Index(b.expr.Refs, ref); slot >= 0 {
		return slot
	}
	b.expr.Refs = append(b.expr.Refs, ref)
	return len(b.expr.Refs) - 1
}

func (b *binder) incoming(name string) *model.Link {
	var names []string
	for _, target := range grouped(b.node.element, "target") {
		names = append(names, attr(target, "linkName"))
	}
	if !slices.Contains(names, name) {
		b.Refuse(b.element, "SA00073", "a join condition sees only the links that enter its activity, and $%s is not one; %s", name, finding.Hint(name, names, "add it to <targets>"))
	} else if l := lookup(b.node.parent, linksOf, name); l != nil {
		return l.Link
	}
	return nil
}

func (b *binder) variableRef(text string) (ref model.Ref) {
	name, part, hasPart := strings.Cut(text, ".")
	if hasPart && lookup(b.node, variablesOf, text) != nil {
		name, hasPart = text, false // A name with a dot breaks a rule, but is tolerated.
	}
	if b.usage == asTarget {
		ref.Variable = b.variable(b.node, b.element, name)
	} else {
		ref.Variable = b.access(b.node, b.element, name, reads)
	}
	switch v := ref.Variable; {
	case hasPart && part == "":
		b.Refuse(b.element, "BR103", "$%s ends in a dot; name a part or remove it", text)
	case hasPart:
		ref.Part = b.partOf(b.element, v, part)
	case hasType(v) && v.Message != nil && !b.Habits.MessagesAreElements:
		b.Refuse(b.element, "BR103", "$%s is a whole message, and an expression can use only its parts; write $%s.PART with one of %s", name, name, finding.Quoted(v.Message.PartNames()))
	}
	return ref
}

// mentioned returns the variables that an expression refers to.
func mentioned(x *model.Expr) (variables []*model.Variable) {
	if x == nil {
		return nil
	}
	for _, ref := range x.Refs {
		if ref.Variable != nil {
			variables = append(variables, ref.Variable)
		}
	}
	return variables
}

var booleanToken = regexp.MustCompile(`\$[^\s()=!<>+*|,\[/]+|\b(and|or|not|true|false)\b|!?=|[\s()]`)

func (c *compiler) joinCondition(n *node, e *element) *model.Expr {
	if e == nil {
		return nil
	}
	x := c.compileExpr(n, e, ownText(e), asJoin)
	if x.XPath != nil && len(x.Calls) == 0 && booleanToken.ReplaceAllString(x.Text, "") != "" {
		c.Tolerate(e, "SA00073", "the join condition %q is more than links joined by and, or and not(); move other tests into a transition condition", x.Text)
	}
	return x
}

// timeout compiles the for and until of an element, of which it may have one.
func (c *compiler) timeout(n *node, holder, duration, deadline *element, required bool) model.Timeout {
	if duration != nil && deadline != nil {
		c.Refuse(holder, "BR102", "%s has both <for> and <until>; keep one", describe(holder))
	} else if duration == nil && deadline == nil && required {
		c.Refuse(holder, "BR102", "%s needs a time; add <for> with a duration or <until> with a deadline", describe(holder))
	}
	t := model.Timeout{For: c.duration(n, duration), Until: c.expression(n, deadline)}
	if text, ok := constantText(t.Until); ok {
		if _, err := xsdtime.ParseDeadline(text); err != nil {
			c.Warn(deadline, "BR104", "<until> will raise invalidExpressionValue: %v", err)
		}
	}
	return t
}

func (c *compiler) duration(n *node, e *element) *model.Expr {
	x := c.expression(n, e)
	if text, ok := constantText(x); ok {
		if _, err := xsdtime.ParseDuration(text); err != nil {
			c.Warn(e, "BR104", "<%s> will raise invalidExpressionValue: %v", e.Data, err)
		}
	}
	return x
}

func constantText(x *model.Expr) (string, bool) {
	if x == nil || x.XPath == nil {
		return "", false
	}
	value, constant := x.XPath.Constant()
	if !constant {
		return "", false
	}
	return value.String(), true
}
