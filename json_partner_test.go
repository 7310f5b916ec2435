package bpelrun_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/bpeltest"
	"github.com/bpelrun/bpelrun/internal/test/proctest"
)

func workAt(path string) map[string]bpelrun.HTTPOperation {
	return map[string]bpelrun.HTTPOperation{"work": {Method: http.MethodPost, Path: path}}
}

func TestAJSONPartnersCredentialsStayOnItsServer(t *testing.T) {
	seen := make(chan string, 10)
	note := func(r *http.Request) { seen <- r.Method + " " + r.URL.Path + " " + r.Header.Get("Authorization") }
	other := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		note(r)
		fmt.Fprint(w, body("a", 2))
	}))
	defer other.Close()
	own := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/token" {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, `{"access_token": "granted"}`)
			return
		}
		note(r)
		http.Redirect(w, r, other.URL+"/result", http.StatusSeeOther)
	}))
	defer own.Close()
	e := open(t, t.TempDir(), bpelrun.Options{
		Addresses:    map[string]string{"partner": own.URL},
		PartnerHosts: []string{other.Listener.Addr().String()},
		Calls: map[string]bpelrun.Calls{
			"": {Client: other.Client()},
			"partner": {
				Client: own.Client(), Operations: workAt("/jobs/{id}"), Gzip: true,
				OAuth2: &bpelrun.OAuth2{TokenURL: own.URL + "/token", ClientID: "shop"},
			},
		},
	})
	_, err := e.Deploy(t.Context(), proctest.Files(guarded(work)))
	must(t, err)
	_, err = e.Call(t.Context(), bpelrun.Message{Process: "P", Operation: "start", Body: bpelrun.JSON(body("a", 1))})
	must(t, err)
	equal(t, "requests", len(seen), 2)
	equal(t, "the partner gets", <-seen, "POST /jobs/a Bearer granted")
	equal(t, "the other server gets", <-seen, "GET /result ")
}

func TestReloadRefusesOperationsThatDoNotFit(t *testing.T) {
	withPath := func(path string) bpelrun.Options {
		return bpelrun.Options{Calls: map[string]bpelrun.Calls{"partner": {Operations: workAt(path)}}}
	}
	e := bpeltest.New(t, proctest.Files(guarded(work)), withPath("/jobs"))
	must(t, e.Reload(withPath("/jobs/{id}")))
	if err := e.Reload(withPath("/jobs/{nope}")); !errors.Is(err, bpelrun.ErrInvalid) || !strings.Contains(err.Error(), `"nope"`) {
		t.Errorf("got %v, want ErrInvalid with the field", err)
	}
}

func TestPartnersStayMockedAfterAReload(t *testing.T) {
	e := bpeltest.New(t, proctest.Files(guarded(work)), bpelrun.Options{})
	must(t, e.Reload(bpelrun.Options{Calls: map[string]bpelrun.Calls{"partner": {Operations: workAt("/jobs")}}}))
	e.Request("P", "start", body("a", 1))
	equal(t, "calls", len(e.Calls("partner", "work")), 1)
}
