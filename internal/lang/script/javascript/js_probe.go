package javascript

import (
	"math"
	"reflect"
	"strings"

	"github.com/dop251/goja"

	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// What an operation costs depends on how goja holds a value, and its API does not tell that. This file finds out by
// reflection, and only reads. TestProbes fails if a new version of goja holds its values differently.

var (
	asciiType = reflect.TypeOf(goja.StringFromUTF16([]uint16{'a'}))
	wideType  = reflect.TypeOf(goja.StringFromUTF16([]uint16{'é'}))
	sumType   = reflect.TypeOf(sampleSum())
	proxyType = reflect.TypeFor[goja.Proxy]()
)

func sampleSum() goja.String {
	var text goja.StringBuilder
	text.WriteUTF8String(strings.Repeat("a", 1000))
	return text.String().Concat(text.String())
}

// isSum tells whether a string is the sum of two others, whose text has not been copied together yet.
func isSum(s goja.String) bool {
	return reflect.TypeOf(s) == sumType && reflect.TypeOf(s.ToString()) == sumType
}

// isASCII tells whether a whole string is held as bytes, which its substrings share.
func isASCII(s goja.Value) bool { return reflect.TypeOf(s.ToString()) == asciiType }

// isWide tells whether a whole string is held as UTF-16 alone, which goja compares unit by unit even with itself.
func isWide(s goja.Value) bool { return reflect.TypeOf(s.ToString()) == wideType }

func isProxy(o *goja.Object) bool { return o.ExportType() == proxyType }

// textLength returns the length of a string, and 0 for any other value.
func textLength(v goja.Value) int64 {
	s, isString := v.(goja.String)
	if !isString {
		return 0
	}
	if s.Length() < 0 { // A sum of sums has overflowed.
		return script.Times(math.MaxInt, 1)
	}
	return script.Times(s.Length(), 1)
}

// privateCount returns the number in a private field of an object, or the length of that field. It returns 0 if the
// value has no such field.
func privateCount(v goja.Value, name string) int64 {
	o, isObject := v.(*goja.Object)
	if !isObject {
		return 0
	}
	switch field := reflect.ValueOf(o).Elem().FieldByName("self").Elem().Elem().FieldByName(name); field.Kind() {
	case reflect.Int:
		return field.Int()
	case reflect.Slice:
		return int64(field.Len())
	}
	return 0
}

// namedProperties returns how many properties an object has, apart from the items of an array.
func namedProperties(v goja.Value) int64 { return privateCount(v, "propNames") }

// ownProperties returns how many properties a value has, without listing them.
func ownProperties(v goja.Value) int64 {
	o, isObject := v.(*goja.Object)
	switch {
	case !isObject:
		return textLength(v)
	case o.ClassName() == "Array":
		return privateCount(o, "objCount") + privateCount(o, "items")
	case o.ClassName() == "String":
		return privateCount(o, "length")
	}
	return namedProperties(o)
}

// isDense tells whether a value is an array that has room for all its indexes, and an item at most of them.
func isDense(v goja.Value, length int64) bool {
	return privateCount(v, "values") == length && 2*privateCount(v, "objCount") > length
}
