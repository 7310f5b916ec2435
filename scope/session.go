package scope

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/correlation"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
)

// Sessions are Apache ODE's implicit correlation. A partner link on which the process waits without a correlation set
// gives out a session with all that it sends. A message that returns it reaches that instance of the link and no
// other, and one without a session reaches any.

const sessionSet = outline.SessionSet

func (p *program) sessionKey(session string) correlation.Key {
	return correlation.NewKey(p.settings.Identity, sessionSet, []string{session})
}

// ownSession names the instance of a link that a frame sees. It is empty for a link that needs no session, or has no
// instance yet.
func (r *run) ownSession(f *kernel.Frame, link *model.PartnerLink) string {
	at := declaringFrame(f, &link.Declaration)
	if at == nil || !r.sessions[link] {
		return ""
	}
	if kept := kernel.Get[keptSession](at, sessionSlot(link)); kept != nil {
		return kept.Session
	}
	return r.sessionByPosition(at, link)
}

// sessionByPosition is the session of a link's instance in a frame that has begun since the last move.
func (r *run) sessionByPosition(at *kernel.Frame, link *model.PartnerLink) string {
	return fmt.Sprintf("%s-%d-%d", r.in.ID, at.ID, link.ID)
}

// keptSession is the session of a link whose scope has moved to another version. The link's position may have changed
// there, but the partner goes on using the session that it was given.
type keptSession struct {
	Session string `cbor:"1,keyasint"`
}

func (s *keptSession) Encode() []byte { return codec.Encode(s) }

// sessionSlot is the slot of a link's keptSession. It has the number of what the link's element implies; see model.ID.
func sessionSlot(link *model.PartnerLink) kernel.Node { return programNode(link.ID + 1) }

// giveSession is ownSession for one that is about to be sent.
func (r *run) giveSession(f *kernel.Frame, link *model.PartnerLink) string {
	session := r.ownSession(f, link)
	if session == "" {
		return ""
	}
	at := declaringFrame(f, &link.Declaration)
	key := r.sessionKey(session)
	if !slices.Contains(at.Keys, key) {
		r.in.HoldKey(at, key)
	}
	return session
}

// sessionSuffix ends the conflict key of a route by session. It is stored.
const sessionSuffix = "\x00session"

// sessionRoute returns the route by session that goes with one that takes any message, or nil.
func (r *run) sessionRoute(f *kernel.Frame, route *kernel.Route) *kernel.Route {
	takesAnyMessage := len(route.Keys) == 1 && route.Keys[0].Open()
	if !takesAnyMessage {
		return nil
	}
	session := r.ownSession(f, r.inbound[route.Node].PartnerLink)
	if session == "" {
		return nil
	}
	return &kernel.Route{Node: route.Node, Port: route.Port, Keys: []correlation.Key{r.sessionKey(session)}, Conflict: route.Conflict + sessionSuffix}
}

func isSessionRoute(route *kernel.Route) bool {
	return strings.HasSuffix(route.Conflict, sessionSuffix)
}

// withSessions adds both ends of a link's conversation to a message that leaves on it.
func (r *run) withSessions(f *kernel.Frame, link *model.PartnerLink, body message.Body) message.Body {
	own, partner := r.giveSession(f, link), endpointOf(f, link).Session
	if own == "" && partner == "" {
		return body
	}
	headers := body.Headers()
	headers.Session = partner
	headers.Addressing = endpointOf(f, link).Addressing
	headers.CallbackSession = own
	if own != "" {
		headers.CallbackAddress = r.settings.Addresses.Own(link.Outline)
	}
	return body.WithHeaders(headers)
}

// conversesByAddressing tells whether the process has Habits.ConversationNamespace.
func (r *run) conversesByAddressing() bool { return r.process.Habits.ConversationNamespace != "" }

// withReplyAddress tells a partner where to call back, even if the callback needs no session because it is correlated.
func (r *run) withReplyAddress(a *model.Invoke, body message.Body) message.Body {
	isCallback := func(in *model.Inbound) bool { return in.PartnerLink == a.PartnerLink && !in.CreateInstance }
	if !r.conversesByAddressing() || !slices.ContainsFunc(r.process.Inbound, isCallback) {
		return body
	}
	headers := body.Headers()
	headers.CallbackAddress = r.settings.Addresses.Own(a.PartnerLink.Outline)
	return body.WithHeaders(headers)
}

// noteSender keeps the sender's end of the conversation with the link, and returns the message without either end.
func (r *run) noteSender(f *kernel.Frame, link *model.PartnerLink, body message.Body) message.Body {
	hasHeaders := len(body.Parts()) < len(body)
	if !hasHeaders {
		return body
	}
	headers := body.Headers()
	e := endpointOf(f, link)
	namesSender := headers.CallbackSession != "" || headers.CallbackAddress != ""
	// Any request may have a MessageID. One without an address must not take the place of a caller who awaits a callback.
	isBystander := r.conversesByAddressing() && headers.CallbackAddress == "" && e.Callback != ""
	if link.PartnerRole != nil && namesSender && !isBystander {
		e.Session = headers.CallbackSession
		e.Addressing = headers.Addressing
		if !link.MustInitialize && usableAddress(headers.CallbackAddress) {
			e.Callback = headers.CallbackAddress
			e.CallbackParameters = r.keptParameters(headers.CallbackParameters)
		}
		r.in.Set(declaringFrame(f, &link.Declaration), programNode(link.ID), &e)
	}
	return body.WithHeaders(message.Headers{Entries: slices.DeleteFunc(r.entriesOf(headers), r.isMetadata)})
}
