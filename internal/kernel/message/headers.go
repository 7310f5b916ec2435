package message

import (
	"encoding/xml"
	"slices"

	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// Headers is the headers of a message: all that travels with it besides its parts. They are kept in one more element at
// the end of a Body, so they are stored, held and handed on wherever that is.
type Headers struct {
	// Entries are the SOAP headers that are no part of the message, and that a process reads or writes with header=.
	Entries []*xmltree.Node
	// Session names the receiver's end of a conversation, as the receiver once gave it out.
	Session string
	// CallbackSession and CallbackAddress are the sender's end.
	CallbackSession, CallbackAddress string
	// FaultAddress is where the sender wants a fault to go that is no reply.
	FaultAddress string
	// Addressing is the version of WS-Addressing in which the partner has spoken, or empty if that is not known.
	Addressing string
	// Parameters and CallbackParameters are the ReferenceParameters of the receiver's address and of CallbackAddress.
	Parameters, CallbackParameters *xmltree.Node
}

// headersName is the name of the element that holds the headers. It is stored.
var headersName = xml.Name{Space: Namespace, Local: "head"}

// HasConversation tells whether the headers name either end of a conversation.
func (h Headers) HasConversation() bool {
	return h.Session != "" || h.CallbackSession != "" || h.CallbackAddress != "" || h.FaultAddress != "" || h.Parameters != nil
}

// attribute pairs a field of the headers with the XML attribute in which it is stored.
type attribute struct {
	name  string
	field *string
}

func (h *Headers) attributes() []attribute {
	return []attribute{
		{"session", &h.Session}, {"callbackSession", &h.CallbackSession}, {"callbackAddress", &h.CallbackAddress},
		{"faultAddress", &h.FaultAddress}, {"addressing", &h.Addressing},
	}
}

// child pairs a field of the headers with the element inside which it is stored, among the entries.
type child struct {
	name  xml.Name
	field **xmltree.Node
}

func (h *Headers) children() []child {
	return []child{
		{xml.Name{Space: Namespace, Local: "parameters"}, &h.Parameters},
		{xml.Name{Space: Namespace, Local: "callbackParameters"}, &h.CallbackParameters},
	}
}

// Parts returns a body without its headers.
func (b Body) Parts() Body {
	if last := len(b) - 1; last >= 0 && b[last] != nil && xmltree.Name(b[last]) == headersName {
		return b[:last:last]
	}
	return b
}

// Headers returns a body's headers, whose entries must not be changed.
func (b Body) Headers() Headers {
	if len(b.Parts()) == len(b) {
		return Headers{}
	}
	h := Headers{Entries: slices.Collect(xmltree.Elements(b[len(b)-1]))}
	for _, c := range h.children() {
		if stored := xmltree.Child(b[len(b)-1], c.name); stored != nil {
			*c.field = xmltree.FirstElement(stored)
			h.Entries = slices.DeleteFunc(h.Entries, func(entry *xmltree.Node) bool { return entry == stored })
		}
	}
	for _, a := range h.attributes() {
		*a.field, _ = xmltree.Attr(b[len(b)-1], "", a.name)
	}
	return h
}

// WithHeaders returns a body's parts with a copy of other headers.
func (b Body) WithHeaders(h Headers) Body {
	if len(h.Entries) == 0 && !h.HasConversation() {
		return b.Parts()
	}
	return append(slices.Clip(b.Parts()), h.element())
}

func (h Headers) element() *xmltree.Node {
	element := xmltree.NewElement(headersName)
	for _, a := range h.attributes() {
		if *a.field != "" {
			xmltree.SetAttr(element, "", a.name, *a.field)
		}
	}
	for _, c := range h.children() {
		if *c.field != nil {
			stored := xmltree.NewElement(c.name)
			xmltree.Append(stored, xmltree.Copy(*c.field))
			xmltree.Append(element, stored)
		}
	}
	for _, entry := range h.Entries {
		xmltree.Append(element, xmltree.Copy(entry))
	}
	return element
}
