package bpel

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

const snippetKind = "snippet"

// snippet compiles run:go, which may use any variable in scope.
func (c *compiler) snippet(n *node, a *model.Snippet) {
	function := attr(n.element, "function")
	a.Code = c.newCode(n, n.element, snippetKind, function)
	a.Code.Name = function
	a.Code.IsGo = true
	for _, name := range visible(n, variablesOf) {
		c.variable(n, n.element, name)
	}
	c.process.Snippets = append(c.process.Snippets, a)
}

// embeddedSnippet compiles an activity whose code a dialect has found.
func (c *compiler) embeddedSnippet(parent *node, r role, e *element, source dialect.Snippet) model.Activity {
	a := &model.Snippet{}
	n := c.begin(parent, r, e, a)
	a.Kind = snippetKind
	a.Code = c.newCode(n, e, snippetKind, source.Text)
	c.compileCode(n, e, a.Code, source.Language)
	a.CommitAfter = a.CommitAfter || a.Code.Commits
	c.process.Snippets = append(c.process.Snippets, a)
	return a
}

// embeddedExpression compiles an expression in the language of a dialect.
func (b *binder) embeddedExpression(language dialect.Language) {
	code := b.newCode(b.node, b.element, b.element.Data, b.expr.Text)
	code.Result = resultType(b.element)
	if b.usage == asJoin {
		for _, target := range grouped(b.node.element, "target") {
			if l := b.incoming(attr(target, "linkName")); l != nil {
				code.Links = append(code.Links, l)
			}
		}
	}
	b.compileCode(b.node, b.element, code, language)
	for _, v := range slices.Concat(code.Reads, code.Writes) {
		b.slotOf(model.Ref{Variable: v})
	}
	b.expr.Code = code
}

// resultType returns the type of the value that an element wants of its expression.
func resultType(e *element) *xsd.Type {
	switch e.Data {
	case "condition", "joinCondition", "transitionCondition":
		return xsd.Builtin("boolean")
	case "startCounterValue", "finalCounterValue", "branches":
		return xsd.Builtin("long")
	}
	return xsd.Builtin("string")
}

func (c *compiler) newCode(n *node, e *element, kind, text string) *model.Code {
	code := &model.Code{Text: text, Element: kind, Pos: c.File.Pos(e), Prefixes: e, Visible: map[string]*model.Variable{}}
	for _, name := range visible(n, variablesOf) {
		code.Visible[name] = lookup(n, variablesOf, name)
	}
	c.process.Code = append(c.process.Code, code)
	return code
}

func (c *compiler) compileCode(n *node, e *element, code *model.Code, language dialect.Language) {
	language(code) // It may cut what is no code from the text.
	code.Name = c.nameOfCode(e, code)
	for _, v := range code.Reads {
		c.access(n, e, v.Name, reads)
	}
	for _, v := range code.Writes {
		c.access(n, e, v.Name, writes)
	}
}

// nameOfCode returns the name of the activity that some code is or belongs to. For one without a name it returns the kind
// and the code's fingerprint.
func (c *compiler) nameOfCode(e *element, code *model.Code) string {
	for e.Parent != nil && !syntax.IsActivity(e) && !is(e, "process") {
		e = e.Parent
	}
	switch {
	case attr(e, "name") != "":
		return attr(e, "name")
	case c.AnnotationOf(e).Snippet != nil:
		return snippetKind + fingerprint(code)
	}
	return e.Data + fingerprint(code)
}

// fingerprint tells code from other code of its name. Bindings apply to all versions, so it depends on the text and not on
// the place. White space does not count, since editors change it.
func fingerprint(code *model.Code) string {
	sum := sha256.Sum256([]byte(code.Element + " " + strings.Join(strings.Fields(code.Text), " ")))
	return fmt.Sprintf(".%x", sum[:4])
}

// finishCode adds a fingerprint to each name of embedded code that a partner link or other code has too, and reports the code
// that needs a binding.
func (c *compiler) finishCode() {
	slices.SortStableFunc(c.process.Code, func(a, b *model.Code) int { return comparePositions(a.Pos, b.Pos) })
	uses := map[string]int{}
	for _, link := range c.process.PartnerLinks {
		uses[link.Name]++
	}
	for _, code := range c.process.Code {
		uses[code.Name]++
	}
	for _, code := range c.process.Code {
		if code.IsGo {
			continue
		}
		if suffix := fingerprint(code); uses[code.Name] > 1 && !strings.HasSuffix(code.Name, suffix) {
			code.Name += suffix
		}
		if code.Run == nil {
			c.reportNeedOfBinding(code)
		}
	}
}

func comparePositions(a, b xmltree.Pos) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
}

func (c *compiler) reportNeedOfBinding(code *model.Code) {
	bindings := "a script, an address or a Go function"
	if code.IsExpression() {
		bindings = "a script or a Go function"
	}
	c.Findings.Report(code.Pos, finding.Suspect, model.UnboundCode,
		"the %s %q needs a binding, because %s; bind %q to %s, or else an instance that comes here stops with an incident",
		code.Element, code.Name, code.Obstacle, attr(c.File.Root, "name")+"/"+code.Name, bindings)
}
