package oracle

import (
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// definedTwiceCode is that of the standard's rule against two definitions of one name.
const definedTwiceCode = "SA00014"

// acceptCopies drops the findings on definitions that are the same wherever they stand. JDeveloper copies the schemas that
// projects share into each of them, so a process that imports from another project meets them twice.
func (r *reader) acceptCopies(*model.Process) {
	isRepeat := func(f *finding.Finding) bool { return f.Code == definedTwiceCode && f.Weight == finding.Tolerated }
	if !slices.ContainsFunc(r.Findings, isRepeat) {
		return
	}
	type definition struct{ kind, namespace, name string }
	at := map[xmltree.Pos]definition{}
	contents := map[definition]map[string]bool{}
	for _, file := range r.Files.Parsed {
		for _, e := range syntax.SelectAll(file.Root, "descendant-or-self::*[self::xsd:schema or self::wsdl:definitions]/*[@name]") {
			d := definition{e.Data, syntax.Attr(e.Parent, "targetNamespace"), syntax.Attr(e, "name")}
			if contents[d] == nil {
				contents[d] = map[string]bool{}
			}
			at[file.Pos(e)] = d
			contents[d][contentOf(e)] = true
		}
	}
	r.Findings = slices.DeleteFunc(r.Findings, func(f *finding.Finding) bool { return isRepeat(f) && len(contents[at[f.Pos]]) == 1 })
}

// contentOf returns a text that is the same for two definitions which differ only in prefixes, layout and documentation.
func contentOf(e *xmltree.Node) string {
	var items []string
	for _, a := range e.Attr {
		if _, declares := xmltree.Declares(a); declares {
			continue
		}
		value := a.Value
		if name, err := xmltree.ResolveQName(e, value); err == nil && slices.Contains(referringAttributes, a.Name.Local) {
			value = xmltree.Clark(name)
		}
		items = append(items, a.Name.Local+"="+value)
	}
	slices.Sort(items)
	for inner := range xmltree.Elements(e) {
		if inner.Data != "annotation" && inner.Data != "documentation" {
			items = append(items, contentOf(inner))
		}
	}
	return e.Data + "(" + strings.Join(items, " ") + ")"
}

var referringAttributes = []string{"type", "element", "ref", "base", "message", "portType"}
