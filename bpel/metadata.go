package bpel

import (
	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/model"
)

// buildMetadata gives the messages the metadata that a dialect has found.
func (c *compiler) buildMetadata() {
	for _, in := range c.inbound {
		in.Metadata = c.metadata(in.node, in.element, false)
	}
	for _, n := range c.nodes {
		switch a := n.activity.(type) {
		case *model.Invoke:
			a.Request.Metadata = c.metadata(n, n.element, true)
			a.Response.Metadata = c.metadata(n, n.element, false)
		case *model.Reply:
			a.Metadata = c.metadata(n, n.element, true)
		}
	}
}

// metadata compiles that of an element's message in one direction.
func (c *compiler) metadata(n *node, e *element, outgoing bool) (all []model.Metadatum) {
	for _, source := range c.AnnotationOf(e).Metadata {
		if source.Outgoing != outgoing {
			continue
		}
		m, isSound := c.metadatum(n, source)
		if !isSound {
			continue
		}
		all = append(all, m)
		if !outgoing {
			c.process.MetadataHeaders = append(c.process.MetadataHeaders, m.HeaderNames()...)
		}
	}
	return all
}

func (c *compiler) metadatum(n *node, source dialect.Metadatum) (m model.Metadatum, isSound bool) {
	e := source.Element
	m = model.Metadatum{Kind: source.Kind, Header: source.Header}
	switch {
	case source.Variable == "":
		m.Value = c.compileExpr(n, e, source.Expression, asValue)
		return m, true
	case source.Outgoing:
		m.Variable = c.access(n, e, source.Variable, sends)
	default:
		m.Variable = c.access(n, e, source.Variable, writes)
	}
	switch {
	case !hasType(m.Variable):
		return m, false
	case source.Part != "":
		m.Part = c.partOf(e, m.Variable, source.Part)
	case m.Variable.Message != nil && m.Kind != model.HeaderVariable:
		c.Refuse(e, "SA00043", "variable %q holds a whole message, which does not fit a text; name one of its parts", m.Variable.Name)
	}
	return m, true
}
