package bpel

import (
	"encoding/xml"

	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

// shape is what can be told of one side of a copy without running it.
type shape struct {
	known      bool
	message    *model.Variable // the side is this whole message
	notElement bool
	name       xml.Name     // of the element, if that is known
	element    *xsd.Element // its declaration, if that is
}

func shapeOf(l model.Location, x *model.Expr) shape {
	if x != nil && x.XPath != nil {
		if slot, ok := x.XPath.LeadingVariable(); ok && x.XPath.IsVariable() {
			ref := x.Refs[slot]
			if hasType(ref.Variable) && ref.Variable.Message != nil && ref.Part == nil {
				return shape{}
			}
			return shapeOf(model.Location{Variable: ref.Variable, Part: ref.Part}, nil)
		}
		_, constant := x.XPath.Constant()
		return shape{known: true, notElement: constant}
	}
	if !hasType(l.Variable) {
		return shape{}
	}
	element, typ := l.Variable.Element, l.Variable.Type
	switch {
	case l.Query != nil || l.Alias != nil || l.Header != nil:
		return shape{known: true}
	case l.Part != nil:
		element = l.Part.Element
		typ = l.Part.Type
	case l.Variable.Message != nil:
		return shape{known: true, message: l.Variable, notElement: true}
	}
	if element != nil {
		return shape{known: true, name: element.Name, element: element}
	}
	return shape{known: true, notElement: typ.IsSimple()}
}

// cannotStandFor tells whether it is known that the element of one side is not in the substitution group of the other.
func cannotStandFor(from, to shape) bool {
	if to.element == nil || from.name.Local == "" || from.name == to.name {
		return false
	}
	return from.element == nil || !from.element.Substitutes(to.element)
}

// checkCopy reports what is sure to raise mismatchedAssignmentFailure.
func (c *compiler) checkCopy(e *element, step *model.Copy) {
	from := shapeOf(step.From.Location, step.From.Expr)
	to := shapeOf(step.To.Location, step.To.Expr)
	from.known = from.known || step.From.PartnerLink != nil
	to.known = to.known || step.To.PartnerLink != nil
	if literal := step.From.Literal; literal != nil && xmltree.IsText(literal) {
		from = shape{known: true, notElement: true}
	} else if literal != nil {
		from = shape{known: true, name: xmltree.Name(literal), element: c.process.Schemas.Element(xmltree.Name(literal))}
	}
	switch {
	case !from.known || !to.known:
	case from.message != nil && to.message != nil && from.message.Message != to.message.Message:
		c.Tolerate(e, "SA00043", "variable %q has %s and variable %q has %s; copy their parts one by one",
			from.message.Name, typeText(e, from.message), to.message.Name, typeText(e, to.message))
	case from.message != nil && to.message == nil:
		c.reportWholeMessage(e, from.message)
	case from.message == nil && to.message != nil:
		c.reportWholeMessage(e, to.message)
	case !step.KeepSrcElementName:
	case from.notElement || to.notElement:
		c.Tolerate(e, "SA00042", "keepSrcElementName is for copying an element onto an element; remove it")
	case cannotStandFor(from, to):
		c.Tolerate(e, "SA00094", "keepSrcElementName would put %s where %s is declared, and it is not in that substitution group; remove the attribute",
			written(e, from.name), written(e, to.name))
	}
}

func (c *compiler) reportWholeMessage(e *element, v *model.Variable) {
	c.Tolerate(e, "SA00043", "variable %q is a whole message and the other side of the copy is not; name one of its parts (%s)", v.Name, finding.Quoted(v.Message.PartNames()))
}

// checkEdit refuses an edit of what is no tree of XML.
func (c *compiler) checkEdit(e *element, step *model.Copy) {
	for _, side := range []model.Location{step.From.Location, step.To.Location} {
		if v := shapeOf(side, nil).message; v != nil {
			c.Refuse(e, "BR170", "variable %q is a whole message, and this operation works on XML; name one of its parts (%s)", v.Name, finding.Quoted(v.Message.PartNames()))
		}
	}
	if step.To.PartnerLink != nil || step.To.Header != nil {
		c.Refuse(e, "BR170", "this operation changes only variables and their parts; change a variable, and <copy> that")
	}
}
