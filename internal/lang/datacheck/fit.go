package datacheck

import (
	"slices"

	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

// checkFit warns of a copy whose source cannot be a value of its target.
func (c *checker) checkFit(step *model.Copy, from, to *place) {
	text, isConstant := constantOf(&step.From)
	switch takesText := to.typ.BuiltinBase() != ""; {
	case isOpaque(to.typ) || step.KeepsElements || to.kind == documentKind:
	case isConstant && xmltree.TrimSpace(text) == "": // That is how a process clears a value, or holds its place.
	case takesText && isConstant:
		c.checkConstant(step, text, to)
	case takesText && step.From.Literal != nil && xmltree.FirstElement(step.From.Literal) != nil:
		c.warn(step.Pos, misfit, "the literal has child elements, and %s takes only a simple value; write only the text", describe(to))
	case takesText && from != nil && from.kind == elementKind && needsChildren(from.typ):
		c.warn(step.Pos, misfit, "%s has child elements, and %s takes only a simple value; copy one of the children", describe(from), describe(to))
	case needsChildren(to.typ) && to.kind == elementKind && (isConstant || isSimple(from)):
		c.warn(step.Pos, misfit, "the source is a simple value, and %s takes only child elements; copy to one of the children", describe(to))
	}
}

func (c *checker) checkConstant(step *model.Copy, text string, to *place) {
	if base := to.typ.BuiltinBase(); base == "QName" || base == "NOTATION" { // Their prefixes depend on where they end up.
		return
	}
	if err := to.typ.CheckText(text); err != nil {
		if isRounded(step.From.Expr) {
			c.warn(step.Pos, misfit, "the number has more digits than XPath keeps, and then does not fit %s: %v; put it in quotes", describe(to), err)
			return
		}
		c.warn(step.Pos, misfit, "the constant does not fit %s: %v", describe(to), err)
	}
}

// isRounded tells whether an expression, which may be nil, is a number too large for a double to hold all its digits.
func isRounded(x *model.Expr) bool {
	const largestExact = 1 << 53
	if x == nil {
		return false
	}
	value, _ := x.XPath.Constant()
	number, isNumber := value.(xpath.Number)
	return isNumber && (number > largestExact || number < -largestExact)
}

func constantOf(from *model.From) (string, bool) {
	if from.Literal != nil && xmltree.IsText(from.Literal) {
		return from.Literal.Data, true
	}
	if from.Expr != nil && from.Expr.XPath != nil {
		if value, ok := from.Expr.XPath.Constant(); ok {
			return value.String(), true
		}
	}
	return "", false
}

// needsChildren tells whether every value of a type has child elements, and no text of its own.
func needsChildren(t *xsd.Type) bool {
	return !t.Mixed && slices.ContainsFunc(t.Outline().Children, func(child xsd.Child) bool { return child.Min > 0 })
}

func isSimple(p *place) bool { return p != nil && p.typ.IsSimple() && !isOpaque(p.typ) }
