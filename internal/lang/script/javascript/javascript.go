package javascript

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/parser"

	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// javaScript is a compiled script, with what it needs from outside, so that a run sets up nothing else.
type javaScript struct {
	source  string
	program *goja.Program
	// names are all its identifiers, calls the names of the methods that it calls, and java its paths into Java.
	names, calls map[string]bool
	java         []string
	// declared are the names that it gives a value itself, apart from those in patterns.
	declared map[string]bool
	patterns bool
	// suspends means that it has a generator or an asynchronous function.
	suspends bool
	// evaluated means that it is text which a script has given to eval or Function.
	evaluated bool
	// depth is how deep the visit of its tree is.
	depth int

	// The rest is what it needs in order to be metered.
	hooks map[hook]bool
	// mentions are all names by which it may reach the library, and libraryNames those of them that are in the catalog.
	mentions     map[string]bool
	libraryNames []string
	known        catalog
	// literals are its regular expressions, and literalsWork is the cost of compiling them.
	literals     map[regexpKey]pattern
	literalsWork int64
	// straightLine is the cost of its code outside all regions.
	straightLine cost
}

func newJavaScript(source string, known catalog) *javaScript {
	return &javaScript{
		source: source, known: known, names: map[string]bool{}, calls: map[string]bool{}, declared: map[string]bool{},
		hooks: map[hook]bool{}, literals: map[regexpKey]pattern{},
		mentions: map[string]bool{"join": true}, // Any operator may join an array.
	}
}

// rhinoNames are how Rhino reaches into Java, apart from the names of packages.
var rhinoNames = []string{"importPackage", "importClass", "JavaImporter", "JavaAdapter"}

// Compile fails with an *Error.
//
// Variables are globals, and a global whose value the script changes counts as assigned. A whole number is an integer,
// unless it is assigned to a variable that held a decimal. Of Java, a script has numbers, strings, booleans, dates,
// calendars, Math and System.out.
func Compile(source string) (*script.Script, error) {
	j := newJavaScript(source, libraryCatalog())
	err := script.Attempt(func() {
		script.CheckSource(source)
		tree := j.parse()
		j.instrument(tree)
		j.generate(tree)
	})
	if err != nil {
		return nil, err
	}
	return script.New(source, func(run *script.Run) script.Result { return newRealm(newMachine(run), j).execute() }, j.free), nil
}

// parse returns the tree of the source, and notes the names in it.
func (j *javaScript) parse() *ast.Program {
	name := ""
	if j.evaluated {
		name = evaluatedName
	}
	tree, err := parser.ParseFile(nil, name, j.source, 0, parser.WithDisableSourceMaps)
	if list, ok := errors.AsType[parser.ErrorList](err); ok {
		script.Fail(script.ErrorAt(j.source, list[0].Offset, errors.New(list[0].Message)))
	} else if err != nil {
		script.Fail(script.ErrorAt(j.source, 0, err))
	}
	eachNode(reflect.ValueOf(tree.Body), j.visit)
	return tree
}

// generate compiles a tree that has been instrumented.
func (j *javaScript) generate(tree *ast.Program) {
	j.libraryNames = slices.DeleteFunc(slices.Sorted(maps.Keys(j.mentions)), func(name string) bool { return j.known[name] == nil })
	var err error
	j.program, err = goja.CompileAST(tree, false)
	if bad, ok := errors.AsType[*goja.CompilerSyntaxError](err); ok {
		script.Fail(script.ErrorAt(j.source, bad.Offset, errors.New(bad.Message)))
	} else if err != nil {
		script.Fail(script.ErrorAt(j.source, 0, err))
	}
}

func (j *javaScript) offsetOf(line, column int) int {
	lines := strings.SplitAfter(j.source, "\n")
	return len(strings.Join(lines[:min(max(line-1, 0), len(lines))], "")) + column - 1
}

// maxTreeDepth bounds the recursion of the passes over a tree, and of goja's compiler. Only evaluated text can reach it.
const maxTreeDepth = script.MaxSource/2 + 100

func (j *javaScript) visit(node treeNode) {
	j.depth++
	if j.depth > maxTreeDepth {
		script.Fail(script.ErrorAt(j.source, 0, errors.New("an expression is too long")))
	}
	if !j.inspect(node) {
		eachChild(node, j.visit)
	}
	j.depth--
}

// inspect reports whether it has dealt with the node's children too.
func (j *javaScript) inspect(node treeNode) bool {
	j.noteDeclared(node)
	switch node := node.(type) {
	case *ast.Identifier:
		j.names[node.Name.String()] = true
	case *ast.FunctionLiteral:
		j.suspends = j.suspends || node.Generator || node.Async
	case *ast.NewExpression:
		if j.useJava(node.Callee, ".new", len(node.ArgumentList)) {
			eachNode(reflect.ValueOf(node.ArgumentList), j.visit)
			return true
		}
	case *ast.CallExpression:
		if dot, ok := node.Callee.(*ast.DotExpression); ok {
			j.calls[dot.Identifier.Name.String()] = true
		}
		if j.useJava(node.Callee, "", len(node.ArgumentList)) {
			eachNode(reflect.ValueOf(node.ArgumentList), j.visit)
			return true
		}
	case *ast.DotExpression:
		if !j.useJava(node, "", -1) {
			eachNode(reflect.ValueOf(node.Left), j.visit)
		}
		return true
	}
	return false
}

func dottedPath(e ast.Expression) (path []string) {
	for len(path) < 16 {
		switch node := e.(type) {
		case *ast.Identifier:
			return append([]string{node.Name.String()}, path...)
		case *ast.DotExpression:
			e = node.Left
			path = append([]string{node.Identifier.Name.String()}, path...)
		default:
			return nil
		}
	}
	return nil
}

// useJava reports whether e is a path into Java, and refuses one that scripts do not have. No call is -1 arguments.
func (j *javaScript) useJava(e ast.Expression, suffix string, args int) bool {
	if j.evaluated { // It has only what the script itself uses of Java.
		return false
	}
	path := dottedPath(e)
	written := strings.Join(path, ".")
	refuse := func(err error) { script.Fail(script.ErrorAt(j.source, int(e.Idx0())-1, err)) }
	if slices.Contains(rhinoNames, written) {
		refuse(fmt.Errorf("scripts cannot use %s: write the names of Java's classes in full", written))
	}
	name := strings.TrimPrefix(written, "Packages.")
	path = strings.Split(name, ".")
	if script.ClassIn(path) == 0 && name == written {
		return false
	}
	class := strings.Join(path[:script.ClassIn(path)], ".")
	if kind, ok := script.KindOfClass(class); !ok || kind == script.KindList || kind == script.KindMap {
		refuse(script.UnknownClass(name))
	}
	if _, isConstant := script.Constant(name); args < 0 && !isConstant || args >= 0 && !script.HasStatic(name+suffix, args) {
		refuse(fmt.Errorf("scripts cannot use %s in this way: move this work to a binding", name))
	}
	j.java = append(j.java, written+suffix)
	return true
}
