package check_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun/internal/tool/check"
)

const (
	start   = `<start-state name="s"><transition to="n"/></start-state>`
	end     = `<end-state name="e"/>`
	waits   = start + `<state name="n"><transition to="e"/></state>` + end
	decides = start + `<decision name="n"><handler class="x.Choose"/><transition name="yes" to="e"/></decision>` + end
)

func jpdlFile(t *testing.T, nodes string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "processdefinition.xml")
	if err := os.WriteFile(file, []byte(`<process-definition name="P">`+nodes+`</process-definition>`), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

func reportOn(t *testing.T, bound string, paths ...string) *check.Report {
	t.Helper()
	report, err := check.Paths(paths, "", func(name string) bool { return name == bound })
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestVerdicts(t *testing.T) {
	for _, c := range []struct{ nodes, bound, verdict, message string }{
		{waits, "", check.Runnable, "^runnable$"},
		{decides, "", check.NeedsBindings, "^needs bindings: x.Choose$"},
		{decides, "x.Choose", check.Runnable, "^runnable$"},
		{end, "", check.DiagramOnly, "no node to start in"},
		{"<unclosed>", "", check.Invalid, "^invalid: line 1: "},
		{start + `<process-state name="n"><sub-process name="Q"/><transition to="e"/></process-state>` + end, "", check.Runnable, "deployed too: Q$"},
	} {
		report := reportOn(t, c.bound, jpdlFile(t, c.nodes))
		got := report.Verdicts[0]
		if got.Verdict != c.verdict || !regexp.MustCompile(c.message).MatchString(got.Message) {
			t.Errorf("%s: got %+v, want %s", c.nodes, got, c.message)
		}
		if report.HasErrors() != (c.verdict == check.Invalid) {
			t.Errorf("%s has the diagnostics %v", c.nodes, report.Diagnostics)
		}
	}
}

func TestAFileThatIsNamedTwiceIsReportedOnce(t *testing.T) {
	file := jpdlFile(t, start)
	once, twice := reportOn(t, "", file).Findings(), reportOn(t, "", file, file).Findings()
	if len(once) < 2 || len(twice) != len(once) {
		t.Errorf("got %v, want %v", twice, once)
	}
}

func TestTheMigrationSummaryComesLast(t *testing.T) {
	others, summary := reportOn(t, "", "../../../bpel/testdata/rules/no-dialect", jpdlFile(t, start)).SplitSummary()
	if len(others) == 0 || len(summary) < 2 || summary[len(summary)-1].Code != "BR200" {
		t.Errorf("got %v, and the summary %v", others, summary)
	}
}

func TestTheTemplateSaysWhereABindingIsUsed(t *testing.T) {
	var template strings.Builder
	reportOn(t, "", jpdlFile(t, decides)).WriteBindingsTemplate(&template, strings.ToUpper)
	if want := `(?s)\nbindings:\n.*:1: .* "N", ONE OF \["YES"\].*\n  "x.Choose":\n    # script:\n$`; !regexp.MustCompile(want).MatchString(template.String()) {
		t.Errorf("%s does not match:\n%s", want, &template)
	}
}

func TestAPathThatCannotBeReadIsAnError(t *testing.T) {
	if _, err := check.Paths([]string{filepath.Join(t.TempDir(), "absent.bpel")}, "", nil); err == nil {
		t.Error("there is no error")
	}
}
