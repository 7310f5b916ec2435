package console_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/internal/test/pgtest"
	"github.com/bpelrun/bpelrun/store/postgres"
)

const samples = "../../../samples/"

type review struct {
	ID        string   `json:"documentId"`
	Document  string   `json:"document"`
	Reviewers []string `json:"reviewer"`
}

// serve runs an engine for the browser. It is below a prefix, as it would be in an embedding program.
func (b *browser) serve(o bpelrun.Options, paths ...string) *bpelrun.Engine {
	b.t.Helper()
	e, err := b.openEngine(o)
	b.must(err)
	server := httptest.NewServer(http.StripPrefix("/bpel", e.Handler()))
	b.t.Cleanup(func() {
		b.do(chromedp.Navigate("about:blank")) // or the page would log that the server has gone
		server.Close()
		b.must(e.Close())
	})
	b.url = server.URL + "/bpel/"
	for _, path := range paths {
		_, err = e.DeployPath(b.t.Context(), path)
		b.must(err)
	}
	return e
}

func (b *browser) openEngine(o bpelrun.Options) (*bpelrun.Engine, error) {
	ctx := b.t.Context()
	if !b.isOnPostgres {
		return bpelrun.Open(ctx, b.t.TempDir(), o)
	}
	shared, err := postgres.Open(ctx, pgtest.URL(b.t))
	if err != nil {
		return nil, err
	}
	return bpelrun.OpenStore(ctx, shared, o)
}

// onBothStores runs a test with a browser whose server is on bbolt, and with one whose server is on PostgreSQL.
func onBothStores(t *testing.T, test func(*browser), expected ...int) {
	t.Parallel()
	for _, name := range []string{"bbolt", "PostgreSQL"} {
		t.Run(name, func(t *testing.T) {
			b := newBrowser(t, expected...)
			b.isOnPostgres = name == "PostgreSQL"
			test(b)
		})
	}
}

// send returns the instance that got the message.
func (b *browser) send(e *bpelrun.Engine, operation string, body bpelrun.Data) string {
	b.t.Helper()
	receipt, err := e.Send(b.t.Context(), bpelrun.Message{Process: "Review", Operation: operation, Body: body})
	b.must(err)
	return receipt.Instance
}

// stuckReview starts a review by services, of which all accept but for "security". That one fails until it is mended.
func (b *browser) stuckReview(r review, tokens ...bpelrun.Token) (e *bpelrun.Engine, instance string, mend func()) {
	b.t.Helper()
	var mended atomic.Bool
	checker := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		question, _ := io.ReadAll(r.Body)
		if strings.Contains(string(question), "security") && !mended.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		w.Header().Set("Content-Type", "text/xml")
		_, _ = io.WriteString(w, `<Envelope xmlns="http://schemas.xmlsoap.org/soap/envelope/"><Body>
			<verdict xmlns="urn:example:checker"><accept>true</accept></verdict></Body></Envelope>`)
	}))
	b.t.Cleanup(checker.Close)
	e = b.serve(bpelrun.Options{
		Addresses: map[string]string{"checker": checker.URL},
		Calls:     map[string]bpelrun.Calls{"": {Attempts: 3, Pause: 20 * time.Millisecond}},
		Tokens:    tokens,
	}, samples+"review-services")
	return e, b.send(e, "review", bpelrun.Value(r)), func() { mended.Store(true) }
}

var contract = review{"D-1", "Supplier contract", []string{"legal", "finance", "security", "purchasing"}}
