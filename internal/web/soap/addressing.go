package soap

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

const (
	addressingNamespace = message.Addressing2005
	addressing2004      = message.Addressing2004
)

var (
	addressingSpaces = []string{addressingNamespace, addressing2004}
	// anonymous is the address, in each version, that means the connection on which a request came.
	anonymous = map[string]string{addressingNamespace: addressingNamespace + "/anonymous", addressing2004: addressing2004 + "/role/anonymous"}
)

// addressIn returns the address of an endpoint reference, which may be nil, if that can be called.
func addressIn(reference *xmltree.Node) string {
	switch address := textOf(localChild(reference, "Address")); address {
	case anonymous[addressingNamespace], anonymous[addressing2004], message.Addressing2003 + "/role/anonymous", addressingNamespace + "/none":
		return ""
	default:
		return address
	}
}

// addressCall adds a request's headers, in the version of its reference parameters if it has any. The reply to a
// request-response operation must come on the same connection.
func (e *envelope) addressCall(b binding, to, key string, h message.Headers) {
	space := addressingNamespace
	if h.Parameters != nil {
		space = h.Parameters.NamespaceURI
	}
	back := anonymous[space]
	if b.operation.Output == nil {
		back = cmp.Or(h.CallbackAddress, back)
	}
	replyTo := leaf(space, "ReplyTo", "")
	xmltree.Append(replyTo, leaf(space, "Address", back))
	e.addHeaderIfAbsent(leaf(space, "To", to))
	e.addHeaderIfAbsent(leaf(space, "Action", b.inputAction()))
	e.addHeaderIfAbsent(leaf(space, "MessageID", messageID(key)))
	e.addHeaderIfAbsent(replyTo)
}

// messageID is a UUID of version 8 that depends only on the key, so it is the same each time that a call is sent.
func messageID(key string) string {
	id := sha256.Sum256([]byte(key))
	id[6] = id[6]&0x0f | 0x80 // The upper four bits are the version.
	id[8] = id[8]&0x3f | 0x80 // The upper two bits are the variant of RFC 9562.
	return fmt.Sprintf("urn:uuid:%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:16])
}

// relation is what a reply needs of its request's addressing. It is zero if the request had none.
type relation struct {
	space, messageID string
	// These are the reference parameters that a reply and a fault echo.
	replyParameters, faultParameters *xmltree.Node
}

// relation returns one that echoes no parameters.
func (e *envelope) relation() relation {
	id := e.header("MessageID", addressingSpaces)
	r := relation{messageID: textOf(id)}
	if entry := cmp.Or(id, e.header("Action", addressingSpaces)); entry != nil {
		r.space = entry.NamespaceURI
	}
	return r
}

// withParameters returns a relation that echoes the reference parameters of the envelope.
func (e *envelope) withParameters(r relation) relation {
	r.replyParameters = parametersOf(e.header("ReplyTo", addressingSpaces))
	r.faultParameters = r.replyParameters
	if faultTo := e.header("FaultTo", addressingSpaces); faultTo != nil {
		r.faultParameters = parametersOf(faultTo)
	}
	if parameters := cmp.Or(r.replyParameters, r.faultParameters); parameters != nil {
		r.space = cmp.Or(r.space, parameters.NamespaceURI)
	}
	return r
}

func (e *envelope) addressReply(r relation, action string) {
	e.addHeaderIfAbsent(leaf(r.space, "Action", action))
	if r.messageID != "" {
		e.addHeaderIfAbsent(leaf(r.space, "RelatesTo", r.messageID))
	}
	if r.space == addressing2004 { // That version has no default for To.
		e.addHeaderIfAbsent(leaf(r.space, "To", anonymous[r.space]))
	}
}

// The actions are those of WS-Addressing 1.0 Metadata, section 4.4.

func (b binding) inputAction() string {
	input, name := localChild(b.declaration(), "input"), b.operation.Name
	if b.operation.Output != nil {
		name += "Request"
	}
	return cmp.Or(explicitAction(input), b.Action, b.defaultAction(cmp.Or(attr(input, "name"), name)))
}

func (b binding) outputAction() string {
	output := localChild(b.declaration(), "output")
	return cmp.Or(explicitAction(output), b.defaultAction(cmp.Or(attr(output, "name"), b.operation.Name+"Response")))
}

// faultAction returns "" for a fault that the operation does not declare.
func (b binding) faultAction(f *message.Fault) string {
	name := f.QName()
	fault := named(b.declaration(), "fault", name.Local)
	if fault == nil || name.Space != b.portType.Name.Space {
		return ""
	}
	return cmp.Or(explicitAction(fault), b.defaultAction(b.operation.Name, "Fault", name.Local))
}

func (b binding) declaration() *xmltree.Node {
	return named(named(b.portType.File.Root, "portType", b.portType.Name.Local), "operation", b.operation.Name)
}

// explicitAction takes Action in any namespace, since four specifications have each given it one.
func explicitAction(e *xmltree.Node) string {
	for _, a := range e.Attr {
		if a.Name.Local == "Action" && a.NamespaceURI != "" {
			return xmltree.TrimSpace(a.Value)
		}
	}
	return ""
}

func (b binding) defaultAction(names ...string) string {
	space, delimiter := b.portType.Name.Space, "/"
	if strings.HasPrefix(strings.ToLower(space), "urn:") {
		delimiter = ":"
	}
	return strings.Join(append([]string{strings.TrimSuffix(space, "/"), b.portType.Name.Local}, names...), delimiter)
}
