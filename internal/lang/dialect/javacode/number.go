package javacode

import (
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/script"
	"github.com/bpelrun/bpelrun/internal/xml/cost"
)

const (
	bigDecimalClass   = "java.math.BigDecimal"
	bigIntegerClass   = "java.math.BigInteger"
	roundingModeClass = "java.math.RoundingMode"
)

// maxDigits bounds a big number, so that one operation on it takes little time.
const maxDigits = 300

// bigNumber is a BigDecimal or a BigInteger. Its scale is the number of digits after its point, and is negative for 1E+3.
type bigNumber struct {
	NoFields
	value     *big.Rat
	scale     int
	isInteger bool
}

// roundingModes are in the order of the numbers that BigDecimal has for them.
var roundingModes = []string{"UP", "DOWN", "CEILING", "FLOOR", "HALF_UP", "HALF_DOWN", "HALF_EVEN", "UNNECESSARY"}

func addBigNumbers(all map[string]Function[*cost.Account]) {
	constant := func(v script.Value) Function[*cost.Account] {
		return func(*cost.Account, []script.Value) script.Value { return v }
	}
	for class, read := range map[string]func(string) script.Value{bigDecimalClass: BigNumber, bigIntegerClass: BigInteger} {
		all[class+".valueOf/1"] = func(_ *cost.Account, args []script.Value) script.Value {
			if args[0].IsNull() {
				mismatch(args[0], "a number")
			}
			return read(args[0].String())
		}
		all[class+".new/1"] = func(account *cost.Account, args []script.Value) script.Value {
			if f, _ := args[0].Number(); args[0].Kind() == script.KindDecimal && new(big.Rat).SetFloat64(f) != nil {
				return exactly(new(big.Rat).SetFloat64(f), 0) // It has all the digits of the binary fraction.
			}
			return all[class+".valueOf/1"](account, args)
		}
		for name, digits := range map[string]string{"ZERO": "0", "ONE": "1", "TEN": "10"} {
			all[class+"."+name] = constant(read(digits))
		}
	}
	for number, mode := range roundingModes {
		all[bigDecimalClass+".ROUND_"+mode] = constant(script.Int(int64(number)))
		all[roundingModeClass+"."+mode] = constant(script.Host(&Bean{Class: roundingModeClass, Text: mode}))
	}
}

var bigNumberForm = regexp.MustCompile(`^[+-]?(?:\d+\.?(\d*)|\.(\d+))(?:[eE]([+-]?\d+))?$`)

// BigNumber reads a BigDecimal.
func BigNumber(text string) script.Value { return script.Host(readBigNumber(text)) }

// BigInteger reads a BigInteger.
func BigInteger(text string) script.Value {
	n := readBigNumber(text)
	if strings.ContainsAny(text, ".eE") {
		Throw("NumberFormatException", "%.60q is not an integer", text)
	}
	n.isInteger = true
	return script.Host(n)
}

func readBigNumber(text string) *bigNumber {
	checkDigits(len(text))
	form := bigNumberForm.FindStringSubmatch(text)
	if form == nil {
		Throw("NumberFormatException", "%.60q is not a number", text)
	}
	exponent, _ := strconv.Atoi(form[3])
	checkDigits(exponent)
	value, _ := new(big.Rat).SetString(text)
	return &bigNumber{value: value, scale: len(form[1]) + len(form[2]) - exponent}
}

// checkDigits fails with an error that Java cannot catch, because Java itself has no such limit.
func checkDigits(count int) {
	if count > maxDigits || count < -maxDigits {
		script.Fail(fmt.Errorf("a number has more than %d digits", maxDigits))
	}
}

func newBigNumber(value *big.Rat, scale int, isInteger bool) script.Value {
	checkDigits(scale)
	checkDigits(len(value.FloatString(max(scale, 0))))
	return script.Host(&bigNumber{value: value, scale: scale, isInteger: isInteger})
}

// shifted multiplies by a power of ten.
func shifted(value *big.Rat, digits int) *big.Rat {
	checkDigits(digits)
	power, _ := new(big.Rat).SetString("1e" + strconv.Itoa(digits))
	return power.Mul(power, value)
}

// exactly makes a BigDecimal with the least scale, from a given one on, that has all digits of a value.
func exactly(value *big.Rat, scale int) script.Value {
	digits, ends := value.FloatPrec()
	if !ends {
		Throw("ArithmeticException", "Non-terminating decimal expansion; no exact representable decimal result.")
	}
	if digits > 0 {
		scale = max(scale, digits)
	}
	for !shifted(value, scale).IsInt() {
		scale++
	}
	return newBigNumber(value, scale, false)
}

