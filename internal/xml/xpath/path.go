package xpath

import (
	"encoding/xml"
	"slices"
)

type contextNode struct{}

func (c contextNode) eval(ev *evaluator, at Context) Value { return ev.keep(ev.nodes(c, at, "")) }

type rootNode struct{}

func (rootNode) eval(ev *evaluator, at Context) Value {
	if !ev.hasContext(at) {
		return NodeSet(nil)
	}
	ev.account.Work(callWork)
	return NodeSet{RootOf(at.Node, ev.account)}
}

type path struct {
	start     expr
	startText string
	steps     []step
}

type step struct {
	axis       axis
	test       nodeTest
	predicates []predicate
	pathText   string // the path up to and with this step; "" for the step that "//" stands for
}

type nodeTest struct {
	kind             Kind // noKind for node()
	name             xml.Name
	bySpace, byLocal bool
	unprefixed       bool // it matches any namespace only because of Static.AnyNamespace
	text             string
}

func (t *nodeTest) matches(n Node) bool {
	kind := n.Kind()
	if kind != t.kind || kind == noKind {
		return t.kind == noKind && kind != noKind
	}
	if kind == ElementNode {
		return (!t.byLocal || n.Tree.Data == t.name.Local) && (!t.bySpace || n.Tree.NamespaceURI == t.name.Space)
	}
	name := n.Name()
	return (!t.byLocal || name.Local == t.name.Local) && (!t.bySpace || name.Space == t.name.Space)
}

func (p *path) eval(ev *evaluator, at Context) Value { return ev.keep(p.selectNodes(ev, at)) }

// selectNodes returns a borrowed buffer.
func (p *path) selectNodes(ev *evaluator, at Context) []Node {
	nodes, isBorrowed := p.follow(ev, at)
	if isBorrowed {
		return nodes
	}
	return ev.appendChosen(ev.borrow(), nodes, nil)
}

// follow returns a borrowed buffer, or else a list of an Index, which the caller must not change.
//
// While no node is an ancestor of another, their subtrees do not overlap, so a downward step from each in turn
// gives document order without a sort.
func (p *path) follow(ev *evaluator, at Context) (selected []Node, isBorrowed bool) {
	ev.account.Work(pathWork + len(p.steps))
	mark := ev.account.Mark()
	nodes, next := ev.nodes(p.start, at, "a path"), ev.borrow()
	flat := false
	for i := range p.steps {
		s := &p.steps[i]
		if i == len(p.steps)-1 && len(nodes) == 1 && s.predicates == nil && ev.err == nil {
			if list, ok := s.indexed(ev, nodes[0]); ok {
				ev.release(nodes)
				ev.release(next)
				return list, false
			}
		}
		ordered := len(nodes) <= 1 || (flat && s.axis.downward())
		reached := s.fromEach(ev, next[:0], nodes, ordered)
		nodes, next = reached, nodes
		ev.account.ReleaseAllBut(mark, NodeSize*len(nodes))
		flat = ordered && s.axis.flat()
	}
	ev.release(next)
	return nodes, true
}

func (s *step) fromEach(ev *evaluator, out, origins []Node, ordered bool) []Node {
	// Overlapping axes give a quadratic number of duplicates, which are dropped before they fill the memory.
	crowded := maxSpare
	mark := ev.account.Mark()
	for _, origin := range origins {
		if ev.err != nil {
			return out[:0]
		}
		out = s.from(ev, out, origin)
		if !ordered && len(out) > crowded {
			out = ev.order.sort(out)
			crowded = max(crowded, 2*len(out))
		}
		ev.account.ReleaseAllBut(mark, NodeSize*len(out))
	}
	if ordered {
		return out
	}
	return ev.order.sort(out)
}

// appendDoubling is append with less garbage. Append grows a long list by a quarter, and so allocates five times its size.
func appendDoubling(nodes []Node, n Node) []Node {
	if len(nodes) == cap(nodes) {
		nodes = slices.Grow(nodes, len(nodes))
	}
	return append(nodes, n)
}

