package console_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/internal/test/proctest"
)

const (
	pause     = `<wait name="Pause"><for>'P1D'</for></wait>`
	longPause = `<wait name="Pause"><for>'P2D'</for></wait>`
	rest      = `<empty name="Prepare"/><wait name="Rest"><for>'P3D'</for></wait>`
	imageTag  = `<img src=x>`
)

// deploy deploys a version of the process P, which does some activities between its messages begin and stop.
func (b *browser) deploy(e *bpelrun.Engine, activities string) {
	b.t.Helper()
	const search = `<run:search name="order">$in/t:id</run:search>`
	_, err := e.Deploy(b.t.Context(), proctest.Files(search+"<sequence>"+proctest.Begin+activities+proctest.Stop+"</sequence>"))
	b.must(err)
}

func orderMessage(operation, order string) bpelrun.Message {
	return bpelrun.Message{Process: "P", Operation: operation, Body: bpelrun.Value(map[string]string{"id": order})}
}

func (b *browser) begin(e *bpelrun.Engine, order string) string {
	b.t.Helper()
	receipt, err := e.Send(b.t.Context(), orderMessage("begin", order))
	b.must(err)
	return receipt.Instance
}

// fitsNarrowScreen checks that neither the page nor its dialog needs sideways scrolling on a phone.
func (b *browser) fitsNarrowScreen(picture string) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(375, 900))
	b.until("[document.documentElement, find.top()].every((box) => box.scrollWidth <= box.clientWidth)")
	b.picture(picture + "-narrow")
	b.do(chromedp.EmulateViewport(1440, 1000))
	b.picture(picture)
}

func TestMoveAnInstanceByAnswers(t *testing.T) {
	b := newBrowser(t)
	e := b.serve(bpelrun.Options{})
	b.deploy(e, pause)
	id := b.begin(e, "a")
	b.open("/instances/" + id)
	b.click("Move…")
	b.sees("dialog", "P has no other version")
	b.click("Close")

	b.deploy(e, rest)
	b.click("Move…")
	b.sees("dialog .problem", "cannot be moved yet", "Open question: removed wait Pause")
	b.offersNot("Move to version 2")
	b.choose("Answer to removed wait Pause", "continue at ACTIVITY")
	b.fill("Value for removed wait Pause", imageTag)
	b.click("Preview")
	b.sees("dialog .problem", "Obstacle", imageTag)
	b.lacks("dialog img")
	b.fill("Value for removed wait Pause", "Rest")

	// What is typed outlives a refresh of the page behind the dialog.
	b.must(e.Suspend(t.Context(), id))
	b.sees(".verdict", "Suspended")
	b.must(e.Resume(t.Context(), id))
	b.press(kb.Enter)
	b.sees("dialog .success", "can be moved from version 1 to 2")
	b.fitsNarrowScreen("move")
	b.click("Move to version 2")
	b.sees(".facts", "P v2")
	b.sees(".diagram [data-state=active] > title", "Rest")
	b.sees(in("History"), "wait Pause in version 1", "move from version 1 to 2")
	b.offersNot("wait Pause")
	b.picture("moved")

	b.click("Terminate…", "Terminate", "Replay")
	b.until("document.activeElement.type === 'range'")
	b.press(kb.Home + kb.ArrowRight + kb.ArrowRight)
	b.sees(".replay", "2 of", "in version 1")
	b.lacks(".diagram :is(.passed, .pointed, [data-state])")
	b.press(kb.End)
	b.sees(".diagram .passed > title", "Rest")
}

func TestMoveAnInstanceByPairs(t *testing.T) {
	b := newBrowser(t)
	e := b.serve(bpelrun.Options{})
	b.deploy(e, pause)
	id := b.begin(e, "a")
	b.deploy(e, `<wait name="Rest"><for>'P2D'</for></wait>`)
	b.deploy(e, pause+"<empty/>")
	b.open("/instances/" + id)
	b.click("Move…")
	b.until("find.control('Move to version 3')")
	b.choose("To version", "2 (superseded)")
	b.offersNot("Move to version 3")
	for range 2 {
		b.click("Add a pair of activities")
		b.fill("Old activity", "wait Pause")
		b.fill("New activity", "wait Rest")
	}
	b.click("Preview")
	b.sees("dialog .problem", `"wait Pause" more than once`)
	b.click("Remove", "Preview")
	b.choose("Answer to timer wait Pause", "recompute")
	b.click("Override a default")
	b.fill("Subject", "timer wait Nap")
	b.fill("Choice", "keep")
	b.click("Preview")
	b.sees("dialog .warning", `"timer wait Nap" is not needed`)
	b.fitsNarrowScreen("pairs")
	b.click("Move to version 2")
	b.sees(in("Waiting"), "wait Rest", "in 2 d")
}

