package javacode

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/bpelrun/bpelrun/internal/lang/script"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
	"github.com/bpelrun/bpelrun/internal/xml/xsdtime"
)

// FromText returns the value that Java has for the text of a simple type. Empty text is null unless it is a string, and other
// text that is no value of the type stays a string.
func FromText(t *xsd.Type, text string) script.Value {
	base := t.BuiltinBase()
	convert := javaTypes[base].read
	if convert == nil {
		return script.String(text)
	}
	trimmed := xmltree.TrimSpace(text)
	if trimmed == "" {
		return script.Value{}
	}
	if xsd.Builtin(base).CheckText(trimmed) != nil {
		return script.String(text)
	}
	return convert(trimmed)
}

// javaType is the class that Java has for a built-in type, with the function that reads its text.
type javaType struct {
	class string
	read  func(text string) script.Value
}

// javaTypes has the built-in types that are no strings to Java.
var javaTypes = makeJavaTypes()

func makeJavaTypes() map[string]javaType {
	all := map[string]javaType{}
	for bases, t := range map[string]javaType{
		"boolean":                 {"java.lang.Boolean", ToBoolean},
		"short byte unsignedByte": {"java.lang.Short", ToLong},
		"int unsignedShort":       {"java.lang.Integer", ToLong},
		"long unsignedInt":        {"java.lang.Long", ToLong},
		"float":                   {"java.lang.Float", ToDouble},
		"double":                  {"java.lang.Double", ToDouble},
		"dateTime date":           {"java.util.Date", ToDate},
		"decimal":                 {bigDecimalClass, BigNumber},
		"integer unsignedLong positiveInteger nonNegativeInteger negativeInteger nonPositiveInteger": {bigIntegerClass, BigInteger},
	} {
		for base := range strings.FieldsSeq(bases) {
			all[base] = t
		}
	}
	return all
}

// classOf returns the class of what FromText gives, or "" for a type that is not simple.
func classOf(t *xsd.Type) string {
	if !t.IsSimple() {
		return ""
	}
	return cmp.Or(javaTypes[t.BuiltinBase()].class, "java.lang.String")
}

// ToBoolean reads text as XML Schema does. Whatever is not true is false.
func ToBoolean(text string) script.Value {
	return script.Bool(text == "1" || strings.EqualFold(text, "true"))
}

// ToLong reads a number, and drops its fraction.
func ToLong(text string) script.Value {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return script.Int(n)
	}
	f, _ := ToDouble(text).Number()
	if !(math.Abs(f) < math.MaxInt64) {
		Throw("NumberFormatException", "%.60q is not an integer of 64 bits", text)
	}
	return script.Int(int64(f))
}

// ToDouble reads a number.
func ToDouble(text string) script.Value {
	f, err := strconv.ParseFloat(text, 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		Throw("NumberFormatException", "%.60q is not a number", text)
	}
	return script.Decimal(f)
}

// ToDate reads a dateTime, or a date as the beginning of that day in UTC.
func ToDate(text string) script.Value {
	if !strings.Contains(text, "T") && len(text) > len(time.DateOnly) {
		text = text[:len(time.DateOnly)] // With its zone it could be another day when it is written again.
	}
	at, err := xsdtime.ParseDeadline(text)
	if err != nil {
		Throw("IllegalArgumentException", "%.60q is not a date", text)
	}
	return script.Date(at)
}

// ToText writes a value that is not null for an element or attribute of a type, which may be nil. It throws if the value
// is none of the built-in type that this comes from.
func ToText(t *xsd.Type, v script.Value) string {
	base := ""
	if t != nil {
		base = t.BuiltinBase()
	}
	text := textFor(base, v)
	if r, found := xmltree.IllegalRune(text); found {
		Throw("IllegalArgumentException", "XML cannot hold the character %U", r)
	}
	if javaTypes[base].read != nil && xsd.Builtin(base).CheckText(text) != nil {
		Throw("IllegalArgumentException", "%.60q is not a value of the type %s", text, base)
	}
	return text
}

func textFor(base string, v script.Value) string {
	at, isDate := v.Time()
	if v.Kind() == script.KindObject { // The text of a Calendar is its time.
		at, isDate = script.String(v.String()).Time()
	}
	number, _ := v.Number()
	big, isBig := v.Object().(*bigNumber)
	switch {
	case isBig:
		return big.plain()
	case isDate && v.Kind() != script.KindString && base == "date":
		return at.UTC().Format(time.DateOnly)
	case isDate && v.Kind() != script.KindString && base == "time":
		return at.UTC().Format("15:04:05.999Z")
	case isDate && v.Kind() != script.KindString:
		return at.UTC().Format(time.RFC3339Nano)
	case v.Kind() != script.KindDecimal || javaTypes[base].read == nil:
		return v.String()
	case base == "float" || base == "double":
		return strings.Replace(v.String(), "Infinity", "INF", 1)
	}
	return strconv.FormatFloat(number, 'f', -1, 64)
}

// isSimple tells whether the text of a value stands for it, as that of a DataObject or a list does not.
func isSimple(v script.Value) bool {
	switch v.Object().(type) {
	case *bigNumber, *builder, *Bean:
		return true
	case script.Instance:
		return false
	}
	return v.Kind() != script.KindList && v.Kind() != script.KindMap
}

// Result converts what an expression returns. Null is no value.
func Result(v script.Value, wanted *xsd.Type) (result xpath.Value, err error) {
	truth, isBoolean := v.Bool()
	switch {
	case wanted.BuiltinBase() == "boolean" && !isBoolean:
		return nil, fmt.Errorf("the condition returns %.60s, which is not a boolean", v)
	case v.IsNull():
		return nil, errors.New("the expression returns null")
	case !isSimple(v):
		return nil, fmt.Errorf("the expression returns %.60s, which is no simple value", v)
	case isBoolean:
		return xpath.Boolean(truth), nil
	}
	err = script.Attempt(func() { result = xpath.String(ToText(nil, v)) })
	return result, err
}
