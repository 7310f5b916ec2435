package scenario

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	threePens = "partners: {stock.check: [{reply: {item: pen, count: 3}}]}\n"
	soldOut   = "partners: {stock.check: [{fault: soldOut, data: {item: pen, count: 0}}]}\n"
	buyPen    = "steps:\n- {post: buy, as: a, body: {item: pen, price: 1}}\n"
)

// complaints returns the error, the failures and the hazards of a scenario, or nothing if it passes.
func complaints(t *testing.T, text string) string {
	t.Helper()
	s, err := Load(write(t, text))
	if err != nil {
		return err.Error()
	}
	result, err := s.Play(t.Context(), inMemory(Options{Hazards: true}))
	if err != nil {
		return err.Error()
	}
	for _, h := range result.Hazards {
		result.Failures = append(result.Failures, h.Message)
	}
	return strings.Join(result.Failures, "\n")
}

func TestAlternativesAndInvariants(t *testing.T) {
	const silent = "partners: {stock.check: [{silent: true}]}\n"
	for name, c := range map[string]struct{ text, want string }{
		"the second alternative of a post": {soldOut + "steps: [{post: buy, body: {item: pen, price: 1}, expect: {oneOf: [{reply: {}}, {fault: soldOut}]}}]", ""},
		"every miss is shown": {threePens + buyPen + "- expect: {request: a, oneOf: [{reply: {count: 4}}, {open: true, tasks: 1}]}",
			"no alternative holds: (1) line 4: buy (a): reply.count is 3, expected 4; (2) line 4: buy (a): expected the request to be open; got reply {item: pen, count: 3}, and the number of open tasks is 0, expected 1"},
		"several requests":                              {threePens + buyPen + "- {post: buy, as: b, body: {item: pen, price: 1}}\n- expect: {oneOf: [{requests: {a: {reply: {}}, b: {reply: {}}}, calls: {stock.check: {atLeast: 2}}}]}", ""},
		"a step that may be refused":                    {threePens + buyPen + "- {cancel: 1, expect: {oneOf: [{refused: ended}, {status: done}]}}", ""},
		"a missed alternative covers no fault":          {soldOut + buyPen + "- expect: {oneOf: [{request: a, fault: soldOut, tasks: 1}, {tasks: 0}]}", "no alternative that held expects that"},
		"a held alternative leaves an instance running": {silent + buyPen + "- expect: {oneOf: [{tasks: 1}, {instances: [{state: running}]}]}", ""},
		"a missed alternative does not":                 {silent + buyPen + "- expect: {oneOf: [{tasks: 1, instances: [{state: running}]}, {incidents: 0}]}", "is left running"},
		"a wrong name in a spare alternative":           {threePens + buyPen + "- expect: {oneOf: [{tasks: 0}, {calls: {stock.chek: 0}}]}", "these do: stock.check"},
		"no alternatives":                               {threePens + buyPen + "- expect: {oneOf: []}", "needs alternatives"},
		"empty bounds":                                  {threePens + buyPen + "- expect: {tasks: {atLeast: 2, atMost: 1}}", "no number is"},
		"too many calls": {threePens + buyPen + "- {post: buy, body: {item: ink, price: 1}}\ninvariants: [{description: once, calls: {stock.check: {atMost: 1}}}]",
			`the invariant "once" is broken during the step on line 4 (post buy {item: ink, price: 1}): the number of calls of stock.check is 2, expected at most 1`},
		"a misspelt mock":              {threePens + buyPen + "invariants: [{calls: {stok.check: {atMost: 1}}}]", "these do: stock.check"},
		"a misspelt variable":          {threePens + buyPen + "invariants: [{never: $anser}]", "anser"},
		"a misspelt process":           {threePens + buyPen + "invariants: [{process: Shp, always: true()}]", "there are: Shop"},
		"no instance":                  {threePens + "steps: [{expect: {tasks: 0}}]\ninvariants: [{always: true()}]", "has checked nothing"},
		"a variable that is set late":  {threePens + buyPen + "invariants: [{always: $answer.count = 3}]", ""},
		"a variable that is never set": {silent + buyPen + "invariants: [{always: $answer.count = 3}]", "has checked nothing"},
		"no boolean":                   {threePens + buyPen + "invariants: [{always: 1 + 1}]", "must be true or false"},
	} {
		if got := complaints(t, c.text); !strings.Contains(got, c.want) || (c.want == "") != (got == "") {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestInvariantsSeeStatesWithinAStep(t *testing.T) {
	counter, _ := filepath.Abs("../../../testdata/mistakes/lost-update/repaired.bpel")
	text := "deploy: ['" + counter + `']
steps:
- {post: open, body: {id: D, reviewers: 2}}
- together: [{post: add, body: {id: D, index: 1}}, {post: add, body: {id: D, index: 2}}]
- {post: close, body: {id: D, reviewers: 2}}
invariants:
- `
	for invariant, want := range map[string]string{
		"always: $count >= 0":           "",
		"never: $request.reviewers < 0": "",
		"never: $request.reviewrs < 0":  "reviewrs",
		"always: count($count + 1) = 1": "cannot be evaluated in instance 1",
		"never: $count = 2":             "with {count: 2}",
	} {
		if got := complaints(t, text+invariant); !strings.Contains(got, want) || (want == "") != (got == "") {
			t.Errorf("%s: got %q, want %q", invariant, got, want)
		}
	}
	// The count is 1 only between the two messages, and only in the orders that commit there.
	s := load(t, write(t, text+"never: $count = 1"))
	broken := 0
	for seed := range uint64(20) {
		result, err := s.Play(t.Context(), inMemory(Options{Seed: seed}))
		if err != nil {
			t.Fatal(err)
		}
		if strings.Contains(strings.Join(result.Failures, ""), "is broken during the step on line 4 (post add {id: D, index: 1} and post add") {
			broken++
		}
	}
	if broken == 0 || broken == 20 {
		t.Errorf("%d of 20 orders break the invariant", broken)
	}
}

func TestInvariantsChangeNoTrace(t *testing.T) {
	samples := t.TempDir()
	if err := os.CopyFS(samples, os.DirFS("../../../samples")); err != nil {
		t.Fatal(err)
	}
	for name, invariant := range map[string]string{
		"review": "always: $activeReviews >= 0", "upgrade": "always: true()", "expense-claim": "never: '#{amount < 0}'", "loan-application": "{instances: {atMost: 99}, always: 1 + 1 == 2}",
	} {
		file := filepath.Join(samples, name, "scenario.yaml")
		plain := load(t, file)
		text, _ := os.ReadFile(file)
		writeFile(t, file, string(text)+"\ninvariants:\n- {tasks: {atMost: 99}, incidents: {atMost: 9}, deadLetters: {atMost: 9}}\n- "+invariant)
		for seed := range uint64(4) {
			options := Options{Seed: seed, Conflicts: Standard}
			want, err := plain.Play(t.Context(), inMemory(options))
			if got := play(t, file, inMemory(options)); err != nil || got.Trace != want.Trace || len(got.Failures) != len(want.Failures) {
				t.Errorf("%s, seed %d: %v %v\n%s", name, seed, err, got.Failures, got.Trace)
			}
		}
		if misspelt := map[string]string{"expense-claim": "'#{amont < 0}'", "loan-application": "'({}).amont < 0'"}[name]; misspelt != "" {
			writeFile(t, file, string(text)+"\ninvariants: [{never: "+misspelt+"}]")
			if _, err := load(t, file).Play(t.Context(), inMemory(Options{})); err == nil || !strings.Contains(err.Error(), `nothing is named "amont"`) {
				t.Errorf("a misspelt name in %s gives %v", name, err)
			}
		}
	}
}

func TestMistakesInInvariantsAreReported(t *testing.T) {
	for _, c := range []struct{ sample, expression, want string }{
		{"review", "$request/r:accepted = 'true'", "$request/r:accepted can match nothing"},
		{"review", "$request/document = ''", "give it a prefix"},
		{"loan-application", "null.length > 0", "cannot be evaluated in instance 1"},
	} {
		folder := t.TempDir()
		if err := os.CopyFS(folder, os.DirFS("../../../samples/"+c.sample)); err != nil {
			t.Fatal(err)
		}
		file := filepath.Join(folder, "scenario.yaml")
		text, _ := os.ReadFile(file)
		writeFile(t, file, string(text)+"\ninvariants:\n- never: "+c.expression)
		report := Run(t.Context(), file, "", Options{})
		if got := report.Error + strings.Join(report.Failures, "\n"); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.expression, got, c.want)
		}
	}
}

func TestOnlyTheEnginesOwnOrderMustGiveAnInvariantAResult(t *testing.T) {
	s := load(t, write(t, "partners: {stock.check: [{silent: true}]}\n"+buyPen+"invariants: [{always: $answer.count = 3}]"))
	if result, err := s.Play(t.Context(), inMemory(Options{Seed: 1})); err != nil || len(result.Failures) > 0 {
		t.Errorf("got %v, %v", result, err)
	}
}

func TestOnlyAnAlternativeThatHoldsExpectsAConflict(t *testing.T) {
	for holds, want := range map[bool]int{true: 0, false: 1} {
		p := &player{hazards: []Hazard{{Conflict, "p.bpel:1: conflictingReceive in receive"}}}
		checkOneOf(p, place{}, []alternative[bool]{{want: true}, {want: holds, expected: []string{"conflictingReceive"}}}, func(holds bool) {
			if !holds {
				p.fail(place{}, "missed")
			}
		})
		if got := p.unexcusedHazards(); len(got) != want {
			t.Errorf("holds is %v, and the hazards are %v", holds, got)
		}
	}
}
