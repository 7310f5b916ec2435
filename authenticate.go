package bpelrun

import (
	"maps"
	"slices"

	"github.com/bpelrun/bpelrun/internal/web/access"
)

// Authenticator is a func(*http.Request) (*Identity, error) that says who has sent a request. It is called concurrently, for
// each request that needs a caller and has none of the Tokens, and must not read the body.
//
// It returns nil and no error if the request has no credentials that it knows. An error refuses the request with 401, or with
// 503 if it wraps [ErrBusy], and the caller sees its text. An identity that has the name of one of the Tokens is refused.
type Authenticator = access.Hook

// Identity is a caller whom an [Authenticator] has recognised. Its Name, Roles and Groups mean what those of a [Token] mean.
type Identity = access.Identity

func (o Options) accounts() (access.Accounts, error) {
	accounts, err := access.NewAccounts(o.Tokens)
	accounts.Hook = o.Authenticate
	return accounts, err
}

func (o Options) userGroups() map[string][]string {
	return adaptAll(o.Users, func(u User) []string { return slices.Sorted(maps.Keys(u.Groups)) })
}
