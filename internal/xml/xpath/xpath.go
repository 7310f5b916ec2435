// Package xpath evaluates XPath 1.0, and most of XPath 2.0, over xmltree nodes, with variables and extension functions.
// The versions share paths and the functions of 1.0; each has its own operators, chosen when an expression is parsed.
//
// Compile resolves every prefix, variable and function once; evaluation looks nothing up by name and never changes
// a tree. A tree without a document node gets a virtual one, whose only child is the top of the tree.
//
// An evaluation charges its work and memory to a cost.Account, which ends it with a panic if it passes a limit.
package xpath

import (
	"encoding/xml"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/bpelrun/bpelrun/internal/limit/budget"
	"github.com/bpelrun/bpelrun/internal/xml/cost"
)

// Static resolves the names in an expression. A nil field makes such a name a compile error.
type Static struct {
	// Version2 selects XPath 2.0.
	Version2 bool
	// AnyNamespace lets a name without a prefix match the elements of that local name in any namespace.
	AnyNamespace bool
	// MissingIsZero lets a path that selects nothing count as 0 in a calculation.
	MissingIsZero bool
	// ReadsBooleans lets an Env that is a Typer say which nodes count for their value in a boolean test.
	ReadsBooleans bool
	// Exponents lets a number in XPath 1.0 have an exponent.
	Exponents bool
	// ExtensionsNeedNoPrefix lets XPath 2.0 ask Function for a name without a prefix, as 1.0 always does.
	ExtensionsNeedNoPrefix bool
	// Uncorrected keeps two departures from XPath 2.0, on which stored expressions may rely. A binary value is only its
	// text, and the flag i of a pattern is that of pattern.CompileSearchFoldingLast.
	Uncorrected bool
	// Namespace is never asked for the empty prefix.
	Namespace func(prefix string) (uri string, ok bool)
	// Variable is called once for each reference.
	Variable func(name xml.Name) (slot int, err error)
	// Computed may claim a variable first. It is then read by Env.Call without arguments, and is no place to write to.
	Computed func(name xml.Name) (slot int, ok bool)
	// Function is called for each call that is not to a core function.
	Function func(name xml.Name, args []Argument) (slot int, err error)
	// Tested may be nil. It is told of each such call that stands where any node would count as true: as a predicate, or as
	// an operand that is converted to a Boolean.
	Tested func(slot int)
}

// Argument is what is known of a function's argument before evaluation.
type Argument struct {
	Literal   string
	IsLiteral bool // the argument is a string literal
}

// Env supplies what the slots of a Static stand for. The node-sets that it returns must be in document order and
// free of duplicates; evaluation does not change them.
type Env interface {
	Variable(slot int) (Value, error)
	Call(slot int, at Context, args []Value) (Value, error)
}

// Clock is an Env that gives the time for current-dateTime() and its like.
type Clock interface{ Now() time.Time }

// Context is where an expression is evaluated. Node.Tree is nil where there is no context node.
type Context struct {
	Node           Node
	Position, Size int // zero means 1
}

// Expr is a compiled expression. It is immutable, and safe for concurrent use.
type Expr struct {
	root        expr
	version2    bool
	uncorrected bool
	needs       needs
	reading     nodeReading
}

// needs is the set of things that the value of an expression depends on.
type needs uint8

const (
	needsNode needs = 1 << iota
	needsPosition
	needsSize
	needsVariable
	needsExtension
	needsClock

	needsContext = needsNode | needsPosition | needsSize
)

// CompileError says where and why an expression cannot be compiled.
type CompileError struct {
	Offset int // in characters, from 0
	Cause  error
}

func (e *CompileError) Error() string { return fmt.Sprintf("%v (at offset %d)", e.Cause, e.Offset) }

func (e *CompileError) Unwrap() error { return e.Cause }

func errorAt(text string, index int, format string, args ...any) error {
	return &CompileError{utf8.RuneCountInString(text[:index]), fmt.Errorf(format, args...)}
}

// Compile parses an expression. Its error is a *CompileError, which wraps any error of the callbacks.
func Compile(text string, s Static) (*Expr, error) {
	p := newParser(text, s)
	root := p.sequence()
	if err := p.finish(); err != nil {
		return nil, err
	}
	reading := nodeReading{missingIsZero: s.MissingIsZero, readsBooleans: s.ReadsBooleans}
	return &Expr{root: root, version2: s.Version2, uncorrected: s.Uncorrected, needs: p.needs, reading: reading}, nil
}

// Eval returns the value of the expression. An error of env, which may be nil, is returned as it is.
// The value is held on the account.
func (e *Expr) Eval(at Context, env Env, account *cost.Account) (Value, error) {
	ev := newEvaluator(env, account)
	ev.reading = e.reading
	defer ev.close()
	value := ev.result(e.root, at.withDefaults())
	if ev.err != nil {
		return nil, ev.err
	}
	return value, nil
}

func (at Context) withDefaults() Context {
	return Context{at.Node, max(at.Position, 1), max(at.Size, 1)}
}

// Version2 tells whether the expression is in XPath 2.0.
func (e *Expr) Version2() bool { return e.version2 }

// UsesContext tells whether a location path, or a function such as position(), stands outside all predicates.
func (e *Expr) UsesContext() bool { return e.needs&needsContext != 0 }

// LeadingVariable returns the variable that the expression is, or that its path or filter starts from.
func (e *Expr) LeadingVariable() (slot int, ok bool) {
	for leading := e.root; ; {
		switch part := leading.(type) {
		case *variable:
			return part.slot, true
		case *path:
			leading = part.start
		case *filter:
			leading = part.of
		default:
			return 0, false
		}
	}
}

// IsVariable tells whether the expression is only a variable reference.
func (e *Expr) IsVariable() bool {
	_, ok := e.root.(*variable)
	return ok
}

// constantLimits bound an evaluation that is part of a compilation, and so of no step.
var constantLimits = budget.Limits{Work: 1_000_000, Memory: 4 << 20}

// Constant returns the value of an expression that needs no context, variable or extension function, and little work.
func (e *Expr) Constant() (Value, bool) {
	if e.needs != 0 {
		return nil, false
	}
	value, err := e.evalConstant()
	return value, err == nil
}

func (e *Expr) evalConstant() (_ Value, err error) {
	defer budget.Catch(&err)
	return e.Eval(Context{}, nil, cost.NewAccount(budget.NewMeter(constantLimits, nil)))
}
