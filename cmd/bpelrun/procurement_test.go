package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

const procurementPath = "../../samples/procurement"

// seller starts a server that logs each request in one line.
func seller(t *testing.T, log *sharedLog, answer func(w http.ResponseWriter, r *http.Request)) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if action := r.Header.Get("SOAPAction"); action != "" {
			body = []byte(action)
		}
		fmt.Fprintf(log, "%s %s %s\n", r.Method, r.RequestURI, body)
		answer(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func awaitLine(t *testing.T, log *sharedLog, line string) {
	t.Helper()
	for deadline := time.Now().Add(patience); !strings.Contains(log.String(), line); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%s is not among\n%s", line, log)
		}
	}
}

// procurementSettings writes the sample's settings file with some texts replaced.
func procurementSettings(t *testing.T, file string, oldAndNew ...string) {
	text, err := os.ReadFile(procurementPath + "/bpelrun.yaml")
	must(t, err)
	must(t, os.WriteFile(file, []byte(strings.NewReplacer(oldAndNew...).Replace(string(text))), 0o600))
}

func TestProcurementAgainstRealServers(t *testing.T) {
	var log sharedLog
	wholesaler := seller(t, &log, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<Envelope xmlns="http://schemas.xmlsoap.org/soap/envelope/"><Body><quote xmlns="urn:example:procurement"><price>1200</price></quote></Body></Envelope>`)
	})
	supplier := seller(t, &log, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/quotes/lamp" {
			http.NotFound(w, r)
			return
		}
		fmt.Fprint(w, `{"price": 1150.50, "currency": "EUR"}`)
	})
	messenger := seller(t, &log, func(http.ResponseWriter, *http.Request) {})
	config := filepath.Join(t.TempDir(), "bpelrun.yaml")
	procurementSettings(t, config, "http://127.0.0.1:9001", wholesaler, "http://127.0.0.1:9002", supplier, "http://127.0.0.1:9003", messenger)
	s := startServer(t, t.TempDir(), "--config", config, procurementPath)

	s.cli("post", "Procurement", "request", `{"requestId": "R/1", "item": "desk", "quantity": 4}`).want(0)
	s.await("Buy 4 x desk for 1150.50", "tasks")
	s.cli("post", "Procurement", "status", `{"requestId": "R/1"}`).want(0, "awaiting approval", "supplier")
	s.cli("post", "Procurement", "cancel", `{"requestId": "R/1"}`).want(0)
	awaitLine(t, &log, `POST /reports {"requestId":"R/1","state":"cancelled","seller":"supplier","price":1150.50}`)

	s.cli("post", "Procurement", "request", `{"requestId": "R-2", "item": "lamp", "quantity": 1}`).want(0)
	listed := s.await("Buy 1 x lamp for 1200", "tasks", "--json")
	task := printed[struct{ Items []struct{ ID string } }](listed).Items[0].ID
	s.cli("tasks", "complete", task, `{"approved": true}`, "--user", "approver").want(0)
	for _, line := range []string{
		`POST /reports {"requestId":"R-2","state":"ordered","seller":"wholesaler","price":1200}`,
		"GET /v1/quotes/desk?quantity=4 \n", `PUT /v1/reservations/R%2F1 {"item":"desk","quantity":4}`, "DELETE /v1/reservations/R%2F1 \n",
		`POST /soap "quote"`, `POST /soap "reserve"`, `POST /soap "order"`,
	} {
		awaitLine(t, &log, line)
	}
}

func TestOperationsAreReloaded(t *testing.T) {
	var log sharedLog
	address := seller(t, &log, http.NotFound)
	config := filepath.Join(t.TempDir(), "bpelrun.yaml")
	configure := func(path string) {
		procurementSettings(t, config, "http://127.0.0.1:9001", address, "http://127.0.0.1:9002", address, "http://127.0.0.1:9003", address, "/quotes/{item}", path)
	}
	configure("/quotes/{iten}")
	s := startServer(t, t.TempDir(), "--config", config)
	s.cli("deploy", procurementPath).want(0)
	s.cli("post", "Procurement", "request", `{"requestId": "R-1", "item": "desk", "quantity": 4}`).want(0)
	s.await(`the settings are wrong: operation quote of partner supplier: path names the field \"iten\"`, "incidents", "--json")

	must(t, s.cmd.Process.Signal(syscall.SIGHUP))
	awaitLine(t, &s.log, "bpelrun.yaml:8: operation quote")
	configure("/prices/{item}")
	must(t, s.cmd.Process.Signal(syscall.SIGHUP))
	awaitLine(t, &s.log, "the settings were reloaded")
	s.cli("post", "Procurement", "request", `{"requestId": "R-2", "item": "desk", "quantity": 4}`).want(0)
	awaitLine(t, &log, "GET /v1/prices/desk?quantity=4")
}

func TestMistakesInOperationsAreReportedWithTheirLine(t *testing.T) {
	config, data := filepath.Join(t.TempDir(), "bpelrun.yaml"), t.TempDir()
	procurementSettings(t, config)
	cli(t, "check", "--config", config, procurementPath).want(0, `^$`)
	startServer(t, data, "--config", config, procurementPath).stop()
	for _, c := range []struct{ old, wrong, want string }{
		{"{item}", "{iten}", `yaml:8:.*"iten", which the input does not have; there are: item, quantity`},
		{"404: unknownItem", "404: unknown", `yaml:8:.*no fault "unknown" for it; there are: unknownItem`},
		{"release:", "relaese:", `yaml:10:.*relaese.*no such operation`},
		{"      order: {method: POST, path: /orders}\n", "", `yaml:8:.*order.*invokes it`},
	} {
		procurementSettings(t, config, c.old, c.wrong)
		cli(t, "check", "--config", config, procurementPath).want(1, c.want)
		cli(t, "serve", "--listen", "127.0.0.1:0", "--data", t.TempDir(), "--config", config, procurementPath).want(2, c.want)
		cli(t, "serve", "--listen", "127.0.0.1:0", "--data", data, "--config", config).want(2, c.want)
	}
	procurementSettings(t, config, "method: PUT", "method: SEND")
	cli(t, "check", "--config", config, procurementPath).want(2, `yaml:9:.*the method must be one of`)
}
