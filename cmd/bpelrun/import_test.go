package main

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"
)

const relayProcess = `<process name="Relay" targetNamespace="urn:relay" xmlns="http://docs.oasis-open.org/wsbpel/2.0/process/executable"
    xmlns:api="urn:openapi:engine">
  <import namespace="urn:openapi:engine" location="engine.wsdl" importType="http://schemas.xmlsoap.org/wsdl/"/>
  <partnerLinks>
    <partnerLink name="client" partnerLinkType="api:engine" myRole="service"/>
    <partnerLink name="engine" partnerLinkType="api:engine" partnerRole="service"/>
  </partnerLinks>
  <variables>
    <variable name="request" messageType="api:getProcessRequest"/>
    <variable name="response" messageType="api:getProcessResponse"/>
  </variables>
  <sequence>
    <receive partnerLink="client" operation="getProcess" variable="request" createInstance="yes"/>
    <invoke partnerLink="engine" operation="getProcess" inputVariable="request" outputVariable="response"/>
    <reply partnerLink="client" operation="getProcess" variable="response"/>
  </sequence>
</process>`

func TestAProcessCallsTheServersOwnImportedAPI(t *testing.T) {
	called, dir := startServer(t, t.TempDir(), reviewPath), t.TempDir()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, called.url+"/openapi.json", nil)
	must(t, err)
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	description, err := io.ReadAll(response.Body)
	must(t, err)
	file := filepath.Join(t.TempDir(), "openapi.json")
	must(t, os.WriteFile(file, description, 0o600))

	arguments := []string{"import", "openapi", file, "--name", "engine", "--out", dir}
	cli(t, arguments...).want(0, `partnerLinkType="api:engine"`, `GET /metrics: its answer in text/plain.* is not read`, `servers: `)
	arguments = append(arguments, "--address", called.url)
	cli(t, arguments...).want(1, `engine.wsdl exists, so nothing was written`)
	cli(t, append(arguments, "--force")...).want(0)

	must(t, os.WriteFile(filepath.Join(dir, "relay.bpel"), []byte(relayProcess), 0o600))
	config := filepath.Join(dir, "engine.settings.yaml")
	cli(t, "check", "--config", config, dir).want(0, `^$`)
	caller := startServer(t, t.TempDir(), "--config", config, dir)
	caller.cli("post", "Relay", "getProcess", `{"process": "Review"}`).want(0, `"name": ?"Review"`, `submitReview`)
	caller.cli("post", "Relay", "getProcess", `{"process": "Nothing"}`).want(1, `clientError`, `404 Not Found`)
}
