package xpath

import (
	"encoding/xml"
	"slices"
	"strconv"
	"strings"

	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

const maxNesting = 200

// parser descends the grammar. After its first error it sees only the end of the text, so every rule winds up.
type parser struct {
	text    string
	static  Static
	tokens  []token // those not yet taken
	taken   int     // where the last token taken ends
	nesting int
	needs   needs // of the innermost predicate, or else of the whole expression
	err     error

	calls         []int // the slots of the extension functions that have been called so far
	positionCalls int   // how often position() has been called in the innermost predicate

	operators map[string]operator
	locals    []xml.Name // the variables of the loops around this place
}

func newParser(text string, s Static) *parser {
	tokens, err := lex(text, s)
	p := &parser{text: text, static: s, tokens: tokens, err: err, operators: operators}
	if s.Version2 {
		p.operators = operators2
	}
	return p
}

func (p *parser) peek(ahead int) token { return p.tokens[min(ahead, len(p.tokens)-1)] }

func (p *parser) take() token {
	t := p.tokens[0]
	if t.kind != endToken {
		p.tokens = p.tokens[1:]
		p.taken = t.end
	}
	return t
}

func (p *parser) accept(text string) bool {
	found := p.peek(0).text == text
	if found {
		p.take()
	}
	return found
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.unexpected(`"` + text + `"`)
	}
}

// since returns the text from a token up to the last one taken.
func (p *parser) since(first token) string { return p.text[first.start:max(first.start, p.taken)] }

func (p *parser) fail(at token, format string, args ...any) {
	if p.err == nil {
		p.err = errorAt(p.text, at.start, format, args...)
		p.tokens = p.tokens[len(p.tokens)-1:]
	}
}

func (p *parser) unexpected(wanted string) {
	t := p.peek(0)
	lower := strings.ToLower(t.text)
	switch {
	case t.kind == endToken:
		p.fail(t, "expected %s, but the expression ends", wanted)
	case lower != t.text && p.operators[lower].level > 0:
		p.fail(t, "%q is not an XPath operator; write %q", t.text, lower)
	default:
		p.fail(t, "expected %s, but found %q", wanted, t.text)
	}
}

func (p *parser) finish() error {
	if p.peek(0).kind != endToken {
		p.unexpected("an operator")
	}
	return p.err
}

func (p *parser) expression() expr {
	if p.static.Version2 {
		defer p.nest()()
		if e := p.control(); e != nil {
			return e
		}
	}
	return p.binary(1)
}

// binary parses operands joined by operators that bind at least as tightly as level.
func (p *parser) binary(level int) expr {
	left := p.unary()
	for {
		op := p.operators[p.peek(0).text]
		if op.level < level {
			return left
		}
		symbol := p.take().text
		right := p.binary(op.level + 1)
		p.noteTestedOperands(symbol, left, right)
		left = showingOperands(op.join(left, right), symbol, left, right)
	}
}

// nest is called on every cycle of the grammar.
func (p *parser) nest() (leave func()) {
	p.nesting++
	if p.nesting > maxNesting {
		p.fail(p.peek(0), "the expression is nested more than %d deep", maxNesting)
	}
	return func() { p.nesting-- }
}

func (p *parser) unary() expr {
	if p.static.Version2 {
		return p.unary2()
	}
	defer p.nest()()
	if p.accept("-") {
		return &negation{p.unary()}
	}
	operands := []expr{p.path()}
	for p.accept("|") {
		operands = append(operands, p.path())
	}
	if len(operands) == 1 {
		return operands[0]
	}
	return &union{operands}
}

func (p *parser) filter() expr {
	first := p.peek(0)
	of := p.primary()
	text := p.since(first)
	if predicates := p.predicates(); predicates != nil {
		return &filter{of, text, predicates, p.static.Version2}
	}
	return of
}

func (p *parser) startsPrimary() bool {
	switch t := p.peek(0); t.kind {
	case variableToken, numberToken, literalToken:
		return true
	case nameToken:
		_, nodeType := nodeTypes[t.text]
		return p.peek(1).text == "(" && !nodeType
	default:
		return t.text == "(" || (t.text == "." && p.static.Version2 && !strings.HasPrefix(p.peek(1).text, "/"))
	}
}

