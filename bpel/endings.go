package bpel

import (
	"github.com/bpelrun/bpelrun/internal/lang/model"
)

// buildEndings compiles the expiries and exit conditions that the dialects have found.
func (c *compiler) buildEndings() {
	for _, n := range c.nodes {
		if n.scope() != nil { // The scope that an invoke implies has the element of the invoke.
			continue
		}
		n.base.ExitCondition = c.expression(n, c.AnnotationOf(n.element).ExitCondition)
		if a, isInvoke := n.activity.(*model.Invoke); isInvoke {
			a.Expiry = c.expiry(n)
		}
	}
}

// expiry returns nil for an activity that has none.
func (c *compiler) expiry(n *node) *model.Expiry {
	given := c.AnnotationOf(n.element).Expiry
	if given == nil {
		return nil
	}
	holder := given.Holder
	return &model.Expiry{Timeout: c.timeout(n, holder, child(holder, "for"), child(holder, "until"), true), Fault: given.Fault}
}
