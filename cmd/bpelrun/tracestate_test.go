package main

import (
	"net/http"
	"strings"
	"testing"
)

func TestTracestateOutlivesARestart(t *testing.T) {
	t.Parallel()
	before, after, data := startPartner(t), startPartner(t), t.TempDir()
	before.down.Store(true)
	collector := startMock(t, func(http.ResponseWriter, *http.Request) {})
	s := startServer(t, data, "--otlp-endpoint", collector, "--call-attempts", "1", "--partner", "far="+before.URL, deskPath)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.url+operationPath("Relay", "relay"), strings.NewReader(`{"text":"t"}`))
	must(t, err)
	request.Header.Set("Traceparent", "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01")
	request.Header.Set("Tracestate", "shop=1,bank=2")
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	must(t, response.Body.Close())
	s.kill()

	s = startServer(t, data, "--otlp-endpoint", collector, "--partner", "far="+after.URL, deskPath)
	s.cli("incidents", "retry", "--all").want(0, "retried")
	s.await("completed", "instances")
	if sent := after.last.Load(); sent.Get("Tracestate") != "shop=1,bank=2" {
		t.Errorf("the partner got %v", sent)
	}
}
