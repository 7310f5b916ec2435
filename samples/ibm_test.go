package samples_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/bpeltest"
	"github.com/bpelrun/bpelrun/internal/tool/explore"
	"github.com/bpelrun/bpelrun/internal/tool/scenario"
	"github.com/bpelrun/bpelrun/samples"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func embeddedIBMReview(t *testing.T) fs.FS {
	t.Helper()
	files, err := fs.Sub(samples.Files, "review-ibm")
	must(t, err)
	return files
}

func TestExploreFindsOnlyThePlantedRaceOfIBMReview(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, embeddedIBMReview(t)))
	findings := func() []explore.Finding {
		s, err := scenario.Load(filepath.Join(dir, "scenario.yaml"))
		must(t, err)
		found, err := explore.Explore(t.Context(), s, explore.Options{Orders: 60})
		must(t, err)
		return found
	}
	if found := findings(); len(found) > 0 {
		t.Errorf("the sample has the findings %v", found)
	}
	process := filepath.Join(dir, "ReviewCycle", "Review.bpel")
	text, err := os.ReadFile(process)
	must(t, err)
	must(t, os.WriteFile(process, bytes.Replace(text, []byte("return remaining."), []byte("return activeReviews."), 1), 0o600))
	if found := fmt.Sprint(findings()); !strings.Contains(found, "dead letters") {
		t.Errorf("testing the shared counter gives the findings %s", found)
	}
}

func TestIBMReviewWithAnyNumberOfReviewers(t *testing.T) {
	for _, count := range []int{0, 1, 200} {
		e := bpeltest.New(t, embeddedIBMReview(t), bpelrun.Options{})
		reviewers := make([]string, count)
		for i := range reviewers {
			reviewers[i] = fmt.Sprint("reviewer-", i)
		}
		list, err := json.Marshal(reviewers)
		must(t, err)
		e.Post("Review", "review", `{"request":{"documentId":"D","document":"Plan","reviewer":`+string(list)+`}}`)
		for task, err := range e.Tasks(t.Context(), bpelrun.TaskFilter{}) {
			must(t, err)
			must(t, e.CompleteTask(t.Context(), task.ID, task.Owner, bpelrun.JSON(`{"accept":true}`)))
		}
		reply := e.Request("Review", "getResult", `{"documentId":"D"}`).Reply().String()
		if strings.Count(reply, `"accept":true`) != count || strings.Contains(reply, `"accepted":true`) != (count > 0) {
			t.Errorf("with %d reviewers the result is %s", count, reply)
		}
	}
}
