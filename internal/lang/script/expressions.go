package script

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// expression is a translated expression of BeanShell.
type expression struct {
	code   code
	offset int
	// place is set if the expression can be assigned to, and name too if it is a bare variable.
	place *place
	name  *variable
	// boxed says that it is plainly an object and not a primitive.
	boxed bool
	// literal is the text of a string that stands in the source, and nil for anything else.
	literal *string
	// isString says that Java would know it for a String, even where it is null.
	isString bool
	// origins are the slots of the variables whose objects, or parts of them, it may be.
	origins []string
}

// place is a variable, a property or an element. Its operands are evaluated once, even by +=.
type place struct {
	operands []code
	load     func(s *beanShellRun, operands []Value) Value
	store    func(s *beanShellRun, operands []Value, v Value) Value
}

var javaLevels = [][]string{
	{"||"}, {"&&"}, {"|"}, {"^"}, {"&"}, {"==", "!="}, {"<", ">", "<=", ">=", "instanceof"}, {"+", "-"}, {"*", "/", "%"},
}

func (t *translator) compute(at int, do func(*beanShellRun, []Value) Value, args ...code) expression {
	return expression{code: operation(at, do, args...), offset: at}
}

func (t *translator) constant(at int, v Value) expression {
	return t.compute(at, func(*beanShellRun, []Value) Value { return v })
}

func (t *translator) read(at int, p place) expression {
	e := t.compute(at, p.load, p.operands...)
	e.place = &p
	return e
}

func (t *translator) expression() expression {
	defer t.unwind(t.nesting)
	t.deeper()
	left := t.binary(0)
	switch at, sign := t.start, t.text; {
	case t.take("?"):
		test, yes := t.test(left), t.expression()
		t.expect(":")
		no := t.expression()
		return expression{offset: at, origins: slices.Concat(yes.origins, no.origins), code: func(s *beanShellRun) Value {
			if test(s) {
				return yes.code(s)
			}
			return no.code(s)
		}}
	case t.kind == signToken && strings.HasSuffix(sign, "="):
		t.next()
		return t.update(at, left, strings.TrimSuffix(sign, "="), t.expression(), false)
	}
	return left
}

// update assigns to the target, after applying the operator if there is one.
func (t *translator) update(at int, target expression, op string, value expression, giveOld bool) expression {
	p := target.place
	if p == nil {
		t.failAt(at, "only a variable, a property or an element can be assigned to")
	}
	t.flow.noteAssignment(target.name, value)
	if op == "" {
		t.flow.noteOverwriting(target.name)
		return t.compute(at, func(s *beanShellRun, args []Value) Value { return p.store(s, args, args[len(args)-1]) },
			append(slices.Clip(p.operands), value.code)...)
	}
	return expression{offset: at, code: func(s *beanShellRun) Value {
		operands := s.evaluate(p.operands)
		s.begin(at, len(operands))
		old := p.load(s, operands) // It is read before the right side runs.
		right := value.code(s)
		s.begin(at, len(operands)+2)
		stored := p.store(s, operands, s.javaBinary(op, old, right))
		if giveOld {
			return old
		}
		return stored
	}}
}

func (t *translator) binary(level int) expression {
	if level == len(javaLevels) {
		return t.unary()
	}
	defer t.unwind(t.nesting)
	left := t.binary(level + 1)
	for slices.Contains(javaLevels[level], t.text) {
		t.deeper()
		at, op := t.start, t.text
		t.next()
		switch {
		case op == "instanceof":
			class := t.qualify(t.dottedName())
			if !t.knowsClass(class) {
				t.failAt(at, "%w", UnknownClass(class))
			}
			left = t.compute(at, func(_ *beanShellRun, args []Value) Value { return Bool(instanceOf(class, args[0])) }, left.code)
		case op == "||" || op == "&&":
			first, second, deciding := t.test(left), t.test(t.binary(level+1)), op == "||"
			left = expression{offset: at, code: func(s *beanShellRun) Value {
				if first(s) == deciding {
					return Bool(deciding)
				}
				return Bool(second(s))
			}}
		case (op == "==" || op == "!=") && left.name != nil && (t.text == "void" || t.text == "null"):
			slot := left.name.slot
			orNull := t.text == "null"
			t.next()
			left = t.compute(at, func(s *beanShellRun, _ []Value) Value {
				v, defined := s.variables[slot]
				return Bool((!defined || orNull && v.IsNull()) == (op == "=="))
			})
		case op == "+" && t.platform != nil:
			left = t.sum(at, left, t.binary(level+1))
		default:
			left = t.compute(at, func(s *beanShellRun, args []Value) Value { return s.javaBinary(op, args[0], args[1]) }, left.code, t.binary(level+1).code)
		}
	}
	return left
}

