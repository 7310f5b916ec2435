package samples_test

import (
	"io/fs"
	"path/filepath"
	"slices"
	"testing"

	"github.com/bpelrun/bpelrun/internal/tool/coverage"
	"github.com/bpelrun/bpelrun/internal/tool/scenario"
	"github.com/bpelrun/bpelrun/samples"
)

// unreachedOnPurpose is what README.md explains.
var unreachedOnPurpose = map[string][]string{
	"conflicts/receive-then-receive.bpel": {"reply Answer"},
	"conflicts/handler-then-receive.bpel": {"onEvent signal", "scope Signal", "empty", "reply Answer"},
	"conflicts/receive-then-handler.bpel": {"onEvent signal", "scope Signal", "empty", "wait ADay", "reply Answer"},
	"conflicts/shared-exchange.bpel":      {"reply AnswerQuestion"},
}

func TestScenariosReachEveryPart(t *testing.T) {
	files, err := scenario.Find(".")
	if err != nil {
		t.Fatal(err)
	}
	var tally coverage.Tally
	for _, file := range files {
		play(t, file, scenario.Options{Coverage: &tally})
	}
	deployed := map[string]bool{}
	for _, process := range tally.Report().Processes {
		file := filepath.ToSlash(process.File)
		deployed[file] = true
		var unreached []string
		for _, part := range process.Unreached {
			unreached = append(unreached, part.Label)
		}
		if want := unreachedOnPurpose[file]; !slices.Equal(unreached, want) {
			t.Errorf("%s: no scenario reaches %q, want %q", file, unreached, want)
		}
	}
	err = fs.WalkDir(samples.Files, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		isProcess := slices.Contains([]string{".bpel", ".xpdl"}, filepath.Ext(file)) || entry.Name() == "processdefinition.xml"
		if isProcess && !deployed[file] {
			t.Errorf("no scenario deploys %s", file)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
