package javascript

import (
	"strings"

	"github.com/dop251/goja"

	"github.com/bpelrun/bpelrun/internal/lang/script"
)

func stringPrices() map[string]price {
	return map[string]price{
		"toString valueOf": passingOn,
		"at charAt charCodeAt codePointAt startsWith endsWith":             onText(looking),
		"slice substring substr trim trimStart trimEnd trimLeft trimRight": onText(cutting),
		"indexOf":               onText(finding),
		"includes":              onText(findingAnywhere),
		"lastIndexOf":           onText(findingLast),
		"repeat":                onText(repeating),
		"padStart padEnd":       onText(padding),
		"split":                 onText(splitting),
		"replace":               onText(replacing(false)),
		"replaceAll":            onText(replacing(true)),
		"match matchAll search": onText(matchingText),
	}
}

// textFor converts a value to a whole string, as JavaScript does.
func (r *realm) textFor(v goja.Value) goja.String {
	v = v.ToString()
	if s, isString := v.(goja.String); isString {
		r.makeWhole(s)
		return s
	}
	if _, isSymbol := v.(*goja.Symbol); isSymbol {
		panic(r.vm.NewTypeError("Cannot convert a Symbol value to a string"))
	}
	r.Work(conversionWork)
	r.printBigInt(v)
	return r.vm.ToValue(v.String()).(goja.String)
}

// onText makes a price for a method of String from one that expects its receiver to be a whole string.
func onText(p price) price {
	return func(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
		if isAbsent(c.This) {
			return original(c) // It throws.
		}
		c.This = r.textFor(c.This)
		return p(r, original, c)
	}
}

// cutting is the price of a method that returns a part of its string.
func cutting(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	result := looking(r, original, c)
	if len(c.Arguments) == 0 { // It has looked for the ends.
		r.Work(textLength(c.This) - textLength(result))
	}
	if !isASCII(c.This) {
		r.Allocate(script.Times(textLength(result), 2))
		r.Work(textLength(result) / 4)
	}
	return result
}

// searchWork is the cost of searching so many characters of a string.
func searchWork(text goja.Value, characters int64) int64 {
	if isASCII(text) {
		return max(characters, 0) / script.TextPerUnit
	}
	return max(characters, 0) / 8
}

// finding pays afterwards, as far as the search has gone.
func finding(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	r.read(c.Argument(0))
	result := original(c)
	end := result.ToInteger()
	if end < 0 {
		end = textLength(c.This)
	}
	r.Work(searchWork(c.This, end-whole(c.Argument(1).ToFloat())))
	return result
}

func findingAnywhere(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	r.read(c.Argument(0))
	r.Work(searchWork(c.This, textLength(c.This)))
	return original(c)
}

// findingLast also pays for the worst case of a long string that is not ASCII, which goja compares at each place.
func findingLast(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	if wanted := textLength(c.Argument(0)); !isASCII(c.This) {
		r.WorkAtOnce(script.Times(textLength(c.This)-wanted, wanted/script.TextPerUnit))
	}
	return findingAnywhere(r, original, c)
}

func repeating(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	if count := c.Argument(0).ToFloat(); !goja.IsInfinity(c.Argument(0)) && textLength(c.This) > 0 {
		r.Allocate(script.Times(whole(count), textLength(c.This)))
		r.WorkAtOnce(whole(count))
	}
	return original(c)
}

func padding(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	length := whole(c.Argument(0).ToFloat())
	r.Allocate(length)
	r.WorkAtOnce(length)
	return looking(r, original, c)
}

// occurrences counts a string in another.
func (r *realm) occurrences(text, wanted goja.Value) int64 {
	r.read(wanted)
	r.WorkAtOnce(textLength(text))
	return int64(strings.Count(text.String(), wanted.String()))
}

// isRegExp tells whether a method of String leaves its work to a method of the value, which has a price of its own.
func isRegExp(v goja.Value, method *goja.Symbol) bool {
	o, isObject := v.(*goja.Object)
	return isObject && !isAbsent(o.GetSymbol(method))
}

// pieceBytes is the size of a piece of a string in an array, or of the record of one match.
const pieceBytes = 48

func splitting(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	if separator := c.Argument(0); !goja.IsUndefined(separator) && !isRegExp(separator, goja.SymSplit) {
		pieces := r.occurrences(c.This, r.textFor(separator)) + 1
		if limit := c.Argument(1); goja.IsNumber(limit) && limit.ToInteger() >= 0 {
			pieces = min(pieces, limit.ToInteger())
		}
		r.Allocate(objectBytes + script.Times(pieces, pieceBytes))
		r.WorkAtOnce(script.Times(pieces, script.PartWork))
		if !isASCII(c.This) {
			r.Allocate(script.Times(textLength(c.This), 2))
		}
	}
	return original(c)
}

func replacing(all bool) price {
	return func(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
		if isRegExp(c.Argument(0), goja.SymReplace) {
			return original(c)
		}
		wanted := r.textFor(c.Argument(0))
		count := r.occurrences(c.This, wanted)
		if !all {
			count = min(count, 1)
		}
		found := matches{count: count, captured: script.Times(count, textLength(wanted))}
		return original(r.payForReplacements(c, textLength(c.This), found))
	}
}

// payForReplacements pays for the result of replacing some matches in a text by the second argument of a call.
// It returns the call to make.
func (r *realm) payForReplacements(c goja.FunctionCall, text int64, found matches) goja.FunctionCall {
	if found.count == 0 {
		return c
	}
	r.Allocate(text + script.Times(found.count, pieceBytes))
	if isFunction(c.Argument(1)) {
		return r.watching(c, 1, r.quote)
	}
	replacement := r.textFor(c.Argument(1))
	written := replacement.String()
	surroundings := strings.Count(written, "$`") + strings.Count(written, "$'")
	r.Allocate(script.Times(found.count, int64(len(written))+script.Times(surroundings, text)))
	r.Allocate(script.Times(strings.Count(written, "$"), found.captured))
	r.WorkAtOnce(script.Times(found.count, script.PartWork+int64(len(written))))
	return withArgument(c, 1, replacement)
}

// interleaving is the price of String.raw.
func interleaving(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	if template, isObject := c.Argument(0).(*goja.Object); isObject {
		if parts := template.Get("raw"); !isAbsent(parts) {
			r.joinItems(parts.ToObject(r.vm), r.textFor(r.vm.ToValue("undefined")), r.textFor)
		}
	}
	return scanning(r, original, c)
}
