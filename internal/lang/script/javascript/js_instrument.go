package javascript

import (
	"reflect"
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"
)

// goja has no count of what it executes, so calls of hooks are added to a script's tree before it is compiled.
//
// The code is divided into regions: the bodies of loops and functions, and branches. What a region costs each time
// is mostly known from its text, and it begins with a call of hookRegion that pays for that. An operation whose cost
// depends on its values passes them through another hook, which pays and gives them back:
//
//	while (a < b) s += x[i]
//	while (operands(a, b) < second()) { var {} = region(…); s = operands(s, whole(x)[key(i)]) + second() }
//
// The operations themselves stay goja's, and every node keeps its position. The library is metered in js_library.go.

// What a region pays for the code in it.
const (
	nodeWork  = 8
	hookWork  = 28
	callWork  = 16
	catchWork = 400
	awaitWork = 1000
	// smallBranch is the work up to which a branch is paid for by the region around it, whether or not it is taken.
	smallBranch = 160

	objectBytes   = 192
	propertyBytes = 48
	itemBytes     = 16
)

// cost is what the code of a region spends each time that it runs.
type cost struct{ work, memory int64 }

// instrumenter rewrites one program.
type instrumenter struct {
	*javaScript
	// region is the cost so far of the region that is being visited.
	region cost
	// lentCount is how many variables have been lent to calls of eval.
	lentCount int
}

// instrument rewrites a program, and notes the hooks and the parts of the library that it needs.
func (j *javaScript) instrument(program *ast.Program) {
	in := &instrumenter{javaScript: j}
	in.here(&program.Body)
	j.straightLine = in.region
}

func (in *instrumenter) visit(node treeNode) {
	in.region.work += nodeWork
	if !in.visitRegions(node) {
		eachChild(node, in.visit)
	}
	in.rewrite(node)
}

// within visits some fields of a node, given by their addresses, and returns what they cost.
func (in *instrumenter) within(fields ...any) cost {
	outer := in.region
	in.region = cost{}
	in.here(fields...)
	inner := in.region
	in.region = outer
	return inner
}

// here visits some fields of a node as part of the present region.
func (in *instrumenter) here(fields ...any) {
	for _, field := range fields {
		eachNode(reflect.ValueOf(field), in.visit)
	}
}

// visitRegions visits the children of a node that has regions of its own. It reports whether the node is of that kind.
func (in *instrumenter) visitRegions(node treeNode) bool {
	switch n := node.(type) {
	case *ast.WhileStatement:
		n.Body = in.prefixed(n.Body, in.within(&n.Test, &n.Body), n.While)
	case *ast.DoWhileStatement:
		n.Body = in.prefixed(n.Body, in.within(&n.Test, &n.Body), n.Do)
	case *ast.ForStatement:
		in.here(&n.Initializer)
		n.Body = in.prefixed(n.Body, in.within(&n.Test, &n.Update, &n.Body), n.For)
	case *ast.ForInStatement:
		in.here(&n.Source)
		n.Source = in.hook(hookWhole, n.Source)
		n.Body = in.prefixed(n.Body, in.within(&n.Into, &n.Body), n.For)
	case *ast.ForOfStatement:
		in.here(&n.Source)
		n.Source = in.hook(hookWhole, n.Source)
		n.Body = in.prefixed(n.Body, in.within(&n.Into, &n.Body), n.For)
	case *ast.IfStatement:
		in.here(&n.Test)
		n.Consequent = in.branch(n.Consequent)
		n.Alternate = in.branch(n.Alternate)
	case *ast.CaseStatement:
		in.here(&n.Test)
		if spent := in.within(&n.Consequent); !in.absorb(spent) {
			n.Consequent = in.prepend(n.Consequent, spent, n.Case)
		}
	case *ast.CatchStatement:
		spent := in.within(&n.Parameter, &n.Body)
		n.Body.List = in.prepend(n.Body.List, cost{spent.work + catchWork, spent.memory + objectBytes}, n.Catch)
	case *ast.ConditionalExpression:
		in.here(&n.Test)
		n.Consequent = in.choice(n.Consequent)
		n.Alternate = in.choice(n.Alternate)
	case *ast.BinaryExpression:
		if !shortCircuits(n.Operator) {
			return false
		}
		in.here(&n.Left)
		n.Right = in.choice(n.Right)
	case *ast.FunctionLiteral:
		n.Body.List = in.prepend(n.Body.List, in.within(&n.ParameterList, &n.Body), n.Function)
	case *ast.ArrowFunctionLiteral:
		spent := in.within(&n.ParameterList, &n.Body)
		switch body := n.Body.(type) {
		case *ast.BlockStatement:
			body.List = in.prepend(body.List, spent, n.Start)
		case *ast.ExpressionBody:
			body.Expression = in.preceded(body.Expression, spent)
		}
	case *ast.FieldDefinition:
		in.here(&n.Key)
		spent := in.within(&n.Initializer)
		if n.Initializer != nil && !takesName(n.Initializer) {
			n.Initializer = in.preceded(n.Initializer, cost{spent.work, spent.memory + propertyBytes})
		}
	default:
		return false
	}
	return true
}

