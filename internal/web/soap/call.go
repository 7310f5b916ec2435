package soap

import (
	"mime"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/partner"
	"github.com/bpelrun/bpelrun/internal/web/outbound"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// WriteCall is the outbound.Protocol of SOAP.
func WriteCall(r *partner.Request, m *outbound.Message) error {
	b, err := bindingOfCall(r.Link.PartnerRole.PortType, r.Operation.WSDL, r.Link.PartnerRole.Port, r.Address)
	if err != nil {
		return outbound.Permanent("%w", err)
	}
	if r.Process.WSDL.UnboundCallsUseRPC && b.port == noPort && needsRPC(b.portType, b.operation) {
		b = b.asRPC()
	}
	e := envelope{version: b.version()}
	headers := r.Body.Headers()
	if err := checkParameters(headers.Parameters); err != nil {
		return outbound.Permanent("%w", err)
	}
	action := b.Action
	b.input().write(&e, r.Body.Parts())
	e.addHeaders(headers)
	if space := conversationSpace(r.Process.WSDL, b, headers); space != "" {
		e.addConversation(b, outbound.Redacted(m.To), headers, space)
		if r.Process.WSDL.AnyAddressing { // The later versions want an ID on every message, and the same action as in HTTP.
			e.addHeaderIfAbsent(leaf(space, "MessageID", messageID(r.IdempotencyKey)))
			action = textOf(e.header("Action", []string{space}))
		}
	} else if b.port.Addressing || headers.HasConversation() {
		e.addressCall(b, outbound.Redacted(m.To), r.IdempotencyKey, headers)
		if action != "" { // A receiver may refuse two actions that differ.
			action = textOf(e.header("Action", addressingSpaces))
		}
	} else if r.SupplyAction {
		action = b.actionOfCall()
	}
	e.setAction(m.Header, action)
	m.Body = e.print()
	m.Read = func(response *outbound.Response) (message.Answer, error) { return readAnswer(r, b, response) }
	return nil
}

func readAnswer(r *partner.Request, b binding, response *outbound.Response) (message.Answer, error) {
	address, data := response.Address, response.Body
	if err := response.Admit(data, true); err != nil {
		return message.Answer{}, err
	}
	_, parameters, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	e, refused := open(data, parameters["charset"])
	fault, faulted := e.fault()
	switch {
	case faulted && r.FailsOnUndeclaredFault && fault.declared(r) == nil:
		return message.Answer{}, fault.failure(r, address)
	case faulted:
		return message.Answer{Fault: fault.thrown(r)}, nil
	case !response.Succeeded():
		return message.Answer{}, response.StatusError("")
	case len(data) == 0 && len(r.Operation.Output.Parts) > 0:
		return message.Answer{}, outbound.Permanent("%s answered %s without a reply", address, outbound.StatusText(response.Code))
	case len(data) == 0:
		return message.Answer{}, nil
	case refused != nil:
		return message.Answer{}, outbound.Permanent("the answer of %s cannot be read: %s", address, refused.Reason)
	}
	output := b.output()
	if unread := e.notUnderstood(func(entry *xmltree.Node) bool { return output.reads(r.Process, entry) }); unread != nil {
		return message.Answer{}, outbound.Permanent("in the answer of %s, %s", address, notReadBy(r.Process, unread).Reason)
	}
	if err := e.checkReferences(); err != nil {
		return message.Answer{}, outbound.Permanent("the answer of %s cannot be read: %w", address, err)
	}
	found, err := output.locate(r.Process.WSDL.Schemas, &e)
	if err != nil {
		return message.Answer{}, outbound.Permanent("the answer of %s is not the operation's output: %w", address, err)
	}
	return message.Answer{Body: output.read(r.Process, &e, found)}, nil
}
