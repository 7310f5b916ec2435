package server

import (
	"cmp"
	"errors"
	"net/http"

	"github.com/bpelrun/bpelrun/internal/engine/commands"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/instances"
	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/web/access"
	"github.com/bpelrun/bpelrun/internal/web/api"
)

// worker returns the caller as one who works on tasks, or nil on a server without tokens.
func (c *call) worker() *instances.Worker {
	if c.caller == anonymous {
		return nil
	}
	return &instances.Worker{Name: c.caller.Name, Groups: c.caller.Groups, Admin: c.caller.Has(access.Admin), Via: c.caller.Via}
}

// limitedTo returns the worker whose tasks alone the caller may see, or nil if it may see all.
func (c *call) limitedTo() *instances.Worker {
	if c.caller.Has(access.Read) && c.caller.Via == "" {
		return nil
	}
	return c.worker()
}

// user is who acts: the token's name, or on a server without tokens whoever the caller says.
func (c *call) user() (string, error) {
	named := c.query.Get("user")
	if c.caller != anonymous && named != "" && named != c.caller.Name {
		return "", problemf(http.StatusForbidden, "the token %q cannot act as %q; leave the user out", c.caller.Name, named)
	}
	return cmp.Or(named, c.caller.Name), nil
}

func (s *server) tasks(c *call) (api.Page[api.Task], error) {
	q := c.query
	filter := queries.TaskFilter{Process: q.Get("process"), Instance: q.Get("instance"), Owner: q.Get("owner"), Group: q.Get("group")}
	worker := c.limitedTo()
	if q.is("mine") {
		worker = c.worker()
	}
	if q.is("notifications") {
		return s.queries.AskedBy(c.worker()).NotificationsFor(c.ctx(), worker, filter, q.paging())
	}
	return s.queries.AskedBy(c.worker()).TasksFor(c.ctx(), worker, filter, q.paging())
}

func (s *server) task(c *call) (api.Task, error) {
	return s.queries.AskedBy(c.worker()).TaskFor(c.ctx(), c.limitedTo(), c.id())
}

func (s *server) act(verb commands.TaskVerb) handler {
	return func(c *call) error {
		q := c.query
		user, err := c.user()
		if err != nil {
			return err
		}
		action := commands.TaskAction{Verb: verb, By: c.worker(), User: user, To: q.Get("to"), Reason: q.Get("reason")}
		if action.By != nil {
			action.GroupsOf = s.knownGroupsOf
		}
		output, err := s.readContent(c)
		if err != nil {
			return err
		}
		if verb != commands.Complete && len(output.data) > 0 {
			return problemf(http.StatusBadRequest, "only complete takes a body; give the user, the new owner or the reason as ?user=, ?to= or ?reason=")
		}
		action.Output = output.parse
		err = s.operator.Act(c.ctx(), c.id(), action)
		if errors.Is(err, errkind.Invalid) && verb == commands.Complete && output.format == jsonFormat {
			p := problemf(http.StatusBadRequest, "%v", err)
			if task, err := s.task(c); err == nil {
				p.Example = task.Example
			}
			return p
		}
		return err
	}
}
