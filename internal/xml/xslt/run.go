package xslt

import (
	"encoding/xml"
	"fmt"

	"github.com/antchfx/xmlquery"

	"github.com/bpelrun/bpelrun/internal/xml/cost"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// maxDepth is how many templates and instructions may be inside one another. It keeps Go's stack from overflowing,
// whatever the limits of the step are.
const maxDepth = 20_000

// The units of work, besides those of expressions and output.
const (
	instructionWork = 3
	// routineWork is for the state and variables of a template.
	routineWork = 15
)

const (
	// levelSize is about how many bytes of stack one level of depth takes.
	levelSize = 1 << 10
	// valueSize is the bytes of the slot of a variable.
	valueSize = 16
)

// lazyDepth is the depth charged for a global variable or key. Those are evaluated from inside an expression, which
// may have a deep stack of its own.
const lazyDepth = 100

// run is one transformation.
type run struct {
	sheet   *Stylesheet
	caller  Caller
	root    xpath.Node
	params  map[xml.Name]xpath.Value
	globals []globalValue
	indexes map[indexID]index
	ids     map[xpath.Node]int
	account *cost.Account
	depth   int
	// deepest is the greatest depth so far, up to which the stack is paid for.
	deepest int
}

func newRun(sheet *Stylesheet, root xpath.Node, params map[xml.Name]xpath.Value, account *cost.Account) *run {
	return &run{
		sheet: sheet, root: root, params: params, account: account,
		globals: make([]globalValue, len(sheet.globals)),
		indexes: map[indexID]index{},
		ids:     map[xpath.Node]int{},
	}
}

// mark is how deep a run was at some moment, and what it held.
type mark struct {
	depth int
	held  cost.Mark
}

func (r *run) mark() mark { return mark{r.depth, r.account.Mark()} }

// enter goes some levels deeper. Whatever it returns, the caller passes the mark to leave.
func (r *run) enter(levels int) (mark, error) {
	before := r.mark()
	r.depth += levels
	if r.depth > maxDepth {
		return before, fmt.Errorf("templates and instructions are nested more than %d deep; does a recursion never end?", maxDepth)
	}
	if r.depth > r.deepest {
		r.account.Allocate(levelSize * (r.depth - r.deepest))
		r.deepest = r.depth
	}
	r.account.Work(instructionWork)
	return before, nil
}

// leave releases the variables and other values that were made since a mark.
func (r *run) leave(since mark) {
	r.depth = since.depth
	r.account.Release(since.held)
}

// state is one activation of a routine, and the xpath.Env of its expressions.
type state struct {
	*run
	at     xpath.Context
	locals []xpath.Value
	rule   *rule // the current template rule, if there is one
	out    *output
}

func (r *run) stateAt(n xpath.Node) *state { return &state{run: r, at: xpath.Context{Node: n}} }

type instruction func(*state) error

// routine is what has local variables of its own: a template, a global variable or an attribute set.
type routine struct {
	slots  int
	params []local
	body   instruction
}

type argument struct {
	name  xml.Name
	value xpath.Value
}

// invoke runs a routine in a new state, which is the caller's but for the variables.
func (s state) invoke(r *routine, args []argument) error {
	defer s.leave(s.mark())
	s.account.Work(routineWork + len(r.params)*len(args))
	s.account.Hold(valueSize * r.slots)
	s.locals = make([]xpath.Value, r.slots)
	for _, param := range r.params {
		for _, arg := range args {
			if arg.name == param.name {
				s.locals[param.slot] = arg.value
			}
		}
		if s.locals[param.slot] == nil {
			if err := param.bind(&s); err != nil {
				return err
			}
		}
	}
	return r.body(&s)
}

// fragment runs an instruction into a tree of its own, and returns the root.
func (s *state) fragment(body instruction) (*xmltree.Node, error) {
	s.account.Allocate(xmltree.NodeSize)
	outer, root := s.out, &xmltree.Node{Type: xmlquery.DocumentNode}
	s.out = &output{account: s.account, open: root}
	err := body(s)
	s.out.flush()
	s.out = outer
	return root, err
}

// text runs an instruction for the text that it makes.
func (s *state) text(body instruction) (string, error) {
	root, err := s.fragment(body)
	return s.account.Text(root), err
}

// Call implements xpath.Env.
func (s *state) Call(slot int, at xpath.Context, args []xpath.Value) (xpath.Value, error) {
	return s.sheet.calls[slot](s, at, args)
}
