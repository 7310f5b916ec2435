package javascript

import (
	"github.com/dop251/goja"

	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// goja matches with regexp2, which backtracks and can be neither counted nor stopped. So each match is first rehearsed
// by a matcher of our own, which takes the same steps and pays for them. Only then does goja match, and its answer is
// the one that the script gets.

// regexpSymbols are the keys of the methods of RegExp that those of String call.
var regexpSymbols = []*goja.Symbol{goja.SymMatch, goja.SymMatchAll, goja.SymReplace, goja.SymSearch, goja.SymSplit}

func regexpPrices() map[string]price {
	return map[string]price{
		"compile":                 compiling,
		"exec test":               matchingOnce,
		goja.SymMatch.String():    matchingAll,
		goja.SymMatchAll.String(): matchingLazily,
		goja.SymReplace.String():  replacingMatches,
		goja.SymSearch.String():   matchingFromStart,
		goja.SymSplit.String():    splittingAtMatches,
	}
}

// matches is what a rehearsal has found.
type matches struct {
	count int64
	// captured is the length of the longest group of each match, added up.
	captured int64
	// groups is how many groups a match has, the whole match included.
	groups int64
}

// regexps is what one run knows of its regular expressions.
type regexps struct {
	rehearsals map[regexpKey]*rehearsal
	// lastMatched is the text that each one has last matched, whose characters goja keeps ready.
	lastMatched map[*goja.Object]goja.String
	// splitter is a runtime whose RegExp is not metered, and splitters has its regular expressions.
	splitter  *goja.Runtime
	splitters map[regexpKey]*goja.Object
}

// compiling is the price of a function whose first argument becomes a regular expression, with the second as its flags.
func compiling(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	var key regexpKey
	if regexp, isObject := c.Argument(0).(*goja.Object); isObject && regexp.ClassName() == "RegExp" {
		key = r.keyOf(regexp)
	} else if !isObject {
		key.source = r.textFor(c.Argument(0)).String()
	}
	if goja.IsString(c.Argument(1)) {
		key.flags = r.textFor(c.Argument(1)).String()
	}
	r.payForCompiling(key)
	return original(c)
}

// matchingText is the price of a method of String that compiles its argument unless that is a regular expression.
func matchingText(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	if isRegExp(c.Argument(0), goja.SymMatch) {
		return original(c)
	}
	return compiling(r, original, c)
}

func (r *realm) payForCompiling(key regexpKey) {
	r.Allocate(2*objectBytes + script.Times(len(key.source), itemBytes))
	r.WorkAtOnce(key.compileWork())
}

// patternOf returns the pattern of a literal of the script, or else pays for compiling a new one.
func (r *realm) patternOf(key regexpKey) pattern {
	const setupWork = 50
	r.Work(script.Times(len(key.source), setupWork))
	if shared, isLiteral := r.literals[key]; isLiteral {
		return shared
	}
	r.payForCompiling(key)
	return newPattern(key)
}

func (r *realm) keyOf(regexp *goja.Object) regexpKey {
	const flagsWork = 150
	key := newRegexpKey(r.textProperty(regexp, "source"), r.textProperty(regexp, "flags"))
	r.Work(flagsWork + int64(len(key.source)))
	return key
}

// regexpCall is a call of a method of RegExp.
type regexpCall struct {
	goja.FunctionCall
	regexpKey
	regexp *goja.Object
	text   goja.String
}

// onRegExp makes a price from one that expects a regular expression and its text. Any other receiver has a method exec,
// which is a script's or a metered one.
func (r *realm) onRegExp(original nativeFunc, c goja.FunctionCall, pay func(regexpCall) goja.Value) goja.Value {
	regexp, isObject := c.This.(*goja.Object)
	if !isObject || regexp.ClassName() != "RegExp" {
		r.meet("exec")
		return original(c)
	}
	text := r.textFor(c.Argument(0))
	return pay(regexpCall{withArgument(c, 0, text), r.keyOf(regexp), regexp, text})
}

func (r *realm) textProperty(o *goja.Object, name string) string {
	if v := o.Get(name); v != nil {
		return r.textFor(v).String()
	}
	return ""
}

// start returns where a single match begins its search.
func (c regexpCall) start() int64 {
	if c.has("g") || c.has("y") {
		return whole(c.regexp.Get("lastIndex").ToFloat())
	}
	return 0
}

// rehearse pays for the first match from a place on, or for all matches.
func (r *realm) rehearse(c regexpCall, start int64, all bool) matches {
	if r.rehearsals == nil {
		r.rehearsals = map[regexpKey]*rehearsal{}
		r.lastMatched = map[*goja.Object]goja.String{}
	}
	if r.rehearsals[c.regexpKey] == nil {
		r.rehearsals[c.regexpKey] = newRehearsal(&r.Account, r.patternOf(c.regexpKey).tree())
	}
	// goja converts the whole text for each search, unless this is a further match in the same text.
	length := textLength(c.text)
	if last := r.lastMatched[c.regexp]; all || last == nil || !last.SameAs(c.text) {
		r.WorkAtOnce(length / 2)
	} else if isWide(c.text) {
		r.Work(length / 4)
	}
	found := r.rehearsals[c.regexpKey].search(c.text, start, all)
	delete(r.lastMatched, c.regexp)
	if found.count > 0 && c.has("g") {
		r.lastMatched[c.regexp] = c.text
	}
	r.Allocate(script.Times(found.count, (found.groups+2)*pieceBytes))
	if !isASCII(c.text) {
		r.Allocate(script.Times(found.captured, found.groups))
	}
	return found
}

func matchingOnce(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	return r.onRegExp(original, c, func(c regexpCall) goja.Value {
		r.rehearse(c, c.start(), false)
		return original(c.FunctionCall)
	})
}

func matchingFromStart(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	return r.onRegExp(original, c, func(c regexpCall) goja.Value {
		r.rehearse(c, 0, false)
		return original(c.FunctionCall)
	})
}

// forManyMatches returns the call with its text in a form that is quick to compare with itself. Once exec has been
// replaced, goja makes that comparison for each match.
func (r *realm) forManyMatches(c regexpCall) goja.FunctionCall {
	if !r.met["exec"] || !isWide(c.text) {
		return c.FunctionCall
	}
	r.Allocate(textLength(c.text))
	if copied := r.vm.ToValue(c.text.String()); copied.SameAs(c.text) { // It differs if it has a lone surrogate.
		return withArgument(c.FunctionCall, 0, copied)
	}
	return c.FunctionCall
}

// rehearseAsFlagged rehearses all matches if the regular expression is global, and otherwise one.
func (r *realm) rehearseAsFlagged(c regexpCall) matches {
	if c.has("g") {
		return r.rehearse(c, 0, true)
	}
	return r.rehearse(c, c.start(), false)
}

func matchingAll(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	return r.onRegExp(original, c, func(c regexpCall) goja.Value {
		r.rehearseAsFlagged(c)
		return original(r.forManyMatches(c))
	})
}

// matchingLazily is the price of matchAll, whose iterator calls exec for each match.
func matchingLazily(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	r.meet("exec")
	r.Allocate(2 * objectBytes)
	return looking(r, original, c)
}

func replacingMatches(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	return r.onRegExp(original, c, func(c regexpCall) goja.Value {
		return original(r.payForReplacements(r.forManyMatches(c), textLength(c.text), r.rehearseAsFlagged(c)))
	})
}

// splittingAtMatches splits in a runtime of its own. Once RegExp has been replaced, goja searches anew from each
// character, which takes quadratic time.
func splittingAtMatches(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	return r.onRegExp(original, c, func(c regexpCall) goja.Value {
		r.rehearse(c, 0, true)
		limit := c.Argument(1)
		if !goja.IsUndefined(limit) {
			limit = limit.ToNumber()
		}
		regexp := r.splitterFor(c.regexpKey)
		pieces := caller(regexp.GetSymbol(goja.SymSplit))(goja.FunctionCall{This: regexp, Arguments: []goja.Value{c.text, limit}}).(*goja.Object)
		items := make([]any, r.lengthOf(pieces))
		r.copyItems(int64(len(items)))
		for i := range items {
			items[i] = pieces.GetIdx(int64(i))
		}
		return r.vm.NewArray(items...)
	})
}

func (r *realm) splitterFor(key regexpKey) *goja.Object {
	if r.splitter == nil {
		r.Work(4 * script.RunWork)
		r.splitter = goja.New()
		r.splitters = map[regexpKey]*goja.Object{}
	}
	if r.splitters[key] == nil {
		literal, err := r.patternOf(key).literal()
		if err != nil {
			panic(r.vm.NewTypeError("%s", err.Error()))
		}
		r.splitters[key] = orThrow(r.splitter.RunProgram(literal)).ToObject(r.splitter)
	}
	return r.splitters[key]
}
