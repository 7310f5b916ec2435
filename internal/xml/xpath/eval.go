package xpath

import (
	"errors"
	"fmt"
	"sync"

	"github.com/bpelrun/bpelrun/internal/xml/cost"
)

// expr is a node of the syntax tree. Its eval never returns nil; once ev.err is set, the value means nothing.
type expr interface {
	eval(ev *evaluator, at Context) Value
}

// evaluator is the state of one evaluation.
type evaluator struct {
	env     Env
	indexer Indexer // env, if it is one
	account *cost.Account
	err     error // the first; env is not called after it
	order   order
	spare   [][]Node
	reading nodeReading

	// For XPath 2.0.
	item   Value // the context item, where the context has no node
	locals []Value
}

// Evaluators are pooled for the sake of their spare buffers.
var evaluators = sync.Pool{New: func() any { return new(evaluator) }}

// maxSpare is the largest buffer that is kept, since its stale nodes keep their trees alive.
const maxSpare = 4096

var errNoContext = errors.New("there is no context node here; start the path at a variable, as in $name/…")

func newEvaluator(env Env, account *cost.Account) *evaluator {
	ev := evaluators.Get().(*evaluator)
	ev.env = env
	ev.indexer, _ = env.(Indexer)
	ev.account = account
	ev.order.account = account
	account.Work(callWork)
	return ev
}

// close is deferred, so it also cleans an evaluator that a panic has stopped.
func (ev *evaluator) close() {
	*ev = evaluator{spare: ev.spare}
	evaluators.Put(ev)
}

func (ev *evaluator) borrow() []Node {
	last := len(ev.spare) - 1
	if last < 0 {
		const usualNodes = 16
		return make([]Node, 0, usualNodes)
	}
	buffer := ev.spare[last]
	ev.spare = ev.spare[:last]
	return buffer
}

func (ev *evaluator) release(buffer []Node) {
	if cap(buffer) <= maxSpare {
		ev.spare = append(ev.spare, buffer[:0])
	}
}

// keep turns a borrowed buffer into a value.
func (ev *evaluator) keep(buffer []Node) Value {
	defer ev.release(buffer)
	if len(buffer) == 0 {
		return NodeSet(nil)
	}
	ev.account.Hold(NodeSize * len(buffer))
	ev.account.Work(callWork)
	nodes := make(NodeSet, len(buffer))
	copy(nodes, buffer)
	return nodes
}

func (ev *evaluator) fail(err error) Value {
	if ev.err == nil {
		ev.err = err
	}
	return NodeSet(nil)
}

func (ev *evaluator) hasContext(at Context) bool {
	if at.Node.Tree == nil {
		ev.fail(errNoContext)
	}
	return at.Node.Tree != nil
}

// nodes evaluates e into a borrowed buffer, for a user that accepts only a node-set.
func (ev *evaluator) nodes(e expr, at Context, user string) []Node {
	switch e := e.(type) {
	case *path:
		return e.selectNodes(ev, at)
	case *variable:
		if element := e.element(ev); element != nil {
			return append(ev.borrow(), Node{Tree: element})
		}
	case contextNode:
		if ev.hasContext(at) {
			return append(ev.borrow(), at.Node)
		}
		return ev.borrow()
	}
	nodes := ev.nodeSet(e, at, user)
	ev.account.Hold(NodeSize * len(nodes))
	return append(ev.borrow(), nodes...)
}

// nodeSet is nodes without the copy, so the caller must not change the result.
func (ev *evaluator) nodeSet(e expr, at Context, user string) NodeSet {
	value := e.eval(ev, at)
	nodes, ok := value.(NodeSet)
	if !ok {
		what := "is given"
		if v, named := e.(*variable); named {
			what = v.text + " is"
		}
		ev.fail(fmt.Errorf("%s needs a node-set, but %s the %s %.40q", user, what, TypeName(value), value))
	}
	return nodes
}

// The three conversions take a path's nodes from its buffer, and so allocate no node-set.

func (ev *evaluator) string(e expr, at Context) string {
	if p, ok := e.(*path); ok {
		nodes := p.selectNodes(ev, at)
		defer ev.release(nodes)
		return firstText(nodes, ev.account)
	}
	return StringOf(e.eval(ev, at), ev.account)
}

func (ev *evaluator) number(e expr, at Context) float64 {
	switch e := e.(type) {
	case *path:
		nodes := e.selectNodes(ev, at)
		defer ev.release(nodes)
		if len(nodes) == 0 && ev.reading.missingIsZero {
			return 0
		}
		return readNumber(firstText(nodes, ev.account), ev.account)
	case *arithmetic:
		return e.calculate(ev, at)
	default:
		return NumberOf(e.eval(ev, at), ev.account)
	}
}

func (ev *evaluator) boolean(e expr, at Context) bool {
	if p, ok := e.(*path); ok {
		return p.size(ev, at) > 0
	}
	return e.eval(ev, at).Boolean()
}

// canAsk tells whether env may be asked for a variable or a call.
func (ev *evaluator) canAsk(what string) bool {
	ev.account.Work(environmentWork)
	if ev.env == nil {
		ev.fail(fmt.Errorf("%s is not available here", what))
	}
	return ev.err == nil
}

func (ev *evaluator) answer(what string, value Value, err error) Value {
	if err != nil {
		return ev.fail(err)
	}
	if value == nil {
		return ev.fail(fmt.Errorf("%s has no value", what))
	}
	return value
}

type literal struct{ value Value }

func (l *literal) eval(*evaluator, Context) Value { return l.value }

type variable struct {
	slot int
	text string
}

func (v *variable) eval(ev *evaluator, _ Context) Value {
	if !ev.canAsk(v.text) {
		return NodeSet(nil)
	}
	value, err := ev.env.Variable(v.slot)
	return ev.answer(v.text, value, err)
}

type extensionCall struct {
	slot int
	text string
	args []expr
}

func (c *extensionCall) eval(ev *evaluator, at Context) Value {
	ev.account.Work(callWork + len(c.args))
	args := make([]Value, len(c.args))
	for i, arg := range c.args {
		args[i] = arg.eval(ev, at)
	}
	if !ev.canAsk(c.text) {
		return NodeSet(nil)
	}
	value, err := ev.env.Call(c.slot, at, args)
	return ev.answer(c.text, value, err)
}
