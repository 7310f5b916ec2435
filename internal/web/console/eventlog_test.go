package console_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/bpelrun/bpelrun"
)

// downloadLog saves the event log that the page offers, and returns its text.
func (b *browser) downloadLog(format, extension string) string {
	b.t.Helper()
	folder := b.t.TempDir()
	_, err := chromedp.CallBrowser(b.ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder})
	b.must(err)
	b.click("Event log…")
	b.choose("Format", format)
	b.picture("event-log")
	b.click("Download")
	b.sees("#notice", "Downloaded events-")
	var text []byte
	b.wait("a download", func() bool {
		if files, _ := filepath.Glob(filepath.Join(folder, "events-*."+extension)); files != nil {
			text, _ = os.ReadFile(files[0])
		}
		return len(text) > 0
	})
	return string(text)
}

func TestTheEventLogIsDownloadedWithTheToken(t *testing.T) {
	b := newBrowser(t, http.StatusUnauthorized)
	reader := bpelrun.Token{Name: "analyst", Secret: "0123456789abcdef-read", Roles: []bpelrun.Role{"read"}}
	e := b.serve(bpelrun.Options{Tokens: []bpelrun.Token{reader}}, samples+"review")
	first := b.send(e, "review", bpelrun.Value(contract))
	second := b.send(e, "review", bpelrun.Value(review{"D-2", "Lease", []string{"legal"}}))
	check := func(log, format string, hasFirst, hasSecond bool) {
		t.Helper()
		if !strings.Contains(log, format) || strings.Contains(log, first) != hasFirst || strings.Contains(log, second) != hasSecond {
			t.Errorf("want %q, the first instance %v and the second %v, but got:\n%.500s", format, hasFirst, hasSecond, log)
		}
	}
	b.open("/processes/Review")
	b.fill("Token", reader.Secret)
	b.press(kb.Enter)
	check(b.downloadLog("XES, for process mining", "xes"), "<log xes.version", true, true)
	b.open("/instances?key=D-2")
	check(b.downloadLog("CSV, for spreadsheets", "csv"), "event,time,process", false, true)
	b.open("/instances/" + first)
	check(b.downloadLog("BPAF, for workflow analytics", "xml"), "<EventDetails", true, false)

	// The next answer begins well, and then breaks off.
	b.click("Event log…")
	b.until(`(original => window.fetch = (address, options) => address.startsWith("v1/events")
		? Promise.resolve(new Response(new ReadableStream({ pull: (stream) => stream.error(new TypeError("terminated")) })))
		: original(address, options))(fetch)`)
	b.click("Download")
	b.sees("dialog .problem", "broke off, so nothing was saved")
}

func TestASubflowAndItsParentLeadToEachOther(t *testing.T) {
	b := newBrowser(t)
	folder := t.TempDir()
	for name, node := range map[string]string{
		"Review": `<process-state name="n"><sub-process name="Check"/></process-state>`,
		"Check":  `<state name="n"/>`,
	} {
		text := `<process-definition name="` + name + `"><start-state name="s"><transition to="n"/></start-state>` + node + `</process-definition>`
		b.must(os.WriteFile(filepath.Join(folder, name+".jpdl"), []byte(text), 0o600))
	}
	parent := b.send(b.serve(bpelrun.Options{}, folder), "start", bpelrun.Value(struct{}{}))
	b.open("/instances/" + parent)
	b.sees(in("Waiting"), "in instance")
	child := b.text(in("Waiting") + " a.id")
	b.sees(in("History"), "in instance "+child)
	b.picture("parent")
	b.click(child)
	b.sees(".facts", "Started by", parent)
	b.sees(in("History"), "by instance "+parent)
}

func TestAnIncidentShowsThePartnersText(t *testing.T) {
	b := newBrowser(t)
	checker := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain")
		w.WriteHeader(http.StatusBadRequest)
		_, _ = io.WriteString(w, "no <b>such</b> department")
	}))
	t.Cleanup(checker.Close)
	e := b.serve(bpelrun.Options{Addresses: map[string]string{"checker": checker.URL}}, samples+"review-services")
	b.open("/instances/" + b.send(e, "review", bpelrun.Value(review{"D-1", "Lease", []string{"legal"}})))
	b.sees(in("Incidents"), "400 Bad Request: no <b>such</b> department")
	b.sees(in("History"), "no <b>such</b> department")
	b.picture("partners-text")
}
