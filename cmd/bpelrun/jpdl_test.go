package main

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/test/sharedtest"
	"github.com/bpelrun/bpelrun/internal/tool/check"
	"github.com/bpelrun/bpelrun/internal/web/api"
)

const claimPath = "../../samples/expense-claim"

func saved(t *testing.T, name, content string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(file, []byte(content), 0o600))
	return file
}

func TestVerdicts(t *testing.T) {
	t.Parallel()
	const needs = `process "ExpenseClaim": needs bindings: com.example.expenses.Pay\n`
	cli(t, "check", claimPath).want(0, needs)
	cli(t, "check", claimPath, "--config", claimPath+"/bpelrun.yaml").want(0, `"ExpenseClaim": runnable\n`)
	cli(t, "check", claimPath, "--config", "none.yaml").want(2, "cannot be read")
	cli(t, "check", saved(t, "a.xml", `<process-definition name="a"><state name="s"/></process-definition>`)).want(0, "diagram only: it has no node to start in")
	cli(t, "check", saved(t, "a.xml", `<process-definition name="a"><state name="s"/><state name="s"/></process-definition>`)).want(1, `a.xml: invalid: line 1`)

	template := cli(t, "check", "--bindings-template", claimPath).want(0, `:\d+: action in node "pay", configured with {"account":"travel"}`).stdout
	cli(t, "check", claimPath, "--config", saved(t, "s.yaml", template)).want(0, needs)
	cli(t, "check", claimPath, "--config", saved(t, "s.yaml", strings.Replace(template, "    # script:", "    script: '1'", 1))).want(0, "runnable")
}

func TestGraphThroughTheCommands(t *testing.T) {
	t.Parallel()
	cli(t, "graph", claimPath).want(0, "<svg", "check receipts")
	s := startServer(t, t.TempDir(), "--config", saved(t, "s.yaml", "bindings: {com.example.Typo: {wait: true}}"))
	s.cli("deploy", claimPath).want(0, "deployed ExpenseClaim, version 1", "com.example.expenses.Pay")
	id := printed[api.Receipt](s.cli("post", "--json", "ExpenseClaim", "create", `{"claimant": "rep"}`)).Instance
	s.cli("instances", "show", id).want(0, "bpelrun tasks --instance")
	s.cli("signal", id, `{"amount": 5}`).want(0)
	s.cli("instances", "show", id).want(0, `Token #\d: /approval\n`, `Token #\d: /receipts\n`, "bpelrun tasks --instance")
	s.stop()
	if !strings.Contains(s.log.String(), "binding=com.example.Typo") {
		t.Error("no warning of the binding that nothing needs")
	}
}

func TestIncidentOfAGraphIsNoCall(t *testing.T) {
	t.Parallel()
	s := startServer(t, t.TempDir(), "../../samples/loan-application")
	s.cli("processes").want(0, "loan-application, version 1, xpdl, deployed")
	id := printed[api.Receipt](s.cli("post", "--json", "loan-application", "start", `{"number": "L-1", "amount": 1, "income": 1}`)).Instance
	s.cli("incidents").want(0, id+"  task Score credit  ")
	s.cli("instances", "show", id).want(0, `Incident \S+\n  Where  task Score credit at loans.xpdl:\d+, in token #1\n`, "Token #1: Score credit")
}

func TestEveryRealFileGetsAVerdict(t *testing.T) {
	t.Parallel()
	folder := sharedtest.Path(t, "graph/files/jpdl")
	files, err := filepath.Glob(filepath.Join(folder, "*.xml"))
	if err != nil || len(files) < 25 {
		t.Fatal(len(files), "files", err)
	}
	// The two from Seam read beans of their container.
	const beans = "objects: {actor: {id: clerk}, orderApproval: {howLargeIsOrder: large order}}\n"
	callees := map[string]string{"migration-subflow-parent.xml": "migration-subflow-child.xml"}
	for _, file := range files {
		name := filepath.Base(file)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var items []check.Finding
			must(t, json.Unmarshal([]byte(cli(t, "check", "--json", file).stdout), &items))
			v := items[len(items)-1]
			t.Log(v.Message)
			if v.Verdict != check.Runnable {
				if causes := slices.Concat(v.Needs, v.Reasons); len(causes) == 0 || !strings.Contains(v.Message, causes[len(causes)-1]) {
					t.Fatalf("%+v names no cause", v)
				}
				return
			}
			deploy, more := []string{file}, ""
			if callees[name] != "" {
				deploy = append(deploy, filepath.Join(folder, callees[name]))
				more = "bindings: {org.jbpm.migration.tools.jpdl.handlers.VariableActionHandler: {script: '1'}}"
			}
			paths, _ := json.Marshal(deploy)
			text := fmt.Sprintf("deploy: %s\nsteps:\n- {post: start, process: %q, body: {}}\n- wait: PT1M\n- restart: PT0S\n", paths, v.Process)
			played := cli(t, "run", saved(t, "scenario.yaml", beans+text+more)).want(0, `instance 1 \(.*\): (completed|running, waiting in)`)
			if strings.Contains(played.stdout, " incident ") {
				t.Error(played.stdout)
			}
		})
	}
}

