package javacode

import (
	"encoding/xml"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/bpelrun/bpelrun/internal/lang/script"
	"github.com/bpelrun/bpelrun/internal/xml/cost"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

const (
	bigDecimalClass = "java.math.BigDecimal"
	bigIntegerClass = "java.math.BigInteger"
	// QNameClass is the class of what NewQName makes.
	QNameClass = "javax.xml.namespace.QName"
)

var classes = []string{bigDecimalClass, bigIntegerClass, QNameClass, "java.lang.StringBuffer", "java.lang.StringBuilder"}

var methods = strings.Fields("append/1 subtract/1 multiply/1 negate/0 signum/0 toPlainString/0 getLocalPart/0 getNamespaceURI/0")

var functions = makeFunctions()

func makeFunctions() map[string]Function[*cost.Account] {
	all := map[string]Function[*cost.Account]{
		QNameClass + ".new/1": func(_ *cost.Account, args []script.Value) script.Value {
			return NewQName(xml.Name{Local: StringOf(args[0])})
		},
		QNameClass + ".new/2": func(_ *cost.Account, args []script.Value) script.Value {
			return NewQName(xml.Name{Space: args[0].Text(), Local: StringOf(args[1])})
		},
	}
	for _, class := range []string{bigDecimalClass, bigIntegerClass} {
		convert := func(_ *cost.Account, args []script.Value) script.Value { return BigNumber(args[0].String()) }
		all[class+".new/1"] = convert
		all[class+".valueOf/1"] = convert
		for name, digits := range map[string]string{"ZERO": "0", "ONE": "1", "TEN": "10"} {
			all[class+"."+name] = func(*cost.Account, []script.Value) script.Value { return BigNumber(digits) }
		}
	}
	for _, class := range []string{"java.lang.StringBuffer", "java.lang.StringBuilder"} {
		all[class+".new/0"] = newBuilder
		all[class+".new/1"] = newBuilder
	}
	return all
}

// NewQName makes a QName, whose text is its name in Clark's notation.
func NewQName(name xml.Name) script.Value {
	return script.Host(&Bean{Class: QNameClass, Text: xmltree.Clark(name), Getters: map[string]script.Value{
		"getLocalPart/0": script.String(name.Local), "getNamespaceURI/0": script.String(name.Space),
	}})
}

// builder is a StringBuffer or a StringBuilder.
type builder struct {
	NoFields
	account *cost.Account
	text    strings.Builder
}

func newBuilder(account *cost.Account, args []script.Value) script.Value {
	b := &builder{account: account}
	if len(args) == 1 && args[0].Kind() == script.KindString { // A number is only a capacity.
		b.append(args[0].String())
	}
	return script.Host(b)
}

func (b *builder) append(text string) {
	b.account.Hold(2 * len(text))
	b.text.WriteString(text)
}

func (b *builder) String() string { return b.text.String() }

func (b *builder) InstanceOf(class string) bool {
	return strings.HasPrefix(class, "java.lang.StringBu")
}

func (b *builder) Call(method string, args []script.Value) (script.Value, error) {
	switch Signature(method, args) {
	case "append/1":
		b.append(args[0].String())
		return script.Host(b), nil
	case "length/0":
		b.account.Decode(b.text.Len())
		return script.Int(int64(len(utf16.Encode([]rune(b.String()))))), nil
	}
	return script.Value{}, script.ErrNoMember
}

// maxDigits bounds a big number, so that one operation on it takes little time.
const maxDigits = 300

var bigNumberForm = regexp.MustCompile(`^[+-]?(?:\d+\.?(\d*)|\.(\d+))(?:[eE]([+-]?\d{1,2}))?$`)

// bigNumber is a BigDecimal or a BigInteger. Its scale is the number of digits after its point.
type bigNumber struct {
	NoFields
	value *big.Rat
	scale int
}

// BigNumber reads a BigDecimal or a BigInteger.
func BigNumber(text string) script.Value {
	if len(text) > maxDigits {
		Throw("ArithmeticException", "a number has more than %d digits", maxDigits)
	}
	form := bigNumberForm.FindStringSubmatch(text)
	if form == nil {
		Throw("NumberFormatException", "%.60q is not a number", text)
	}
	value, _ := new(big.Rat).SetString(text)
	exponent, _ := strconv.Atoi(form[3])
	return script.Host(&bigNumber{value: value, scale: max(len(form[1])+len(form[2])-exponent, 0)})
}

func (n *bigNumber) String() string { return n.value.FloatString(n.scale) }

func (n *bigNumber) InstanceOf(class string) bool {
	return class == bigDecimalClass || class == "java.lang.Number" || (class == bigIntegerClass && n.scale == 0)
}

func (n *bigNumber) Call(method string, args []script.Value) (script.Value, error) {
	other := func() *bigNumber { return ObjectOf[*bigNumber](args[0], "big number") }
	result := func(value *big.Rat, scale int) (script.Value, error) { return BigNumber(value.FloatString(scale)), nil }
	switch Signature(method, args) {
	case "add/1":
		return result(new(big.Rat).Add(n.value, other().value), max(n.scale, other().scale))
	case "subtract/1":
		return result(new(big.Rat).Sub(n.value, other().value), max(n.scale, other().scale))
	case "multiply/1":
		return result(new(big.Rat).Mul(n.value, other().value), n.scale+other().scale)
	case "negate/0":
		return result(new(big.Rat).Neg(n.value), n.scale)
	case "compareTo/1":
		return script.Int(int64(n.value.Cmp(other().value))), nil
	case "signum/0":
		return script.Int(int64(n.value.Sign())), nil
	case "intValue/0", "longValue/0":
		return script.Int(new(big.Int).Quo(n.value.Num(), n.value.Denom()).Int64()), nil
	case "doubleValue/0", "floatValue/0":
		nearest, _ := n.value.Float64()
		return script.Decimal(nearest), nil
	case "toPlainString/0":
		return script.String(n.String()), nil
	}
	return script.Value{}, script.ErrNoMember
}
