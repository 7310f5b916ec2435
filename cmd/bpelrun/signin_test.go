package main

import (
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/oauth2-proxy/mockoidc"

	"github.com/bpelrun/bpelrun/internal/web/api"
)

// startProvider starts an OpenID Connect provider with TLS, and returns it with the file of its authority.
func startProvider(t *testing.T) (*mockoidc.MockOIDC, string) {
	donor := httptest.NewTLSServer(nil) // It has a certificate for loopback.
	donor.Close()
	config := &tls.Config{Certificates: donor.TLS.Certificates}
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	provider, err := mockoidc.NewServer(nil)
	must(t, err)
	must(t, provider.Start(tls.NewListener(listener, config), config))
	t.Cleanup(func() { _ = provider.Server.Close() })
	return provider, tempFile(t, "ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw})))
}

func TestAJWTServesAsATokenAcrossReloads(t *testing.T) {
	t.Parallel()
	provider, authority := startProvider(t)
	token, err := provider.Keypair.SignJWT(jwt.MapClaims{"iss": provider.Issuer(), "aud": "api", "sub": "portal", "exp": time.Now().Add(time.Hour).Unix(), "roles": "app"})
	must(t, err)
	settings := func(authority, roles string) string {
		return fmt.Sprintf("oidc: {issuer: '%s', audience: api, ca: '%s', roles: {from-roles: {app: [%s]}}}", provider.Issuer(), authority, roles)
	}
	config := tempFile(t, "s.yaml", settings(authority, "send"))
	s := startServer(t, t.TempDir(), "--config", config, deskPath, "../../internal/web/console/testdata/people")
	tokenFile := tempFile(t, "jwt", token)
	run := func(args ...string) finished { return s.cli(append(args, "--token-file", tokenFile)...) }
	if with, without := s.statusWith(token), s.statusWith(""); with != http.StatusAccepted || without != http.StatusUnauthorized {
		t.Errorf("the JWT got %d, and no token %d", with, without)
	}
	run("tasks", "--act-for", "ann").want(1, "role act-for")

	s.reloadsWith(config, "", "not reloaded", "no token left")
	s.reloadsWith(config, settings(tokenFile, "send"), "not reloaded", "no certificate")
	must(t, provider.Server.Close())
	s.reloadsWith(config, settings(authority, "send, tasks, read, act-for"), "were reloaded")
	run("post", "Review", "apply", `{"applicant":"bob","days":1}`).want(0)
	run("tasks", "--act-for", "").want(1, "Bpelrun-User")
	asLead := []string{"--act-for", "Doe, J", "--act-for-group", "leads"}
	task := printed[api.Page[api.Task]](run(append([]string{"tasks", "--json"}, asLead...)...).want(0)).Items[0]
	run(append([]string{"tasks", "claim", task.ID}, asLead...)...).want(0)
	run("instances", "history", task.Instance).want(0, "by portal for Doe, J")
}
