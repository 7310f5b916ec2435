package jpdl

import (
	"cmp"
	"errors"
	"strings"

	"github.com/bpelrun/bpelrun/bpel"
	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/lang/script"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// expr compiles a text with expressions in it. An empty text gives nil.
func (c *compiler) expr(e *element, text string) *graph.Expr {
	if text == "" {
		return nil
	}
	template, err := script.CompileTemplate(text)
	if err != nil {
		c.refuse(e, "JP005", "in %.80q: %v", text, err)
	}
	return &graph.Expr{Text: text, Pos: c.file.Pos(e), Template: template}
}

func (c *compiler) attrExpr(e *element, name string) *graph.Expr {
	return c.expr(e, attr(e, name))
}

// textExpr reads what may be a child or an attribute.
func (c *compiler) textExpr(e *element, name string) *graph.Expr {
	if child := c.onlyChild(e, name); child != nil {
		return c.expr(child, xmltree.TrimSpace(xmltree.Text(child)))
	}
	return c.attrExpr(e, name)
}

// condition reads the condition of a transition or a task, or returns nil.
func (c *compiler) condition(e *element) *graph.Expr {
	text := xmltree.TrimSpace(attr(e, "condition"))
	if child := c.onlyChild(e, "condition"); child != nil && text == "" {
		e = child
		text = cmp.Or(xmltree.TrimSpace(xmltree.Text(child)), xmltree.TrimSpace(attr(child, "expression")))
	}
	x := c.expr(e, text)
	isPlainText := x != nil && x.Template != nil && x.Template.Literal()
	if isPlainText && !among("true false", strings.ToLower(text)) {
		c.warn(e, "JP009", "the condition is plain text, so it is never true; write it as #{%.80s}", text)
	}
	return x
}

func (c *compiler) script(e *element) *graph.Script {
	s := &graph.Script{Mappings: c.mappings(e)}
	holder := cmp.Or(c.onlyChild(e, "expression"), e)
	var text strings.Builder
	for n := holder.FirstChild; n != nil; n = n.NextSibling {
		if xmltree.IsText(n) {
			text.WriteString(n.Data)
		}
	}
	var err error
	s.Program, err = script.CompileBeanShell(text.String(), graph.ScriptMembers)
	if err != nil {
		pos := c.file.Pos(holder)
		if at, is := errors.AsType[*script.Error](err); is {
			err = at.Err
			if at.Line > 1 {
				pos.Line = pos.Line + at.Line - 1
				pos.Column = at.Column
			}
		}
		c.report(pos, bpel.Error, "JP005", "in the script: %v", err)
	}
	return s
}
