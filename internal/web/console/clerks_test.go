package console_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/bpelrun/bpelrun"
)

var officeScripts = map[string]string{
	"com.example.expenses.Pay": `executionContext.setVariable("payment", amount + " to " + claimant)`,
	"credit-score":             "score = 63",
	"pay-out":                  `reference = sum + " to " + payee`,
}

func staffToken(name, group string, roles ...bpelrun.Role) bpelrun.Token {
	return bpelrun.Token{Name: name, Secret: "0123456789abcdef-" + name, Roles: roles, Groups: strings.Fields(group)}
}

func (b *browser) enterToken(token bpelrun.Token) {
	b.t.Helper()
	b.fill("Token", token.Secret)
	b.press(kb.Enter)
	b.sees("#bar", token.Name+" (")
}

// handOverTo signs the user out and another in, who then opens a section.
func (b *browser) handOverTo(token bpelrun.Token, section string) {
	b.t.Helper()
	b.click("Sign out")
	b.enterToken(token)
	b.click(section)
}

func (b *browser) holds(field, text string) {
	b.t.Helper()
	b.until("find.control(%s)?.value === %s", field, text)
}

func (b *browser) completeTask() {
	b.t.Helper()
	b.click("Complete")
	b.until("location.hash === '#/tasks'")
}

// wantVariables compares the JSON of variables of the one instance of a process.
func (b *browser) wantVariables(e *bpelrun.Engine, process string, want map[string]string) {
	b.t.Helper()
	var id string
	for summary, err := range e.Instances(b.t.Context(), bpelrun.InstanceFilter{Process: process}) {
		b.must(err)
		id = summary.ID
	}
	instance, err := e.Instance(b.t.Context(), id)
	b.must(err)
	for name, text := range want {
		got, err := instance.Variables[name].JSON()
		b.must(err)
		if string(got) != text {
			b.t.Errorf("%s of %s is %s, want %s", name, process, got, text)
		}
	}
}

func TestClerksWorkTheGraphSamples(t *testing.T) {
	onBothStores(t, func(b *browser) {
		rep := staffToken("rep", "", bpelrun.RoleSend, bpelrun.RoleTasks)
		manager := staffToken("manager", "managers", bpelrun.RoleTasks)
		bookkeeper := staffToken("bookkeeper", "accounting", bpelrun.RoleTasks)
		desk := staffToken("desk", "", bpelrun.RoleSend)
		officer := staffToken("officer", "officers", bpelrun.RoleTasks)
		underwriter := staffToken("underwriter", "underwriters", bpelrun.RoleTasks)
		tokens := []bpelrun.Token{rep, manager, bookkeeper, desk, officer, underwriter}
		e := b.serve(bpelrun.Options{Scripts: officeScripts, Tokens: tokens}, samples+"expense-claim", samples+"loan-application")
		b.open("/processes/ExpenseClaim")
		b.enterToken(rep)
		b.claimInTwoRounds(e, rep, manager, bookkeeper)
		b.loanUntilItIsPaid(e, desk, officer, underwriter)
	}, http.StatusUnauthorized, http.StatusNotFound, http.StatusForbidden)
}

func (b *browser) claimInTwoRounds(e *bpelrun.Engine, rep, manager, bookkeeper bpelrun.Token) {
	b.click("Start…")
	b.fill("Claimant", "rep")
	b.press(kb.Enter)
	b.fill("Amount", "240.5")
	b.fill("Purpose", "Train\vHotel")
	b.addVariable("amount", "1")
	b.sees("dialog .problem", "already has the variable amount")
	b.picture("clerk-start")
	b.click("Remove amount", "Start")
	b.sees("#notice", "has started")

	b.handOverTo(manager, "Tasks")
	b.click("Approve 240.5 for rep")
	b.sees(in("Details"), "Claimant rep Amount 240.5 Purpose Train Hotel")
	b.offersNot("Amount", "overdue")
	b.click("Complete")
	b.until("document.activeElement.closest('[data-field=approved]')") // The decision cannot be left blank.
	b.click("Yes")
	b.picture("clerk-approve")
	b.completeTask()

	b.handOverTo(bookkeeper, "Tasks")
	b.click("Check the receipts of rep", "No")
	b.fill("What is missing?", "The hotel bill")
	b.completeTask()

	b.handOverTo(rep, "Tasks")
	b.click("Add the missing receipts")
	b.sees(in("Details"), "The hotel bill")
	b.completeTask()

	b.handOverTo(manager, "Tasks")
	b.click("Approve 240.5 for rep", "Yes")
	b.completeTask()
	b.handOverTo(bookkeeper, "Tasks")
	b.click("Check the receipts of rep", "Yes")
	b.completeTask()
	b.wantVariables(e, "ExpenseClaim", map[string]string{"payment": `"240.5 to rep"`, "purpose": `"Train\nHotel"`})
}

