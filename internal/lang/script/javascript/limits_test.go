package javascript

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/dop251/goja"

	"github.com/bpelrun/bpelrun/internal/lang/script"
	"github.com/bpelrun/bpelrun/internal/lang/script/scripttest"
	"github.com/bpelrun/bpelrun/internal/limit/budget"
)

var smallLimits = budget.Limits{Work: 10_000_000, Memory: 64 << 20}

// linesOf returns the lines of a file in testdata, without comments and empty lines.
func linesOf(t *testing.T, name string) (lines []string) {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	return lines
}

func runWith(t *testing.T, meter *budget.Meter, language, source string) (script.Result, error) {
	t.Helper()
	compile := Compile
	if language == "bsh" {
		compile = scripttest.BeanShell
	}
	s, err := compile(source)
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	env := scripttest.NewEnv()
	env.Budget = meter
	return s.Run(env)
}

func TestSlipsAreStopped(t *testing.T) {
	// Each kind has limits of which its scripts pass only the one.
	kinds := map[string]struct {
		limits budget.Limits
		words  string
	}{
		"work":   {budget.Limits{Work: 2_000_000}, "Limits.StepWork"},
		"memory": {budget.Limits{Memory: 4 << 20}, "Limits.StepMemory"},
		"either": {budget.Limits{Work: 2_000_000, Memory: 4 << 20}, "Limits.Step"},
		"fixed":  {budget.Limits{}, script.ErrLimit.Error()},
	}
	for _, line := range linesOf(t, "slips.txt") {
		fields := strings.SplitN(line, " ", 3)
		kind := kinds[fields[1]]
		if _, err := runWith(t, budget.NewMeter(kind.limits, nil), fields[0], fields[2]); err == nil || !strings.Contains(err.Error(), kind.words) {
			t.Errorf("%s: got %v", line, err)
		}
	}
}

func TestMeterKeepsTheMeaningOfJavaScript(t *testing.T) {
	for _, source := range linesOf(t, "meanings.txt") {
		result, err := runWith(t, nil, "js", source)
		got := string(result.Value.JSON())
		if err != nil {
			got = err.Error()
		}
		if want := outcomeWithoutMeter(t, source); got != want {
			t.Errorf("%s\n got %.400s\nwant %.400s", source, got, want)
		}
	}
}

func outcomeWithoutMeter(t *testing.T, source string) string {
	t.Helper()
	r := newRealm(&machine{script.NewRun(scripttest.NewEnv()), goja.New()}, newJavaScript(source, nil))
	v, err := r.vm.RunString(source)
	if thrown, is := errors.AsType[*goja.Exception](err); is {
		for _, frame := range thrown.Stack() {
			if at := frame.Position(); at.Line > 0 {
				return fmt.Sprintf("line %d, column %d: %v", at.Line, at.Column, thrown.Value())
			}
		}
	}
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return string(r.fromJS(v).JSON())
}

func TestLimitNamesTheLoop(t *testing.T) {
	_, err := runWith(t, budget.NewMeter(smallLimits, nil), "js", "n = 1;\n  while (n) n++")
	const want = "line 2, column 3: the step takes more than 10000000 units of work, which is all that Limits.StepWork allows"
	if _, exceeded := errors.AsType[*budget.Exceeded](err); !exceeded || err.Error() != want {
		t.Errorf("got %v", err)
	}
}

func TestOneOperationCannotTakeTheWholeBudget(t *testing.T) {
	if _, err := runWith(t, nil, "js", "new Array(1e7).indexOf(1)"); !errors.Is(err, script.ErrTooMuchAtOnce) {
		t.Errorf("got %v", err)
	}
}

func TestScriptsShareABudget(t *testing.T) {
	const loop = "for (i = 0; i < 1000; i++);"
	for _, language := range []string{"js", "bsh"} {
		meter := budget.NewMeter(budget.Limits{Work: 1_000_000}, nil)
		runs := 0
		for ; runs < 1000; runs++ {
			if _, err := runWith(t, meter, language, loop); err != nil {
				break
			}
		}
		if runs == 0 || runs == 1000 {
			t.Errorf("%s: the budget lasted for %d runs", language, runs)
		}
	}
}

func TestTemplatesSpend(t *testing.T) {
	template, err := script.CompileTemplate("#{name" + strings.Repeat(".replace('', name)", 40) + "}")
	if err != nil {
		t.Fatal(err)
	}
	env := scripttest.NewEnv()
	env.Budget = budget.NewMeter(budget.Limits{Memory: 1 << 20}, nil)
	if _, err := template.Eval(env); err == nil || !strings.Contains(err.Error(), "Limits.StepMemory") {
		t.Errorf("got %v", err)
	}
}

func TestBeanShellPaysOnlyForWhatItAppends(t *testing.T) {
	const source = `{ String a = "", b = "", kept; for (int i = 0; i < 10000; i++) { a += "0123456789"; b += "x"; if (i == 500) kept = b; }
		return a.length() + " " + b.length() + " " + (kept + "y").substring(500) + b.charAt(501); }`
	result, err := runWith(t, budget.NewMeter(budget.Limits{Memory: 1 << 20}, nil), "bsh", source)
	if err != nil || result.Value.Text() != "100000 10000 xyx" {
		t.Errorf("got %v, %v", result.Value, err)
	}
}

func TestAbandonedStepUnwinds(t *testing.T) {
	for source, language := range map[string]string{
		"for (;;) try { for (;;); } catch (Throwable e) {} finally { task.refuse(); }":            "bsh",
		"function* g() { try { yield 1 } finally { task.refuse() } } for (x of g()) for (;;);":    "js",
		"[1].forEach(() => JSON.stringify({toJSON() { try { eval('for (;;);') } catch {} }}))":    "js",
		"Promise.resolve().then(async () => { await 1; /(a+)+$/.test('a'.repeat(50) + 'b') }); 0": "js",
	} {
		func() {
			reports := 0
			defer func() {
				if cause := recover(); cause != (budget.Abandoned{}) || reports != 5 {
					t.Errorf("%s: got the panic %v after %d reports", source, cause, reports)
				}
			}()
			_, _ = runWith(t, budget.NewMeter(budget.Limits{}, func(budget.Usage) bool {
				reports++
				return reports < 5
			}), language, source)
		}()
	}
}

func TestProbes(t *testing.T) {
	vm := goja.New()
	value := func(source string) goja.Value { return orThrow(vm.RunString(source)) }
	sum := value(`"a".repeat(50) + "b".repeat(50)`).(goja.String)
	before := isSum(sum)
	sum.CharAt(0)
	got := fmt.Sprint(before, isSum(sum), isASCII(sum), isASCII(value(`"é"`)), isWide(value(`"é"`)),
		isDense(value("[1, 2]"), 2), isDense(value("new Array(3)"), 3),
		isProxy(value("new Proxy({}, {})").(*goja.Object)), ownProperties(value("({a: 1, b: 2})")), ownProperties(value("[1, , 2]")),
		ownProperties(value("a = []; a[1e9] = 1; a")), ownProperties(value("new String('abc')")))
	if want := "true false true false true true false true 2 2 1 3"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
