package samples_test

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun/bpel"
	"github.com/bpelrun/bpelrun/internal/tool/scenario"
)

func play(t *testing.T, file string, o scenario.Options) {
	t.Helper()
	s, err := scenario.Load(file)
	if err != nil {
		t.Fatal(err)
	}
	o.Hazards = true
	result, err := s.Play(context.Background(), o)
	if err != nil {
		t.Fatal(err)
	}
	if len(result.Failures) > 0 || len(result.Hazards) > 0 {
		t.Errorf("%s\nhazards: %v\n%s", strings.Join(result.Failures, "\n"), result.Hazards, result.Trace)
	}
}

func TestScenarios(t *testing.T) {
	files, err := scenario.Find(".")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			t.Run("plain", func(t *testing.T) { play(t, file, scenario.Options{}) })
			t.Run("restarting", func(t *testing.T) { play(t, file, scenario.Options{RestartEverywhere: true}) })
			for seed := uint64(1); seed <= 3; seed++ {
				t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { play(t, file, scenario.Options{Seed: seed}) })
			}
		})
	}
}

// The scenarios of the forEach twin hold for the event handlers too.
func TestReviewAgreesWithForEach(t *testing.T) {
	files, err := scenario.Find("review-foreach")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		t.Run(file, func(t *testing.T) {
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			// Playing in a copy also shows that the folder needs nothing outside itself.
			dir := t.TempDir()
			if err := os.CopyFS(dir, os.DirFS("review")); err != nil {
				t.Fatal(err)
			}
			twin := filepath.Join(dir, "twin.scenario.yaml")
			if err := os.WriteFile(twin, text, 0o600); err != nil {
				t.Fatal(err)
			}
			play(t, twin, scenario.Options{})
		})
	}
}

func TestOnlyConflictsHaveFindings(t *testing.T) {
	root := os.DirFS(".")
	files, err := fs.Glob(root, "*/*.bpel")
	if err != nil || len(files) == 0 {
		t.Fatalf("no process found: %v", err)
	}
	versions, err := fs.Glob(root, "*/*/*.bpel")
	if err != nil || len(versions) == 0 {
		t.Fatalf("no folder of a version found: %v", err)
	}
	for _, file := range append(files, versions...) {
		_, findings := bpel.Compile(root, file)
		for _, finding := range findings {
			if path.Dir(file) != "conflicts" || finding.Fatal {
				t.Error(finding)
			}
		}
	}
}
