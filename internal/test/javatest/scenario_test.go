package javatest

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/bpelrun/bpelrun/internal/tool/explore"
	"github.com/bpelrun/bpelrun/internal/tool/scenario"
)

func TestAScenarioBindsAndMocksSnippets(t *testing.T) {
	files := process(ibmHead, `<receive partnerLink="client" operation="drop" variable="order" createInstance="yes"/>`+
		snippet("Init", `n = 1;`)+`<flow>`+snippet("Scripted", `Own.work();`)+snippet("Mocked", `Own.work();`)+`</flow>`)
	files["scenario.yaml"] = &fstest.MapFile{Data: []byte(`
bindings:
  P/Scripted: {script: n += 1}
partners:
  Mocked.execute:
    - {times: 1, fail: connection refused}
    - reply: {variables: {text: mocked}}
steps:
  - post: drop
    body: {id: a}
  - wait: PT1M
  - expect:
      calls: {Mocked.execute: 2}
      instances: [{state: completed, variables: {n: 2, text: mocked}}]
`)}
	dir := t.TempDir()
	must(t, os.CopyFS(dir, files))
	s, err := scenario.Load(filepath.Join(dir, "scenario.yaml"))
	must(t, err)
	result, err := s.Play(t.Context(), scenario.Options{})
	must(t, err)
	if len(result.Failures) > 0 {
		t.Error(result.Failures)
	}
	findings, err := explore.Explore(t.Context(), s, explore.Options{First: 1, Orders: 20})
	must(t, err)
	if len(findings) > 0 {
		t.Error(findings)
	}
}
