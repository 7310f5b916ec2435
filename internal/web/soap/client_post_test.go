package soap

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"go.opentelemetry.io/otel/codes"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/bpelrun/bpelrun/internal/report/telemetry"
	"github.com/bpelrun/bpelrun/internal/web/outbound"
)

// mirror redirects to the query's "to", and otherwise replies with what it was sent.
func mirror(w http.ResponseWriter, r *http.Request) {
	if to := r.URL.Query().Get("to"); to != "" {
		w.Header().Set("Location", to)
		w.WriteHeader(http.StatusFound)
		return
	}
	data, _ := io.ReadAll(r.Body)
	elements, _ := open(data, "")
	user, _, _ := r.BasicAuth()
	seen := fmt.Sprintf("%s %s user=%s key=%s referer=%s;%s",
		r.Method, texts(elements.body), user, r.Header.Get("X-Key"), r.Referer(), r.Header.Get("Traceparent"))
	_, _ = io.WriteString(w, wrapped("<d:said>"+seen+"</d:said>"))
}

func TestHeadersAreReadForEachAttempt(t *testing.T) {
	r := newRequest(t, compileEcho(t, deskFile(t, "desk.wsdl")), "echo", serve(t, mirror))
	for _, c := range []struct {
		header        http.Header
		err           error
		start, within string
	}{
		{http.Header{"x-key": {"one"}}, nil, "reply", "key=one"},
		{http.Header{"X-Key": {"two"}}, nil, "reply", "key=two"},
		{http.Header{"X-Key": {"secret\r\n"}}, nil, "permanent", "X-Key has a line break"},
		{http.Header{"Bearer secret": {""}}, nil, "permanent", "name of one of its headers"},
		{nil, errors.New("no such file"), "retry", "reading its headers: no such file"},
	} {
		r.Settings.Header = func() (http.Header, error) { return c.header, c.err }
		wantOutcome(t, attempt(t, outbound.NewClient(outbound.Options{Protocol: WriteCall}), r), c.start, c.within)
	}
}

func TestRedirects(t *testing.T) {
	v := compileEcho(t, deskFile(t, "desk.wsdl"))
	partner := serve(t, mirror)
	other := serve(t, mirror)
	forbidden := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a host that is not allowed was called") })
	via := func(from, to string) string { return from + "/?to=" + url.QueryEscape(to) }
	const kept, dropped = "POST hi user=clerk key=k referer=;", "POST hi user= key= referer=;"
	for name, c := range map[string]struct{ to, start, within string }{
		"same host":    {"/moved", "reply", kept},
		"in full":      {partner + "/moved", "reply", kept},
		"another host": {other, "reply", dropped},
		"and back":     {via(other, partner), "reply", dropped},
		"not allowed":  {withCredentials(forbidden), "permanent", strings.TrimPrefix(forbidden, "http://") + `" to Options.PartnerHosts`},
		"second hop":   {via(other, forbidden), "permanent", "Options.PartnerHosts"},
		"not http":     {"mailto:secret", "permanent", "302 Found without"},
		"unreadable":   {"/%zz?secret", "permanent", "302 Found without"},
		"endless":      {"#again", "permanent", "more than 5 times"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRequest(t, v, "echo", via(strings.Replace(partner, "//", "//clerk:secret@", 1), c.to))
			r.Settings.Header = func() (http.Header, error) { return http.Header{"X-Key": {"k"}}, nil }
			r.Allowed = func(u *url.URL) bool { return "http://"+u.Host != forbidden }
			wantOutcome(t, attempt(t, outbound.NewClient(outbound.Options{Protocol: WriteCall}), r), c.start, c.within)
		})
	}
	secure := httptest.NewTLSServer(http.HandlerFunc(mirror))
	defer secure.Close()
	client := outbound.NewClient(outbound.Options{Protocol: WriteCall})
	r := newRequest(t, v, "echo", via(secure.URL, forbidden))
	r.Settings.Client, r.Allowed = secure.Client(), func(*url.URL) bool { return true }
	wantOutcome(t, attempt(t, client, r), "permanent", "from https to http")
}

func TestEachAttemptIsASpan(t *testing.T) {
	spans := tracetest.NewSpanRecorder()
	client := outbound.NewClient(outbound.Options{Protocol: WriteCall, Tracer: telemetry.NewTracer(sdk.NewTracerProvider(sdk.WithSpanProcessor(spans)))})
	r := newRequest(t, compileEcho(t, deskFile(t, "desk.wsdl")), "echo", serve(t, mirror))
	const trace = "00-0123456789abcdef0123456789abcdef-"
	r.Trace = trace + "0123456789abcdef-01"
	got := attempt(t, client, r)
	wantOutcome(t, got, "reply", trace+spans.Ended()[0].SpanContext().SpanID().String())

	r.Address = withCredentials(serve(t, http.NotFound))
	attempt(t, client, r)
	failed := spans.Ended()[1]
	wantOutcome(t, failed.Name()+" "+failed.Status().Description, "desk/echo", "404")
	if failed.Status().Code != codes.Error {
		t.Errorf("the span's status is %v", failed.Status())
	}
}

func TestOneAttemptIsOneRequestOnAWarmConnection(t *testing.T) {
	var requests atomic.Int32
	r := newRequest(t, compileEcho(t, deskFile(t, "desk.wsdl")), "echo", serve(t, func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) > 1 {
			panic(http.ErrAbortHandler) // It has done the work, and hangs up.
		}
		mirror(w, r)
	}))
	client := outbound.NewClient(outbound.Options{Protocol: WriteCall})
	wantOutcome(t, attempt(t, client, r), "reply", "POST")
	wantOutcome(t, attempt(t, client, r), "retry", "")
	if requests.Load() != 2 {
		t.Errorf("two attempts were %d requests", requests.Load())
	}
}
