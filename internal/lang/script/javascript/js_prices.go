package javascript

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// This file has the prices of the functions that are not about arrays, strings, regular expressions or JSON.

// passingOn is the price of a function that only calls another.
func passingOn(_ *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	return original(c)
}

// looking is the price of a function that reads its arguments, and makes nothing.
func looking(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	for _, arg := range c.Arguments {
		r.read(arg)
	}
	return original(c)
}

// scanning is the price of a function that works through its strings character by character, and makes its result.
func scanning(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	const characterWork = 3
	r.makeWhole(c.This)
	characters := textLength(c.This)
	for _, arg := range c.Arguments {
		r.makeWhole(arg)
		r.printBigInt(arg)
		characters += textLength(arg)
	}
	r.Allocate(characters)
	r.WorkAtOnce(script.Times(characters, characterWork))
	result := original(c)
	r.Allocate(max(textLength(result)-characters, 0))
	if _, isObject := result.(*goja.Object); isObject {
		r.Allocate(objectBytes)
	}
	return result
}

// withArgument returns a call in which one argument is replaced.
func withArgument(c goja.FunctionCall, place int, v goja.Value) goja.FunctionCall {
	c.Arguments = slices.Clone(c.Arguments)
	for len(c.Arguments) <= place {
		c.Arguments = append(c.Arguments, goja.Undefined())
	}
	c.Arguments[place] = v
	return c
}

// watching returns a call in which a callback, if the argument is one, reports each of its results.
func (r *realm) watching(c goja.FunctionCall, place int, report func(result goja.Value)) goja.FunctionCall {
	if !isFunction(c.Argument(place)) {
		return c
	}
	callback := caller(c.Argument(place))
	return withArgument(c, place, r.vm.ToValue(func(c goja.FunctionCall) goja.Value {
		r.Work(callWork)
		result := callback(c)
		report(result)
		return result
	}))
}

// objectPrices are those of Object's functions, and of Reflect's.
func objectPrices() map[string]price {
	return map[string]price{
		"keys values getOwnPropertyNames getOwnPropertySymbols ownKeys freeze seal isFrozen isSealed": listing(0, itemBytes),
		"entries getOwnPropertyDescriptors": listing(0, objectBytes),
		"assign defineProperties":           listing(1, propertyBytes),
		"create setPrototypeOf":             inheriting,
		"getPrototypeOf get has hasOwn is":  looking,
		"apply":                             applying(1),
		"construct":                         applying(0),
	}
}

// listing is the price of a function that visits every property of its arguments, from one of them on.
func listing(from int, bytesEach int64) price {
	return func(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
		for _, arg := range c.Arguments[min(from, len(c.Arguments)):] {
			r.copyMembers(arg, bytesEach)
		}
		r.Allocate(objectBytes)
		return original(c)
	}
}

func inheriting(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	r.checkAncestors(c.Argument(0))
	r.checkAncestors(c.Argument(1))
	return listing(1, propertyBytes)(r, original, c)
}

// applying is the price of a function that takes a list of arguments, which comes second after so many others.
func applying(others int) price {
	return func(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
		r.copyItems(r.lengthOf(c.Argument(others + 1)))
		return original(c)
	}
}

// binding meters the function that is bound, because a chain of bound functions is a recursion that goja does not count.
func binding(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	if isFunction(c.This) {
		target := c.This.ToObject(r.vm)
		r.Allocate(textLength(target.Get("name")))
		c.This = r.meteredConstructor(target, passingOn)
	}
	r.Allocate(3*objectBytes + script.Times(len(c.Arguments), itemBytes))
	return original(c)
}

func collectionPrices() map[string]price {
	return map[string]price{
		"set add getOrInsert getOrInsertComputed":           inserting,
		"keys values entries":                               scanning,
		"forEach isDisjointFrom isSubsetOf isSupersetOf":    comparingSets(0),
		"difference intersection symmetricDifference union": comparingSets(script.EntryBytes),
	}
}

// sizeOf returns the size of a Map or a Set, or -1 if the value has none.
func sizeOf(v goja.Value) int64 {
	if o, isObject := v.(*goja.Object); isObject {
		if size := o.Get("size"); goja.IsNumber(size) {
			return size.ToInteger()
		}
	}
	return -1
}

func inserting(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	const insertWork = 40
	r.Work(insertWork)
	r.read(c.Argument(0))
	before := sizeOf(c.This)
	result := original(c)
	if before < 0 || sizeOf(c.This) > before {
		r.Allocate(script.EntryBytes)
	}
	return result
}

// comparingSets is the price of a method that visits every entry. It calls the methods of the other set, which are metered.
func comparingSets(bytesEach int64) price {
	return func(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
		const entryWork = 30
		r.Allocate(script.Times(sizeOf(c.This), bytesEach))
		r.WorkAtOnce(script.Times(sizeOf(c.This), entryWork))
		return original(c)
	}
}

// stepping is the price of an iterator's step, whose value a spread or a collection may keep.
func stepping(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	const stepWork = 200
	r.Work(stepWork)
	r.Allocate(2 * itemBytes)
	result := original(c)
	if step, isObject := result.(*goja.Object); isObject {
		if item, isObject := step.Get("value").(*goja.Object); isObject && item.ClassName() == "Array" {
			r.Allocate(objectBytes) // It may be a new pair of a key and a value.
		}
	}
	return result
}

func promising(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	const promiseWork = 400
	r.Work(promiseWork)
	r.Allocate(3 * objectBytes)
	return original(c)
}

// printing is the price of a function that may write out the digits of a BigInt.
func printing(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	r.printBigInt(c.This)
	r.printBigInt(c.Argument(0))
	return looking(r, original, c)
}

// readingDigits is the price of BigInt, which takes quadratic time to read a string.
func readingDigits(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	words := float64(textLength(c.Argument(0))) / 19
	r.WorkAtOnce(whole(words * words / 4))
	return looking(r, original, c)
}

// truncating is the price of BigInt.asIntN and asUintN, which make a mask of as many bits as they are told.
func truncating(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	r.Allocate(whole(c.Argument(0).ToFloat() / 4))
	return looking(r, original, c)
}

// proxying gives a new proxy a handler whose traps are all metered, those that it leaves to the target too. A chain
// of proxies is a recursion that goja does not count.
func proxying(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	r.Allocate(3 * objectBytes)
	if handler, isObject := c.Argument(1).(*goja.Object); isObject {
		c = withArgument(c, 1, r.vm.NewDynamicObject(meteredHandler{realm: r, handler: handler}))
	}
	return original(c)
}

// meteredHandler stands in for the handler of a proxy.
type meteredHandler struct {
	noKeys
	realm   *realm
	handler *goja.Object
}

func (meteredHandler) Set(string, goja.Value) bool { return false }

func (h meteredHandler) Get(name string) goja.Value {
	const trapWork = 200
	r := h.realm
	r.Work(trapWork)
	trap := r.charge(passingOn, func(goja.FunctionCall) goja.Value { return h.handler.Get(name) }, goja.FunctionCall{})
	if isAbsent(trap) {
		trap = r.opened[r.catalog["Reflect"].opens[0]].Get(name)
	}
	if !isFunction(trap) {
		return trap
	}
	return r.vm.ToValue(func(c goja.FunctionCall) goja.Value {
		c.This = h.handler
		result := r.charge(passingOn, caller(trap), c)
		if name == "ownKeys" {
			r.copyItems(r.lengthOf(result))
		}
		return result
	})
}

// isAbsent tells whether a value is missing, undefined or null.
func isAbsent(v goja.Value) bool { return v == nil || goja.IsUndefined(v) || goja.IsNull(v) }
