package console_test

import (
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/bpelrun/bpelrun"
)

func TestAnOperatorsShift(t *testing.T) {
	b := newBrowser(t, http.StatusUnauthorized, http.StatusNotFound)
	twice := review{"D-1", "Supplier contract", []string{"security-1", "security-2"}}
	e, instance, _ := b.stuckReview(twice, operatorToken, clerkToken)
	_, err := e.DeployPath(t.Context(), "../../tool/explore/testdata/events.xpdl")
	b.must(err)
	b.open("/incidents")
	b.enterAs(operatorToken)

	b.twoIncidentsOfOneInstance()
	b.replayIsInTheAddress(instance)
	b.bulkReassignChecksTheOwner(e)
	b.open("/processes/nightly")
	b.sees(".facts", "Next start")
	b.diagramOpensWhereMostWait(e)
	b.backAfterSignOut()
}

func (b *browser) twoIncidentsOfOneInstance() {
	b.hasRows(2)
	b.click("All on this page", "Skip selected…")
	b.sees("dialog .names", "Check in #1", "Check in #2")
	b.sees("dialog .warning", "Warning for 2 incidents: Set verdict first")
	b.click("Close", "Fault selected…", "Fault 2 incidents")
	b.sees("dialog .success", "1 incident turned into a fault")
	b.sees("dialog .problem", "its instance has ended")
}

func (b *browser) replayIsInTheAddress(instance string) {
	b.open("/instances/" + instance + "?replay=3")
	b.sees(".replay", "3 of")
	b.click("Step", "Step")
	b.until("location.hash.endsWith('?replay=5')")
	b.do(chromedp.Reload())
	b.sees(".replay", "5 of")
	b.click("Replay")
	b.until("!location.hash.includes('replay')")

	// The second click of a double click zooms too.
	evaluate[bool](b, "find.control('Zoom in').dispatchEvent(new MouseEvent('click', {bubbles: true, cancelable: true, detail: 2}))")
	b.sees(".zoom", "125%")
}

func (b *browser) bulkReassignChecksTheOwner(e *bpelrun.Engine) {
	_, err := e.DeployPath(b.t.Context(), samples+"review-tasks")
	b.must(err)
	b.send(e, "review", bpelrun.Value(review{"D-2", "Lease", []string{"legal", "finance"}}))
	b.click("Tasks")
	b.hasRows(2)
	b.click("All on this page", "Reassign selected…")
	for _, c := range []struct{ typed, answer string }{
		{"Dee", `It is not possible for 2 tasks: The server knows "dee", but not "Dee".`},
		{"leads", `"leads" is a group`},
		{"dee ", "2 tasks will be reassigned to dee."},
	} {
		b.fill("New owner", c.typed)
		b.press(kb.Enter)
		b.sees("dialog", c.answer)
	}
}

func (b *browser) diagramOpensWhereMostWait(e *bpelrun.Engine) {
	_, err := e.DeployPath(b.t.Context(), samples+"review")
	b.must(err)
	b.do(chromedp.EmulateViewport(1300, 600))
	instance := b.send(e, "review", bpelrun.Value(review{"D-3", "Lease", []string{"legal", "finance"}}))
	b.open("/instances/" + instance)
	b.sees(in("Waiting"), "2 times")
	b.do(chromedp.Reload()) // The diagram scrolls only once, and the handler instances may not have begun by then.
	b.until(`((count, frame) => count && count.top > frame.top && count.bottom < frame.bottom)(
		document.querySelector(".counts rect")?.getBoundingClientRect(), document.querySelector(".diagram")?.getBoundingClientRect())`)
}

func (b *browser) backAfterSignOut() {
	b.open("/tasks?owner=legal")
	b.click("Instances", "Sign out")
	b.sees("h1", "Sign in")
	b.until("[history.back()]")
	b.until("location.hash.includes('legal')")
	b.enterAs(clerkToken)
	b.until("location.hash === '#/'")
}
