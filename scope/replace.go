package scope

import (
	"encoding/xml"
	"slices"

	"github.com/antchfx/xmlquery"

	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

const maxValueDepth = model.MaxValueDepth

func textNode(text string) *xmltree.Node { return &xmltree.Node{Type: xmlquery.TextNode, Data: text} }

// asText makes the source of the current copy from text.
func (r *run) asText(text string) xpath.Node {
	r.text.Type = xmlquery.TextNode
	r.text.Data = text
	return xpath.Node{Tree: &r.text}
}

func isElement(n xpath.Node) bool { return n.Attr == 0 && n.Tree.Type == xmlquery.ElementNode }

// replace is the replacement logic of section 8.4.2 of the standard.
func (r *run) replace(to target, from xpath.Node, keepName bool) error {
	if from.Tree.Type == xmlquery.DocumentNode && xmltree.FirstElement(from.Tree) != nil {
		from.Tree = xmltree.FirstElement(from.Tree)
	}
	r.account.Work(copyWork + attributeWork*len(to.Tree.Attr))
	if to.Attr > 0 {
		r.saveAttributesForUndo(to.Tree)
	} else {
		r.saveForUndo(to.Tree)
	}
	if isElement(from) && isElement(to.Node) && !to.simple {
		return r.replaceElement(to, from.Tree, keepName)
	}
	if keepName {
		return standardFault("mismatchedAssignmentFailure", "keepSrcElementName needs an element on both sides")
	}
	if isElement(from) && isNil(from.Tree) {
		return standardFault("selectionFailure", "<%s> is nil, so it has no text to copy", xmltree.Tag(from.Tree))
	}
	text := xpath.TextOf(from, r.account)
	r.account.Allocate(len(text))
	switch {
	case to.Attr > 0:
		to.Tree.Attr = slices.Clone(to.Tree.Attr)
		to.Tree.Attr[to.Attr-1].Value = text
	case isElement(to.Node):
		clearNil(to.Tree)
		only := to.Tree.FirstChild
		hasOneTextNode := only != nil && only == to.Tree.LastChild && xmltree.IsText(only)
		if hasOneTextNode && text != "" {
			r.saveForUndo(only)
			only.Data = text
		} else {
			xmltree.SetText(to.Tree, text)
		}
	case xmltree.IsText(to.Tree) && text == "":
		r.unlink(to.Tree) // An empty text node would not be there once the value is stored and read again.
	case xmltree.IsText(to.Tree):
		to.Tree.Data = text
	default:
		return standardFault("selectionFailure", "the target is not an element, attribute or text")
	}
	return nil
}

// unlink takes a node out of its parent.
func (r *run) unlink(n *xmltree.Node) {
	val := r.saveNode(n.Parent)
	val.index.ForgetTree(n)
	val.index.ForgetChildren(n.Parent)
	val.changes.NoteRemoval(n)
	if n.PrevSibling == nil {
		n.Parent.FirstChild = n.NextSibling
	} else {
		r.saveNode(n.PrevSibling)
		n.PrevSibling.NextSibling = n.NextSibling
	}
	if n.NextSibling == nil {
		n.Parent.LastChild = n.PrevSibling
	} else {
		r.saveNode(n.NextSibling)
		n.NextSibling.PrevSibling = n.PrevSibling
	}
}

func isNil(element *xmltree.Node) bool {
	value, _ := xmltree.Attr(element, xmltree.XSINamespace, "nil")
	return xmltree.TrimSpace(value) == "true" || xmltree.TrimSpace(value) == "1"
}

// clearNil is for an element that gets content.
func clearNil(element *xmltree.Node) {
	if isNil(element) {
		element.Attr = slices.DeleteFunc(slices.Clone(element.Attr), isNilAttribute)
	}
}

func (r *run) replaceElement(to target, from *xmltree.Node, keepName bool) error {
	if name := xmltree.Name(from); keepName && to.element != nil && !r.canStandFor(name, to.element) {
		return standardFault("mismatchedAssignmentFailure", "%s cannot stand for %s; remove keepSrcElementName", xmltree.Clark(name), xmltree.Clark(to.element.Name))
	}
	if depthOf(to.Tree.Parent)+height(from) > maxValueDepth {
		return errTooDeep()
	}
	source := from
	if from != r.freshTree {
		source = r.account.Copy(from)
	}
	r.freshTree = nil
	if keepName {
		to.Tree.Prefix = source.Prefix
		r.setName(to.Tree, xmltree.Name(source))
	} else if to.keepsAttributes {
		r.account.Work(len(to.Tree.Attr) * len(source.Attr))
		source.Attr = mergeAttributes(to.Tree.Attr, source.Attr)
	}
	replaceContent(to.Tree, source)
	return nil
}

// setName renames an element that has been saved for undo.
func (r *run) setName(element *xmltree.Node, name xml.Name) {
	if val := r.valueWith(element); val != nil && name != xmltree.Name(element) {
		val.index.ForgetChildren(element.Parent)
	}
	element.NamespaceURI = name.Space
	element.Data = name.Local
}

// canStandFor tells whether a name is that of an element or of a member of its substitution group.
func (r *run) canStandFor(name xml.Name, declared *xsd.Element) bool {
	if name == declared.Name {
		return true
	}
	e := r.process.Schemas.Element(name)
	return e != nil && e.Substitutes(declared)
}

// mergeAttributes returns the attributes of a source, after those of a target that it lacks. The target's xsi:nil is
// dropped, since it says something of the content that is replaced.
func mergeAttributes(ofTarget, ofSource []xmlquery.Attr) []xmlquery.Attr {
	kept := slices.DeleteFunc(slices.Clone(ofTarget), func(a xmlquery.Attr) bool {
		return isNilAttribute(a) || slices.ContainsFunc(ofSource, func(other xmlquery.Attr) bool {
			return other.Name.Local == a.Name.Local && other.NamespaceURI == a.NamespaceURI
		})
	})
	return append(kept, ofSource...)
}

func isNilAttribute(a xmlquery.Attr) bool {
	return a.NamespaceURI == xmltree.XSINamespace && a.Name.Local == "nil"
}

// replaceContent moves the attributes and children of source to an element, in place of its own.
func replaceContent(element, source *xmltree.Node) {
	element.Attr = source.Attr
	element.FirstChild = source.FirstChild
	element.LastChild = source.LastChild
	for c := element.FirstChild; c != nil; c = c.NextSibling {
		c.Parent = element
	}
}

func errTooDeep() error {
	return standardFault("mismatchedAssignmentFailure", "the copy would nest elements more than %d deep", maxValueDepth)
}

// depthOf counts an element and its ancestors.
func depthOf(element *xmltree.Node) (depth int) {
	for ; element != nil; element = element.Parent {
		depth++
	}
	return depth
}

func height(element *xmltree.Node) int {
	below := 0
	for c := range xmltree.Elements(element) {
		below = max(below, height(c))
	}
	return below + 1
}
