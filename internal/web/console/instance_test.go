package console_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/bpelrun/bpelrun"
)

func TestStuckInstanceFromIncidentToCompletion(t *testing.T) {
	b := newBrowser(t)
	e, id, mend := b.stuckReview(contract)
	// The author asks early, so the request is held until the reviews are in.
	result := make(chan string, 1)
	go func() {
		reply, err := e.Call(t.Context(), bpelrun.Message{Process: "Review", Operation: "getResult", Body: bpelrun.JSON(`{"documentId":"D-1"}`)})
		text, _ := reply.JSON()
		result <- fmt.Sprint(string(text), err)
	}()

	b.open("/incidents")
	b.sees("table", "invoke Check", "503", "3 attempts")
	b.picture("incidents")
	b.click("Instances")
	b.choose("State", "incident")
	b.sees("table", "incident")
	b.picture("instances")
	b.click(id)
	b.sees(".verdict", "Stuck. 1 call failed")
	b.sees(in("Incidents"), "invoke Check #3", "503")
	b.sees(in("Waiting"), "receive AwaitReviews waits for a message")
	b.sees(in("Held messages"), "getResult", "D-1")
	b.sees(".diagram [data-state=incident] > title", "Check")
	b.sees(".lane[data-state=incident]", "#3", "security")
	b.sees(in("Private to #3"), `reviewer "security"`, "verdict not set")
	b.sees(in("Shared variables"), "activeReviews 1")
	b.picture("stuck")

	mend()
	b.click("Retry")
	b.sees(".verdict", "has completed")
	b.lacks(in("Incidents"))
	b.lacks(".diagram [data-state]")
	if got := <-result; !strings.Contains(got, `"accepted":true`) {
		t.Errorf("the author got %s", got)
	}
	b.click("Latest")
	b.sees(in("History"), "operator", "ended")
	b.picture("history")
}

func TestSetVariableAndSkip(t *testing.T) {
	b := newBrowser(t, http.StatusBadRequest)
	_, id, _ := b.stuckReview(contract)
	b.open("/instances/" + id)
	b.sees(in("Incidents"), "#3")
	b.click("Edit verdict")
	b.fill("verdict as JSON", `{"acept": false}`)
	b.click("Set")
	b.sees("dialog .problem", `unknown field "acept"`)
	b.picture("variable")
	b.click("XML", "Give this up and write XML")
	b.fill("verdict as XML", `<verdict xmlns="urn:example:checker"><accept>false</accept><comment>by phone</comment></verdict>`)
	b.click("Set")
	b.sees(in("Private to #3"), "by phone")
	b.click("Skip…", "Skip")
	b.sees(in("Waiting"), "ReceiveQuery")
	b.click("Post getResult")
	b.fill("documentId", "D-1")
	b.click("Post")
	b.sees("dialog .success", `"accepted": false`, "by phone")
}

func TestFaultAnIncidentAndDeleteTheInstance(t *testing.T) {
	b := newBrowser(t, http.StatusNotFound)
	_, id, _ := b.stuckReview(contract)
	b.open("/instances/" + id)
	b.click("Fault…", "Fault")
	b.sees(".verdict", "has faulted", "partnerFailure")
	b.offersNot("Suspend", "Edit result")
	b.picture("faulted")
	b.click("Delete…", "Delete")
	b.sees("main", "No instance matches")
}

func TestSuspendResumeTerminate(t *testing.T) {
	b := newBrowser(t)
	e := b.serve(bpelrun.Options{}, samples+"review")
	b.open("/instances/" + b.send(e, "review", bpelrun.Value(contract)))
	b.sees(in("Timeline"), "4 live lanes")
	b.do(chromedp.EmulateViewport(420, 900))
	b.until("document.documentElement.scrollWidth <= innerWidth")
	b.picture("narrow")
	b.click("Suspend")
	b.sees(".verdict", "Suspended")
	b.click("Resume")
	b.sees(".verdict", "Waiting for a message")
	b.click("Terminate…", "Close")
	b.sees("h1", "running")
	b.click("Terminate…", "Terminate")
	b.sees(".verdict", "has been terminated")
}

