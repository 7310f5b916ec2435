package scope

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

// KeyRule writes down all that Keys depends on.
func (p *program) KeyRule(port string) string {
	at := p.ports[port]
	if at == nil {
		return ""
	}
	var rule strings.Builder
	fmt.Fprintln(&rule, at.starts, at.continues, at.open != "", p.sessions[at.inbound[0].PartnerLink])
	for _, in := range at.inbound {
		fmt.Fprintln(&rule, "activity")
		for _, c := range in.Correlations {
			fmt.Fprintln(&rule, "set", c.Set.Name, routesMessages(in.Inbound, c))
			for _, alias := range c.Aliases {
				p.writeAlias(&rule, alias)
			}
		}
	}
	return rule.String()
}

func (p *program) writeAlias(w io.Writer, alias *wsdl.Alias) {
	fmt.Fprintf(w, "alias %q\n", alias.QuerySource)
	switch {
	case alias.Header != nil:
		fmt.Fprintln(w, "header", alias.Header.Name)
	case alias.Part != nil:
		fmt.Fprintln(w, "part", alias.Part.Index)
	case alias.Message != nil:
		for _, part := range alias.Message.Parts {
			fmt.Fprintln(w, "message with", part.Name)
		}
	}
	valueType := alias.Property.Type
	if valueType == nil {
		return
	}
	fmt.Fprintln(w, "type", valueType.Name)
	if valueType.Name.Space == xsd.Namespace {
		return
	}
	// The canonical form of a value depends on the facets of its type, which any imported file may define.
	for _, name := range slices.Sorted(maps.Keys(p.process.Outline.Files)) {
		if name != p.process.Outline.Pos.File {
			fmt.Fprintf(w, "file %x\n", sha256.Sum256(p.process.Outline.Files[name]))
		}
	}
}
