// Package access says who may use a server: tokens, their roles, and the accounts that are made of them.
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
)

// Roles returns all values of Role.
func Roles() []Role { return []Role{Send, Tasks, Read, Admin} }

// Names returns roles as strings. It never returns nil.
func Names(roles []Role) []string {
	names := make([]string, len(roles))
	for i, role := range roles {
		names[i] = string(role)
	}
	return names
}

// Account is a valid token without its secret.
type Account struct {
	Name   string
	Roles  []Role
	Groups []string
	// Comparing digests takes the same time whatever the lengths of the secrets.
	digest [sha256.Size]byte
}

// Has tells whether the account has a role. An administrator has them all.
func (a *Account) Has(role Role) bool {
	return slices.Contains(a.Roles, role) || slices.Contains(a.Roles, Admin)
}

// Accounts are the callers that a server knows.
type Accounts []Account

// NewAccounts validates tokens. The result shares no memory with them, and its errors never hold a secret.
func NewAccounts(tokens []Token) (Accounts, error) {
	var accounts Accounts
	for _, token := range tokens {
		if err := token.validate(); err != nil {
			return nil, fmt.Errorf("token %q: %w", token.Name, err)
		}
		account := Account{
			Name:   token.Name,
			Roles:  slices.Clone(token.Roles),
			Groups: slices.Clone(token.Groups),
			digest: sha256.Sum256([]byte(token.Secret)),
		}
		for _, other := range accounts {
			if other.Name == account.Name {
				return nil, fmt.Errorf("two tokens are named %q; rename one", account.Name)
			}
			if other.digest == account.digest {
				return nil, fmt.Errorf("the tokens %q and %q have the same secret; give each its own", other.Name, account.Name)
			}
		}
		accounts = append(accounts, account)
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
	for i := range accounts {
		if subtle.ConstantTimeCompare(digest[:], accounts[i].digest[:]) == 1 {
			found = &accounts[i]
		}
	}
	return found
}

// GroupsOf returns the groups that the tokens of a name have.
func (accounts Accounts) GroupsOf(name string) (groups []string) {
	for _, account := range accounts {
		if account.Name == name {
			groups = append(groups, account.Groups...)
		}
	}
	return groups
}