// rounded takes one of roundingModes.
func rounded(value *big.Rat, scale int, mode string) *big.Rat {
	exact := shifted(value, scale)
	kept, rest := new(big.Int).QuoRem(exact.Num(), exact.Denom(), new(big.Int))
	if rest.Sign() == 0 {
		return value
	}
	if mode == "UNNECESSARY" {
		Throw("ArithmeticException", "Rounding necessary")
	}
	comparedWithHalf := rest.Lsh(rest, 1).CmpAbs(exact.Denom())
	awayFromZero := map[string]bool{
		"UP": true, "CEILING": value.Sign() > 0, "FLOOR": value.Sign() < 0, "HALF_UP": comparedWithHalf >= 0, "HALF_DOWN": comparedWithHalf > 0,
		"HALF_EVEN": comparedWithHalf > 0 || comparedWithHalf == 0 && kept.Bit(0) == 1,
	}
	if awayFromZero[mode] {
		kept.Add(kept, big.NewInt(int64(value.Sign())))
	}
	return shifted(new(big.Rat).SetInt(kept), -scale)
}

func roundingModeOf(v script.Value) string {
	number, isNumber := v.Int()
	switch {
	case isNumber && number >= 0 && number < int64(len(roundingModes)):
		return roundingModes[number]
	case !slices.Contains(roundingModes, v.String()):
		Throw("IllegalArgumentException", "Invalid rounding mode")
	}
	return v.String()
}

func scaleOf(v script.Value) int {
	scale, isNumber := v.Int()
	if !isNumber {
		mismatch(v, "a scale")
	}
	return int(scale)
}

func (n *bigNumber) plain() string { return n.value.FloatString(max(n.scale, 0)) }

// String has an exponent where Java's toString does.
func (n *bigNumber) String() string {
	unscaled := shifted(n.value, n.scale).Num()
	digits := new(big.Int).Abs(unscaled).String()
	exponent := len(digits) - 1 - n.scale
	if n.scale >= 0 && exponent >= -6 {
		return n.plain()
	}
	return fmt.Sprintf("%sE%+d", shifted(n.value, -exponent).FloatString(len(digits)-1), exponent)
}

func (n *bigNumber) InstanceOf(class string) bool {
	return class == "java.lang.Number" || class == bigDecimalClass && !n.isInteger || class == bigIntegerClass && n.isInteger
}

func (n *bigNumber) quotient(divisor *bigNumber) *big.Rat {
	if divisor.value.Sign() == 0 {
		Throw("ArithmeticException", "Division by zero")
	}
	return new(big.Rat).Quo(n.value, divisor.value)
}

// low64Bits is longValue.
func (n *bigNumber) low64Bits() int64 {
	whole := rounded(n.value, 0, "DOWN").Num()
	return int64(new(big.Int).And(whole, new(big.Int).SetUint64(1<<64-1)).Uint64())
}

func (n *bigNumber) Call(method string, args []script.Value) (script.Value, error) {
	other := func() *bigNumber { return ObjectOf[*bigNumber](args[0], "big number") }
	result := func(value *big.Rat, scale int) (script.Value, error) {
		return newBigNumber(value, scale, n.isInteger), nil
	}
	switch Signature(method, args) {
	case "add/1":
		return result(new(big.Rat).Add(n.value, other().value), max(n.scale, other().scale))
	case "subtract/1":
		return result(new(big.Rat).Sub(n.value, other().value), max(n.scale, other().scale))
	case "multiply/1":
		return result(new(big.Rat).Mul(n.value, other().value), n.scale+other().scale)
	case "divide/1":
		if n.isInteger {
			return result(rounded(n.quotient(other()), 0, "DOWN"), 0)
		}
		return exactly(n.quotient(other()), n.scale-other().scale), nil
	case "divide/2":
		return result(rounded(n.quotient(other()), n.scale, roundingModeOf(args[1])), n.scale)
	case "divide/3":
		return result(rounded(n.quotient(other()), scaleOf(args[1]), roundingModeOf(args[2])), scaleOf(args[1]))
	case "setScale/1":
		return result(rounded(n.value, scaleOf(args[0]), "UNNECESSARY"), scaleOf(args[0]))
	case "setScale/2":
		return result(rounded(n.value, scaleOf(args[0]), roundingModeOf(args[1])), scaleOf(args[0]))
	case "negate/0":
		return result(new(big.Rat).Neg(n.value), n.scale)
	case "abs/0":
		return result(new(big.Rat).Abs(n.value), n.scale)
	case "compareTo/1":
		return script.Int(int64(n.value.Cmp(other().value))), nil
	case "signum/0":
		return script.Int(int64(n.value.Sign())), nil
	case "scale/0":
		return script.Int(int64(n.scale)), nil
	case "intValue/0":
		return script.Int(int64(int32(n.low64Bits()))), nil
	case "longValue/0":
		return script.Int(n.low64Bits()), nil
	case "doubleValue/0":
		nearest, _ := n.value.Float64()
		return script.Decimal(nearest), nil
	case "floatValue/0":
		nearest, _ := n.value.Float32()
		return ToDouble(strconv.FormatFloat(float64(nearest), 'g', -1, 32)), nil
	case "toPlainString/0":
		return script.String(n.plain()), nil
	}
	return script.Value{}, script.ErrNoMember
}
