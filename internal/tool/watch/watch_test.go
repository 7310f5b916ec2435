package watch

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), 0o644))
}

// watchScenarios returns a function that waits for a change of a file.
func watchScenarios(t *testing.T, path string) (await func(file string)) {
	changes, err := Start(t.Context(), func(in *Inputs) { in.AddScenarios(path, "") })
	must(t, err)
	return func(file string) {
		t.Helper()
		for {
			select {
			case change := <-changes:
				must(t, change.Err)
				if change.Has(file) {
					return
				}
			case <-time.After(30 * time.Second):
				t.Fatalf("no change of %s was reported", file)
			}
		}
	}
}

func TestAllThatAScenarioNamesIsFollowed(t *testing.T) {
	t.Chdir(t.TempDir())
	var archive bytes.Buffer
	must(t, zip.NewWriter(&archive).Close())
	write(t, "out/v1.zip", archive.String())
	write(t, "out/settings.yaml", "bindings: {Pay: {file: pay.js}}")
	write(t, "in/scenario.yaml", "deploy: [../out/v1.zip]\nsettings: ../out/settings.yaml\nsteps: [{deploy: ../v2}, {move: P, plan: plan.yaml}]")
	await := watchScenarios(t, "in")
	for _, file := range []string{"out/v1.zip", "out/pay.js", "out/settings.yaml", "in/plan.yaml", "v2/deep/p.bpel"} {
		write(t, file, "new")
		await(file)
	}
}

func TestAFolderIsFollowedAfterItIsReplaced(t *testing.T) {
	t.Chdir(t.TempDir())
	const process = "project/sub/p.bpel"
	write(t, process, "first")
	await := watchScenarios(t, "project")
	for _, takeAway := range []func() error{
		func() error { return os.RemoveAll("project") },
		func() error { return os.Rename("project", "old") },
	} {
		must(t, takeAway())
		write(t, process, "second")
		await(process)
		write(t, process, "third")
		await(process)
	}
}

func TestLinksAreFollowed(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "elsewhere/p.bpel", "first")
	must(t, os.Mkdir("real", 0o755))
	must(t, os.Symlink("../elsewhere/p.bpel", "real/p.bpel"))
	must(t, os.Symlink("real", "project"))
	await := watchScenarios(t, "project")
	write(t, "elsewhere/p.bpel", "second")
	await("project/p.bpel")
	write(t, "real/q.bpel", "new")
	await("project/q.bpel")
}
