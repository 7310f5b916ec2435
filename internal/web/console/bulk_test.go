package console_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"golang.org/x/sync/errgroup"

	"github.com/bpelrun/bpelrun"
)

// beginMany starts instances side by side, so that they share commits.
func (b *browser) beginMany(e *bpelrun.Engine, prefix string, count int) {
	b.t.Helper()
	var group errgroup.Group
	group.SetLimit(100)
	for i := range count {
		group.Go(func() error {
			_, err := e.Send(b.t.Context(), orderMessage("begin", fmt.Sprint(prefix, i)))
			return err
		})
	}
	b.must(group.Wait())
}

func (b *browser) selectAll() {
	b.t.Helper()
	b.click("All that match")
	b.until(`!find.control("All that match").ariaBusy && /^[1-9].* selected/.test(find.text(".chosen"))`)
}

func TestMoveThousandsOfInstances(t *testing.T) {
	b := newBrowser(t)
	e := b.serve(bpelrun.Options{})
	b.deploy(e, pause)
	b.beginMany(e, "a", 2497)
	b.deploy(e, rest)
	b.beginMany(e, "b", 3)
	b.deploy(e, longPause)

	b.open("/instances")
	b.sees(".total", "2,500 instances")
	b.selectAll()
	b.click("Move selected…")
	b.sees("dialog .problem", "2,497 instances of version 1 cannot be moved yet", "3 instances of version 2 cannot be moved yet")
	b.choose("Answer to timer wait Pause", "keep")
	b.click("Preview")
	b.sees("dialog .success", "2,497 instances can be moved to version 3")
	b.fitsNarrowScreen("bulk-move")

	// An instance that was not in the preview is left alone, although it matches.
	b.must(e.Activate(t.Context(), "P", 1))
	late := b.begin(e, "late")
	b.until("find.recordProgress()")
	b.click("Move 2,497 instances")
	b.sees("dialog .outcome", "2,497 instances moved to version 3", "3 instances of version 2 cannot be moved yet")
	if got := evaluate[string](b, "progressSeen.join()"); got != "0,1000,2000" {
		t.Errorf("the progress was %s", got)
	}
	b.picture("bulk-moved")

	// Closing the dialog stops an action after the part that is under way.
	b.click("Close")
	b.selectAll()
	b.click("Suspend selected…")
	b.until("find.click('Suspend 2,501 instances') && find.click('Close')")
	b.sees("#notice", "Stopped with 1,000 of 2,501 instances handled")

	b.fill("Version", "1")
	b.press(kb.Enter)
	b.until("document.querySelectorAll('tbody tr').length === 1")
	b.sees("table", late)
}

func TestBulkActionsKeepToTheFilters(t *testing.T) {
	b := newBrowser(t)
	e := b.serve(bpelrun.Options{})
	b.deploy(e, pause)
	b.beginMany(e, "a", 3)
	other := b.begin(e, "b")
	apply := func(verb, instances, done string) {
		t.Helper()
		b.selectAll()
		b.click(verb+" selected…", verb+" "+instances)
		b.sees("dialog .success", instances+" "+done)
		b.click("Close")
	}

	b.open("/instances")
	b.fill("Waits at", "Pause")
	b.fill("Search value", " order=a* ")
	b.press(kb.Enter)
	b.until("document.querySelectorAll('tbody tr').length === 3")
	b.do(chromedp.Reload())
	b.sees("table", "order a2")
	b.fitsNarrowScreen("search")
	b.selectAll()
	b.click("Delete selected…")
	b.sees("dialog", "Search value order=a*", "Waits at Pause", "No selected instance can be deleted")
	b.click("Close")
	apply("Suspend", "3 instances", "suspended")
	b.sees("table", "suspended")
	apply("Resume", "3 instances", "resumed")
	apply("Cancel", "3 instances", "cancelled")

	b.open("/instances")
	apply("Delete", "3 instances", "deleted")
	b.selectAll()
	b.click("Terminate selected…")
	b.sees("dialog", "P b", "1 instance will be terminated")
	b.fitsNarrowScreen("bulk")
	b.click("Terminate 1 instance")
	b.sees("table", other, "terminated")
}

func TestBulkActionTellsOfFailures(t *testing.T) {
	b := newBrowser(t, http.StatusServiceUnavailable)
	e := b.serve(bpelrun.Options{})
	b.deploy(e, pause)
	b.begin(e, "a")
	b.open("/instances")
	b.selectAll()
	b.click("Suspend selected…")
	b.sees("dialog", "1 instance will be suspended")
	b.until("find.loseNextPost()")
	b.click("Suspend 1 instance")
	b.sees("dialog .outcome", "does not answer", "Stopped with 0 of 1 instance handled")
	b.click("Count again")
	b.sees("dialog", "1 instance will be suspended")
	b.must(e.Close())
	b.click("Suspend 1 instance")
	b.sees("dialog .problem", "It failed for 1 instance", "the store is closed")
}
