package main

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

// reload sends SIGHUP, and returns what the server logs up to its verdict.
func (s *running) reload() string {
	s.t.Helper()
	before := len(s.log.String())
	must(s.t, s.cmd.Process.Signal(syscall.SIGHUP))
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if logged := s.log.String()[before:]; strings.Contains(logged, " reloaded") {
			return logged
		}
	}
	s.t.Fatal("the server did not reload")
	return ""
}

func (s *running) reloadsWith(config, text string, wanted ...string) {
	s.t.Helper()
	must(s.t, os.WriteFile(config, []byte(text), 0o600))
	logged := s.reload()
	for _, want := range wanted {
		if !strings.Contains(logged, want) {
			s.t.Errorf("the log lacks %q:\n%s", want, logged)
		}
	}
}

// statusWith sends a one-way message with a token, and returns 0 if that gets no answer.
func (s *running) statusWith(secret string) int {
	request, _ := http.NewRequestWithContext(s.t.Context(), http.MethodPost, s.url+operationPath("Ticket", "open"), strings.NewReader(`{"text":"t"}`))
	request.Header.Set("Authorization", "Bearer "+secret)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestATokenIsReplacedUnderLoad(t *testing.T) {
	t.Parallel()
	const steady = "the-secret-that-stays"
	secretOf := func(round int) string { return fmt.Sprint("the-secret-of-round-", round) }
	changing := tempFile(t, "changing", secretOf(0))
	config := tempFile(t, "s.yaml", fmt.Sprintf(`tokens:
  - {name: steady, secret: 'file:%s', roles: [send]}
  - {name: changing, secret: 'file:%s', roles: [send]}
`, tempFile(t, "steady", steady), changing))
	s := startServer(t, t.TempDir(), "--config", config, deskPath)

	var clients sync.WaitGroup
	var sent, failed atomic.Int64
	var done atomic.Bool
	for range 8 {
		clients.Go(func() {
			for !done.Load() {
				sent.Add(1)
				if s.statusWith(steady) != http.StatusAccepted {
					failed.Add(1)
				}
			}
		})
	}
	for round := 1; round <= 20; round++ {
		must(t, os.WriteFile(changing, []byte(secretOf(round)), 0o600))
		s.reload()
		if old, now := s.statusWith(secretOf(round-1)), s.statusWith(secretOf(round)); old != http.StatusUnauthorized || now != http.StatusAccepted {
			t.Errorf("in round %d the old secret got %d, and the new one %d", round, old, now)
		}
	}
	done.Store(true)
	clients.Wait()
	t.Logf("the other token sent %d requests", sent.Load())
	if failed.Load() > 0 || sent.Load() == 0 {
		t.Errorf("%d of %d requests with the other token failed", failed.Load(), sent.Load())
	}
}

func TestABadFileChangesNothing(t *testing.T) {
	t.Parallel()
	const first, second = "the-secret-of-the-first", "the-secret-of-the-second"
	tokens := func(secret string) string {
		return fmt.Sprintf("tokens: [{name: a, secret: 'file:%s', roles: [send]}]\n", tempFile(t, "secret", secret))
	}
	config := tempFile(t, "s.yaml", tokens(first))
	s := startServer(t, t.TempDir(), "--config", config, deskPath)
	cert, key := selfSigned(t)
	for text, cause := range map[string]string{
		"":                                  "no token left",
		tokens(second) + "partners: [":      "not valid YAML",
		tokens(second) + "partner-hosts: a": "s.yaml:2",
		tokens("short"):                     "at least 16 bytes",
		tokens(second) + "tls-cert: " + cert + "\ntls-key: " + key: "takes a restart",
	} {
		s.reloadsWith(config, text, "not reloaded", cause)
		if s.statusWith(first) != http.StatusAccepted || s.statusWith(second) != http.StatusUnauthorized {
			t.Errorf("the tokens have changed with %q", text)
		}
	}
	s.reloadsWith(config, tokens(second)+"keep-held: 2d", "were reloaded", "take a restart", "keys=keep-held")
}

func TestPartnersAreReloaded(t *testing.T) {
	t.Parallel()
	gone, present, ofFlag := startPartner(t), startPartner(t), startPartner(t)
	gone.down.Store(true)
	partners := func(address string) string { return "partners:\n  far: {attempts: 1, address: " + address + "}\n" }
	config := tempFile(t, "s.yaml", partners(gone.URL))
	s := startServer(t, t.TempDir(), "--config", config, deskPath)
	s.cli("post", "Relay", "relay", `{"text":"t"}`).want(1, "incident")
	s.reloadsWith(config, partners(present.URL)+"  later: {address: "+present.URL+"}", "were reloaded", "WARN", "the partner later is no partner link", "next start")
	s.cli("incidents", "retry", "--all").want(0, "retried")
	s.await("completed", "instances")

	must(t, os.WriteFile(config, []byte(partners(present.URL)), 0o600))
	withFlag := startServer(t, t.TempDir(), "--config", config, "--partner", "far="+ofFlag.URL, deskPath)
	withFlag.reloadsWith(config, partners(gone.URL), "were reloaded")
	withFlag.cli("post", "Relay", "relay", `{"text":"t"}`).want(0)
}

func TestTheCertificateIsReloaded(t *testing.T) {
	t.Parallel()
	cert, key := selfSigned(t)
	renewedCert, renewedKey := selfSigned(t)
	s := startServer(t, t.TempDir(), "--tls-cert", cert, "--tls-key", key, deskPath)
	s.cli("processes", "--ca", renewedCert).want(1, "not trusted")

	must(t, os.Rename(renewedKey, key))
	if logged := s.reload(); !strings.Contains(logged, "not reloaded") {
		t.Errorf("half a renewal gave %s", logged)
	}
	s.cli("processes", "--ca", cert).want(0)
	must(t, os.Rename(renewedCert, cert))
	s.reload()
	s.cli("processes", "--ca", cert).want(0)
}

func TestAReloadTakesUpTheAddressesOfBindingsButNoScripts(t *testing.T) {
	t.Parallel()
	const address, script = "{address: 'http://127.0.0.1:1/'}", "{script: '1'}"
	bindings := func(a, b string) string { return "bindings: {a: " + a + ", b: " + b + "}" }
	config := tempFile(t, "s.yaml", bindings(script, "{}"))
	s := startServer(t, t.TempDir(), "--config", config, deskPath)
	s.reloadsWith(config, bindings(script, address), "were reloaded")
	if strings.Contains(s.log.String(), "restart") {
		t.Errorf("a new address asks for a restart: %s", s.log.String())
	}
	s.reloadsWith(config, bindings(address, address), "not reloaded", "binding a between")
	s.reloadsWith(config, bindings(script, script), "not reloaded", "binding b between")
	s.reloadsWith(config, bindings("{script: '2'}", address), "were reloaded", "keys=bindings")
}
