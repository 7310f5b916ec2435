package soap

import (
	"cmp"
	"slices"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// Some engines hold a conversation with the headers of WS-Addressing alone. The sender's MessageID names its end, and a later
// message to its ReplyTo gives that back as RelatesTo.

var allAddressingSpaces = []string{message.Addressing2005, message.Addressing2004, message.Addressing2003}

// conversationSpaces returns the versions of WS-Addressing in which a process holds conversations.
func conversationSpaces(w *outline.WSDL) []string {
	switch {
	case w.AnyAddressing:
		return allAddressingSpaces
	case w.Addressing != "":
		return []string{w.Addressing}
	}
	return nil
}

// withConversation returns headers to which those of the envelope have added what they lacked.
func (e *envelope) withConversation(h message.Headers, w *outline.WSDL) message.Headers {
	spaces := conversationSpaces(w)
	if spaces == nil {
		return h
	}
	id, replyTo := e.header("MessageID", spaces), e.header("ReplyTo", spaces)
	h.Session = cmp.Or(h.Session, textOf(e.header("RelatesTo", spaces)))
	h.CallbackSession = cmp.Or(h.CallbackSession, textOf(id))
	h.CallbackAddress = cmp.Or(h.CallbackAddress, addressIn(replyTo))
	if spoken := cmp.Or(id, replyTo); spoken != nil && w.AnyAddressing {
		h.Addressing = spoken.NamespaceURI
	}
	if w.AnyAddressing {
		h.FaultAddress = addressIn(e.header("FaultTo", spaces))
	}
	return h
}

// conversationSpace returns the version in which a call holds its conversation, or "" if it holds none in this way.
func conversationSpace(w *outline.WSDL, b binding, h message.Headers) string {
	switch {
	case !h.HasConversation():
		return ""
	case !b.port.Addressing && !w.AnyAddressing:
		return w.Addressing
	case !w.AnyAddressing:
		return ""
	case slices.Contains(allAddressingSpaces, h.Addressing):
		return h.Addressing
	case h.Parameters != nil:
		return h.Parameters.NamespaceURI
	case b.port.Addressing:
		return addressingNamespace
	}
	return w.Addressing
}

// addConversation adds both ends of a conversation to a call.
func (e *envelope) addConversation(b binding, to string, h message.Headers, space string) {
	e.addHeaderIfAbsent(leaf(space, "To", to))
	e.addHeaderIfAbsent(leaf(space, "Action", b.inputAction()))
	if h.Session != "" {
		e.addHeaderIfAbsent(leaf(space, "RelatesTo", h.Session))
	}
	if h.CallbackSession != "" {
		e.addHeaderIfAbsent(leaf(space, "MessageID", h.CallbackSession))
	}
	if b.operation.Output == nil { // A reply must come on the same connection.
		e.addReference(space, "ReplyTo", h.CallbackAddress)
		e.addReference(space, "FaultTo", h.FaultAddress)
	}
}

// addReference adds a header that is an endpoint reference, unless its address is empty.
func (e *envelope) addReference(space, local, address string) {
	if address == "" {
		return
	}
	reference := leaf(space, local, "")
	xmltree.Append(reference, leaf(space, "Address", address))
	e.addHeaderIfAbsent(reference)
}
