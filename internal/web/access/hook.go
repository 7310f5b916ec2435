package access

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxName is the most bytes in the name of a user or a group that comes from outside the settings.
const maxName = 512

// ErrUnusableName means that a hook has recognised a user whose name the server cannot take.
var ErrUnusableName = errors.New("the user is refused")

// Identity is a caller whom a Hook has recognised.
type Identity struct {
	Name   string // The name appears in tasks and in the history.
	Roles  []Role
	Groups []string // The caller may work on the tasks of these groups.
}

// Hook says who has sent a request. It returns nil and no error if the request has no credentials that it knows.
type Hook func(*http.Request) (*Identity, error)

// CheckName refuses a name that could not be stored or told apart from another.
func CheckName(name string) error {
	switch {
	case name == "" || len(name) > maxName:
		return fmt.Errorf("a name must have 1 to %d bytes, but this one has %d", maxName, len(name))
	case !utf8.ValidString(name) || name != strings.TrimSpace(name) || strings.ContainsFunc(name, unicode.IsControl):
		return fmt.Errorf("the name %q must be UTF-8, without a control character or a space at either end", name)
	}
	return nil
}

// AskHook returns the account of the caller whom the hook recognises, or nil.
func (accounts Accounts) AskHook(r *http.Request) (*Account, error) {
	if accounts.Hook == nil {
		return nil, nil
	}
	identity, err := accounts.Hook(r)
	if identity == nil || err != nil {
		return nil, err
	}
	if err := CheckName(identity.Name); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnusableName, err)
	}
	// Tasks and the history know only names, so this user would own the token's tasks.
	if slices.ContainsFunc(accounts.tokens, func(token Account) bool { return token.Name == identity.Name }) {
		return nil, fmt.Errorf("%w: %q is the name of one of this server's tokens; an administrator must rename or remove that token", ErrUnusableName, identity.Name)
	}
	return &Account{Name: identity.Name, Roles: identity.Roles, Groups: identity.Groups}, nil
}

// ActingFor returns the account under which a acts for a user. It has the user's groups in place of a's, and a's roles except
// Admin and ActFor.
func (a *Account) ActingFor(user string, groups []string) *Account {
	acting := &Account{Name: user, Groups: groups, Via: a.Name}
	for _, role := range []Role{Send, Tasks, Read} {
		if a.Has(role) {
			acting.Roles = append(acting.Roles, role)
		}
	}
	return acting
}
