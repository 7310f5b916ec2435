package xpath

import (
	"math"
	"slices"

	"github.com/bpelrun/bpelrun/internal/xml/cost"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// This file lets $list/item[$k] and count($list/item) cost the same for any number of items, with the help of an Index.

// Indexer is an Env whose trees last for many evaluations.
type Indexer interface {
	// IndexOf returns the index of the tree that has an element, or nil if that tree has none.
	IndexOf(element *xmltree.Node) *Index
	// IsSteady tells whether a function ignores the context and has no effect, so that one call may stand for many.
	IsSteady(slot int) bool
}

// View is Eval for a caller who neither changes a node-set, nor uses it after its tree has changed.
func (e *Expr) View(at Context, env Env, account *cost.Account) (Value, error) {
	p, isPath := e.root.(*path)
	if !isPath {
		return e.Eval(at, env, account)
	}
	viewing := *e
	viewing.root = computed(func(ev *evaluator, at Context) Value { return p.view(ev, at) })
	return viewing.Eval(at, env, account)
}

// indexed returns the nodes on a step's axis that pass its test, if an index can tell them. The caller must not change them.
func (s *step) indexed(ev *evaluator, origin Node) (list NodeSet, ok bool) {
	namesChildren := s.axis == childAxis && s.test.kind == ElementNode && origin.Attr == 0
	if ev.indexer == nil || !namesChildren || !beginsLongList(origin.Tree.FirstChild) || s.picksNearby(origin) {
		return nil, false
	}
	ev.account.Climb(origin.Tree)
	index := ev.indexer.IndexOf(origin.Tree)
	if index == nil {
		return nil, false
	}
	return index.children(origin.Tree, s.test, ev.account), true
}

// picksNearby tells whether a step such as item[1] finds its node at once. That needs no index, which would have to be built
// again and again for a list that changes at its front.
func (s *step) picksNearby(origin Node) bool {
	if len(s.predicates) == 0 {
		return false
	}
	written, isLiteral := s.predicates[0].condition.(*literal)
	return isLiteral && written.value.Number() <= float64(s.test.countNearby(origin.Tree.FirstChild))
}

// view is eval for a caller who does not change the result.
func (p *path) view(ev *evaluator, at Context) NodeSet {
	nodes, isBorrowed := p.follow(ev, at)
	if isBorrowed {
		return ev.keep(nodes).(NodeSet)
	}
	return nodes
}

// size counts the nodes that a path selects.
func (p *path) size(ev *evaluator, at Context) int {
	nodes, isBorrowed := p.follow(ev, at)
	if isBorrowed {
		ev.release(nodes)
	}
	return len(nodes)
}

// size counts the items of the first argument, in XPath 2.0.
func (a arguments) size() int {
	if p, isPath := a.args[0].(*path); isPath {
		return p.size(a.ev, a.at)
	}
	return len(a.items(0))
}

// appendChosen appends those nodes of a list that satisfy some predicates. It does not change the list.
func (ev *evaluator) appendChosen(out []Node, list NodeSet, predicates []predicate) []Node {
	if len(list) > 0 && len(predicates) > 0 {
		if chosen, ok := predicates[0].lookUp(ev, list); ok {
			list, predicates = chosen, predicates[1:]
		}
	}
	ev.account.Hold(NodeSize * len(list))
	start := len(out)
	out = append(out, list...)
	return out[:start+len(ev.sift(out[start:], predicates))]
}

// lookUp applies a predicate to a list that is not empty, if it can do that without trying each node.
func (p *predicate) lookUp(ev *evaluator, list NodeSet) (chosen NodeSet, ok bool) {
	isUnsteady := func(slot int) bool { return ev.indexer == nil || !ev.indexer.IsSteady(slot) }
	if p.needs&needsNode != 0 || slices.ContainsFunc(p.calls, isUnsteady) {
		return nil, false
	}
	atFirst := Context{Node: list[0], Position: 1, Size: len(list)}
	if p.needs&needsPosition == 0 {
		return list.where(p.condition.eval(ev, atFirst)), true
	}
	if p.wantedPosition == nil {
		return nil, false
	}
	position := ev.plainNumber(p.wantedPosition.eval(ev, atFirst))
	if math.IsNaN(position) {
		return nil, false
	}
	// No other node can satisfy the predicate. Whether this one does is left to the rules of comparison.
	chosen = list.where(Number(position))
	if len(chosen) > 0 && !p.holds(ev, Context{Node: chosen[0], Position: int(position), Size: len(list)}) {
		return nil, true
	}
	return chosen, true
}

// plainNumber returns the one number that a value can be equal to, or NaN if that is not so simple.
func (ev *evaluator) plainNumber(v Value) float64 {
	nodes, _ := v.(NodeSet)
	if isNumeric(v) || is[String](v) || len(nodes) == 1 {
		return NumberOf(v, ev.account)
	}
	return math.NaN()
}

// comparedWithPosition returns the other operand of a condition such as position() = $k, or nil.
func comparedWithPosition(condition expr) expr {
	var operands []expr
	switch c := condition.(type) {
	case *position:
		return comparedWithPosition(c.of)
	case *comparison:
		if c.relation == equal {
			operands = []expr{c.left, c.right}
		}
	case *operation:
		if c.name == "=" || c.name == "eq" {
			operands = c.operands
		}
	}
	for i, operand := range operands {
		if call, isCall := operand.(*coreCall); isCall && call.text == "position()" {
			return operands[1-i]
		}
	}
	return nil
}