func TestBusinessTripWithASettingsFile(t *testing.T) {
	t.Parallel()
	file := sharedtest.Path(t, "graph/files/jpdl/jbpm-businesstrip.xml")
	agency := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var call host.Call
		if json.NewDecoder(r.Body).Decode(&call) != nil || r.Header.Get("X-Tenant") != "north" {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		fmt.Fprintf(w, `{"variables": {"ticket": [%s, %q]}}`, call.Variables["city"], call.Token)
	}))
	defer agency.Close()
	config := saved(t, "s.yaml", `
bindings:
  org.jbpm.examples.businesstrip.action.UpdateErpAction:
    script: executionContext.setVariable("booked", cost * 2)
  org.jbpm.examples.businesstrip.action.QueryTravelAgentDbAction:
    address: `+agency.URL+`
    headers: {X-Tenant: north}
    wait: true
`)
	cli(t, "check", "--config", config, file).want(0, "runnable")
	s := startServer(t, t.TempDir(), "--config", config, file)
	id := printed[api.Receipt](s.cli("post", "--json", "business trip request", "start", `{"city": "Oslo", "cost": 300}`)).Instance
	for _, step := range [][2]string{{"manager", `{"transition": "approve"}`}, {"admin", `{}`}} {
		tasks := printed[api.Page[api.Task]](s.cli("tasks", "--json", "--owner", step[0])).Items
		if len(tasks) != 1 {
			t.Fatalf("the tasks of %s: %+v", step[0], tasks)
		}
		s.cli("tasks", "complete", tasks[0].ID, step[1], "--user", step[0]).want(0)
	}
	s.await("--token '/book ticket'", "instances", "show", id)
	s.cli("signal", id, "--token", "/book ticket").want(0)
	s.cli("instances", "show", id).want(0, "State +completed", `booked += 600\n`, `ticket += \["Oslo","/book ticket"\]`)
}

func TestArchiveWithABindingThatFails(t *testing.T) {
	t.Parallel()
	var archive bytes.Buffer
	files := zip.NewWriter(&archive)
	for name, text := range map[string]string{
		"processdefinition.xml": `<process-definition name="Ship"><start-state><transition to="a"/></start-state>
			<node name="a"><action class="x.Ship"/><transition to="end"/></node><end-state name="end"/></process-definition>`,
		"gpd.xml": `<root-container name="Ship"/>`, "classes/x/Ship.class": "\xca\xfe\xba\xbe", "__MACOSX/._processdefinition.xml": "\x00\x05",
	} {
		w, err := files.Create(name)
		must(t, err)
		fmt.Fprint(w, text)
	}
	must(t, files.Close())
	par := saved(t, "ship.par", archive.String())
	cli(t, "check", par).want(0, "needs bindings: x.Ship")

	var mu sync.Mutex
	var keys []string
	carrier := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		if keys = append(keys, r.Header.Get("Idempotency-Key")); len(keys) < 4 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		fmt.Fprint(w, `{"variables": {"parcel": 7}}`)
	}))
	defer carrier.Close()
	s := startServer(t, t.TempDir(), "--config", saved(t, "s.yaml", "bindings: {x.Ship: {address: '"+carrier.URL+"', attempts: 3, pause: 1ms}}"))
	s.cli("deploy", par).want(0, "deployed Ship")
	id := printed[api.Receipt](s.cli("post", "--json", "Ship", "start", "{}")).Instance
	s.await("503", "incidents")
	s.cli("incidents", "retry", printed[api.Page[api.Incident]](s.cli("incidents", "--json")).Items[0].ID).want(0)
	s.await("completed", "instances", "show", id)
	s.cli("instances", "show", id).want(0, "parcel += 7")
	mu.Lock()
	defer mu.Unlock()
	if len(keys) != 4 || keys[0] == "" || len(slices.Compact(slices.Clone(keys))) != 1 {
		t.Errorf("got the keys %q, want one key four times", keys)
	}
}