func shortCircuits(operator token.Token) bool {
	return operator == token.LOGICAL_AND || operator == token.LOGICAL_OR || operator == token.COALESCE
}

// takesName tells whether an expression is named after what it is assigned to, which it is only if it stands alone.
func takesName(e ast.Expression) bool {
	switch e.(type) {
	case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral, *ast.ClassLiteral:
		return true
	}
	return false
}

// absorb adds the cost of a small branch to the present region, and reports whether the branch is small.
func (in *instrumenter) absorb(spent cost) bool {
	small := spent.memory == 0 && spent.work <= smallBranch
	if small {
		in.region.work += spent.work
	}
	return small
}

// branch visits a statement that is not always run. There may be none.
func (in *instrumenter) branch(s ast.Statement) ast.Statement {
	spent := in.within(&s)
	if _, declares := s.(*ast.FunctionDeclaration); declares || in.absorb(spent) {
		return s
	}
	return in.prefixed(s, spent, s.Idx0())
}

// choice visits an expression that is not always evaluated.
func (in *instrumenter) choice(e ast.Expression) ast.Expression {
	spent := in.within(&e)
	if in.absorb(spent) {
		return e
	}
	return in.preceded(e, spent)
}

// payment is the call that pays for a region.
func (in *instrumenter) payment(spent cost, at file.Idx) ast.Expression {
	offset := int64(at) - 1
	if in.evaluated { // A place in evaluated text is none in the script.
		offset = -1
	}
	return in.call(hookRegion, at, number(spent.work+hookWork, at), number(spent.memory, at), number(offset, at))
}

func (in *instrumenter) preceded(e ast.Expression, spent cost) ast.Expression {
	return &ast.SequenceExpression{Sequence: []ast.Expression{in.payment(spent, e.Idx0()), e}}
}

func (in *instrumenter) prefixed(s ast.Statement, spent cost, at file.Idx) ast.Statement {
	block, isBlock := s.(*ast.BlockStatement)
	if !isBlock {
		block = &ast.BlockStatement{LeftBrace: at, List: []ast.Statement{s}, RightBrace: at}
	}
	block.List = in.prepend(block.List, spent, at)
	return block
}

// declareNothing returns a statement that evaluates an expression, as in var {} = e. Any other would change the value
// of the script, which is that of its last statement.
func declareNothing(e ast.Expression) ast.Statement {
	nothing := &ast.ObjectPattern{LeftBrace: e.Idx0(), RightBrace: e.Idx0()}
	return &ast.VariableStatement{Var: e.Idx0(), List: []*ast.Binding{{Target: nothing, Initializer: e}}}
}

// prepend puts a payment before some statements, but after directives such as "use strict".
func (in *instrumenter) prepend(list []ast.Statement, spent cost, at file.Idx) []ast.Statement {
	directives := 0
	for directives < len(list) && isDirective(list[directives]) {
		directives++
	}
	return slices.Insert(list, directives, declareNothing(in.payment(spent, at)))
}

func isDirective(s ast.Statement) bool {
	statement, isExpression := s.(*ast.ExpressionStatement)
	if !isExpression {
		return false
	}
	_, isString := statement.Expression.(*ast.StringLiteral)
	return isString
}

func number(n int64, at file.Idx) ast.Expression { return &ast.NumberLiteral{Idx: at, Value: n} }

// call makes the call of a hook, which has the position of the code that it stands for.
func (in *instrumenter) call(h hook, at file.Idx, args ...ast.Expression) ast.Expression {
	in.hooks[h] = true
	if h != hookRegion {
		in.region.work += hookWork
	}
	callee := &ast.Identifier{Name: unistring.String(h), Idx: at}
	return &ast.CallExpression{Callee: callee, LeftParenthesis: at, ArgumentList: args, RightParenthesis: at}
}

// hook passes a value through a hook.
func (in *instrumenter) hook(h hook, e ast.Expression) ast.Expression { return in.call(h, e.Idx0(), e) }
