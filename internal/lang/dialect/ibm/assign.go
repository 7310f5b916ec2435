package ibm

import (
	"slices"

	"github.com/antchfx/xmlquery"

	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// readCopy rewrites one side of a copy, or the initial value of a variable.
func (r *reader) readCopy(e *xmltree.Node) {
	if !syntax.Is(e, "from") && !syntax.Is(e, "to") {
		return
	}
	if query := syntax.Child(e, "query"); query != nil && xmltree.IsSpace(syntax.OwnText(query)) {
		xmlquery.RemoveFromTree(query)
	}
	if expression := syntax.Child(e, "expression"); expression != nil {
		absorb(e, expression)
		return
	}
	namesSource := syntax.Attr(e, "variable")+syntax.Attr(e, "partnerLink")+syntax.Attr(e, "expressionLanguage") != ""
	if syntax.Is(e, "from") && !namesSource && xmltree.FirstElement(e) == nil {
		text := syntax.OwnText(e)
		xmltree.SetText(e, "")
		xmltree.SetText(r.Add(e, "literal"), text)
	}
}

// absorb replaces the content of an element with that of a child, and takes over the child's language and prefixes.
func absorb(e, child *xmltree.Node) {
	for _, a := range child.Attr {
		if prefix, declares := xmltree.Declares(a); declares {
			xmltree.Declare(e, prefix, a.Value)
		}
	}
	if language := syntax.Attr(child, "expressionLanguage"); language != "" {
		xmltree.SetAttr(e, "", "expressionLanguage", language)
	}
	xmltree.SetText(e, syntax.OwnText(child))
	for _, inner := range slices.Collect(xmltree.Elements(child)) {
		moveInto(e, inner)
	}
}
