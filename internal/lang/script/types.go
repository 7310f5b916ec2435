package script

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// A Value does not tell an int from a long, a float from a double, or a char from a string. So the compiler of Java follows
// the classes of expressions, and adds the conversions that Java makes. In BeanShell no expression has a class.
//
// A float is held as the double that is written with the same digits, so that it has Java's text.

const (
	stringClass = "java.lang.String"
	dateClass   = "java.util.Date"
	arraySuffix = "[]"
)

var unboxed = map[string]string{
	"java.lang.Integer": "int", "java.lang.Long": "long", "java.lang.Short": "short", "java.lang.Double": "double",
	"java.lang.Float": "float", "java.lang.Boolean": "boolean",
}

// unbox returns the primitive of a boxed class, and any other class as it is.
func unbox(class string) string {
	if inside, isBoxed := unboxed[class]; isBoxed {
		return inside
	}
	return class
}

// numberClasses go from narrow to wide.
var numberClasses = []string{"byte", "short", "char", "int", "long", "float", "double"}

func isNumberClass(class string) bool { return slices.Contains(numberClasses, unbox(class)) }

// promoted returns the class in which Java computes with two numbers, or "" if that is not known.
func promoted(a, b string) string {
	a, b = unbox(a), unbox(b)
	areKnown := isNumberClass(a) && isNumberClass(b)
	switch {
	case a == "double" || b == "double":
		return "double"
	case areKnown && (a == "float" || b == "float"):
		return "float"
	case a == "long" || b == "long":
		return "long"
	case areKnown:
		return "int"
	}
	return ""
}

// resultClasses has the classes of what methods return, by their names. A static method has its class in front.
var resultClasses = makeResultClasses()

func makeResultClasses() map[string]string {
	all := map[string]string{}
	for class, names := range map[string]string{
		"int":     "size length indexOf lastIndexOf compareTo signum scale intValue getInt Integer.parseInt Integer.MAX_VALUE Integer.MIN_VALUE",
		"long":    "longValue getLong getTimeInMillis Long.parseLong Long.MAX_VALUE Long.MIN_VALUE System.currentTimeMillis",
		"short":   "getShort",
		"byte":    "getByte",
		"char":    "charAt",
		dateClass: "getDate",
		"float":   "floatValue getFloat Float.parseFloat",
		"double":  "doubleValue getDouble Double.parseDouble Math.floor Math.ceil Math.sqrt Math.log Math.exp Math.pow Math.random Math.PI",
		stringClass: `toString getString substring trim concat replace replaceAll toUpperCase toLowerCase getMessage getName toPlainString
			getTextContent getText getNodeValue getAttribute format String.format`,
		stringClass + arraySuffix: "split",
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] = class
		}
	}
	return all
}

// classOfMember returns the class of a field, or of the result of a method, of an object of a class.
func classOfMember(owner, name string) string {
	if owner == dateClass && name == "getTime" { // That of a Calendar is a Date.
		return "long"
	}
	return resultClasses[name]
}

// classOfStatic returns the class of a constant, or of the result of a constructor or a static method.
func classOfStatic(name string, args []expression) string {
	owner := strings.TrimSuffix(name, "."+simpleName(name))
	name = strings.TrimPrefix(name, "java.lang.")
	switch {
	case simpleName(name) == "new" || simpleName(name) == "valueOf":
		return owner
	case name == "Math.abs" || name == "Math.max" || name == "Math.min":
		return promoted(args[0].class, args[len(args)-1].class)
	case name == "Math.round" && unbox(args[0].class) == "double":
		return "long"
	}
	return resultClasses[name]
}

// classOfLiteral takes the literal's text and value.
func classOfLiteral(text string, v Value) string {
	last := strings.ToLower(text[len(text)-1:])
	switch {
	case v.kind == KindBool:
		return "boolean"
	case v.kind == KindString && last == "'" && len(units(v.text)) == 1:
		return "char"
	case v.kind == KindString:
		return stringClass
	case v.kind == KindInt && (last == "l" || v.n > math.MaxUint32):
		return "long"
	case v.kind == KindInt:
		return "int"
	case v.kind == KindDecimal && last == "f":
		return "float"
	case v.kind == KindDecimal:
		return "double"
	}
	return nullClass
}

// nullClass is that of the literal null.
const nullClass = "the class of null"

// withClass gives an expression of Java its class.
func (t *translator) withClass(e expression, class string) expression {
	if t.isJava() {
		e.class = class
	}
	return e
}

