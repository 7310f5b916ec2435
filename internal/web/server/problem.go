package server

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/internal/limit/memory"
	"github.com/bpelrun/bpelrun/internal/web/api"
)

func problemf(status int, format string, args ...any) *api.Problem {
	return &api.Problem{Title: http.StatusText(status), Status: status, Detail: fmt.Sprintf(format, args...)}
}

var statuses = []struct {
	kind   error
	status int
}{
	{errkind.NotFound, http.StatusNotFound},
	{errkind.Invalid, http.StatusBadRequest},
	{errkind.KeyReused, http.StatusUnprocessableEntity},
	{errkind.TaskTaken, http.StatusConflict},
	{errkind.State, http.StatusConflict},
	{errkind.Forbidden, http.StatusForbidden},
	{errkind.Limit, http.StatusTooManyRequests},
	{errkind.PartnerFailed, http.StatusBadGateway},
	{memory.ErrTooLarge, http.StatusRequestEntityTooLarge},
	{memory.ErrFull, http.StatusServiceUnavailable},
	{errkind.Busy, http.StatusServiceUnavailable},
	{errkind.Closed, http.StatusServiceUnavailable},
}

func (s *server) fail(c *call, err error) {
	if c.status != 0 {
		s.Logger.Warn("an answer was cut short", "path", c.r.URL.Path, "error", err)
		return
	}
	if refusal, isSOAP := errors.AsType[soapRefusal](err); isSOAP {
		sendSOAP(c, refusal.Response)
		return
	}
	p := s.problem(c, err)
	if p.Status == http.StatusServiceUnavailable {
		c.Header().Set("Retry-After", "1")
	}
	data, _ := encode(p) // It cannot fail, because the engine wrote the raw JSON in it.
	c.send(p.Status, problemType, data)
}

func (s *server) problem(c *call, err error) *api.Problem {
	if p, ok := errors.AsType[*api.Problem](err); ok {
		return p
	}
	for _, known := range statuses {
		if errors.Is(err, known.kind) {
			return problemf(known.status, "%v", err)
		}
	}
	if errors.Is(err, codec.ErrUnreadable) {
		return problemf(http.StatusInternalServerError, "%v", err)
	}
	if c.ctx().Err() != nil {
		return problemf(http.StatusServiceUnavailable, "the request ended before it had an answer")
	}
	s.Logger.Error("request failed", "method", c.r.Method, "path", c.r.URL.Path, "error", err)
	if c.action != "" || c.r.Method != http.MethodPost {
		return problemf(http.StatusServiceUnavailable, "the store failed: %v", err)
	}
	return problemf(http.StatusServiceUnavailable, "the store failed, and the outcome is unknown; a message with an Idempotency-Key is safe to send again: %v", err)
}