func (p *parser) primary() expr {
	switch t := p.take(); t.kind {
	case variableToken:
		return p.variable(t)
	case numberToken:
		if p.static.Version2 {
			return p.number2(t)
		}
		number, _ := strconv.ParseFloat(t.text, 64) // The only error is overflow, for which infinity is the answer.
		return &literal{Number(number)}
	case literalToken:
		return &literal{String(t.unquoted())}
	case nameToken:
		return p.call(t)
	default:
		if t.text == "." {
			p.needs |= needsNode
			return contextItem{}
		}
		if p.static.Version2 && p.accept(")") {
			return &literal{nothing()}
		}
		inner := p.sequence()
		p.expect(")")
		return inner
	}
}

// unquoted undoes the doubled quotes of XPath 2.0. A literal of XPath 1.0 cannot hold its own quote.
func (t token) unquoted() string {
	quote := t.text[:1]
	return strings.ReplaceAll(t.text[1:len(t.text)-1], quote+quote, quote)
}

func (p *parser) variable(t token) expr {
	p.needs |= needsVariable
	v := &variable{text: t.text}
	name := p.expand(t, t.text[1:])
	for slot, bound := range slices.Backward(p.locals) {
		if bound == name {
			return local{slot}
		}
	}
	if p.static.Computed != nil {
		if slot, ok := p.static.Computed(name); ok {
			return &extensionCall{slot: slot, text: t.text}
		}
	}
	if p.static.Variable == nil {
		p.fail(t, "%s: variables cannot be used here", t.text)
	}
	if p.err == nil {
		var err error
		v.slot, err = p.static.Variable(name)
		if err != nil {
			p.fail(t, "%w", err)
		}
	}
	return v
}

func (p *parser) call(t token) expr {
	if !IsQName(t.text) {
		p.fail(t, "%q is not the name of a function", t.text)
	}
	name := p.expand(t, t.text)
	p.expect("(")
	var args []expr
	if !p.accept(")") {
		for args = append(args, p.expression()); p.accept(","); {
			args = append(args, p.expression())
		}
		p.expect(")")
	}
	if p.static.Version2 {
		if call := p.call2(t, name, args); call != nil {
			return showingOperands(call, t.text, args...)
		}
	} else if f, ok := functions[name.Local]; ok && name.Space == "" {
		return p.coreCall(t, f, args)
	}
	return p.extensionCall(t, name, args)
}

func (p *parser) coreCall(t token, f function, args []expr) *coreCall {
	if len(args) < f.min || len(args) > f.max {
		p.fail(t, "%s() takes %s, not %d", t.text, f.arity(), len(args))
	}
	p.needs |= f.needs
	if f.needs&needsPosition != 0 {
		p.positionCalls++
	}
	if len(args) == 1 && (t.text == "not" || t.text == "boolean") {
		p.noteTested(args[0])
	}
	if len(args) == 0 && f.max == 1 {
		p.needs |= needsNode
		args = []expr{&path{start: contextNode{}}}
		if p.static.Version2 {
			args[0] = contextItem{}
		}
	}
	return &coreCall{text: t.text + "()", body: f.body, args: args, uncorrected: p.static.Uncorrected}
}

func (p *parser) extensionCall(t token, name xml.Name, args []expr) expr {
	p.needs |= needsExtension
	call := &extensionCall{text: t.text + "()", args: args}
	if p.static.Function == nil {
		p.fail(t, "%s is not a function of XPath 1.0", call.text)
	}
	if p.err != nil {
		return call
	}
	known := make([]Argument, len(args))
	for i, arg := range args {
		known[i].Literal, known[i].IsLiteral = stringLiteral(arg)
	}
	var err error
	call.slot, err = p.static.Function(name, known)
	if err != nil {
		p.fail(t, "%w", err)
	}
	p.calls = append(p.calls, call.slot)
	return call
}

// expand resolves a QName. In XPath 1.0 a name without a prefix is in no namespace.
func (p *parser) expand(at token, qname string) xml.Name {
	prefix, local, prefixed := strings.Cut(qname, ":")
	if !prefixed {
		return xml.Name{Local: qname}
	}
	if prefix == "xml" {
		return xml.Name{Space: xmltree.XMLNamespace, Local: local}
	}
	if p.static.Namespace != nil {
		if uri, ok := p.static.Namespace(prefix); ok {
			return xml.Name{Space: uri, Local: local}
		}
	}
	p.fail(at, "the prefix %q of %s is not declared", prefix, at.text)
	return xml.Name{}
}
