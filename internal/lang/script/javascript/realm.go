package javascript

import (
	"errors"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dop251/goja"

	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// realm is a run of JavaScript.
type realm struct {
	*machine
	*javaScript
	// date is the constructor, kept in case a variable takes its name.
	date goja.Value

	library
	regexps
	// first and second are the values that a hook has kept for the hooks right after it.
	first, second goja.Value
	// longest is the length of the longest sum of strings so far.
	longest int64
	// joining has the arrays that are being joined.
	joining []*goja.Object
	// lent has the variables that a call of eval is about to borrow, or is nil.
	lent *goja.Object
}

func newRealm(m *machine, j *javaScript) *realm {
	return &realm{machine: m, javaScript: j, date: m.vm.Get("Date"), library: newLibrary(j.known)}
}

func (r *realm) execute() (result script.Result) {
	r.vm.SetRandSource(func() (f float64) {
		r.native(func() { f = r.RandomNumber() })
		return f
	})
	global := r.vm.GlobalObject()
	r.install(r.javaScript)
	r.setZone()
	r.addJava()
	given := map[string]script.Value{}
	before := map[string]script.Value{}
	// Only the script's own names are looked at: listing the globals would build all of goja's library.
	names := slices.Sorted(maps.Keys(r.names))
	library := map[string]goja.Value{}
	for _, name := range names {
		if v, ok := r.Resolve(name); ok {
			js := r.toJS(v)
			_ = global.Set(name, js) // only undefined, NaN and Infinity refuse
			given[name] = v
			before[name] = r.fromJS(js)
		} else {
			library[name] = global.Get(name)
		}
	}
	last, err := r.vm.RunProgram(r.program)
	r.check(err)
	// Reading the results can run getters, so it is done as a call, which the limits apply to.
	collect, _ := goja.AssertFunction(r.function(func(goja.FunctionCall) goja.Value {
		result = script.Result{Value: r.fromJS(last), Assigned: map[string]script.Value{}}
		r.PayForEncoding(result.Value)
		for _, name := range names {
			js := global.Get(name)
			if isFunction(js) || js == nil || library[name] != nil && library[name].SameAs(js) {
				continue
			}
			v := r.fromJS(js)
			if old, ok := before[name]; ok && old.Equal(v) {
				continue
			}
			if v.Kind() == script.KindInt && given[name].Kind() == script.KindDecimal {
				v = script.Decimal(numberOf(v))
			}
			result.Assigned[name] = r.HandOut(v)
		}
		return goja.Undefined()
	}))
	_, err = collect(nil)
	r.check(err)
	return result
}

// check fails with what the script threw, if anything.
func (r *realm) check(err error) {
	thrown := r.finish(err)
	if thrown == nil {
		return
	}
	for _, frame := range thrown.Stack() {
		if at := frame.Position(); at.Line > 0 && at.Filename != evaluatedName {
			r.Offset = r.offsetOf(at.Line, at.Column)
			break
		}
	}
	found := &script.Thrown{Class: "Error"}
	read, _ := goja.AssertFunction(r.function(func(goja.FunctionCall) goja.Value {
		if own, ok := errors.AsType[*script.Thrown](thrown.Unwrap()); ok {
			found = own
		} else if o, ok := thrown.Value().(*goja.Object); ok && o.Get("name") != nil && o.Get("message") != nil {
			found = &script.Thrown{Class: r.textFor(o.Get("name")).String(), Message: r.textFor(o.Get("message")).String()}
		} else {
			found.Message = r.TextOf(r.fromJS(thrown.Value()))
		}
		return goja.Undefined()
	}))
	_, err = read(nil)
	_ = r.finish(err) // if reading the exception throws another, the first one stands
	script.Fail(found)
}

func (r *realm) native(f func()) {
	r.machine.native(func(t *script.Thrown) goja.Value { return r.vm.NewGoError(t) }, f)
}

func (r *realm) function(f func(goja.FunctionCall) goja.Value) goja.Value {
	return r.vm.ToValue(func(c goja.FunctionCall) (result goja.Value) {
		r.Work(callWork)
		r.native(func() { result = f(c) })
		return result
	})
}

func (r *realm) arguments(js []goja.Value) []script.Value {
	args := make([]script.Value, len(js))
	for i, arg := range js {
		args[i] = r.fromJS(arg)
	}
	return args
}

// javaMethod is a method of Java's, on whatever value it is called.
func (r *realm) javaMethod(name string) goja.Value {
	return r.function(func(c goja.FunctionCall) goja.Value {
		return r.toJS(r.Invoke(r.fromJS(c.This), name, r.arguments(c.Arguments)))
	})
}

// borrowedMethods are Java's methods that change nothing, and so work on a copy of a value of JavaScript.
var borrowedMethods = strings.Fields(`equals equalsIgnoreCase compareTo booleanValue intValue longValue floatValue doubleValue
	before after clone contains isEmpty size get`)

func hide(o *goja.Object, name string, v goja.Value) {
	_ = o.DefineDataProperty(name, v, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE)
}

func (r *realm) prototype(class string) *goja.Object {
	return r.vm.Get(class).ToObject(r.vm).Get("prototype").ToObject(r.vm)
}

// addJava gives the script what it uses of Java.
func (r *realm) addJava() {
	for _, name := range borrowedMethods {
		if r.calls[name] {
			for _, class := range []string{"String", "Number", "Boolean", "Date", "Array"} {
				hide(r.prototype(class), name, r.javaMethod(name))
			}
		}
	}
	if r.names["print"] {
		hide(r.vm.GlobalObject(), "print", r.static("java.lang.System.out.println"))
	}
	// Shorter paths come first, so that a class is made a constructor before it is given members.
	paths := slices.Clone(r.java)
	slices.SortFunc(paths, func(a, b string) int { return len(strings.TrimSuffix(a, ".new")) - len(strings.TrimSuffix(b, ".new")) })
	for _, path := range paths {
		o := r.vm.GlobalObject()
		names := strings.Split(strings.TrimSuffix(path, ".new"), ".")
		for _, name := range names[:len(names)-1] {
			if o.Get(name) == nil {
				hide(o, name, r.vm.NewObject())
			}
			o = o.Get(name).ToObject(r.vm)
		}
		hide(o, names[len(names)-1], r.static(strings.TrimPrefix(path, "Packages.")))
	}
}

func (r *realm) static(name string) goja.Value {
	if constant, ok := script.Constant(name); ok {
		return r.toJS(constant)
	}
	apply := func(args []goja.Value) (result goja.Value) {
		r.native(func() { result = r.toJS(r.CallStatic(name, r.arguments(args))) })
		return result
	}
	if strings.HasSuffix(name, ".new") {
		return r.vm.ToValue(func(c goja.ConstructorCall) *goja.Object { return apply(c.Arguments).ToObject(r.vm) })
	}
	return r.vm.ToValue(func(c goja.FunctionCall) goja.Value { return apply(c.Arguments) })
}

func numberOf(v script.Value) float64 {
	number, _ := v.Number()
	return number
}

// conversionWork is the cost of passing one part of a value into JavaScript, or out of it.
const conversionWork = 40

func (r *realm) toJS(v script.Value) goja.Value {
	r.Work(conversionWork)
	if v.IsReference() {
		r.Allocate(objectBytes + script.Times(len(v.Items()), itemBytes) + script.Times(len(v.Entries()), propertyBytes))
	}
	switch v.Kind() {
	case script.KindBool:
		truth, _ := v.Bool()
		return r.vm.ToValue(truth)
	case script.KindInt, script.KindDecimal:
		return r.vm.ToValue(numberOf(v))
	case script.KindString:
		r.Work(int64(len(v.Text())) / 4)
		text := r.vm.ToValue(v.Text()).(goja.String)
		if text.Length() == len(v.Text()) {
			return text.Substring(0, len(v.Text())) // This has the form that isASCII knows, and is no copy.
		}
		r.Allocate(script.Times(text.Length(), 2))
		return text
	case script.KindDate:
		at, _ := v.Time()
		date, err := r.vm.New(r.date, r.vm.ToValue(at.UnixMilli()))
		if err != nil {
			script.Fail(err)
		}
		return date
	case script.KindList:
		array := r.vm.NewArray()
		for i, item := range v.Items() {
			r.define(array, strconv.Itoa(i), item)
		}
		return array
	case script.KindMap:
		object := r.vm.NewObject()
		for _, key := range r.KeysOf(v) {
			r.define(object, key, v.Entries()[key])
		}
		return object
	case script.KindObject:
		return r.vm.NewDynamicObject(hostObject{realm: r, value: v})
	}
	return goja.Null()
}

// define makes a property even of a key such as __proto__.
func (r *realm) define(o *goja.Object, key string, v script.Value) {
	_ = o.DefineDataProperty(key, r.toJS(v), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_TRUE)
}

func (r *realm) fromJS(js goja.Value) script.Value { return r.export(js, script.MaxGivenDepth) }

func (r *realm) export(js goja.Value, levelsLeft int) script.Value {
	r.Work(conversionWork)
	if levelsLeft < 0 {
		script.Fail(script.ErrTooDeep)
	}
	if js == nil {
		return script.Value{}
	}
	o, isObject := js.(*goja.Object)
	if isObject {
		switch o.ClassName() {
		case "Array":
			var items []script.Value
			length := o.Get("length").ToInteger()
			r.Allocate(script.ContainerBytes + script.Times(length, script.PartBytes))
			for i := range length {
				items = append(items, r.export(o.GetIdx(i), levelsLeft-1))
			}
			return script.List(items...)
		case "String":
			js = o.ToString()
		case "Number", "Boolean", "Date":
		default:
			if o.ExportType() == hostObjectType {
				return o.Export().(hostObject).value
			}
			r.Allocate(script.ContainerBytes)
			entries := map[string]script.Value{}
			for _, key := range o.Keys() {
				r.Allocate(script.EntryBytes)
				r.Work(int64(len(key)) / script.TextPerUnit)
				entries[key] = r.export(o.Get(key), levelsLeft-1)
			}
			return script.Map(entries)
		}
	}
	if s, ok := js.(goja.String); ok {
		r.read(s)
		if !isASCII(s) {
			r.Allocate(textLength(s))
			r.WorkAtOnce(textLength(s))
		}
		return script.String(s.String())
	}
	switch v := js.Export().(type) {
	case nil:
		return script.Value{}
	case bool:
		return script.Bool(v)
	case time.Time:
		return r.DateOf(v)
	case int64, float64:
		if f := js.ToFloat(); f != math.Trunc(f) || math.Abs(f) > 1<<53 {
			return script.Decimal(f)
		}
		return script.Int(js.ToInteger())
	}
	r.printBigInt(js)
	return script.String(js.String())
}

// hostObject shows an Object to JavaScript.
type hostObject struct {
	noKeys
	realm *realm
	value script.Value
}

var hostObjectType = reflect.TypeFor[hostObject]()

func (h hostObject) Get(name string) (result goja.Value) {
	r := h.realm
	r.native(func() {
		// An Object cannot list its methods, so a name is taken for one if the script calls it anywhere.
		if v, ok := r.Property(h.value, name); ok {
			result = r.toJS(v)
		} else if r.calls[name] || name == "toString" {
			result = r.javaMethod(name)
		}
	})
	return result
}

func (h hostObject) Set(name string, js goja.Value) bool {
	r := h.realm
	r.native(func() { r.SetProperty(h.value, name, r.fromJS(js)) })
	return true
}