func TestPageOutlivesTheEngine(t *testing.T) {
	b := newBrowser(t, http.StatusServiceUnavailable)
	e, id, _ := b.stuckReview(contract)
	b.open("/instances/" + id)
	b.sees(".verdict", "Stuck")
	b.must(e.Close())
	b.click("Retry")
	b.sees("dialog", "Retry failed")
	b.sees("main > .problem", "out of date")
	b.sees(in("Incidents"), "invoke Check")
}

func TestKeyboardAlone(t *testing.T) {
	b := newBrowser(t)
	_, id, mend := b.stuckReview(contract)
	b.open("/")
	b.sees("h1", "Instances")
	for _, step := range []struct{ name, heading string }{{"Incidents", "Incidents"}, {id, id}, {"Skip…", "Skip invoke Check in Review"}} {
		b.tabTo(step.name)
		b.press(kb.Enter)
		b.sees("h1, dialog h2", step.heading)
	}
	b.press(kb.Escape)
	b.until("find.name(document.activeElement) === 'Skip…'")

	mend()
	b.tabTo("Retry")
	b.press(" ")
	b.sees(in("Waiting"), "ReceiveQuery")
	b.tabTo("Post getResult")
	b.press(kb.Enter)
	b.until("find.name(document.activeElement) === 'documentId'")
	b.until("document.activeElement.value === 'D-1'")
	b.tabTo("Post")
	b.press(kb.Enter)
	b.sees("dialog .success", `"accepted": true`)
	b.press(kb.Escape)
	b.sees(".verdict", "has completed")
}

func TestTenThousandHandlers(t *testing.T) {
	b := newBrowser(t)
	e := b.serve(bpelrun.Options{}, samples+"review")
	crowd := review{ID: "D-1", Document: "Standard"}
	for i := range 10_000 {
		crowd.Reviewers = append(crowd.Reviewers, fmt.Sprint("r", i+1))
	}
	id := b.send(e, "review", bpelrun.Value(crowd))
	// Starting them takes the engine seconds, or on a busy machine minutes. That is not the page's time.
	for started := 0; started < len(crowd.Reviewers); time.Sleep(time.Second) {
		instance, err := e.Instance(t.Context(), id)
		b.must(err)
		started = len(instance.Handlers)
	}
	b.open("/instances/" + id)
	b.sees(in("Timeline"), "10,000 live lanes")
	b.sees(".diagram .counts", "10,000")
	b.sees(in("Waiting"), "and 9,996 more")
	b.picture("crowd")
	b.fill("Lane", "9995")
	b.press(kb.Enter)
	b.sees(in("Private to #9995"), `reviewer "r9995"`)
	b.sees(in("Timeline"), "#10000")
	b.click("Latest")
	b.until("document.querySelector(%s).textContent > 30000", in("History")+" td")
	if nodes, text := evaluate[int](b, "document.querySelectorAll('*').length"), len(b.text("body")); nodes > 2000 || text > 20_000 {
		t.Errorf("the page has %d elements and %d bytes of text", nodes, text)
	}
}

func TestRefreshKeepsFocusScrollAndText(t *testing.T) {
	b := newBrowser(t)
	e := b.serve(bpelrun.Options{}, samples+"review")
	b.open("/instances/" + b.send(e, "review", bpelrun.Value(review{"D-1", "Lease", strings.Fields("legal b c d e f g h")})))
	b.sees(in("Timeline"), "8 live lanes")
	b.fill("Event", "12")
	b.until("document.querySelector('.diagram').scrollTop = 77")
	const state = `JSON.stringify([document.activeElement.value, document.activeElement.getBoundingClientRect().top < innerHeight,
		scrollY > 0, document.querySelector('.diagram').scrollTop])`

	b.send(e, "submitReview", bpelrun.JSON(`{"documentId":"D-1","reviewer":"legal","accept":true}`))
	b.sees(in("Timeline"), "7 live lanes")
	if got, want := evaluate[string](b, state), `["12",true,true,77]`; got != want {
		t.Errorf("after a refresh: %s, want %s", got, want)
	}
}
