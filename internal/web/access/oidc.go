package access

import (
	"crypto/x509"
	"time"
)

// OIDC describes an OpenID Connect provider, and what its users may do. It is here and not in package signin, so that reading
// settings links no OpenID Connect library.
type OIDC struct {
	Issuer string
	// Without a ClientID the provider serves only for bearer tokens.
	ClientID, ClientSecret string
	// Audience is what a bearer token must be made out to.
	Audience string
	// CA, if set, has the authorities that are trusted in place of the system's.
	CA     *x509.CertPool
	Scopes []string
	// SessionSecret is what the key of the cookies is derived from, and Session how long a sign-in lasts.
	SessionSecret string
	Session       time.Duration

	NameClaim, RolesClaim, GroupsClaim string
	// A user has RolesOfEveryone, and the roles that their roles and groups at the provider map to.
	RolesOfEveryone           []Role
	RolesByRole, RolesByGroup map[string][]Role
	// GroupsByGroup maps the provider's groups to those of tasks. If it is empty, the groups keep their names.
	GroupsByGroup map[string][]string
}
