package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/bpelrun/bpelrun/internal/test/proctest"
)

func TestCheckEndsWithTheMigrationSummary(t *testing.T) {
	t.Parallel()
	const project = "../../bpel/testdata/rules/no-dialect"
	cli(t, "check", project, brokenProcess(t)).want(1, `(?s)SA00010.*\nMigration summary\n.*loan.bpel:8:24: error BR201: <wpc:script> .*<run:go>.*BR200: process "loan".*loan.bpel: invalid`)
	cli(t, "check", "--json", project).want(1, `(?s)"BR200".*"verdict": "invalid"`)
}

func TestAForcedDialectReachesEveryCommand(t *testing.T) {
	t.Parallel()
	folder := writeProcess(t, proctest.Start, `<assign><copy><from variable="in"><query>/t:n</query></from><to variable="count"/></copy></assign>`, proctest.Reply("start"))
	cli(t, "check", folder).want(0, "BR010: /t:n can match nothing")
	cli(t, "check", folder, "--dialect", "ode").want(0, `process "P" \(dialect ode\): runnable: it runs as it is`)
	cli(t, "check", folder, "--dialect", "odd").want(2, "standard")
	cli(t, "graph", folder, "--dialect", "draft").want(1, "this one has another")

	const steps = "steps:\n  - {post: start, body: {id: a, n: 7}, expect: {reply: {n: 7}}}\n"
	must(t, os.WriteFile(filepath.Join(folder, "scenario.yaml"), []byte("dialect: ode\n"+steps), 0o600))
	cli(t, "run", folder).want(0)
	cli(t, "run", folder, "--dialect", "standard").want(1, "selectionFailure")

	data := t.TempDir()
	s := startServer(t, data)
	s.cli("deploy", folder, "--dialect", "ode").want(0, "version 1")
	s.stop()
	s = startServer(t, data)
	s.cli("processes").want(0, "bpel/ode")
	s.cli("post", "P", "start", `{"id":"a","n":7}`).want(0, `"n": 7`)
}
