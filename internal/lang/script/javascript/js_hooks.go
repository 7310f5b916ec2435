package javascript

import (
	"fmt"
	"math"
	"math/big"

	"github.com/dop251/goja"
	"github.com/dop251/goja/token"

	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// hook is the name of a global function that instrumented code calls. It has a space, so no script can write it.
// A hook returns its first argument, unless its comment says otherwise.
type hook string

const (
	hookRegion   hook = "meter region"   // pays for a region: work, memory and offset
	hookOperands hook = "meter operands" // keeps the two operands of the operator that follows them, and pays for it
	hookKeep     hook = "meter keep"     // keeps two values
	hookFirst    hook = "meter first"    // returns the first of the values that were kept last
	hookSecond   hook = "meter second"   // returns the second
	hookRead     hook = "meter read"     // pays for reading a value from end to end
	hookWhole    hook = "meter whole"    // pays for making a string whole
	hookQuoted   hook = "meter quoted"   // pays for copying a value into a template
	hookKey      hook = "meter key"      // pays for the key of a property, which it returns as a primitive
	hookStore    hook = "meter store"    // is hookKey for a property that may be new
	hookMembers  hook = "meter members"  // pays for copying the properties of a value
	hookDelete   hook = "meter delete"   // pays for deleting a property of an object
	hookAncestor hook = "meter ancestor" // checks a value that becomes a prototype
	hookLend     hook = "meter lend"     // keeps its second argument, the caller's variables, for eval
	hookBorrow   hook = "meter borrow"   // returns those variables
)

// nativeFunc is a function of JavaScript that is written in Go.
type nativeFunc = func(goja.FunctionCall) goja.Value

// install defines the hooks that some code calls, and meters what it mentions of the library.
func (r *realm) install(code *javaScript) {
	for h := range code.hooks {
		// This is refused if the hook is defined already.
		_ = r.vm.GlobalObject().DefineDataProperty(string(h), r.vm.ToValue(r.hookFunc(h)), goja.FLAG_FALSE, goja.FLAG_FALSE, goja.FLAG_FALSE)
	}
	for _, name := range code.libraryNames {
		r.meet(name)
	}
	r.Allocate(code.straightLine.memory)
	r.Work(code.straightLine.work)
}

func (r *realm) hookFunc(h hook) nativeFunc {
	passing := func(pay func(goja.Value)) nativeFunc {
		return func(c goja.FunctionCall) goja.Value {
			pay(c.Argument(0))
			return c.Argument(0)
		}
	}
	switch h {
	case hookRegion:
		return r.enterRegion
	case hookOperands:
		return r.operands
	case hookKeep:
		return r.keep
	case hookFirst:
		return func(goja.FunctionCall) goja.Value { return r.first }
	case hookSecond:
		return func(goja.FunctionCall) goja.Value { return r.second }
	case hookRead:
		return passing(r.read)
	case hookWhole:
		return passing(r.makeWhole)
	case hookQuoted:
		return passing(r.quote)
	case hookKey:
		return func(c goja.FunctionCall) goja.Value { return r.key(c.Argument(0)) }
	case hookStore:
		return r.store
	case hookMembers:
		return passing(func(v goja.Value) { r.copyMembers(v, propertyBytes) })
	case hookDelete:
		return passing(func(v goja.Value) { r.Work(namedProperties(v) / 4) })
	case hookAncestor:
		return passing(r.checkAncestors)
	case hookLend:
		return r.lend
	default:
		return r.borrow
	}
}

func (r *realm) enterRegion(c goja.FunctionCall) goja.Value {
	if offset := c.Argument(2).ToInteger(); offset >= 0 {
		r.Offset = int(offset)
	}
	r.Work(max(c.Argument(0).ToInteger(), 0))
	if memory := c.Argument(1).ToInteger(); memory > 0 {
		r.Allocate(memory)
	}
	return c.Argument(0)
}

func (r *realm) keep(c goja.FunctionCall) goja.Value {
	r.first = c.Argument(0)
	r.second = c.Argument(1)
	return r.first
}

func (r *realm) operands(c goja.FunctionCall) goja.Value {
	left := c.Argument(0)
	right := c.Argument(1)
	if !goja.IsNumber(left) || !goja.IsNumber(right) {
		operator := token.Token(c.Argument(2).ToInteger())
		if goja.IsBigInt(left) && goja.IsBigInt(right) {
			r.calculate(operator, bigInt(left), bigInt(right))
		} else {
			r.combine(operator, left, right)
		}
	}
	return r.keep(c)
}

// combine pays for an operator whose operands are not both numbers.
func (r *realm) combine(operator token.Token, left, right goja.Value) {
	strict := operator == token.STRICT_EQUAL || operator == token.STRICT_NOT_EQUAL
	bothText := goja.IsString(left) && goja.IsString(right)
	switch {
	case operator == token.PLUS:
		r.printBigInt(left)
		r.printBigInt(right)
		r.join(textLength(left) + textLength(right))
	case bothText && (strict || operator == token.EQUAL || operator == token.NOT_EQUAL):
		r.makeWhole(left)
		r.makeWhole(right)
		r.Work(min(textLength(left), textLength(right)) / script.TextPerUnit)
	case strict:
		r.makeWhole(left)
		r.makeWhole(right)
	default:
		r.read(left)
		r.read(right)
	}
}

// join pays for the sum of two strings. goja makes a node that points to both, and copies them only when the text is
// needed. So a sum costs that node, and what it adds to the longest string of the run, which stops a string that doubles.
func (r *realm) join(length int64) {
	const nodeBytes = 48
	r.Allocate(nodeBytes + max(length-r.longest, 0))
	r.longest = max(r.longest, length)
}

// makeWhole pays for the copy that goja makes when it first needs the text of a sum, and has it made.
func (r *realm) makeWhole(v goja.Value) {
	if s, isString := v.(goja.String); isString && isSum(s) {
		r.Allocate(textLength(s))
		s.CharAt(0)
	}
}

// read pays for scanning or converting a string or a BigInt.
func (r *realm) read(v goja.Value) {
	r.makeWhole(v)
	r.Work(textLength(v) / script.TextPerUnit)
	if goja.IsBigInt(v) {
		r.Allocate(int64(bigInt(v).BitLen()) / 8)
	}
}

func (r *realm) quote(v goja.Value) {
	r.makeWhole(v)
	r.printBigInt(v)
	r.Allocate(textLength(v))
}

// key also meters the part of the library that has the key's name.
func (r *realm) key(v goja.Value) goja.Value {
	const longestName = 32
	if o, isObject := v.(*goja.Object); isObject {
		v = o.ToString()
	}
	r.printBigInt(v)
	if s, isString := v.(goja.String); isString {
		r.read(s)
		if s.Length() <= longestName {
			r.meet(s.String())
		}
	}
	return v
}

func (r *realm) store(c goja.FunctionCall) goja.Value {
	key := r.key(c.Argument(0))
	if goja.IsNumber(key) {
		r.Allocate(itemBytes)
	} else {
		r.Allocate(propertyBytes)
	}
	return key
}

// copyMembers pays for a copy of each property of a value.
func (r *realm) copyMembers(v goja.Value, bytesEach int64) {
	const memberWork = 30
	r.makeWhole(v)
	count := ownProperties(v)
	r.Allocate(script.Times(count, bytesEach))
	r.WorkAtOnce(script.Times(count, memberWork))
}

// maxAncestors bounds a chain of prototypes, which goja searches by recursion.
const maxAncestors = 1000

func (r *realm) checkAncestors(v goja.Value) {
	o, _ := v.(*goja.Object)
	for count := 0; o != nil && !isProxy(o); count++ {
		if count > maxAncestors {
			r.Abort(fmt.Errorf("%w: an object has more than %d prototypes", script.ErrLimit, maxAncestors))
		}
		r.Work(script.PartWork)
		o = o.Prototype()
	}
}

// bigInt returns a copy of a BigInt.
func bigInt(v goja.Value) *big.Int { return v.Export().(*big.Int) }

// calculate pays for an operator on two BigInts.
func (r *realm) calculate(operator token.Token, left, right *big.Int) {
	a := float64(left.BitLen())
	b := float64(right.BitLen())
	amount, _ := new(big.Float).SetInt(right).Float64()
	bits := max(a, b)
	units := 0.0
	switch operator {
	case token.MULTIPLY, token.SLASH, token.REMAINDER:
		bits = a + b
		units = productWork(a, b)
	case token.EXPONENT:
		if a > 1 && amount > 0 {
			bits = a * amount
			units = productWork(bits, bits)
		}
	case token.SHIFT_LEFT:
		bits = a + max(amount, 0)
	case token.SHIFT_RIGHT:
		bits = a + max(-amount, 0)
	}
	const overheadWork = 60
	r.Allocate(whole(bits / 8))
	r.WorkAtOnce(overheadWork + whole(units))
}

// productWork is the cost of multiplying numbers of so many bits by Karatsuba's method.
func productWork(a, b float64) float64 {
	return max(a, b) / 64 * math.Pow(min(a, b)/64, 0.6)
}

// printBigInt pays for the digits of a value, if it is a BigInt.
func (r *realm) printBigInt(v goja.Value) {
	if goja.IsBigInt(v) {
		bits := float64(bigInt(v).BitLen())
		r.Allocate(whole(bits / 3))
		r.WorkAtOnce(whole(4 * productWork(bits, bits)))
	}
}

// whole converts an amount, which may be infinite or no number.
func whole(amount float64) int64 {
	if amount > 0 {
		return int64(min(amount, 1<<50))
	}
	return 0
}
