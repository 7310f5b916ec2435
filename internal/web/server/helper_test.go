package server_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/addresses"
	"github.com/bpelrun/bpelrun/internal/lang/source"
	"github.com/bpelrun/bpelrun/internal/report/telemetry"
	"github.com/bpelrun/bpelrun/internal/web/access"
	"github.com/bpelrun/bpelrun/internal/web/api"
	"github.com/bpelrun/bpelrun/internal/web/outbound"
	"github.com/bpelrun/bpelrun/internal/web/server"
	"github.com/bpelrun/bpelrun/internal/web/soap"
	"github.com/bpelrun/bpelrun/store"
	"github.com/bpelrun/bpelrun/store/bolt"
)

// desk serves the processes of testdata/desk, and holds each answer against /openapi.json.
type desk struct {
	*httptest.Server
	t           *testing.T
	engine      *engine.Engine
	store       store.Store
	description *description
	token       string // the name of the one that is sent
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newDesk(t *testing.T, partners map[string]string) *desk {
	t.Helper()
	return openDesk(t, engine.Config{Calling: addresses.Config{Addresses: partners}}, server.Options{})
}

func openDesk(t *testing.T, config engine.Config, o server.Options) *desk {
	t.Helper()
	if o.Store == nil {
		db, err := bolt.Open(filepath.Join(t.TempDir(), "test.db"))
		must(t, err)
		o.Store = db
	}
	e, handler := openEngine(t, config, o)
	d := &desk{Server: httptest.NewServer(handler), t: t, engine: e, store: o.Store}
	t.Cleanup(func() {
		e.Close()
		d.Close()
	})
	d.description = readDescription(d.get("/openapi.json"))
	return d
}

func openEngine(t *testing.T, config engine.Config, o server.Options) (*engine.Engine, http.Handler) {
	t.Helper()
	client := outbound.NewClient(outbound.Options{Protocol: soap.WriteCall})
	config.Store, config.Metrics = o.Store, telemetry.NewMetrics()
	if config.Calling.Remote == nil {
		config.Calling.Remote = client.Call
	}
	e, err := engine.Open(t.Context(), config)
	must(t, err)
	t.Cleanup(func() {
		e.Close()
		client.Close()
		o.Store.Close()
	})
	files, err := source.Open("../../../testdata/desk")
	must(t, err)
	_, err = e.Catalog.Deploy(t.Context(), files)
	must(t, err)
	return e, server.New(e, o)
}

func secretOf(name string) string { return "the-long-secret-of-" + name }

func token(name, roles string, groups ...string) access.Token {
	token := access.Token{Name: name, Secret: secretOf(name), Groups: groups}
	for role := range strings.FieldsSeq(roles) {
		token.Roles = append(token.Roles, access.Role(role))
	}
	return token
}

func accounts(t *testing.T, tokens ...access.Token) func() access.Accounts {
	t.Helper()
	accounts, err := access.NewAccounts(tokens)
	must(t, err)
	return func() access.Accounts { return accounts }
}

// as returns the desk as the holder of a token sees it.
func (d *desk) as(name string) *desk {
	view := *d
	view.token = name
	return &view
}

type answer struct {
	t      *testing.T
	status int
	header http.Header
	body   string
}

// do sends a request with headers of the form "Name: value".
func (d *desk) do(method, path, body string, headers ...string) answer {
	d.t.Helper()
	request, err := http.NewRequestWithContext(d.t.Context(), method, d.URL+path, strings.NewReader(body))
	must(d.t, err)
	if d.token != "" {
		request.Header.Set("Authorization", "Bearer "+secretOf(d.token))
	}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	request.Host = request.Header.Get("Host")
	response, err := d.Client().Do(request)
	must(d.t, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	must(d.t, err)
	a := answer{d.t, response.StatusCode, response.Header, string(data)}
	if d.description != nil {
		d.description.check(request, a)
	}
	return a
}

func (d *desk) get(path string) answer { return d.do(http.MethodGet, path, "") }

func (d *desk) post(path, body string, headers ...string) answer {
	return d.do(http.MethodPost, path, body, headers...)
}

func (d *desk) delete(path string) answer { return d.do(http.MethodDelete, path, "") }

// only returns the one item of a list.
func only[T any](a answer) T {
	a.t.Helper()
	items := decode[api.Page[T]](a.want(200)).Items
	if len(items) != 1 {
		a.t.Fatalf("want one item: %s", a.body)
	}
	return items[0]
}

func operation(process, name string) string {
	return "/v1/processes/" + process + "/operations/" + name
}

func (a answer) want(status int, texts ...string) answer {
	a.t.Helper()
	if a.status != status {
		a.t.Fatalf("status %d, want %d: %s", a.status, status, a.body)
	}
	for _, text := range texts {
		if !strings.Contains(a.body, text) {
			a.t.Errorf("%q is not in: %s", text, a.body)
		}
	}
	return a
}

func (a answer) wantProblem(status int, detail string) api.Problem {
	a.t.Helper()
	p := decode[api.Problem](a.want(status))
	if a.header.Get("Content-Type") != "application/problem+json" || p.Status != status || !strings.Contains(p.Detail, detail) {
		a.t.Errorf("want a problem document with %q, got %s: %s", detail, a.header.Get("Content-Type"), a.body)
	}
	return p
}

func decode[T any](a answer) (value T) {
	a.t.Helper()
	must(a.t, json.Unmarshal([]byte(a.body), &value))
	return value
}

func (d *desk) wantInstances(count int) {
	d.t.Helper()
	if page := decode[api.Page[api.Summary]](d.get("/v1/instances")); len(page.Items) != count {
		d.t.Errorf("there are %d instances, want %d", len(page.Items), count)
	}
}
