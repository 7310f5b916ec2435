package coverage_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun/internal/tool/coverage"
	"github.com/bpelrun/bpelrun/internal/tool/scenario"
)

func cover(t *testing.T, files ...string) coverage.Report {
	t.Helper()
	var tally coverage.Tally
	for _, file := range files {
		report := scenario.Run(t.Context(), file, "", scenario.Options{Coverage: &tally})
		if report.Error != "" || report.Passed == strings.Contains(file, "failing") {
			t.Fatalf("%+v", report)
		}
	}
	return tally.Report()
}

func unreached(p coverage.ProcessReport) (lines []string) {
	for _, part := range p.Unreached {
		lines = append(lines, fmt.Sprint(part.Line, " ", part.Label))
	}
	return lines
}

func TestUnreachedParts(t *testing.T) {
	for _, test := range []struct {
		name      string
		scenarios []string
		total     int
		want      []string
	}{
		{"a branch is taken, but its activity is on a dead path", []string{"testdata/paths/no.scenario.yaml"}, 26, []string{
			"7 catch stop of process Paths", "7 compensate Undo", "12 compensationHandler of scope Work", "12 empty Undone",
			"16 link go being true", "18 missing else of if Always", "20 scope Target", "20 empty Inside",
			"24 body of while Loop", "26 flow", "27 scope Slow", "28 terminationHandler of scope Slow", "28 empty Ended",
			"29 wait Long", "31 sequence", "31 wait", "31 throw",
		}},
		{"a failing scenario counts", []string{"testdata/elsewhere/failing.scenario.yaml"}, 26, []string{
			"16 link go being false", "18 missing else of if Always",
		}},
		{"folders add up", []string{"testdata/paths/no.scenario.yaml", "../coverage/testdata/elsewhere/failing.scenario.yaml"}, 26, []string{
			"18 missing else of if Always",
		}},
		{"the scope that a dialect adds is no part", []string{"testdata/old/scenario.yaml"}, 11, []string{
			"5 onAlarm of process Old", "5 terminate", "10 branch of switch Choice for false()", "10 empty First",
			"12 otherwise of switch Choice", "12 empty Third",
		}},
		{"jPDL", []string{"testdata/graph/scenario.yaml"}, 12, []string{
			"6 task never", "8 timer later of task-node work", "9 transition done from work to end", "11 exception-handler of task-node work",
		}},
		{"XPDL", []string{
			"../../../samples/loan-application/scenario.yaml",
			"../../../samples/loan-application/lapsed.scenario.yaml",
			"../../../samples/loan-application/refused.scenario.yaml",
		}, 35, []string{"99 limit of task Assess risk", "114 end event Declined", "170 transition no from Approved? to Declined"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			report := cover(t, test.scenarios...)
			if len(report.Processes) != 1 {
				t.Fatalf("got %d processes", len(report.Processes))
			}
			for _, part := range report.Processes[0].Unreached {
				if part.File != report.Processes[0].File {
					t.Errorf("%s is said to be in %q", part.Label, part.File)
				}
			}
			if got := unreached(report.Processes[0]); !slices.Equal(got, test.want) || report.Total != test.total {
				t.Errorf("of %d parts, these are unreached: %q", report.Total, got)
			}
		})
	}
}

func TestSubprocessCountsOnceAndInItsOwnFile(t *testing.T) {
	report := cover(t, "testdata/calls/scenario.yaml")
	var got []string
	for _, part := range report.Processes[0].Unreached {
		got = append(got, fmt.Sprint(filepath.Base(part.File), ":", part.Line, " ", part.Label))
	}
	want := []string{
		"audit.sbpel:4 branch of if Rare for false()", "audit.sbpel:4 empty Never",
		"calls.bpel:8 body of while Idle", "calls.bpel:9 scope First",
	}
	if !slices.Equal(got, want) {
		t.Errorf("these are unreached: %q", got)
	}
}

func TestProcessThatNeverStartsIsListed(t *testing.T) {
	if report := cover(t, "testdata/paths/idle.scenario.yaml"); report.Reached != 0 || report.Total != 26 {
		t.Errorf("got %s", report.Count)
	}
}

func TestMovedInstanceCountsForTheVersionThatItIsIn(t *testing.T) {
	report := cover(t, "../../../samples/upgrade/scenario.yaml")
	if len(report.Processes) != 2 {
		t.Fatalf("got %d processes", len(report.Processes))
	}
	before := strings.Join(unreached(report.Processes[0]), "\n")
	after := strings.Join(unreached(report.Processes[1]), "\n")
	if strings.Contains(before, "ReceiveDocument") || !strings.Contains(before, "ReplyResult") {
		t.Errorf("unreached in version 1:\n%s", before)
	}
	if !strings.Contains(after, "ReceiveDocument") || strings.Contains(after, "ReplyResult") || strings.Contains(after, "SingleReview") {
		t.Errorf("unreached in version 2:\n%s", after)
	}
}

func TestDiagramMarksWhatIsUnreached(t *testing.T) {
	for file, marks := range map[string]map[string]int{
		"testdata/elsewhere/failing.scenario.yaml": {"unreached": 1, "never-false": 1, "never-true": 0},
		"testdata/graph/scenario.yaml":             {"unreached": 1, "partly-reached": 1},
	} {
		image := string(cover(t, file).Processes[0].Diagram())
		for class, want := range marks {
			if got := strings.Count(image, `<g class="`+class+`">`); got != want {
				t.Errorf("%s: got %d marks of the class %s, want %d", file, got, class, want)
			}
		}
	}
}

func TestMinimumIsNeverRoundedUpTo(t *testing.T) {
	for text, want := range map[string]bool{"0": true, "66.66": true, "66.66%": true, "66.66666666666666667": false, "66.7": false, "100": false} {
		var minimum coverage.Minimum
		if err := minimum.Set(text); err != nil || minimum.IsMetBy(coverage.Count{Reached: 2, Total: 3}) != want {
			t.Errorf("%s: want %v; %v", text, want, err)
		}
	}
	for _, text := range []string{"", "-1", "100.1", "NaN", "1e2", "1/2", "99,5"} {
		if new(coverage.Minimum).Set(text) == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}
