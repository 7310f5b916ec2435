package script

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
)

func (v Value) numeric() bool { return v.kind == KindInt || v.kind == KindDecimal }

func (v Value) mismatch(want string) {
	class := "ClassCastException"
	if v.IsNull() {
		class = "NullPointerException"
	}
	throw(class, "%s is not %s", describe(v), want)
}

// must returns v if it is of the kind.
func (v Value) must(kind Kind) Value {
	if v.kind != kind {
		v.mismatch(kind.String())
	}
	return v
}

func (v Value) truth() bool { return v.must(KindBool).n != 0 }

func (v Value) float() float64 {
	f, ok := v.Number()
	if !ok {
		v.mismatch("a number")
	}
	return f
}

// long is Java's cast, which saturates.
func (v Value) long() int64 {
	switch f := v.float(); {
	case v.kind == KindInt:
		return v.n
	case math.IsNaN(f):
		return 0
	case f >= 1<<63:
		return math.MaxInt64
	default:
		return int64(max(f, math.MinInt64))
	}
}

func parseInt(text string) Value {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		throw("NumberFormatException", "%s is not an integer", describe(String(text)))
	}
	return Int(n)
}

func parseDecimal(text string) Value {
	f, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil {
		throw("NumberFormatException", "%s is not a number", describe(String(text)))
	}
	return Decimal(f)
}

func units(s string) []uint16 { return utf16.Encode([]rune(s)) }

// compare orders two numbers, strings, booleans or dates.
func compare(a, b Value) int {
	switch {
	case a.kind == KindDate || b.kind == KindDate:
		return a.date().Compare(b.date())
	case a.kind == KindString:
		return slices.Compare(units(a.text), units(b.must(KindString).text))
	case a.kind == b.kind && (a.kind == KindInt || a.kind == KindBool):
		return cmp.Compare(a.n, b.n)
	}
	return cmp.Compare(a.float(), b.float())
}

func (v Value) isNaN() bool { return v.kind == KindDecimal && math.IsNaN(v.float()) }

func relation(op string, a, b Value) Value {
	order := compare(a, b)
	if a.isNaN() || b.isNaN() {
		return Bool(op == "!=")
	}
	return Bool(op == "!=" && order != 0 || op != "!=" && strings.IndexByte(op, "<=>"[order+1]) >= 0)
}

// javaBinary is an operator of Java, but for == on strings, dates and collections, which compares their contents.
func (r *Run) javaBinary(op string, a, b Value) Value {
	if op != "+" && op != "==" && op != "!=" {
		r.WorkAtOnce(int64(len(a.text) + len(b.text)))
	}
	switch op {
	case "==", "!=":
		if !a.numeric() || !b.numeric() {
			return Bool((a == b || r.equal(r.clone(a), b)) == (op == "=="))
		}
		return relation(op, a, b)
	case "<", ">", "<=", ">=":
		return relation(op, a, b)
	case "&", "|", "^":
		if a.kind != KindBool {
			a.must(KindInt)
		}
		b.must(a.kind)
		return Value{kind: a.kind, n: [...]int64{a.n & b.n, a.n | b.n, a.n ^ b.n}[strings.Index("&|^", op)]}
	}
	if op == "+" && (a.kind == KindString || b.kind == KindString) {
		return r.concat(r.TextOf(a), r.TextOf(b))
	}
	which := strings.Index("+-*/%", op)
	if a.kind != KindInt || b.kind != KindInt {
		x := a.float()
		y := b.float()
		return Decimal([...]float64{x + y, x - y, x * y, x / y, math.Mod(x, y)}[which])
	}
	switch {
	case op != "/" && op != "%":
		return Int([...]int64{a.n + b.n, a.n - b.n, a.n * b.n}[which])
	case b.n == 0:
		throw("ArithmeticException", "/ by zero")
	case op == "/":
		return Int(a.n / b.n)
	}
	return Int(a.n % b.n)
}

func elBool(v Value) bool {
	if v.IsNull() || v.kind == KindString {
		return strings.EqualFold(v.text, "true")
	}
	return v.truth()
}

// elNumber coerces null and the empty string to zero, and another string to the number that it spells.
func elNumber(v Value, decimal bool) Value {
	switch {
	case v.IsNull() || v == String(""):
		v = Int(0)
	case v.kind == KindString && (decimal || strings.ContainsAny(v.text, ".eE")):
		v = parseDecimal(v.text)
	case v.kind == KindString:
		v = parseInt(v.text)
	}
	if f := v.float(); decimal {
		return Decimal(f)
	}
	return v
}

func (r *Run) elUnary(op string, v Value) Value {
	switch op {
	case "!":
		return Bool(!elBool(v))
	case "-":
		return r.javaBinary("*", elNumber(v, false), Int(-1))
	}
	sized := v.kind == KindString || v.kind == KindList || v.kind == KindMap
	return Bool(v.IsNull() || sized && len(v.text)+len(v.Items())+len(v.Entries()) == 0)
}

// elBinary follows the rules of JSP 2.0, in their order. For || and &&, the left side has not decided the result.
func (r *Run) elBinary(op string, a, b Value) Value {
	r.readTexts([]Value{a, b})
	either := func(kind Kind) bool { return a.kind == kind || b.kind == kind }
	equality := op == "==" || op == "!="
	switch {
	case op == "||" || op == "&&":
		return Bool(elBool(b))
	case strings.Contains("+-*/%", op):
		return r.javaBinary(op, elNumber(a, op == "/"), elNumber(b, op == "/"))
	case a.IsNull() && b.IsNull():
		return relation(op, Int(0), Int(0))
	case either(KindNull):
		return Bool(op == "!=")
	case a.numeric() || b.numeric():
		return relation(op, elNumber(a, either(KindDecimal)), elNumber(b, either(KindDecimal)))
	case equality && either(KindBool):
		return relation(op, Bool(elBool(a)), Bool(elBool(b)))
	}
	_, aIsDate := a.Time()
	_, bIsDate := b.Time()
	if either(KindDate) && aIsDate && bIsDate {
		return relation(op, a, b)
	}
	if either(KindString) {
		a = String(r.plainText(a))
		b = String(r.plainText(b))
	}
	return r.javaBinary(op, a, b)
}

// elMember is v[key], and v.key.
func (r *Run) elMember(v, key Value) Value {
	switch {
	case key.IsNull():
		return key
	case v.kind == KindMap:
		return v.ref.entries[r.plainText(key)]
	case v.kind == KindList && methods[KindList][key.text+"/0"] == nil:
		if i := elNumber(key, false).long(); i >= 0 && i < int64(len(v.ref.items)) {
			return v.ref.items[i]
		}
		return Value{}
	}
	if found, ok := r.Property(v, r.plainText(key)); ok {
		return found
	}
	return r.Invoke(r.clone(v), r.plainText(key), nil)
}
