package settings

import (
	"cmp"
	"net"
	"net/url"
	"slices"
	"time"

	"github.com/bpelrun/bpelrun/internal/web/access"
)

// OIDCKey is the key of the file that describes an OpenID Connect provider. It has no flag.
const OIDCKey = "oidc"

func (l *Loader) readOIDC(n node) error {
	o := access.OIDC{Session: 8 * time.Hour, NameClaim: "sub", RolesClaim: "roles", GroupsClaim: "groups"}
	role := oneOf(access.Roles()...)
	err := n.fields(readers{
		"issuer":         into(&o.Issuer, node.issuer),
		"client-id":      into(&o.ClientID, node.text),
		"client-secret":  into(&o.ClientSecret, node.secretValue),
		"audience":       into(&o.Audience, node.text),
		"ca":             into(&o.CA, node.authorities),
		"scopes":         appending(&o.Scopes, asWritten),
		"session-secret": into(&o.SessionSecret, node.secretValue),
		"session": scalar(func(text string) (err error) {
			o.Session, err = ParseDuration(text)
			return err
		}),
		"claims": func(n node) error {
			return n.fields(readers{"name": into(&o.NameClaim, node.text), "roles": into(&o.RolesClaim, node.text), "groups": into(&o.GroupsClaim, node.text)})
		},
		"roles": func(n node) error {
			return n.fields(readers{
				"everyone":    appending(&o.RolesOfEveryone, role),
				"from-roles":  listsByName(&o.RolesByRole, role),
				"from-groups": listsByName(&o.RolesByGroup, role),
			})
		},
		"groups": listsByName(&o.GroupsByGroup, asWritten),
	})
	o.Audience = cmp.Or(o.Audience, o.ClientID)
	o.SessionSecret = cmp.Or(o.SessionSecret, o.ClientSecret)
	if o.Scopes == nil {
		o.Scopes = []string{"profile", "email"}
	}
	switch {
	case err != nil:
		return err
	case o.Issuer == "" || o.Audience == "":
		return n.errorf("needs an issuer, and a client-id for the console or an audience for bearer tokens")
	case o.ClientID != "" && len(o.SessionSecret) < access.MinSecret:
		return n.errorf("needs a session-secret, or else a client-secret, of at least %d bytes; 'openssl rand -hex 32' makes one", access.MinSecret)
	case len(o.RolesOfEveryone)+len(o.RolesByRole)+len(o.RolesByGroup) == 0:
		return n.errorf("gives nobody a role; set roles, with from-roles, from-groups or everyone")
	case slices.Contains(o.RolesOfEveryone, access.ActFor):
		return n.errorf("must not give everyone the role %s, with which each user could act for any other", access.ActFor)
	}
	l.settings.OIDC = &o
	return nil
}

// listsByName is the reader of a mapping whose values are lists.
func listsByName[T any](to *map[string][]T, parse func(string) (T, error)) func(node) error {
	return func(n node) error {
		*to = map[string][]T{}
		return n.eachKey(func(key, value node) error {
			var items []T
			err := appending(&items, parse)(value)
			(*to)[key.key] = items
			return err
		})
	}
}

// issuer reads the URL of a provider. Whoever could change its answers on the way could sign in as anybody.
func (n node) issuer() (string, error) {
	u, err := url.Parse(n.Value)
	if err != nil || u.Host == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return "", n.errorf("must be a URL without credentials or a query, such as https://login.example.com/realms/main")
	}
	isLoopback := u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback()
	if u.Scheme == "https" || (u.Scheme == "http" && isLoopback) {
		return n.Value, nil
	}
	return "", n.errorf("must begin with https://, unless it is on this machine")
}
