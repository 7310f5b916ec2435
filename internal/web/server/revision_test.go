package server_test

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/test/pgtest"
	"github.com/bpelrun/bpelrun/internal/web/api"
	"github.com/bpelrun/bpelrun/internal/web/server"
	"github.com/bpelrun/bpelrun/store/postgres"
)

const stale = "has changed since you saw it"

func ifMatch(revision string) string { return `If-Match: "` + revision + `"` }

// withTwoCallers runs a test on bbolt, and on PostgreSQL with a cluster node for each caller.
func withTwoCallers(t *testing.T, test func(one, other *desk)) {
	t.Run("bbolt", func(t *testing.T) {
		d := newDesk(t, nil)
		test(d, d)
	})
	t.Run("PostgreSQL", func(t *testing.T) {
		url := pgtest.URL(t)
		node := func() *desk {
			shared, err := postgres.Open(t.Context(), url)
			must(t, err)
			return openDesk(t, engine.Config{}, server.Options{Store: shared})
		}
		test(node(), node())
	})
}

// race sends one request through two desks at once, and wants one to succeed and the other to be refused as stale.
func race(one, other *desk, method, path, body, revision string) {
	one.t.Helper()
	answers := make([]answer, 2)
	var group sync.WaitGroup
	for i, d := range []*desk{one, other} {
		caller := *d
		caller.description = nil // It takes notes, and is for one goroutine.
		group.Go(func() { answers[i] = caller.do(method, path, body, ifMatch(revision)) })
	}
	group.Wait()
	slices.SortFunc(answers, func(a, b answer) int { return a.status - b.status })
	if answers[0].status >= http.StatusMultipleChoices {
		one.t.Fatalf("%s %s failed for both: %s", method, path, answers[0].body)
	}
	answers[1].wantProblem(409, stale)
}

func (d *desk) instance(path string) api.Instance { return decode[api.Instance](d.get(path).want(200)) }

func (d *desk) start(process, variables string) (id, path string) {
	id = decode[api.Receipt](d.post(operation(process, "start"), variables).want(202)).Instance
	return id, "/v1/instances/" + id
}

var wheel = fstest.MapFS{"processdefinition.xml": {Data: []byte(`<process-definition name="Wheel" initial="turning">
	<state name="turning"><transition name="again" to="turning"/><transition name="stop" to="check"/></state>
	<task-node name="check"><task name="look"/><transition to="done"/></task-node>
	<end-state name="done"/></process-definition>`)}}

func TestOfTwoCallersWithOneRevisionOneIsRefused(t *testing.T) {
	withTwoCallers(t, func(one, other *desk) {
		one.upload(wheel).want(200)
		_, instance := one.start("Wheel", `{"a": 0, "b": 0}`)
		first := other.instance(instance)
		for round := 1; round <= 10; round++ {
			seen := other.instance(instance)
			race(one, other, http.MethodPut, instance+"/variables/a", fmt.Sprint(round), seen.Variables[0].Revision)
			race(one, other, http.MethodPost, instance+"/signal?transition=again", "", seen.Waits[0].Revision)
		}

		// None of that has concerned the other variable, or the instance as a whole.
		other.do(http.MethodPut, instance+"/variables/b", "1", ifMatch(first.Variables[1].Revision)).want(204)
		race(one, other, http.MethodPost, instance+"/suspend", "", first.Revision)
		other.post(instance+"/terminate", "", ifMatch(first.Revision)).wantProblem(409, "it is now suspended")
		one.post(instance+"/resume", "", "If-Match: *").want(204)

		one.post(instance+"/signal?transition=stop", "").want(204)
		seen := only[api.Task](other.get("/v1/tasks"))
		task := "/v1/tasks/" + seen.ID
		race(one, other, http.MethodPost, task+"/claim?user=ann", "", seen.Revision)
		other.post(task+"/complete", "", ifMatch(seen.Revision)).wantProblem(409, `it belongs to "ann"`)
		seen = decode[api.Task](other.get(task))
		one.do(http.MethodPut, instance+"/variables/a", "9000").want(204)
		other.post(task+"/complete", "", ifMatch(seen.Revision)).wantProblem(409, "the values that it shows")
		other.post(task+"/complete", "", ifMatch(decode[api.Task](other.get(task)).Revision)).want(204)

		other.do(http.MethodDelete, instance, "", ifMatch(first.Revision)).wantProblem(409, "it is now completed")
		other.do(http.MethodDelete, instance, "", ifMatch(other.instance(instance).Revision)).want(204)
		race(one, other, http.MethodPost, "/v1/processes/Wheel/retire", "", decode[api.Process](other.get("/v1/processes/Wheel")).Revision)

		one.deployPausing("P1D")
		timer := other.instance("/v1/instances/" + one.begin("a")).Waits[0]
		race(one, other, http.MethodPost, "/v1/timers/"+timer.Timer+"/set?due=2200-01-01T00:00:00Z", "", timer.Revision)
		other.post("/v1/timers/"+timer.Timer+"/fire", "", ifMatch(timer.Revision)).wantProblem(409, "now due at 2200")
	})
}

