package console_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/bpelrun/bpelrun"
)

// Starting a browser takes longer than any of these, so they share one.
func TestTokensAndReplay(t *testing.T) {
	b := newBrowser(t, http.StatusNotFound) // a task's page may poll just as the task is completed
	b.replayOfBPEL()
	scripts := map[string]string{"credit-score": "score = 63", "pay-out": `reference = "R-1"`, "com.example.expenses.Pay": "paid = true"}
	e := b.serve(bpelrun.Options{Scripts: scripts}, "testdata/parcel", samples+"expense-claim", samples+"loan-application", "testdata/gate.xpdl")
	b.parcelFromStartToEnd()
	b.replayOfParcel()
	b.open("/processes/Parcel")
	b.sees(in("Waiting and working time"), "latest 1 instance", "on the road", "longest")
	b.picture("times")
	b.claimWithTwoTokens()
	b.loanInItsLanes(e)
	b.oneOfTwoSignals()
}

// marked waits until just these nodes are active, of those with none inside.
func (b *browser) marked(titles ...string) {
	b.t.Helper()
	b.until(`[...document.querySelectorAll(".diagram [data-state=active]:not(:has(.node)) > title")]
		.map((title) => title.textContent.split("\n")[0]).sort().join() === %s`, strings.Join(titles, ","))
}

func (b *browser) stepUntil(text string) {
	b.t.Helper()
	b.wait(text, func() bool {
		b.press(kb.ArrowRight)
		return strings.Contains(b.text(".replay p"), text)
	})
}

func (b *browser) addVariable(name, value string) {
	b.t.Helper()
	b.click("Add variable")
	b.fill("Name", name)
	b.fill("Value", value)
}

// The history has more events than the replay reads at once.
func (b *browser) replayOfBPEL() {
	many := review{ID: "D-1", Document: "Contract"}
	for i := range 120 {
		many.Reviewers = append(many.Reviewers, fmt.Sprint("r", i))
	}
	e, id, _ := b.stuckReview(many)
	_, err := e.Call(b.t.Context(), bpelrun.Message{Process: "Review", Operation: "getResult", Body: bpelrun.JSON(`{"documentId":"D-1"}`)})
	b.must(err)
	b.open("/instances/" + id)
	b.click("Replay")
	b.sees(".replay", "Pause", "2 of")
	b.press(" " + kb.Home)
	b.sees(".replay", "Play", "Before the first event")
	b.stepUntil("invoked")
	b.marked("invoke StartReview")
	b.stepUntil("assign NextReviewer")
	b.marked()
	b.press(kb.End)
	b.sees(".replay p", "ended")
	b.until(`document.querySelector(".replay input").valueAsNumber > 500`)
	b.marked()
}

func (b *browser) parcelFromStartToEnd() {
	b.open("/processes/Parcel")
	b.click("Start…")
	b.addVariable("weight", "9007199254740993")
	b.addVariable("note", "<b>fragile</b>")
	b.picture("start")
	b.click("Start")
	b.sees(".verdict", "a signal", "a task")
	b.marked("fork split", "state on the road", "task-node sign")
	b.sees(in("Variables"), "weight 9007199254740993", `note "<b>fragile</b>"`)
	b.sees(in("Timeline"), "Root token", "2 child tokens", "/goods")
	b.picture("tokens")

	b.click("Edit note")
	b.offersNot("XML")
	b.fill("note as JSON", `{"side": "up"}`)
	b.click("Set")
	b.sees(in("Variables"), `"side": "up"`)

	b.click("Signal /goods")
	b.choose("Transition", "lost")
	b.addVariable("seen", "true")
	b.picture("signal")
	b.click("Signal")
	b.marked("fork split", "state search", "task-node sign")
	b.sees(in("Variables"), "seen true")
	b.click("Signal /goods", "Signal")
	b.sees(".verdict", "stopped at 1 failure")
	b.sees(".diagram [data-state=incident] > title", "node refund")
	b.sees(in("Incidents"), "no account")
	b.picture("graph-incident")
	b.click("Skip…", "Skip")
	b.marked("fork split", "task-node sign")

	page := evaluate[string](b, "location.hash.slice(1)")
	b.click("Open the task", "Start")
	b.sees(".facts", "Started")
	b.sees(in("Details"), "weight 9007199254740993")
	b.offersNot("Start", "Add variable", "weight")
	b.fill("price", "12.5")
	b.choose("Decision", "signed")
	b.picture("graph-task")
	b.click("Complete")
	b.sees("#notice", "completed")
	b.open(page)
	b.sees(".verdict", "has completed")
	b.sees(in("Variables"), "price 12.5")
}

