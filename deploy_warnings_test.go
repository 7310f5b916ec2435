package bpelrun_test

import (
	"os"
	"slices"
	"testing"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/bpel"
)

func TestAPedanticDeploymentOnlyWarnsOfPathsAndValues(t *testing.T) {
	for _, createsTargets := range []bool{false, true} {
		e := open(t, t.TempDir(), bpelrun.Options{Pedantic: true, CreateMissingTargets: createsTargets})
		deployment, err := e.Deploy(t.Context(), os.DirFS("bpel/testdata/rules/data"))
		must(t, err)
		warns := func(code string) bool {
			return slices.ContainsFunc(deployment.Warnings, func(d bpel.Diagnostic) bool { return d.Code == code })
		}
		equal(t, "a warning of a step", warns("BR010"), true)
		equal(t, "a warning of a missing target", warns("BR013"), !createsTargets)
	}
}
