package script

import (
	"slices"
	"strings"
)

// Template is text with expressions in #{…} or ${…}.
type Template struct {
	source  string
	parts   []term
	literal bool
}

// term is a compiled expression.
type term func(*Run) Value

// CompileTemplate fails with an *Error.
func CompileTemplate(source string) (*Template, error) {
	t := &Template{source: source, literal: true}
	if err := Attempt(t.parse); err != nil {
		return nil, err
	}
	return t, nil
}

func (t *Template) parse() {
	CheckSource(t.source)
	var text []byte
	flush := func() {
		if len(text) > 0 {
			t.parts = append(t.parts, constant(String(string(text))))
			text = nil
		}
	}
	opens := func(i int) bool {
		return strings.HasPrefix(t.source[i:], "#{") || strings.HasPrefix(t.source[i:], "${")
	}
	for i := 0; i < len(t.source); i++ {
		if t.source[i] == '\\' && opens(i+1) {
			i++
		} else if opens(i) {
			flush()
			p := elParser{lexer{source: t.source, end: i + 2}}
			p.next()
			t.parts = append(t.parts, p.expression())
			t.literal = false
			if p.text != "}" {
				p.unexpected(`"}"`)
			}
			i = p.start
			continue
		}
		text = append(text, t.source[i])
	}
	flush()
}

// Literal reports whether the template has no expression.
func (t *Template) Literal() bool { return t.literal }

// Eval gives the value of a template that is one expression, and otherwise a string. It fails with an *Error.
func (t *Template) Eval(env Env) (v Value, err error) {
	r := NewRun(env)
	if err := r.cover(func() { v = t.eval(r) }); err != nil {
		return Value{}, ErrorAt(t.source, r.Offset, err)
	}
	return v, nil
}

// sourceWork is the cost of each byte of a template. It has no loop, so no part of it runs twice.
const sourceWork = 2

func (t *Template) eval(r *Run) Value {
	r.Work(Times(len(t.source), sourceWork))
	if len(t.parts) == 1 {
		v := t.parts[0](r)
		if !t.literal { // Its caller may store it, or make a text of it.
			v = r.clone(v)
			r.PayForEncoding(v)
		}
		return v
	}
	texts := make([]string, len(t.parts))
	for i, part := range t.parts {
		texts[i] = r.plainText(part(r))
		r.Allocate(int64(len(texts[i])))
	}
	return String(strings.Join(texts, ""))
}

// Test evaluates a condition. Null is false, and a string is true if it says so; space around it does not count.
func (t *Template) Test(env Env) (result bool, err error) {
	v, err := t.Eval(env)
	if err != nil {
		return false, err
	}
	if v.kind == KindString {
		v.text = strings.TrimSpace(v.text)
	}
	if err := Attempt(func() { result = elBool(v) }); err != nil {
		return false, ErrorAt(t.source, 0, err)
	}
	return result, nil
}

func constant(v Value) term { return func(*Run) Value { return v } }

type elParser struct{ lexer }

var (
	elLevels = [][]string{{"||"}, {"&&"}, {"==", "!="}, {"<", ">", "<=", ">="}, {"+", "-"}, {"*", "/", "%"}}
	elWords  = map[string]string{
		"or": "||", "and": "&&", "eq": "==", "ne": "!=", "lt": "<", "gt": ">", "le": "<=", "ge": ">=", "div": "/", "mod": "%", "not": "!",
	}
)

func (p *elParser) operator() string {
	if sign, ok := elWords[p.text]; ok {
		return sign
	}
	return p.text
}

func (p *elParser) expression() term {
	defer p.unwind(p.nesting)
	p.deeper()
	test := p.binary(0)
	if !p.take("?") {
		return test
	}
	yes := p.expression()
	p.expect(":")
	no := p.expression()
	return func(r *Run) Value {
		if elBool(test(r)) {
			return yes(r)
		}
		return no(r)
	}
}

func (p *elParser) binary(level int) term {
	if level == len(elLevels) {
		return p.unary()
	}
	made := p.binary(level + 1)
	for slices.Contains(elLevels[level], p.operator()) {
		op := p.operator()
		at := p.start
		left := made
		p.next()
		right := p.binary(level + 1)
		made = func(r *Run) Value {
			a := left(r)
			r.Offset = at
			if op == "||" && elBool(a) || op == "&&" && !elBool(a) {
				return Bool(op == "||")
			}
			b := right(r)
			r.Offset = at
			return r.elBinary(op, a, b)
		}
	}
	return made
}

func (p *elParser) unary() term {
	op := p.operator()
	at := p.start
	if op != "-" && op != "!" && op != "empty" {
		return p.path()
	}
	defer p.unwind(p.nesting)
	p.deeper()
	p.next()
	operand := p.unary()
	return func(r *Run) Value {
		v := operand(r)
		r.Offset = at
		return r.elUnary(op, v)
	}
}

func (p *elParser) path() term {
	made := p.primary()
	for p.text == "." || p.text == "[" {
		var key term
		var args []term
		base, at := made, p.start
		if p.take(".") {
			key = constant(String(p.word()))
		} else {
			p.next()
			key = p.expression()
			p.expect("]")
		}
		called := p.take("(")
		if called {
			p.list(")", func() { args = append(args, p.expression()) })
		}
		made = func(r *Run) Value {
			v := base(r)
			if v.IsNull() {
				return v
			}
			name := key(r)
			values := make([]Value, len(args))
			for i, arg := range args {
				values[i] = arg(r)
			}
			r.Offset = at
			if called {
				return r.Invoke(r.clone(v), r.plainText(name), values)
			}
			return r.elMember(v, name)
		}
	}
	return made
}

func (p *elParser) primary() term {
	switch value := p.value; {
	case p.kind == literalToken:
		p.next()
		return constant(value)
	case p.take("("):
		inner := p.expression()
		p.expect(")")
		return inner
	case p.kind != wordToken || elWords[p.text] != "":
		p.unexpected("a value")
	}
	name := p.word()
	return func(r *Run) Value {
		v, _ := r.Resolve(name)
		return v
	}
}
