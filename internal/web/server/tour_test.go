package server_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/addresses"
	"github.com/bpelrun/bpelrun/internal/test/proctest"
	"github.com/bpelrun/bpelrun/internal/web/api"
	"github.com/bpelrun/bpelrun/internal/web/server"
	"github.com/bpelrun/bpelrun/store/bolt"
)

// TestEveryOperation lets each described operation succeed, with an answer that fits its description.
func TestEveryOperation(t *testing.T) {
	partner := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusNotFound)
		_, _ = io.WriteString(w, "moved away")
	}))
	defer partner.Close()
	d := openDesk(t, engine.Config{Calling: addresses.Config{Addresses: map[string]string{"far": partner.URL}}}, server.Options{Accounts: accounts(t, token("root", "admin", "clerks"))}).as("root")
	for _, path := range []string{"/healthz", "/readyz", "/openapi.json", "/metrics", "/v1/me", "/v1/profiles/heap", "/soap/Echo/client?wsdl"} {
		d.get(path).want(200)
	}
	d.tourVersions()
	d.tourInstance()
	d.tourIncidents()
	d.tourTasks()
	d.tourNotifications()
	d.tourTokens()
	d.tourRepairs()
	d.get("/v1/events").want(200, "Closed.Completed.Failed")
	d.get("/v1/events?format=xes&process=Echo").want(200, "</log>")
	d.get("/v1/events?format=pdf").wantProblem(400, "csv, xes, bpaf")
	d.get("/v1/events?state=odd").wantProblem(400, "no state")
	d.get("/v1/processes/Echo/times").want(200, `"activities":[`)
	d.tourFile()
	d.wantEveryOperationToHaveSucceeded()
}

func (d *desk) tourVersions() {
	d.upload(proctest.Files(proctest.Begin)).want(200, `"version":1`, `"warnings":[]`)
	d.upload(proctest.Files("<sequence>"+proctest.Begin+proctest.Stop+"</sequence>")).want(200, `"version":2`)
	d.get("/v1/processes/P").want(200, `"version":2`, `"state":"active"`, `"schema":`)
	d.get("/v1/processes/P?version=1").want(200, `"state":"superseded"`)
	d.get("/v1/processes/P/diagram?version=1").want(200, "<svg")
	d.get("/v1/processes?all=true").want(200, `"state":"superseded"`)
	d.get("/v1/deployments").want(200, `"state":"superseded"`)
	d.delete("/v1/processes/P/versions/2").want(409)
	d.delete("/v1/processes/P/versions/0").wantProblem(400, "from 1")
	d.delete("/v1/processes/P/versions/1").want(204)
	d.get("/v1/processes/P/diagram?version=1").want(404)
	d.post("/v1/processes/P/retire", "").want(204)
	d.get("/v1/processes").want(200, `"state":"retired"`)
	d.post("/v1/processes/P/activate", "").want(204)
}

func (d *desk) tourInstance() {
	id := decode[api.Receipt](d.post(operation("P", "begin"), `{"id":"a"}`).want(202)).Instance
	instance, count := "/v1/instances/"+id, "/v1/instances/"+id+"/variables/count"
	d.get("/v1/instances?process=P&version=2&key=a&since=2000-01-01T00:00:00%2B01:00").want(200, id)
	for _, filter := range []string{"key=b", "version=3", "until=2000-01-01T00:00:00Z", "since=2200-01-01T00:00:00Z"} {
		d.get("/v1/instances?process=P&"+filter).want(200, `"items":[]`)
	}
	d.post(instance+"/suspend", "").want(204)
	d.get(instance+"?limit=1").want(200, `"state":"suspended"`)
	d.do("PUT", count, "7").want(204)
	d.do("PUT", count, `"seven"`).want(400)
	d.do("PUT", count, "").wantProblem(400, "empty")
	d.get(count+"?handler=0").want(200, `"value":7`)
	d.get(count + "?handler=9").want(404)
	d.do("PUT", instance+"/variables/out", `<m xmlns="urn:t"><id>z</id></m>`, asXML).want(204)
	d.get(instance+"/variables/out").want(200, `{"id":"z"}`)
	d.post(instance+"/variables/out/convert", `{"id":"y"}`).want(200, `"json":{"id":"y"}`, "urn:t")
	d.post(instance+"/variables/out/convert", "").want(200, `"json":{"id":""`, "urn:t")
	d.post(operation("P", "begin")+"/convert", `<m xmlns="urn:t"><id>x</id></m>`, asXML).want(200, `"json":{"id":"x"}`)
	d.post(operation("P", "begin")+"/convert", `{"di":"x"}`).wantProblem(400, "unknown field")
	d.post(instance+"/resume", "").want(204)
	d.get(instance+"/waits").want(200, `"count":1`)
	d.delete(instance).want(409)
	d.post(instance+"/terminate", "").want(204)
	d.get(instance).want(200, `"state":"terminated"`)
	d.get(instance+"/history").want(200, `"kind":"operator"`, "root")
	d.get(instance+"/lanes").want(200, `"handler":0`)

	d.post(operation("P", "stop"), `{"id":"a"}`).want(202, `"deadLetter":true`)
	d.post(operation("P", "stop"), `{"id":"early"}`).want(202, `"held"`)
	held := "/v1/messages/" + only[api.Message](d.get("/v1/messages?process=P&state=held")).ID
	d.get(held).want(200, "early", `"xml":`)
	d.post(held+"/resend", "").want(409)
	d.delete(held).want(204)
	d.get(held).want(404)
	d.post("/v1/messages/"+only[api.Message](d.get("/v1/messages?state=dead")).ID+"/resend", "").want(200, `"status"`)

	d.delete(instance).want(204)
	d.get(instance).want(404)
}

