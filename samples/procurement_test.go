package samples_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun/internal/tool/scenario"
)

// A trace does not name a compensate activity, but it names the invokes to which each leads.
func TestProcurementScenariosReachEveryActivity(t *testing.T) {
	files, err := scenario.Find("procurement")
	if err != nil {
		t.Fatal(err)
	}
	var traces strings.Builder
	for _, file := range files {
		s, err := scenario.Load(file)
		if err != nil {
			t.Fatal(err)
		}
		result, err := s.Play(t.Context(), scenario.Options{})
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprintln(&traces, result.Trace)
	}
	process, err := os.ReadFile("procurement/procurement.bpel")
	if err != nil {
		t.Fatal(err)
	}
	for _, activity := range regexp.MustCompile(`<(?:invoke|receive|reply|assign|throw|empty|run:task) name="(\w+)"`).FindAllSubmatch(process, -1) {
		if !regexp.MustCompile(`\b` + string(activity[1]) + `\b`).MatchString(traces.String()) {
			t.Errorf("no scenario reaches %s", activity[1])
		}
	}
}
