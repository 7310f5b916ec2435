package server

import (
	"errors"
	"net/http"

	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/web/soap"
)

const soapPath = "/soap/{process}/{partnerLink}"

var wsdlType = []string{soapMedia + "; charset=utf-8"}

// soap takes an envelope. What is wrong inside it gets a SOAP fault, and trouble at the level of HTTP a problem.
func (s *server) soap(c *call) error {
	service, err := s.soapService(c)
	if err != nil {
		return err
	}
	service.IsOwnPassword = func(password string) bool { return s.isOwnPassword(c, password) }
	data, header, err := s.readEnvelope(c)
	if err != nil {
		return err
	}
	request, refusal := service.Read(data, header)
	if refusal != nil && service.ambiguity != nil {
		return service.ambiguity
	}
	if refusal != nil {
		sendSOAP(c, request.Fault(refusal))
		return nil
	}
	submission, err := service.submission(request, data, header)
	request.Body = nil // The request may wait long for its reply.
	if err != nil {
		sendSOAP(c, request.Fault(soap.ClientFault(err)))
		return nil
	}
	outcome, err := s.submit(c, submission)
	if outcome.Endpoint != nil {
		request.AnsweredBy(outcome.Endpoint.Endpoint)
	}
	switch answer := outcome.Answer; {
	case err != nil && errors.Is(err, service.ambiguity):
		return err
	case errors.Is(err, errkind.Invalid):
		sendSOAP(c, request.Fault(soap.ClientFault(err)))
	case errors.Is(err, errkind.PartnerFailed), errors.Is(err, errkind.State):
		sendSOAP(c, request.Fault(soap.ServerFault(err)))
	case err != nil:
		return err
	case answer == nil:
		c.WriteHeader(http.StatusAccepted)
	case answer.Fault != nil:
		sendSOAP(c, request.Fault(answer.Fault))
	default:
		sendSOAP(c, request.Reply(answer.Body))
	}
	return nil
}

// sendSOAP answers MTOM with MTOM.
func sendSOAP(c *call, r soap.Response) {
	if soap.IsMTOM(c.r.Header.Get("Content-Type")) {
		r.Data, r.ContentType = soap.Pack(r.Data, r.ContentType)
	}
	c.send(r.Status, []string{r.ContentType}, r.Data)
}
