package script

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Run is the state of one evaluation.
type Run struct {
	Env
	Account
	// Offset is the place in the source that a failure is blamed on.
	Offset int
	// isJava is false for BeanShell and the other languages.
	isJava bool
	// line is what was printed since the last line's end.
	line strings.Builder
	// buffers hold the long strings that concat has made last.
	buffers [4]*strings.Builder
}

// NewRun begins an evaluation.
func NewRun(env Env) *Run { return &Run{Env: env, Account: NewAccount(env.Budget)} }

// call is a call of a method, a constructor or a static method.
type call struct {
	*Run
	this Value
	args []Value
}

// builtin is kept under its name and the number of its arguments, as "substring/2".
type builtin func(c call) Value

func signature(name string, args int) string { return name + "/" + strconv.Itoa(args) }

func (c call) text(i int) string { return c.args[i].must(KindString).text }

// index returns an argument that must lie below the limit.
func (c call) index(i, limit int) int {
	n := c.args[i].must(KindInt).n
	if n < 0 || n >= int64(limit) {
		class := "IndexOutOfBoundsException"
		if c.this.kind == KindString {
			class = "String" + class
		}
		throw(class, "the index %d is out of range", n)
	}
	return int(n)
}

func (v Value) date() time.Time {
	t, ok := v.Time()
	if !ok {
		v.mismatch("a date")
	}
	return t
}

// DateOf makes a date in the zone of the run.
func (r *Run) DateOf(t time.Time) Value { return Date(t.In(r.Now.Location())) }

func (r *Run) print(text string) {
	const lineWork = 100
	r.Allocate(int64(len(text)))
	for {
		part, rest, ended := strings.Cut(text, "\n")
		r.line.WriteString(part)
		if !ended {
			return
		}
		r.Work(lineWork)
		if r.Print != nil {
			r.Print(r.line.String())
		}
		r.line.Reset()
		text = rest
	}
}

func recase(name string, to func(rune) rune) string {
	first, size := utf8.DecodeRuneInString(name)
	return string(to(first)) + name[size:]
}

// beanProperty returns the property that a getter or a setter stands for.
func beanProperty(method string, args int) (string, bool) {
	for prefix, want := range map[string]int{"get": 0, "is": 0, "set": 1} {
		if name, ok := strings.CutPrefix(method, prefix); ok && name != "" && args == want {
			return recase(name, unicode.ToLower), true
		}
	}
	return "", false
}

// answered takes an Object's answer.
func (r *Run) answered(v Value, err error) (Value, bool) {
	if err != nil && !errors.Is(err, ErrNoMember) {
		Fail(err)
	}
	r.Work(hostWork)
	return r.clone(v), err == nil
}

func (r *Run) method(v Value, name string, args []Value) (Value, bool) {
	r.Work(methodWork)
	if o := v.Object(); o != nil {
		copies := make([]Value, len(args))
		for i, arg := range args {
			copies[i] = r.HandOut(arg)
		}
		if result, ok := r.answered(o.Call(name, copies)); ok {
			return result, true
		}
		if property, ok := beanProperty(name, len(args)); ok {
			var result Value
			if len(args) == 0 {
				result, ok = r.answered(o.Get(property))
			} else {
				result, ok = r.answered(Value{}, o.Set(property, copies[0]))
			}
			return result, ok
		}
	}
	key := signature(name, len(args))
	r.payForText(v, name, args)
	if f := javaStringMethods[key]; f != nil && r.isJava && v.kind == KindString {
		return f(call{r, v, args}), true
	}
	for _, f := range []builtin{methods[v.kind][key], commonMethods[key]} {
		if f != nil && !v.IsNull() {
			return f(call{r, v, args}), true
		}
	}
	if t, ok := v.Time(); ok && methods[KindDate][key] != nil && name != "setTime" {
		return methods[KindDate][key](call{r, Date(t), args}), true
	}
	return Value{}, false
}

// quickStringMethods take no longer for a long string than for a short one.
var quickStringMethods = []string{"isEmpty", "startsWith", "endsWith", "equals", "concat", "toString"}

// payForText pays for a method's reading of the strings that it is called on and with.
func (r *Run) payForText(v Value, method string, args []Value) {
	if !slices.Contains(quickStringMethods, method) {
		r.WorkAtOnce(int64(len(v.text)))
	}
	r.readTexts(args)
}

// readTexts pays for one pass over the strings among some values.
func (r *Run) readTexts(values []Value) {
	for _, v := range values {
		r.Work(int64(len(v.text)) / TextPerUnit)
	}
}

// put sets an entry of a map.
func (r *Run) put(m Value, key string, v Value) {
	if _, exists := m.ref.entries[key]; !exists {
		r.Allocate(EntryBytes)
	}
	m.ref.entries[key] = v
}

// Invoke calls a method of a value.
func (r *Run) Invoke(v Value, name string, args []Value) Value {
	result, ok := r.method(v, name, args)
	if !ok {
		r.noMember(v, "the method "+name+" with "+strconv.Itoa(len(args))+" arguments")
	}
	return result
}

func (r *Run) noMember(v Value, member string) {
	if v.IsNull() {
		throw("NullPointerException", "%s is used on null", member)
	}
	r.unsupported("UnsupportedOperationException", "%s does not have %s", describe(v), member)
}

// Property reads a property of a value, and tells whether it has one.
func (r *Run) Property(v Value, name string) (Value, bool) {
	switch {
	case v.kind == KindMap:
		return v.ref.entries[name], true
	case v.kind == KindList && name == "length":
		return Int(int64(len(v.ref.items))), true
	case v.kind == KindObject:
		if result, ok := r.answered(v.ref.object.Get(name)); ok {
			return result, true
		}
	}
	if result, ok := r.method(v, "get"+recase(name, unicode.ToUpper), nil); ok {
		return result, true
	}
	return r.method(v, "is"+recase(name, unicode.ToUpper), nil)
}

// SetProperty writes a property of a value.
func (r *Run) SetProperty(v Value, name string, to Value) {
	switch v.kind {
	case KindMap:
		r.put(v, name, to)
		return
	case KindObject:
		if _, ok := r.answered(Value{}, v.ref.object.Set(name, r.HandOut(to))); ok {
			return
		}
	}
	if _, ok := r.method(v, "set"+recase(name, unicode.ToUpper), []Value{to}); !ok {
		r.noMember(v, "a settable property "+name)
	}
}
