package console_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/bpelrun/bpelrun"
)

var (
	operatorToken = bpelrun.Token{Name: "olga", Secret: "0123456789abcdef-olga", Roles: []bpelrun.Role{bpelrun.RoleAdmin}}
	clerkToken    = bpelrun.Token{Name: "dee", Secret: "0123456789abcdef-dee", Roles: []bpelrun.Role{bpelrun.RoleTasks}, Groups: []string{"leads"}}
)

func TestPlaceAndSelection(t *testing.T) {
	onBothStores(t, func(b *browser) {
		options := bpelrun.Options{StopOnFault: true, Tokens: []bpelrun.Token{operatorToken, clerkToken}}
		e := b.serve(options, "testdata/people")
		b.deploy(e, `<assign name="Count"><copy><from>$in/t:n</from><to variable="count"/></copy></assign>`)
		b.beginMany(e, "a", 53)
		b.begin(e, "b")
		b.open("/incidents")
		b.enterAs(operatorToken)

		b.placeOutlastsBackAndReload()
		b.laterPageBecomesEmpty()
		b.selectionTakesNoNewRow(e)
		b.tasksInBulk(e)
		b.messagesInBulk(e)
		b.tabsShareTheSignIn()
	}, http.StatusUnauthorized, http.StatusNotFound, http.StatusForbidden, http.StatusConflict)
}

func (b *browser) enterAs(token bpelrun.Token) {
	b.t.Helper()
	b.fill("Token", token.Secret)
	b.press(kb.Enter)
	b.sees("#bar", token.Name)
}

func (b *browser) hasRows(count int) {
	b.t.Helper()
	b.until(fmt.Sprintf("document.querySelectorAll('tbody tr').length === %d", count))
}

func (b *browser) placeOutlastsBackAndReload() {
	b.sees("#bar", "54 open incidents")
	b.click("Instances")
	b.fill("Correlation value", " a ")
	b.press(kb.Enter)
	b.sees(".total", "53 instances")
	b.click("Next")
	b.hasRows(3)
	b.do(chromedp.Reload())
	b.hasRows(3)
	b.until("!history.back()")
	b.hasRows(50)
	b.until("(scrollTo(0, 700), true) && !document.querySelectorAll('.business-key')[20].click()")
	b.sees("h1", "P a")
	b.until("scrollY === 0 && !history.back()")
	b.until("scrollY === 700 && find.control('Correlation value').value === 'a'")
	b.do(chromedp.Reload())
	b.until("scrollY === 700 && !history.forward()")
	b.sees("h1", "P a")

	// In a link of the first release, a term is a whole value.
	b.open("/instances?key=a1")
	b.hasRows(1)
	b.choose("Match", "beginning")
	b.hasRows(11)
	b.fitsNarrowScreen("place-instances")
}

func (b *browser) laterPageBecomesEmpty() {
	b.click("54 open incidents", "Next")
	b.hasRows(4)
	b.click("All on this page")
	b.fitsNarrowScreen("place-incidents")
	b.click("Skip selected…")
	b.sees("dialog", "4 incidents will be skipped", "P b: assign Count")
	b.click("Skip 4 incidents")
	b.sees("dialog .success", "4 incidents skipped")
	b.click("Close")
	b.sees("main", "Nothing is left on this page", "50 incidents")
	b.sees("#bar", "50 open incidents")
	b.click("Go to the first page")
	b.hasRows(50)
}

func (b *browser) selectionTakesNoNewRow(e *bpelrun.Engine) {
	b.open("/instances?search=b&match=prefix")
	b.selectAll()
	b.begin(e, "b2")
	b.hasRows(2)
	b.until("find.control('Select P b').checked && !find.control('Select P b2').checked && !find.control('All on this page').checked")
	b.click("Reindex selected…")
	b.sees("dialog", "No selected instance can be reindexed")
	b.click("Close", "Suspend selected…", "Suspend 1 instance")
	b.sees("dialog .success", "1 instance suspended")
	b.click("Close", "Select P b2")
	b.choose("State", "suspended")
	b.hasRows(1)
	b.sees(".chosen", "0 selected")
}

