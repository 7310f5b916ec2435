// Package script holds the values of scripts, and two languages that compute with them: the expression language of JSP 2.0,
// and a subset of BeanShell and Java. Package javascript adds a third, and is what Run and Account are exported for.
//
// What is compiled is immutable and safe for concurrent use. A run sees nothing but its Env.
package script

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Kind says what a Value is.
type Kind uint8

// Kinds are stored, so their numbers never change.
const (
	KindNull Kind = iota
	KindBool
	KindInt
	KindDecimal
	KindString
	KindDate
	KindList
	KindMap
	KindObject
)

func (k Kind) String() string {
	return [...]string{"null", "a boolean", "an integer", "a decimal", "a string", "a date", "a list", "a map", "an object"}[k]
}

// Value is what a variable holds. The zero Value is null. Only a running script changes one, and it works on a copy.
type Value struct {
	kind Kind
	n    int64 // a boolean, an integer, or the bits of a decimal
	text string
	ref  *cell
}

// cell is the part of a value that Java shares by reference.
type cell struct {
	at      time.Time
	items   []Value
	entries map[string]Value
	object  Object
}

// Bool makes a boolean.
func Bool(b bool) Value {
	if b {
		return Value{kind: KindBool, n: 1}
	}
	return Value{kind: KindBool}
}

// Int makes an integer.
func Int(n int64) Value { return Value{kind: KindInt, n: n} }

// Decimal makes a number that is not an integer to Java, even if it is whole.
func Decimal(f float64) Value { return Value{kind: KindDecimal, n: int64(math.Float64bits(f))} }

// String makes a string.
func String(s string) Value { return Value{kind: KindString, text: s} }

// Date makes a date, which counts whole milliseconds.
func Date(t time.Time) Value {
	return Value{kind: KindDate, ref: &cell{at: t.Truncate(time.Millisecond)}}
}

// List makes a list, which keeps the slice.
func List(items ...Value) Value { return Value{kind: KindList, ref: &cell{items: items}} }

// Map makes a map, which keeps the entries. Its keys are always visited in sorted order.
func Map(entries map[string]Value) Value {
	if entries == nil {
		entries = map[string]Value{}
	}
	return Value{kind: KindMap, ref: &cell{entries: entries}}
}

// Host wraps an object of the engine. It is stored, and written to JSON, as its text.
func Host(o Object) Value { return Value{kind: KindObject, ref: &cell{object: o}} }

// Kind says what v is.
func (v Value) Kind() Kind { return v.kind }

// IsReference reports whether Java would share v by reference.
func (v Value) IsReference() bool { return v.ref != nil }

// IsNull reports whether v is null.
func (v Value) IsNull() bool { return v.kind == KindNull }

// Bool returns a boolean's value.
func (v Value) Bool() (value, ok bool) { return v.kind == KindBool && v.n != 0, v.kind == KindBool }

// Int returns the value of an integer, or of a decimal that is whole.
func (v Value) Int() (int64, bool) {
	if v.kind == KindInt {
		return v.n, true
	}
	if f, ok := v.Number(); ok && f == math.Trunc(f) && math.Abs(f) < 1<<63 {
		return int64(f), true
	}
	return 0, false
}

// Number returns the value of an integer or a decimal.
func (v Value) Number() (float64, bool) {
	switch v.kind {
	case KindInt:
		return float64(v.n), true
	case KindDecimal:
		return math.Float64frombits(uint64(v.n)), true
	}
	return 0, false
}

// Time returns a date's value. JSON has no dates, so a string in the form of RFC 3339 counts as one.
func (v Value) Time() (time.Time, bool) {
	if v.kind == KindDate {
		return v.ref.at, true
	}
	t, err := time.Parse(time.RFC3339, v.text)
	return t, err == nil
}

// Items returns a list's items, which the caller must not change, or nil.
func (v Value) Items() []Value {
	if v.kind != KindList {
		return nil
	}
	return v.ref.items
}

// Entries returns a map's entries, which the caller must not change, or nil.
func (v Value) Entries() map[string]Value {
	if v.kind != KindMap {
		return nil
	}
	return v.ref.entries
}

// Object returns what Host was given, or nil.
func (v Value) Object() Object {
	if v.kind != KindObject {
		return nil
	}
	return v.ref.object
}

func (v Value) keys() []string { return slices.Sorted(maps.Keys(v.Entries())) }

// Equal is Java's equals: values of different kinds differ.
func (v Value) Equal(w Value) bool {
	if v.kind != w.kind {
		return false
	}
	switch v.kind {
	case KindDate:
		return v.ref.at.Equal(w.ref.at)
	case KindList:
		return slices.EqualFunc(v.ref.items, w.ref.items, Value.Equal)
	case KindMap:
		return maps.EqualFunc(v.ref.entries, w.ref.entries, Value.Equal)
	case KindObject:
		return v.String() == w.String()
	}
	return v == w
}

// Text is the expression language's coercion to a string: as String, but null is empty.
func (v Value) Text() string {
	if v.IsNull() {
		return ""
	}
	return v.String()
}

// String is Java's String.valueOf.
func (v Value) String() string {
	var parts []string
	switch v.kind {
	case KindBool:
		return strconv.FormatBool(v.n != 0)
	case KindInt:
		return strconv.FormatInt(v.n, 10)
	case KindDecimal:
		f, _ := v.Number()
		return decimalText(f)
	case KindString:
		return v.text
	case KindDate:
		return v.ref.at.Format("Mon Jan 02 15:04:05 MST 2006")
	case KindList:
		for _, item := range v.ref.items {
			parts = append(parts, item.String())
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case KindMap:
		for _, key := range v.keys() {
			parts = append(parts, key+"="+v.ref.entries[key].String())
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case KindObject:
		return v.ref.object.String()
	}
	return "null"
}

// decimalText is Java's Double.toString.
func decimalText(f float64) string {
	switch {
	case math.IsNaN(f):
		return "NaN"
	case math.IsInf(f, 1):
		return "Infinity"
	case math.IsInf(f, -1):
		return "-Infinity"
	}
	digits := strconv.FormatFloat(f, 'f', -1, 64)
	power := ""
	if size := math.Abs(f); size != 0 && (size < 1e-3 || size >= 1e7) {
		digits, power, _ = strings.Cut(strconv.FormatFloat(f, 'E', -1, 64), "E")
		n, _ := strconv.Atoi(power)
		power = "E" + strconv.Itoa(n)
	}
	if !strings.Contains(digits, ".") {
		digits += ".0"
	}
	return digits + power
}
