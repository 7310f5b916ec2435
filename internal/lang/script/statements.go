package script

import (
	"slices"
	"strconv"
	"strings"
)

// translator parses BeanShell. Each rule returns its compiled form.
type translator struct {
	lexer
	members []string
	// platform is nil for BeanShell. For Java, calls has the calls of its functions.
	platform *Platform
	calls    []PlatformCall
	flow     *valueFlow
	imports  map[string]string
	globals  map[string]bool
	scopes   []map[string]variable
	// loops and switches count those around the place that is being read.
	loops, switches int
}

var (
	unsupportedWords = strings.Fields("switch class interface enum synchronized assert package public private protected static void this super")
	reservedWords    = strings.Fields("if else for while do break continue return throw try catch finally import new instanceof final")
)

func (t *translator) script() statement {
	CheckSource(t.source)
	var statements []statement
	for t.next(); t.kind != endToken; {
		statements = append(statements, t.statement())
	}
	return inOrder(statements...)
}

// enter opens a scope.
func (t *translator) enter() (leave func()) {
	t.scopes = append(t.scopes, map[string]variable{})
	return func() { t.scopes = t.scopes[:len(t.scopes)-1] }
}

func (t *translator) declare(name, class string) variable {
	v := variable{slot: name, class: class}
	if len(t.scopes) > 1 {
		v.slot += " " + strconv.Itoa(t.start)
	} else {
		t.globals[name] = true
	}
	t.scopes[len(t.scopes)-1][name] = v
	return v
}

func (t *translator) variable(name string) variable {
	for _, scope := range slices.Backward(t.scopes) {
		if v, ok := scope[name]; ok {
			return v
		}
	}
	t.globals[name] = true
	if t.isJava() {
		return variable{slot: name, class: t.platform.VariableClasses[name], isGiven: true}
	}
	return variable{slot: name}
}

func (t *translator) assign(v variable, value code) code {
	return operation(t.start, func(s *interpreter, args []Value) Value { return v.store(s, nil, args[0]) }, value)
}

// ended reads the end of a statement. The last one may go without its semicolon, as in BeanShell.
func (t *translator) ended(read statement) statement {
	if t.kind != endToken {
		t.expect(";")
	}
	return read
}

func (t *translator) block() statement {
	defer t.enter()()
	var statements []statement
	for t.expect("{"); !t.take("}"); {
		if t.kind == endToken {
			t.unexpected(`"}"`)
		}
		statements = append(statements, t.statement())
	}
	return inOrder(statements...)
}

func (t *translator) statement() statement {
	defer t.unwind(t.nesting)
	t.deeper()
	switch at, word := t.start, t.text; {
	case word == "{":
		return t.block()
	case t.take(";"):
		return inOrder()
	case t.take("import"):
		t.importClass()
		return t.ended(inOrder())
	case t.take("if"):
		return t.ifStatement()
	case t.take("while"):
		return loop{test: t.condition(), body: t.loopBody()}.run
	case t.take("do"):
		body := t.loopBody()
		t.expect("while")
		return t.ended(loop{test: t.condition(), body: body, beginsWithBody: true}.run)
	case t.take("for"):
		return t.forLoop()
	case t.isJava() && t.take("switch"):
		return t.switchStatement()
	case t.take("break"):
		return t.jump(at, word, breaking)
	case t.take("continue"):
		return t.jump(at, word, continuing)
	case t.take("return"):
		return t.returnStatement()
	case t.take("throw"):
		thrown := operation(at, func(s *interpreter, args []Value) Value {
			s.raise(args[0].exception())
			return Value{}
		}, t.expression().code)
		return t.ended(forEffect(thrown))
	case t.take("try"):
		return t.try()
	}
	if class, ok := t.declaredType(); ok {
		return t.ended(t.declarations(class))
	}
	value := t.expression().code
	return t.ended(func(s *interpreter) completion {
		s.last = value(s)
		return normally
	})
}

func (t *translator) ifStatement() statement {
	test, then, otherwise := t.condition(), t.statement(), inOrder()
	if t.take("else") {
		otherwise = t.statement()
	}
	return func(s *interpreter) completion {
		if test(s) {
			return then(s)
		}
		return otherwise(s)
	}
}

func (t *translator) jump(at int, word string, how completion) statement {
	if t.loops == 0 && (how == continuing || t.switches == 0) {
		t.failAt(at, "%s is outside a loop", word)
	}
	return t.ended(func(*interpreter) completion { return how })
}

