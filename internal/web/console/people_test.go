package console_test

import (
	"net/http"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/bpelrun/bpelrun"
)

func TestSkipATaskAndDismissANotification(t *testing.T) {
	b := newBrowser(t, http.StatusUnauthorized, http.StatusNotFound)
	lead := bpelrun.Token{Name: "dee", Secret: "0123456789abcdef", Roles: []bpelrun.Role{bpelrun.RoleTasks, bpelrun.RoleRead}, Groups: []string{"leads"}}
	e := b.serve(bpelrun.Options{Tokens: []bpelrun.Token{lead}}, "testdata/people")
	own := b.send(e, "apply", bpelrun.JSON(`{"applicant": "dee", "days": 2}`))
	other := b.send(e, "apply", bpelrun.JSON(`{"applicant": "bob", "days": 3}`))
	b.open("/")
	b.fill("Token", lead.Secret)
	b.press(kb.Enter)
	b.sees("nav", "Tasks")

	b.open("/tasks?instance=" + own)
	b.click("Grant leave")
	b.sees(".facts", "Excluded dee")
	b.offersNot("Claim", "Start", "Skip", "Complete")

	b.open("/tasks?instance=" + other)
	b.click("Grant leave")
	b.sees(".facts", "Users ann, cy", "Excluded bob", "Administrators office")
	b.picture("people-task")
	b.click("Skip…", "Skip")
	b.choose("Show", "Notifications")
	b.click("Decided")
	b.sees(in("Details"), "applicant bob")
	b.offersNot("Claim", "Complete")
	b.picture("people-notification")
	b.click("Dismiss")
	b.choose("For", "me")
	b.sees("main", "No open task")
}
