package main

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/bpelrun/bpelrun/internal/tool/scenario"
)

const plantedMistakes = "../../testdata/mistakes/"

func playCommand(command *cobra.Command, args ...string) (string, error) {
	var out strings.Builder
	command.SilenceErrors, command.SilenceUsage = true, true
	command.SetOut(&out)
	command.SetArgs(append([]string{}, args...))
	err := command.Execute()
	return out.String(), err
}

func TestRunPrintsOneScenarioInFull(t *testing.T) {
	out, err := playCommand(newRunCommand(), "../../samples/review/scenario.yaml")
	if err != nil || !strings.Contains(out, "#2 startSingleReview") || !strings.HasSuffix(out, "ok   ../../samples/review/scenario.yaml\n") {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestRunTracesTheMainScenarioOfOneFolder(t *testing.T) {
	const folder = "../../samples/review"
	alone, err := playCommand(newRunCommand(), folder+"/scenario.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{folder, folder + "/"} {
		out, err := playCommand(newRunCommand(), path)
		if err != nil || !strings.Contains(out, alone) || strings.Count(out, "post review") != 1 || !strings.HasSuffix(out, "passed, 0 failed\n") {
			t.Errorf("%s: %v\n%s", path, err, out)
		}
	}
	for _, args := range [][]string{{folder, "--quiet"}, {folder, "../../samples/review-quorum"}} {
		if out, err := playCommand(newRunCommand(), args...); err != nil || strings.Contains(out, "post review") {
			t.Errorf("%q: %v\n%s", args, err, out)
		}
	}
}

func TestRunTracesOnlyTheFailuresAmongMany(t *testing.T) {
	for flag, traces := range map[string]int{"--quiet=false": 1, "--quiet": 0} {
		out, err := playCommand(newRunCommand(), plantedMistakes, flag)
		if !errors.Is(err, errReported) || strings.Count(out, "post open") != traces ||
			!strings.Contains(out, "count is 0, expected 2") || !strings.HasSuffix(out, "5 passed, 1 failed\n") {
			t.Errorf("%s: %v\n%s", flag, err, out)
		}
	}
}

func TestRunWritesJSONAndJUnit(t *testing.T) {
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "scenario.yaml"), []byte("stesp: []"), 0o600); err != nil {
		t.Fatal(err)
	}
	junit := filepath.Join(folder, "report.xml")
	out, err := playCommand(newRunCommand(), folder, plantedMistakes+"no-final-receive", "--json", "--junit", junit)
	var reports []scenario.Report
	if !errors.Is(err, errReported) || json.Unmarshal([]byte(out), &reports) != nil || len(reports) != 3 ||
		!strings.Contains(reports[0].Error, "stesp") || len(reports[1].Failures) != 1 || !reports[2].Passed {
		t.Fatalf("%v\n%s", err, out)
	}
	text, err := os.ReadFile(junit)
	var suite struct {
		Tests    int      `xml:"tests,attr"`
		Failures []string `xml:"testcase>failure"`
		Errors   []string `xml:"testcase>error"`
	}
	if err != nil || xml.Unmarshal(text, &suite) != nil || suite.Tests != 3 || len(suite.Failures) != 1 || len(suite.Errors) != 1 {
		t.Errorf("%v\n%s", err, text)
	}
}

func TestRunRefusesBadUsage(t *testing.T) {
	for _, args := range [][]string{{}, {"absent"}, {t.TempDir()}, {plantedMistakes, "--conflicts", "lax"}, {plantedMistakes, "--upgrade-at", "4.0"}} {
		if _, err := playCommand(newRunCommand(), args...); !errors.As(err, &usageError{}) {
			t.Errorf("%q: %v", args, err)
		}
	}
}