func (t *translator) unary() expression {
	defer t.unwind(t.nesting)
	t.deeper()
	switch at, op := t.start, t.text; {
	case t.take("!"):
		test := t.test(t.unary())
		return expression{offset: at, code: func(s *beanShellRun) Value { return Bool(!test(s)) }}
	case t.take("-") || t.take("+"):
		return t.compute(at, func(s *beanShellRun, args []Value) Value { return s.javaBinary("*", args[0], parseInt(op+"1")) }, t.unary().code)
	case t.take("++") || t.take("--"):
		return t.update(at, t.unary(), op[:1], t.constant(at, Int(1)), false)
	}
	if back := t.lexer; t.take("(") {
		if name, array := t.typeName(); name != "" && t.take(")") && (t.startsOperand() || slices.Contains([]string{"int", "long", "short", "byte", "float", "double"}, name)) {
			class := t.resolveType(back.end, name, array)
			operand := t.unary()
			e := t.compute(back.start, func(_ *beanShellRun, args []Value) Value { return cast(class, args[0]) }, operand.code)
			e.origins = operand.origins
			e.isString = class == stringClass
			e.boxed = !primitive(class)
			return e
		}
		t.lexer = back
	}
	return t.postfix(t.primary())
}

func (t *translator) startsOperand() bool {
	return t.kind == literalToken || t.kind == wordToken && t.text != "instanceof" || t.text == "(" || t.text == "!"
}

// arguments reads a call's arguments, and says whether the last is boxed.
func (t *translator) arguments() (args []code, boxed bool) {
	given := t.argumentList()
	return codesOf(given), len(given) > 0 && given[len(given)-1].boxed
}

func (t *translator) argumentList() (given []expression) {
	t.expect("(")
	t.list(")", func() { given = append(given, t.expression()) })
	return given
}

func codesOf(expressions []expression) (codes []code) {
	for _, e := range expressions {
		codes = append(codes, e.code)
	}
	return codes
}

func (t *translator) postfix(e expression) expression {
	for ; ; t.deeper() {
		switch at, op := t.start, t.text; {
		case t.take("++") || t.take("--"):
			e = t.update(at, e, op[:1], t.constant(at, Int(1)), true)
		case t.take("["):
			e = t.read(at, place{
				[]code{e.code, t.expression().code},
				func(s *beanShellRun, args []Value) Value { return s.Invoke(args[0], "get", args[1:2]) },
				func(s *beanShellRun, args []Value, v Value) Value {
					s.Invoke(args[0], "set", []Value{args[1], v})
					return v
				},
			})
			t.expect("]")
		case t.take("."):
			origins, isString := e.origins, t.text == "getString"
			e = t.member(e)
			e.origins, e.isString = origins, isString
		default:
			return e
		}
	}
}

func (t *translator) member(of expression) expression {
	at := t.start
	name := t.word()
	if t.text == "(" {
		t.flow.noteCall(name, of)
		args, boxed := t.arguments()
		if t.platform != nil && name == "printStackTrace" && len(args) == 0 {
			return t.compute(at, printStackTrace, of.code)
		}
		if !knownMethod(name, len(args), t.members) && !t.platform.hasMethod(name, len(args)) {
			t.failAt(at, "scripts cannot call a method %s with %d arguments: move this work to a binding", name, len(args))
		}
		return t.compute(at, func(s *beanShellRun, args []Value) Value {
			if name == "remove" && boxed && args[0].kind == KindList {
				return s.Invoke(args[0], removeBoxed, args[1:])
			}
			return s.Invoke(args[0], name, args[1:])
		}, append([]code{of.code}, args...)...)
	}
	if t.platform != nil && name != "length" {
		t.failAt(at, "scripts cannot use the field %s: move this work to a binding", name)
	}
	return t.read(at, place{
		[]code{of.code},
		func(s *beanShellRun, args []Value) Value {
			v, ok := s.Property(args[0], name)
			if !ok {
				noMember(args[0], "the property "+name)
			}
			return v
		},
		func(s *beanShellRun, args []Value, v Value) Value {
			s.SetProperty(args[0], name, v)
			return v
		},
	})
}

