package scope

import (
	"slices"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

func (r *run) reply(f *kernel.Frame, a *model.Reply) error {
	body, err := r.pack(f, a.Payload)
	if err != nil {
		return err
	}
	metadata, err := r.evalMetadata(f, a.Payload)
	if err != nil {
		return err
	}
	at := requestFrame(f, a.PartnerLink, a.Exchange)
	open := slices.IndexFunc(at.Requests, func(request *kernel.Request) bool {
		in := r.inbound[request.Node]
		return in.PartnerLink == a.PartnerLink && in.Operation == a.Operation && in.Exchange == a.Exchange
	})
	if open < 0 {
		return standardFault("missingRequest", "no request for %s is open on partner link %q in this message exchange", a.Operation.Name, a.PartnerLink.Name)
	}
	if err := r.correlate(f, a.Correlations, body); err != nil {
		return err
	}
	answer := message.Answer{Body: withMetadata(r.withSessions(f, a.PartnerLink, body), metadata)}
	text := a.Operation.Name
	if a.Fault.Local != "" {
		answer = message.Answer{Fault: &message.Fault{Name: xmltree.Clark(a.Fault), Data: body.Parts()}}
		if a.Message != nil {
			answer.Fault.MessageType = xmltree.Clark(a.Message.Name)
		}
		text += " with fault " + a.Fault.Local
	}
	r.in.Reply(at, at.Requests[open], answer)
	r.in.Record(f, kernel.Replied, text)
	return r.complete(f)
}
