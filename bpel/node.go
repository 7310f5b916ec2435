package bpel

import (
	"iter"

	"github.com/bpelrun/bpelrun/internal/lang/model"
)

// node is an activity together with what only the compiler needs: its element, its place, and the names it declares.
// Names are resolved by walking up the nodes. In this package a node is always that, and a node of XML is an element.
type node struct {
	activity model.Activity
	base     *model.Base
	element  *element
	index    int // in compiler.nodes
	parent   *node
	role     role
	children []*node

	accesses []access // by the activity itself, in the order they happen

	// Those of a scope.
	variables       map[string]*model.Variable
	partnerLinks    map[string]*model.PartnerLink
	correlationSets map[string]*model.CorrelationSet
	exchanges       map[string]*model.MessageExchange // the default one has the name ""
	// outside is set for a subprocess. It is the process, where the search for a name goes on.
	outside *node
	// Those of a flow.
	links map[string]*link
}

// role says where in its parent a node stands.
type role uint8

const (
	inBody role = iota
	inCatch
	inCompensation
	inTermination
	inEvent
)

// isFCT tells whether the role is that of a fault, compensation or termination handler.
func (r role) isFCT() bool { return r == inCatch || r == inCompensation || r == inTermination }

// access is one use of a variable.
type access struct {
	variable *model.Variable
	element  *element
	kind     accessKind
	indexes  []*model.Variable // of a write: the variables that choose the place written to
}

type accessKind uint8

const (
	reads accessKind = iota
	sends
	writes
)

// add makes the node of an activity.
func (c *compiler) add(parent *node, r role, e *element, id model.ID, kind string, a model.Activity) *node {
	n := &node{activity: a, base: a.Common(), element: e, index: len(c.nodes), parent: parent, role: r}
	*n.base = model.Base{ID: id, Kind: kind, Name: attr(e, "name"), Pos: c.File.Pos(e)}
	n.base.SuppressJoinFailure = inherited(e, "suppressJoinFailure", parent != nil && parent.base.SuppressJoinFailure)
	if parent != nil {
		parent.children = append(parent.children, n)
	}
	c.nodes = append(c.nodes, n)
	c.process.Activities[id] = a
	return n
}

// selfAndAncestors yields the node and then its ancestors.
func (n *node) selfAndAncestors() iter.Seq[*node] {
	return func(yield func(*node) bool) {
		for at := n; at != nil && yield(at); at = at.parent {
		}
	}
}

// walk calls visit for the node and all nodes in it.
func (n *node) walk(visit func(*node)) {
	visit(n)
	for _, child := range n.children {
		child.walk(visit)
	}
}

// contains is true of the node itself too.
func (n *node) contains(inner *node) bool {
	for at := range inner.selfAndAncestors() {
		if at == n {
			return true
		}
	}
	return false
}

// scope returns nil for any other activity.
func (n *node) scope() *model.Scope {
	s, _ := n.activity.(*model.Scope)
	return s
}

func (n *node) isolated() bool { return n.scope() != nil && n.scope().Isolated }

// enclosing returns the nearest scope around the node, and the role in it of the part where the node stands.
func (n *node) enclosing() (*node, role) {
	for at := range n.selfAndAncestors() {
		if at.parent != nil && at.parent.scope() != nil {
			return at.parent, at.role
		}
	}
	return nil, inBody
}

// inHandler tells whether the node lies in a handler of any kind.
func (n *node) inHandler() bool {
	for at := range n.selfAndAncestors() {
		if at.role != inBody {
			return true
		}
	}
	return false
}

// divergingAncestors returns the children of the nearest common ancestor that hold a and b, or nils if one holds the
// other.
func divergingAncestors(a, b *node) (*node, *node) {
	through := map[*node]*node{}
	for at := range a.selfAndAncestors() {
		through[at.parent] = at
	}
	for at := range b.selfAndAncestors() {
		if other := through[at.parent]; other != nil && other != at {
			return other, at
		}
	}
	return nil, nil
}

// beside returns a place beside the node, for an expression that belongs to it but is evaluated after it. Such an
// expression does not see what the node declares, and is not among the node's accesses.
func (n *node) beside() *node { return &node{parent: n.parent} }
