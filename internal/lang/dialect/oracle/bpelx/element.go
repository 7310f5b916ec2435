package bpelx

import (
	"cmp"
	"encoding/xml"
	"slices"

	"github.com/antchfx/xmlquery"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// is tells whether an element is Oracle's of a local name.
func is(e *xmltree.Node, local string) bool { return e.Data == local && e.NamespaceURI == Namespace }

func child(e *xmltree.Node, local string) *xmltree.Node {
	return xmltree.Child(e, xml.Name{Space: Namespace, Local: local})
}

func children(e *xmltree.Node, local string) []*xmltree.Node {
	return syntax.ChildrenWhere(e, func(inner *xmltree.Node) bool { return is(inner, local) })
}

// takeAttr removes an attribute in Oracle's namespace, and returns its value.
func takeAttr(e *xmltree.Node, local string) string {
	value, _ := xmltree.Attr(e, Namespace, local)
	e.Attr = slices.DeleteFunc(e.Attr, func(a xmlquery.Attr) bool { return a.NamespaceURI == Namespace && a.Name.Local == local })
	return xmltree.TrimSpace(value)
}

// setAttr leaves out an attribute whose value is empty.
func setAttr(e *xmltree.Node, name, value string) {
	if value != "" {
		xmltree.SetAttr(e, "", name, value)
	}
}

// move puts an element before a child of a parent, or last if that is nil.
func move(e, parent, before *xmltree.Node) {
	xmlquery.RemoveFromTree(e)
	xmltree.Insert(parent, e, before)
}

// keepPrefixes declares on an element the prefixes that are in scope at another.
func keepPrefixes(e, origin *xmltree.Node) {
	for _, binding := range xpath.InScope(origin) {
		if binding.Prefix != "xml" {
			xmltree.Declare(e, binding.Prefix, binding.URI)
		}
	}
}

// standing returns the element that stands for an activity among other activities.
func standing(activity *xmltree.Node) *xmltree.Node {
	if syntax.Is(activity.Parent, "extensionActivity") {
		return activity.Parent
	}
	return activity
}

// bodyOf returns the one activity in a scope or handler, or nil.
func bodyOf(holder *xmltree.Node) *xmltree.Node {
	if activities := syntax.ChildrenWhere(holder, syntax.IsActivity); len(activities) > 0 {
		return activities[0]
	}
	return nil
}

// becomeActivity turns an activity of Oracle's into a standard one.
func (r *rewriter) becomeActivity(e *xmltree.Node, local string) {
	if outer := standing(e); outer != e {
		for _, note := range syntax.Children(outer, "documentation") {
			xmlquery.RemoveFromTree(note)
		}
		syntax.Unwrap(outer)
	}
	dialect.Become(e, local)
	GatherLinks(r.Project, e)
}

// GatherLinks gives the links of one of Oracle's activities in 1.1 the form that they have in 2.0.
func GatherLinks(p *dialect.Project, e *xmltree.Node) {
	syntax.Gather(e, "source")
	syntax.Gather(e, "target")
	if added := syntax.AttributeToChild(e, "joinCondition", syntax.Child(e, "targets")); added != nil {
		p.File.PlaceAt(added, e)
	}
}

// addText appends an element that holds an expression.
func (r *rewriter) addText(parent *xmltree.Node, local, text string) *xmltree.Node {
	added := r.Add(parent, local)
	xmltree.SetText(added, text)
	return added
}

// addExpression is addText for an expression that the user has written on an element.
func (r *rewriter) addExpression(parent *xmltree.Node, local string, x expression) *xmltree.Node {
	added := r.addText(parent, local, x.text)
	r.File.PlaceAt(added, x.element)
	keepPrefixes(added, x.element)
	setAttr(added, "expressionLanguage", syntax.Attr(x.element, "expressionLanguage"))
	return added
}

// expression is a text, and the element at which it is written.
type expression struct {
	text    string
	element *xmltree.Node
}

// expressionOf reads what 2.0 writes as a child, and 1.1 as an attribute with or without the prefix. Its text is "" if it is absent.
func expressionOf(e *xmltree.Node, local string) expression {
	if inner := child(e, local); inner != nil {
		return expression{xmltree.TrimSpace(syntax.OwnText(inner)), inner}
	}
	prefixed, _ := xmltree.Attr(e, Namespace, local)
	return expression{cmp.Or(xmltree.TrimSpace(prefixed), syntax.Attr(e, local)), e}
}

// drop removes the attribute and the children of a name. These keep their parent, so that their prefixes can still be read.
func drop(e *xmltree.Node, local string) {
	takeAttr(e, local)
	for _, inner := range children(e, local) {
		xmlquery.RemoveFromTree(inner)
		inner.Parent = e
	}
}

// TakeExpression removes an expression that is written as Oracle's attribute or child of a name, and returns its text or "".
func TakeExpression(e *xmltree.Node, local string) string {
	text := expressionOf(e, local).text
	drop(e, local)
	return text
}
