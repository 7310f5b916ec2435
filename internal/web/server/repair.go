package server

import (
	"net/http"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine/bulk"
	"github.com/bpelrun/bpelrun/internal/engine/revision"
	"github.com/bpelrun/bpelrun/internal/lang/move"
	"github.com/bpelrun/bpelrun/internal/web/api"
)

// move answers a move that is blocked with a problem, so that a caller who looks only at the status is not misled.
func (s *server) move(c *call) (api.MoveResult, error) {
	plan, err := readJSON[move.Plan](s, c)
	if err != nil {
		return api.MoveResult{}, err
	}
	dryRun := c.query.is("dryRun")
	report, err := s.operator.Move(c.ctx(), c.id(), c.query.number("to"), plan, dryRun, c.caller.Name)
	if err == nil && report.Blocked() && !dryRun {
		problem := problemf(http.StatusConflict, "%s", move.Explain(report))
		problem.Move = &report
		return api.MoveResult{}, problem
	}
	result := api.MoveResult{Report: report}
	if dryRun {
		result.Revision = revision.OfMove(report)
	}
	return result, err
}

func (s *server) fireTimer(c *call) error {
	return s.operator.SetTimer(c.ctx(), c.id(), time.Time{}, c.caller.Name)
}

func (s *server) setTimer(c *call) error {
	if c.query.Get("due") == "" {
		return problemf(http.StatusBadRequest, "?due is missing, and must be %s", dateTime.wanted)
	}
	return s.operator.SetTimer(c.ctx(), c.id(), c.query.time("due"), c.caller.Name)
}

func (s *server) bulkJob(c *call, plan move.Plan) (*bulk.Job, error) {
	action := bulk.Action{Verb: bulk.Verb(c.r.PathValue("action")), To: c.query.number("to"), Plan: plan, DryRun: c.query.is("dryRun")}
	return bulk.NewJob(s.engine, action, instanceFilter(c.query), c.caller.Name)
}

func (s *server) selectForBulk(c *call) (api.Page[api.Summary], error) {
	job, err := s.bulkJob(c, move.Plan{})
	if err != nil {
		return api.Page[api.Summary]{}, err
	}
	return job.Page(c.ctx(), c.query.paging())
}

func (s *server) applyInBulk(c *call) (outcomes api.BulkResult, err error) {
	request, err := readJSON[api.BulkRequest](s, c)
	if err != nil {
		return outcomes, err
	}
	if request.Instances == nil {
		return outcomes, problemf(http.StatusBadRequest, `the body must name the instances, as {"instances": ["ID"]}; a GET of this URL lists them`)
	}
	job, err := s.bulkJob(c, request.Plan)
	if err != nil {
		return outcomes, err
	}
	job.Revisions = request.Revisions
	outcomes.Items, err = job.Apply(c.ctx(), request.Instances)
	if c.query.is("dryRun") {
		outcomes.Revisions = revisionsOfMoves(outcomes.Items)
	}
	return outcomes, err
}

func revisionsOfMoves(outcomes []api.BulkOutcome) map[string]string {
	revisions := map[string]string{}
	for _, outcome := range outcomes {
		if outcome.Move != nil {
			revisions[outcome.Instance] = revision.OfMove(*outcome.Move)
		}
	}
	return revisions
}
