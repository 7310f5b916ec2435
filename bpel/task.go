package bpel

import (
	"encoding/xml"

	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

func (c *compiler) task(n *node, a *model.Task) {
	own := func(local string) *element {
		return xmltree.Child(n.element, xml.Name{Space: model.ExtensionNamespace, Local: local})
	}
	a.Input = c.taskVariable(n, "inputVariable", reads)
	a.Title = c.template(n, own("title"), a.Input)
	a.Owner = c.template(n, own("owner"), a.Input)
	a.Groups = c.template(n, own("groups"), a.Input)
	a.Priority = c.template(n, own("priority"), a.Input)
	a.Due = c.timeout(n, n.element, own("for"), own("until"), false)
	a.Output = c.taskVariable(n, "outputVariable", writes)
}

func (c *compiler) taskVariable(n *node, attribute string, kind accessKind) *model.Variable {
	v := c.access(n, n.element, attr(n.element, attribute), kind)
	if v != nil && v.Type != nil {
		c.Refuse(n.element, "BR102", "the %s of a task must be declared with element or messageType, and %q has %s", attribute, v.Name, typeText(n.element, v))
	}
	return v
}
