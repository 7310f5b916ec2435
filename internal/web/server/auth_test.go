package server_test

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/web/api"
	"github.com/bpelrun/bpelrun/internal/web/server"
)

// rights lists the routes by who may use them besides admin: "none" has a token without a role, "stranger" one that
// the server does not know, and "-" has no token.
var rights = map[string]string{
	"- stranger none send tasks read": `GET /healthz, GET /readyz, GET /openapi.json`,
	"none send tasks read":            `GET /v1/me`,
	"send":                            `POST /soap/*/*, POST /v1/processes/*/operations/*, POST /v1/instances/*/signal`,
	"send read":                       `GET /soap/*/*, GET /v1/processes, GET /v1/processes/*, POST /v1/processes/*/operations/*/convert`,
	"tasks read":                      `GET /v1/tasks, GET /v1/tasks/*, POST /v1/tasks/*/convert`,
	"tasks": `POST /v1/tasks/*/claim, POST /v1/tasks/*/release, POST /v1/tasks/*/reassign, POST /v1/tasks/*/complete,
		POST /v1/tasks/*/start, POST /v1/tasks/*/fail, POST /v1/tasks/*/skip, POST /v1/tasks/*/dismiss, GET /v1/tasks/*/candidates`,
	"read": `POST /v1/instances/*/variables/*/convert, GET /metrics, GET /v1/deployments, GET /v1/processes/*/diagram, GET /v1/instances, GET /v1/instances/*,
		GET /v1/instances/*/history, GET /v1/instances/*/lanes, GET /v1/instances/*/waits, GET /v1/instances/*/variables/*, GET /v1/incidents, GET /v1/webhooks,
		GET /v1/messages, GET /v1/messages/*, GET /v1/events, GET /v1/processes/*/times, GET /v1/bulk/*`,
	"": `POST /v1/deployments, POST /v1/processes/*/retire, POST /v1/processes/*/activate, DELETE /v1/processes/*/versions/*,
		POST /v1/instances/*/suspend, POST /v1/instances/*/resume, POST /v1/instances/*/terminate, DELETE /v1/instances/*,
		PUT /v1/instances/*/variables/*, POST /v1/incidents/*/retry, POST /v1/incidents/*/fault, POST /v1/incidents/*/skip,
		POST /v1/messages/*/resend, DELETE /v1/messages/*, GET /v1/backup, POST /v1/compaction, GET /v1/profiles/*,
		POST /v1/instances/*/move, POST /v1/instances/*/cancel, POST /v1/instances/*/reindex, POST /v1/bulk/*, POST /v1/timers/*/set, POST /v1/timers/*/fire`,
}

func TestEveryRouteAgainstEveryRole(t *testing.T) {
	d := openDesk(t, engine.Config{}, server.Options{Accounts: accounts(t,
		token("none", ""), token("send", "send"), token("tasks", "tasks"), token("read", "read"), token("admin", "admin"),
	)})
	allowed := map[string][]string{}
	for callers, routes := range rights {
		for route := range strings.SplitSeq(routes, ",") {
			allowed[strings.TrimSpace(route)] = append(strings.Fields(callers), "admin")
		}
	}
	if len(allowed) != len(d.description.operations) {
		t.Errorf("%d routes are expected, and %d described", len(allowed), len(d.description.operations))
	}
	for pattern, o := range d.description.operations {
		route := regexp.MustCompile(`\{\w+\}`).ReplaceAllString(pattern, "*")
		method, path, _ := strings.Cut(strings.ReplaceAll(route, "*", "x"), " ")
		for _, caller := range []string{"-", "stranger", "none", "send", "tasks", "read", "admin"} {
			a, want := d.as(strings.Trim(caller, "-")).do(method, path, ""), slices.Contains(allowed[route], caller)
			refusal := 403
			if caller == "-" || caller == "stranger" {
				refusal = 401
			}
			if (want && (a.status == 401 || a.status == 403)) || (!want && a.status != refusal) {
				t.Errorf("%s as %s: %d %s", route, caller, a.status, a.body)
			}
			promised := len(o.Security) == 0 || slices.ContainsFunc(o.Security, func(way map[string][]string) bool {
				roles, ok := way["bearer"]
				return ok && refusal == 403 && (len(roles) == 0 || roles[0] == caller)
			})
			if promised != want {
				t.Errorf("%s is described wrongly for %s", route, caller)
			}
		}
	}
	d.get("/").want(200)
}

