package bpelrun_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun"
)

// askHandler sends a request under a foreign host name, with headers given as names and values, and checks the answer.
func askHandler(t *testing.T, e *bpelrun.Engine, request, body string, status int, want string, headers ...string) string {
	t.Helper()
	method, path, _ := strings.Cut(request, " ")
	r := httptest.NewRequestWithContext(t.Context(), method, "http://bpel.example"+path, strings.NewReader(body))
	r.Header.Set("Content-Type", "application/json")
	for pair := range slices.Chunk(headers, 2) {
		r.Header.Add(pair[0], pair[1])
	}
	w := httptest.NewRecorder()
	e.Handler().ServeHTTP(w, r)
	if w.Code != status || !strings.Contains(w.Body.String(), want) {
		t.Fatalf("%s with %q: got %d %s, want %d %s", request, headers, w.Code, w.Body, status, want)
	}
	return w.Body.String()
}

func TestAHookAloneProtectsAServer(t *testing.T) {
	hook := func(r *http.Request) (*bpelrun.Identity, error) {
		switch name := r.Header.Get("Who"); name {
		case "":
			return nil, nil
		case "locked":
			return nil, errors.New("the account is locked")
		case "down":
			return nil, bpelrun.ErrBusy
		default:
			return &bpelrun.Identity{Name: name, Roles: []bpelrun.Role{bpelrun.RoleTasks}}, nil
		}
	}
	e, err := bpelrun.Open(t.Context(), t.TempDir(), bpelrun.Options{Authenticate: hook})
	must(t, err)
	defer e.Close()
	askHandler(t, e, "GET /v1/me", "", 401, "needs a token")
	askHandler(t, e, "GET /v1/me", "", 401, "is locked", "Who", "locked")
	askHandler(t, e, "GET /v1/me", "", 503, "", "Who", "down")
	askHandler(t, e, "GET /v1/me", "", 200, `"name":"ann"`, "Who", "ann")
	askHandler(t, e, "GET /v1/instances", "", 403, "role read", "Who", "ann")
	askHandler(t, e, "POST /v1/tasks/x/claim?user=bob", "", 403, "cannot act as", "Who", "ann")
	if e.Reload(bpelrun.Options{}) == nil {
		t.Error("a reload has removed all protection")
	}
	tokens := []bpelrun.Token{{Name: "ann", Secret: "0123456789abcdef"}}
	must(t, e.Reload(bpelrun.Options{Authenticate: hook, Tokens: tokens}))
	askHandler(t, e, "GET /v1/me", "", 403, "name of one of this server's tokens", "Who", "ann")
	must(t, e.Reload(bpelrun.Options{Tokens: tokens}))
	askHandler(t, e, "GET /v1/me", "", 401, "needs a token", "Who", "bob")
}

