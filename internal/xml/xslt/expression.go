package xslt

import (
	"encoding/xml"
	"errors"
	"fmt"
	"strings"

	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

type expression struct {
	compiled *xpath.Expr
	missing  error // in place of compiled, for a guarded expression of a later XPath
	text     string
	pos      xmltree.Pos
}

func (c *compiler) static(n *xmltree.Node) xpath.Static {
	return xpath.Static{
		ExtensionsNeedNoPrefix: true,

		Namespace: func(prefix string) (string, bool) { return xmltree.LookupPrefix(n, prefix) },
		Variable: func(name xml.Name) (int, error) {
			slot, ok := c.variableSlot(name)
			if !ok {
				c.fail(n, "the variable $%s is not declared", xmltree.Clark(name))
			}
			return slot, nil
		},
		Function: func(name xml.Name, args []xpath.Argument) (int, error) {
			c.sheet.calls = append(c.sheet.calls, c.call(n, name, args))
			return len(c.sheet.calls) - 1, nil
		},
	}
}

func (c *compiler) expression(n *xmltree.Node, text string) *expression {
	earlier, earlierFurther := c.err, c.further
	static := c.static(n)
	static.Version2 = c.needsXPath2(n, text)
	compiled, err := xpath.Compile(text, static)
	e := &expression{compiled: compiled, text: text, pos: c.file.Pos(n)}
	if err != nil {
		c.err, c.further = earlier, earlierFurther // What names mean in a text that does not parse is beside the point.
		e.missing = c.malformed(n, text, err)
	}
	return e
}

// malformed reports an XPath that does not compile. In a stylesheet of a later version it may well be valid.
func (c *compiler) malformed(n *xmltree.Node, text string, err error) error {
	if forwards(n) && c.host.OffersXPath2 {
		return c.unavailable(n, fmt.Sprintf("%q is not in this engine's part of XPath 2.0: %v", text, err))
	}
	if forwards(n) {
		return c.unavailable(n, fmt.Sprintf("%q is not XPath 1.0: %v", text, err))
	}
	c.fail(n, "in %q: %v", text, err)
	return err
}

func (e *expression) locate(err error) error {
	if _, located := errors.AsType[*Error](err); located {
		return err
	}
	return &Error{Pos: e.pos, Cause: fmt.Sprintf("in %q: %v", e.text, err)}
}

func (e *expression) eval(s *state) (xpath.Value, error) {
	if e.missing != nil {
		return nil, e.missing
	}
	value, err := e.compiled.Eval(s.at, s, s.account)
	if err != nil {
		return nil, e.locate(err)
	}
	if !e.compiled.Version2() {
		return value, nil
	}
	if values, isSequence := value.(xpath.Sequence); isSequence {
		return nil, e.locate(fmt.Errorf("this is %d values, but only nodes can be several; use string-join()", len(values)))
	}
	return xpath.Plain(value), nil
}

func (e *expression) boolean(s *state) (bool, error) {
	defer s.leave(s.mark())
	value, err := e.eval(s)
	return err == nil && value.Boolean(), err
}

// string returns a text that is not held. A caller that keeps it must charge for that.
func (e *expression) string(s *state) (string, error) {
	defer s.leave(s.mark())
	value, err := e.eval(s)
	if err != nil {
		return "", err
	}
	return xpath.StringOf(value, s.account), nil
}

func (e *expression) nodes(s *state) (xpath.NodeSet, error) {
	value, err := e.eval(s)
	if err != nil {
		return nil, err
	}
	nodes, ok := value.(xpath.NodeSet)
	if !ok {
		return nil, e.locate(fmt.Errorf("a node-set is needed, but this is a %s", xpath.TypeName(value)))
	}
	return nodes, nil
}

type pattern []*xpath.Pattern

func (c *compiler) pattern(n *xmltree.Node, text string) pattern {
	alternatives, err := xpath.CompilePattern(text, c.static(n))
	if err != nil && forwards(n) {
		c.unsupported(n, "%q is not an XSLT 1.0 pattern: %v", text, err)
	} else if err != nil {
		c.fail(n, "in the pattern %q: %v", text, err)
	}
	return alternatives
}

func (p pattern) matches(s *state, n xpath.Node) (bool, error) {
	for _, alternative := range p {
		if matched, err := alternative.Matches(n, s, s.account); matched || err != nil {
			return matched, err
		}
	}
	return false, nil
}

// valueTemplate is an attribute value template: texts[0], expressions[0], texts[1] and so on.
type valueTemplate struct {
	texts       []string
	expressions []*expression
}

func (c *compiler) valueTemplate(n *xmltree.Node, source string) valueTemplate {
	var t valueTemplate
	var text strings.Builder
	for rest := source; rest != ""; {
		length := 1
		switch {
		case strings.HasPrefix(rest, "{{"), strings.HasPrefix(rest, "}}"):
			text.WriteByte(rest[0])
			length = 2
		case rest[0] == '}':
			c.fail(n, `%q has a "}" that closes nothing; write "}}" for a brace`, source)
		case rest[0] == '{':
			end := closingBrace(rest)
			if end < 0 {
				c.fail(n, `%q has a "{" that is not closed; write "{{" for a brace`, source)
				return valueTemplate{texts: []string{""}}
			}
			t.texts = append(t.texts, text.String())
			t.expressions = append(t.expressions, c.expression(n, rest[1:end]))
			text.Reset()
			length = end + 1
		default:
			text.WriteByte(rest[0])
		}
		rest = rest[length:]
	}
	t.texts = append(t.texts, text.String())
	return t
}

// closingBrace returns the index of the first "}" outside a string literal, or -1.
func closingBrace(text string) int {
	var quote rune
	for i, r := range text {
		switch {
		case quote != 0:
			if r == quote {
				quote = 0
			}
		case r == '"' || r == '\'':
			quote = r
		case r == '}':
			return i
		}
	}
	return -1
}

func (t valueTemplate) constant() (text string, ok bool) { return t.texts[0], len(t.expressions) == 0 }

func (t valueTemplate) eval(s *state) (string, error) {
	result := t.texts[0]
	for i, e := range t.expressions {
		text, err := e.string(s)
		if err != nil {
			return "", err
		}
		s.account.Hold(len(result) + len(text) + len(t.texts[i+1]))
		result += text + t.texts[i+1]
	}
	return result, nil
}

// valueTemplates compiles some attributes of an element. An absent one gives "".
func (c *compiler) valueTemplates(n *xmltree.Node, attributes ...string) func(*state) ([]string, error) {
	templates := make([]valueTemplate, len(attributes))
	for i, name := range attributes {
		templates[i] = c.valueTemplate(n, attr(n, name))
	}
	return func(s *state) (texts []string, err error) {
		texts = make([]string, len(templates))
		for i := 0; i < len(templates) && err == nil; i++ {
			texts[i], err = templates[i].eval(s)
			s.account.Parse(len(texts[i]))
		}
		return texts, err
	}
}
