package xpath

import (
	"encoding/xml"
	"slices"
	"strconv"
	"strings"

	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

const (
	functionSpace = "http://www.w3.org/2005/xpath-functions"
	// draftTypeSpace is where drafts of XPath 2.0 had the two kinds of duration. Apache ODE still knows it.
	draftTypeSpace = "http://www.w3.org/2003/11/xpath-datatypes"
)

// kindTests are the node tests of XPath 2.0 that are not supported.
var kindTests = []string{"element", "attribute", "document-node", "schema-element", "schema-attribute", "item"}

// sequence parses expressions joined by commas, which only XPath 2.0 has.
func (p *parser) sequence() expr {
	parts := []expr{p.expression()}
	for p.static.Version2 && p.accept(",") {
		parts = append(parts, p.expression())
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return &concatenation{parts}
}

// control parses if, for, some or every, and returns nil before anything else.
func (p *parser) control() expr {
	switch keyword := p.peek(0).text; {
	case keyword == "if" && p.peek(1).text == "(":
		p.take()
		c := &conditional{test: p.primary()}
		p.expect("then")
		c.then = p.expression()
		p.expect("else")
		c.otherwise = p.expression()
		return c
	case (keyword == "for" || keyword == "some" || keyword == "every") && p.peek(1).kind == variableToken:
		p.take()
		return p.loop(keyword)
	}
	return nil
}

func (p *parser) loop(keyword string) expr {
	l, v := &loop{keyword: keyword}, p.peek(0)
	if v.kind != variableToken {
		p.unexpected("a variable")
		return l
	}
	p.take()
	p.expect("in")
	l.over = p.expression()
	p.locals = append(p.locals, p.expand(v, v.text[1:]))
	switch {
	case p.accept(","):
		l.body = p.loop(keyword)
	case keyword == "for":
		p.expect("return")
		l.body = p.expression()
	default:
		p.expect("satisfies")
		l.body = p.expression()
	}
	p.locals = p.locals[:len(p.locals)-1]
	return l
}

// unary2 parses signs, a path, and a cast.
func (p *parser) unary2() expr {
	factor, signed := 1, false
	for ; p.peek(0).text == "-" || p.peek(0).text == "+"; signed = true {
		if p.take().text == "-" {
			factor = -factor
		}
	}
	e := p.path()
	if signed {
		e = operators2["*"].join(&literal{integer(factor)}, e)
	}
	switch t := p.peek(0); t.text + " " + p.peek(1).text {
	case "cast as", "castable as":
		p.take()
		p.take()
		if !IsQName(p.peek(0).text) {
			p.unexpected("the name of a type")
		}
		name := p.take()
		cast := p.cast(name, p.expand(name, name.text), e)
		cast.optional = p.accept("?")
		cast.test = t.text == "castable"
		return cast
	case "instance of", "treat as":
		p.fail(t, "%q of XPath 2.0 is not supported; test with castable as, or with self::name", t.text+" "+p.peek(1).text)
	}
	return e
}

func (p *parser) number2(t token) expr {
	if strings.ContainsAny(t.text, "eE") {
		n, _ := strconv.ParseFloat(t.text, 64) // Overflow gives the infinity that is wanted.
		return &literal{Number(n)}
	}
	d, ok := parseDecimal(t.text)
	if !ok {
		p.fail(t, "%w", errTooManyDigits)
	}
	return &literal{d}
}

type cast struct {
	of             expr
	to             string
	optional, test bool
	uncorrected    bool // as in Static
}

func (p *parser) cast(t token, name xml.Name, of expr) *cast {
	if (name.Space != xsd.Namespace && name.Space != draftTypeSpace) || !isType(name.Local) {
		p.fail(t, "%s is not a built-in type of XML Schema that a value can be cast to", t.text)
	}
	return &cast{of: of, to: name.Local, optional: true, uncorrected: p.static.Uncorrected}
}

func (c *cast) eval(ev *evaluator, at Context) Value {
	if c.test {
		all := ev.atoms(c.of.eval(ev, at))
		if len(all) != 1 {
			return Boolean(len(all) == 0 && c.optional)
		}
		ev.account.Work(atomWork(all[0]))
		_, ok := convert(all[0], c.to)
		return Boolean(ok)
	}
	v := ev.atom(c.of, at, "xs:"+c.to)
	if v == nil && c.optional {
		return nothing()
	} else if v == nil {
		v = String("")
	}
	result, err := Cast(v, c.to)
	if c.uncorrected {
		result = withoutOctets(result)
	}
	return ev.answer(c.to, result, err)
}

// call2 compiles the call of a function or constructor of XPath 2.0, and returns nil for any other.
func (p *parser) call2(t token, name xml.Name, args []expr) expr {
	switch name.Space {
	case xsd.Namespace, draftTypeSpace:
		if len(args) != 1 {
			p.fail(t, "%s() takes 1 argument, not %d", t.text, len(args))
			return &literal{nothing()}
		}
		if name.Local == "QName" {
			return p.qname(t, args[0])
		}
		return p.cast(t, name, args[0])
	case "", functionSpace:
		f, ok := function2(name.Local)
		if !ok && slices.Contains(kindTests, t.text) {
			p.unsupportedTest(t)
		} else if !ok && name.Space == "" && p.static.ExtensionsNeedNoPrefix {
			return nil
		} else if !ok {
			p.fail(t, "%s() is not among the supported functions of XPath 2.0", t.text)
		}
		call := p.coreCall(t, f, args)
		if flags, searches := flagsArgument[name.Local]; searches && p.err == nil {
			p.precompile(t, call, flags)
		}
		return call
	}
	return nil
}

func (p *parser) unsupportedTest(t token) {
	p.fail(t, "the node test %s() of XPath 2.0 is not supported; write a name, *, @* or node()", t.text)
}

func stringLiteral(e expr) (string, bool) {
	if l, ok := e.(*literal); ok {
		text, ok := l.value.(String)
		return string(text), ok
	}
	return "", false
}

func (p *parser) qname(t token, arg expr) expr {
	text, ok := stringLiteral(arg)
	if !ok {
		p.fail(t, "%s() takes a name in quotes; for any other, use QName() or resolve-QName()", t.text)
	}
	q, err := ParseQName(text, func(string) (string, bool) { return p.expand(t, strings.TrimSpace(text)).Space, true })
	if err != nil {
		p.fail(t, "%w", err)
	}
	return &literal{q}
}

// mapping parses a step that is a call or stands in parentheses.
func (p *parser) mapping(from expr) expr {
	outer := p.needs
	m := &mapping{from, p.filter()}
	p.needs = outer | p.needs&^needsContext
	return m
}

func asPosition(condition expr) expr {
	switch c := condition.(type) {
	case *literal:
		return &literal{Plain(c.value)}
	case *path:
		return c
	default:
		return &position{c}
	}
}
