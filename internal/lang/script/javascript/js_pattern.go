package javascript

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2/syntax"
	"github.com/dop251/goja"

	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// regexpKey is a regular expression as it is written, with its flags in order.
type regexpKey struct{ source, flags string }

func newRegexpKey(source, flags string) regexpKey {
	return regexpKey{source, string(slices.Sorted(slices.Values([]byte(flags))))}
}

func (k regexpKey) has(flag string) bool { return strings.Contains(k.flags, flag) }

// pattern has the compiled forms of a regular expression, each made when it is first needed. The runs of a script share
// the patterns of its literals.
type pattern struct {
	// tree is nil if the source cannot be read.
	tree func() *syntax.RegexTree
	// literal is a program that gives the regular expression.
	literal func() (*goja.Program, error)
}

func newPattern(k regexpKey) pattern {
	return pattern{
		tree:    sync.OnceValue(k.parse),
		literal: sync.OnceValues(func() (*goja.Program, error) { return goja.Compile("", "/"+k.source+"/"+k.flags, false) }),
	}
}

// parse gives regexp2 the source and the options that goja gives it.
func (k regexpKey) parse() *syntax.RegexTree {
	options := syntax.ECMAScript
	for flag, option := range map[string]syntax.RegexOptions{"m": syntax.Multiline, "s": syntax.Singleline, "i": syntax.IgnoreCase, "u": syntax.Unicode} {
		if k.has(flag) {
			options |= option
		}
	}
	source := k.source
	if !k.has("u") {
		source = escapeSurrogates(source)
	}
	tree, _ := syntax.Parse(source, syntax.ParseOptions{RegexOptions: options}) // goja reports what is wrong.
	return tree
}

// escapeSurrogates writes each character that takes two units of UTF-16 as those two.
func escapeSurrogates(source string) string {
	var escaped strings.Builder
	for _, c := range source {
		if high, low := utf16.EncodeRune(c); utf16.RuneLen(c) == 2 {
			fmt.Fprintf(&escaped, `\u%04x\u%04x`, high, low)
		} else {
			escaped.WriteRune(c)
		}
	}
	return escaped.String()
}

// compileWork returns the cost of compiling. To ignore case, regexp2 visits every character of a class, and the dot
// has a million.
func (k regexpKey) compileWork() int64 {
	const patternWork, characterWork, hugeClassWork, wideRangeWork = 2000, 300, 4_000_000, 300_000
	units := patternWork + script.Times(len(k.source), characterWork)
	if !k.has("i") {
		return units
	}
	inClass := false
	for rest := k.source; rest != ""; rest = rest[1:] {
		switch {
		case len(rest) > 1 && rest[0] == '\\':
			rest = rest[1:]
			if strings.Contains("SWD", rest[:1]) {
				units += hugeClassWork
			}
		case rest[0] == '[' || rest[0] == ']':
			inClass = rest[0] == '['
		case rest[0] == '.' && !inClass:
			units += hugeClassWork
		case inClass && len(rest) > 1 && rest[0] == '-' && (rest[1] >= utf8.RuneSelf || strings.HasPrefix(rest, `-\u`)):
			units += wideRangeWork
		}
	}
	return units
}
