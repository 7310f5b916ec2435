package console_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/bpelrun/bpelrun"
)

type point struct{ X, Y float64 }

func (b *browser) mouse(event input.DispatchMouseEventType, at point, clicks int64) {
	b.t.Helper()
	params := input.DispatchMouseEventParams{Type: event, X: at.X, Y: at.Y}
	if clicks > 0 {
		params.Button = input.MouseButtonLeft
		params.ClickCount = clicks
	}
	_, err := chromedp.Call(b.ctx, input.DispatchMouseEvent, params)
	b.must(err)
}

// pointAt moves the real mouse onto the first control of a name.
func (b *browser) pointAt(name string) point {
	b.t.Helper()
	b.until("find.focus(%s)", name)
	at := evaluate[point](b, `[...find.top().querySelectorAll("button")].filter((node) => find.name(node) === %s)
		.map((node) => node.getBoundingClientRect()).map(({ x, y, width, height }) => ({ X: x + width / 2, Y: y + height / 2 }))[0]`, name)
	b.mouse(input.DispatchMouseEventTypeMouseMoved, point{1, 1}, 0)
	b.mouse(input.DispatchMouseEventTypeMouseMoved, at, 0)
	return at
}

func (b *browser) clickAt(at point, clicks int64) {
	b.t.Helper()
	b.mouse(input.DispatchMouseEventTypeMousePressed, at, clicks)
	b.mouse(input.DispatchMouseEventTypeMouseReleased, at, clicks)
}

// doubleClick makes the worst double click: the page has already changed as a script says when the second click comes.
func (b *browser) doubleClick(name, changed string) {
	b.t.Helper()
	at := b.pointAt(name)
	b.clickAt(at, 1)
	b.until(changed)
	b.countActions()
	b.clickAt(at, 2)
	if actions := evaluate[int](b, "actions"); actions != 0 {
		b.t.Errorf("the second click on %s made %d requests", name, actions)
	}
	b.mouse(input.DispatchMouseEventTypeMouseMoved, point{1, 1}, 0)
}

// countActions counts in the page's variable actions the requests from now on that change something.
func (b *browser) countActions() {
	b.t.Helper()
	b.until(`(window.actions = 0, window.uncounted ??= fetch, window.fetch = (address, options) => {
		if (options.method !== "GET") actions++;
		return uncounted(address, options);
	})`)
}

func (b *browser) signInAs(user bpelrun.Token, page string) {
	b.t.Helper()
	b.open(page)
	b.fill("Token", user.Secret)
	b.press(kb.Enter)
	b.sees("#bar", user.Name)
}

func (b *browser) wantInstances(e *bpelrun.Engine, process string, want int) {
	b.t.Helper()
	got := 0
	for _, err := range e.Instances(b.t.Context(), bpelrun.InstanceFilter{Process: process}) {
		b.must(err)
		got++
	}
	if got != want {
		b.t.Errorf("%s has %d instances, want %d", process, got, want)
	}
}

func TestAnActionHitsWhatTheUserSaw(t *testing.T) {
	b := newBrowser(t, http.StatusConflict)
	e := b.serve(bpelrun.Options{}, samples+"review", "testdata/parcel")
	other := b.colleague()
	page := "/instances/" + b.send(e, "review", bpelrun.Value(contract))
	b.open(page)
	other.open(page)
	b.doubleClick("Suspend", "find.control('Resume')")

	// While one user aims at Resume, the other presses it. The button keeps its meaning, and the server refuses it.
	at := b.pointAt("Resume")
	other.click("Resume")
	b.sees(".hint", "does not update")
	b.clickAt(at, 1)
	b.sees("dialog .problem", "has changed since you saw it: it is now running")
	b.click("Close")

	b.click("Edit result")
	b.until("find.control('result as JSON')")
	b.send(e, "submitReview", bpelrun.JSON(`{"documentId":"D-1","reviewer":"legal","accept":true,"comment":"in time"}`))
	b.fill("result as JSON", `{"documentId": "typed", "accepted": false}`)
	b.click("Set")
	b.sees("dialog", "has another value now", "in time")
	b.picture("stale-variable")
	b.click("Overwrite this newer value", "Set")
	b.sees(in("Shared variables"), "typed")

	b.rowsStayUnderThePointer(e)
	b.postCountsOnce(e)

	receipt, err := e.Send(t.Context(), bpelrun.Message{Process: "Parcel", Operation: "start", Body: bpelrun.JSON(`{}`)})
	b.must(err)
	b.open("/instances/" + receipt.Instance)
	other.open("/instances/" + receipt.Instance)
	b.click("Signal /goods")
	other.click("Signal /goods")
	other.choose("Transition", "lost")
	other.click("Signal")
	other.sees("#notice", "moved on")
	b.click("Signal")
	b.sees("dialog .problem", "now waits in state search")
}

func (b *browser) rowsStayUnderThePointer(e *bpelrun.Engine) {
	const rows = "document.querySelectorAll('tbody tr').length === "
	ended := b.send(e, "review", bpelrun.Value(review{"D-2", "Lease", []string{"legal"}}))
	b.must(e.Terminate(b.t.Context(), ended))
	for _, reviewer := range []string{"a", "b", "c"} {
		b.send(e, "submitReview", bpelrun.Value(map[string]any{"documentId": "D-2", "reviewer": reviewer, "accept": true}))
	}
	b.send(e, "review", bpelrun.Value(review{"D-2", "Lease", []string{"a", "b", "c"}}))
	b.open("/messages?state=dead")
	b.until(rows + "3")
	b.doubleClick("Send again", rows+"2")

	// Two clicks that are too slow for a double click count once too. The page's clock stands still for them.
	at := b.pointAt("Send again")
	b.until("(performance.now = ((now) => () => now)(performance.now()))")
	b.clickAt(at, 1)
	b.until(rows + "1")
	b.clickAt(at, 1)
	b.sees(".hint", "That click did nothing")
	b.until(rows + "1")
	b.mouse(input.DispatchMouseEventTypeMouseMoved, point{1, 1}, 0)
}