func (d *desk) tourIncidents() {
	newest := func() api.Incident {
		id := only[api.Summary](d.get("/v1/instances?state=incident&limit=1")).ID
		d.get("/v1/instances/"+id).want(200, `"partner":"far"`)
		return only[api.Incident](d.get("/v1/incidents?process=Relay&instance=" + id))
	}
	d.post(operation("Relay", "relay"), `{"text":"a"}`).wantProblem(502, "far")
	faulted := newest()
	d.get("/v1/webhooks").want(200)
	d.post("/v1/incidents/"+faulted.ID+"/fault", "").want(204)
	d.get("/v1/instances/"+faulted.Instance).want(200, "partnerFailure")
	d.post("/soap/Relay/client", envelope(say("a"))).want(500, "soapenv:Server", "far")
	d.post("/v1/incidents/"+newest().ID+"/skip", "").want(204)
	d.post(operation("Relay", "relay"), `{"text":"a"}`).want(502)
	d.post("/v1/incidents/"+newest().ID+"/retry", "").want(204)
	d.post("/v1/incidents/"+faulted.ID+"/retry", "").want(404)
	d.post("/soap/Echo/client", envelope("")).want(202)
}

func (d *desk) tourTasks() {
	task := d.openTask()
	d.get(task).want(200, `"outputSchema":`)
	d.get(task+"/candidates").want(200, `"root"`)
	d.post(task+"/convert", `{"text":"done"}`).want(200, `"json":{"text":"done"}`, `"xml":`)
	for _, verb := range []string{"claim", "start", "release", "reassign?to=root", "fail"} {
		d.post(task+"/"+verb, "").want(204)
	}
	d.post(d.openTask()+"/complete", `{"text":"done"}`).want(204)
}

func (d *desk) tourTokens() {
	d.upload(fstest.MapFS{"processdefinition.xml": {Data: []byte(`<process-definition name="Door" initial="shut">
		<state name="shut"><transition name="open" to="ajar"/></state><end-state name="ajar"/></process-definition>`)}}).want(200, `"language":"jpdl"`)
	instance := "/v1/instances/" + decode[api.Receipt](d.post(operation("Door", "start"), `{"colour":"red"}`).want(202)).Instance
	d.get(instance).want(200, `"for":"signal"`, `"value":"red"`)
	d.post(instance+"/signal?transition=lock", "").wantProblem(409, "it has: open")
	d.post(instance+"/signal?transition=open", `{"colour":"blue"}`).want(204)
	d.get(instance).want(200, `"state":"completed"`, `"value":"blue"`)
}

func (d *desk) tourFile() {
	backup := d.get("/v1/backup").want(200)
	if backup.header.Get("Content-Length") != strconv.Itoa(len(backup.body)) {
		d.t.Errorf("the backup has the headers %v", backup.header)
	}
	must(d.t, bolt.Restore(strings.NewReader(backup.body), filepath.Join(d.t.TempDir(), "restored.db")))
	if sizes := decode[api.Compaction](d.post("/v1/compaction", "").want(200)); sizes.Before == 0 || sizes.After == 0 {
		d.t.Errorf("the sizes are %+v", sizes)
	}
}

func (d *desk) tourNotifications() {
	const task = `<extensionActivity><peopleActivity xmlns="http://docs.oasis-open.org/ns/bpel4people/bpel4people/200803" isSkipable="yes">%s</peopleActivity></extensionActivity>`
	d.upload(proctest.Named("N", "<sequence>"+proctest.Begin+fmt.Sprintf(task, `<task name="Decide"/>`)+fmt.Sprintf(task, `<notification name="Decided"/>`)+"</sequence>")).want(200)
	d.post(operation("N", "begin"), `{"id":"n"}`).want(202)
	first := func(query string) string {
		return "/v1/tasks/" + decode[api.Page[api.Task]](d.get("/v1/tasks?process=N" + query).want(200)).Items[0].ID
	}
	d.post(first("")+"/skip", "").want(204)
	notification := first("&notifications=true")
	d.get(notification).want(200, `"notification":true`)
	d.post(notification+"/dismiss", "").want(204)
	d.get(notification).want(404)
}
