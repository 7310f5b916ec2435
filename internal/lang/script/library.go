package script

import (
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/bpelrun/bpelrun/internal/lang/calendar"
)

// classKinds has the classes and primitives of Java that scripts may name, with the kind of their values.
// KindNull stands for any kind.
var classKinds = map[string]Kind{
	"int": KindInt, "long": KindInt, "short": KindInt, "byte": KindInt, "double": KindDecimal, "float": KindDecimal,
	"boolean": KindBool, "char": KindString,
	"java.lang.Integer": KindInt, "java.lang.Long": KindInt, "java.lang.Short": KindInt, "java.lang.Double": KindDecimal,
	"java.lang.Float": KindDecimal, "java.lang.Boolean": KindBool, "java.lang.String": KindString,
	"java.lang.Number": KindNull, "java.lang.Object": KindNull, "java.lang.Math": KindNull, "java.lang.System": KindNull,
	"java.util.Date": KindDate, "java.util.Calendar": KindObject, "java.util.GregorianCalendar": KindObject,
	"java.util.List": KindList, "java.util.ArrayList": KindList, "java.util.LinkedList": KindList, "java.util.Set": KindList,
	"java.util.Collection": KindList, "java.util.Arrays": KindNull, "java.util.Iterator": KindObject,
	"java.util.Map": KindMap, "java.util.HashMap": KindMap, "java.util.TreeMap": KindMap, arrayType: KindList,
}

const arrayType = "an array"

func primitive(class string) bool { return !strings.ContainsAny(class, ". [") }

func instanceOf(class string, v Value) bool {
	kind, isBuiltin := classKinds[class]
	if instance, ok := v.Object().(Instance); ok {
		return class == "java.lang.Object" || instance.InstanceOf(class)
	}
	if !isBuiltin {
		return false
	}
	if class == "java.lang.Number" {
		return v.numeric()
	}
	return !v.IsNull() && (kind == KindNull || kind == v.kind)
}

// cast converts between numbers, and otherwise checks the kind. JSON blurs the kinds, so a date may come as a string.
func cast(class string, v Value) Value {
	switch kind := classKinds[class]; {
	case v.IsNull() && !primitive(class):
	case strings.HasSuffix(class, arraySuffix):
		return v.must(KindList)
	case class == "int" && v.kind == KindDecimal:
		return Int(min(max(v.long(), math.MinInt32), math.MaxInt32))
	case class == "int":
		return Int(int64(int32(v.long())))
	case class == "short":
		return Int(int64(int16(v.long())))
	case class == "byte":
		return Int(int64(int8(v.long())))
	case class == "long":
		return Int(v.long())
	case kind == KindDecimal:
		return Decimal(v.float())
	case kind == KindDate && v.kind == KindString:
		return Date(v.date())
	case !instanceOf(class, v):
		v.mismatch("of the type " + class)
	}
	return v
}

// statics has static methods and constructors, as "java.lang.Long.new/1", and constants, without a number.
var statics = makeStatics()

