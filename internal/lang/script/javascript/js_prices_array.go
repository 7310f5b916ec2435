package javascript

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// A method of Array works on any object that has a length, and visits every index below that, whether or not there is
// an item. So unless an array is dense, all its indexes are paid for before the call.

const (
	// indexWork is the cost of looking up an item by the slow way, and holeWork that of an index which has no item yet.
	indexWork = 12
	holeWork  = 50
	// appendedBytes is the memory of an item that is appended, with the room that the array outgrows on the way.
	appendedBytes = 4 * itemBytes
	// shortArray is the length up to which it is quicker to pay the highest price than to work out the right one.
	shortArray = 32
)

func arrayPrices() map[string]price {
	return map[string]price{
		"at pop toString":     passingOn,
		"keys values entries": scanning,
		"push":                pushing,
		"splice":              splicing,
		"every some find findIndex findLast findLastIndex forEach reduce reduceRight": visiting,
		"map filter":                mapping,
		"indexOf":                   searching(visitedFromStart),
		"lastIndexOf":               searching(visitedFromEnd),
		"includes":                  searching(visitedOnAverage),
		"slice":                     slicing,
		"fill":                      filling,
		"with toReversed toSpliced": copying,
		"sort":                      sorting(rearranging),
		"toSorted":                  sorting(copying),
		"concat":                    concatenating,
		"flat":                      flattening,
		"flatMap":                   flatMapping,
		"join":                      joining,
		"toLocaleString":            joiningLocally,
	}
}

// lengthOf returns the length that a method of Array would see.
func (r *realm) lengthOf(v goja.Value) int64 {
	o, isObject := v.(*goja.Object)
	if !isObject {
		r.makeWhole(v)
		return textLength(v)
	}
	length := o.Get("length")
	if length == nil {
		return 0
	}
	return whole(length.ToFloat())
}

// payForHoles pays for the indexes of an array that is short or not dense. It returns the length, and whether it has paid.
func (r *realm) payForHoles(array goja.Value) (length int64, paid bool) {
	length = r.lengthOf(array)
	if length <= shortArray {
		r.Work(length)
		return length, true
	}
	if isDense(array, length) {
		r.Work(probeWork)
		return length, false
	}
	r.WorkAtOnce(script.Times(length, holeWork))
	return length, true
}

// probeWork is the cost of isDense.
const probeWork = 50

// copyItems pays for a new list.
func (r *realm) copyItems(count int64) {
	r.Allocate(objectBytes + script.Times(count, itemBytes))
	r.WorkAtOnce(script.Times(count, 4))
}

func pushing(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	r.Allocate(script.Times(len(c.Arguments), appendedBytes))
	return original(c)
}

// moveWork is the cost of moving one item within an array.
const moveWork = 5

// rearranging is the price of a method that moves all items of its array, and may add its arguments.
func rearranging(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	length, _ := r.payForHoles(c.This)
	r.WorkAtOnce(script.Times(length, moveWork))
	return pushing(r, original, c)
}

// splicing pays for moving the items from its first argument on.
func splicing(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	length := r.lengthOf(c.This)
	each := int64(indexWork)
	if length > shortArray && !isDense(c.This, length) {
		each = holeWork
	}
	r.WorkAtOnce(script.Times(rangeLength(length, c.Argument(0), goja.Undefined()), each))
	removed := pushing(r, original, c)
	r.copyItems(r.lengthOf(removed))
	return removed
}

// visiting is the price of a method that calls a function for each item, and may stop early.
func visiting(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	if _, paid := r.payForHoles(c.This); !paid {
		c = r.watching(c, 0, func(goja.Value) {})
	}
	return original(c)
}

func mapping(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	result := visiting(r, original, c)
	r.copyItems(r.lengthOf(result))
	return result
}

// searching is the price of a search for an item. For a dense array it pays afterwards, for the items that were
// visited, which it finds from the length and the result.
func searching(visited func(length int64, result goja.Value) int64) price {
	const shortText = 256
	return func(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
		length, paid := r.payForHoles(c.This)
		wanted := c.Argument(0)
		r.read(wanted)
		if array, isObject := c.This.(*goja.Object); isObject && goja.IsString(wanted) && max(r.longest, textLength(wanted)) > shortText {
			for i := range length { // To compare a string is to make it whole.
				item := array.GetIdx(i)
				r.makeWhole(item)
				r.Work(2 + min(textLength(item), textLength(wanted))/script.TextPerUnit)
			}
		}
		result := original(c)
		if !paid {
			r.Work(visited(length, result))
		}
		return result
	}
}

func visitedFromStart(length int64, index goja.Value) int64 {
	if index.ToInteger() < 0 {
		return length
	}
	return index.ToInteger()
}

func visitedFromEnd(length int64, index goja.Value) int64 { return length - index.ToInteger() }

// visitedOnAverage is for a search that does not tell where it has found the item.
func visitedOnAverage(length int64, found goja.Value) int64 {
	if found.ToBoolean() {
		return length / 2
	}
	return length
}

// rangeLength returns how many indexes lie between a start and an end, which count from the back if they are negative.
func rangeLength(length int64, start, end goja.Value) int64 {
	index := func(v goja.Value, usual int64) int64 {
		if goja.IsUndefined(v) {
			return usual
		}
		n := v.ToInteger()
		if n < 0 {
			return max(length+n, 0)
		}
		return min(n, length)
	}
	return max(index(end, length)-index(start, 0), 0)
}

