package message

import (
	"encoding/xml"
	"errors"

	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// Namespace is that of the faults that the engine itself raises.
const Namespace = "urn:bpelrun"

// PartnerFailure is the fault of a call that has no usable answer.
var PartnerFailure = xml.Name{Space: Namespace, Local: "partnerFailure"}

// Fault is a named failure. Names are in the form {namespace}local.
type Fault struct {
	Name string `cbor:"1,keyasint"`
	// Data is a message of type MessageType, or else one element, or nothing.
	Data        Body   `cbor:"2,keyasint,omitzero"`
	MessageType string `cbor:"3,keyasint,omitempty"`
	// Where is the place in a process at which it arose, and Reason says why.
	Where  string `cbor:"4,keyasint,omitempty"`
	Reason string `cbor:"5,keyasint,omitempty"`
	// DataType is the schema type of data that was thrown from a variable of a type.
	DataType string `cbor:"6,keyasint,omitempty"`
}

// EngineFault makes a fault in the engine's own namespace.
func EngineFault(local, reason string) *Fault {
	return &Fault{Name: "{" + Namespace + "}" + local, Reason: reason}
}

// QName returns the fault's name.
func (f *Fault) QName() xml.Name { return xmltree.ParseClark(f.Name) }

func (f *Fault) Error() string {
	text := f.QName().Local
	if f.Where != "" {
		text += " at " + f.Where
	}
	if f.Reason != "" {
		text += ": " + f.Reason
	}
	return text
}

// AsFault returns the fault in an error, or makes one of its text.
func AsFault(err error) *Fault {
	var fault *Fault
	if errors.As(err, &fault) {
		return fault
	}
	return &Fault{Name: "{" + Namespace + "}failure", Reason: err.Error()}
}
