package soap

import (
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/partner"
	"github.com/bpelrun/bpelrun/internal/web/outbound"
)

func TestAFailureHasTheStartOfThePartnersTextWithoutCredentials(t *testing.T) {
	const key = "k3y5/part+rest=="
	v := compileEcho(t, deskFile(t, "desk.wsdl"))
	for _, c := range []struct {
		name        string
		status      int
		media, body string
		want        string
	}{
		{"lines", 503, "text/plain", "  no such\r\n\tdesk\x1b ", "no such desk"},
		{"a page", 502, "text/html", "<style>p {}</style><h1>Down</h1><script>go()</script><p>R&amp;D works", "Down R&D works"},
		{"Latin-1", 500, "text/plain; charset=iso-8859-1", "geschlo\xdfen", "geschloßen"},
		{"long", 500, "text/plain", strings.Repeat("ab ", 100_000), strings.Repeat("ab ", 100) + "…"},
		{"binary", 500, "image/png", "\x89PNG\x00\x00", ""},
		{"a header", 400, "text/plain", "bad key " + key, "bad key ***"},
		{"an escaped header", 400, "text/plain", "bad key " + url.QueryEscape(key), "bad key ***%2F***%2B***%3D%3D"},
		{"the address", 403, "text/plain", "clerk:pw1 Y2xlcms6cHcx ?token=t0ken&v=2", "clerk:*** *** ?token=***&v=2"},
		{"refused credentials", 401, "text/plain", "the key k3y… is wrong", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			address := serve(t, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", c.media)
				w.WriteHeader(c.status)
				_, _ = io.WriteString(w, c.body)
			})
			r := newRequest(t, v, "echo", strings.Replace(address, "//", "//clerk:pw1@", 1)+"/?token=t0ken&v=2")
			r.Settings.Header = func() (http.Header, error) { return http.Header{"X-Key": {key}}, nil }
			client := outbound.NewClient(outbound.Options{Protocol: WriteCall})
			defer client.Close()
			var failure *partner.Error
			client.Call(t.Context(), r, func(_ message.Answer, err error) { failure, _ = errors.AsType[*partner.Error](err) })
			if failure.Said != c.want {
				t.Errorf("got %q, want %q", failure.Said, c.want)
			}
			if !strings.HasSuffix(failure.Error(), outbound.StatusText(c.status)) {
				t.Errorf("the error, which reaches callers, is %q", failure)
			}
		})
	}
}
