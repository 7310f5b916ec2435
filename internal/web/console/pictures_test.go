package console_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/internal/report/diagram/svg"
)

// Starting a browser takes longer than any of these, so they share one.
func TestPictures(t *testing.T) {
	b := newBrowser(t)
	scripts := map[string]string{"credit-score": "score = 63", "pay-out": `reference = "R-1"`}
	e := b.serve(bpelrun.Options{Scripts: scripts}, samples+"loan-application", samples+"review")
	b.textsAreNoWiderThanEstimated()
	b.loanShowsItsPath(e)
	b.zoomAndPan(e)
	b.replayWaitsOnAfterAnAlarm(e)
	b.pathOfALongHistoryIsReadOnce(e)
}

func (b *browser) textsAreNoWiderThanEstimated() {
	texts := []string{"Größe prüfen, ÄÖÜ", "Évaluation déjà reçue", "Проверка документов", "Έγκριση αίτησης", "Zażółć gęślą", "審査…"}
	for r := '!'; r <= '~'; r++ {
		texts = append(texts, strings.Repeat(string(r), 20))
	}
	b.open("/processes/loan-application")
	b.sees(".diagram text", "Verify documents")
	for _, font := range []svg.Font{{Size: 10}, {Size: 11}, {Size: 12, Bold: true}} {
		weight := map[bool]string{false: "400", true: "600"}[font.Bold]
		widths := evaluate[[]float64](b, `%s.split("\n").map((line) => {
			const text = document.querySelector(".diagram text");
			text.setAttribute("font-size", %s);
			text.setAttribute("font-weight", %s);
			text.textContent = line;
			return text.getComputedTextLength();
		})`, strings.Join(texts, "\n"), fmt.Sprint(font.Size), weight)
		for i, text := range texts {
			const rounding = 0.5
			if estimate := font.Width(text); widths[i] > float64(estimate)+rounding || widths[i] == 0 {
				b.t.Errorf("%q in %+v is %.1f wide, and estimated at %d", text, font, widths[i], estimate)
			}
		}
	}
}

// showsInWindow waits until the node with a title is within both the diagram's frame and the window's height.
func (b *browser) showsInWindow(title string) {
	b.t.Helper()
	b.until(`[...document.querySelectorAll(".diagram .node > title")].some((title) => {
		const node = title.parentElement.getBoundingClientRect();
		const frame = title.closest(".diagram").getBoundingClientRect();
		const isWithin = node.left >= frame.left && node.right <= frame.right && node.top >= frame.top && node.bottom <= Math.min(frame.bottom, innerHeight);
		return title.textContent.startsWith(%s) && isWithin;
	})`, title)
}

func (b *browser) loanShowsItsPath(e *bpelrun.Engine) {
	b.do(chromedp.EmulateViewport(1100, 700))
	b.open("/processes/loan-application")
	b.click("Start…")
	b.fill("number", "L-1")
	b.fill("amount", "30000")
	b.fill("income", "40000")
	b.click("Start")
	b.sees(".diagram .node.passed > title", "Applied", "Score credit")
	b.showsInWindow("task Verify documents")
	if passed := b.text(".diagram .passed > title"); strings.Contains(passed, "Risk?") {
		b.t.Errorf("the path is too long: %s", passed)
	}

	for task, err := range e.Tasks(b.t.Context(), bpelrun.TaskFilter{}) {
		b.must(err)
		b.must(e.CompleteTask(b.t.Context(), task.ID, "clerk", bpelrun.JSON(`{"variables":{"verified":true}}`)))
		break
	}
	b.sees(".diagram .transition.passed > title", "transition unclear")
	b.until(`document.querySelectorAll(".transition.passed").length === 7`)
	b.open(evaluate[string](b, "location.hash.slice(1)"))
	b.showsInWindow("task Assess risk")
	b.picture("path")
}

// view is where the drawing is in its frame, and how large.
type view struct{ Left, Top, Width float64 }

func (b *browser) view() view {
	b.t.Helper()
	return evaluate[view](b, `[document.querySelector(".diagram")].map((frame) =>
		({ Left: frame.scrollLeft, Top: frame.scrollTop, Width: frame.firstChild.getBoundingClientRect().width }))[0]`)
}

func (b *browser) pointer(event input.DispatchMouseEventParams) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, input.DispatchMouseEvent, event)
	b.must(err)
}

func (b *browser) touch(kind input.DispatchTouchEventType, fingers ...*input.TouchPoint) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: append([]*input.TouchPoint{}, fingers...)})
	b.must(err)
}

