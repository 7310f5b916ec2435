package server_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/lang/source"
	"github.com/bpelrun/bpelrun/internal/test/proctest"
	"github.com/bpelrun/bpelrun/internal/web/api"
	"github.com/bpelrun/bpelrun/internal/web/server"
)

func (d *desk) openTickets(subjects ...string) {
	d.t.Helper()
	for _, subject := range subjects {
		d.post(operation("Ticket", "open"), fmt.Sprintf(`{"text":%q}`, subject)).want(202)
	}
}

func (d *desk) wantTotal(list string, count int) {
	d.t.Helper()
	d.get(list+"&limit=1&total=true").want(200, fmt.Sprintf(`"total":{"count":%d,"exact":true}`, count))
}

func TestTotalsCountWhatTheCallerMaySee(t *testing.T) {
	tokens := accounts(t, token("root", "admin"), token("ann", "tasks", "clerks"), token("bob", "tasks", "clerks"), token("eve", "tasks"))
	d := openDesk(t, engine.Config{}, server.Options{Accounts: tokens}).as("root")
	d.openTickets("a", "b", "c")
	first := decode[api.Page[api.Task]](d.get("/v1/tasks?limit=1"))
	if first.Total != nil {
		t.Errorf("a total came unasked: %+v", first.Total)
	}
	d.as("bob").post("/v1/tasks/"+first.Items[0].ID+"/claim", "").want(204)

	d.wantTotal("/v1/instances?", 3)
	d.wantTotal("/v1/instances?waitsAt=Answer", 3)
	d.wantTotal("/v1/instances?state=completed", 0)
	d.wantTotal("/v1/tasks?cursor="+first.Next, 3)
	d.wantTotal("/v1/tasks?owner=bob", 1)
	d.as("bob").wantTotal("/v1/tasks?", 3)
	d.as("ann").wantTotal("/v1/tasks?", 2)
	d.as("eve").wantTotal("/v1/tasks?cursor="+first.Next, 0)
}

func TestKeysAreFoundByValueAndByPrefix(t *testing.T) {
	d := newDesk(t, nil)
	d.deployFolder("../../../samples/review")
	for _, id := range []string{"D-1", "D-10", "E-1", "D*"} {
		d.openTickets(id)
		d.post(operation("Review", "submitReview"), fmt.Sprintf(`{"documentId":%q,"reviewer":"legal","accept":true}`, id)).want(202)
	}
	for query, want := range map[string]int{
		"key=D-1": 1, "key=+D-1+": 1, "key=D-": 0, "key=D*": 1, "key=+": 0,
		"keyPrefix=D-1": 2, "keyPrefix=+D+": 3, "keyPrefix=-1": 0, "keyPrefix=+": 0, "keyPrefix=D&key=E-1": 0,
	} {
		d.wantTotal("/v1/instances?"+query, want)
		d.wantTotal("/v1/messages?"+query, want)
	}
	d.wantTotal("/v1/messages?keyPrefix=leg", 4)
	d.wantTotal("/v1/messages?keyPrefix=D-1,+leg", 1)
}

func TestBusinessKeys(t *testing.T) {
	d := newDesk(t, nil)
	d.openTickets("printer")
	id := only[api.Summary](d.get("/v1/instances")).ID
	task := only[api.Task](d.get("/v1/tasks")).ID
	for _, path := range []string{"instances", "instances/" + id, "tasks", "tasks/" + task, "bulk/suspend"} {
		d.get("/v1/"+path).want(200, `"businessKey":"printer"`)
	}

	searches := `<run:search name="order">$in/t:id</run:search><run:search name="customer">'Ann'</run:search>`
	files := proctest.Files(searches + "<sequence>" + proctest.Begin + proctest.Stop + "</sequence>")
	_, err := d.engine.Catalog.Deploy(t.Context(), source.Source{FS: files, Path: "."})
	must(t, err)
	d.post(operation("P", "begin"), `{"id":"O-7"}`).want(202)
	d.get("/v1/instances?search=+order=O-*+").want(200, `"businessKey":"Ann, O-7"`)

	// The id is a correlation key of every XPDL instance, and says nothing to people.
	d.deployFolder("../console/testdata/gate.xpdl")
	d.post(operation("gate", "start"), `{}`).want(202)
	if key := only[api.Summary](d.get("/v1/instances?process=gate")).BusinessKey; key != "" {
		t.Errorf("an instance without a key has the business key %q", key)
	}
	d.post(operation("gate", "start"), `{"key":"north"}`).want(202)
	if body := d.get("/v1/instances?process=gate").body; !strings.Contains(body, `"businessKey":"north"`) {
		t.Errorf("the key that it was started with is not in %s", body)
	}
}
