package telemetry

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"go.opentelemetry.io/otel/trace/noop"
)

func TestTracestateIsHandedOnInTheStoredText(t *testing.T) {
	const parent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
	var long []string
	for i := range 10 {
		long = append(long, fmt.Sprintf("k%d=%s", i, strings.Repeat("v", 100)))
	}
	for want, lines := range map[string][]string{"": nil, "a=1 2,b=2": {"a=1 2", "b=2"}, strings.Join(long[:4], ","): long} {
		request := httptest.NewRequest(http.MethodPost, "/", nil)
		request.Header = http.Header{"Traceparent": {parent}, "Tracestate": lines}
		stored, _ := NewTracer(noop.NewTracerProvider()).Serve(request, "in")
		sent := http.Header{}
		NewTracer(noop.NewTracerProvider()).Call(stored, "out", "instance", sent)
		if sent.Get("Traceparent") != parent || sent.Get("Tracestate") != want {
			t.Errorf("%q was handed on as %v", lines, sent)
		}
	}
}
