package server_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/internal/lang/source"
	"github.com/bpelrun/bpelrun/internal/report/telemetry"
	"github.com/bpelrun/bpelrun/internal/web/api"
	"github.com/bpelrun/bpelrun/internal/web/server"
	"github.com/bpelrun/bpelrun/store"
	"github.com/bpelrun/bpelrun/store/bolt"
)

// crowd is one review with many reviewers, who are called r1, r2 and so on.
type crowd struct {
	tb      testing.TB
	engine  *engine.Engine
	handler http.Handler
	id      string
	path    string // of the instance
}

func (c *crowd) must(err error) {
	c.tb.Helper()
	if err != nil {
		c.tb.Fatal(err)
	}
}

func openBolt(tb testing.TB) store.Store {
	db, err := bolt.Open(filepath.Join(tb.TempDir(), "test.db"))
	if err != nil {
		tb.Fatal(err)
	}
	return db
}

func openCrowdEngine(tb testing.TB, config engine.Config) *crowd {
	c := &crowd{tb: tb}
	config.Metrics = telemetry.NewMetrics()
	var err error
	c.engine, err = engine.Open(tb.Context(), config)
	c.must(err)
	tb.Cleanup(func() {
		c.engine.Close()
		config.Store.Close()
	})
	c.handler = server.New(c.engine, server.Options{Store: config.Store})
	return c
}

// newCrowd returns once every reviewer is waited for, and so is the end of the reviews.
func newCrowd(tb testing.TB, config engine.Config, reviewers int) *crowd {
	allWait := make(chan struct{})
	var mu sync.Mutex
	waits := 0
	config.Observe = func(_ *catalog.Version, _ ident.ID, _ kernel.Head, events []kernel.Event) {
		mu.Lock()
		defer mu.Unlock()
		for _, event := range events {
			if event.Kind != kernel.Waiting {
				continue
			}
			waits++
			if waits == reviewers+1 {
				close(allWait)
			}
		}
	}
	c := openCrowdEngine(tb, config)
	c.start("review", reviewers)
	<-allWait
	return c
}

// start deploys a sample of a review, and starts it.
func (c *crowd) start(sample string, reviewers int) {
	files, err := source.Open("../../../samples/" + sample)
	c.must(err)
	_, err = c.engine.Catalog.Deploy(c.tb.Context(), files)
	c.must(err)
	names := make([]string, reviewers)
	for i := range names {
		names[i] = fmt.Sprintf(`"r%d"`, i+1)
	}
	receipt := c.do(http.MethodPost, operation("Review", "review"), `{"documentId":"D-1","document":"Lease","reviewer":[`+strings.Join(names, ",")+"]}")
	c.id = read[api.Receipt](c, receipt).Instance
	c.path = "/v1/instances/" + c.id
}

// request takes headers as names and values in turn.
func (c *crowd) request(method, path, body string, headers ...string) *httptest.ResponseRecorder {
	r := httptest.NewRequestWithContext(context.Background(), method, "http://localhost"+path, strings.NewReader(body))
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	w := httptest.NewRecorder()
	c.handler.ServeHTTP(w, r)
	return w
}

// do is request for one that must not fail.
func (c *crowd) do(method, path, body string, headers ...string) *httptest.ResponseRecorder {
	c.tb.Helper()
	w := c.request(method, path, body, headers...)
	if w.Code >= http.StatusBadRequest {
		c.tb.Fatalf("%s %s: %d %s", method, path, w.Code, w.Body)
	}
	return w
}

func (c *crowd) get(rest string, headers ...string) *httptest.ResponseRecorder {
	c.tb.Helper()
	return c.do(http.MethodGet, c.path+rest, "", headers...)
}

func read[T any](c *crowd, w *httptest.ResponseRecorder) (value T) {
	c.tb.Helper()
	c.must(json.Unmarshal(w.Body.Bytes(), &value))
	return value
}

func (c *crowd) verdict(reviewer int) {
	c.tb.Helper()
	c.do(http.MethodPost, operation("Review", "submitReview"), fmt.Sprintf(`{"documentId":"D-1","reviewer":"r%d","accept":true}`, reviewer))
}

// poll asks what the console's page asks, and returns the tag for the next time.
func (c *crowd) poll(tag string) string {
	c.tb.Helper()
	w := c.get("?brief=true&limit=1", "If-None-Match", tag)
	if w.Code == http.StatusOK {
		c.get("/lanes?limit=12")
		c.get("/waits?limit=4")
		c.get("/history?limit=25")
	}
	return w.Header().Get("ETag")
}

// measure repeats a poll, and reports its processor time, which a busy machine distorts less than the elapsed time.
func measure(b *testing.B, prepare, poll func()) {
	used := func() time.Duration {
		var usage syscall.Rusage
		if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
			b.Fatal(err)
		}
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	var total time.Duration
	for b.Loop() {
		b.StopTimer()
		prepare()
		b.StartTimer()
		before := used()
		poll()
		total += used() - before
	}
	b.ReportMetric(total.Seconds()*1000/float64(b.N), "cpu-ms/op")
}

// BenchmarkPoll measures the requests of the console's page for an instance with 10,000 handler instances.
func BenchmarkPoll(b *testing.B) {
	c := newCrowd(b, engine.Config{Store: openBolt(b)}, 10_000)
	tag := ""
	poll := func() { tag = c.poll(tag) }
	b.Run("first", func(b *testing.B) {
		measure(b, func() { c.handler = server.New(c.engine, server.Options{}) }, poll)
	})
	poll()
	b.Run("unchanged", func(b *testing.B) { measure(b, func() {}, poll) })
	reviewer := 0
	nextVerdict := func() {
		reviewer++
		c.verdict(reviewer)
	}
	b.Run("verdict", func(b *testing.B) { measure(b, nextVerdict, poll) })
}
