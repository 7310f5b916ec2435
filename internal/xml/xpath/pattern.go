package xpath

import (
	"slices"

	"github.com/bpelrun/bpelrun/internal/xml/cost"
)

// Pattern is one alternative of an XSLT match pattern. It is immutable, and safe for concurrent use.
type Pattern struct {
	anchor expr // the root, id() or key(); nil for a relative pattern
	steps  []patternStep
}

type patternStep struct {
	step
	deep       bool // it follows "//"
	positional bool // a predicate may depend on the node's place among its siblings
}

// CompilePattern parses an XSLT pattern, and returns the alternatives that "|" separates.
func CompilePattern(text string, s Static) ([]*Pattern, error) {
	p := newParser(text, s)
	patterns := []*Pattern{p.pattern()}
	for p.accept("|") {
		patterns = append(patterns, p.pattern())
	}
	if p.peek(0).kind != endToken {
		p.unexpected(`"|" or the end of the pattern`)
	}
	if p.err != nil {
		return nil, p.err
	}
	return patterns, nil
}

func (p *parser) pattern() *Pattern {
	var result Pattern
	switch first := p.peek(0); {
	case p.atSlash():
		result.anchor = rootNode{}
		if first.text == "/" && !startsStep(p.peek(1)) {
			p.take()
			return &result
		}
	case p.startsPrimary() && (first.text == "id" || first.text == "key"):
		result.anchor = p.primary()
	default:
		result.steps = []patternStep{p.patternStep(false)}
	}
	for p.atSlash() {
		result.steps = append(result.steps, p.patternStep(p.take().text == "//"))
	}
	return &result
}

func (p *parser) patternStep(deep bool) patternStep {
	first := p.peek(0)
	s := p.step(first)
	if s.axis != childAxis && s.axis != attributeAxis {
		p.fail(first, "a pattern can use only the child and attribute axes")
	}
	return patternStep{s, deep, slices.ContainsFunc(s.predicates, predicate.positional)}
}

func (p predicate) positional() bool {
	switch condition := p.condition.(type) {
	case *path, *comparison, *logic, *union, *filter:
		return p.needs&(needsPosition|needsSize) != 0
	case *coreCall:
		boolean := slices.Contains([]string{"not()", "boolean()", "contains()", "starts-with()", "lang()"}, condition.text)
		return !boolean || p.needs&(needsPosition|needsSize) != 0
	default:
		return true
	}
}

// Priority returns the default priority of a template with this pattern.
func (p *Pattern) Priority() float64 {
	if p.anchor != nil || len(p.steps) != 1 || p.steps[0].predicates != nil {
		return 0.5
	}
	switch test := p.steps[0].test; {
	case test.byLocal:
		return 0
	case test.bySpace:
		return -0.25
	default:
		return -0.5
	}
}

// Matches tells whether a node matches the pattern.
func (p *Pattern) Matches(n Node, env Env, account *cost.Account) (bool, error) {
	account.Work(1)
	// Most patterns fail here, before an evaluator is needed.
	if len(p.steps) > 0 && !p.steps[len(p.steps)-1].admits(n) {
		return false, nil
	}
	ev := newEvaluator(env, account)
	defer ev.close()
	mark := account.Mark()
	matched := p.matches(ev, n, len(p.steps)) == match
	account.Release(mark)
	return matched && ev.err == nil, ev.err
}

type outcome uint8

const (
	match outcome = iota
	mismatch
	// hopeless is a mismatch after "//" has tried every ancestor. A start higher up has only fewer ancestors, so
	// not retrying keeps a//b//c//d from taking exponential time.
	hopeless
)

// matches tries the anchor and the first count steps, from right to left.
func (p *Pattern) matches(ev *evaluator, n Node, count int) outcome {
	ev.account.Work(operatorWork)
	if count == 0 {
		if p.anchored(ev, n) {
			return match
		}
		return mismatch
	}
	s := &p.steps[count-1]
	if !s.admits(n) || !s.satisfied(ev, n) {
		return mismatch
	}
	for above, ok := n.Parent(); ok; above, ok = above.Parent() {
		if result := p.matches(ev, above, count-1); result != mismatch || !s.deep {
			return result
		}
	}
	return hopeless
}

func (p *Pattern) anchored(ev *evaluator, n Node) bool {
	switch p.anchor.(type) {
	case nil:
		return true
	case rootNode:
		return n.Kind() == RootNode
	default:
		nodes := ev.nodes(p.anchor, Context{n, 1, 1}, "a pattern")
		defer ev.release(nodes)
		return slices.Contains(nodes, n)
	}
}

func (s *patternStep) admits(n Node) bool {
	kind := n.Kind()
	return kind != RootNode && kind != NamespaceNode && (kind == AttributeNode) == (s.axis == attributeAxis) && s.test.matches(n)
}

func (s *patternStep) satisfied(ev *evaluator, n Node) bool {
	if !s.positional {
		return len(ev.sift([]Node{n}, s.predicates)) == 1
	}
	parent, _ := n.Parent()
	selected := s.from(ev, ev.borrow(), parent)
	defer ev.release(selected)
	return slices.Contains(selected, n)
}