func TestChangeAndFireATimerThenCancel(t *testing.T) {
	b := newBrowser(t)
	e := b.serve(bpelrun.Options{})
	b.deploy(e, `<scope><compensationHandler><wait name="Undo"><for>'P1D'</for></wait></compensationHandler><empty/></scope>`+pause)
	b.open("/instances/" + b.begin(e, imageTag))
	b.sees(".facts", "order "+imageTag)
	b.lacks("main img")
	b.click("Reschedule…")
	b.until("find.control('Due').value = %s", time.Now().AddDate(0, 0, 30).Format("2006-01-02T15:04"))
	b.fitsNarrowScreen("timer")
	b.click("Reschedule")
	b.sees(in("Waiting"), "in 30 d")
	b.click("Fire now…", "Fire now")
	b.sees(".verdict", "Waiting for a message")

	b.click("Cancel instance…")
	b.sees("dialog", "compensated", "Terminating would")
	b.click("Cancel instance")
	b.sees(".verdict", "Cancelling")
	b.sees("h1", "cancelling")
	b.offersNot("Cancel instance…")
	b.fitsNarrowScreen("cancelling")
	b.click("Fire now…", "Fire now")
	b.sees(".verdict", "has been cancelled")
	b.click("Instances")
	b.choose("State", "cancelled")
	b.sees("table", "cancelled", imageTag)
}

func TestInstancesThatHaveStoppedAtAFault(t *testing.T) {
	b := newBrowser(t)
	e := b.serve(bpelrun.Options{StopOnFault: true})
	b.deploy(e, `<assign name="Count"><copy><from>$in/t:n</from><to variable="count"/></copy></assign>`)
	retried := b.begin(e, "a")
	skipped := b.begin(e, "b")
	thrown := b.begin(e, "c")

	b.open("/incidents?partner=nobody")
	b.sees("main", "No open incident matches")
	b.fill("Partner", " ")
	b.fill("Cause contains", "SELECTIONFAILURE ")
	b.press(kb.Enter)
	b.sees("table", "stopped at the fault selectionFailure", "order a", "order c")
	b.until("location.hash === '#/incidents?cause=SELECTIONFAILURE'")
	b.fitsNarrowScreen("stopped-list")

	b.click(retried)
	b.sees(".verdict", "It has stopped at 1 fault")
	b.fitsNarrowScreen("stopped")
	b.must(e.SetVariable(t.Context(), retried, 0, "in", bpelrun.JSON(`{"id":"a","n":7}`)))
	b.click("Retry activity…", "Retry activity")
	b.sees(in("Shared variables"), "count 7")

	b.open("/instances/" + skipped)
	b.click("Skip activity…", "Skip activity")
	b.sees(".verdict", "Waiting for a message")

	b.open("/instances/" + thrown)
	b.click("Throw fault…")
	b.sees("dialog h2", "Throw selectionFailure in P ")
	b.click("Throw fault")
	b.sees(".verdict", "has faulted")
	b.click("Instances")
	b.fill("Ended with fault", "selectionFailure")
	b.press(kb.Enter)
	b.until("document.querySelectorAll('tbody tr').length === 1")
	b.sees("table", thrown)
}

func TestActivateAnEarlierVersionAndMoveBack(t *testing.T) {
	b := newBrowser(t)
	e := b.serve(bpelrun.Options{})
	b.deploy(e, pause)
	b.deploy(e, pause+"<empty/>")
	b.begin(e, "a")
	b.open("/processes/P")
	b.click("Activate v1…", "Activate v1")
	b.sees(in("Versions"), "2 superseded", "1 active")
	b.fitsNarrowScreen("versions")
	b.click("Move the instances of version 2", "Move 1 instance")
	b.sees("dialog .success", "1 instance moved to version 1")
	b.click("Close", "Retire")
	b.sees(in("Versions"), "1 retired")
	b.click("Activate")
	b.sees(in("Versions"), "1 active")
}

func TestRepairsAreOnlyForAdmins(t *testing.T) {
	b := newBrowser(t, http.StatusUnauthorized)
	reader := bpelrun.Token{Name: "reader", Secret: "0123456789abcdef", Roles: []bpelrun.Role{bpelrun.RoleRead}}
	e := b.serve(bpelrun.Options{Tokens: []bpelrun.Token{reader}})
	b.deploy(e, pause)
	id := b.begin(e, "a")
	b.deploy(e, longPause)
	b.open("/instances")
	b.fill("Token", reader.Secret)
	b.press(kb.Enter)
	b.sees("table", id)
	b.offersNot("Move selected…", "Suspend selected…", "All on this page")
	b.click(id)
	b.sees(in("Waiting"), "wait Pause")
	b.offersNot("Move…", "Cancel instance…", "Fire now…", "Reschedule…")
	b.click("P v1")
	b.sees(in("Versions"), "superseded")
	b.offersNot("Activate v1…", "Move the instances of version 1")
}

func TestADoubleClickCountsOnce(t *testing.T) {
	b := newBrowser(t)
	e := b.serve(bpelrun.Options{})
	b.deploy(e, pause)
	b.open("/instances/" + b.begin(e, "a"))
	b.click("Suspend")
	b.secondClickDoesNothing("Resume")
	b.click("Terminate…")
	b.secondClickDoesNothing("Terminate")
	b.click("Close", "Instances", "Select P a", "Terminate selected…")
	b.secondClickDoesNothing("Terminate 1 instance")
}

// secondClickDoesNothing lets the second half of a double click land on a control, and checks that it sends nothing.
func (b *browser) secondClickDoesNothing(name string) {
	b.t.Helper()
	b.until("find.focus(%s)", name)
	if requests := evaluate[int](b, "find.requestsOfSecondClick(%s)", name); requests != 0 {
		b.t.Errorf("a second click on %s made %d requests", name, requests)
	}
}
