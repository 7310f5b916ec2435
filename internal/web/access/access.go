// Package access says who may use a server: tokens, a hook, their roles, and the accounts that are made of them.
package access

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// MinSecret is the least number of bytes in a secret.
const MinSecret = 16

// Token is a caller's name and secret, with what they may do.
type Token struct {
	Name   string // The name appears in tasks and in the history.
	Secret string
	Roles  []Role
	Groups []string // The caller may work on the tasks of these groups.
}

// Role is a set of routes.
type Role string

// The values of Role.
const (
	Send  Role = "send"
	Tasks Role = "tasks"
	Read  Role = "read"
	Admin Role = "admin"
	// ActFor opens no route. It lets a caller name the user for whom it acts.
	ActFor Role = "act-for"
)

// Roles returns all values of Role.
func Roles() []Role { return []Role{Send, Tasks, Read, Admin, ActFor} }

// Names returns roles as strings. It never returns nil.
func Names(roles []Role) []string {
	names := make([]string, len(roles))
	for i, role := range roles {
		names[i] = string(role)
	}
	return names
}

// Account is a caller who has proved who they are.
type Account struct {
	Name   string
	Roles  []Role
	Groups []string
	// Via is the name of the caller that acts for this user, and is empty if the user is the caller.
	Via string
	// Comparing digests takes the same time whatever the lengths of the secrets.
	digest [sha256.Size]byte
}

// Has tells whether the account has a role. An administrator has all but ActFor, with which they could complete
// the tasks of others.
func (a *Account) Has(role Role) bool {
	return slices.Contains(a.Roles, role) || (role != ActFor && slices.Contains(a.Roles, Admin))
}

// Accounts are the callers that a server knows.
type Accounts struct {
	tokens []Account
	// Hook identifies the callers that have none of the tokens. It may be nil.
	Hook Hook
}

// IsProtected tells whether callers must prove who they are. Otherwise everyone may do everything.
func (accounts Accounts) IsProtected() bool { return len(accounts.tokens) > 0 || accounts.Hook != nil }

// NewAccounts validates tokens. The result shares no memory with them, and its errors never hold a secret.
func NewAccounts(tokens []Token) (Accounts, error) {
	var accounts Accounts
	for _, token := range tokens {
		if err := token.validate(); err != nil {
			return Accounts{}, fmt.Errorf("token %q: %w", token.Name, err)
		}
		account := Account{
			Name:   token.Name,
			Roles:  slices.Clone(token.Roles),
			Groups: slices.Clone(token.Groups),
			digest: sha256.Sum256([]byte(token.Secret)),
		}
		for _, other := range accounts.tokens {
			if other.Name == account.Name {
				return Accounts{}, fmt.Errorf("two tokens are named %q; rename one", account.Name)
			}
			if other.digest == account.digest {
				return Accounts{}, fmt.Errorf("the tokens %q and %q have the same secret; give each its own", other.Name, account.Name)
			}
		}
		accounts.tokens = append(accounts.tokens, account)
	}
	return accounts, nil
}

func (t Token) validate() error {
	switch {
	case t.Name == "" || strings.Contains(t.Name, ":") || strings.ContainsFunc(t.Name, unicode.IsControl):
		return errors.New("it needs a name, without a colon or a control character")
	case len(t.Secret) < MinSecret:
		return fmt.Errorf("its secret has %d bytes, but needs at least %d", len(t.Secret), MinSecret)
	case t.Secret != strings.TrimSpace(t.Secret) || strings.ContainsFunc(t.Secret, unicode.IsControl):
		return errors.New("its secret has a control character, or a space at one end, which no header can carry")
	}
	for _, role := range t.Roles {
		if !slices.Contains(Roles(), role) {
			return fmt.Errorf("there is no role %q; there are: %s", role, strings.Join(Names(Roles()), ", "))
		}
	}
	return nil
}

// Find returns the account that has a secret, or nil. It takes the same time whichever account that is.
func (accounts Accounts) Find(secret string) *Account {
	var found *Account
	digest := sha256.Sum256([]byte(secret))
	for i := range accounts.tokens {
		if subtle.ConstantTimeCompare(digest[:], accounts.tokens[i].digest[:]) == 1 {
			found = &accounts.tokens[i]
		}
	}
	return found
}

// GroupsOf returns the groups that the tokens of a name have.
func (accounts Accounts) GroupsOf(name string) (groups []string) {
	for _, account := range accounts.tokens {
		if account.Name == name {
			groups = append(groups, account.Groups...)
		}
	}
	return groups
}

// Workers returns the names of the tokens that may work on tasks, and whether those are all who can. Others can on a server that
// is not protected, has a hook, or lets a token act for users.
func (accounts Accounts) Workers() (names []string, areAll bool) {
	areAll = accounts.IsProtected() && accounts.Hook == nil
	for _, account := range accounts.tokens {
		if account.Has(Tasks) {
			names = append(names, account.Name)
		}
		if account.Has(ActFor) {
			areAll = false
		}
	}
	return names, areAll
}
