package soap

import (
	"errors"
	"mime"
	"time"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/limit/memory"
	"github.com/bpelrun/bpelrun/internal/option"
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
	if r.Settings.UsernameToken != nil {
		if err := e.addUsernameToken(r.Settings.UsernameToken, time.Now()); err != nil {
			return err
		}
		m.BodyHasCredentials = true
	}
	m.Body = e.print()
	if r.Settings.MTOM {
		var contentType string
		m.Body, contentType = Pack(m.Body, m.Header.Get("Content-Type"))
		m.Header.Set("Content-Type", contentType)
		m.Header.Set("Mime-Version", "1.0")
	}
	m.Read = func(response *outbound.Response) (message.Answer, error) { return readAnswer(r, b, response) }
	return nil
}

// envelopeOf returns the text of an answer and its Content-Type, as they would be without MTOM.
func envelopeOf(response *outbound.Response) (data []byte, contentType string, err error) {
	contentType = response.Header.Get("Content-Type")
	if !IsMTOM(contentType) || len(response.Body) == 0 {
		return response.Body, contentType, nil
	}
	data, contentType, err = Unpack(response.Body, contentType, Allowance{
		Limit: response.Limit, Reserve: response.Reserve, Admit: func(text []byte) error { return response.Admit(text, true) },
	})
	_, isMalformed := errors.AsType[PackageError](err)
	switch {
	case isMalformed && !response.Succeeded():
		err = response.StatusError("")
	case isMalformed:
		err = outbound.Permanent("in the answer of %s, %w", response.Address, err)
	case errors.Is(err, memory.ErrTooLong):
		err = outbound.Permanent("%s answered with more than %d bytes, with its attachments as base64; raise %s", response.Address, response.Limit, option.MaxMessage)
	}
	return data, contentType, err
}

func readAnswer(r *partner.Request, b binding, response *outbound.Response) (message.Answer, error) {
	address := response.Address
	data, contentType, err := envelopeOf(response)
	if err != nil {
		return message.Answer{}, err
	}
	if err := response.Admit(data, true); err != nil {
		return message.Answer{}, err
	}
	_, parameters, _ := mime.ParseMediaType(contentType)
	e, refused := open(data, parameters["charset"])
	fault, faulted := e.fault()
	switch {
	case faulted && r.FailsOnUndeclaredFault && fault.declared(r) == nil:
		fault.text = response.WithoutCredentials(fault.text)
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
	isRead := func(entry *xmltree.Node) bool {
		// WCF and others answer a UsernameToken with a mandatory Security header that holds only a Timestamp.
		answersToken := r.Settings.UsernameToken != nil && isSecurity(entry) && len(otherContent(entry)) == 0
		return answersToken || output.reads(r.Process, entry)
	}
	if unread := e.notUnderstood(isRead); unread != nil {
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
