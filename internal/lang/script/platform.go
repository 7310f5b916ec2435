package script

import (
	"errors"
	"maps"
	"slices"
	"strings"
)

// Platform is what Java can use besides the library that all scripts have.
type Platform struct {
	// Classes are qualified names. A source may use each by its simple name too, unless it imports another of that name.
	Classes []string
	// Functions are what Env.Call carries out. A method that is called on nothing is such as "log/1", with the number of its
	// arguments. A static method is "a.B.of/1", a constructor "a.B.new/0", and a static field "a.B.INSTANCE".
	Functions []string
	// Methods are those of all its objects, such as "getName/0".
	Methods []string
	// Imports are in force as if the source began with them.
	Imports []string
	// IsVariable tells whether Env.Lookup will know a name. If it is nil, there are none.
	IsVariable func(name string) bool
	// VariableClasses has the qualified class of each such variable that is a number, a string or a date.
	VariableClasses map[string]string
}

// ErrReturn, as the error of a function, ends the script at once and keeps what it has assigned.
var ErrReturn = errors.New("the script has been told to end")

// Instance is an Object that knows its classes, for casts and instanceof.
type Instance interface {
	Object
	InstanceOf(class string) bool
}

// Collection is an Object whose items a list can take over.
type Collection interface {
	Object
	Items() []Value
}

// LongText is an Object whose text can be long. Whatever reads that text is charged for it.
type LongText interface {
	Object
	TextLength() int
}

// Java is a compiled source, with what it uses of its platform.
type Java struct {
	*Script
	// Variables are the names that it looks up, sorted.
	Variables []string
	// Read and Assigned are those among them that it reads and assigns.
	Read     []string
	Assigned []string
	// Receivers has, for each name of a method, the variables from whose values the objects that it is called on may come.
	Receivers map[string][]string
	Calls     []PlatformCall
}

// PlatformCall is a place at which a source calls one of Platform.Functions.
type PlatformCall struct {
	Name string
	// Literals has an entry for each argument, which is nil unless that is a string literal.
	Literals []*string
	// HasFloat says that an argument is a float, which the function gets as the double with the same digits.
	HasFloat bool
}

// CompileJava compiles the body of a method. Unlike BeanShell, it refuses every name that is not declared. It fails with an *Error.
func CompileJava(source string, platform Platform) (*Java, error) {
	t := newTranslator(source)
	t.platform = &platform
	t.flow = newValueFlow()
	for _, class := range platform.Imports {
		t.imports[simpleName(class)] = class
	}
	t.enter() // What the source declares is its own.
	compiled, err := t.compile()
	if err != nil {
		return nil, err
	}
	variables := slices.Sorted(maps.Keys(t.globals))
	return &Java{
		Script: compiled, Variables: variables, Calls: t.calls,
		Read: t.flow.readAmong(variables), Assigned: t.flow.assignedAmong(variables), Receivers: t.flow.receiversAmong(variables),
	}, nil
}

// Iterate returns a java.util.Iterator, which keeps the slice.
func Iterate(items []Value) Value { return Host(&iterator{left: items}) }

// asList turns a Collection into a list, and leaves any other value as it is.
func asList(v Value) Value {
	if collection, ok := v.Object().(Collection); ok {
		return List(collection.Items()...)
	}
	return v
}

func (p *Platform) hasFunction(key string) bool { return p != nil && slices.Contains(p.Functions, key) }

func (p *Platform) hasMethod(name string, args int) bool {
	key := signature(name, args)
	return p != nil && (slices.Contains(p.Methods, key) || javaStringMethods[key] != nil)
}

// findClass qualifies the name of a class of the library or of the platform.
func (t *translator) findClass(name string) (class string, known bool) {
	class, known = builtinClass(name)
	if known || !t.isJava() {
		return class, known
	}
	for _, offered := range t.platform.Classes {
		if offered == name || simpleName(offered) == name {
			return offered, true
		}
	}
	return name, false
}

func (t *translator) knowsClass(class string) bool {
	_, isBuiltin := classKinds[class]
	return isBuiltin || (t.isJava() && slices.Contains(t.platform.Classes, class))
}

// platformName reads what a dotted path begins with, unless that is a variable.
func (t *translator) platformName(at int, path []string) (e expression, isOwn bool) {
	back := t.lexer
	name := t.word()
	if t.text == "(" {
		isNamed := func(key string) bool { return strings.HasPrefix(key, name+"/") }
		if !slices.ContainsFunc(t.platform.Functions, isNamed) {
			t.failAt(at, "scripts have no function %s: move this work to a binding", name)
		}
		return t.staticCall(at, name), true
	}
	t.lexer = back
	isLocal := slices.ContainsFunc(t.scopes, func(scope map[string]variable) bool { return scope[name].slot != "" })
	if isLocal || (t.platform.IsVariable != nil && t.platform.IsVariable(name)) {
		return e, false
	}
	class := slices.IndexFunc(path, capitalised)
	if class < 0 || len(path) == 1 {
		t.failAt(at, "%s is no variable here", name)
	}
	return t.staticMember(at, path[:class+1]), true
}

func (t *translator) platformCall(at int, name string, given []expression) expression {
	called := PlatformCall{Name: name}
	for i, arg := range given {
		called.Literals = append(called.Literals, arg.literal)
		if unbox(arg.class) == "float" && strings.HasPrefix(name, "java.math.") { // These take only doubles.
			given[i] = t.converted(arg, "double")
		}
		called.HasFloat = called.HasFloat || unbox(given[i].class) == "float"
	}
	t.calls = append(t.calls, called)
	e := t.compute(at, func(s *interpreter, args []Value) Value {
		for i, arg := range args {
			args[i] = s.HandOut(arg)
		}
		result, _ := s.answered(s.Call(name, args))
		return result
	}, codesOf(given)...)
	e.boxed = true
	e.class = classOfStatic(name, given)
	return e
}

func printStackTrace(s *interpreter, args []Value) Value {
	if args[0].IsNull() {
		s.noMember(args[0], "the method printStackTrace")
	}
	s.print(s.TextOf(args[0]) + "\n")
	return Value{}
}

func (t *translator) isJava() bool { return t.platform != nil }
