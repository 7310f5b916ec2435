package server

import (
	"net/http"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/engine/revision"
	"github.com/bpelrun/bpelrun/internal/web/api"
)

const ifMatchHeader = "If-Match"

// offeredAction is a name in the field actions of a kind of resource.
type offeredAction struct {
	on   api.Resource
	name string
}

// offeredAs names the route among the actions of a resource. A caller sees that action only with the route's role.
func (r *route) offeredAs(on api.Resource, name string) *route {
	r.offered = offeredAction{on, name}
	return r
}

// changing is offeredAs for a route that takes the resource's revision.
func (r *route) changing(on api.Resource, name string) *route {
	description := "The revision of the " + string(on) + " that the caller saw. If it is stale, the answer is 409."
	return r.offeredAs(on, name).takingRevision(description)
}

func (r *route) takingRevision(description string) *route {
	r.takesRevision = true
	r.parameters = append(slices.Clip(r.parameters), parameter{name: ifMatchHeader, description: description, kind: text, header: true})
	return r
}

// passOnRevision gives the revision in If-Match to the command, which checks it in the transaction of its change.
func (c *call) passOnRevision() error {
	values := c.r.Header.Values(ifMatchHeader)
	value := strings.Join(values, ",")
	if len(values) == 0 || value == "*" {
		return nil
	}
	seen := strings.Trim(value, `"`)
	if seen == "" || strings.ContainsAny(seen, `",`) {
		return problemf(http.StatusBadRequest, "the header %s must hold one revision, as the field revision gives it", ifMatchHeader)
	}
	c.r = c.r.WithContext(revision.With(c.ctx(), revision.Seen(seen)))
	return nil
}

// actionRoles has what the route of each action asks of its caller.
type actionRoles map[offeredAction]requirement

func rolesOfActions(routes []*route) actionRoles {
	roles := actionRoles{}
	for _, r := range routes {
		roles[r.offered] = r.needs
	}
	return roles
}

// permits is the api.Permission of the caller.
func (c *call) permits(on api.Resource, action string) bool {
	return c.actionRoles[offeredAction{on, action}].isMetBy(c.caller)
}

// ownActions names what can be done to the server as a whole.
func (s *server) ownActions() []string {
	actions := []string{"deploy", "bulk"}
	if _, err := s.file(); err == nil {
		actions = append(actions, "backup", "compact")
	}
	return actions
}
