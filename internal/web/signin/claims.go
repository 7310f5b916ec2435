package signin

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/web/access"
)

// claims are those of a token, or of an object inside it.
type claims map[string]json.RawMessage

// find returns the claim of a name, or nil. A dot is part of a claim's name or leads into an object, and the longest name goes first.
func (c claims) find(name string) json.RawMessage {
	if value, found := c[name]; found {
		return value
	}
	for dot := strings.LastIndex(name, "."); dot >= 0; dot = strings.LastIndex(name[:dot], ".") {
		var inner claims
		if json.Unmarshal(c[name[:dot]], &inner) != nil {
			continue
		}
		if value := inner.find(name[dot+1:]); value != nil {
			return value
		}
	}
	return nil
}

// list reads a claim that is absent, a string or a list of strings. Only OAuth's scopes are several words in one string.
func (c claims) list(name string) (values []string, err error) {
	value := c.find(name)
	if value == nil || json.Unmarshal(value, &values) == nil {
		return values, nil
	}
	var one string
	if json.Unmarshal(value, &one) != nil {
		return nil, fmt.Errorf("the token's claim %q is neither a string nor a list of strings", name)
	}
	if name == "scope" || name == "scp" {
		return strings.Fields(one), nil
	}
	return []string{one}, nil
}

// user is what the provider says of someone, in its own names for roles and groups.
type user struct {
	Name          string
	Roles, Groups []string
}

func (c claims) user(settings access.OIDC) (u user, err error) {
	if json.Unmarshal(c.find(settings.NameClaim), &u.Name) != nil || u.Name == "" {
		return u, fmt.Errorf("the token has no claim %q with the user's name", settings.NameClaim)
	}
	isVerified := strings.Trim(string(c["email_verified"]), `"`) == "true"
	if settings.NameClaim == "email" && !isVerified {
		return u, fmt.Errorf("the identity provider has not verified the address %q", u.Name)
	}
	// A user whose groups are unknown could work on a task that excludes one of them.
	if c.find("_claim_names."+settings.GroupsClaim) != nil {
		return u, fmt.Errorf("the identity provider has left the groups of %q out of the token; let it send only those that this application needs", u.Name)
	}
	u.Roles, err = c.list(settings.RolesClaim)
	if err != nil {
		return u, err
	}
	u.Groups, err = c.list(settings.GroupsClaim)
	return u, err
}

// identity maps the provider's roles and groups to this server's.
func (u user) identity(settings access.OIDC) *access.Identity {
	roles := slices.Concat(settings.RolesOfEveryone, mapAll(u.Roles, settings.RolesByRole), mapAll(u.Groups, settings.RolesByGroup))
	identity := &access.Identity{Name: u.Name, Groups: u.Groups}
	identity.Roles = slices.DeleteFunc(access.Roles(), func(role access.Role) bool { return !slices.Contains(roles, role) })
	if len(settings.GroupsByGroup) > 0 {
		groups := mapAll(u.Groups, settings.GroupsByGroup)
		slices.Sort(groups)
		identity.Groups = slices.Compact(groups)
	}
	return identity
}

func mapAll[T any](names []string, mapping map[string][]T) (mapped []T) {
	for _, name := range names {
		mapped = append(mapped, mapping[name]...)
	}
	return mapped
}

// withoutUnmapped drops the roles and groups that make no difference under the settings.
func (u user) withoutUnmapped(settings access.OIDC) user {
	u.Roles = slices.DeleteFunc(slices.Clone(u.Roles), func(role string) bool { return settings.RolesByRole[role] == nil })
	if len(settings.GroupsByGroup) > 0 {
		u.Groups = slices.DeleteFunc(slices.Clone(u.Groups), func(group string) bool {
			return settings.GroupsByGroup[group] == nil && settings.RolesByGroup[group] == nil
		})
	}
	return u
}
