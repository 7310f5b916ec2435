package javascript

import (
	"maps"
	"slices"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
)

// noteDeclared remembers the name that a node of JavaScript declares or assigns, if any.
func (j *javaScript) noteDeclared(node treeNode) {
	var target ast.Node
	switch node := node.(type) {
	case *ast.Binding:
		target = node.Target
	case *ast.ForDeclaration:
		target = node.Target
	case *ast.CatchStatement:
		target = node.Parameter
	case *ast.AssignExpression:
		target = node.Left
	case *ast.FunctionLiteral:
		target = node.Name
	case *ast.LabelledStatement:
		target = node.Label
	case *ast.ObjectPattern, *ast.ArrayPattern:
		j.patterns = true
	}
	if name, is := target.(*ast.Identifier); is && name != nil {
		j.declared[name.Name.String()] = true
	}
}

// free returns the names that JavaScript reads, and neither declares nor finds in the language. It errs towards too
// few: scopes are not told apart, and a script that destructures has none.
func (j *javaScript) free() []string {
	if j.patterns {
		return nil
	}
	library := goja.New()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(j.names)), func(name string) bool {
		return j.declared[name] || name == "arguments" || name == "print" || library.Get(name) != nil
	})
}