// convert turns a number of one class, which may be unknown, into one of another. It leaves other values as they are.
func convert(v Value, from, to string) Value {
	if !isNumberClass(to) || !primitive(to) && v.kind != classKinds[to] {
		return v
	}
	from, to = unbox(from), unbox(to)
	switch {
	case from == "char" && v.kind == KindString && v.text != "":
		v = Int(int64(units(v.text)[0]))
	case from == "float":
		v = Decimal(float64(float32(v.float())))
	}
	switch {
	case to == "char" && v.kind == KindString:
		return v
	case to == "char":
		return String(string(rune(uint16(v.long()))))
	case to == "float":
		sameDigits, _ := strconv.ParseFloat(strconv.FormatFloat(float64(float32(v.float())), 'g', -1, 32), 64)
		return Decimal(sameDigits)
	}
	return cast(to, v)
}

// converted returns an expression whose value is converted as by an assignment or a cast.
func (t *translator) converted(e expression, class string) expression {
	if !t.isJava() || !isNumberClass(class) || class == e.class {
		return e
	}
	result := t.compute(e.offset, func(_ *interpreter, args []Value) Value { return convert(args[0], e.class, class) }, e.code)
	return t.withClass(result, class)
}

// operator returns what a binary operator does with operands of two classes, and the class of its result.
func (t *translator) operator(op, left, right string) (apply func(s *interpreter, a, b Value) Value, class string) {
	if !t.isJava() {
		return func(s *interpreter, a, b Value) Value { return s.javaBinary(op, a, b) }, ""
	}
	if op == "+" && (left == stringClass || right == stringClass) {
		return func(s *interpreter, a, b Value) Value { return s.concat(s.TextOf(a), s.TextOf(b)) }, stringClass
	}
	common := promoted(left, right)
	class = common
	if slices.Contains([]string{"==", "!=", "<", ">", "<=", ">="}, op) {
		class = "boolean"
	}
	hasPrimitive := left != "" && primitive(left) || right != "" && primitive(right)
	return func(s *interpreter, a, b Value) Value {
		if op == "+" && (a.kind == KindString && left != "char" || b.kind == KindString && right != "char") {
			return s.javaBinary(op, a, b)
		}
		if hasPrimitive && (a.IsNull() || b.IsNull()) {
			Value{}.mismatch("a primitive")
		}
		if left == "char" && right == "" && b.kind == KindString || right == "char" && left == "" && a.kind == KindString {
			return s.javaBinary(op, a, b) // Both are chars, and one of them comes from a list.
		}
		a, b = operand(a, left, common), operand(b, right, common)
		result := s.javaBinary(op, a, b)
		if common == "" && fitsInt(a) && fitsInt(b) && result.kind == KindInt && !fitsInt(result) {
			s.unsupported("ArithmeticException", "the result passes 32 bits, and it is not clear whether it is an int or a long; add a cast")
		}
		if class == "int" && result.kind == KindInt || class == "float" {
			return convert(result, "", class)
		}
		return result
	}, class
}

// operand prepares one side of an operator that computes in a class, which may be unknown.
func operand(v Value, own, common string) Value {
	switch {
	case common == "float":
		return convert(convert(v, own, "float"), "float", "double")
	case unbox(own) == "float" || common == "double":
		return convert(v, own, "double")
	case own == "char":
		return convert(v, own, "int")
	}
	return v
}

func fitsInt(v Value) bool { return v.kind == KindInt && v.n == int64(int32(v.n)) }

// comparesIdentity tells whether == on two classes asks for the same object, which values do not record.
func comparesIdentity(a, b string) bool {
	if a == nullClass || b == nullClass {
		return false
	}
	hasValue := func(class string) bool {
		return class == dateClass || strings.HasPrefix(class, "java.math.") || isNumberClass(class) && !primitive(class)
	}
	return a == stringClass || b == stringClass || hasValue(a) && hasValue(b)
}

// elementClass returns that of the elements of an array, or "" for any other class.
func elementClass(class string) string {
	if element, isArray := strings.CutSuffix(class, arraySuffix); isArray {
		return element
	}
	return ""
}

// classOfEither returns that of the operator ?: from its last two operands.
func classOfEither(yes, no expression) string {
	switch {
	case yes.class == no.class || no.class == nullClass && !primitive(yes.class):
		return yes.class
	case isNumberClass(yes.class) && isNumberClass(no.class):
		return promoted(yes.class, no.class)
	}
	return ""
}
