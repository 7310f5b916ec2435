package main

import (
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// startTunnel starts a proxy that leads to one server only, and counts the tunnels that are open.
func startTunnel(t *testing.T, target string, open *atomic.Int32) (url string) {
	return startMock(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect || r.Host != target || r.Header.Get("Proxy-Authorization") != "Basic dTpw" {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		far, err := new(net.Dialer).DialContext(r.Context(), "tcp", target)
		if err != nil {
			t.Error(err)
			return
		}
		defer far.Close()
		near, _, _ := http.NewResponseController(w).Hijack()
		defer near.Close()
		open.Add(1)
		defer open.Add(-1)
		_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(near, far) }()
		_, _ = io.Copy(far, near)
	})
}

func TestMutualTLSAndOAuth2ThroughAProxy(t *testing.T) {
	t.Parallel()
	var shown atomic.Value
	far := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		shown.Store(string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: r.TLS.PeerCertificates[0].Raw})))
		data, _ := io.ReadAll(r.Body)
		_, secret, _ := r.BasicAuth()
		switch body := string(data); {
		case secret == "hush-hush" && body == "audience=desk&grant_type=client_credentials&scope=a+b":
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, `{"access_token":"granted"}`)
		case r.Header.Get("Authorization") == "Bearer granted" && strings.Contains(body, `#PasswordText">hush-hush<`):
			_, _ = io.WriteString(w, afar)
		default:
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	far.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	far.Config.ErrorLog = log.New(io.Discard, "", 0)
	far.StartTLS()
	t.Cleanup(far.Close)
	var tunnels atomic.Int32
	proxy := strings.Replace(startTunnel(t, far.Listener.Addr().String(), &tunnels), "//", "//u:p@", 1)
	ca := tempFile(t, "ca.pem", "\ufeff"+string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: far.Certificate().Raw})))
	settings := fmt.Sprintf(`partners:
  far:
    address: %s
    attempts: 1
    proxy: 'file:%s'
    oauth2: {token-url: '%[1]s/token', client-id: shop, client-secret: 'file:%[3]s', scopes: [a, b], audience: desk}
    username-token: {user: shop, password: 'file:%[3]s'}
`, far.URL, tempFile(t, "proxy", proxy), tempFile(t, "secret", "hush-hush"))
	config := tempFile(t, "s.yaml", settings)
	s := startServer(t, t.TempDir(), "--config", config, deskPath)
	relay := func() finished { return s.cli("post", "Relay", "relay", `{"text":"t"}`) }
	relay().want(1, "set the partner's ca")
	settings += "    ca: " + ca + "\n"
	s.reloadsWith(config, settings, "were reloaded")
	relay().want(1, "set the partner's certificate")

	for range 2 {
		cert, key := selfSigned(t)
		s.reloadsWith(config, settings+"    certificate: {cert: "+cert+", key: "+key+"}\n", "were reloaded")
		relay().want(0, "afar")
		if want, _ := os.ReadFile(cert); shown.Load() != string(want) || tunnels.Load() == 0 {
			t.Errorf("through %d tunnels the partner was shown %v", tunnels.Load(), shown.Load())
		}
	}
	s.reloadsWith(config, settings+"    certificate: {cert: "+ca+", key: "+ca+"}\n", "not reloaded", "s.yaml:9")
	s.reloadsWith(config, settings, "were reloaded")
	for deadline := time.Now().Add(10 * time.Second); tunnels.Load() > 0; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d connections have outlived the reload", tunnels.Load())
		}
	}
	if strings.Contains(s.log.String(), "hush-hush") {
		t.Errorf("the log has the secret:\n%s", s.log.String())
	}
}