func (b *browser) postCountsOnce(e *bpelrun.Engine) {
	b.open("/processes/Review")
	b.doubleClick("Retire", "find.control('Activate')")
	b.click("Activate", "Post review")
	b.fill("documentId", "D-3")
	b.fill("document", "Offer")
	// The server gets the message, and its answer is lost.
	b.until(`(window.fetch = ((original) => async (address, options) => {
		const response = await original(address, options);
		if (options.method !== "POST") return response;
		window.fetch = original;
		throw new TypeError("Failed to fetch");
	})(fetch))`)
	b.click("Post")
	b.sees("dialog .problem", "safe to press the button again")
	b.click("Post")
	b.sees("dialog .success", "delivered")
	b.click("Post")
	b.sees("dialog", "counts once. The answer")
	b.wantInstances(e, "Review", 4)

	_, err := e.DeployPath(b.t.Context(), samples+"review-deadline")
	b.must(err)
	b.fill("documentId", "D-4")
	b.click("Post")
	b.sees("dialog .problem", "would start an instance of version 2")
	b.open("/processes/Review?version=1")
	b.sees("main", "This version starts no instances")
	b.offersNot("Post review")
}

func TestConsequencesAreTold(t *testing.T) {
	b := newBrowser(t, http.StatusUnauthorized, http.StatusNotFound)
	root := bpelrun.Token{Name: "root", Secret: "0123456789abcdef-root", Roles: []bpelrun.Role{bpelrun.RoleAdmin}}
	legal := bpelrun.Token{Name: "legal", Secret: "0123456789abcdef-legal", Roles: []bpelrun.Role{bpelrun.RoleTasks}}
	e, stuck, _ := b.stuckReview(contract, root, legal)
	b.signInAs(root, "/instances/"+stuck)
	b.click("Skip…")
	b.sees("dialog", "Skip invoke Check in Review", "Set verdict of #3 first")
	b.picture("skip")

	b.open("/processes/Review")
	b.click("Post getResult")
	b.fill("documentId", "D-1")
	b.click("Post")
	b.sees("dialog .warning", "is held: its instance does not wait for getResult now", "withdraws")
	b.picture("held-request")
	b.click("Close")

	b.deployFolderAndFiles()
	b.send(e, "review", bpelrun.Value(review{"D-2", "Lease", []string{"legal"}}))
	clerk := b.colleague(http.StatusUnauthorized, http.StatusForbidden, http.StatusConflict)
	clerk.signInAs(legal, "/tasks")
	clerk.click("Review Lease", "Fail…")
	clerk.sees("dialog", `Fail "Review Lease" of Review`, "does not reject", "the whole instance ends as faulted")
	clerk.fill("Reason", "cannot open it")
	clerk.picture("fail")

	b.open("/tasks")
	b.click("Review Lease")
	b.until("find.control('Reassign…')")
	b.offersNot("Release", "Complete", "Fail…")
	b.click("Reassign…")
	b.choose("New owner", "root")
	b.click("Reassign")
	b.sees("#notice", "now belongs to root")
	clerk.click("Fail")
	clerk.sees("dialog .problem", `it belongs to "root"`)
	clerk.until("find.control('Reason').value === 'cannot open it'")

	// A stopped server leaves requests open.
	b.until("(window.answering = fetch, window.fetch = (...request) => new Promise((resolve) => waiting.push(() => resolve(answering(...request)))), window.waiting = [])")
	b.click("Processes")
	b.sees("main", "Loading…", "The server is not answering")
	b.picture("stalled")
	b.until("(window.fetch = answering, waiting.forEach((answer) => answer()), true)")
	b.sees("table", "ExpenseClaim")
	b.lacks(".stalled")
}

func (b *browser) deployFolderAndFiles() {
	choose := func(field, path string) {
		absolute, err := filepath.Abs(path)
		b.must(err)
		b.until("document.querySelector(%s)", field)
		b.do(chromedp.SetUploadFiles(field, []string{absolute}))
		b.until("document.querySelector(%s).files.length", field)
		b.click("Deploy")
	}
	folder := b.t.TempDir()
	b.must(os.CopyFS(filepath.Join(folder, "review"), os.DirFS(samples+"review")))
	b.must(os.Remove(filepath.Join(folder, "review", "review.bpel")))
	b.must(os.CopyFS(filepath.Join(folder, "Größe"), os.DirFS(samples+"review-tasks")))
	b.open("/processes")
	b.click("Deploy…")
	choose("[name=folder]", folder)
	b.sees("dialog .success", "Deployed Review v2")
	choose("[name=files]", samples+"expense-claim/processdefinition.xml")
	b.sees("dialog .success", "Deployed ExpenseClaim v1", "needs bindings")
	b.click("Deploy")
	b.sees("dialog .warning", "Nothing changed")
	b.picture("deploy")
	b.click("ExpenseClaim v1")
	b.sees("main .warning", "needs bindings", "com.example.expenses.Pay")
	b.offersNot("Start…", "Post start")
	b.picture("verdict")
}

func TestTheStorePageOffersWhatTheStoreCanDo(t *testing.T) {
	b := newBrowser(t)
	b.isOnPostgres = true
	b.serve(bpelrun.Options{})
	b.open("/store")
	b.sees("main", "store is not a file")
	b.offersNot("Download a backup", "Compact")
}
