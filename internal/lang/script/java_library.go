package script

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Java has these methods besides those of BeanShell, or in their place. Stored processes rely on BeanShell's staying as they are.

var javaStringMethods = map[string]builtin{
	"compareTo/1":  compareTexts,
	"replaceAll/2": replaceAll,
}

var javaStatics = map[string]builtin{
	"java.lang.Integer.new/1": parseInteger("int"), "java.lang.Integer.valueOf/1": parseInteger("int"),
	"java.lang.Integer.parseInt/1": parseInteger("int"), "java.lang.Long.new/1": parseInteger("long"),
	"java.lang.Long.valueOf/1": parseInteger("long"), "java.lang.Long.parseLong/1": parseInteger("long"),
	"java.lang.Math.max/2": orNaN(1), "java.lang.Math.min/2": orNaN(-1),
}

// unsupported fails for what Java could do and scripts cannot. Java must not catch that and go on as if it had thrown.
// BeanShell gets an exception of the class.
func (r *Run) unsupported(class, format string, args ...any) {
	if r.isJava {
		Fail(fmt.Errorf(format, args...))
	}
	throw(class, format, args...)
}

func parseInteger(class string) builtin {
	return func(c call) Value {
		if c.args[0].numeric() {
			return cast(class, c.args[0])
		}
		n, err := strconv.ParseInt(c.args[0].text, 10, 64)
		if err != nil || class == "int" && !fitsInt(Int(n)) {
			throw("NumberFormatException", `For input string: "%.200s"`, c.args[0].text)
		}
		return Int(n)
	}
}

func orNaN(side int) builtin {
	return func(c call) Value {
		if c.args[0].isNaN() || c.args[1].isNaN() {
			return Decimal(math.NaN())
		}
		return extreme(side, c.args[0], c.args[1])
	}
}

// compareTexts returns the difference of the first characters that differ, or else of the lengths.
func compareTexts(c call) Value {
	a, b := units(c.this.text), units(c.text(0))
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return count(int(a[i]) - int(b[i]))
		}
	}
	return count(len(a) - len(b))
}

// replacementPart is the number of a group, an escaped character, or plain text.
var replacementPart = regexp.MustCompile(`(?s)\$(\d)|\\(.)|[^$\\]+|.`)

func replaceAll(c call) Value {
	pattern, text := c.pattern(c.text(0)), c.this.text
	if pattern.MatchString("") { // Unlike Java, Go finds no empty match right after another match.
		c.unsupported("IllegalArgumentException", "replaceAll cannot take a pattern that matches the empty string")
	}
	c.WorkAtOnce(Times(len(c.text(1)), methodWork))
	var template strings.Builder
	groups := 0
	for _, part := range replacementPart.FindAllStringSubmatch(c.text(1), -1) {
		switch number, _ := strconv.Atoi(part[1]); {
		case part[0] == "$" || part[0] == `\` || number > pattern.NumSubexp():
			c.unsupported("IllegalArgumentException", "replaceAll cannot take the replacement %.60q", c.text(1))
		case part[1] != "":
			template.WriteString("${" + part[1] + "}")
			groups++
		default:
			template.WriteString(strings.ReplaceAll(strings.TrimPrefix(part[0], `\`), "$", "$$"))
		}
	}
	pattern.ReplaceAllStringFunc(text, func(match string) string { // This pass only pays for the next.
		c.Work(methodWork)
		c.Allocate(int64(template.Len()) + Times(groups, int64(len(match))))
		return ""
	})
	return c.newString(pattern.ReplaceAllString(text, template.String()))
}

// key returns the text under which a map has the first argument.
func (c call) key() string {
	if c.isJava && c.args[0].kind != KindString && !c.args[0].IsNull() {
		c.unsupported("ClassCastException", "the keys of a map must be strings, and %.60s is none", describe(c.args[0]))
	}
	return c.TextOf(c.args[0])
}
