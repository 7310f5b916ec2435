package datacheck

import (
	"slices"

	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/option"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// slot is a variable, or one part of it.
type slot struct {
	variable *model.Variable
	part     *wsdl.Part
}

func (s slot) String() string {
	if s.part != nil {
		return "$" + s.variable.Name + "." + s.part.Name
	}
	return "$" + s.variable.Name
}

// use is a read or a write.
type use struct {
	slot
	at  *moment
	pos xmltree.Pos
	// isBelow marks a copy to a node within the value, which must be there already.
	isBelow bool
}

func (c *checker) write(v *model.Variable, part *wsdl.Part) {
	if c.isLearning && v != nil {
		c.writes[v] = append(c.writes[v], use{slot: slot{v, part}, at: c.now.addChild(inOrder)})
	}
}

func (c *checker) writeBelow(s slot, pos xmltree.Pos) {
	if c.isLearning {
		u := use{slot: s, at: c.now.addChild(inOrder), pos: pos, isBelow: true}
		c.writes[s.variable] = append(c.writes[s.variable], u)
		if !c.isTolerant {
			c.needs = append(c.needs, u)
		}
	}
}

func (c *checker) read(v *model.Variable, part *wsdl.Part, pos xmltree.Pos) {
	switch {
	case !c.isLearning || c.isTolerant || v == nil:
	case v.Message != nil && len(v.Message.Parts) == 0:
	case c.habits.UnsetComplexVariablesAreEmpty && v.Type != nil && !v.Type.IsSimple():
	default:
		c.needs = append(c.needs, use{slot: slot{v, part}, at: c.now.addChild(inOrder), pos: pos})
	}
}

// reportUnset warns of the first use of each variable that no write can precede.
func (c *checker) reportUnset() {
	reported := map[*model.Variable]bool{}
	for _, need := range c.needs {
		if reported[need.variable] || slices.ContainsFunc(c.writes[need.variable], func(write use) bool { return c.serves(write, need) }) {
			continue
		}
		reported[need.variable] = true
		if need.isBelow {
			c.warn(need.pos, MissingTarget, `the copy will raise selectionFailure, as nothing sets %s before it and so its target is not there; first copy a <literal> to %[1]s, add insertMissingToData="yes" to the copy, or use %s`,
				need.slot, option.CreateMissingTargets)
		} else {
			c.warn(need.pos, unsetRead, "reading %s will raise uninitializedVariable, as nothing sets it on any path to this place; receive or copy a value into it first", need.slot)
		}
	}
}

func (c *checker) serves(write, need use) bool {
	if write.isBelow && need.isBelow {
		return false
	}
	isOtherPart := write.part != nil && need.part != nil && write.part != need.part
	if isOtherPart && (need.isBelow || !c.habits.FirstCopySetsAllParts) {
		return false
	}
	return canPrecede(write.at, need.at, need.variable)
}