func (b *browser) loanUntilItIsPaid(e *bpelrun.Engine, desk, officer, underwriter bpelrun.Token) {
	b.handOverTo(desk, "Processes")
	b.click("loan-application", "Start…")
	b.sees("dialog", "Loan number Applicant optional Amount Yearly income")
	b.offersNot("Credit score", "Loan is approved", "Outcome")
	b.fill("Loan number", "L-1")
	b.fill("Applicant", "customer")
	b.fill("Amount", "30000")
	b.fill("Yearly income", "40000")
	b.picture("clerk-loan")
	b.click("Start")
	b.sees("#notice", "has started")

	b.handOverTo(officer, "Tasks")
	b.click("Verify documents", "Yes")
	b.completeTask()

	b.do(chromedp.EmulateViewport(375, 700))
	b.handOverTo(underwriter, "Tasks")
	b.click("Assess risk", "Complete")
	b.until("document.activeElement.closest('[data-field=approved]')")
	b.sees(in("Details"), "Credit score 63")
	b.until("document.documentElement.scrollWidth <= innerWidth")
	b.click("Yes")
	b.picture("clerk-phone")
	b.completeTask()
	b.do(chromedp.EmulateViewport(1440, 1000))

	b.handOverTo(desk, "Processes")
	b.click("loan-application", "Post sign")
	b.fill("Loan number", "L-1")
	b.click("JSON")
	b.holds("sign as JSON", "{\n  \"number\": \"L-1\"\n}")
	b.click("Post")
	b.sees("dialog .success", "delivered")
	b.wantVariables(e, "loan-application", map[string]string{"outcome": `"paid"`, "payment": `"30000 to customer"`})
}

func TestDraftsAreKept(t *testing.T) {
	expected := []int{http.StatusUnauthorized, http.StatusNotFound, http.StatusForbidden}
	b := newBrowser(t, expected...)
	ann := staffToken("ann", "managers", bpelrun.RoleTasks)
	bob := staffToken("bob", "managers", bpelrun.RoleTasks, bpelrun.RoleRead)
	admin := staffToken("operator", "", bpelrun.RoleAdmin)
	e := b.serve(bpelrun.Options{Tokens: []bpelrun.Token{ann, bob, admin}}, samples+"expense-claim", samples+"review")
	claim := func(body string) string {
		receipt, err := e.Send(t.Context(), bpelrun.Message{Process: "ExpenseClaim", Operation: "start", Body: bpelrun.JSON(body)})
		b.must(err)
		return receipt.Instance
	}
	id := claim(`{"claimant":"rep","amount":1,"comment":"first","purpose":"` + strings.Repeat(`A long line\n`, 100) + `"}`)
	claim(`{"claimant":"rep","amount":2}`)
	claim(`{"claimant":"rep","amount":3}`)
	setComment := func(text string) { b.must(e.SetVariable(t.Context(), id, 0, "comment", bpelrun.Value(text))) }

	// A field follows its variable until it is touched.
	b.open("/tasks")
	b.enterToken(ann)
	b.click("Approve 1 for rep")
	b.holds("Comment", "first")
	setComment("second")
	b.holds("Comment", "second")
	b.fill("Comment", "by ann")
	b.click("No")
	setComment("third")
	b.sees(".warning", "changed this to “third”")

	// The draft outlives the page and the token.
	b.until("!history.back()")
	b.sees("table", "Approve 2")
	b.until("!history.forward()")
	b.holds("Comment", "by ann")
	b.do(chromedp.Reload())
	b.holds("Comment", "by ann")
	ann.Secret += "-new"
	b.must(e.Reload(bpelrun.Options{Tokens: []bpelrun.Token{ann, bob, admin}}))
	b.enterToken(ann)
	b.holds("Comment", "by ann")
	b.until("find.control('No').checked")
	b.sees(in("Your answer"), "draft is restored", "changed this to “third”")

	other := b.colleague(expected...)
	other.open("/tasks")
	other.enterToken(bob)
	b.lostRaces(other)
	b.slowCompleteAndSignOut(ann, admin)
	b.tabsOfAPost()
}

