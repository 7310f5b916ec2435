package javascript

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/dop251/goja"

	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// Each function of JavaScript's library is replaced by one that pays for the call and then makes it, so it is metered
// however it is reached. To replace them all takes a hundred times as long as a short script, so a function is replaced
// when its name is first met: in the script's text, or as a computed key. The few ways to reach a function without
// its name are in the table implied.

// price pays for a call of a function of the library, and makes it.
type price func(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value

// owner is an object of the library that has functions.
type owner struct {
	// source is JavaScript that gives the object.
	source string
	// root has the names at which it is found. The one in its source is among them, so it is found before a script
	// can give that name another value.
	root string
	// hidden means that a script cannot reach the object before the root is met.
	hidden bool
	// eager means that goja calls its functions unasked, so they are replaced as soon as it is found.
	eager bool
	// usual is the price of the functions that are not among the special ones, whose keys are lists of names.
	usual   price
	special map[string]price
}

func owners() []owner {
	all := []owner{
		{source: "this", usual: scanning, special: map[string]price{"eval": evaluating}},
		{source: "Object", root: "Object", usual: scanning, special: objectPrices()},
		{source: "Reflect", root: "Reflect", hidden: true, usual: scanning, special: objectPrices()},
		{source: "Object.prototype", root: "Object", usual: looking},
		{source: "Function.prototype", root: "Function", usual: passingOn, special: map[string]price{"apply": applying(0), "bind": binding}},
		{source: "Array", root: "Array", usual: looking, special: map[string]price{"from": collecting, "of": pushing}},
		{source: "Array.prototype", root: "Array", usual: rearranging, special: arrayPrices()},
		{source: "String", root: "String", usual: scanning, special: map[string]price{"raw": interleaving}},
		{source: "String.prototype", root: "String", usual: onText(scanning), special: stringPrices()},
		{source: "JSON", root: "JSON", hidden: true, usual: scanning, special: map[string]price{"parse": parsing, "stringify": stringifying}},
		{source: "BigInt", root: "BigInt", hidden: true, usual: truncating},
		{source: "BigInt.prototype", root: "BigInt", usual: printing},
		{source: "Proxy", root: "Proxy", hidden: true, usual: proxying},
		{source: "RegExp.prototype", root: "RegExp", hidden: true, eager: true, usual: scanning, special: regexpPrices()},
		{source: "Promise.prototype", root: "Promise", usual: promising},
		{source: "Promise", root: "Promise", hidden: true, eager: true, usual: promising},
		// The text of an error is made of its name and its message, which can be the error itself.
		{source: "Error.prototype", root: "Error name message", eager: true, usual: scanning},
		{source: "Iterator.prototype", root: "next", hidden: true, usual: scanning},
		{source: "Iterator", root: "Iterator", hidden: true, usual: scanning},
	}
	for _, source := range []string{"Math", "Number", "Symbol", "RegExp", "Date"} {
		all = append(all, owner{source: source, root: source, hidden: true, usual: scanning})
	}
	for _, class := range []string{"Number", "Date"} {
		all = append(all, owner{source: class + ".prototype", root: class, usual: scanning})
	}
	for _, class := range []string{"Map", "Set", "WeakMap", "WeakSet"} {
		all = append(all, owner{source: class + ".prototype", root: class, hidden: true, usual: looking, special: collectionPrices()})
	}
	for _, iterator := range [][2]string{
		{"next", "[].values()"}, {"next", `""[Symbol.iterator]()`}, {"next", "[].values().drop(0)"},
		{"Iterator", "Iterator.from({next() {}})"}, {"Map", "new Map().keys()"}, {"Set", "new Set().keys()"},
	} {
		all = append(all, owner{source: iterator[1] + ".__proto__", root: iterator[0], hidden: true, eager: true, usual: stepping})
	}
	return all
}

// constructorPrices has the constructors whose cost depends on their arguments, and is not that of other functions which they call.
func constructorPrices() map[string]price {
	return map[string]price{
		"String": printing, "Number": scanning, "Date": scanning, "BigInt": readingDigits, "RegExp": compiling, "Proxy": proxying,
		"Function": defining("function"),
	}
}

// implied lists, after each group of names, what a script can reach through one of them without naming it.
var implied = map[string]string{
	"keys values entries from fromEntries groupBy Symbol Iterator Promise AggregateError __proto__": "next",
	"Map WeakMap":           "next set",
	"Set WeakSet":           "next add",
	"match matchAll search": "RegExp",
	"constructor":           "String Number Date BigInt RegExp Function Promise",
	"Reflect Proxy defineProperty defineProperties getOwnPropertyDescriptor getOwnPropertyDescriptors freeze seal": everything,
}

const everything = "*"

// removedGlobals are those that scripts do not have, because they handle raw memory.
var removedGlobals = strings.Fields(`ArrayBuffer DataView Int8Array Uint8Array Uint8ClampedArray Int16Array Uint16Array Int32Array
	Uint32Array Float16Array Float32Array Float64Array BigInt64Array BigUint64Array`)

// indexedOwner is an owner with what has been found out about it.
type indexedOwner struct {
	owner
	find   *goja.Program
	prices map[string]price
	names  []string // the keys of prices, in order
}

// entry says what is to be done when a name is met.
type entry struct {
	opens       []*indexedOwner
	functionOf  []*indexedOwner
	constructor price
	removed     bool
	implies     []string
}

// catalog has an entry for each name of the library. It is shared by all runs, and never changes.
type catalog map[string]*entry

var libraryCatalog = sync.OnceValue(func() catalog {
	c := catalog{}
	vm := goja.New()
	for _, o := range owners() {
		c.addOwner(vm, o)
	}
	for name, p := range constructorPrices() {
		c.entry(name).constructor = p
	}
	for _, name := range removedGlobals {
		c.entry(name).removed = true
	}
	for names, reached := range implied {
		for name := range strings.FieldsSeq(names) {
			c.entry(name).implies = append(c.entry(name).implies, strings.Fields(reached)...)
		}
	}
	all := slices.Sorted(maps.Keys(c))
	c.entry(everything).implies = all
	for _, e := range c {
		slices.Sort(e.implies)
	}
	return c
})

func (c catalog) entry(name string) *entry {
	if c[name] == nil {
		c[name] = &entry{}
	}
	return c[name]
}

// addOwner lists the functions that an owner has in a new runtime, so that one which a later goja adds is metered too.
func (c catalog) addOwner(vm *goja.Runtime, o owner) {
	s := &indexedOwner{owner: o, find: goja.MustCompile("", o.source, false), prices: map[string]price{}}
	names, err := vm.RunString(`(o => Object.getOwnPropertyNames(o).filter(name => /^[a-z]/.test(name) && name != "constructor" &&
		name != "prototype" && typeof Object.getOwnPropertyDescriptor(o, name).value == "function"))(` + o.source + `).join(" ")`)
	if err != nil {
		panic(err)
	}
	s.names = strings.Fields(names.String())
	for _, name := range s.names {
		s.prices[name] = o.usual
		c.entry(name).functionOf = append(c.entry(name).functionOf, s)
	}
	for names, p := range o.special {
		for name := range strings.FieldsSeq(names) {
			s.prices[name] = p
		}
	}
	for name := range strings.FieldsSeq(o.root) {
		c.entry(name).opens = append(c.entry(name).opens, s)
	}
}

// slot is a function of an owner.
type slot struct {
	owner *indexedOwner
	name  string
}

// library is how much of the library one run has metered.
type library struct {
	catalog  catalog
	met      map[string]bool
	opened   map[*indexedOwner]*goja.Object
	replaced map[slot]bool
	// nesting is how many calls of the library are under way.
	nesting int
}

func newLibrary(c catalog) library {
	return library{catalog: c, met: map[string]bool{}, opened: map[*indexedOwner]*goja.Object{}, replaced: map[slot]bool{}}
}

// meet meters what can be reached by a name.
func (r *realm) meet(name string) {
	e := r.catalog[name]
	if e == nil || r.met[name] {
		return
	}
	r.met[name] = true
	for _, s := range e.opens {
		r.open(s)
	}
	for _, s := range e.functionOf {
		if !s.hidden {
			r.open(s)
		}
		r.replace(s, name)
	}
	if e.constructor != nil {
		r.replaceConstructor(name, e.constructor)
	}
	if e.removed {
		_ = r.vm.GlobalObject().Delete(name) // Only a script's own variable can refuse.
	}
	if name == "constructor" {
		r.replaceSuspendingConstructors()
	}
	for _, other := range e.implies {
		r.meet(other)
	}
}

// open finds an owner, and replaces those of its functions that can be reached by now.
func (r *realm) open(s *indexedOwner) {
	if r.opened[s] != nil {
		return
	}
	found, err := r.vm.RunProgram(s.find)
	if err != nil {
		panic(err)
	}
	r.opened[s] = found.ToObject(r.vm)
	for _, name := range s.names {
		// Once exec is replaced, goja takes a slower way in all other methods of RegExp.
		if r.met[name] || s.eager && name != "exec" {
			r.replace(s, name)
		}
	}
	for _, key := range regexpSymbols {
		if p := s.prices[key.String()]; p != nil {
			metered := r.metered(r.opened[s].GetSymbol(key), p)
			_ = r.opened[s].DefineDataPropertySymbol(key, metered, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE)
		}
	}
}

func (r *realm) replace(s *indexedOwner, name string) {
	o := r.opened[s]
	if o == nil || r.replaced[slot{s, name}] {
		return
	}
	r.replaced[slot{s, name}] = true
	if original := o.Get(name); isFunction(original) {
		hide(o, name, r.metered(original, s.prices[name]))
	}
}

func isFunction(v goja.Value) bool {
	_, is := goja.AssertFunction(v)
	return is
}

// metered returns a function that stands in for one of the library.
func (r *realm) metered(function goja.Value, p price) goja.Value {
	const replacementWork = 600
	r.Work(replacementWork)
	original := caller(function)
	standIn := r.vm.ToValue(func(c goja.FunctionCall) goja.Value { return r.charge(p, original, c) }).ToObject(r.vm)
	for _, name := range []string{"name", "length"} {
		_ = standIn.DefineDataProperty(name, function.ToObject(r.vm).Get(name), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE)
	}
	return standIn
}

// caller returns Go code that calls a function of any kind. It avoids AssertFunction where it can, because that
// recovers and panics anew, which makes a deep recursion slow to unwind.
func caller(function goja.Value) nativeFunc {
	if direct, has := function.Export().(nativeFunc); has {
		return direct
	}
	call, _ := goja.AssertFunction(function)
	return func(c goja.FunctionCall) goja.Value { return orThrow(call(c.This, c.Arguments...)) }
}

// orThrow passes an exception on to the script, which goja does by a panic.
func orThrow[V goja.Value](result V, err error) V {
	if err != nil {
		panic(err)
	}
	return result
}

// maxLibraryCalls bounds how deep functions of the library call each other. goja does not count those calls, and
// each takes room on Go's stack.
const maxLibraryCalls = 1000

// charge makes a call of the library at its price.
func (r *realm) charge(p price, original nativeFunc, c goja.FunctionCall) goja.Value {
	const libraryCallWork = 20
	r.Work(libraryCallWork + int64(len(c.Arguments)))
	if r.nesting >= maxLibraryCalls {
		r.Abort(fmt.Errorf("%w: its calls of built-in functions are nested more than %d deep", script.ErrLimit, maxLibraryCalls))
	}
	r.nesting++
	defer func() { r.nesting-- }()
	return p(r, original, c)
}

func (r *realm) replaceConstructor(name string, p price) {
	if original := r.vm.GlobalObject().Get(name); isFunction(original) {
		hide(r.vm.GlobalObject(), name, r.takeOver(original.ToObject(r.vm), p))
	}
}

// takeOver meters a constructor, and makes the result the constructor of its prototype.
func (r *realm) takeOver(original *goja.Object, p price) *goja.Object {
	standIn := r.meteredConstructor(original, p)
	if prototype, has := original.Get("prototype").(*goja.Object); has {
		hide(prototype, "constructor", standIn)
	}
	return standIn
}

// meteredConstructor is metered for a function that has properties of its own, and may be used with new.
func (r *realm) meteredConstructor(original *goja.Object, p price) *goja.Object {
	var standIn *goja.Object
	traps := &goja.ProxyTrapConfig{
		Apply: func(_ *goja.Object, this goja.Value, args []goja.Value) goja.Value {
			return r.charge(p, caller(original), goja.FunctionCall{This: this, Arguments: args})
		},
		Construct: func(_ *goja.Object, args []goja.Value, newTarget *goja.Object) *goja.Object {
			if newTarget == standIn {
				newTarget = original
			}
			construct, _ := goja.AssertConstructor(original)
			call := func(c goja.FunctionCall) goja.Value { return orThrow(construct(newTarget, c.Arguments...)) }
			return r.charge(p, call, goja.FunctionCall{This: goja.Undefined(), Arguments: args}).ToObject(r.vm)
		},
		// goja's instanceof does not look through a proxy by itself.
		GetSym: func(_ *goja.Object, key *goja.Symbol, receiver goja.Value) goja.Value {
			if key != goja.SymHasInstance || receiver != goja.Value(standIn) {
				return original.GetSymbol(key)
			}
			return r.vm.ToValue(func(c goja.FunctionCall) goja.Value { return r.vm.ToValue(r.vm.InstanceOf(c.Argument(0), original)) })
		},
	}
	standIn = r.vm.ToValue(r.vm.NewProxy(original, traps)).ToObject(r.vm)
	return standIn
}
