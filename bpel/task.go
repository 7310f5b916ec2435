package bpel

import (
	"encoding/xml"

	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

func (c *compiler) task(n *node, a *model.Task) {
	own := func(local string) *element {
		return xmltree.Child(n.element, xml.Name{Space: model.ExtensionNamespace, Local: local})
	}
	c.placeTask(n, a)
	a.TaskName = a.Name
	a.Input.Variable = c.taskVariable(n, "inputVariable", reads)
	template := func(local string) *model.Template {
		return c.template(n, own(local), a.Input.Variable, attr(n.element, "inputVariable") != "")
	}
	a.Title = template("title")
	a.Owner = template("owner")
	if users := template("users"); users != nil {
		a.PotentialOwners = append(a.PotentialOwners, model.People{Users: users})
	}
	if groups := template("groups"); groups != nil {
		a.PotentialOwners = append(a.PotentialOwners, model.People{Groups: groups})
	}
	for _, e := range childrenWhere(n.element, func(e *element) bool { return syntax.GrammarName(e) == "run:excluded" }) {
		a.Excluded = append(a.Excluded, model.People{Users: c.template(n, e, a.Input.Variable, attr(n.element, "inputVariable") != "")})
	}
	a.Priority = template("priority")
	a.Due = c.timeout(n, n.element, own("for"), own("until"), false)
	a.Output.Variable = c.taskVariable(n, "outputVariable", writes)
}

func (c *compiler) placeTask(n *node, a *model.Task) {
	around, _ := n.enclosing()
	a.Scope = around.scope()
}

func (c *compiler) taskVariable(n *node, attribute string, kind accessKind) *model.Variable {
	v := c.access(n, n.element, attr(n.element, attribute), kind)
	if v != nil && v.Type != nil {
		c.Refuse(n.element, "BR102", "the %s of a task must be declared with element or messageType, and %q has %s", attribute, v.Name, typeText(n.element, v))
	}
	return v
}
