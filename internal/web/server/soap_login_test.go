package server_test

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/bpelrun/bpelrun/internal/engine"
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
