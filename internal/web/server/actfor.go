package server

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/web/access"
	"github.com/bpelrun/bpelrun/internal/web/api"
)

// maxGroups bounds the groups that a request may name for a user.
const maxGroups = 1000

// actForNamedUser replaces the caller with the user whom its headers name, if they name one.
func (s *server) actForNamedUser(c *call) error {
	users, groupLists := c.r.Header[api.UserHeader], c.r.Header[api.GroupsHeader]
	switch {
	case users == nil && groupLists == nil:
		return nil
	case c.caller == anonymous:
		return problemf(http.StatusForbidden, "acting for a user needs a token with the role %s, and this server has no tokens; give ?user= or --user instead", access.ActFor)
	case !c.caller.Has(access.ActFor):
		return problemf(http.StatusForbidden, "the token %q needs the role %s to act for a user", c.caller.Name, access.ActFor)
	case len(users) != 1 || strings.Contains(users[0], ","): // A proxy may have joined two headers with a comma.
		return problemf(http.StatusBadRequest, "the header %s must name one user; write a comma in a name as %%2C", api.UserHeader)
	}
	user, err := decodeName(api.UserHeader, users[0])
	if err != nil {
		return err
	}
	groups, err := decodeGroups(strings.Join(groupLists, ","))
	if err != nil {
		return err
	}
	// The known groups always count, so that leaving one out does not get around a task that excludes it.
	groups = append(groups, s.knownGroupsOf(user)...)
	slices.Sort(groups)
	c.caller = c.caller.ActingFor(user, slices.Compact(groups))
	return nil
}

// knownGroupsOf returns the groups that the settings give a user.
func (s *server) knownGroupsOf(user string) []string {
	return slices.Concat(s.Accounts().GroupsOf(user), s.UserGroups[user])
}

func decodeGroups(list string) (groups []string, err error) {
	for encoded := range strings.SplitSeq(list, ",") {
		encoded = strings.TrimSpace(encoded)
		if encoded == "" {
			continue
		}
		if len(groups) == maxGroups {
			return nil, problemf(http.StatusBadRequest, "the header %s may name at most %d groups", api.GroupsHeader, maxGroups)
		}
		group, err := decodeName(api.GroupsHeader, encoded)
		if err != nil {
			return nil, err
		}
		groups = append(groups, group)
	}
	return groups, nil
}

func decodeName(header, encoded string) (string, error) {
	name, err := url.PathUnescape(encoded)
	if err == nil {
		err = access.CheckName(name)
	}
	if err != nil {
		return "", problemf(http.StatusBadRequest, "the header %s must hold percent-encoded names: %v", header, err)
	}
	return name, nil
}

// actForHeaders describes the headers on the routes where the user makes a difference.
func (r requirement) actForHeaders() []parameter {
	if r != send && r&(tasks|anyToken) == 0 {
		return nil
	}
	return []parameter{
		{name: api.UserHeader, kind: text, header: true, description: "The user for whom a caller with the role act-for acts, percent-encoded."},
		{name: api.GroupsHeader, kind: text, header: true, description: "That user's groups, each percent-encoded, with commas between them."},
	}
}
