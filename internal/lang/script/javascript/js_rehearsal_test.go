package javascript

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/dop251/goja"

	"github.com/bpelrun/bpelrun/internal/lang/script"
)

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

func randomPattern(random *rand.Rand, depth int) string {
	var pattern strings.Builder
	for range 1 + random.IntN(3) {
		repeat := pick(random, "", "", "", "*", "+", "?", "*?", "+?", "{2}", "{1,2}")
		switch kind := random.IntN(10); {
		case kind < 5 || depth == 0:
			pattern.WriteString(pick(random, "a", "b", "ab", "B", ".", `\w`, `\s`, "[^a]", "é") + repeat)
		case kind < 6:
			pattern.WriteString(pick(random, "^", "$", `\b`, `\B`, "|"))
		case kind < 7:
			pattern.WriteString(pick(random, "(?=", "(?!", "(?<=", "(?<!") + randomPattern(random, depth-1) + ")")
		default:
			pattern.WriteString(pick(random, "(", "(?:") + randomPattern(random, depth-1) + pick(random, "", "|a") + ")" + repeat)
		}
	}
	return pattern.String()
}

// A rehearsal that found other matches than goja would pay for other steps than goja takes.
func TestRehearsalFindsWhatGojaFinds(t *testing.T) {
	random, vm := rand.New(rand.NewPCG(1, 2)), goja.New()
	count, _ := goja.AssertFunction(orThrow(vm.RunString(`(source, flags, text) => (text.match(new RegExp(source, flags)) || []).length`)))
	for range 3000 {
		source, flags := pick(random, "", "", `(.)\1`)+randomPattern(random, 2), pick(random, "g", "gi", "gm", "gs", "gu")
		if flags == "gi" { // regexp2 takes long to compile a dot that ignores case.
			source = strings.ReplaceAll(source, ".", "[^b]")
		}
		var text goja.StringBuilder
		for range random.IntN(10) {
			text.WriteUTF8String(pick(random, "a", "a", "b", "b", "B", " ", "\n", "é", "😀"))
		}
		want := orThrow(count(nil, vm.ToValue(source), vm.ToValue(flags), text.String())).ToInteger()
		a := script.NewAccount(nil)
		if got := newRehearsal(&a, regexpKey{source, flags}.parse()).search(text.String(), 0, true).count; got != want {
			t.Errorf("/%s/%s on %q: got %d matches, want %d", source, flags, text.String(), got, want)
		}
	}
}
