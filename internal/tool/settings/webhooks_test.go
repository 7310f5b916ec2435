package settings_test

import (
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun"
)

func TestEveryKeyOfAWebhook(t *testing.T) {
	receiver := httptest.NewTLSServer(http.NotFoundHandler())
	defer receiver.Close()
	dir := t.TempDir()
	oldSecret, newSecret := strings.Repeat("a", 32), "whsec_"+strings.Repeat("b", 32)
	t.Setenv("OLD", oldSecret)
	t.Setenv("ADDRESS", receiver.URL)
	write(t, dir, "new", newSecret+"\r\n")
	write(t, dir, "ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: receiver.Certificate().Raw})))
	s, err := load("--config", write(t, dir, "s.yaml", `
webhooks:
  - name: portal
    url: env:ADDRESS
    secret: ["env:OLD", "file:new"]
    events: [task.created, task.ended]
    processes: [Ticket]
    headers: {X-Team: desk}
    bearer: env:OLD
    ca: ca.pem
    keep: 2d
  - {name: audit, url: "env:ADDRESS", secret: "env:OLD", keep: forever, basic: {user: u, password: "env:OLD"}}
`))
	must(t, err)
	portal, audit := s.Options.Webhooks[0], s.Options.Webhooks[1]
	same(t, portal.URL, receiver.URL)
	same(t, portal.Secrets, []string{oldSecret, newSecret})
	same(t, portal.Events, []string{"task.created", "task.ended"})
	same(t, portal.Header, http.Header{"X-Team": {"desk"}, "Authorization": {"Bearer " + oldSecret}})
	same(t, portal.Keep, 2*day)
	same(t, portal.CA.Equal(receiver.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs), true)
	same(t, audit.Keep < 0, true)
	same(t, strings.HasPrefix(audit.Header.Get("Authorization"), "Basic "), true)
	same(t, s.UnknownProcesses(nil), []string{"Ticket"})
	same(t, s.UnknownProcesses([]bpelrun.Process{{Name: "Ticket"}}), []string{})
}
