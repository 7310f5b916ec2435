package datacheck

import (
	"encoding/xml"
	"slices"

	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

func (c *checker) copy(step *model.Copy) {
	var from *place
	if step.IgnoreUninitializedFromVariable {
		c.tolerating(func() { from = c.source(&step.From, step.Pos) })
	} else {
		from = c.source(&step.From, step.Pos)
	}
	to := c.target(step)
	switch {
	case c.isLearning:
		c.learn(step, from, to)
	case step.Edit == nil && to != nil:
		c.checkFit(step, from, to)
	}
}

func (c *checker) source(from *model.From, pos xmltree.Pos) *place {
	if from.Variable != nil {
		return c.noteValue(c.location(from.Location, pos))
	}
	return c.value(from.Expr, nil)
}

// target notes the write of a copy, and returns its place.
func (c *checker) target(step *model.Copy) *place {
	to := step.To
	written, path := slot{to.Variable, to.Part}, to.Query
	switch {
	case to.Header != nil || (to.Alias != nil && to.Alias.Header != nil):
		c.write(to.Variable, nil)
		return nil
	case to.Alias != nil:
		written.part = to.Alias.Part
		c.noteWrite(step, written, to.Alias.Query)
		return c.alias(to.Alias)
	case to.Expr != nil:
		if to.Expr.XPath == nil {
			return nil
		}
		leading, ok := to.Expr.XPath.LeadingVariable()
		if !ok {
			return nil
		}
		written, path = slot{to.Expr.Refs[leading].Variable, to.Expr.Refs[leading].Part}, to.Expr
	}
	at := holderOf(written.variable, written.part)
	w := c.walkerFor(path)
	if w == nil {
		c.write(written.variable, written.part)
		return at
	}
	w.target, w.createsTarget = written, step.InsertMissingToData || c.habits.CreatesMissingTargets
	w.mayBeEmpty = step.Edit != nil && step.Edit.TargetIsOptional
	at = w.follow(path.XPath.Syntax(), at)
	c.noteWrite(step, written, path.XPath)
	return at
}

// noteWrite notes a copy to a path, which may be nil, in a variable or part.
func (c *checker) noteWrite(step *model.Copy, written slot, path *xpath.Expr) {
	makesTarget := step.InsertMissingToData || c.habits.CreatesMissingTargets || c.habits.FirstWriteBuildsSkeleton
	if makesTarget || step.Edit != nil || path == nil || holderOf(written.variable, written.part) == nil || !leadsBelow(path.Syntax()) {
		c.write(written.variable, written.part)
	} else {
		c.writeBelow(written, step.Pos)
	}
}

// leadsBelow tells whether a path can select only what lies inside the element that holds a value.
func leadsBelow(s xpath.Syntax) bool {
	if s.Form != xpath.PathForm {
		return false
	}
	depth := 0
	if s.Operands[0].Form == xpath.RootForm {
		depth = -1
	}
	for _, step := range s.Steps {
		switch step.Direction {
		case xpath.ToChild, xpath.ToAttribute, xpath.ToDescendant:
			depth++
		case xpath.ToSelf:
		default:
			return false
		}
	}
	return depth > 0
}

// learn notes what a copy puts where the schemas do not foresee it.
func (c *checker) learn(step *model.Copy, from, to *place) {
	literal := step.From.Literal
	if literal != nil && xmltree.IsText(literal) {
		return
	}
	if step.Edit != nil || step.KeepSrcElementName {
		if step.Edit != nil {
			c.noteUndeclared(step.Edit.Name)
			to = nil
		}
		if literal != nil {
			c.noteUndeclared(xmltree.Name(literal))
		} else if from != nil {
			c.noteUndeclared(from.name())
		}
	}
	switch {
	case literal != nil:
		c.learnLiteral(literal, to)
	case from == nil || to == nil || from.kind != elementKind || to.kind != elementKind || from.typ.IsSimple():
	case from.typ != to.typ && !isOpaque(from.typ) && !slices.Contains(c.copiedInto[to.typ], from.typ):
		c.copiedInto[to.typ] = append(c.copiedInto[to.typ], from.typ)
	}
}

func (c *checker) learnLiteral(e *xmltree.Node, at *place) {
	find := func(direction xpath.Direction, name xml.Name) (found *place) {
		if at != nil && at.kind == elementKind {
			found, _ = c.lookUp(at, xpath.Step{Direction: direction, Name: name})
		}
		if found == nil {
			c.noteUndeclared(name)
		}
		return found
	}
	for _, attr := range e.Attr {
		if _, declares := xmltree.Declares(attr); !declares {
			find(xpath.ToAttribute, xml.Name{Space: attr.NamespaceURI, Local: attr.Name.Local})
		}
	}
	for child := range xmltree.Elements(e) {
		c.learnLiteral(child, find(xpath.ToChild, xmltree.Name(child)))
	}
}

func (c *checker) noteUndeclared(name xml.Name) {
	if !slices.Contains(c.undeclared[name.Local], name) {
		c.undeclared[name.Local] = append(c.undeclared[name.Local], name)
	}
}
