package ode

import (
	"github.com/antchfx/xmlquery"

	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// dropPartlessInitialValue removes the initial value of a message variable that is a literal of some schema's element. Eclipse
// BPEL Designer generates those. They name no part, and the process would otherwise fault as it begins.
func (r *reader) dropPartlessInitialValue(e *xmltree.Node) {
	if !syntax.Is(e, "variable") || syntax.Attr(e, "messageType") == "" {
		return
	}
	from := syntax.Child(e, "from")
	literal := syntax.Child(from, "literal")
	if literal == nil {
		return
	}
	if value := xmltree.FirstElement(literal); value != nil && value.Data != "message" {
		r.Warn(from, "BR102", "this literal names no part, so the message %q begins without a value; copy the literal to a part in an <assign>", syntax.Attr(e, "name"))
		xmlquery.RemoveFromTree(from)
	}
}
