package bpel

import (
	"fmt"
	"slices"

	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

// form is how one kind of element names the variables of a message, and the numbers of the rules for that.
type form struct {
	variable string // the attribute
	outgoing bool
	mismatch string // the variable has the wrong type
	both     string // there is a variable, and parts too
}

var (
	receiveForm   = form{"variable", false, "SA00058", "SA00055"}
	onMessageForm = form{"variable", false, "SA00058", "SA00063"}
	replyForm     = form{"variable", true, "SA00058", "SA00059"}
	requestForm   = form{"inputVariable", true, "SA00048", "SA00051"}
	responseForm  = form{"outputVariable", false, "SA00048", "SA00052"}
)

// payload fills in the variables of a message, whose type is set already or unknown.
func (c *compiler) payload(n *node, e *element, p *model.Payload, f form) {
	partTag := "fromPart"
	partAttribute := "toVariable"
	unknownPart := "SA00053"
	kind := writes
	if f.outgoing {
		partTag = "toPart"
		partAttribute = "fromVariable"
		unknownPart = "SA00054"
		kind = sends
	}
	name, parts, m := attr(e, f.variable), grouped(e, partTag), p.Message
	if name != "" && len(parts) > 0 {
		c.Refuse(e, f.both, "%s has both %s and <%ss>; keep one of the two", describe(e), f.variable, partTag)
	}
	if c.Habits.PartsAreParameters && name == "" {
		c.parameters(n, e, p, f)
		return
	}
	c.checkPresence(e, m, f.variable, partTag)
	p.Variable = c.access(n, e, name, kind)
	switch {
	case m == nil || !hasType(p.Variable) || fits(p.Variable, m):
	case c.Habits.TypedVariablesStandForMessages && fitsSolePart(p.Variable, m):
		p.Parts = []model.PartVariable{{Part: m.Parts[0], Variable: p.Variable}}
		p.Variable = nil
	default:
		c.Refuse(e, f.mismatch, "variable %q has %s, but here operation %q needs one with %s",
			name, typeText(e, p.Variable), attr(e, "operation"), fittingTypes(e, m))
	}
	for _, child := range parts {
		v := c.access(n, child, attr(child, partAttribute), kind)
		if hasType(v) && v.Message != nil {
			c.Refuse(child, "SA00043", "variable %q holds a whole message, which does not fit one part; use a variable of the part's element or type", v.Name)
		}
		if part := c.payloadPart(child, m, unknownPart); part != nil {
			p.Parts = append(p.Parts, model.PartVariable{Part: part, Variable: v})
		}
	}
	if f.outgoing && m != nil && len(parts) > 0 && len(p.Parts) == len(parts) {
		c.checkAllParts(parts[0].Parent, p)
	}
}

// payloadPart resolves the part of a fromPart or toPart. A message without parts is left to checkPresence.
func (c *compiler) payloadPart(e *element, m *wsdl.Message, code string) *wsdl.Part {
	if m == nil || len(m.Parts) == 0 {
		return nil
	}
	return c.part(e, m, attr(e, "part"), code)
}

func (c *compiler) checkPresence(e *element, m *wsdl.Message, attribute, partTag string) {
	switch parts := child(e, partTag+"s"); {
	case m == nil:
	case len(m.Parts) == 0 && parts != nil:
		c.Tolerate(parts, "SA00047", "message %s has no parts; remove <%ss>", written(e, m.Name), partTag)
	case len(m.Parts) > 0 && parts == nil && attr(e, attribute) == "":
		c.Tolerate(e, "SA00047", "message %s has parts, so %s needs %s or <%ss>", written(e, m.Name), describe(e), attribute, partTag)
	}
}

func (c *compiler) checkAllParts(e *element, p *model.Payload) {
	var missing []string
	for _, part := range p.Message.Parts {
		if !slices.ContainsFunc(p.Parts, func(given model.PartVariable) bool { return given.Part == part }) {
			missing = append(missing, part.Name)
		}
	}
	if len(missing) > 0 {
		c.Refuse(e, "SA00050", "every part of message %s must be given; add a <toPart> for %s", written(e, p.Message.Name), finding.Quoted(missing))
	}
}

// soleElement returns the element that may stand for a message, or nil.
func soleElement(m *wsdl.Message) *xsd.Element {
	if m == nil || len(m.Parts) != 1 {
		return nil
	}
	return m.Parts[0].Element
}

func fits(v *model.Variable, m *wsdl.Message) bool {
	return v.Message == m || (v.Element != nil && v.Element == soleElement(m))
}

// fitsSolePart tells whether a variable and the only part of a message have types of which one derives from the other.
func fitsSolePart(v *model.Variable, m *wsdl.Message) bool {
	if v.Type == nil || len(m.Parts) != 1 || m.Parts[0].Type == nil {
		return false
	}
	return v.Type.DerivesFrom(m.Parts[0].Type) || m.Parts[0].Type.DerivesFrom(v.Type)
}

// fittingTypes spells out the attributes that declare a variable for a message.
func fittingTypes(e *element, m *wsdl.Message) string {
	text := fmt.Sprintf("messageType=%q", written(e, m.Name))
	if element := soleElement(m); element != nil {
		text += fmt.Sprintf(" or element=%q", written(e, element.Name))
	}
	return text
}