// lostRaces has two users take a task from each other. Only the other one may read all tasks.
func (b *browser) lostRaces(other *browser) {
	const isOnScreen = "(({top, bottom}) => top >= 0 && bottom <= innerHeight)(document.querySelector('.loss').getBoundingClientRect())"
	other.click("Approve 1 for rep")
	other.holds("Comment", "third")
	other.fill("Comment", "by bob")
	b.click("Claim")
	other.sees(".loss", "now belongs to ann", "Comment: by bob")
	other.offersNot("Complete")
	b.click("Release")
	other.lacks(".loss")

	b.until("[scrollTo(0, 0)]")
	other.click("Claim")
	b.sees(".loss", "Someone else has taken", "Comment: by ann")
	b.until(isOnScreen)
	b.offersNot("Claim", "Complete")
	b.picture("draft-lost")
	other.click("Yes")
	other.completeTask()
	other.until("!Object.keys(sessionStorage).some((key) => key.includes('draft'))")
	b.sees(".loss", "no longer open")
	b.do(chromedp.Reload())
	b.sees(".loss", "no longer open", "claim? No", "Comment: by ann")
	b.click("Discard my answer")
	b.lacks(".loss pre")
	b.click("Back to the tasks")
}

func (b *browser) slowCompleteAndSignOut(user, next bpelrun.Token) {
	b.click("Approve 2 for rep", "Yes")
	b.until("find.holdNextPost()")
	b.click("Complete", "Tasks", "Approve 3 for rep")
	b.sees("h1", "Approve 3")
	b.fill("Comment", "for the third")
	b.until("!releasePost()")
	b.sees("#notice", "completed")
	b.holds("Comment", "for the third")

	b.handOverTo(user, "Tasks")
	b.click("Approve 3 for rep")
	b.holds("Comment", "")
	b.handOverTo(next, "Processes")
}

func (b *browser) tabsOfAPost() {
	contains := func(field, text string) {
		b.t.Helper()
		b.until("find.control(%s)?.value.includes(%s)", field, text)
	}
	b.click("Review", "Post review", "XML")
	contains("review as XML", "documentId")
	b.click("Form")
	b.fill("documentId", "D-1")
	b.press(kb.Enter)
	_, err := chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: "0"})
	b.must(err)
	b.fill("document", "Lease")
	b.click("Add reviewer")
	b.fill("reviewer", "legal")
	b.click("Close", "Post review", "XML")
	contains("review as XML", ">D-10<")
	b.fill("review as XML", strings.Replace(evaluate[string](b, "find.control('review as XML').value"), "Lease", "Loan", 1))
	b.do(chromedp.Reload())
	b.click("Post review", "Form")
	b.holds("document", "Loan")
	b.click("Post")
	b.sees("dialog .success", "delivered")
	instance := b.text("dialog a")
	b.click("Close", "Post review")
	b.holds("documentId", "")

	b.open("/instances/" + instance)
	b.click("Edit request")
	b.fill("request as JSON", `{"documentId": "D-10", "document": "Deed", "reviewer": ["legal"]}`)
	b.click("Close", "Edit request", "XML")
	contains("request as XML", "Deed")
	b.click("Set")
	b.sees(in("Shared variables"), "Deed")
}
