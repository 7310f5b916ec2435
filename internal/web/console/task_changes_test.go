package console_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/bpelrun/bpelrun"
)

// loseNextAnswer lets the next POST reach the server, and then fails it as a broken connection does.
const loseNextAnswer = `((original) => window.fetch = async (address, options) => {
	const response = await original(address, options);
	if (options.method !== "POST") return response;
	window.fetch = original;
	throw new TypeError("Failed to fetch");
})(fetch)`

func TestOfficeWorkUnderChange(t *testing.T) {
	b := newBrowser(t, http.StatusUnauthorized, http.StatusNotFound, http.StatusConflict)
	ann := staffToken("ann", "managers accounting", bpelrun.RoleSend, bpelrun.RoleTasks)
	bob := staffToken("bob", "managers accounting officers", bpelrun.RoleTasks)
	e := b.serve(bpelrun.Options{Scripts: officeScripts, Tokens: []bpelrun.Token{ann, bob}}, samples+"expense-claim", samples+"loan-application")
	b.open("/processes/ExpenseClaim")
	b.enterToken(ann)
	instance := b.startOnceFromARestoredDraft(e)
	b.passOnInBulk()
	b.handOverTo(bob, "Tasks")
	b.approveOnlyWhatWasSeen(e, instance)
	b.completeJustAfterAChange(e)
	b.signOutAndLeaveNoNotice()
}

func (b *browser) startOnceFromARestoredDraft(e *bpelrun.Engine) (instance string) {
	b.click("Start…")
	b.fill("Claimant", "rep")
	b.fill("Amount", "240")
	b.until(loseNextAnswer)
	b.click("Start")
	b.sees("dialog .problem", "may have arrived")
	b.do(chromedp.Reload())
	b.click("Start…")
	b.holds("Amount", "240")
	b.click("Start")
	b.sees("#notice", "has started")
	for summary, err := range e.Instances(b.t.Context(), bpelrun.InstanceFilter{}) {
		b.must(err)
		if instance != "" {
			b.t.Fatal("the draft has started two instances")
		}
		instance = summary.ID
	}
	return instance
}

func (b *browser) passOnInBulk() {
	b.click("Tasks")
	b.sees("table", "Approve 240")
	for _, verb := range []string{"Claim", "Release", "Claim"} {
		b.click("All on this page", verb+" selected…", verb+" 2 tasks")
		b.until("!find.control(%s) && !document.querySelector('dialog [aria-busy]')", verb+" 2 tasks")
		b.click("Close")
		b.until("find.text('tbody').includes('ann') === (%s === 'Claim')", verb)
	}
	b.click("All on this page", "Reassign selected…")
	for name, warning := range map[string]string{"Bob": "Case matters", "managers": "is a group", "carl": "knows no user"} {
		b.fill("New owner", name)
		b.click("Preview")
		b.sees("dialog", "It is not possible for 2 tasks", warning)
		b.offersNot("Reassign 2 tasks")
	}
	b.picture("bulk-doubt")
	b.fill("New owner", "bob ")
	b.click("Preview", "Reassign 2 tasks")
	b.sees("main", "No open task")
	b.click("Close")
}

func (b *browser) approveOnlyWhatWasSeen(e *bpelrun.Engine, instance string) {
	setAmount := func(amount int) { b.must(e.SetVariable(b.t.Context(), instance, 0, "amount", bpelrun.Value(amount))) }
	b.click("Approve 240 for rep", "Yes")
	setAmount(2400)
	b.sees(".changes", "Amount was “240”, and is now “2400”")
	b.click("Complete")
	b.sees(".outcome", "Nothing was sent")
	b.picture("task-changed")
	b.click("I have seen the changes")
	b.lacks(".changes")

	// A draft remembers what its writer has seen.
	b.click("Tasks")
	setAmount(24000)
	b.click("Approve 240 for rep")
	b.sees(".changes", "was “2400”, and is now “24000”")
	b.click("I have seen the changes")
	b.completeTask()
	b.wantVariables(e, "ExpenseClaim", map[string]string{"amount": "24000", "approved": "true"})
}

// completeJustAfterAChange has a value of XPDL change while Complete is on its way.
func (b *browser) completeJustAfterAChange(e *bpelrun.Engine) {
	loan := bpelrun.JSON(`{"number": "L-1", "amount": 30000, "income": 40000}`)
	receipt, err := e.Send(b.t.Context(), bpelrun.Message{Process: "loan-application", Operation: "start", Body: loan})
	b.must(err)
	b.click("Verify documents", "Yes")
	b.until("find.holdNextPost()")
	b.click("Complete")
	b.must(e.SetVariable(b.t.Context(), receipt.Instance, 0, "income", bpelrun.Value(4000)))
	b.until("window.releasePost && !releasePost()")
	b.sees(".outcome", "the values that it shows may be new")
	b.sees(".changes", "Yearly income was “40000”, and is now “4000”")
	b.click("I have seen the changes")
	b.completeTask()
}

func (b *browser) signOutAndLeaveNoNotice() {
	b.sees("#notice", "is completed")
	b.click("Sign out")
	b.until("find.control('Token')")
	if notice := b.text("#notice"); strings.Contains(notice, "is completed") {
		b.t.Errorf("the next user reads %q", notice)
	}
}
