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
	inProcess := func(e *bpelrun.Engine) target { return embedded{e} }
	throughHandler := func(e *bpelrun.Engine) target { return handlerTarget{embedded{e}, e.Handler()} }
	b.Run("embedded", func(b *testing.B) { benchmarkInMemory(b, inProcess, jsonWire{}) })
	b.Run("json", func(b *testing.B) { benchmarkInMemory(b, throughHandler, jsonWire{}) })
	b.Run("soap", func(b *testing.B) { benchmarkInMemory(b, throughHandler, soapWire{}) })
}

// handlerTarget gives messages to an engine's HTTP handler, without a network.
type handlerTarget struct {
	embedded
	handler http.Handler
}

func (t handlerTarget) send(ctx context.Context, p post) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://localhost"+p.path(), strings.NewReader(p.body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if p.soap {
		request.Header.Set("Content-Type", "text/xml; charset=utf-8")
	}
	response := httptest.NewRecorder()
	t.handler.ServeHTTP(response, request)
	if response.Code > http.StatusAccepted {
		return nil, fmt.Errorf("%s: status %d: %s", p.operation, response.Code, response.Body)
	}
	return response.Body.Bytes(), nil
}

// benchmarkInMemory runs reviews on a new engine, one at a time.
func benchmarkInMemory(b *testing.B, targetOf func(*bpelrun.Engine) target, w wire) {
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
	t := targetOf(engine)
	counted.writes.Store(0)
	counted.bytes.Store(0)
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		// The ids ascend, because this store is slow to insert a key before many others.
		if err := review(ctx, t, w, fmt.Sprintf("d%07d", i), i); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(counted.writes.Load())/float64(b.N), "writes/op")
	b.ReportMetric(float64(counted.bytes.Load())/float64(b.N), "written-B/op")
}
