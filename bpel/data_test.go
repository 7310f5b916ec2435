package bpel_test

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun/bpel"
	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/test/sharedtest"
)

const dataFixture = "rules/data/data.bpel"

func isAboutData(d bpel.Diagnostic) bool { return strings.HasPrefix(d.Code, "BR01") }

// dataWarnings returns the codes of the warnings on paths and values, by the name of each process that has some.
func dataWarnings(fsys fs.FS, paths []string) map[string]string {
	found := map[string]string{}
	for _, name := range paths {
		_, diagnostics := bpel.Compile(fsys, name)
		var codes []string
		for _, d := range diagnostics {
			if isAboutData(d) {
				codes = append(codes, d.Code)
			}
		}
		if codes != nil {
			found[strings.TrimSuffix(path.Base(name), ".bpel")] = strings.Join(codes, " ")
		}
	}
	return found
}

func TestDataWarningsSayWhatToWrite(t *testing.T) {
	_, diagnostics := bpel.Compile(testdata, dataFixture)
	_, more := bpel.Compile(testdata, "rules/mistaken/mistaken.bpel")
	diagnostics = append(diagnostics, more...)
	for _, want := range []string{
		`the nearest is "label", and that name is in the namespace "urn:u", so write u:label`,
		"has no child u:city; <address> has such a child",
		"has no attribute u:id; that is a child element",
		`$in.body/state can match nothing, as <order> has no child state; that name is in the namespace "urn:d", so write d:state`,
		`has no child d:staet; did you mean "state"?`,
		"so write note without a prefix",
		"write ($in.body/d:approved = 'true' or $in.body/d:approved = '1')",
		"or count($in.body/d:urgent) > 0 to ask whether it is there",
		"reading $pair.right will raise uninitializedVariable",
		"first copy a <literal> to $empty",
		"put it in quotes",
	} {
		if !slices.ContainsFunc(diagnostics, func(d bpel.Diagnostic) bool { return strings.Contains(d.Message, want) }) {
			t.Errorf("no warning says %s", want)
		}
	}
}

func TestADialectMayQualifyWhatItsSchemaDoesNot(t *testing.T) {
	for name, want := range map[string]bool{dialect.Standard: true, "ode": false} {
		_, diagnostics, _ := bpel.CompileBy(testdata, dataFixture, dialect.Rules{Edition: dialect.CurrentEdition, Dialect: name, ChecksData: true})
		if got := slices.ContainsFunc(diagnostics, func(d bpel.Diagnostic) bool { return strings.Contains(d.Message, "no child d:note") }); got != want {
			t.Errorf("%s: warned is %t", name, got)
		}
	}
}

func TestStoredVersionsAreNotCheckedForData(t *testing.T) {
	process, diagnostics, _ := bpel.CompileBy(testdata, dataFixture, dialect.Rules{Edition: dialect.CurrentEdition})
	if process == nil || slices.ContainsFunc(diagnostics, isAboutData) {
		t.Errorf("got %v", diagnostics)
	}
}

func TestSamplesHaveNoDataWarnings(t *testing.T) {
	samples := os.DirFS("../samples")
	var paths []string
	err := fs.WalkDir(samples, ".", func(name string, _ fs.DirEntry, err error) error {
		if path.Ext(name) == ".bpel" {
			paths = append(paths, name)
		}
		return err
	})
	if err != nil || len(paths) == 0 {
		t.Fatalf("no samples: %v", err)
	}
	if found := dataWarnings(samples, paths); len(found) > 0 {
		t.Errorf("got %v", found)
	}
}

func TestSuiteHasOnlyTheDataWarningsThatItIntends(t *testing.T) {
	fsys, valid, _ := loadSuite(t)
	var paths []string
	for _, c := range valid {
		paths = append(paths, c.Process)
	}
	want := map[string]string{
		"Assign-Copy-IgnoreMissingFromData":           "BR010",
		"Assign-SelectionFailure":                     "BR010",
		"Variables-UninitializedVariableFault-Invoke": "BR012 BR012", // The reply after the invoke has no value either.
		"Variables-UninitializedVariableFault-Reply":  "BR012",
	}
	if found := dataWarnings(fsys, paths); !maps.Equal(found, want) {
		t.Errorf("got %v, want %v", found, want)
	}
}

func TestMistakesOfAFirstDraftAreFound(t *testing.T) {
	fsys := os.DirFS(sharedtest.Path(t, "faults/projects"))
	found := dataWarnings(fsys, []string{"check-blind-to-schema/procure.bpel", "boolean-element/p.bpel"})
	if want := map[string]string{"procure": "BR013 BR013 BR013 BR010 BR011", "p": "BR011"}; !maps.Equal(found, want) {
		t.Errorf("got %v, want %v", found, want)
	}
}
