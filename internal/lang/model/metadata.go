package model

import (
	"encoding/xml"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
)

// Metadatum is something that travels beside the parts of a message, and that an activity sets or reads.
type Metadatum struct {
	Kind MetadataKind
	// Header is the name of a TextHeader.
	Header xml.Name
	// Value gives the text that is sent.
	Value *Expr
	// Variable takes what is received, in its Part if it is a message. For HeaderVariable it also gives what is sent.
	Variable *Variable
	Part     *wsdl.Part
}

// MetadataKind says what a Metadatum is. All but HeaderVariable are texts.
type MetadataKind uint8

// The values of MetadataKind.
const (
	// TextHeader is the text of a SOAP header.
	TextHeader MetadataKind = iota
	// HeaderVariable is a SOAP header for each part of a variable.
	HeaderVariable
	// CallAddress is where one call goes, in place of the address of its link.
	CallAddress
	// The others are those of WS-Addressing.
	ReplyAddress
	FaultAddress
	MessageID
	RelatesTo
)

// Address returns the expression of the CallAddress, or nil.
func (p Payload) Address() *Expr {
	for _, m := range p.Metadata {
		if m.Kind == CallAddress {
			return m.Value
		}
	}
	return nil
}

// HeaderNames returns those of the SOAP headers that a metadatum stands for. Those of a message are in the order of its parts.
func (m Metadatum) HeaderNames() (names []xml.Name) {
	switch v := m.Variable; {
	case m.Kind == TextHeader:
		return []xml.Name{m.Header}
	case m.Kind != HeaderVariable:
	case v.Message != nil:
		for _, part := range v.Message.Parts {
			names = append(names, part.Root())
		}
	case v.Element != nil:
		return []xml.Name{v.Element.Name}
	default:
		return []xml.Name{{Local: v.Name}}
	}
	return names
}

// ReasonParts returns the texts of so many parts of Habits.ReasonMessage for a fault. Each is the fault's reason, except that
// the first of several is its local name.
func ReasonParts(count int, fault *message.Fault) []string {
	texts := make([]string, count)
	for i := range texts {
		texts[i] = fault.Reason
	}
	if len(texts) > 1 {
		texts[0] = fault.QName().Local
	}
	return texts
}