func makeStatics() map[string]builtin {
	all := map[string]builtin{}
	add := func(class, names string, f builtin) {
		for name := range strings.FieldsSeq(names) {
			all["java."+class+"."+name] = f
		}
	}
	fixed := func(v Value) builtin { return func(call) Value { return v } }
	boxed := func(class string, parse func(string) Value) builtin {
		return func(c call) Value {
			if c.args[0].kind == KindString {
				return parse(c.text(0))
			}
			return cast(class, c.args[0])
		}
	}
	text := func(c call) Value { return String(c.TextOf(c.args[0])) }
	add("lang.Integer", "new/1 valueOf/1 parseInt/1", boxed("int", parseInt))
	add("lang.Long", "new/1 valueOf/1 parseLong/1", boxed("long", parseInt))
	add("lang.Double", "new/1 valueOf/1 parseDouble/1", boxed("double", parseDecimal))
	add("lang.Float", "new/1 valueOf/1 parseFloat/1", boxed("double", parseDecimal))
	add("lang.Boolean", "new/1 valueOf/1 parseBoolean/1", func(c call) Value { return Bool(elBool(c.args[0])) })
	for _, class := range []string{"Integer", "Long", "Double", "Float", "Boolean"} {
		add("lang."+class, "toString/1", text)
	}
	add("lang.String", "new/1 valueOf/1", text)
	add("lang.String", "new/0", fixed(String("")))
	for name, v := range map[string]Value{
		"Boolean.TRUE": Bool(true), "Boolean.FALSE": Bool(false), "Math.PI": Decimal(math.Pi),
		"Integer.MAX_VALUE": Int(math.MaxInt32), "Integer.MIN_VALUE": Int(math.MinInt32),
		"Long.MAX_VALUE": Int(math.MaxInt64), "Long.MIN_VALUE": Int(math.MinInt64),
	} {
		all["java.lang."+name] = fixed(v)
	}
	for name, f := range map[string]func(float64) float64{
		"floor/1": math.Floor, "ceil/1": math.Ceil, "sqrt/1": math.Sqrt, "log/1": math.Log, "exp/1": math.Exp,
	} {
		add("lang.Math", name, func(c call) Value { return Decimal(f(c.args[0].float())) })
	}
	add("lang.Math", "pow/2", func(c call) Value { return Decimal(math.Pow(c.args[0].float(), c.args[1].float())) })
	add("lang.Math", "round/1", func(c call) Value { return cast("long", Decimal(math.Floor(c.args[0].float()+0.5))) })
	add("lang.Math", "abs/1", func(c call) Value { return extreme(1, c.args[0], c.javaBinary("*", c.args[0], Int(-1))) })
	add("lang.Math", "max/2", func(c call) Value { return extreme(1, c.args[0], c.args[1]) })
	add("lang.Math", "min/2", func(c call) Value { return extreme(-1, c.args[0], c.args[1]) })
	add("lang.Math", "random/0", func(c call) Value { return Decimal(c.RandomNumber()) })
	add("lang.System", "currentTimeMillis/0", func(c call) Value { return Int(c.Now.UnixMilli()) })
	add("lang.System", "out.print/1 err.print/1", func(c call) Value { c.print(text(c).text); return Value{} })
	add("lang.System", "out.println/1 err.println/1", func(c call) Value { c.print(text(c).text + "\n"); return Value{} })
	add("lang.System", "out.println/0 err.println/0", func(c call) Value { c.print("\n"); return Value{} })

	add("util.Date", "new/0", func(c call) Value { return Date(c.Now) })
	add("util.Date", "new/1", func(c call) Value { return c.DateOf(time.UnixMilli(c.args[0].long())) })
	now := func(c call) Value { return Host(&javaCalendar{at: Date(c.Now).date()}) }
	add("util.Calendar", "getInstance/0", now)
	add("util.GregorianCalendar", "new/0 getInstance/0", now)
	for name, field := range calendarFields {
		add("util.Calendar", name, fixed(Int(field)))
		add("util.GregorianCalendar", name, fixed(Int(field)))
	}
	for day := range time.Weekday(7) {
		add("util.Calendar", strings.ToUpper(day.String()), fixed(Int(int64(day)+1)))
	}
	// The argument is what to copy, or a capacity.
	source := func(c call) Value { return append(slices.Clip(c.args), Value{})[0] }
	for _, class := range []string{"util.ArrayList", "util.LinkedList"} {
		add(class, "new/0 new/1", func(c call) Value { return List(c.copyItemsOf(asList(source(c)))...) })
	}
	for _, class := range []string{"util.HashMap", "util.TreeMap"} {
		add(class, "new/0 new/1", func(c call) Value {
			c.Allocate(Times(len(source(c).Entries()), EntryBytes))
			return Map(maps.Clone(source(c).Entries()))
		})
	}
	add("util.Arrays", "asList/*", func(c call) Value {
		if len(c.args) == 1 && c.args[0].kind == KindList {
			return c.args[0]
		}
		c.allocateList(len(c.args))
		return List(c.args...)
	})
	return all
}

// KindOfClass returns the kind of the values of a class that scripts may name.
func KindOfClass(class string) (kind Kind, known bool) {
	kind, known = classKinds[class]
	return kind, known
}

// Constant returns a static field, by its qualified name.
func Constant(name string) (Value, bool) {
	if constant := statics[name]; constant != nil {
		return constant(call{}), true
	}
	return Value{}, false
}

// HasStatic tells whether there is a static method, or with a name that ends in ".new" a constructor.
func HasStatic(name string, args int) bool { return static(name, args) != nil }

// CallStatic calls what HasStatic looks for.
func (r *Run) CallStatic(name string, args []Value) Value {
	f := static(name, len(args))
	if f == nil {
		throw("IllegalArgumentException", "%s does not take %d arguments", name, len(args))
	}
	return r.callStatic(f, args)
}

