package scope

import (
	"strings"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/option"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
)

func (r *run) receive(f *kernel.Frame, a *model.Receive, first bool) error {
	if first {
		if err := r.listen(f, a.In); err != nil || f.Mail == nil {
			return err
		}
	}
	if !r.readMail(f) {
		return nil
	}
	return r.complete(f)
}

// listen enables inbound activities. If a message for one is already there, it becomes the frame's mail.
func (r *run) listen(f *kernel.Frame, activities ...*model.Inbound) error {
	for _, a := range activities {
		in := r.inbound[programNode(a.ID)]
		first := r.in.Root.Mail // The message that created the instance is there until a start activity reads it.
		if first != nil && a.CreateInstance && first.Port == in.port.name {
			r.handOver(&kernel.Route{Frame: f, Node: programNode(a.ID)}, r.in.TakeMail(r.in.Root))
			return nil
		}
	}
	for _, a := range activities {
		for _, c := range a.Correlations {
			if c.Initiate == model.InitiateNo && !a.CreateInstance && keyOf(f, c.Set) == "" {
				return uninitiated(c.Set)
			}
		}
		route := r.route(f, r.inbound[programNode(a.ID)])
		if rival := r.in.AddRoute(f, route); rival != nil {
			r.in.StopWaiting(f)
			return r.conflictingReceive(route, rival)
		}
		if bySession := r.sessionRoute(f, route); bySession != nil {
			r.in.AddRoute(f, bySession)
		}
	}
	if route, m := r.in.TakeHeld(f); m != nil {
		r.handOver(route, m)
		return nil
	}
	for _, route := range f.Routes {
		if !isSessionRoute(route) {
			r.in.Record(f, kernel.Waiting, describeKeys(r.inbound[route.Node], route.Keys))
		}
	}
	return nil
}

// handOver ends the wait of a receive or pick with a message.
func (r *run) handOver(route *kernel.Route, m *kernel.Message) {
	r.in.StopWaiting(route.Frame)
	r.in.GiveMail(route.Frame, m)
	r.editState(route.Frame).Choice = route.Node
}

// readMail accepts the message of a receive or pick, and tells whether the frame goes on.
func (r *run) readMail(f *kernel.Frame) (alive bool) {
	if err := r.accept(f, r.inbound[readState(f).Choice]); err != nil {
		r.throw(f, err) // This comes before the handlers are enabled: a scope further in may catch it, and the others go on.
		if readState(f).Stop != nil {
			return false
		}
	}
	r.afterMessage(f)
	return !f.Gone()
}

// afterMessage follows the reading of a message by a receive or pick, whether or not that has failed.
func (r *run) afterMessage(f *kernel.Frame) {
	if r.inbound[readState(f).Choice].CreateInstance {
		r.afterStartMessage(f.Node)
	}
}

// accept takes in a frame's message. If that fails, the frame keeps the message, to read it again or to refuse it.
func (r *run) accept(f *kernel.Frame, in *inbound) error {
	m := f.Mail
	if !r.progress.rereads() {
		r.in.RecordMessage(f, programNode(in.ID), kernel.Received, describeKeys(in, m.Keys), m)
	}
	if r.progress.reach(correlatingStage) {
		if err := r.checkAndCorrelate(f, in.Payload, in.Message, m.Body); err != nil {
			return r.locate(err, programNode(in.ID))
		}
		if in.CreateInstance && len(m.Keys) == 0 {
			r.noteFirstKeys()
		}
	}
	if r.progress.reach(requestingStage) && m.Caller != kernel.NoCaller {
		if err := r.openRequest(f, in, m); err != nil {
			return r.locate(err, programNode(in.ID))
		}
	}
	if r.progress.reach(storingStage) {
		if err := r.store(f, in.PartnerLink, in.Payload, m.Body); err != nil {
			kept := *m
			kept.Caller = kernel.NoCaller // The caller is answered through the request that is now open.
			r.in.GiveMail(f, &kept)
			return err
		}
	}
	r.in.TakeMail(f)
	return nil
}

// checkAndCorrelate holds a message that has come against its type and its correlation sets.
func (r *run) checkAndCorrelate(f *kernel.Frame, p model.Payload, t *wsdl.Message, body message.Body) error {
	if err := checkPartCount(body, t); err != nil {
		return err
	}
	return r.correlate(f, p.Correlations, body)
}

// refuseMail gives a fault as the answer to the message that a frame has failed to accept, if there is one.
func (r *run) refuseMail(f *kernel.Frame, fault *message.Fault) {
	if r.progress.stage.readsMessage() && f.Mail != nil {
		r.in.Refuse(r.in.TakeMail(f), fault)
	}
}

func (r *run) openRequest(f *kernel.Frame, in *inbound, m *kernel.Message) error {
	rival := r.in.OpenRequest(requestFrame(f, in.PartnerLink, in.Exchange), m, programNode(in.ID), r.requestConflict(f, in))
	if rival == nil {
		return nil
	}
	advice := "reply first, or give the two different message exchanges"
	if r.settings.Strict {
		advice = option.StrictConflicts.String() + " allows one at a time"
	}
	return standardFault("conflictingRequest", "the request for %s received at line %d is still unanswered; %s", in.Operation.Name, r.inbound[rival.Node].Pos.Line, advice)
}

// requestFrame is the frame that keeps an open request: that of its link or its exchange, whichever ends first.
func requestFrame(f *kernel.Frame, link *model.PartnerLink, exchange *model.MessageExchange) *kernel.Frame {
	for f.Node != programNode(link.Scope.ID) && f.Node != programNode(exchange.Scope.ID) {
		f = f.Parent
	}
	return f
}

// noteFirstKeys shows in the history which correlation sets a start message has initiated. Any other message is recorded
// with the key by which it was routed.
func (r *run) noteFirstKeys() {
	var names []string
	for _, key := range r.in.NewKeys() {
		names = append(names, key.String())
	}
	r.in.AddNote(kernel.Received, strings.Join(names, " "))
}
