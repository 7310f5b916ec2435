package settings

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func TestOIDCIsCheckedAndProtectsAServer(t *testing.T) {
	t.Setenv("OIDC_SECRET", "0123456789abcdef")
	const issuer, roles = "issuer: https://id.example, ", ", roles: {from-groups: {leads: tasks}}"
	for keys, want := range map[string]string{
		issuer + "client-id: c, client-secret: env:OIDC_SECRET" + roles: "",
		issuer + "audience: api" + roles:                                "",
		issuer + "client-id: c" + roles:                                 "needs a session-secret",
		issuer + "client-id: c, client-secret: plain" + roles:           "env:NAME",
		issuer + "audience: api":                                        "gives nobody a role",
		issuer + "audience: api, roles: {everyone: act-for}":            "must not give everyone",
		issuer + "audience: api, ca: absent.pem" + roles:                "cannot be read",
		"issuer: http://id.example, audience: api" + roles:              "https://",
		"audience: api" + roles:                                         "needs an issuer",
	} {
		file := filepath.Join(t.TempDir(), "bpelrun.yaml")
		if err := os.WriteFile(file, []byte("listen: 0.0.0.0:0\noidc: {"+keys+"}"), 0o600); err != nil {
			t.Fatal(err)
		}
		loader := Define(pflag.NewFlagSet("test", pflag.ContinueOnError))
		loader.config = file
		_, err := loader.Load()
		if (err == nil) != (want == "") || (err != nil && !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %v, want %q", keys, err, want)
		}
	}
}