// from appends what the step selects from one node, in document order.
func (s *step) from(ev *evaluator, out []Node, origin Node) []Node {
	ev.account.Work(s.startWork(origin))
	if list, ok := s.indexed(ev, origin); ok {
		return ev.appendChosen(out, list, s.predicates)
	}
	nodeWork := s.nodeWork(origin)
	start, predicates := len(out), s.predicates
	if len(predicates) > 0 && predicates[0].invariant() {
		out = s.pick(ev, out, origin, nodeWork)
		predicates = predicates[1:]
	} else {
		s.axis.walk(origin, func(n Node) bool {
			ev.account.Work(nodeWork)
			if s.test.matches(n) {
				ev.account.Hold(NodeSize)
				out = appendDoubling(out, n)
			}
			return true
		})
	}
	out = out[:start+len(ev.sift(out[start:], predicates))]
	if s.axis.reverse() {
		slices.Reverse(out[start:])
	}
	return out
}

// startWork is that of what a walk along the axis does besides yielding nodes.
func (s *step) startWork(origin Node) int {
	switch s.axis {
	case attributeAxis:
		return operatorWork + len(origin.Tree.Attr)/4
	case followingAxis, precedingAxis:
		return operatorWork + depth(origin.Tree)
	default:
		return operatorWork
	}
}

// nodeWork is that of testing one node on the axis.
func (s *step) nodeWork(origin Node) int {
	if s.axis == namespaceAxis || origin.Attr < 0 {
		return bindingsWork(origin.Tree)
	}
	return 1
}

// pick applies a first predicate that has one value for all nodes, and stops at the position if that is a number.
func (s *step) pick(ev *evaluator, out []Node, origin Node, nodeWork int) []Node {
	var value Value
	position := Number(0)
	s.axis.walk(origin, func(n Node) bool {
		ev.account.Work(nodeWork)
		if !s.test.matches(n) {
			return true
		}
		// A predicate that no node reaches must not fail, so it waits for the first.
		position++
		if value == nil {
			value = s.predicates[0].condition.eval(ev, Context{})
		}
		wanted, numeric := value.(Number)
		if position == wanted || (!numeric && value.Boolean()) {
			ev.account.Hold(NodeSize)
			out = append(out, n)
			return !numeric
		}
		return position < wanted
	})
	return out
}

type predicate struct {
	condition expr
	needs     needs
	text      string
	calls     []int // the slots of its extension functions
	// wantedPosition is $k in position() = $k, where $k does not depend on the position. Otherwise it is nil.
	wantedPosition expr
}

// invariant tells whether the value is the same for every node. An extension function sees the context.
func (p *predicate) invariant() bool { return p.needs&(needsContext|needsExtension) == 0 }

func (p *predicate) holds(ev *evaluator, at Context) bool {
	ev.account.Work(1)
	mark := ev.account.Mark()
	holds := p.test(ev, at)
	ev.account.Release(mark)
	return holds
}

func (p *predicate) test(ev *evaluator, at Context) bool {
	if nodes, ok := p.condition.(*path); ok {
		return ev.boolean(nodes, at)
	}
	value := p.condition.eval(ev, at)
	if position, numeric := value.(Number); numeric {
		return position == Number(at.Position)
	}
	return value.Boolean()
}

// sift keeps the nodes that satisfy the predicates, in place.
func (ev *evaluator) sift(nodes []Node, predicates []predicate) []Node {
	for p := range predicates {
		kept := nodes[:0]
		for i, n := range nodes {
			if ev.err == nil && predicates[p].holds(ev, Context{n, i + 1, len(nodes)}) {
				kept = append(kept, n)
			}
		}
		nodes = kept
	}
	return nodes
}

type filter struct {
	of         expr
	ofText     string
	predicates []predicate
	anyItems   bool // in XPath 2.0
}

func (f *filter) eval(ev *evaluator, at Context) Value {
	// A position is looked up, so that key('k', .)[1] and $nodes[$i] cost the same for any number of nodes.
	if p, isPath := f.of.(*path); isPath {
		return ev.keep(ev.appendChosen(ev.borrow(), p.view(ev, at), f.predicates))
	}
	if f.anyItems {
		return ev.siftItems(ev.items(f.of.eval(ev, at)), f.predicates)
	}
	nodes := ev.nodeSet(f.of, at, "a predicate")
	return ev.keep(ev.appendChosen(ev.borrow(), nodes, f.predicates))
}

// where applies a predicate that has one value for all nodes.
func (s NodeSet) where(value Value) NodeSet {
	position, numeric := value.(Number)
	switch {
	case !numeric && value.Boolean():
		return s
	case position >= 1 && position <= Number(len(s)) && position == Number(int(position)):
		return s[int(position)-1 : int(position)]
	default:
		return nil
	}
}
