package bpel

import (
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
)

// buildLogs gives the activities the logs that a dialect has found.
func (c *compiler) buildLogs() {
	for _, n := range c.nodes {
		if n.parent != nil && n.parent.element == n.element { // The scope that an invoke implies has the logs.
			continue
		}
		for _, log := range c.AnnotationOf(n.element).Logs {
			c.checkGrammar(log.From, syntax.Grammar["from"])
			// A log changes nothing, so what it reads is not among the accesses of the activity.
			from := c.from(&node{parent: n}, log.From)
			n.base.Logs = append(n.base.Logs, model.Log{Label: log.Label, AtEnd: log.AtEnd, From: from})
		}
	}
}
