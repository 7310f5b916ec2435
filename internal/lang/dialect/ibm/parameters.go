package ibm

import (
	"slices"

	"github.com/antchfx/xmlquery"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// readParameters rewrites the parameter lists of an activity. Its input is what it sends, and its output what arrives.
func (r *reader) readParameters(e *xmltree.Node) {
	if !slices.Contains([]string{"receive", "reply", "invoke", "onMessage", "onEvent"}, syntax.GrammarName(e)) {
		return
	}
	for _, list := range extensions(e, "input") {
		rewriteList(list, "toPart", "fromVariable")
	}
	for _, list := range extensions(e, "output") {
		rewriteList(list, "fromPart", "toVariable")
	}
}

func rewriteList(list *xmltree.Node, tag, variableAttribute string) {
	if xmltree.FirstElement(list) == nil {
		xmlquery.RemoveFromTree(list)
		return
	}
	dialect.Become(list, tag+"s")
	for _, parameter := range extensions(list, "parameter") {
		dialect.Become(parameter, tag)
		xmltree.SetAttr(parameter, "", "part", syntax.TakeAttr(parameter, "name"))
		xmltree.SetAttr(parameter, "", variableAttribute, syntax.TakeAttr(parameter, "variable"))
	}
}
