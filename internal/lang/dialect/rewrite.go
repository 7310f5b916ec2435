package dialect

import (
	"github.com/antchfx/xmlquery"

	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// What a dialect adds to the tree is numbered in document order, as model.ID lays down. So within an edition a rewrite must go
// on adding the same elements in the same order.

// Add appends a new element of WS-BPEL to a parent, whose place in the source it takes. The attributes are names and values in
// turn, and one with an empty value is left out.
func (p *Project) Add(parent *xmltree.Node, local string, attributes ...string) *xmltree.Node {
	added := syntax.InsertNew(local, parent, nil)
	p.File.PlaceAt(added, parent)
	for i := 0; i < len(attributes); i += 2 {
		if value := attributes[i+1]; value != "" {
			xmltree.SetAttr(added, "", attributes[i], value)
		}
	}
	return added
}

// Enclose puts a new activity around an activity, and returns the new one. That takes over the links, so that they are settled
// whatever becomes of the activity inside.
func (p *Project) Enclose(activity *xmltree.Node, local string) *xmltree.Node {
	outer := syntax.Wrap(local, activity)
	p.File.PlaceAt(outer, activity)
	copyDeclarations(outer, activity)
	linked := activity
	if inner := xmltree.FirstElement(activity); syntax.Is(activity, "extensionActivity") && inner != nil {
		linked = inner
		copyDeclarations(outer, inner)
	}
	for _, name := range []string{"targets", "sources"} {
		if ends := syntax.Child(linked, name); ends != nil {
			xmlquery.RemoveFromTree(ends)
			xmltree.Insert(outer, ends, activity)
		}
	}
	if value := syntax.Attr(linked, "suppressJoinFailure"); value != "" {
		xmltree.SetAttr(outer, "", "suppressJoinFailure", value)
	}
	return outer
}

// Become turns an element into one of WS-BPEL. It keeps its ID, its place, its attributes and its content.
func Become(e *xmltree.Node, local string) {
	e.NamespaceURI = model.Namespace
	e.Data = local
	e.Prefix = ""
}

func copyDeclarations(to, from *xmltree.Node) {
	for _, a := range from.Attr {
		if prefix, declares := xmltree.Declares(a); declares {
			xmltree.Declare(to, prefix, a.Value)
		}
	}
}