func basic(name, secret string) string {
	return "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte(name+":"+secret))
}

func TestWaysToGiveAToken(t *testing.T) {
	d := openDesk(t, engine.Config{}, server.Options{Accounts: accounts(t, token("shop", "send read", "sales"), token("other", "read"))})
	secret := secretOf("shop")
	for _, header := range []string{"Authorization: bearer  " + secret, basic("shop", secret)} {
		d.do("GET", "/v1/me", "", header).want(200, `{"name":"shop","roles":["send","read"],"groups":["sales"]}`)
	}
	for _, header := range []string{
		"Authorization: Bearer", "Authorization: " + secret, "Authorization: Bearer " + secret + "x", basic("other", secret), basic("shop", ""),
	} {
		d.do("GET", "/v1/me", "", header).wantProblem(401, "does not know")
	}
	for path, want := range map[string]string{"/v1/me": "Bearer", "/soap/Echo/client?wsdl": "Basic realm="} {
		a := d.get(path)
		if a.wantProblem(401, "needs a token"); !strings.HasPrefix(a.header.Get("WWW-Authenticate"), want) {
			t.Errorf("%s asks for %q", path, a.header.Get("WWW-Authenticate"))
		}
	}
	d.as("shop").get("/v1/tasks/x/claim").wantProblem(405, "POST")
	d.as("shop").post("/v1/tasks/x/claim", "").wantProblem(403, "role tasks")
	newDesk(t, nil).get("/v1/me").want(200, `{"roles":["send","tasks","read","admin"],`)
}

func TestTaskIsOnlyForThoseItIsOfferedTo(t *testing.T) {
	d := openDesk(t, engine.Config{}, server.Options{Accounts: accounts(t,
		token("day", "tasks", "clerks"), token("night", "tasks", "clerks"), token("porter", "tasks", "porters"),
		token("auditor", "tasks read"), token("root", "admin"),
	)})
	day, night, porter, auditor, root := d.as("day"), d.as("night"), d.as("porter"), d.as("auditor"), d.as("root")
	task, done := root.openTask(), `{"text":"done"}`

	only[api.Task](day.get("/v1/tasks"))
	only[api.Task](auditor.get("/v1/tasks"))
	auditor.get("/v1/tasks?mine=true").want(200, `"items":[]`)
	auditor.get(task).want(200)
	porter.get("/v1/tasks?group=clerks&mine=false").want(200, `"items":[]`)
	porter.get(task).wantProblem(403, "porter")
	for _, outsider := range []*desk{porter, auditor, root} {
		outsider.post(task+"/claim", "").want(403)
		outsider.post(task+"/fail", "").want(403)
		outsider.post(task+"/complete", done).want(403)
	}
	porter.post(task+"/reassign?to=porter", "").want(403)
	porter.post(task+"/claim?user=day", "").wantProblem(403, "cannot act as")

	day.post(task+"/claim", "").want(204)
	day.get(task).want(200, `"owner":"day"`)
	night.get("/v1/tasks").want(200, `"items":[]`)
	for _, verb := range []string{"claim", "release", "reassign?to=night", "fail", "complete"} {
		if a := night.post(task+"/"+verb, ""); a.status != 403 && a.status != 409 {
			t.Errorf("%s by another: %d %s", verb, a.status, a.body)
		}
	}
	root.post(task+"/reassign?to=porter", "").want(204)
	porter.post(task+"/complete", done).want(204)
}