func (b *browser) tasksInBulk(e *bpelrun.Engine) {
	for _, applicant := range []string{"bob", "eve"} {
		b.send(e, "apply", bpelrun.JSON(fmt.Sprintf(`{"applicant": %q, "days": 3}`, applicant)))
	}
	// Both processes are named Review, so the second comes only once the first is retired.
	b.must(e.Retire(b.t.Context(), "Review"))
	_, err := e.DeployPath(b.t.Context(), samples+"review-tasks")
	b.must(err)
	b.send(e, "review", bpelrun.Value(review{"D-1", strings.Repeat("A very long title. ", 100), []string{"legal"}}))
	b.click("Tasks")
	b.sees(".total", "3 tasks")
	b.sees("td[data-column=Key]", "D-1")
	b.until(`/^\d{4}-\d\d-\d\d .*in 5 d/.test(find.text("td[data-column=Due]").trim())`)
	b.until("[...document.querySelectorAll('tbody tr')].every((row) => row.offsetHeight < 80)")
	b.fitsNarrowScreen("place-tasks")

	clerk := b.colleague(http.StatusUnauthorized, http.StatusForbidden, http.StatusConflict)
	clerk.open("/")
	clerk.enterAs(clerkToken)
	clerk.sees(".total", "2 tasks")
	clerk.click("All on this page", "Claim selected…")
	clerk.sees("dialog", "2 tasks will be claimed")

	// Meanwhile the operator gives one of them away.
	b.until("!document.querySelector('tbody input').click()")
	b.click("Reassign selected…")
	b.fill("New owner", "olga")
	b.press(kb.Enter)
	b.sees("dialog", "1 task will be reassigned to olga")
	b.click("Reassign 1 task")
	b.sees("dialog .success", "1 task reassigned")
	b.click("Close")

	clerk.click("Claim 2 tasks")
	clerk.sees("dialog .success", "1 task claimed")
	clerk.sees("dialog .problem", "It failed for 1 task", "Grant leave")
	clerk.fitsNarrowScreen("place-outcome")
	clerk.click("Close")
	clerk.hasRows(1)
	clerk.click("All on this page", "Release selected…", "Release 1 task")
	clerk.sees("dialog .success", "1 task released")
	clerk.do(chromedp.Navigate("about:blank"))
}

func (b *browser) messagesInBulk(e *bpelrun.Engine) {
	for _, order := range []string{"x1", "x2", "y1"} {
		_, err := e.Send(b.t.Context(), orderMessage("stop", order))
		b.must(err)
	}
	b.click("Messages")
	b.hasRows(3)
	b.fill("Correlation value", "x ")
	b.press(kb.Enter)
	b.hasRows(2)
	b.selectAll()
	b.fitsNarrowScreen("place-messages")
	b.click("Send again selected…")
	b.sees("dialog", "No selected message can be sent again")
	b.click("Close", "Drop selected…")
	b.sees("dialog .names", "x1", "x2")
	b.picture("place-drop")
	b.click("Drop 2 messages")
	b.sees("dialog .success", "2 messages dropped")
	b.click("Count again")
	b.sees("dialog", "No selected message can be dropped")
	b.click("Close", "Messages")
	b.hasRows(1)
	b.sees("table", "y1")
}

// newTab opens a page as Ctrl-click does: in the same browser, and with nothing of this tab's session storage.
func (b *browser) newTab(address string) (*browser, context.CancelFunc) {
	ctx, closeTab := chromedp.NewContext(b.ctx)
	tab := &browser{t: b.t, ctx: ctx, url: b.url}
	b.must(chromedp.Do(ctx))
	tab.open(address)
	return tab, closeTab
}

func (b *browser) tabsShareTheSignIn() {
	second, closeSecond := b.newTab("/incidents?cause=selection")
	defer closeSecond()
	second.sees(".total", "51 incidents")
	second.until("!JSON.stringify([localStorage, location.href, document.cookie]).includes(%s)", operatorToken.Secret)

	// This tab is on another page at the sign-out, and so does not hear of it.
	absent, closeAbsent := b.newTab("/instances")
	defer closeAbsent()
	absent.sees("#bar", "olga")
	absent.do(chromedp.Navigate(b.url + "healthz"))

	second.until("!find.control('Sign out').click()")
	absent.open("/instances")
	for _, tab := range []*browser{second, absent, b} {
		tab.sees("h1", "Sign in")
		tab.until("location.hash === '#/' && sessionStorage.length + localStorage.length === 0")
	}
	_, err := chromedp.Call(b.ctx, page.BringToFront, struct{}{})
	b.must(err)
	b.enterAs(clerkToken)
	b.sees("h1", "Tasks")
}