func slicing(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	length := r.lengthOf(c.This)
	count := rangeLength(length, c.Argument(0), c.Argument(1))
	r.copyItems(count)
	if count > shortArray && !isDense(c.This, length) {
		r.WorkAtOnce(script.Times(count, holeWork))
	}
	return original(c)
}

func filling(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	length := r.lengthOf(c.This)
	count := rangeLength(length, c.Argument(1), c.Argument(2))
	if isDense(c.This, length) {
		r.WorkAtOnce(probeWork + count)
	} else {
		r.Allocate(script.Times(count, itemBytes))
		r.WorkAtOnce(probeWork + script.Times(count, holeWork))
	}
	return original(c)
}

func copying(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	length, _ := r.payForHoles(c.This)
	r.copyItems(length + int64(len(c.Arguments)))
	return original(c)
}

// sorting pays for each comparison as it is made, on top of another price.
func sorting(rest price) price {
	const comparisonWork = 30 // It includes the moves between two comparisons.
	return func(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
		if !goja.IsUndefined(c.Argument(0)) {
			return rest(r, original, r.watching(c, 0, func(goja.Value) { r.Work(comparisonWork) }))
		}
		byText := func(c goja.FunctionCall) goja.Value {
			a := r.textFor(c.Argument(0))
			b := r.textFor(c.Argument(1))
			r.Work(comparisonWork + min(textLength(a), textLength(b))/script.TextPerUnit)
			return r.vm.ToValue(a.CompareTo(b))
		}
		return rest(r, original, withArgument(c, 0, r.vm.ToValue(byText)))
	}
}

// isArray tells whether a value is spread by concat and flat.
func isArray(v goja.Value) bool {
	o, isObject := v.(*goja.Object)
	return isObject && (o.ClassName() == "Array" || o.GetSymbol(goja.SymIsConcatSpreadable) != nil)
}

// payForItemsOf pays for putting the items of an array, or else the value itself, into a new array.
func (r *realm) payForItemsOf(v goja.Value) {
	count := int64(1)
	if isArray(v) {
		count = r.lengthOf(v)
	}
	r.Allocate(script.Times(count, appendedBytes))
	r.WorkAtOnce(script.Times(count, holeWork))
}

func concatenating(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	r.Allocate(objectBytes)
	r.payForItemsOf(c.This)
	for _, arg := range c.Arguments {
		r.payForItemsOf(arg)
	}
	return original(c)
}

// collecting is the price of Array.from. The steps of an iterator are paid for as they are taken.
func collecting(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	r.copyItems(r.lengthOf(c.Argument(0)))
	r.payForHoles(c.Argument(0))
	return original(c)
}

func flattening(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	levels := int64(1)
	if !goja.IsUndefined(c.Argument(0)) {
		levels = c.Argument(0).ToInteger()
	}
	if !isAbsent(c.This) {
		r.WorkAtOnce(r.payForFlat(c.This.ToObject(r.vm), levels, 0))
	}
	return original(c)
}

// payForFlat pays for the memory of flattening an array, and for its own walk. It returns the work that remains.
func (r *realm) payForFlat(array *goja.Object, levels int64, depth int) int64 {
	if depth > maxLibraryCalls {
		r.Abort(script.ErrTooDeep)
	}
	length := r.lengthOf(array)
	r.Allocate(script.Times(length, itemBytes))
	units := script.Times(length, holeWork)
	for i := int64(0); i < length && levels > 0; i++ {
		r.Work(indexWork)
		if item := array.GetIdx(i); isArray(item) {
			units += r.payForFlat(item.ToObject(r.vm), levels-1, depth+1)
		}
	}
	return units
}

func flatMapping(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	r.payForHoles(c.This)
	return original(r.watching(c, 0, r.payForItemsOf))
}

// joining replaces join, so that each item is paid for when its text is known.
func joining(r *realm, _ nativeFunc, c goja.FunctionCall) goja.Value {
	separator := c.Argument(0)
	if goja.IsUndefined(separator) {
		separator = r.vm.ToValue(",")
	}
	return r.joinItems(c.This.ToObject(r.vm), r.textFor(separator), r.textFor)
}

func joiningLocally(r *realm, _ nativeFunc, c goja.FunctionCall) goja.Value {
	return r.joinItems(c.This.ToObject(r.vm), r.textFor(r.vm.ToValue(",")), func(item goja.Value) goja.String {
		method := item.ToObject(r.vm).Get("toLocaleString")
		if !isFunction(method) {
			panic(r.vm.NewTypeError("an item has no method toLocaleString"))
		}
		return r.textFor(caller(method)(goja.FunctionCall{This: item}))
	})
}

// joinItems gives no text for an array inside itself, as goja does.
func (r *realm) joinItems(array *goja.Object, separator goja.String, textOf func(goja.Value) goja.String) goja.Value {
	var text goja.StringBuilder
	if slices.Contains(r.joining, array) {
		return text.String()
	}
	r.joining = append(r.joining, array)
	defer func() { r.joining = r.joining[:len(r.joining)-1] }()
	write := func(s goja.String) {
		r.Allocate(textLength(s))
		text.WriteString(s)
	}
	length := r.lengthOf(array)
	r.Work(script.Times(length, indexWork) + int64(len(r.joining)))
	for i := range length {
		r.Work(1)
		if i > 0 {
			write(separator)
		}
		if item := array.GetIdx(i); !isAbsent(item) {
			write(textOf(item))
		}
	}
	return text.String()
}
