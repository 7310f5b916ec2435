package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/internal/tool/memstore"
	"github.com/bpelrun/bpelrun/store"
)

// countingStore counts what is written to a store.
type countingStore struct {
	store.Store
	writes, bytes atomic.Int64
}

func (s *countingStore) Commit(ctx context.Context, b *store.Batch) (store.Revision, error) {
	s.writes.Add(int64(len(b.Writes)))
	for _, w := range b.Writes {
		s.bytes.Add(int64(len(w.Key) + len(w.Value)))
	}
	return s.Store.Commit(ctx, b)
}

// BenchmarkReviewInMemory measures what a review costs without a disk or a network, and what it asks a store to write.
func BenchmarkReviewInMemory(b *testing.B) {
	b.Run("embedded", func(b *testing.B) {
		benchmarkInMemory(b, func(e *bpelrun.Engine) func(id string, i int) error {
			return func(id string, i int) error { return review(b.Context(), embedded{e}, config{}.wire(), id, i) }
		})
	})
	for _, form := range []reviewForm{jsonReview, soapReview} {
		b.Run(form.name, func(b *testing.B) {
			benchmarkInMemory(b, func(e *bpelrun.Engine) func(id string, i int) error {
				handler := e.Handler()
				return func(id string, _ int) error { return form.post(handler, id) }
			})
		})
	}
}

// reviewForm has the messages of a review in one protocol. In them, ID stands for the document, and WHO for a reviewer.
type reviewForm struct {
	name, contentType     string
	path                  func(operation string) string
	start, verdict, query string
}

var jsonReview = reviewForm{
	name: "json", contentType: "application/json",
	path:    func(operation string) string { return "/v1/processes/Review/operations/" + operation },
	start:   `{"documentId":"ID","document":"text","reviewer":["` + strings.Join(reviewers, `","`) + `"]}`,
	verdict: `{"documentId":"ID","reviewer":"WHO","accept":true,"comment":"fine"}`,
	query:   `{"documentId":"ID"}`,
}

var soapReview = reviewForm{
	name: "soap", contentType: "text/xml; charset=utf-8",
	path:    func(string) string { return "/soap/Review/client" },
	start:   reviewEnvelope("review", "<document>text</document><reviewer>"+strings.Join(reviewers, "</reviewer><reviewer>")+"</reviewer>"),
	verdict: reviewEnvelope("submitReview", "<reviewer>WHO</reviewer><accept>true</accept><comment>fine</comment>"),
	query:   reviewEnvelope("getResult", ""),
}

func reviewEnvelope(element, content string) string {
	return `<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body><` + element + ` xmlns="urn:example:review">` +
		`<documentId>ID</documentId>` + content + `</` + element + `></s:Body></s:Envelope>`
}

// post takes one review through a handler.
func (form reviewForm) post(handler http.Handler, id string) error {
	send := func(operation, body string) error {
		request, err := http.NewRequestWithContext(context.Background(), http.MethodPost, "http://localhost"+form.path(operation),
			strings.NewReader(strings.Replace(body, "ID", id, 1)))
		if err != nil {
			return err
		}
		request.Header.Set("Content-Type", form.contentType)
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, request)
		if response.Code > http.StatusAccepted {
			return fmt.Errorf("%s: status %d: %s", operation, response.Code, response.Body)
		}
		return nil
	}
	if err := send("review", form.start); err != nil {
		return err
	}
	for _, name := range reviewers {
		if err := send("submitReview", strings.Replace(form.verdict, "WHO", name, 1)); err != nil {
			return err
		}
	}
	return send("getResult", form.query)
}

// benchmarkInMemory runs reviews, one at a time, with the function that client returns for a new engine.
func benchmarkInMemory(b *testing.B, client func(*bpelrun.Engine) func(id string, i int) error) {
	ctx := b.Context()
	counted := &countingStore{Store: memstore.New()}
	engine, err := bpelrun.OpenStore(ctx, counted, bpelrun.Options{})
	if err != nil {
		b.Fatal(err)
	}
	defer embedded{engine}.close()
	if _, err := engine.DeployPath(ctx, "../../../samples/review-deadline"); err != nil {
		b.Fatal(err)
	}
	oneReview := client(engine)
	counted.writes.Store(0)
	counted.bytes.Store(0)
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		// The ids ascend, because this store is slow to insert a key before many others.
		if err := oneReview(fmt.Sprintf("d%07d", i), i); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(counted.writes.Load())/float64(b.N), "writes/op")
	b.ReportMetric(float64(counted.bytes.Load())/float64(b.N), "written-B/op")
}
