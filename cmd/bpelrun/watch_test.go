package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// watching is a command that goes on until it is ended.
type watching struct {
	t      *testing.T
	cmd    *exec.Cmd
	output sharedLog
	// seen is how much of the output has been awaited.
	seen int
}

func programIn(t *testing.T, folder string, args ...string) *exec.Cmd {
	cmd := program(t, args...)
	executable, err := os.Executable()
	must(t, err)
	cmd.Path, cmd.Dir = executable, folder
	return cmd
}

func startWatching(t *testing.T, cmd *exec.Cmd) *watching {
	w := &watching{t: t, cmd: cmd}
	cmd.Stdout, cmd.Stderr = &w.output, &w.output
	must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // It may have ended.
		_ = cmd.Wait()
	})
	return w
}

// await waits for new output that matches a pattern, and returns the match.
func (w *watching) await(pattern string) string {
	w.t.Helper()
	wanted := regexp.MustCompile("(?s)" + pattern)
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		unseen := w.output.String()[w.seen:]
		if at := wanted.FindStringIndex(unseen); at != nil {
			w.seen += at[1]
			return unseen[at[0]:at[1]]
		}
	}
	w.t.Fatalf("%s never matched; the output is:\n%s", pattern, w.output.String())
	return ""
}

func (w *watching) awaitURL() string {
	url, _, _ := strings.Cut(w.await(`http://[0-9.:]+, with data[^\n]*\n`), ",")
	return url
}

func (w *watching) interrupt() {
	must(w.t, w.cmd.Process.Signal(os.Interrupt))
	must(w.t, w.cmd.Wait())
}

// replaceOnce edits a file as editors do that save by renaming.
func replaceOnce(t *testing.T, file, before, after string) {
	t.Helper()
	content, err := os.ReadFile(file)
	must(t, err)
	if count := strings.Count(string(content), before); count != 1 {
		t.Fatalf("%s has this %d times:\n%s", file, count, before)
	}
	must(t, os.WriteFile(file+".tmp", []byte(strings.Replace(string(content), before, after, 1)), 0o644))
	must(t, os.Rename(file+".tmp", file))
}

func newProject(t *testing.T) (folder, process string) {
	folder = filepath.Join(t.TempDir(), "shop")
	cli(t, "new", folder).want(0)
	return folder, filepath.Join(folder, "process.bpel")
}

func TestRunFollowsEdits(t *testing.T) {
	folder, process := newProject(t)
	replaceOnce(t, process, `"process.wsdl"`, `"../common/types/shop.wsdl"`)
	putAside := filepath.Join(t.TempDir(), "process.wsdl")
	must(t, os.Rename(filepath.Join(folder, "process.wsdl"), putAside))
	w := startWatching(t, programIn(t, folder, "run", "--watch", "-q", "--junit", "report.xml", "."))
	w.await(`FAIL scenario.yaml\nwatching`)

	imported := filepath.Join(folder, "../common/types/shop.wsdl")
	must(t, os.MkdirAll(filepath.Dir(imported), 0o755))
	must(t, os.Rename(putAside, imported))
	w.await(`ok   scenario.yaml\nwatching`)

	for _, other := range []string{"process.bpel~", "#process.bpel#", ".process.bpel.swp", ".#my.scenario.yaml", "run.log"} {
		must(t, os.WriteFile(filepath.Join(folder, other), []byte("<"), 0o644))
	}
	replaceOnce(t, process, "+ 1", "+ 2")
	w.await(`\A[^\n]*\n\nchanged: process.bpel\n.*FAIL scenario.yaml\nwatching`)

	more := filepath.Join(folder, "more", "deep")
	must(t, os.MkdirAll(more, 0o755))
	must(t, os.WriteFile(filepath.Join(more, "scenario.yaml"), []byte("deploy: [../..]\nsteps: [{wait: P1D}]"), 0o644))
	w.await(`1 passed, 1 failed\nwatching`)

	must(t, os.RemoveAll(filepath.Dir(more)))
	must(t, os.Remove(filepath.Join(folder, "scenario.yaml")))
	w.await(`there is no scenario.yaml[^\n]*\nwatching`)
	w.interrupt()
}

func TestAnEditEndsTheRunThatIsUnderWay(t *testing.T) {
	folder, process := newProject(t)
	must(t, os.WriteFile(filepath.Join(folder, "a.scenario.yaml"), []byte("steps: [{wait: P1D}]"), 0o644))
	const alarm = "<onAlarm><repeatEvery>'PT1S'</repeatEvery><scope><empty/></scope></onAlarm>"
	replaceOnce(t, process, "</eventHandlers>", alarm+"</eventHandlers>")
	replaceOnce(t, filepath.Join(folder, "scenario.yaml"), "  - post: close", "  - wait: P100D\n  - post: close")
	w := startWatching(t, programIn(t, folder, "run", "--watch", "."))
	w.await("ok   a.scenario.yaml\n")
	replaceOnce(t, process, alarm, "")
	w.await(`\A\nchanged: process.bpel\n.*2 passed, 0 failed`)
	w.interrupt()
}

func TestWatchRefusesWhatNoEditMends(t *testing.T) {
	folder, _ := newProject(t)
	cli(t, "run", "--watch", "--conflicts", "odd", folder).want(2, "--conflicts cannot be")
	cli(t, "run", "--watch", folder+"-mistyped").want(2, "shop-mistyped")
}

func TestServeFollowsEdits(t *testing.T) {
	folder, process := newProject(t)
	replaceOnce(t, process, "</sequence>", "</broken>")
	w := startWatching(t, programIn(t, folder, "serve", "--watch", "--config", "bpelrun.yaml", "--listen", "127.0.0.1:0", "."))
	w.await(`process.bpel:\d+.*waits for an edit`)
	url := w.awaitURL()

	replaceOnce(t, process, "</broken>", "</sequence>")
	w.await("serving Shop, version 1")

	replaceOnce(t, process, `operation="open"`, `operation="opne"`)
	w.await(`opne.*waits for an edit`)
	cli(t, "post", "--server", url, "Shop", "open", `{"id": "R-1"}`).want(0)

	replaceOnce(t, process, `operation="opne"`, `operation="open"`)
	w.await(`\A\n\nchanged: process.bpel\nno process has a new version`)
	replaceOnce(t, process, "+ 1", "+ 2")
	w.await("serving Shop, version 2")

	settingsFile := filepath.Join(folder, "bpelrun.yaml")
	replaceOnce(t, settingsFile, "listen:", "call-attempts: many\nlisten:")
	w.await("the settings were not reloaded")
	replaceOnce(t, settingsFile, "many", "3")
	w.await("the settings were reloaded")
	w.interrupt()
}