func TestAMoveAndABulkActionApplyWhatWasSeen(t *testing.T) {
	withTwoCallers(t, func(one, other *desk) {
		one.deployPausing("P1D")
		waiting, overtaken := one.begin("a"), one.begin("b")
		one.deployPausing("P2D")
		preview := func(id string) string {
			report := decode[api.MoveResult](one.post("/v1/instances/"+id+"/move?dryRun=true", keepTimer).want(200))
			return report.Revision
		}
		race(one, other, http.MethodPost, "/v1/instances/"+waiting+"/move?to=2", keepTimer, preview(waiting))

		instance := "/v1/instances/" + overtaken
		previewed := preview(overtaken)
		other.post("/v1/timers/"+other.instance(instance).Waits[0].Timer+"/fire", "").want(204)
		one.post(instance+"/move?to=2", keepTimer, ifMatch(previewed)).wantProblem(409, "preview it again")
		one.get(instance).want(200, `"process":"R","version":1`)

		bulkMove := `{"plan": ` + keepTimer + `, "instances": ["` + overtaken + `"], "revisions": {"` + overtaken + `": %q}}`
		one.post("/v1/bulk/move?process=R", fmt.Sprintf(bulkMove, previewed)).want(200, "preview it again")
		dryRun := decode[api.BulkResult](one.post("/v1/bulk/move?process=R&dryRun=true", fmt.Sprintf(bulkMove, "")))
		one.post("/v1/bulk/move?process=R", fmt.Sprintf(bulkMove, dryRun.Revisions[overtaken])).want(200, `"status":"done"`)

		request := fmt.Sprintf(`{"instances": [%[1]q, %[2]q], "revisions": {%[1]q: %[3]q, %[2]q: %[4]q}}`,
			waiting, overtaken, one.instance("/v1/instances/"+waiting).Revision, one.instance(instance).Revision)
		other.post(instance+"/suspend", "").want(204)
		if got := statusesOf(one.post("/v1/bulk/terminate", request).want(200, "it is now suspended")); got != "done failed" {
			one.t.Errorf("the outcomes are %s", got)
		}
	})
}

func TestStaleMessagesAndIncidentsAreRefused(t *testing.T) {
	d := newDesk(t, nil)
	d.deployPausing("P1D")
	instance := "/v1/instances/" + d.begin("a")
	d.post(operation("R", "stop"), `{"id":"a"}`).want(202, "held")
	held := only[api.Message](d.get("/v1/messages"))
	d.post(instance+"/terminate", "").want(204)
	message := "/v1/messages/" + held.ID
	d.do(http.MethodDelete, message, "", ifMatch(held.Revision)).wantProblem(409, "now a dead letter")
	d.post(message+"/resend", "", ifMatch(held.Revision)).wantProblem(409, stale)
	d.do(http.MethodDelete, message, "", `If-Match: "a", "b"`).wantProblem(400, "one revision")
	d.do(http.MethodDelete, message, "", ifMatch(decode[api.Message](d.get(message)).Revision)).want(204)

	d.upload(wheel).want(200)
	id, instance := d.start("Wheel", "")
	d.post(instance+"/signal?transition=stop", "").want(204)
	d.post("/v1/tasks/"+only[api.Task](d.get("/v1/tasks")).ID+"/fail?reason=no", "").want(204)
	incident := only[api.Incident](d.get("/v1/incidents?instance=" + id))
	d.post("/v1/incidents/"+incident.ID+"/skip", "", ifMatch(held.Revision)).wantProblem(409, "taskFailed: no")
	d.post("/v1/incidents/"+incident.ID+"/retry", "", ifMatch(incident.Revision)).want(204)
}

func TestAMessageGoesWhereItIsMeantToOrNowhere(t *testing.T) {
	withTwoCallers(t, func(one, other *desk) {
		loan, err := os.ReadFile("../../../samples/loan-application/loans.xpdl")
		must(one.t, err)
		one.upload(fstest.MapFS{"loan.xpdl": {Data: loan}}).want(200)
		first, _ := one.start("loan-application", `{"number": "L-1"}`)
		second, _ := one.start("loan-application", `{"number": "L-1"}`)
		sign := operation("loan-application", "sign") + "?instance="
		other.post(sign+second, `{"number": "L-1"}`).want(202, second)
		other.post(sign+first, `{"number": "L-2"}`).wantProblem(409, "does not take a message with")
		other.post("/v1/instances/"+second+"/terminate", "").want(204)
		one.post(sign+second, `{"number": "L-1"}`).wantProblem(409, "has ended")

		one.deployPausing("P1D")
		old := one.begin("a")
		one.deployPausing("P2D")
		other.post(operation("R", "begin")+"?version=1", `{"id":"b"}`).wantProblem(409, "would start an instance of version 2")
		other.post(operation("R", "stop")+"?version=2", `{"id":"a"}`).wantProblem(409, "would go to instance "+old)
		other.post(operation("R", "stop")+"?version=2", `{"id":"early"}`).wantProblem(409, "no running instance")
		other.post(operation("R", "stop")+"?instance="+first, `{"id":"a"}`).wantProblem(409, "not sent")
		other.get("/v1/messages?process=R").want(200, `"items":[]`)
		other.wantInstances(3)

		other.post(operation("R", "stop")+"?version=1", `{"id":"a"}`).want(202, old)
		other.post(operation("R", "begin")+"?version=2", `{"id":"b"}`).want(202, "delivered")
	})
}

