package xpath

import (
	"math"
	"slices"

	"github.com/bpelrun/bpelrun/internal/xml/cost"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// Gap is what a tree lacks for a path to select one node.
type Gap struct {
	Parent *xmltree.Node // the last element on the path that exists
	Steps  []Missing     // each lies in the one before it, and all but the last are elements
}

// Missing is an element, attribute or text that a step asks for. An element comes after all others of its name.
type Missing struct {
	Kind Kind
	// QName has a prefix only if its namespace needs a certain one.
	QName
	// AnyNamespace means that the step would select an element of that local name in any namespace.
	AnyNamespace bool
	// Skipped counts the elements of the name that are missing before the one that the step asks for by number.
	Skipped int
}

// Gap tells what to add for a path that selects nothing. It fails unless the path leads to one element, and from
// there only names children, of which it may ask for one by number, and at last an attribute or text().
//
// All numbers are worked out in the tree as it is, so item[count($list/item) + 1] is one more item.
func (e *Expr) Gap(at Context, env Env, account *cost.Account) (Gap, bool) {
	p, isPath := e.root.(*path)
	if !isPath {
		return Gap{}, false
	}
	ev := newEvaluator(env, account)
	ev.reading = e.reading
	defer ev.close()
	nodes, steps := ev.nodes(p.start, at.withDefaults(), ""), p.steps
	for ; len(steps) > 0; steps = steps[1:] {
		next := steps[0].fromEach(ev, nil, nodes, false)
		if len(next) == 0 {
			break
		}
		nodes = next
	}
	if len(steps) == 0 || len(nodes) != 1 || nodes[0].Kind() != ElementNode {
		return Gap{}, false
	}
	gap := Gap{Parent: nodes[0].Tree}
	unfiltered := path{start: contextNode{}, steps: []step{{axis: steps[0].axis, test: steps[0].test}}}
	present := unfiltered.size(ev, Context{Node: nodes[0]})
	for i, s := range steps {
		missing, ok := s.test.missing()
		if !ok || !s.namesOne(i == len(steps)-1) {
			return Gap{}, false
		}
		missing.Skipped, ok = s.skips(ev, nodes[0], present)
		if !ok {
			return Gap{}, false
		}
		gap.Steps = append(gap.Steps, missing)
		present = 0
	}
	return gap, ev.err == nil
}

// missing describes a node that would pass the test. It fails for a name that no node can have.
func (t *nodeTest) missing() (Missing, bool) {
	if t.kind == TextNode {
		return Missing{Kind: TextNode}, true
	}
	name, err := QName{Name: t.name}.ForNode(t.kind)
	return Missing{Kind: t.kind, QName: name, AnyNamespace: t.unprefixed}, err == nil
}

// namesOne tells whether a step says what kind of node to make, and by which name.
func (s *step) namesOne(last bool) bool {
	named := s.test.byLocal && (s.test.bySpace || s.test.unprefixed)
	switch {
	case s.axis == attributeAxis:
		return last && named && s.predicates == nil
	case s.test.kind == TextNode:
		return last && s.axis == childAxis && s.predicates == nil
	}
	return s.axis == childAxis && named
}

// skips counts the nodes between those present and the one that a step would select. It fails if the step would select
// none that came after them.
func (s *step) skips(ev *evaluator, parent Node, present int) (skipped int, ok bool) {
	if len(s.predicates) != 1 {
		return 0, s.predicates == nil
	}
	only := s.predicates[0]
	if only.needs&needsNode != 0 {
		return 0, false
	}
	position, numeric := only.condition.eval(ev, Context{Node: parent, Position: present + 1, Size: present}).(Number)
	if !numeric || position <= Number(present) || position > math.MaxInt32 || position != Number(int(position)) {
		return 0, false
	}
	return int(position) - present - 1, true
}

// Skips tells whether a step asks for an element by a number that is beyond the next.
func (g Gap) Skips() bool {
	return slices.ContainsFunc(g.Steps, func(m Missing) bool { return m.Skipped > 0 })
}
