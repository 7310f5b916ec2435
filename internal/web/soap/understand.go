package soap

import (
	"encoding/xml"
	"slices"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// SOAP has a receiver check the mandatory headers before it looks at the body. The operation is not known by then, so a
// header passes if any operation at the address reads it. It is checked again for the one that is chosen.

// maxNotUnderstood is how many headers a fault lists.
const maxNotUnderstood = 32

// notUnderstood returns the first mandatory headers that neither the engine reads, nor whoever passes a test.
func (e *envelope) notUnderstood(isRead func(entry *xmltree.Node) bool) (entries []*xmltree.Node) {
	for _, entry := range e.headers {
		if e.mustBeUnderstood(entry) && !isReadByEngine(entry) && !isRead(entry) {
			entries = append(entries, entry)
		}
		if len(entries) == maxNotUnderstood {
			break
		}
	}
	return entries
}

// isReadByEngine tells whether a header is one of WS-Addressing or of ODE's sessions.
func isReadByEngine(entry *xmltree.Node) bool {
	return slices.Contains(addressingSpaces, entry.NamespaceURI) || slices.Contains(sessionSpaces, entry.NamespaceURI)
}

// reads tells whether a process names a header, holds its conversations by it, or has it as a part of a message with this layout.
func (l layout) reads(process *outline.Process, entry *xmltree.Node) bool {
	shape := payload.Shape{Schemas: process.WSDL.Schemas}
	isPart := slices.ContainsFunc(l.Headers, func(part *wsdl.Part) bool { return shape.Check(part, entry) == nil })
	isOfConversation := slices.Contains(conversationSpaces(process.WSDL), entry.NamespaceURI)
	return isPart || isOfConversation || process.WSDL.NamesHeader(xmltree.Name(entry))
}

// readByAny returns a test of whether any operation, in any of its forms, reads a header. Most envelopes have no mandatory
// header and some have very many, so the operations are listed when the first is tested.
func (s Service) readByAny() func(entry *xmltree.Node) bool {
	var all []candidate
	return func(entry *xmltree.Node) bool {
		if all == nil {
			all = s.withOlderForms().candidates()
		}
		return slices.ContainsFunc(all, func(c candidate) bool { return c.input().reads(c.endpoint.Process, entry) })
	}
}

func (s Service) withOlderForms() Service {
	if s.OlderForms == nil {
		return s
	}
	newest := s.Endpoints
	s.Endpoints = slices.Clone(newest)
	for _, p := range newest {
		s.Endpoints = append(s.Endpoints, s.OlderForms(p)...)
	}
	return s
}

// mustUnderstand is the fault for some mandatory headers, which ends with who does not read them.
func mustUnderstand(entries []*xmltree.Node, why string) *message.Fault {
	return refusal(codeMustUnderstand, "the header %s is marked mustUnderstand, but %s", xmltree.Clark(xmltree.Name(entries[0])), why)
}

func notReadBy(process *outline.Process, entries []*xmltree.Node) *message.Fault {
	return mustUnderstand(entries, "process "+process.Name.Local+" does not read it")
}

func namesOf(entries []*xmltree.Node) (names []xml.Name) {
	for _, entry := range entries {
		names = append(names, xmltree.Name(entry))
	}
	return names
}

// addNotUnderstood adds the headers in which SOAP 1.2 lists those that were not understood.
func (e *envelope) addNotUnderstood(names []xml.Name) {
	if e.version != soap12 {
		return
	}
	size := 0
	for _, name := range names {
		size += len(name.Space) + len(name.Local)
		if size > maxEchoed {
			return
		}
		entry := leaf(namespace12, "NotUnderstood", "")
		entry.Prefix = "soapenv"
		refer(entry, "qname", name)
		e.headers = append(e.headers, entry)
	}
}
