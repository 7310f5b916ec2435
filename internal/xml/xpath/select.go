package xpath

import (
	"github.com/bpelrun/bpelrun/internal/xml/cost"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// Most expressions lead from the element of a variable to one node. This file spares them a node-set at both ends.

// ElementEnv is an Env that can give a variable without making a node-set of it.
type ElementEnv interface {
	// Element returns the only node of a variable's value, or nil if Variable must be asked.
	Element(slot int) *xmltree.Node
}

// element returns what an ElementEnv has for a variable, or nil.
func (v *variable) element(ev *evaluator) *xmltree.Node {
	env, hasElements := ev.env.(ElementEnv)
	if !hasElements || ev.err != nil {
		return nil
	}
	element := env.Element(v.slot)
	if element != nil {
		ev.account.Work(environmentWork)
		ev.account.Hold(NodeSize)
	}
	return element
}

// Select is Eval for a caller that expects one node. If the expression is a path that selects exactly one, Select
// returns that node and a nil value. In any other case it returns only the value.
func (e *Expr) Select(at Context, env Env, account *cost.Account) (Node, Value, error) {
	p, isPath := e.root.(*path)
	if !isPath {
		value, err := e.Eval(at, env, account)
		return Node{}, value, err
	}
	ev := newEvaluator(env, account)
	ev.reading = e.reading
	defer ev.close()
	mark := account.Mark()
	nodes := p.selectNodes(ev, at.withDefaults())
	defer account.ReleaseAllBut(mark, NodeSize*len(nodes))
	switch {
	case ev.err != nil:
		return Node{}, nil, ev.err
	case len(nodes) != 1:
		return Node{}, ev.keep(nodes), nil
	}
	defer ev.release(nodes)
	account.Hold(NodeSize)
	account.Work(callWork)
	return nodes[0], nil, nil
}
