package javascript

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"

	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// goja's own eval and Function would run text that has no hooks, so they are replaced by ones that instrument it.
// Such text runs as global code. To let it see the variables of the function that calls eval, the call lends them:
//
//	eval(text)   becomes   eval(lend(text, {a: [() => a, value => a = value], …}))
//
// and the text runs inside with (borrow()) { … }.

// strictWords cannot be assigned to in strict code.
var strictWords = strings.Fields("arguments eval implements interface let package private protected public static yield await")

// lendVariables rewrites a call of eval.
func (in *instrumenter) lendVariables(call *ast.CallExpression) {
	if _, spreads := call.ArgumentList[0].(*ast.SpreadElement); spreads {
		return
	}
	at := call.Idx0()
	arrow := func(body ast.Expression, parameters ...*ast.Binding) ast.Expression {
		return &ast.ArrowFunctionLiteral{Start: at, ParameterList: &ast.ParameterList{List: parameters}, Body: &ast.ExpressionBody{Expression: body}}
	}
	candidates := in.declared
	if in.patterns {
		candidates = in.names
	}
	lent := &ast.ObjectLiteral{LeftBrace: at, RightBrace: at}
	for _, name := range slices.Sorted(maps.Keys(candidates)) {
		if slices.Contains(strictWords, name) {
			continue
		}
		variable := &ast.Identifier{Name: unistring.NewFromString(name), Idx: at}
		value := &ast.Identifier{Name: "new value", Idx: at}
		assignment := &ast.AssignExpression{Operator: token.ASSIGN, Left: variable, Right: value}
		lent.Value = append(lent.Value, &ast.PropertyKeyed{
			Key: &ast.StringLiteral{Idx: at, Value: variable.Name}, Kind: ast.PropertyKindValue, Computed: true,
			Value: &ast.ArrayLiteral{LeftBracket: at, Value: []ast.Expression{arrow(variable), arrow(assignment, &ast.Binding{Target: value})}},
		})
	}
	const lendingWork, mostLent = 200, 100_000
	in.region.work += script.Times(len(lent.Value), lendingWork)
	in.lentCount += len(lent.Value)
	if in.lentCount > mostLent {
		script.Fail(script.ErrorAt(in.source, int(at)-1, errors.New("the script has too many variables to call eval in so many places")))
	}
	call.ArgumentList[0] = in.call(hookLend, at, call.ArgumentList[0], lent)
}

func (r *realm) lend(c goja.FunctionCall) goja.Value {
	r.lent = c.Argument(1).ToObject(r.vm)
	return c.Argument(0)
}

func (r *realm) borrow(goja.FunctionCall) goja.Value {
	variables := lentVariables{vm: r.vm, accessors: r.lent}
	r.lent = nil
	return r.vm.NewDynamicObject(variables)
}

// lentVariables shows the variables of a caller of eval as the properties of an object.
type lentVariables struct {
	noKeys
	vm        *goja.Runtime
	accessors *goja.Object
}

// access calls the getter of a variable, which has the place 0, or its setter.
func (l lentVariables) access(name string, place int64, args ...goja.Value) goja.Value {
	pair := l.accessors.Get(name)
	if !isArray(pair) {
		return nil
	}
	return caller(pair.ToObject(l.vm).GetIdx(place))(goja.FunctionCall{This: goja.Undefined(), Arguments: args})
}

// Get gives nil for a name that is declared somewhere in the script, but not where eval is called.
func (l lentVariables) Get(name string) (v goja.Value) {
	_ = l.vm.Try(func() { v = l.access(name, 0) })
	return v
}

func (l lentVariables) Has(name string) bool               { return l.Get(name) != nil }
func (l lentVariables) Set(name string, v goja.Value) bool { return l.access(name, 1, v) != nil }

// evaluating replaces eval.
func evaluating(r *realm, _ nativeFunc, c goja.FunctionCall) goja.Value {
	defer func() { r.lent = nil }()
	if !goja.IsString(c.Argument(0)) {
		return c.Argument(0)
	}
	return r.runText(r.textFor(c.Argument(0)).String(), r.lent != nil)
}

// defining replaces the constructor of the functions that begin with a keyword.
func defining(keyword string) price {
	return func(r *realm, _ nativeFunc, c goja.FunctionCall) goja.Value {
		var parts []string
		for _, arg := range c.Arguments {
			text := r.textFor(arg)
			r.quote(text)
			parts = append(parts, text.String())
		}
		if parts == nil {
			parts = []string{""}
		}
		last := len(parts) - 1
		return r.runText("("+keyword+" anonymous("+strings.Join(parts[:last], ",")+"\n) {\n"+parts[last]+"\n})", false)
	}
}

// suspendingFunctions has a function of each kind whose constructor has no global name.
var suspendingFunctions = map[string]*goja.Program{
	"function*":      goja.MustCompile("", "(function* () {})", false),
	"async function": goja.MustCompile("", "(async function () {})", false),
}

func (r *realm) replaceSuspendingConstructors() {
	for keyword, program := range suspendingFunctions {
		function := orThrow(r.vm.RunProgram(program)).ToObject(r.vm)
		r.takeOver(function.Get("constructor").ToObject(r.vm), defining(keyword))
	}
}

// publishFunctions makes the functions that some statements declare global, although the statements are in a block.
func publishFunctions(statements []ast.Statement) []ast.Statement {
	var published []ast.Statement
	for _, s := range statements {
		if declaration, is := s.(*ast.FunctionDeclaration); is {
			name := declaration.Function.Name
			global := &ast.DotExpression{Left: &ast.ThisExpression{Idx: name.Idx}, Identifier: *name}
			published = append(published, declareNothing(&ast.AssignExpression{Operator: token.ASSIGN, Left: global, Right: name}))
		}
	}
	return append(published, statements...)
}

// evaluatedName is the name of the file of evaluated text, by which its frames are told from the script's.
const evaluatedName = "<eval>"

// runText compiles and runs text that a script has made.
func (r *realm) runText(source string, borrows bool) goja.Value {
	const textWork, characterWork, characterBytes = 5000, 300, 32
	r.Allocate(script.Times(len(source), characterBytes))
	r.WorkAtOnce(textWork + script.Times(len(source), characterWork))
	code := newJavaScript(source, r.catalog)
	code.evaluated = true
	err := script.Attempt(func() {
		tree := code.parse()
		code.instrument(tree)
		r.WorkAtOnce(code.literalsWork)
		if borrows {
			variables := (&instrumenter{javaScript: code}).call(hookBorrow, 1)
			tree.Body = []ast.Statement{&ast.WithStatement{With: 1, Object: variables, Body: &ast.BlockStatement{LeftBrace: 1, List: publishFunctions(tree.Body)}}}
		}
		code.generate(tree)
	})
	r.Pay() // A limit is no mistake in the text.
	if err != nil {
		panic(orThrow(r.vm.New(r.vm.Get("SyntaxError"), r.vm.ToValue(err.Error()))))
	}
	r.install(code)
	return orThrow(r.vm.RunProgram(code.program))
}
