package console_test

import (
	"archive/zip"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/internal/test/proctest"
)

func (b *browser) upload(folder string) {
	b.t.Helper()
	file, err := os.Create(filepath.Join(b.t.TempDir(), "upload.zip"))
	b.must(err)
	archive := zip.NewWriter(file)
	b.must(archive.AddFS(os.DirFS(folder)))
	b.must(archive.Close())
	b.must(file.Close())
	b.until("find.control('Files or a zip')")
	b.do(chromedp.SetUploadFiles("[name=files]", []string{file.Name()}))
	b.click("Deploy")
}

func TestDeployRetireAndRemove(t *testing.T) {
	b := newBrowser(t, http.StatusBadRequest, http.StatusNotFound)
	b.serve(bpelrun.Options{})
	b.open("/processes")
	b.sees("main", "Nothing is deployed")
	b.click("Deploy…")
	b.upload(samples + "review-services") // imports from outside its folder
	b.sees("dialog .problem", "review.wsdl")
	b.upload(samples + "review")
	b.click("Review v1")
	b.sees(".diagram", "ReceiveVerdict")
	b.picture("process")
	b.offersNot("Remove…")
	b.click("Retire", "Activate")
	b.sees("h1", "active")
	b.click("Retire", "Remove…", "Remove")
	b.sees("main", "Nothing is deployed")
}

func TestHeldMessagesAndDeadLetters(t *testing.T) {
	b := newBrowser(t)
	e := b.serve(bpelrun.Options{}, samples+"review")
	b.open("/instances/" + b.send(e, "review", bpelrun.Value(contract)))
	b.send(e, "submitReview", bpelrun.JSON(`{"documentId":"D-1","reviewer":"leagl","accept":true}`))
	b.sees(".verdict", "holds messages")
	b.sees(in("Held messages"), "submitReview", "leagl")
	b.click("Terminate…", "Terminate")
	b.sees(".verdict", "terminated")

	b.click("Messages")
	b.choose("State", "dead letter")
	b.sees("table", "submitReview", "dead letter")
	b.picture("messages")
	b.click("Show")
	b.sees("dialog pre", ">leagl<")
	b.click("Close")
	b.send(e, "review", bpelrun.Value(review{"D-1", "Again", []string{"leagl", "legal"}}))
	b.click("Send again")
	b.sees("main", "No message matches")

	b.send(e, "submitReview", bpelrun.JSON(`{"documentId":"D-2","reviewer":"legal","accept":true}`))
	b.choose("State", "held")
	b.sees("table", "D-2")
	b.click("Drop…", "Drop")
	b.sees("main", "No message matches")
}

func TestFiltersAndPages(t *testing.T) {
	b := newBrowser(t, http.StatusNotFound)
	e := b.serve(bpelrun.Options{}, samples+"review")
	oldest := b.send(e, "review", bpelrun.Value(review{ID: "a&b=c #1"}))
	for i := range 50 {
		b.send(e, "review", bpelrun.Value(review{ID: string(rune('一' + i))}))
	}
	const rows = "document.querySelectorAll('tbody tr').length === "
	b.open("/instances")
	b.until(rows + "50")
	b.click("Next")
	b.sees("table", oldest)
	b.click("Back")
	b.until(rows + "50")
	b.fill("Correlation value", "a&b=c #1")
	b.press(kb.Enter)
	b.until(rows + "1")
	b.do(chromedp.Reload())
	b.sees("table", oldest)
	b.until(rows + "1")

	b.open("/instances?since=2999-01-01T00:00")
	b.sees("main", "No instance matches")
	b.open("/instances/%E0")
	b.sees(".problem", "no such instance")
}

func TestBackupAndCompaction(t *testing.T) {
	b := newBrowser(t)
	b.serve(bpelrun.Options{}, samples+"review")
	downloads := t.TempDir()
	_, err := chromedp.CallBrowser(b.ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: downloads})
	b.must(err)
	b.open("/store")
	b.click("Download a backup", "Compact")
	b.sees(in("Compaction"), "The file went from")
	b.picture("store")

	var files []string
	b.wait("a download", func() bool {
		files, _ = filepath.Glob(filepath.Join(downloads, "bpelrun-*.db"))
		return files != nil
	})
	backup, err := os.Open(files[0])
	b.must(err)
	defer backup.Close()
	b.must(bpelrun.Restore(t.TempDir(), backup))
}

