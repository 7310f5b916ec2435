package datacheck

import (
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// walker follows one expression.
type walker struct {
	*checker
	expr *model.Expr
	pos  xmltree.Pos
	// target is what the copy writes to, if the expression is its to-spec. That has a value by the time it is evaluated.
	target slot
	// createsTarget means that the path is a target which the copy creates.
	createsTarget bool
	// mayBeEmpty means that the path is one of several alternatives.
	mayBeEmpty bool
}

// walkerFor returns nil for an expression that is absent, or has no paths to follow.
func (c *checker) walkerFor(x *model.Expr) *walker {
	if x != nil && x.Code != nil {
		c.code(x.Code)
	}
	if x == nil || x.XPath == nil {
		return nil
	}
	return &walker{checker: c, expr: x, pos: x.Pos}
}

// value follows an expression, which may be nil, and returns what it selects.
func (c *checker) value(x *model.Expr, context *place) *place {
	if w := c.walkerFor(x); w != nil {
		return c.noteValue(w.follow(x.XPath.Syntax(), context))
	}
	return nil
}

func (c *checker) values(all ...*model.Expr) {
	for _, x := range all {
		c.value(x, nil)
	}
}

func (c *checker) noteValue(p *place) *place {
	if p != nil {
		c.valueIsRead[p.declaration] = true
	}
	return p
}

func (c *checker) condition(x *model.Expr, context *place) {
	if w := c.walkerFor(x); w != nil {
		w.test(x.XPath.Syntax(), context, asCondition)
	}
}

// alias follows the query of a property alias, and returns what it selects.
func (c *checker) alias(a *wsdl.Alias) *place {
	if a == nil || a.Header != nil {
		return nil
	}
	at, isKnown := c.aliases[a]
	if isKnown {
		return at
	}
	at = holder("", a.Element, a.Type)
	if a.Part != nil {
		at = holderOf(nil, a.Part)
	}
	if a.Query != nil {
		w := &walker{checker: c, expr: &model.Expr{}, pos: a.Pos}
		at = w.follow(a.Query.Syntax(), at)
	}
	c.aliases[a] = at
	return at
}

func (w *walker) follow(s xpath.Syntax, context *place) *place {
	switch s.Form {
	case xpath.VariableForm:
		return w.reference(w.expr.Refs[s.Slot])
	case xpath.ContextForm:
		return context
	case xpath.RootForm:
		if context == nil || context.top == nil {
			return nil
		}
		return &place{kind: documentKind, typ: context.top.typ, top: context.top}
	case xpath.PathForm:
		return w.path(s, context)
	case xpath.TestForm:
		role := asOperand
		if isCall(s) {
			role = asArgument
		}
		for _, operand := range s.Operands {
			w.test(operand, context, role)
		}
	case xpath.UnionForm:
		alternatives := *w
		alternatives.mayBeEmpty = true
		alternatives.operands(s, context)
	case xpath.ExtensionForm:
		w.operands(s, context)
		return w.call(w.expr.Calls[s.Slot])
	case xpath.OtherForm:
		w.operands(s, context)
	}
	return nil
}

func (w *walker) operands(s xpath.Syntax, context *place) {
	for _, operand := range s.Operands {
		w.noteValue(w.follow(operand, context))
	}
}

func (w *walker) reference(ref model.Ref) *place {
	if ref.Variable != w.target.variable {
		w.read(ref.Variable, ref.Part, w.pos)
	}
	return holderOf(ref.Variable, ref.Part)
}

func (w *walker) call(call *model.Call) *place {
	switch {
	case call.Kind == model.GetVariableProperty:
		at := w.location(call.Property, w.pos)
		if at != nil && at.kind == simpleKind { // The function returns the node that holds the value.
			at = &place{typ: at.typ}
		}
		return at
	case call.Kind != model.Reference || call.QueryIsComputed:
		return nil
	case call.Function != nil: // It may answer that there is no value, and what it returns is its own affair.
		ref := w.expr.Refs[call.Slot]
		w.value(call.Query, holderOf(ref.Variable, ref.Part))
		return nil
	}
	at := w.reference(w.expr.Refs[call.Slot])
	if query := w.walkerFor(call.Query); query != nil {
		return query.follow(call.Query.XPath.Syntax(), at)
	}
	return at
}

// location notes the read of a variable, and returns the place in it.
func (c *checker) location(l model.Location, pos xmltree.Pos) *place {
	switch {
	case l.Header != nil || (l.Alias != nil && l.Alias.Header != nil):
		return nil
	case l.Alias != nil:
		c.read(l.Variable, l.Alias.Part, pos)
		return c.alias(l.Alias)
	}
	c.read(l.Variable, l.Part, pos)
	if l.Query != nil {
		return c.value(l.Query, holderOf(l.Variable, l.Part))
	}
	return holderOf(l.Variable, l.Part)
}
