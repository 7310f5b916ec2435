package script

import (
	"errors"
	"maps"
	"slices"
)

// BeanShell and Java are compiled to closures. Whatever gives a value is an operation, which is paid for.

// operationWork is the cost of an operation, apart from what depends on its values. Every turn of a loop has one.
const operationWork = 130

// code is a compiled expression.
type code func(*interpreter) Value

// CompileBeanShell fails with an *Error. The members are the names of the properties and methods of all host objects.
//
// It differs from Java in that an int overflows at 64 bits, a char is a string, the keys of a map are strings, == compares
// the contents of strings, and a variable that is not defined equals null as well as void.
func CompileBeanShell(source string, members []string) (*Script, error) {
	t := newTranslator(source)
	t.members = members
	return t.compile()
}

func newTranslator(source string) *translator {
	return &translator{
		lexer:   lexer{source: source, java: true},
		imports: map[string]string{}, globals: map[string]bool{}, scopes: []map[string]variable{{}},
	}
}

func (t *translator) compile() (*Script, error) {
	var body statement
	if err := Attempt(func() { body = t.script() }); err != nil {
		return nil, err
	}
	globals := slices.Sorted(maps.Keys(t.globals))
	return New(t.source, func(r *Run) Result {
		r.isJava = t.isJava()
		s := &interpreter{Run: r, variables: map[string]Value{}, assigned: map[string]bool{}}
		return s.execute(body, globals)
	}, nil), nil
}

// operation evaluates some arguments in order, and then does something with their values.
func operation(offset int, do func(*interpreter, []Value) Value, args ...code) code {
	return func(s *interpreter) Value {
		values := s.evaluate(args)
		s.begin(offset, len(values))
		return do(s, values)
	}
}

// interpreter is a run of BeanShell or Java.
type interpreter struct {
	*Run
	variables map[string]Value
	assigned  map[string]bool
	// last is the value of the latest statement that was an expression, and returned that of the latest return.
	last, returned Value
}

func (s *interpreter) evaluate(args []code) []Value {
	values := make([]Value, len(args))
	for i, arg := range args {
		values[i] = arg(s)
	}
	return values
}

// begin pays for an operation, and blames its place for what fails next.
func (s *interpreter) begin(offset, args int) {
	s.Offset = offset
	s.Work(operationWork + Times(args, PartWork))
}

func (s *interpreter) execute(body statement, globals []string) Result {
	// As in jBPM, a script sees its variables as they were when it began.
	before := map[string]Value{}
	for _, name := range globals {
		if v, ok := s.Resolve(name); ok {
			before[name] = v
			s.variables[name] = s.clone(v)
		}
	}
	err := Attempt(func() {
		if body(s) == returning {
			s.last = s.returned
		}
	})
	if err != nil && !errors.Is(err, ErrReturn) {
		Fail(err)
	}
	result := Result{s.clone(s.last), map[string]Value{}}
	s.PayForEncoding(result.Value)
	for _, name := range globals {
		if v := s.variables[name]; s.assigned[name] || v.kind != KindObject && v != before[name] && !s.equal(before[name], v) {
			result.Assigned[name] = s.HandOut(v)
		}
	}
	return result
}

// variable is a name as one place in the script sees it.
type variable struct {
	// slot is the name, with a suffix if it was declared in a block.
	slot string
	// class is empty if the variable has no declared type.
	class string
	// isGiven says that the platform has declared it, and checks what is assigned to it.
	isGiven bool
}

func (v variable) load(s *interpreter, _ []Value) Value {
	value, ok := s.variables[v.slot]
	if !ok {
		Fail(&Thrown{"bsh.EvalError", v.slot + " is not a variable, or a class that scripts can use"})
	}
	return value
}

func (v variable) store(s *interpreter, _ []Value, value Value) Value {
	if v.class != "" && !v.isGiven {
		value = cast(v.class, value)
	}
	s.variables[v.slot] = value
	s.assigned[v.slot] = true
	return value
}

// exception is a Thrown as a script holds it.
type exception struct {
	noProperties
	*Thrown
	offset int
	// hasNullMessage is set only in Java. BeanShell gets an empty message.
	hasNullMessage bool
}

func (e *exception) String() string { return e.Error() }

func (e *exception) Call(method string, _ []Value) (Value, error) {
	if method == "getMessage" && e.hasNullMessage {
		return Value{}, nil
	} else if method == "getMessage" {
		return String(e.Message), nil
	}
	return Value{}, ErrNoMember
}

func (v Value) exception() *exception {
	e, ok := v.Object().(*exception)
	if !ok {
		Fail(errors.New(describe(v) + " is not an exception"))
	}
	return e
}