func TestSignInAndRoles(t *testing.T) {
	b := newBrowser(t, http.StatusUnauthorized)
	token := func(role bpelrun.Role) bpelrun.Token {
		return bpelrun.Token{Name: "as-" + string(role), Secret: "0123456789abcdef-" + string(role), Roles: []bpelrun.Role{role}}
	}
	_, id, _ := b.stuckReview(contract, token("read"), token("send"), token("tasks"), token("admin"))
	signIn := func(role bpelrun.Role, sections string) {
		t.Helper()
		b.fill("Token", token(role).Secret+" ")
		b.press(kb.Enter)
		b.sees("#bar", token(role).Name)
		if got := b.text("nav a"); got != sections {
			t.Errorf("%s is offered %q, want %q", role, got, sections)
		}
	}
	b.open("/instances/" + id)
	b.fill("Token", "пароль")
	b.press(kb.Enter)
	b.sees(".problem", "does not know this token")
	b.picture("sign-in")

	signIn("read", "Instances Incidents Messages Tasks Processes")
	b.do(chromedp.Reload())
	b.sees(in("Incidents"), "503")
	b.offersNot("Retry", "Skip…", "Suspend", "Edit verdict", "Post reviewFinished")
	b.click("Sign out")
	b.until("sessionStorage.length + localStorage.length === 0")

	signIn("admin", "Instances Incidents Messages Tasks Processes Store")
	b.open("/instances/" + id)
	b.click("Suspend", "Latest")
	b.sees(in("History"), "as-admin")
	b.click("Sign out")

	signIn("tasks", "Tasks")
	b.open("/instances/" + id)
	b.sees("main", "needs a token with the role read")
	b.click("Tasks")
	b.sees("main", "No open task")
	b.click("Sign out")

	signIn("send", "Processes")
	b.click("Processes", "Review")
	b.until("find.control('Post review')")
	b.offersNot("Retire")
}

func TestMarkupStaysText(t *testing.T) {
	const markup = `"><img src=x onerror=alert(1)>`
	b := newBrowser(t)
	e := b.serve(bpelrun.Options{}, samples+"review-tasks", "testdata/claim")
	showsAsText := func(selector, text string) {
		t.Helper()
		b.sees(selector, text)
		b.lacks("main img, dialog img")
	}
	b.open("/instances/" + b.send(e, "review", bpelrun.Value(review{markup, markup, []string{markup}})))
	for _, part := range []string{".facts", in("Waiting"), in("Private to #1"), in("Shared variables")} {
		showsAsText(part, "<img src=x")
	}
	b.click("Tasks")
	showsAsText("table", markup)
	b.click("Review " + markup)
	showsAsText("h1", markup)
	showsAsText(in("Details"), markup)
	b.click("Processes", "Claim")
	showsAsText(".diagram svg", "<img src=x>")
}

func TestTasksShowSearchValues(t *testing.T) {
	b := newBrowser(t)
	settings := bpelrun.ProcessSettings{Search: map[string]string{"title": "$request/r:document"}}
	e := b.serve(bpelrun.Options{Processes: map[string]bpelrun.ProcessSettings{"Review": settings}}, samples+"review-tasks")
	b.send(e, "review", bpelrun.Value(contract))
	b.open("/tasks")
	b.sees(`td[data-column="Key"]`, "title Supplier contract")
}

func TestThePageOfANamesakeOutlastsRetiringAndActivating(t *testing.T) {
	b := newBrowser(t)
	e := b.serve(bpelrun.Options{})
	for _, namespace := range []string{"urn:old", "urn:new"} {
		deployed, err := e.Deploy(t.Context(), proctest.MoveProcess(proctest.Named("P", proctest.Begin), namespace))
		b.must(err)
		if namespace == "urn:old" {
			b.must(e.Retire(t.Context(), deployed.Processes[0].Name))
		}
	}
	b.open("/processes/P")
	b.sees("h1", "P~", "active")
	b.click("Retire")
	b.sees("h1", "retired")
	b.click("Activate")
	b.sees("h1", "active")
	b.sees("main", "urn:new")
	b.sees(in("Versions"), "v1", "active")
}
