package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheBinaryAloneWritesASampleRunsItAndExportsItsLog(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	review, log := filepath.Join(dir, "review"), filepath.Join(t.TempDir(), "log.xes")
	cli(t, "samples", dir).want(0, "bpelrun run")
	cli(t, "samples", dir).want(1, "not empty")
	cli(t, "run", review, "-q").want(0, "passed, 0 failed")

	s := startServer(t, t.TempDir(), review)
	s.cli("post", "Review", "review", `{"documentId":"d","document":"text","reviewer":["legal"]}`).want(0)
	s.cli("export", "--key", "d").want(0, "event,time,process", `,Review,1,.*,receive,.*,Closed.Completed.Success,`)
	s.cli("export", "--format", "pdf", "-o", log).want(1, "csv, xes, bpaf")
	s.cli("export", "--format", "xes", "-o", log).want(0)
	text, err := os.ReadFile(log)
	if must(t, err); strings.Count(string(text), "<trace>") != 1 || !strings.HasSuffix(string(text), "</log>\n") {
		t.Errorf("the log is %s", text)
	}
}
