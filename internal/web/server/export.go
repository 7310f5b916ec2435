package server

import (
	"cmp"
	"net/http"

	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/report/eventlog"
	"github.com/bpelrun/bpelrun/internal/web/api"
)

// timedInstances is how many instances the times of activities are taken from, unless the caller says.
const timedInstances = 200

// export cuts the connection if it fails midway, so that a part of a log cannot pass for the whole.
func (s *server) export(c *call) error {
	name := cmp.Or(c.query.Get("format"), "csv")
	format, known := eventlog.Formats[name]
	if !known {
		return problemf(http.StatusBadRequest, "there is no format %q; there are: csv, xes, bpaf", name)
	}
	selection := eventlog.Selection{Filter: instanceFilter(c.query), Instance: c.query.Get("instance")}
	begun := false
	err := eventlog.Export(c.ctx(), s.engine, selection, func() eventlog.Sink {
		begun = true
		c.Header().Set("Content-Type", format.Media+"; charset=utf-8")
		c.Header().Set("Content-Disposition", `attachment; filename="events.`+format.Extension+`"`)
		return format.Open(progressWriter{c})
	})
	if err != nil && begun {
		s.Logger.Warn("an export was cut short", "error", err)
		panic(http.ErrAbortHandler)
	}
	return err
}

func (s *server) times(c *call) (api.Times, error) {
	v, err := s.version(c)
	if err != nil {
		return api.Times{}, err
	}
	var times eventlog.Times
	latest := eventlog.Selection{Filter: queries.InstanceFilter{Process: v.DisplayName(), Version: v.Number}, Most: cmp.Or(c.query.number("instances"), timedInstances)}
	err = eventlog.Export(c.ctx(), s.engine, latest, func() eventlog.Sink { return &times })
	return times.Result(), err
}
