package xpath

import (
	"encoding/xml"
	"slices"
	"strings"
)

// nodeTypes has the tests that are written like calls.
var nodeTypes = map[string]Kind{
	"node": noKind, "text": TextNode, "comment": CommentNode, "processing-instruction": InstructionNode,
}

func (p *parser) path() expr {
	first := p.peek(0)
	var result path
	switch {
	case p.startsPrimary():
		result.start = p.filter()
		if !p.atSlash() {
			return result.start
		}
		result.startText = p.since(first)
	case p.atSlash():
		p.needs |= needsNode
		result.start = rootNode{}
		result.startText = "the root"
		if first.text == "/" && !startsStep(p.peek(1)) {
			p.take()
			return &result
		}
	case startsStep(first):
		p.needs |= needsNode
		result.start = contextNode{}
		result.startText = "the context node"
		result.steps = []step{p.step(first)}
	default:
		p.unexpected("a value or a path")
	}
	for p.atSlash() {
		deep := p.take().text == "//"
		if p.static.Version2 && p.peek(0).text != "." && p.startsPrimary() {
			from := result
			if deep {
				from.steps = append(from.steps, step{axis: descendantOrSelfAxis})
			}
			result = path{start: p.mapping(&from), startText: p.since(first)}
			if !p.atSlash() {
				return result.start
			}
			continue
		}
		next := p.step(first)
		if deep && next.axis == childAxis && next.predicates == nil {
			next.axis = descendantAxis // That is one walk, which needs no sort.
		} else if deep {
			result.steps = append(result.steps, step{axis: descendantOrSelfAxis})
		}
		result.steps = append(result.steps, next)
	}
	return &result
}

func (p *parser) atSlash() bool { return p.peek(0).text == "/" || p.peek(0).text == "//" }

func startsStep(t token) bool {
	return t.kind == nameToken || t.text == "*" || t.text == "@" || t.text == "." || t.text == ".."
}

// step parses the next step of the path that began at first.
func (p *parser) step(first token) step {
	var s step
	switch {
	case p.accept("."):
		s.axis = selfAxis
	case p.accept(".."):
		s.axis = parentAxis
	default:
		s.axis = p.axis()
		s.test = p.nodeTest(s.axis)
		s.predicates = p.predicates()
	}
	if p.static.Version2 && s.predicates == nil { // it also allows them after . and ..
		s.predicates = p.predicates()
	}
	s.pathText = p.since(first)
	return s
}

func (p *parser) axis() axis {
	if p.accept("@") {
		return attributeAxis
	}
	if p.peek(1).text != "::" {
		return childAxis
	}
	name := p.take()
	p.take()
	a, ok := axes[name.text]
	if !ok {
		p.fail(name, "%q is not an axis", name.text)
	}
	return a
}

func (p *parser) nodeTest(a axis) nodeTest {
	t := p.peek(0)
	if p.accept("*") {
		return nodeTest{kind: a.principal(), text: t.text}
	}
	if t.kind != nameToken {
		p.unexpected("a name")
		return nodeTest{}
	}
	p.take()
	if p.accept("(") {
		return p.nodeType(t)
	}
	if local, ok := strings.CutPrefix(t.text, "*:"); ok {
		return nodeTest{kind: a.principal(), name: xml.Name{Local: local}, byLocal: true, text: t.text}
	}
	name := p.expand(t, t.text)
	if p.static.AnyNamespace && a.principal() == ElementNode && !strings.Contains(t.text, ":") {
		return nodeTest{kind: ElementNode, name: name, byLocal: true, unprefixed: true, text: t.text}
	}
	return nodeTest{kind: a.principal(), name: name, bySpace: true, byLocal: name.Local != "*", text: t.text}
}

func (p *parser) nodeType(t token) nodeTest {
	kind, ok := nodeTypes[t.text]
	if p.static.Version2 && slices.Contains(kindTests, t.text) {
		p.unsupportedTest(t)
	} else if !ok && p.static.Version2 {
		p.fail(t, "a function such as %s() cannot follow an axis", t.text)
	} else if !ok {
		p.fail(t, "in XPath 1.0 a function such as %s() cannot be a step of a path", t.text)
	}
	test := nodeTest{kind: kind}
	if kind == InstructionNode && p.peek(0).kind == literalToken {
		test.name.Local = p.take().unquoted()
		test.byLocal = true
	}
	p.expect(")")
	test.text = p.since(t)
	return test
}

func (p *parser) predicates() []predicate {
	var predicates []predicate
	for p.accept("[") {
		outer, first := p.needs, p.peek(0)
		outerPositionCalls, earlierCalls := p.positionCalls, len(p.calls)
		p.needs, p.positionCalls = 0, 0
		condition := p.sequence()
		p.noteTested(condition)
		if p.static.Version2 {
			condition = asPosition(condition)
		}
		parsed := predicate{condition: condition, needs: p.needs, text: p.since(first), calls: p.calls[earlierCalls:]}
		if p.positionCalls == 1 {
			parsed.wantedPosition = comparedWithPosition(condition)
		}
		predicates = append(predicates, parsed)
		p.positionCalls = outerPositionCalls
		p.needs = outer | p.needs&^needsContext
		p.expect("]")
	}
	return predicates
}
