package server

import (
	"context"
	"net/http"

	"github.com/bpelrun/bpelrun/internal/engine/commands"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/instances"
	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/web/api"
)

// byOperator acts on what the path names, in the caller's name.
func byOperator(act func(ctx context.Context, id, by string) error) handler {
	return func(c *call) error { return act(c.ctx(), c.id(), c.caller.Name) }
}

func instanceFilter(q query) queries.InstanceFilter {
	return queries.InstanceFilter{
		Process: q.Get("process"), State: queries.State(q.Get("state")), Key: q.Get("key"), KeyPrefix: q.Get("keyPrefix"),
		Since: q.time("since"), Until: q.time("until"), Version: q.number("version"),
		Fault: q.Get("fault"), WaitsAt: q.Get("waitsAt"), Search: q.Get("search"),
	}
}

func (s *server) instances(c *call) (api.Page[api.Summary], error) {
	return s.queries.Instances(c.ctx(), instanceFilter(c.query), c.query.paging())
}

func (s *server) instance(c *call) (api.Instance, error) {
	view, err := s.queries.InstancePage(c.ctx(), c.id(), c.query.paging())
	if c.query.is("brief") {
		queries.ClipVariables(view.Variables)
		for _, handler := range view.Handlers {
			queries.ClipVariables(handler.Variables)
		}
	}
	return view, err
}

func (s *server) history(c *call) (api.Page[api.Event], error) {
	return s.queries.History(c.ctx(), c.id(), c.query.paging())
}

func (s *server) lanes(c *call) (api.Page[api.Lane], error) {
	filter := queries.LaneFilter{State: c.query.Get("state"), Key: c.query.Get("key")}
	return s.queries.FindLanes(c.ctx(), c.id(), filter, c.query.paging())
}

func (s *server) waits(c *call) (api.Page[api.WaitGroup], error) {
	return s.queries.WaitGroups(c.ctx(), c.id(), c.query.Get("group"), c.query.paging())
}

func (s *server) signal(c *call) error {
	user, err := c.user()
	if err != nil {
		return err
	}
	variables, err := s.readContent(c)
	if err != nil {
		return err
	}
	signal := host.Signal{Token: c.query.Get("token"), Transition: c.query.Get("transition"), User: user, Via: c.caller.Via}
	if err := signal.SetVariables(variables.data); err != nil {
		return errkind.Invalid.From(err)
	}
	return s.operator.Signal(c.ctx(), c.id(), signal)
}

func (s *server) deleteInstance(c *call) error { return s.operator.Delete(c.ctx(), c.id()) }

func variableRef(c *call) instances.VariableRef {
	return instances.VariableRef{Instance: c.id(), Name: c.r.PathValue("name"), Handler: uint64(c.query.number("handler"))}
}

func (s *server) variable(c *call) (api.Variable, error) {
	return s.queries.Variable(c.ctx(), variableRef(c))
}

func (s *server) setVariable(c *call) error {
	value, err := s.readContent(c)
	if err != nil {
		return err
	}
	if len(value.data) == 0 {
		return problemf(http.StatusBadRequest, "the body is empty, but must be the value, as JSON or XML")
	}
	return s.operator.SetVariable(c.ctx(), variableRef(c), c.caller.Name, value.parse)
}

func (s *server) incidents(c *call) (api.Page[api.Incident], error) {
	q := c.query
	filter := queries.IncidentFilter{Process: q.Get("process"), Instance: q.Get("instance"), Partner: q.Get("partner"), Cause: q.Get("cause")}
	return s.queries.Incidents(c.ctx(), filter, q.paging())
}

func (s *server) resolve(remedy commands.Remedy) handler {
	return func(c *call) error { return s.operator.Resolve(c.ctx(), c.id(), remedy, c.caller.Name) }
}

func (s *server) messages(c *call) (api.Page[api.Message], error) {
	q := c.query
	filter := queries.MessageFilter{
		Process: q.Get("process"), Instance: q.Get("instance"), State: q.Get("state"), Key: q.Get("key"), KeyPrefix: q.Get("keyPrefix"),
	}
	return s.queries.Messages(c.ctx(), filter, q.paging())
}

func (s *server) heldMessage(c *call) (api.Message, error) { return s.queries.Message(c.ctx(), c.id()) }

func (s *server) resend(c *call) (api.Receipt, error) {
	receipt, err := s.operator.Resend(c.ctx(), c.id(), c.caller.Name)
	return queries.DescribeReceipt(receipt), err
}
