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
	// class is the one that Java would know it to have. It is empty if that is not known here.
	class string
	// origins are the slots of the variables whose objects, or parts of them, it may be.
	origins []string
}

// place is a variable, a property or an element. Its operands are evaluated once, even by +=.
type place struct {
	operands []code
	load     func(s *interpreter, operands []Value) Value
	store    func(s *interpreter, operands []Value, v Value) Value
}

var javaLevels = [][]string{
	{"||"}, {"&&"}, {"|"}, {"^"}, {"&"}, {"==", "!="}, {"<", ">", "<=", ">=", "instanceof"}, {"+", "-"}, {"*", "/", "%"},
}

func (t *translator) compute(at int, do func(*interpreter, []Value) Value, args ...code) expression {
	return expression{code: operation(at, do, args...), offset: at}
}

func (t *translator) constant(at int, v Value) expression {
	return t.compute(at, func(*interpreter, []Value) Value { return v })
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
		class, origins := classOfEither(yes, no), slices.Concat(yes.origins, no.origins)
		yes, no = t.converted(yes, class), t.converted(no, class)
		return expression{offset: at, class: class, origins: origins, code: func(s *interpreter) Value {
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
		stored := t.compute(at, func(s *interpreter, args []Value) Value { return p.store(s, args, args[len(args)-1]) },
			append(slices.Clip(p.operands), t.converted(value, target.class).code)...)
		return t.withClass(stored, target.class)
	}
	apply, class := t.operator(op, target.class, value.class)
	return expression{offset: at, class: target.class, code: func(s *interpreter) Value {
		operands := s.evaluate(p.operands)
		s.begin(at, len(operands))
		old := p.load(s, operands) // It is read before the right side runs.
		right := value.code(s)
		s.begin(at, len(operands)+2)
		stored := p.store(s, operands, convert(apply(s, old, right), class, target.class))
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
			left = t.compute(at, func(_ *interpreter, args []Value) Value { return Bool(instanceOf(class, args[0])) }, left.code)
		case op == "||" || op == "&&":
			first, second, deciding := t.test(left), t.test(t.binary(level+1)), op == "||"
			left = expression{offset: at, code: func(s *interpreter) Value {
				if first(s) == deciding {
					return Bool(deciding)
				}
				return Bool(second(s))
			}}
		case (op == "==" || op == "!=") && left.name != nil && (t.text == "void" || t.text == "null"):
			slot := left.name.slot
			orNull := t.text == "null"
			t.next()
			left = t.compute(at, func(s *interpreter, _ []Value) Value {
				v, defined := s.variables[slot]
				return Bool((!defined || orNull && v.IsNull()) == (op == "=="))
			})
		default:
			left = t.combine(at, op, left, t.binary(level+1))
		}
	}
	return left
}

// combine applies a binary operator that evaluates both its sides.
func (t *translator) combine(at int, op string, left, right expression) expression {
	if (op == "==" || op == "!=") && comparesIdentity(left.class, right.class) {
		t.failAt(at, "%s asks whether two objects are the same one, which scripts cannot tell; equals compares their values", op)
	}
	apply, class := t.operator(op, left.class, right.class)
	e := t.compute(at, func(s *interpreter, args []Value) Value { return apply(s, args[0], args[1]) }, left.code, right.code)
	return t.withClass(e, class)
}

// integer is an int that the source implies.
func (t *translator) integer(at int, n int64) expression {
	return t.withClass(t.constant(at, Int(n)), "int")
}

func (t *translator) unary() expression {
	defer t.unwind(t.nesting)
	t.deeper()
	switch at, op := t.start, t.text; {
	case t.take("!"):
		test := t.test(t.unary())
		return expression{offset: at, code: func(s *interpreter) Value { return Bool(!test(s)) }}
	case t.take("-"):
		return t.combine(at, "*", t.unary(), t.integer(at, -1))
	case t.take("+"):
		return t.combine(at, "*", t.unary(), t.integer(at, 1))
	case t.take("++") || t.take("--"):
		return t.update(at, t.unary(), op[:1], t.integer(at, 1), false)
	}
	if back := t.lexer; t.take("(") {
		if name, dimensions := t.typeName(); name != "" && t.take(")") && (t.startsOperand() || slices.Contains([]string{"int", "long", "short", "byte", "float", "double"}, name)) {
			class := t.resolveType(back.end, name, dimensions)
			operand := t.unary()
			e := t.compute(back.start, func(_ *interpreter, args []Value) Value { return cast(class, args[0]) }, t.converted(operand, class).code)
			e.origins = operand.origins
			e.boxed = !primitive(class)
			return t.withClass(e, class)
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
			e = t.update(at, e, op[:1], t.integer(at, 1), true)
		case t.take("["):
			e = t.element(at, e, t.expression())
			t.expect("]")
		case t.take("."):
			origins, class := e.origins, classOfMember(e.class, t.text)
			e = t.withClass(t.member(e), class)
			e.origins = origins
		default:
			return e
		}
	}
}

func (t *translator) element(at int, array, index expression) expression {
	access := func(s *interpreter, method string, args ...Value) Value {
		if n := args[1].n; s.isJava && args[0].kind == KindList && (n < 0 || n >= int64(len(args[0].Items()))) {
			throw("ArrayIndexOutOfBoundsException", "Index %d out of bounds for length %d", n, len(args[0].Items()))
		}
		return s.Invoke(args[0], method, args[1:])
	}
	e := t.read(at, place{
		[]code{array.code, index.code},
		func(s *interpreter, args []Value) Value { return access(s, "get", args[0], args[1]) },
		func(s *interpreter, args []Value, v Value) Value {
			access(s, "set", args[0], args[1], v)
			return v
		},
	})
	if t.isJava() {
		e.origins = array.origins
	}
	return t.withClass(e, elementClass(array.class))
}

func (t *translator) member(of expression) expression {
	at := t.start
	name := t.word()
	if t.text == "(" {
		t.flow.noteCall(name, of)
		args, boxed := t.arguments()
		if t.isJava() && name == "printStackTrace" && len(args) == 0 {
			return t.compute(at, printStackTrace, of.code)
		}
		if !knownMethod(name, len(args), t.members) && !t.platform.hasMethod(name, len(args)) {
			t.failAt(at, "scripts cannot call a method %s with %d arguments: move this work to a binding", name, len(args))
		}
		return t.compute(at, func(s *interpreter, args []Value) Value {
			if name == "remove" && boxed && args[0].kind == KindList {
				return s.Invoke(args[0], removeBoxed, args[1:])
			}
			return s.Invoke(args[0], name, args[1:])
		}, append([]code{of.code}, args...)...)
	}
	if t.isJava() && name != "length" {
		t.failAt(at, "scripts cannot use the field %s: move this work to a binding", name)
	}
	return t.read(at, place{
		[]code{of.code},
		func(s *interpreter, args []Value) Value {
			v, ok := s.Property(args[0], name)
			if !ok {
				s.noMember(args[0], "the property "+name)
			}
			return v
		},
		func(s *interpreter, args []Value, v Value) Value {
			s.SetProperty(args[0], name, v)
			return v
		},
	})
}

func (t *translator) primary() expression {
	at, value := t.start, t.value
	switch {
	case t.kind == literalToken:
		class := classOfLiteral(t.text, value)
		if t.isJava() {
			value = convert(value, "", class)
		}
		t.next()
		e := t.withClass(t.constant(at, value), class)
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
	if t.isJava() {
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
		e.boxed = t.isJava() && unbox(v.class) != v.class
		t.flow.noteMention(v)
		e.origins = []string{v.slot}
		return t.withClass(e, v.class)
	}
	if name != "print" {
		t.failAt(at, "scripts have no function %s: move this work to a binding", name)
	}
	return t.staticCall(at, "java.lang.System.out.println")
}

func (t *translator) staticMember(at int, path []string) expression {
	name, known := builtinClass(strings.Join(path, "."))
	if t.isJava() {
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
		return t.withClass(t.constant(at, constant(call{})), classOfStatic(name, nil))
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
	if t.platform.hasFunction(signature(name, len(given))) {
		return t.platformCall(at, name, given)
	}
	f := static(name, len(given))
	if own := javaStatics[signature(name, len(given))]; own != nil && t.isJava() {
		f = own
	}
	if f == nil {
		t.failAt(at, "scripts cannot call %s with %d arguments: move this work to a binding", name, len(given))
	}
	class := classOfStatic(name, given)
	if strings.HasPrefix(name, "java.lang.Math.") || isNumberClass(class) {
		for i, arg := range given {
			if arg.class == "char" || unbox(arg.class) == "float" {
				given[i] = t.converted(arg, promoted(arg.class, class))
			}
		}
	}
	e := t.compute(at, func(s *interpreter, args []Value) Value { return s.callStatic(f, args) }, codesOf(given)...)
	e = t.withClass(t.converted(e, class), class)
	e.boxed = strings.HasSuffix(name, ".new") || strings.HasSuffix(name, ".valueOf")
	return e
}

func (t *translator) construct(at int) expression {
	name, dimensions := t.typeName()
	if name == "" {
		t.unexpected("a class")
	}
	if class := t.qualify(name); isException(class) {
		args, _ := t.arguments()
		return t.compute(at, func(s *interpreter, args []Value) Value {
			s.Allocate(ContainerBytes)
			return Host(&exception{Thrown: &Thrown{class, s.plainText(cmp.Or(args...))}, offset: at, hasNullMessage: s.isJava && cmp.Or(args...).IsNull()})
		}, args...)
	}
	class := t.resolveType(at, name, dimensions)
	if dimensions > 0 && t.text == "{" {
		return t.withClass(t.initializer(class), class)
	}
	if !t.take("[") {
		return t.staticCall(at, t.qualify(name)+".new")
	}
	size := t.expression()
	t.expect("]")
	if t.isJava() && t.text == "[" {
		t.failAt(at, "scripts cannot make an array of several dimensions with new")
	}
	return t.compute(at, func(s *interpreter, args []Value) Value {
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