func (b *browser) replayOfParcel() {
	b.click("Replay", "Pause", "Step", "Step back")
	b.until(`!document.querySelector(".replay input").focus()`)
	b.stepUntil("entered state search")
	b.marked("fork split", "state search", "task-node sign")
	b.sees(".transition.passed > title", "transition lost", "transition goods", "transition bill")
	b.picture("replay")
	b.press(kb.End)
	b.marked()
	if passed := b.text(".transition.passed > title"); strings.Contains(passed, "arrived") || strings.Contains(passed, "again") {
		b.t.Errorf("the replay took: %s", passed)
	}
	b.click("Replay")
	b.lacks(".replay, .pointed")
}

func (b *browser) claimWithTwoTokens() {
	b.do(chromedp.EmulateViewport(1240, 850))
	b.open("/processes/ExpenseClaim")
	b.click("Start…")
	b.fill("Claimant", "sales-rep")
	b.fill("Amount", "120")
	b.click("Start")
	b.marked("fork checks", "task-node approve", "task-node check receipts")
	b.sees(".swimlane text", "manager", "accountant")
	b.open(evaluate[string](b, "location.hash.slice(1)"))
	b.sees(".counts", "1")
	b.picture("jpdl")
}

func (b *browser) loanInItsLanes(e *bpelrun.Engine) {
	b.open("/processes/loan-application")
	b.click("Start…")
	b.fill("number", "1.50")
	b.fill("amount", "30000")
	b.fill("income", "40000")
	b.offersNot("Add variable")
	b.lacks("[name=parked]")
	b.picture("loan-start")
	b.click("Start")
	b.sees(in("Variables"), `number "1.50"`)
	page := evaluate[string](b, "location.hash.slice(1)")
	b.sees(".diagram text", "Bank", "Loan officer", "System", "Underwriter")
	b.picture("loan")
	b.marked("gateway", "task Verify documents")
	b.until(`[...document.querySelectorAll(".counts text")].map((count) => count.textContent).join() === "1,1"`)
	for _, field := range []string{"verified", "approved"} {
		b.click("Open the task", "Start")
		b.sees(in("Details"), "Yearly income 40000")
		b.picture("loan-task")
		b.choose(field, "true")
		b.click("Complete")
		b.sees("#notice", "completed")
		b.open(page)
	}
	b.marked("gateway Offer")
	_, err := e.Send(b.t.Context(), bpelrun.Message{Process: "loan-application", Operation: "sign", Body: bpelrun.JSON(`{"number":"1.50"}`)})
	b.must(err)
	b.sees(".verdict", "has completed")
	b.click("Replay", "Pause", "Step", "Step back")
	b.until(`!document.querySelector(".replay input").focus()`)
	b.stepUntil("for the other transitions")
	b.marked("gateway", "task Verify documents")
	b.stepUntil("entered task Assess risk")
	b.until(`document.querySelectorAll(".transition.passed").length === 7`)
	b.picture("loan-replay")
	b.marked("task Assess risk")
	b.open("/processes/loan-application")
	b.sees(in("Waiting and working time"), "Verify documents", "Assess risk", "Offer")
	b.picture("loan-times")
}

func (b *browser) oneOfTwoSignals() {
	b.open("/processes/gate")
	b.click("Start…", "Start")
	b.marked("event close", "event open")
	b.click("Signal open", "Signal")
	b.marked("event close")
}
