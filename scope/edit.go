package scope

import (
	"encoding/xml"
	"slices"

	"github.com/antchfx/xmlquery"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// This file carries out model.Edit. Like a copy, an edit changes a value in place and notes each node in the undo log.

func (r *run) applyEdit(f *kernel.Frame, c *model.Copy) error {
	sources, err := r.sources(f, &c.From)
	if err != nil {
		return r.sourceError(c, err)
	}
	if len(sources) == 0 && c.IgnoreMissingFromData {
		return nil
	}
	added := r.copyContent(sources) // This comes first, since the sources may lie among the targets.
	whole, targets, err := r.editTargets(f, c)
	if err != nil || len(targets) == 0 {
		return err
	}
	switch kind := c.Edit.Kind; {
	case kind == model.Append:
		return r.appendContent(targets, added)
	case kind == model.Rename:
		return r.renameAll(whole, targets, c.Edit)
	case targets[0] == whole.Node:
		return standardFault("selectionFailure", "the target of %q must lie within a variable or part, and not be all of it", kind)
	case kind == model.Remove:
		r.removeAll(targets)
		return nil
	case kind == model.ReplaceList:
		return r.replaceList(targets, added)
	case kind == model.InsertBefore:
		return r.insertContent(parentOf(targets[0]), added, targets[0].Tree, targets[0])
	}
	last := targets[len(targets)-1]
	return r.insertContent(parentOf(last), added, last.Tree.NextSibling, last)
}

// content is copies of the sources of an edit.
type content struct {
	children   []*xmltree.Node
	attributes []xmlquery.Attr
}

func (r *run) copyContent(sources xpath.NodeSet) (copied content) {
	var originals []*xmltree.Node
	for _, source := range sources {
		r.account.Work(copyWork)
		switch source.Kind() {
		case xpath.AttributeNode:
			copied.attributes = append(copied.attributes, source.Tree.Attr[source.Attr-1])
		case xpath.RootNode:
			originals = slices.AppendSeq(originals, xmltree.Elements(source.Tree))
		case xpath.ElementNode:
			originals = append(originals, source.Tree)
		default:
			if text := xpath.TextOf(source, r.account); text != "" {
				originals = append(originals, textNode(text))
			}
		}
	}
	copied.children = r.account.CopyAll(originals)
	return copied
}

// editTargets returns no targets only if the edit may do without them.
func (r *run) editTargets(f *kernel.Frame, c *model.Copy) (whole target, targets xpath.NodeSet, err error) {
	path, err := r.pathTo(f, &c.To, r.extendable)
	whole = path.whole
	if err != nil || path.env == nil {
		return whole, xpath.NodeSet{whole.Node}, err
	}
	targets, err = path.env.selectTargets(path.at)
	if err != nil || (len(targets) == 0 && c.Edit.TargetIsOptional) {
		return whole, nil, err
	}
	if len(targets) == 0 { // It is created, or its absence explained, as for a copy.
		created, err := r.targetWithin(whole, path.env, path.at, c)
		return whole, xpath.NodeSet{created.Node}, err
	}
	for _, n := range targets {
		r.account.Climb(n.Tree)
		if _, err := narrow(whole, n, nil); err != nil {
			return whole, nil, err
		}
	}
	return whole, targets, nil
}

// parentOf returns the element that has a child or an attribute.
func parentOf(n xpath.Node) *xmltree.Node {
	if n.Attr > 0 {
		return n.Tree
	}
	return n.Tree.Parent
}

func (r *run) appendContent(targets xpath.NodeSet, added content) error {
	if len(targets) > 1 {
		return standardFault("selectionFailure", "the target is %d nodes, but one element is needed to append to; add a predicate such as [1]", len(targets))
	}
	if !isElement(targets[0]) {
		return standardFault("selectionFailure", "the target is no element, so nothing can be appended to it")
	}
	return r.insertContent(targets[0].Tree, added, nil, targets[0])
}

// insertContent gives an element attributes, and children before next. The target is the node that has told the place.
func (r *run) insertContent(parent *xmltree.Node, added content, next *xmltree.Node, target xpath.Node) error {
	if target.Attr > 0 && len(added.children) > 0 {
		return standardFault("mismatchedAssignmentFailure", "the target is an attribute, so the source must be attributes too")
	}
	for _, a := range added.attributes {
		r.setAttribute(parent, xml.Name{Space: a.NamespaceURI, Local: a.Name.Local}, a.Value)
	}
	depth := depthOf(parent)
	for _, child := range added.children {
		if depth+height(child) > maxValueDepth {
			return errTooDeep()
		}
		r.insertChild(parent, child, next)
	}
	r.joinTexts(added.children)
	return nil
}

func (r *run) setAttribute(element *xmltree.Node, name xml.Name, value string) {
	r.account.Allocate(xmltree.NodeSize*(1+len(element.Attr)) + len(value))
	r.saveAttributesForUndo(element)
	element.Attr = slices.Clone(element.Attr)
	xmltree.SetAttr(element, name.Space, name.Local, value)
}

func (r *run) replaceList(targets xpath.NodeSet, added content) error {
	first := targets[0]
	parent := parentOf(first)
	if slices.ContainsFunc(targets, func(n xpath.Node) bool { return parentOf(n) != parent }) {
		return standardFault("selectionFailure", "the targets are no list, as they lie in different elements; add a predicate such as [1]")
	}
	next := targets[len(targets)-1].Tree.NextSibling
	neighbours := r.detachAll(targets)
	if err := r.insertContent(parent, added, next, first); err != nil {
		return err
	}
	r.joinTexts(neighbours)
	return nil
}

func (r *run) removeAll(targets xpath.NodeSet) { r.joinTexts(r.detachAll(targets)) }

// detachAll takes nodes out of their value. It returns the nodes that stood before them.
func (r *run) detachAll(targets xpath.NodeSet) (neighbours []*xmltree.Node) {
	for _, n := range slices.Backward(targets) { // An attribute is known by its index, so the later ones go first.
		if n.Attr > 0 {
			r.account.Allocate(xmltree.NodeSize * len(n.Tree.Attr))
			r.saveAttributesForUndo(n.Tree)
			n.Tree.Attr = slices.Delete(slices.Clone(n.Tree.Attr), n.Attr-1, n.Attr)
		}
	}
	for _, n := range targets {
		if n.Attr > 0 {
			continue
		}
		r.account.Work(copyWork)
		r.account.Allocate(xmltree.NodeSize) // The undo log grows.
		if n.Tree.PrevSibling != nil {
			neighbours = append(neighbours, n.Tree.PrevSibling)
		}
		r.unlink(n.Tree)
	}
	return neighbours
}

// joinTexts makes one node of each run of texts that has one of some nodes, as it would be once the value is stored and read.
func (r *run) joinTexts(nodes []*xmltree.Node) {
	isText := func(n *xmltree.Node) bool { return n != nil && xmltree.IsText(n) }
	for _, first := range nodes {
		if !isText(first) {
			continue
		}
		for isText(first.PrevSibling) {
			first = first.PrevSibling
		}
		texts := []string{first.Data}
		for isText(first.NextSibling) {
			texts = append(texts, first.NextSibling.Data)
			r.unlink(first.NextSibling)
		}
		if len(texts) > 1 {
			r.saveForUndo(first)
			first.Data = r.account.Join(texts, "")
			r.account.Allocate(len(first.Data))
		}
	}
}

func (r *run) renameAll(whole target, targets xpath.NodeSet, edit *model.Edit) error {
	renames := edit.Name != xml.Name{}
	if renames && targets[0] == whole.Node && (whole.element == nil || !r.canStandFor(edit.Name, whole.element)) {
		return standardFault("mismatchedAssignmentFailure", "%s cannot stand for <%s>, which is the whole variable or part", xmltree.Clark(edit.Name), xmltree.Tag(whole.Tree))
	}
	for _, n := range targets {
		if !isElement(n) {
			return standardFault("selectionFailure", "only an element can be renamed")
		}
		r.account.Work(copyWork)
		if renames {
			r.rename(n.Tree, edit.Name)
		}
		if edit.Type != (xml.Name{}) {
			r.setType(n.Tree, edit.Type)
		}
	}
	return nil
}

func (r *run) rename(element *xmltree.Node, name xml.Name) {
	r.saveForUndo(element)
	if name.Space == "" {
		element.Prefix = ""
	} else if name.Space != element.NamespaceURI {
		element.Prefix = r.bindPrefix(element, "ns", name.Space)
	}
	r.setName(element, name)
}

func (r *run) setType(element *xmltree.Node, name xml.Name) {
	text := name.Local
	if name.Space != "" {
		text = r.bindPrefix(element, "type", name.Space) + ":" + text
	}
	r.setAttribute(element, xml.Name{Space: xmltree.XSINamespace, Local: "type"}, text)
}
