package server

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/web/access"
	"github.com/bpelrun/bpelrun/internal/web/api"
)

// requirement is what a route asks of its caller. It is public, anyToken, or a set of roles of which the caller needs one.
type requirement uint8

const (
	// The bits of the roles are in the order of access.Roles.
	send requirement = 1 << iota
	tasks
	read
	admin
	_ // No route asks for access.ActFor.
	anyToken

	public requirement = 0
)

func (r requirement) roles() (roles []access.Role) {
	for i, role := range access.Roles() {
		if r&(1<<i) != 0 {
			roles = append(roles, role)
		}
	}
	return roles
}

func (r requirement) roleNames() []string { return access.Names(r.roles()) }

func (r requirement) isMetBy(caller *access.Account) bool {
	for i, role := range access.Roles() {
		if r&(1<<i) != 0 && caller.Has(role) {
			return true
		}
	}
	return r == anyToken
}

// refuse explains to a caller that it does not meet the requirement.
func (r requirement) refuse(caller *access.Account) error {
	if caller.Via != "" && r == admin {
		return problemf(http.StatusForbidden, "this needs the role admin, which nobody has while acting for a user")
	}
	return problemf(http.StatusForbidden, "the token %q needs the role %s for this", cmp.Or(caller.Via, caller.Name), strings.Join(r.roleNames(), " or "))
}

// anonymous is the caller of a server that has neither tokens nor a hook.
var anonymous = &access.Account{Roles: []access.Role{access.Send, access.Tasks, access.Read, access.Admin}}

// authenticate finds the caller. A token goes before the hook, whether it is in the Authorization header or in an envelope.
func (s *server) authenticate(c *call, r *route) (*access.Account, error) {
	accounts := s.Accounts()
	if !accounts.IsProtected() {
		return anonymous, nil
	}
	if caller := findByHeader(accounts, c.r); caller != nil {
		return caller, nil
	}
	caller, loginRefusal := findByLogin(accounts, c, r)
	if caller != nil {
		c.hasLogin = true
		return caller, nil
	}
	caller, hookRefusal := accounts.AskHook(c.r)
	switch {
	case caller != nil || errors.Is(hookRefusal, errkind.Busy):
		return caller, hookRefusal
	case errors.Is(hookRefusal, access.ErrUnusableName):
		return nil, problemf(http.StatusForbidden, "%v", hookRefusal)
	case loginRefusal != nil:
		return nil, loginRefusal
	}
	c.Header().Set("WWW-Authenticate", r.challenge())
	switch {
	case hookRefusal != nil:
		return nil, problemf(http.StatusUnauthorized, "%v", hookRefusal)
	case c.r.Header.Get("Authorization") == "":
		return nil, problemf(http.StatusUnauthorized, "this server needs a token, in the header Authorization: Bearer SECRET")
	}
	return nil, problemf(http.StatusUnauthorized, "this server does not know the token")
}

// findByHeader returns the account of the token in a request's Authorization header, or nil.
func findByHeader(accounts access.Accounts, r *http.Request) *access.Account {
	name, secret, isBasic := r.BasicAuth()
	if scheme, rest, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		secret = strings.TrimSpace(rest)
	}
	found := accounts.Find(secret)
	if found == nil || (isBasic && name != found.Name) {
		return nil
	}
	return found
}

// challenge asks for credentials. SOAP clients know Basic, and many send it only when asked. A browser that is asked for
// it opens a dialog.
func (r *route) challenge() string {
	if strings.HasPrefix(r.path, "/soap/") {
		return `Basic realm="bpelrun", charset="UTF-8"`
	}
	return "Bearer"
}

func (s *server) me(c *call) (api.Identity, error) {
	return api.Identity{Name: c.caller.Name, Roles: access.Names(c.caller.Roles), Groups: c.caller.Groups, Via: c.caller.Via, Actions: s.ownActions()}, nil
}