func TestAPortalActsForAUser(t *testing.T) {
	var log bytes.Buffer
	token := func(name string, roles ...bpelrun.Role) bpelrun.Token {
		return bpelrun.Token{Name: name, Secret: "the-long-secret-of-" + name, Roles: roles, Groups: []string{"leads"}}
	}
	e, err := bpelrun.Open(t.Context(), t.TempDir(), bpelrun.Options{
		Logger: slog.New(slog.NewTextHandler(&log, nil)),
		Tokens: []bpelrun.Token{token("portal", bpelrun.RoleActFor, bpelrun.RoleAdmin), token("root", bpelrun.RoleAdmin), token("viewer", bpelrun.RoleActFor, bpelrun.RoleRead)},
		Users:  map[string]bpelrun.User{"eve": {Groups: map[string]string{"leads": ""}}},
	})
	must(t, err)
	defer e.Close()
	_, err = e.DeployPath(t.Context(), "internal/web/console/testdata/people")
	must(t, err)
	as := func(caller, user, groups string) []string {
		return []string{"Authorization", "Bearer the-long-secret-of-" + caller, "Bpelrun-User", user, "Bpelrun-Groups", groups}
	}
	zoe := as("portal", "zo%C3%AB", "a%2Cb, leads")
	askHandler(t, e, "GET /v1/me", "", 200, `{"name":"zoë","roles":["send","tasks","read"],"groups":["a,b","leads"],"via":"portal"}`, zoe...)
	askHandler(t, e, "GET /v1/me", "", 403, "role act-for", as("root", "ann", "")...)
	for _, user := range []string{"", "ann,bob", "%zz", "a%0Ab", "%FF"} {
		askHandler(t, e, "GET /v1/me", "", 400, "Bpelrun-User", as("portal", user, "")...)
	}
	askHandler(t, e, "GET /v1/me", "", 400, "at most 1000", as("portal", "ann", strings.Repeat("g,", 1001))...)
	askHandler(t, e, "GET /v1/backup", "", 403, "while acting for a user", zoe...)

	askHandler(t, e, "POST /v1/processes/Review/operations/apply", `{"applicant":"bob","days":1}`, 202, "", as("portal", "bob", "")...)
	var page struct {
		Items []struct{ ID, Instance string }
	}
	must(t, json.Unmarshal([]byte(askHandler(t, e, "GET /v1/tasks", "", 200, "Grant leave", zoe...)), &page))
	task, history := "/v1/tasks/"+page.Items[0].ID, "/v1/instances/"+page.Items[0].Instance+"/history"
	askHandler(t, e, "GET /v1/tasks", "", 200, "Grant leave", as("portal", "eve", "")...)
	askHandler(t, e, "GET /v1/tasks", "", 200, `"items":[]`, as("portal", "stranger", "")...)
	askHandler(t, e, "POST "+task+"/claim", "", 403, "excluded", as("portal", "bob", "leads")...)
	askHandler(t, e, "POST "+task+"/claim", "", 403, "role tasks", as("viewer", "ann", "")...)
	askHandler(t, e, "POST "+task+"/claim", "", 204, "", zoe...)
	askHandler(t, e, "POST "+task+"/release", "", 403, "belongs to", as("portal", "ann", "")...)
	askHandler(t, e, "POST "+task+"/complete", `{"granted":true,"reason":"fine"}`, 204, "", zoe...)

	var events struct {
		Items []struct{ Kind, User, Via string }
	}
	must(t, json.Unmarshal([]byte(askHandler(t, e, "GET "+history, "", 200, "", zoe...)), &events))
	var attributed []string
	for _, event := range events.Items {
		if event.Via != "" {
			attributed = append(attributed, event.Kind+" "+event.User+" "+event.Via)
		}
	}
	if want := []string{"started bob portal", "received bob portal", "task-assigned zoë portal", "task-completed zoë portal"}; !slices.Equal(attributed, want) {
		t.Errorf("the history has %q, want %q", attributed, want)
	}
	askHandler(t, e, "GET /v1/events?format=xes", "", 200, `<string key="user" value="zoë"/><string key="via" value="portal"/>`, zoe...)

	_, err = e.DeployPath(t.Context(), "internal/web/console/testdata/parcel")
	must(t, err)
	var receipt struct{ Instance string }
	must(t, json.Unmarshal([]byte(askHandler(t, e, "POST /v1/processes/Parcel/operations/start", "{}", 202, "", zoe...)), &receipt))
	askHandler(t, e, "POST /v1/instances/"+receipt.Instance+"/signal?token=/goods&transition=arrived", "", 204, "", as("portal", "ann", "")...)
	askHandler(t, e, "GET /v1/instances/"+receipt.Instance+"/history", "", 200, `"detail":"ann","user":"ann","via":"portal"`, zoe...)
	must(t, e.Close())
	if !strings.Contains(log.String(), "action=completeTask by=zoë path="+task+"/complete status=204 via=portal") {
		t.Errorf("the log is %s", &log)
	}
}
