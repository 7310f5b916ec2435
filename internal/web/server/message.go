package server

import (
	"net/http"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
)

const keyHeader = "Idempotency-Key"

// message takes a message as JSON or plain XML.
func (s *server) message(c *call) error {
	endpoint, err := s.engine.Catalog.Endpoint(c.r.PathValue("process"), c.query.Get("partnerLink"), c.r.PathValue("operation"))
	if err != nil {
		return err
	}
	input, err := s.readContent(c)
	if err != nil {
		return err
	}
	submission, err := input.submission(s.engine, endpoint)
	if err != nil {
		p := problemf(http.StatusBadRequest, "%v", err)
		if input.format == jsonFormat {
			p.Example = endpoint.Operation.Input.Example()
		}
		return p
	}
	submission.Target, err = targetOf(c.query)
	if err != nil {
		return err
	}
	format := accepted(c.r, input.format)
	outcome, err := s.submit(c, submission)
	switch answer := outcome.Answer; {
	case err != nil:
		return err
	case answer == nil:
		return sendJSON(c, http.StatusAccepted, queries.DescribeReceipt(outcome.Receipt))
	case answer.Fault != nil:
		p := problemf(http.StatusInternalServerError, "%v", answer.Fault)
		p.Fault = queries.DescribeFault(outcome.Endpoint.Version, answer.Fault)
		return p
	case format == xmlFormat:
		c.send(http.StatusOK, xmlType, append(outcome.Endpoint.Operation.Output.XML(answer.Body), '\n'))
	default:
		c.send(http.StatusOK, jsonType, append(outcome.Endpoint.Operation.Output.JSON(answer.Body), '\n'))
	}
	return nil
}

// targetOf returns where a message is meant to go, or nil if the router is to decide that.
func targetOf(q query) (*engine.Target, error) {
	instance, version := q.Get("instance"), q.number("version")
	switch {
	case instance != "":
		id, err := records.ParseInstanceID(instance)
		return &engine.Target{Instance: id, Version: version}, err
	case version != 0:
		return &engine.Target{Version: version}, nil
	}
	return nil, nil
}

// submit hands a message to the engine, within a span. The span has a fault's name, but not its reason or data.
func (s *server) submit(c *call, submission engine.Submission) (engine.Outcome, error) {
	endpoint := submission.Endpoint
	trace, end := s.Tracer.Serve(c.r, endpoint.Version.Name+"/"+endpoint.Operation.Name)
	submission.IdempotencyKey = c.r.Header.Get(keyHeader)
	submission.User = c.caller.Name
	submission.Via = c.caller.Via
	submission.Trace = trace
	submission.Memory = &c.reserved
	outcome, err := s.engine.SendOnOwnGoroutine(c.ctx(), submission)
	if answer := outcome.Answer; answer != nil && answer.Fault != nil {
		end(&message.Fault{Name: answer.Fault.Name})
	} else {
		end(err)
	}
	return outcome, err
}
