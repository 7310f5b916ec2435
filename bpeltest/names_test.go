package bpeltest_test

import (
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/bpeltest"
)

// complaintOf explores one order, and returns what that has logged.
func complaintOf(options bpelrun.Options, body func(*bpeltest.Engine)) (complaint string) {
	t := &exampleT{}
	defer func() {
		if cause := recover(); cause != nil && cause != (fatal{}) {
			panic(cause)
		}
		complaint = t.String()
	}()
	bpeltest.Explore(t, impatient, options, 1, body)
	return ""
}

func TestMistakesFailTheTestAndSayWhatThereIs(t *testing.T) {
	for _, c := range []struct {
		want    string
		options bpelrun.Options
		body    func(*bpeltest.Engine)
	}{
		{want: "partner.work", body: func(e *bpeltest.Engine) { e.Calls("nosuch", "work") }},
		{want: "partner.work", body: func(e *bpeltest.Engine) { e.Calls("partner", "nosuch") }},
		{want: "partner.work", body: func(e *bpeltest.Engine) { e.Count("invoked partner.wrok") }},
		{want: "invoked", body: func(e *bpeltest.Engine) { e.Count("invokd") }},
		{want: ": P", body: func(e *bpeltest.Engine) { e.Request("Q", "start", `{}`) }},
		{want: "start", body: func(e *bpeltest.Engine) { e.Post("P", "nosuch", `{}`) }},
		{want: "it declares: refused", body: func(e *bpeltest.Engine) {
			e.Request("P", "start", `{"id":"a"}`)
			e.Calls("partner", "work")[0].Fault("refsued", `{}`)
		}},
		{want: "inside Together", body: func(e *bpeltest.Engine) { e.Together(func() { e.Restart(0) }) }},
		{want: `the partner "partnr"`, options: bpelrun.Options{Calls: map[string]bpelrun.Calls{"partnr": {}}}, body: func(*bpeltest.Engine) {}},
		{want: `the process "p"`, options: bpelrun.Options{Processes: map[string]bpelrun.ProcessSettings{"p": {}}}, body: func(*bpeltest.Engine) {}},
	} {
		if got := complaintOf(c.options, c.body); !strings.Contains(got, c.want) {
			t.Errorf("got %q, want %q in it", got, c.want)
		}
	}
	if got := complaintOf(bpelrun.Options{}, func(e *bpeltest.Engine) { e.Count("invoked partner.work"); e.Count("fault any text") }); got != "" {
		t.Errorf("patterns that may match give %q", got)
	}
}

func TestOptionsMayNameThePartnersOfOtherProcesses(t *testing.T) {
	shared := bpelrun.Options{Calls: map[string]bpelrun.Calls{"warehouse": {}}, Processes: map[string]bpelrun.ProcessSettings{"Order": {}}}
	if got := complaintOf(shared, func(*bpeltest.Engine) {}); got != "" {
		t.Errorf("got %q", got)
	}
}

func TestTheSeedVariableRepeatsOneOrder(t *testing.T) {
	t.Setenv("BPELTEST_SEED", "17")
	recorded := &exampleT{}
	bpeltest.Explore(recorded, impatient, bpelrun.Options{}, 50, func(*bpeltest.Engine) { recorded.Errorf("wrong") })
	if got := recorded.String(); !strings.HasPrefix(got, "wrong\nthis happened with seed 17;") {
		t.Errorf("got %q", got)
	}
}

func TestAnAnswerRacesWithADeadline(t *testing.T) {
	replies := map[int]bool{}
	bpeltest.Explore(t, impatient, bpelrun.Options{}, 30, func(e *bpeltest.Engine) {
		e.Request("P", "start", `{"id":"a"}`)
		e.Together(func() {
			e.Advance(week)
			e.Calls("partner", "work")[0].Reply(`{"id":"a","n":1}`)
		})
		replies[e.Count("fault late")] = true
	})
	if len(replies) < 2 {
		t.Errorf("every order ends alike: %v", replies)
	}
}