// static finds a static method or a constructor.
func static(name string, args int) builtin {
	if f := statics[signature(name, args)]; f != nil {
		return f
	}
	return statics[name+"/*"]
}

// callStatic calls a static method or a constructor.
func (r *Run) callStatic(f builtin, args []Value) Value {
	r.readTexts(args)
	result := f(call{Run: r, args: args})
	if result.ref != nil {
		r.Allocate(ContainerBytes)
	}
	return result
}

func extreme(side int, a, b Value) Value {
	if a.kind != KindInt || b.kind != KindInt {
		a = Decimal(a.float())
		b = Decimal(b.float())
	}
	if compare(b, a) == side {
		return b
	}
	return a
}

// RandomNumber is Math.random.
func (r *Run) RandomNumber() float64 {
	if r.Random == nil {
		r.unsupported("UnsupportedOperationException", "Math.random is not available here: pass the number in as a variable")
	}
	return r.Random()
}

// libraryMembers are those of iterator, javaCalendar and exception that no other value has.
var libraryMembers = []string{"hasNext", "next", "timeInMillis", "message"}

type iterator struct {
	noProperties
	left []Value
}

func (it *iterator) String() string { return "Iterator" }

func (it *iterator) Call(method string, _ []Value) (Value, error) {
	switch {
	case method == "hasNext":
		return Bool(len(it.left) > 0), nil
	case method != "next":
		return Value{}, ErrNoMember
	case len(it.left) == 0:
		return Value{}, &Thrown{Class: "java.util.NoSuchElementException"}
	}
	next := it.left[0]
	it.left = it.left[1:]
	return next, nil
}

var calendarFields = map[string]int64{
	"YEAR": 1, "MONTH": 2, "WEEK_OF_YEAR": 3, "DATE": 5, "DAY_OF_MONTH": 5, "DAY_OF_YEAR": 6, "DAY_OF_WEEK": 7,
	"HOUR": 10, "HOUR_OF_DAY": 11, "MINUTE": 12, "SECOND": 13, "MILLISECOND": 14,
}

// javaCalendar is java.util.Calendar.
type javaCalendar struct {
	noProperties
	at time.Time
}

func (c *javaCalendar) String() string { return c.at.Format(time.RFC3339Nano) }

func (c *javaCalendar) Call(method string, args []Value) (result Value, err error) {
	switch signature(method, len(args)) {
	case "getTime/0":
		return Date(c.at), nil
	case "getTimeInMillis/0":
		return Int(c.at.UnixMilli()), nil
	case "before/1", "after/1":
		return Bool(method == "before" && c.at.Before(other(args[0])) || method == "after" && c.at.After(other(args[0]))), nil
	case "get/1":
		return count(c.field(args[0].long())), nil
	case "setTime/1":
		c.at = args[0].date().In(c.at.Location())
	case "setTimeInMillis/1":
		c.at = time.UnixMilli(args[0].long()).In(c.at.Location())
	case "add/2":
		c.add(args[0].long(), int(args[1].long()))
	case "set/2":
		c.add(args[0].long(), int(args[1].long())-c.field(args[0].long()))
	default:
		err = ErrNoMember
	}
	return result, err
}

func other(v Value) time.Time { return String(v.String()).date() }

func (c *javaCalendar) field(field int64) int {
	t := c.at
	_, week := t.ISOWeek()
	n, ok := map[int64]int{
		1: t.Year(), 2: int(t.Month()) - 1, 3: week, 5: t.Day(), 6: t.YearDay(), 7: int(t.Weekday()) + 1,
		10: t.Hour() % 12, 11: t.Hour(), 12: t.Minute(), 13: t.Second(), 14: t.Nanosecond() / 1e6,
	}[field]
	if !ok {
		throw("IllegalArgumentException", "%d is not a field of a calendar", field)
	}
	return n
}

func (c *javaCalendar) add(field int64, n int) {
	c.field(field)
	months := map[int64]int{1: 12, 2: 1}[field]
	days := map[int64]int{3: 7, 5: 1, 6: 1, 7: 1}[field]
	unit := map[int64]time.Duration{10: time.Hour, 11: time.Hour, 12: time.Minute, 13: time.Second, 14: time.Millisecond}[field]
	if unit == 0 {
		c.at = calendar.AddMonths(c.at, n*months).AddDate(0, 0, n*days)
	}
	c.at = c.at.Add(time.Duration(n) * unit)
}
