package server_test

import (
	"net/http"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/web/access"
	"github.com/bpelrun/bpelrun/internal/web/api"
	"github.com/bpelrun/bpelrun/internal/web/server"
)

func TestAProcessThatNamesTheHeaderGetsNoPassword(t *testing.T) {
	d := openDesk(t, engine.Config{}, server.Options{Accounts: accounts(t, token("root", "admin"))})
	folder := t.TempDir()
	files := fstest.MapFS{}
	for _, name := range []string{"echo.bpel", "desk.wsdl", "types/desk.xsd"} {
		data, err := os.ReadFile("../../../testdata/desk/" + name)
		must(t, err)
		if name == "echo.bpel" {
			data = []byte(strings.NewReplacer(`name="Echo"`, `name="Nosy"`,
				`<from>$say.body/d:text</from>`, `<from variable="say" header="Security"><query>string(.)</query></from>`).Replace(string(data)))
		}
		files[name] = &fstest.MapFile{Data: data}
	}
	must(t, os.CopyFS(folder, files))
	d.deployFolder(folder)

	for _, created := range []string{"2020-01-01T00:00:00Z", "2021-01-01T00:00:00Z"} {
		timestamp := `<Timestamp xmlns="` + wss + `wssecurity-utility-1.0.xsd"><Created>` + created + `</Created></Timestamp>`
		request := headedEnvelope(security("root", secretOf("root"), timestamp), say("hi"))
		d.post("/soap/Nosy/client", request, echoAction, "Idempotency-Key: once").want(200, ">root</d:text>")
	}
	d.as("root").wantInstances(1)
	if backup := d.as("root").get("/v1/backup").want(200, "Nosy"); strings.Contains(backup.body, secretOf("root")) {
		t.Error("the store has the password")
	}
}

func TestAUsernameTokenGoesBeforeTheHook(t *testing.T) {
	known := accounts(t, token("shop", "send"))()
	known.Hook = func(*http.Request) (*access.Identity, error) { return &access.Identity{Name: "guest"}, nil }
	d := openDesk(t, engine.Config{}, server.Options{Accounts: func() access.Accounts { return known }})
	d.post(echoAddress, headedEnvelope(security("shop", secretOf("shop"), ""), say("hi")), echoAction).want(200, ">hi<")
	d.post(echoAddress, headedEnvelope(security("shop", "meant for the process", ""), say("hi")), echoAction).wantProblem(403, "guest")
}

func TestAMessageToARunningInstanceNamesTheUserAndThePortal(t *testing.T) {
	d := openDesk(t, engine.Config{}, server.Options{Accounts: accounts(t, token("portal", "send act-for"), token("root", "admin", "clerks"))})
	root := d.as("root")
	id := decode[api.Receipt](root.post(operation("Ticket", "open"), `{"text":"t"}`)).Instance
	root.post("/v1/tasks/"+only[api.Task](root.get("/v1/tasks")).ID+"/complete", `{"text":"done"}`).want(204)
	ask := headedEnvelope(security("portal", secretOf("portal"), ""), `<ask xmlns="urn:desk"><text>t</text></ask>`)
	d.post("/soap/Ticket/client", ask, "Bpelrun-User: ann").want(200, "done")

	var attributed []string
	for _, event := range decode[api.Page[api.Event]](root.get("/v1/instances/" + id + "/history")).Items {
		if event.Via != "" {
			attributed = append(attributed, event.Kind+" "+event.User+" "+event.Via)
		}
	}
	if got, want := strings.Join(attributed, ", "), "received ann portal"; got != want {
		t.Errorf("the history has %q, want %q", got, want)
	}
}
