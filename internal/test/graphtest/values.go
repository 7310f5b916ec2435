package graphtest

import (
	"math/rand/v2"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// RandomSamples is how many random values a test tries.
const RandomSamples = 8

// oddTexts are strings that are both JSON and JavaScript.
var oddTexts = []string{
	`""`, `" "`, `"\u0000"`, `"\ud800"`, `"\udc00\ud800x"`, `"\ud83d\ude00"`, `"\ufffe\uffff"`, `"\r\n\t"`, `"]]><&'\""`, `"\u2028\u0085\u007f"`,
	`"__proto__"`, `"constructor"`, `"0"`, `"2030-01-01T00:00:00+05:00"`,
}

// JSONLeaves and ScriptLeaves are awkward values, written in JSON and in JavaScript.
var (
	JSONLeaves = append([]string{
		"null", "true", "0", "-0", "-0.0", "1.0", "1e308", "5e-324", "9223372036854775807", "-9223372036854775809", "[]", "{}",
		"\"\xff\xfe\"", "\"\uffff\"",
	}, oddTexts...)
	ScriptLeaves = append([]string{
		"undefined", "NaN", "-Infinity", "-0", "2 ** 63", "10n ** 30n", "Symbol('s')", "() => 1", "/a/", "new Map([[1, 2]])", "[, 1]",
		"new Date(0)", "new Date(NaN)", "new Date(8.64e15)", "new Date(-8.64e15)", "new Date(2030, 6, 1)", "new Error('e')", "new String('s')",
		"'😀'.slice(1)", "'é'.repeat(1e4)", "java.util.Calendar.getInstance()",
	}, oddTexts...)
)

// RandomValue writes a value of some leaves. One in four is as deep as a variable may be.
func RandomValue(random *rand.Rand, leaves []string) string {
	pick := func(all []string) string { return all[random.IntN(len(all))] }
	var value func(depth int) string
	value = func(depth int) string {
		if depth == 0 {
			return pick(leaves)
		}
		if random.IntN(2) == 0 {
			return "[" + value(depth-1) + "," + value(random.IntN(depth)) + "]"
		}
		return "{" + pick(oddTexts) + ":" + value(depth-1) + "," + pick(oddTexts) + ":" + value(random.IntN(depth)) + "}"
	}
	if random.IntN(4) == 0 {
		return Nested(script.MaxDepth-2, pick(leaves))
	}
	return value(random.IntN(4))
}

// Nested wraps a value in so many lists.
func Nested(depth int, leaf string) string {
	return strings.Repeat("[", depth) + leaf + strings.Repeat("]", depth)
}