func (b *browser) zoomAndPan(e *bpelrun.Engine) {
	b.do(chromedp.EmulateViewport(1440, 1000))
	b.open("/instances/" + b.send(e, "review", bpelrun.Value(contract)))
	b.sees(".zoom", "100%")
	actual := b.view()
	b.click("Zoom in", "Zoom in", "Zoom in", "Zoom out")
	b.sees(".zoom", "156%")
	if got := b.view().Width / actual.Width; math.Abs(got-1.5625) > 0.01 {
		b.t.Errorf("at 156%% the drawing is %.2f times as wide", got)
	}

	const control = 2
	at := evaluate[struct{ X, Y float64 }](b, `[document.querySelector(".diagram").getBoundingClientRect()].map(({ x, y }) => ({ X: x + 200, Y: y + 150 }))[0]`)
	before := b.view()
	b.pointer(input.DispatchMouseEventParams{Type: input.DispatchMouseEventTypeMouseWheel, X: at.X, Y: at.Y, DeltaX: 1, DeltaY: -100, Modifiers: control})
	b.sees(".zoom", "195%")
	zoomed := b.view()
	const pointerInDrawing = 200 - 12 // The frame has padding.
	if drift := (before.Left+pointerInDrawing)*1.25 - (zoomed.Left + pointerInDrawing); math.Abs(drift) > 3 {
		b.t.Errorf("what was under the pointer has moved by %.0f pixels", drift)
	}

	left := input.MouseButtonLeft
	b.pointer(input.DispatchMouseEventParams{Type: input.DispatchMouseEventTypeMousePressed, X: at.X, Y: at.Y, Button: left, Buttons: 1, ClickCount: 1})
	b.pointer(input.DispatchMouseEventParams{Type: input.DispatchMouseEventTypeMouseMoved, X: at.X + 40, Y: at.Y + 30, Button: left, Buttons: 1})
	b.pointer(input.DispatchMouseEventParams{Type: input.DispatchMouseEventTypeMouseReleased, X: at.X + 40, Y: at.Y + 30, Button: left, ClickCount: 1})
	dragged := view{zoomed.Left - 40, zoomed.Top - 30, zoomed.Width}
	b.wait("the drawing to follow the pointer", func() bool { return b.view() == dragged })

	b.send(e, "submitReview", bpelrun.JSON(`{"documentId":"D-1","reviewer":"legal","accept":true}`))
	b.sees(".diagram .counts", "3")
	if got := b.view(); got != dragged {
		b.t.Errorf("a poll has changed the view from %v to %v", dragged, got)
	}
	b.picture("zoomed")

	for _, step := range []struct{ key, scale string }{{"0", "100%"}, {"+", "125%"}, {"-", "100%"}} {
		b.press(step.key)
		b.sees(".zoom", step.scale)
	}
	b.touch(input.DispatchTouchEventTypeTouchStart, &input.TouchPoint{X: at.X - 40, Y: at.Y}, &input.TouchPoint{X: at.X + 40, Y: at.Y})
	b.touch(input.DispatchTouchEventTypeTouchMove, &input.TouchPoint{X: at.X - 80, Y: at.Y}, &input.TouchPoint{X: at.X + 80, Y: at.Y})
	b.touch(input.DispatchTouchEventTypeTouchEnd)
	b.sees(".zoom", "200%")

	const fits = `[document.querySelector(".diagram")].every((frame) => frame.scrollWidth <= frame.clientWidth && frame.scrollHeight <= frame.clientHeight)`
	b.click("Fit")
	b.until(fits)
	b.picture("fitted")
	b.do(chromedp.EmulateViewport(375, 800))
	b.until(fits)
	b.do(chromedp.EmulateViewport(1440, 1000))
}

func (b *browser) replayWaitsOnAfterAnAlarm(e *bpelrun.Engine) {
	b.deploy(e, `<scope>
		<eventHandlers><onAlarm><for>'PT0.1S'</for><scope><empty name="RemindTheCustomerOfTheOrderThatIsStillOpen"/></scope></onAlarm></eventHandlers>
		<sequence><if><condition>false()</condition><empty name="Never"/></if>`+pause+`</sequence>
	</scope>`)
	b.open("/instances/" + b.begin(e, "a"))
	b.sees(".diagram .passed > title", "empty Remind", "wait Pause")
	b.click("Terminate…", "Terminate")
	b.sees(".verdict", "has been terminated")
	if passed := b.text(".diagram .passed > title"); !strings.Contains(passed, "empty Remind") || strings.Contains(passed, "Never") {
		b.t.Errorf("the ended instance has passed: %s", passed)
	}

	b.click("Replay")
	b.until("document.activeElement.type === 'range'")
	b.press(kb.Home)
	b.sees(".replay", "Before the first event")
	b.lacks(".diagram .passed")
	b.stepUntil("empty Remind")
	b.marked("wait Pause")
	b.do(chromedp.EmulateViewport(375, 800))
	b.until(`[document.querySelector(".replay .caption"), document.documentElement].every((box) => box.scrollWidth <= box.clientWidth)`)
	b.until(`find.focus("Replay")`)
	b.picture("replay-narrow")
	b.do(chromedp.EmulateViewport(1440, 1000))
	b.until(`!document.querySelector(".replay input").focus()`)
	b.press(kb.Home)
	b.lacks(".diagram .passed")
	b.click("Replay")
	b.sees(".diagram .passed > title", "empty Remind")
}

func (b *browser) pathOfALongHistoryIsReadOnce(e *bpelrun.Engine) {
	crowd := review{ID: "D-2", Document: "Standard"}
	for i := range 600 {
		crowd.Reviewers = append(crowd.Reviewers, fmt.Sprint("r", i))
	}
	b.open("/instances/" + b.send(e, "review", bpelrun.Value(crowd)))
	b.sees(".diagram .passed > title", "receive AwaitReviews")
	b.sees(".diagram .counts", "600")
	// These are the cursors of the path's requests.
	const cursors = `performance.getEntriesByType("resource").map(({ name }) => new URL(name))
		.filter((url) => url.pathname.endsWith("/history") && url.searchParams.get("limit") === "1000")
		.map((url) => Number(url.searchParams.get("cursor")))`
	b.until(cursors + ".some((cursor) => cursor >= 1000)")
	b.until(`performance.getEntriesByType("resource").filter(({ name }) => name.includes("brief=true")).length > 1`) // It has polled.
	b.until(cursors + ".every((cursor, i, all) => i === 0 || cursor > all[i - 1])")
}
