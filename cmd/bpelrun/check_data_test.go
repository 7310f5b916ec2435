package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCheckLeavesOutMissingTargetsThatAreCreated(t *testing.T) {
	config := filepath.Join(t.TempDir(), "bpelrun.yaml")
	if err := os.WriteFile(config, []byte("create-missing-targets: true\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, flags := range [][]string{nil, {"--create-missing-targets"}, {"--config", config}} {
		var out strings.Builder
		cmd := newCheckCommand()
		cmd.SetOut(&out)
		cmd.SetArgs(append(flags, "../../bpel/testdata/rules/data"))
		if err := cmd.Execute(); err != nil {
			t.Fatalf("%v: warnings must not fail the check: %v", flags, err)
		}
		if !strings.Contains(out.String(), "BR010") || strings.Contains(out.String(), "BR013") != (flags == nil) {
			t.Errorf("%v: got %s", flags, &out)
		}
	}
}
