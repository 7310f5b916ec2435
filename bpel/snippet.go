package bpel

import (
	"github.com/bpelrun/bpelrun/internal/lang/model"
)

func (c *compiler) snippet(n *node, a *model.Snippet) {
	a.Function = attr(n.element, "function")
	a.Visible = map[string]*model.Variable{}
	for _, name := range visible(n, variablesOf) {
		a.Visible[name] = c.variable(n, n.element, name)
	}
	c.process.Snippets = append(c.process.Snippets, a)
}