func (t *translator) primary() expression {
	at, value := t.start, t.value
	switch {
	case t.kind == literalToken:
		t.next()
		e := t.constant(at, value)
		if value.kind == KindString {
			e.literal = &value.text
		}
		return e
	case t.take("("):
		inner := t.expression()
		t.expect(")")
		return inner
	case t.take("new"):
		return t.construct(at)
	case slices.Contains(unsupportedWords, t.text):
		t.failAt(at, "scripts cannot use %q here", t.text)
	case t.kind != wordToken || slices.Contains(reservedWords, t.text):
		t.unexpected("a value")
	}
	back := t.lexer
	path := strings.Split(t.dottedName(), ".")
	t.lexer = back
	if t.platform != nil {
		if e, isOwn := t.platformName(at, path); isOwn {
			return e
		}
	} else if _, known := builtinClass(path[0]); known && capitalised(path[0]) && len(path) > 1 || ClassIn(path) > 0 {
		return t.staticMember(at, path[:max(ClassIn(path), 1)])
	}
	name := t.word()
	if t.text != "(" {
		v := t.variable(name)
		e := t.read(at, place{nil, v.load, v.store})
		e.name = &v
		e.isString = v.class == stringClass
		t.flow.noteMention(v)
		e.origins = []string{v.slot}
		return e
	}
	if name != "print" {
		t.failAt(at, "scripts have no function %s: move this work to a binding", name)
	}
	return t.staticCall(at, "java.lang.System.out.println")
}

func (t *translator) staticMember(at int, path []string) expression {
	name, known := builtinClass(strings.Join(path, "."))
	if t.platform != nil {
		name = t.qualify(strings.Join(path, "."))
		known = t.knowsClass(name)
	}
	if !known {
		t.failAt(at, "%w", UnknownClass(name))
	}
	for range 2*len(path) - 1 {
		t.next()
	}
	for t.text != "(" && statics[name] == nil && !t.platform.hasFunction(name) && t.take(".") {
		name += "." + t.word()
	}
	if constant := statics[name]; constant != nil {
		return t.constant(at, constant(call{}))
	}
	if t.platform.hasFunction(name) {
		return t.platformCall(at, name, nil)
	}
	if t.text != "(" {
		t.failAt(at, "scripts cannot use %s: move this work to a binding", name)
	}
	return t.staticCall(at, name)
}

func (t *translator) staticCall(at int, name string) expression {
	given := t.argumentList()
	args := codesOf(given)
	if t.platform.hasFunction(signature(name, len(args))) {
		return t.platformCall(at, name, given)
	}
	f := static(name, len(args))
	if f == nil {
		t.failAt(at, "scripts cannot call %s with %d arguments: move this work to a binding", name, len(args))
	}
	e := t.compute(at, func(s *beanShellRun, args []Value) Value { return s.callStatic(f, args) }, args...)
	e.boxed = strings.HasSuffix(name, ".new") || strings.HasSuffix(name, ".valueOf")
	return e
}

func (t *translator) construct(at int) expression {
	name, array := t.typeName()
	if name == "" {
		t.unexpected("a class")
	}
	if class := t.qualify(name); isException(class) {
		args, _ := t.arguments()
		return t.compute(at, func(s *beanShellRun, args []Value) Value {
			s.Allocate(ContainerBytes)
			return Host(&exception{Thrown: &Thrown{class, s.plainText(cmp.Or(args...))}, offset: at})
		}, args...)
	}
	class := t.resolveType(at, name, array)
	if array && t.text == "{" {
		return t.initializer()
	}
	if !t.take("[") {
		return t.staticCall(at, t.qualify(name)+".new")
	}
	size := t.expression()
	t.expect("]")
	return t.compute(at, func(s *beanShellRun, args []Value) Value {
		length := call{args: args}.index(0, math.MaxInt32)
		s.allocateList(length)
		return List(slices.Repeat([]Value{initial(class)}, length)...)
	}, size.code)
}

// initial is the value of a variable or an element before it is assigned.
func initial(class string) Value {
	if primitive(class) {
		return Value{kind: classKinds[class]}
	}
	return Value{}
}