func wantActions(t *testing.T, what string, got []string, want string) {
	t.Helper()
	if strings.Join(got, " ") != want {
		t.Errorf("%s is offered %q, want %q", what, got, want)
	}
}

func TestActionsAreThoseThatTheCallerMayTake(t *testing.T) {
	tokens := accounts(t, token("root", "admin"), token("reader", "read"), token("ann", "tasks read", "clerks"), token("bob", "tasks read send"))
	d := openDesk(t, engine.Config{}, server.Options{Accounts: tokens})
	root := d.as("root")
	task := root.openTask()
	wantTask := func(wants map[string]string) {
		t.Helper()
		for user, want := range wants {
			offered := decode[api.Task](d.as(user).get(task)).Actions
			wantActions(t, user, offered, want)
			for _, verb := range []string{"complete", "fail"} {
				if !slices.Contains(offered, verb) {
					d.as(user).post(task+"/"+verb, "").want(403)
				}
			}
		}
	}
	wantTask(map[string]string{"ann": "claim start complete fail", "bob": "", "reader": "", "root": "reassign"})
	d.as("ann").post(task+"/start", "").want(204)
	wantTask(map[string]string{"ann": "release reassign complete fail", "bob": "", "root": "release reassign"})
	d.as("ann").get(task+"/candidates").want(200, `{"users":["ann","bob","root"],"groups":["clerks"],"complete":true}`)
	d.as("bob").get(task + "/candidates").want(403)

	root.upload(wheel).want(200)
	id, instance := root.start("Wheel", `{"a": 0}`)
	for user, want := range map[string][3]string{
		"root": {"suspend move cancel terminate", "set", "signal"}, "bob": {"", "", "signal"}, "reader": {},
	} {
		seen := d.as(user).instance(instance)
		wantActions(t, user, seen.Actions, want[0])
		wantActions(t, user, seen.Variables[0].Actions, want[1])
		wantActions(t, user, seen.Waits[0].Actions, want[2])
	}
	wantActions(t, "root", decode[api.Identity](root.get("/v1/me")).Actions, "deploy bulk backup compact")
	wantActions(t, "bob", decode[api.Identity](d.as("bob").get("/v1/me")).Actions, "")

	// A task without potential owners would become everybody's, so it is not offered for release. A program can still release it.
	root.post(instance+"/signal?transition=stop", "").want(204)
	task = "/v1/tasks/" + only[api.Task](root.get("/v1/tasks?instance="+id)).ID
	d.as("bob").post(task+"/claim", "").want(204)
	wantTask(map[string]string{"bob": "start reassign complete fail"})
	d.as("bob").post(task+"/release", "").want(204)
}

func TestAProcessThatCannotStartHasAVerdict(t *testing.T) {
	const xpdl = `<Package xmlns="http://www.wfmc.org/2008/XPDL2.1" Id="p"><WorkflowProcesses>
		<WorkflowProcess Id="P" AccessLevel="PRIVATE"><Activities><Activity Id="a"><Implementation><No/></Implementation></Activity></Activities></WorkflowProcess>
		</WorkflowProcesses></Package>`
	d := newDesk(t, nil)
	for verdict, files := range map[string]fstest.MapFS{
		"private":      {"p.xpdl": {Data: []byte(xpdl)}},
		"diagram only": {"processdefinition.xml": {Data: []byte(`<process-definition name="D"><state name="s"/></process-definition>`)}},
		"needs bindings": {"processdefinition.xml": {Data: []byte(`<process-definition name="B" initial="s">
			<state name="s"><event type="node-leave"><action class="a.Pay"/></event></state></process-definition>`)}},
	} {
		process := decode[api.Deployment](d.upload(files).want(200)).Processes[0]
		if process.Verdict != verdict || process.Reason == "" {
			t.Errorf("the verdict is %q because %q, want %q", process.Verdict, process.Reason, verdict)
		}
		for _, o := range process.Operations {
			wantActions(t, verdict+" "+o.Name, o.Actions, "")
		}
		d.upload(files).want(200, `"unchanged":["`+process.Name+`"]`)
	}
}
