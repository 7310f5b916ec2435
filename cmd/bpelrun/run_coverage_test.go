package main

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRunCoverageFailsBelowTheMinimum(t *testing.T) {
	const sample = reviewPath + "/scenario.yaml" // It reaches 91.176 percent.
	out, err := playCommand(newRunCommand(), sample, "-q", "--coverage-min", "91.17")
	if err != nil || !strings.Contains(out, "review.bpel:162:9: not reached: reply ReplyEmpty\n") ||
		!strings.HasSuffix(out, "coverage: 31 of 34 parts reached (91.1%)\n") {
		t.Errorf("%v\n%s", err, out)
	}
	junit := filepath.Join(t.TempDir(), "report.xml")
	out, err = playCommand(newRunCommand(), sample, "--json", "--coverage-min", "91.18", "--junit", junit)
	var whole struct {
		Scenarios []struct{ Passed bool }
		Coverage  coverageVerdict
	}
	if !errors.Is(err, errReported) || json.Unmarshal([]byte(out), &whole) != nil || len(whole.Scenarios) != 1 ||
		whole.Coverage.Passed || whole.Coverage.Reached != 31 || len(whole.Coverage.Processes[0].Unreached) != 3 {
		t.Errorf("%v\n%s", err, out)
	}
	if text, err := os.ReadFile(junit); err != nil || !strings.Contains(string(text), "asks for 91.18%") {
		t.Errorf("%v\n%s", err, text)
	}
}

func TestRunCoverageDrawsEachProcessOfOneName(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "new")
	if out, err := playCommand(newRunCommand(), "../../samples/upgrade", "--coverage-diagrams", folder); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for name, heading := range map[string]string{"Review.svg": "19 of 26 parts", "Review-2.svg": "19 of 29 parts"} {
		if image, err := os.ReadFile(filepath.Join(folder, name)); err != nil || !strings.Contains(string(image), heading) {
			t.Errorf("%s lacks %q; %v", name, heading, err)
		}
	}
}
