package javascript

import (
	"math/big"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// rewrite counts what a node makes, notes what it can reach of the library, and passes its operands through hooks.
// Its children have been rewritten already.
func (in *instrumenter) rewrite(node treeNode) {
	in.region.memory += in.bytesMadeBy(node)
	in.noteLibrary(node)
	switch n := node.(type) {
	case *ast.BinaryExpression:
		in.binary(n)
	case *ast.AssignExpression:
		in.assignment(n)
	case *ast.UnaryExpression:
		in.unary(n)
	case *ast.BracketExpression:
		n.Member = in.key(n.Member)
		if standsAlone(n.Left) {
			n.Left = in.hook(hookWhole, n.Left)
		}
	case *ast.TemplateLiteral:
		if n.Tag == nil {
			for i, e := range n.Expressions {
				n.Expressions[i] = in.hook(hookQuoted, e)
			}
		}
	case *ast.SwitchStatement:
		n.Discriminant = in.read(n.Discriminant)
	case *ast.CaseStatement:
		if n.Test != nil {
			n.Test = in.read(n.Test)
		}
	case *ast.ObjectLiteral:
		for _, property := range n.Value {
			if spread, is := property.(*ast.SpreadElement); is {
				spread.Expression = in.hook(hookMembers, spread.Expression)
			}
		}
	case *ast.Binding:
		n.Initializer = in.destructured(n.Target, n.Initializer)
	case *ast.PropertyKeyed:
		if n.Computed {
			n.Key = in.key(n.Key)
		} else if name, is := n.Key.(*ast.StringLiteral); is && name.Value == "__proto__" && n.Kind == ast.PropertyKindValue {
			n.Value = in.ancestor(n.Value)
		}
	case *ast.MethodDefinition:
		if n.Computed {
			n.Key = in.key(n.Key)
		}
	case *ast.ClassLiteral:
		if n.SuperClass != nil {
			n.SuperClass = in.hook(hookAncestor, n.SuperClass)
		}
	case *ast.AwaitExpression:
		in.region.work += awaitWork
	case *ast.CallExpression:
		in.region.work += callWork
		if name, is := n.Callee.(*ast.Identifier); is && name.Name == "eval" && len(n.ArgumentList) > 0 {
			in.lendVariables(n)
		}
	}
}

// bytesMadeBy returns the memory that a node takes each time that it runs, as far as its text tells.
func (in *instrumenter) bytesMadeBy(node treeNode) int64 {
	switch n := node.(type) {
	case *ast.ObjectLiteral:
		return objectBytes + script.Times(len(n.Value), propertyBytes)
	case *ast.ArrayLiteral:
		return objectBytes + script.Times(len(n.Value), itemBytes)
	case *ast.NewExpression:
		return objectBytes + script.Times(len(n.ArgumentList), propertyBytes)
	case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral, *ast.ClassLiteral, *ast.RegExpLiteral:
		return objectBytes
	case *ast.AwaitExpression:
		return 3 * objectBytes
	case *ast.TemplateLiteral:
		var text int64
		for _, element := range n.Elements {
			text += int64(len(element.Parsed))
		}
		return text
	case *ast.ParameterList:
		if n.Rest != nil {
			return objectBytes
		}
	case *ast.Identifier:
		if n.Name == "arguments" {
			return objectBytes
		}
	case *ast.CallExpression:
		if in.suspends { // The call of a generator makes an object before any region of the generator runs.
			return objectBytes
		}
	}
	return 0
}

// noteLibrary remembers the names by which a node may reach the library, and those that its syntax implies.
func (in *instrumenter) noteLibrary(node treeNode) {
	switch n := node.(type) {
	case *ast.Identifier:
		in.mentions[n.Name.String()] = true
	case *ast.PropertyKeyed:
		if name, is := n.Key.(*ast.StringLiteral); is {
			in.mentions[name.Value.String()] = true
		}
	case *ast.SpreadElement, *ast.YieldExpression:
		in.mentions["next"] = true
	case *ast.ArrayPattern:
		if n.Rest != nil {
			in.mentions["next"] = true
		}
	case *ast.RegExpLiteral:
		in.mentions["RegExp"] = true
		key := newRegexpKey(n.Pattern, n.Flags)
		in.literals[key] = newPattern(key)
		in.literalsWork += key.compileWork()
	}
}

// isConstant tells whether an expression is a literal that costs nothing to evaluate twice.
func isConstant(e ast.Expression) bool {
	switch e.(type) {
	case *ast.NumberLiteral, *ast.StringLiteral, *ast.BooleanLiteral, *ast.NullLiteral:
		return true
	}
	return false
}

// isSmall tells whether an expression's value is a number, a boolean or null, whatever the script does.
func isSmall(e ast.Expression) bool {
	switch e := e.(type) {
	case *ast.NumberLiteral:
		_, isBig := e.Value.(*big.Int)
		return !isBig
	case *ast.BooleanLiteral, *ast.NullLiteral:
		return true
	case *ast.UnaryExpression:
		return e.Operator == token.NOT || e.Operator == token.MINUS && isSmall(e.Operand)
	case *ast.BinaryExpression:
		switch e.Operator {
		case token.MINUS, token.MULTIPLY, token.SLASH, token.REMAINDER, token.AND, token.OR:
			return isConstant(e.Right) && isSmall(e.Right) // A BigInt does not mix with a number.
		}
		return e.Comparison
	}
	return false
}

// standsAlone tells whether the object of a member can be made the argument of a call. That is not so for super, or
// inside an optional chain, whose ?. must be able to skip the rest.
func standsAlone(e ast.Expression) bool {
	for {
		switch n := e.(type) {
		case *ast.SuperExpression, *ast.Optional:
			return false
		case *ast.DotExpression:
			e = n.Left
		case *ast.PrivateDotExpression:
			e = n.Left
		case *ast.BracketExpression:
			e = n.Left
		case *ast.CallExpression:
			e = n.Callee
		default:
			return true
		}
	}
}

// read pays for a value that is read from end to end.
func (in *instrumenter) read(e ast.Expression) ast.Expression {
	if isSmall(e) || isConstant(e) {
		return e
	}
	return in.hook(hookRead, e)
}

func (in *instrumenter) key(e ast.Expression) ast.Expression {
	if isSmall(e) {
		return e
	}
	return in.hook(hookKey, e)
}

// ancestor checks a value that becomes a prototype. In a pattern it is a target, which stays as it is.
func (in *instrumenter) ancestor(e ast.Expression) ast.Expression {
	if in.patterns || takesName(e) {
		return e
	}
	return in.hook(hookAncestor, e)
}

// destructured pays for the properties that the rest of a pattern copies out of a value. There may be no value.
func (in *instrumenter) destructured(target, value ast.Expression) ast.Expression {
	if pattern, is := target.(*ast.ObjectPattern); is && pattern.Rest != nil && value != nil {
		return in.hook(hookMembers, value)
	}
	return value
}

func (in *instrumenter) binary(n *ast.BinaryExpression) {
	_, isPrivate := n.Left.(*ast.PrivateIdentifier)
	switch {
	case shortCircuits(n.Operator), n.Operator == token.INSTANCEOF, isPrivate, isSmall(n.Left) && isSmall(n.Right):
	case n.Operator == token.IN:
		n.Left = in.read(n.Left)
	default:
		at := n.Left.Idx0()
		n.Left = in.call(hookOperands, at, n.Left, n.Right, number(int64(n.Operator), at))
		if !isConstant(n.Right) {
			n.Right = in.call(hookSecond, n.Right.Idx0())
		}
	}
}

func (in *instrumenter) unary(n *ast.UnaryExpression) {
	switch n.Operator {
	case token.PLUS, token.MINUS, token.BITWISE_NOT:
		n.Operand = in.read(n.Operand)
	case token.DELETE:
		if object := objectOf(n.Operand); object != nil && standsAlone(*object) {
			*object = in.hook(hookDelete, *object)
		}
	case token.INCREMENT, token.DECREMENT:
		in.countStore(n.Operand)
	}
}

// objectOf returns the place of the object in an expression that is a member, or nil.
func objectOf(e ast.Expression) *ast.Expression {
	switch member := e.(type) {
	case *ast.DotExpression:
		return &member.Left
	case *ast.PrivateDotExpression:
		return &member.Left
	case *ast.BracketExpression:
		return &member.Left
	}
	return nil
}

// countStore pays for the property that an assignment may add. Only a computed key can add one after another.
func (in *instrumenter) countStore(target ast.Expression) {
	member, computed := target.(*ast.BracketExpression)
	if !computed {
		return
	}
	if call, hooked := member.Member.(*ast.CallExpression); hooked {
		member.Member = in.hook(hookStore, call.ArgumentList[0])
		in.region.work -= hookWork
	} else {
		in.region.memory += itemBytes
	}
}

// assignment turns a += b into a = a + b, so that the hook of the operator sees both operands.
func (in *instrumenter) assignment(n *ast.AssignExpression) {
	in.countStore(n.Left)
	if dot, is := n.Left.(*ast.DotExpression); is && (dot.Identifier.Name == "prototype" || dot.Identifier.Name == "__proto__") {
		n.Right = in.hook(hookAncestor, n.Right)
	}
	if n.Operator == token.ASSIGN || shortCircuits(n.Operator) {
		n.Right = in.destructured(n.Left, n.Right)
		return
	}
	old := in.readAgain(n.Left)
	if old == nil {
		n.Right = in.read(n.Right)
		return
	}
	operation := &ast.BinaryExpression{Operator: n.Operator, Left: old, Right: n.Right}
	in.binary(operation)
	n.Operator = token.ASSIGN
	n.Right = operation
}

// readAgain returns an expression that reads the target of an assignment without evaluating its object and key a
// second time, or nil. It changes the target to keep those two.
func (in *instrumenter) readAgain(target ast.Expression) ast.Expression {
	if name, is := target.(*ast.Identifier); is {
		return name
	}
	object := objectOf(target)
	if object == nil || !standsAlone(*object) {
		return nil
	}
	at := target.Idx0()
	kept := []ast.Expression{*object}
	var again ast.Expression
	switch member := target.(type) {
	case *ast.DotExpression:
		name := member.Identifier
		name.Idx = at // goja blames a failure to read the target on its object.
		if outer, is := member.Left.(*ast.DotExpression); is {
			name.Idx = outer.Identifier.Idx
		}
		again = &ast.DotExpression{Left: in.call(hookFirst, at), Identifier: name}
	case *ast.PrivateDotExpression:
		again = &ast.PrivateDotExpression{Left: in.call(hookFirst, at), Identifier: member.Identifier}
	case *ast.BracketExpression:
		kept = append(kept, member.Member)
		member.Member = in.call(hookSecond, member.Member.Idx0())
		read := *member
		read.Left = in.call(hookFirst, at)
		read.LeftBracket = member.Member.Idx0()
		in.region.work += hookWork
		again = &read
	}
	*object = in.call(hookKeep, at, kept...)
	return again
}
