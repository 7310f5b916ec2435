package ibm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/antchfx/xmlquery"

	"github.com/bpelrun/bpelrun/internal/lang/dialect/draft"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// isExtension tells whether an element is IBM's of a local name.
func isExtension(e *xmltree.Node, local string) bool {
	return e.Data == local && strings.HasPrefix(e.NamespaceURI, draft.IBMNamespaces)
}

// extensions returns the children that are IBM's of a local name.
func extensions(e *xmltree.Node, local string) []*xmltree.Node {
	return syntax.ChildrenWhere(e, func(inner *xmltree.Node) bool { return isExtension(inner, local) })
}

// takeAttribute removes one of IBM's attributes, and returns its value or "".
func takeAttribute(e *xmltree.Node, local string) (value string) {
	e.Attr = slices.DeleteFunc(e.Attr, func(a xmlquery.Attr) bool {
		isMeant := a.Name.Local == local && strings.HasPrefix(a.NamespaceURI, draft.IBMNamespaces)
		if isMeant {
			value = xmltree.TrimSpace(a.Value)
		}
		return isMeant
	})
	return value
}

// dropDecoration removes the attributes that mean something only to IBM's editor, audit trail or transaction manager.
func dropDecoration(e *xmltree.Node) {
	for _, name := range []string{"variableId", "counterVariableId", "compensationSphere"} {
		takeAttribute(e, name)
	}
}

// orderChildren puts the children of an element into the order of WS-BPEL 2.0, which is not that of the draft.
func orderChildren(e *xmltree.Node) {
	unordered := []string{"process", "scope", "invoke", "receive", "reply", "wait", "onMessage", "onEvent", "onAlarm"}
	if !slices.Contains(unordered, syntax.GrammarName(e)) {
		return
	}
	order := strings.Fields(strings.NewReplacer("?", "", "*", "", "+", "").Replace(syntax.Grammar[e.Data].Children))
	rank := func(child *xmltree.Node) int {
		if syntax.IsActivity(child) {
			return len(order)
		}
		return slices.Index(order, syntax.GrammarName(child))
	}
	for _, child := range slices.SortedStableFunc(xmltree.Elements(e), func(a, b *xmltree.Node) int { return cmp.Compare(rank(a), rank(b)) }) {
		moveInto(e, child)
	}
}

// moveInto makes an element the last child of a parent.
func moveInto(parent, e *xmltree.Node) {
	xmlquery.RemoveFromTree(e)
	xmltree.Append(parent, e)
}
