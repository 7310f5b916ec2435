package model

import (
	"encoding/xml"

	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// Initiate is the initiate attribute of a correlation.
type Initiate uint8

// The values of Initiate.
const (
	InitiateNo Initiate = iota
	InitiateYes
	InitiateJoin
)

// Correlation ties one message to a correlation set.
type Correlation struct {
	Set      *CorrelationSet
	Initiate Initiate
	Aliases  []*wsdl.Alias // one for each property of the set, for the message's type
}

// Payload says which variables a message is made from or stored in. With neither Variable nor Parts the message is
// empty or is dropped.
type Payload struct {
	Message *wsdl.Message
	// Variable is a message variable, or an element variable that stands for the message's only part.
	Variable     *Variable
	Parts        []PartVariable // fromParts or toParts
	Correlations []Correlation
	Metadata     []Metadatum
	// IsWrapped means that the message's only part is a wrapper element, and that each of Parts is a Parameter in it. They
	// are then in the order of the schema.
	IsWrapped bool `content:"-"`
}

// PartVariable is a fromPart or toPart.
type PartVariable struct {
	Part     *wsdl.Part
	Variable *Variable
	// Parameter, unless it is nil, is the child of the part that the variable stands for.
	Parameter *Parameter
}

// Parameter is a child of a wrapper element.
type Parameter struct {
	Name               xml.Name
	Nillable, Optional bool
}

// Inbound is what receive, onMessage and onEvent have in common.
type Inbound struct {
	ID          ID // of its element
	Pos         xmltree.Pos
	PartnerLink *PartnerLink
	Operation   *wsdl.Operation
	Exchange    *MessageExchange // the named one, or the nearest default; never nil
	Payload
	CreateInstance bool
	// RefusesUnknownKey is run:unknownKey="refuse".
	RefusesUnknownKey bool
}

// Receive waits for one message.
type Receive struct {
	Base
	In *Inbound
}

// Pick waits for the first of several messages and alarms.
type Pick struct {
	Base
	Messages []*OnMessage
	Alarms   []*PickAlarm
}

// OnMessage is a branch of a pick.
type OnMessage struct {
	Inbound
	Body Activity
}

// PickAlarm is the onAlarm of a pick.
type PickAlarm struct {
	ID  ID
	Pos xmltree.Pos
	Timeout
	Body Activity
}

// Reply answers an open request, with a fault if Fault is not zero.
type Reply struct {
	Base
	PartnerLink *PartnerLink
	Operation   *wsdl.Operation
	Exchange    *MessageExchange // never nil
	Fault       xml.Name
	Payload
}

// Invoke calls a partner. A correlation with pattern="request-response" is in both payloads, in Response with InitiateNo.
type Invoke struct {
	Base
	PartnerLink       *PartnerLink
	Operation         *wsdl.Operation
	Request, Response Payload
	OnFailure         outline.OnFailure
	Expiry            *Expiry // or nil
}

// Expiry ends an activity with a fault if it still waits at some time.
type Expiry struct {
	Timeout
	Fault xml.Name
}
