package console_test

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/bpelrun/bpelrun"
)

func TestTwoHundredReviewers(t *testing.T) {
	onBothStores(t, func(b *browser) {
		e := b.serve(bpelrun.Options{}, samples+"review")
		crowd := review{ID: "D-1", Document: "Standard"}
		for i := range 200 {
			crowd.Reviewers = append(crowd.Reviewers, fmt.Sprint("r", i+1))
		}
		b.open("/instances/" + b.send(e, "review", bpelrun.Value(crowd)))
		waiting, timeline := in("Waiting"), in("Timeline")
		clickIn := func(part, name string) {
			b.t.Helper()
			const named = "[...document.querySelectorAll(%s)].find((node) => find.name(node) === %s)"
			b.until(named, part+" button", name)
			evaluate[bool](b, "!"+named+".click()", part+" button", name)
		}
		b.sees(waiting, "and 196 more")
		b.sees(waiting+" li:first-child", "ReceiveVerdict")
		b.until("performance.getEntriesByType('resource').some((entry) => entry.responseStatus === 304)")

		// Waiting does not depend on the page of the timeline.
		clickIn(timeline, "Next")
		b.sees(timeline, "(D-1, r12)")
		b.sees(waiting, "(D-1, r1)", "200 times")

		b.click("and 196 more")
		b.sees(waiting, "(D-1, r20)")
		clickIn(waiting, "Next")
		b.click("Post submitReview for #25")
		b.until("find.control('documentId').value === 'D-1' && find.control('reviewer').value === 'r25'")
		b.choose("accept", "true")
		b.click("Post")
		b.sees("dialog .success", "Instance")
		b.press(kb.Escape)
		b.sees(waiting, "199 times")

		// An ended lane keeps its key.
		b.fill("Key or name", " R25")
		b.press(kb.Enter)
		b.sees(".lane[data-state=finished]", "#25", "(D-1, r25)")
		b.choose("Lanes", "live")
		b.sees(timeline, "No lane on this page matches")
		b.click("Show lane 30", "Latest")
		b.sees(in("History"), "finished")
		seesLastPlace := func() {
			b.t.Helper()
			b.sees(in("Private to #30"), `reviewer "r30"`)
			b.sees(waiting, "(D-1, r41)", "Show fewer")
			b.sees(in("History"), "finished")
			b.until("find.control('Key or name').value === ''")
		}
		seesLastPlace()
		b.until("[scrollTo(0, 0)]")
		b.picture("two-hundred")

		b.until("[history.go(-3)]")
		b.sees(".lane[data-state=finished]", "#25")
		b.sees(in("History"), "started")
		b.until("find.control('Key or name').value === 'R25' && find.control('Lanes').value === ''")
		b.until("[history.go(3)]")
		seesLastPlace()
		b.do(chromedp.Reload())
		seesLastPlace()

		b.click("Show fewer")
		b.do(chromedp.EmulateViewport(375, 900))
		b.until("document.documentElement.scrollWidth <= innerWidth")
		b.until("[...document.querySelectorAll('.gap')].every((gap) => gap.scrollWidth <= gap.offsetWidth)")
		b.until("[document.querySelector(%s).scrollIntoView()]", timeline)
		b.picture("two-hundred-narrow")

		// A poll has only the beginning of a long variable.
		b.click("Terminate…", "Terminate", "Show request")
		b.sees("dialog", `"r200"`)
	})
}
