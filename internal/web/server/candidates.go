package server

import (
	"maps"
	"slices"

	"github.com/bpelrun/bpelrun/internal/web/api"
)

// candidates counts the users of the settings only where they can get in without a token of their own.
func (s *server) candidates(c *call) (api.Candidates, error) {
	users, areAll := s.Accounts().Workers()
	if !areAll {
		users = slices.AppendSeq(users, maps.Keys(s.UserGroups))
	}
	slices.Sort(users)
	candidates, err := s.queries.AskedBy(c.worker()).Candidates(c.ctx(), c.id(), slices.Compact(users), s.knownGroupsOf)
	candidates.Complete = areAll
	return candidates, err
}
