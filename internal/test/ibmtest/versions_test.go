package ibmtest

import (
	"fmt"
	"testing"
	"testing/fstest"
	"time"

	"github.com/bpelrun/bpelrun"
)

func validFrom(day, answer string) workspace {
	return front(`wpc:validFrom="`+day+`T00:00:00"`, setText(answer))
}

func TestTheLatestValidVersionStarts(t *testing.T) {
	e := validFrom("2020-01-01", "first").start(t)
	answers := func(want string) {
		t.Helper()
		contains(t, outcome(e.Request("Front", "order", anOrder)), want)
	}
	for range 2 {
		deployed, err := e.Deploy(t.Context(), fstest.MapFS(validFrom("2030-01-03", "second")))
		must(t, err)
		if got := deployed.Processes[0].Version; got != 2 {
			t.Errorf("the pending version is %d, want 2", got)
		}
	}
	answers("first")
	e.Restart(24 * time.Hour)
	answers("first")
	e.Advance(24 * time.Hour)
	answers("second")

	_, err := e.Deploy(t.Context(), fstest.MapFS(validFrom("2030-01-04", "third")))
	must(t, err)
	must(t, e.Activate(t.Context(), "Front", 1))
	e.Advance(24 * time.Hour)
	answers("first")
	must(t, e.Activate(t.Context(), "Front", 3))
	answers("third")
}

func TestAProcessThatIsNotYetValid(t *testing.T) {
	e := open(t, t.TempDir(), bpelrun.Options{})
	_, err := e.Deploy(t.Context(), fstest.MapFS(validFrom("2999-01-01", "first")))
	must(t, err)
	_, err = e.Call(t.Context(), bpelrun.Message{Process: "Front", Operation: "order", Body: bpelrun.JSON(anOrder)})
	contains(t, fmt.Sprint(err), "starts no instances before 2999-01-01T00:00:00Z")
	contains(t, serve(e, "GET", "/v1/processes", "", ""), `"pending"`, `"2999-01-01T00:00:00Z"`)
}

func TestConflictRules(t *testing.T) {
	for given, want := range map[bpelrun.Conflicts]string{"": `"strict"`, bpelrun.Standard: `"standard"`} {
		folder := t.TempDir()
		e := open(t, folder, bpelrun.Options{Conflicts: given})
		_, err := e.Deploy(t.Context(), fstest.MapFS(front("", "")))
		must(t, err)
		must(t, e.Close())
		contains(t, serve(open(t, folder, bpelrun.Options{}), "GET", "/v1/processes", "", ""), want)
	}
}

func TestARetirementOutlastsAPendingVersion(t *testing.T) {
	e := validFrom("2020-01-01", "first").start(t)
	_, err := e.Deploy(t.Context(), fstest.MapFS(validFrom("2030-01-02", "second")))
	must(t, err)
	must(t, e.Retire(t.Context(), "Front"))
	e.Restart(48 * time.Hour)
	_, err = e.Call(t.Context(), bpelrun.Message{Process: "Front", Operation: "order", Body: bpelrun.JSON(anOrder)})
	contains(t, fmt.Sprint(err), "retired")
}
