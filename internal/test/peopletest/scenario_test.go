package peopletest

import (
	"testing"

	"github.com/bpelrun/bpelrun/internal/tool/scenario"
)

func TestScenarioStepsSkipAndDismiss(t *testing.T) {
	s, err := scenario.Load("../../web/console/testdata/people/scenario.yaml")
	must(t, err)
	result, err := s.Play(t.Context(), scenario.Options{})
	must(t, err)
	if len(result.Failures) > 0 {
		t.Error(result.Failures)
	}
}