func (t *translator) returnStatement() statement {
	value := code(func(*interpreter) Value { return Value{} })
	if t.text != ";" && t.kind != endToken {
		value = t.expression().code
	}
	return t.ended(func(s *interpreter) completion {
		s.returned = value(s)
		return returning
	})
}

func (t *translator) test(e expression) condition {
	checked := operation(e.offset, func(_ *interpreter, args []Value) Value { return args[0].must(KindBool) }, e.code)
	return func(s *interpreter) bool { return checked(s).truth() }
}

func (t *translator) condition() condition {
	t.expect("(")
	test := t.test(t.expression())
	t.expect(")")
	return test
}

func (t *translator) loopBody() statement {
	t.loops++
	defer func() { t.loops-- }()
	return t.statement()
}

// declaredType reads a type if a variable's name follows it.
func (t *translator) declaredType() (class string, ok bool) {
	t.take("final")
	back := t.lexer
	if name, dimensions := t.typeName(); name != "" && t.kind == wordToken && t.text != "instanceof" {
		return t.resolveType(back.start, name, dimensions), true
	}
	t.lexer = back
	return "", false
}

func (t *translator) declarations(class string) statement {
	var parts []code
	for more := true; more; more = t.take(",") {
		at := t.start
		name := t.word()
		if t.text == "(" {
			t.failAt(at, "a script cannot declare methods: use a binding")
		}
		value := t.constant(at, initial(class))
		if t.take("=") {
			value = t.initializer(class)
		}
		declared := t.declare(name, class)
		t.flow.noteAssignment(&declared, value)
		parts = append(parts, t.assign(declared, value.code))
	}
	return forEffect(parts...)
}

// initializer reads the first value of a variable or an element of a class.
func (t *translator) initializer(class string) expression {
	defer t.unwind(t.nesting)
	t.deeper()
	at := t.start
	if !t.take("{") {
		return t.converted(t.expression(), class)
	}
	var items []code
	t.list("}", func() { items = append(items, t.initializer(elementClass(class)).code) })
	return t.compute(at, func(s *interpreter, args []Value) Value {
		s.allocateList(len(args))
		return List(args...)
	}, items...)
}

func (t *translator) forLoop() statement {
	defer t.enter()()
	t.expect("(")
	class, typed := t.declaredType()
	back := t.lexer
	if t.kind == wordToken {
		if name := t.word(); t.take(":") {
			return t.forEach(name, class)
		}
	}
	t.lexer = back
	expressions := func(closing string) statement {
		var parts []code
		t.list(closing, func() { parts = append(parts, t.expression().code) })
		return forEffect(parts...)
	}
	var first statement
	var test condition
	if typed {
		first = t.declarations(class)
		t.expect(";")
	} else {
		first = expressions(";")
	}
	if t.text == ";" {
		test = t.test(t.constant(t.start, Bool(true))) // An operation, so that even an empty loop pays.
	} else {
		test = t.test(t.expression())
	}
	t.expect(";")
	return inOrder(first, loop{test: test, step: expressions(")"), body: t.loopBody()}.run)
}

func (t *translator) forEach(name, class string) statement {
	over := t.expression()
	t.expect(")")
	item := t.declare(name, class)
	t.flow.noteAssignment(&item, over)
	iterator := t.declare("the iterator of "+name, "")
	invoke := func(method string, on code) expression {
		return t.compute(over.offset, func(s *interpreter, args []Value) Value { return s.Invoke(args[0], method, nil) }, on)
	}
	held := func(s *interpreter) Value { return iterator.load(s, nil) }
	begin := forEffect(t.assign(iterator, invoke("iterator", over.code).code))
	next := t.withClass(invoke("next", held), elementClass(over.class))
	advance := forEffect(t.assign(item, t.converted(next, class).code))
	return inOrder(begin, loop{test: t.test(invoke("hasNext", held)), body: inOrder(advance, t.loopBody())}.run)
}

func (t *translator) try() statement {
	try := tryStatement{body: t.block()}
	if t.text != "catch" && t.text != "finally" {
		t.unexpected("catch or finally")
	}
	for t.take("catch") {
		leave := t.enter()
		t.expect("(")
		t.take("final")
		clause := catchClause{class: t.qualify(t.dottedName()), variable: t.declare(t.word(), "")}
		t.expect(")")
		clause.body = t.block()
		try.catches = append(try.catches, clause)
		leave()
	}
	if t.take("finally") {
		try.finally = t.block()
	}
	return try.run
}
