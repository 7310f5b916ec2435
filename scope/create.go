package scope

import (
	"encoding/xml"
	"slices"

	"github.com/bpelrun/bpelrun/internal/option"
	"github.com/bpelrun/bpelrun/internal/xml/cost"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

func createAdvice() string {
	return `; to create the target, add insertMissingToData="yes" to the copy or use ` + option.CreateMissingTargets.String() +
		", or else first assign a literal that contains it"
}

const (
	uncreatableAdvice = "; it cannot be created, as that is only done below one element, for children and attributes by name," +
		" and for the next repetition by number"
)

// create adds what a value lacks for a path to select a target.
func (r *run) create(whole target, gap xpath.Gap) (target, error) {
	at, err := narrow(whole, xpath.Node{Tree: gap.Parent}, nil)
	if err != nil {
		return at, err
	}
	if depthOf(gap.Parent)+len(gap.Steps) > maxValueDepth {
		return at, errTooDeep()
	}
	for _, missing := range gap.Steps {
		r.account.Allocate(xmltree.NodeSize)
		switch parent := at.Tree; {
		case missing.Kind == xpath.ElementNode:
			r.account.Allocate(xmltree.NodeSize * missing.Skipped)
			name := r.nameFor(whole, parent, missing)
			child := r.addChild(whole, parent, name)
			for range missing.Skipped {
				child = r.addRepetition(child, xpath.NameOf(xpath.Node{Tree: child}))
			}
			at = target{Node: xpath.Node{Tree: child}}
		case missing.Kind == xpath.AttributeNode:
			r.saveAttributesForUndo(parent)
			parent.Attr = slices.Clone(parent.Attr)
			xmltree.SetAttr(parent, missing.Name.Space, missing.Name.Local, "")
			at = target{Node: xpath.Node{Tree: parent, Attr: len(parent.Attr)}}
		case xmltree.FirstElement(parent) != nil:
			return at, standardFault("selectionFailure", "<%s> has child elements, and no text to replace", xmltree.Tag(parent))
		default: // The target is the text of an empty element.
			at.simple = true
		}
	}
	return at, nil
}

// nameFor returns the name of a new element. If its step leaves the namespace open, the schema gives that.
func (r *run) nameFor(whole target, parent *xmltree.Node, missing xpath.Missing) xpath.QName {
	if !missing.AnyNamespace {
		return missing.QName
	}
	if t := r.process.Schemas.TypeAt(whole.typ, parent); t != nil {
		if i := t.Outline().Labelled(missing.Name.Local); i >= 0 {
			return xpath.QName{Name: t.Outline().Children[i].Name}
		}
	}
	return missing.QName
}

// addChild makes an empty element where the schema has it.
func (r *run) addChild(whole target, parent *xmltree.Node, qname xpath.QName) *xmltree.Node {
	name := qname.Name
	child := xmltree.NewElement(name)
	child.Prefix = qname.Prefix
	if name.Space == parent.NamespaceURI {
		child.Prefix = parent.Prefix
	}
	r.insertChild(parent, child, r.successor(whole, parent, name))
	return child
}

// addRepetition makes an empty element right after another.
func (r *run) addRepetition(element *xmltree.Node, name xpath.QName) *xmltree.Node {
	made := xmltree.NewElement(name.Name)
	made.Prefix = name.Prefix
	r.insertChild(element.Parent, made, element.NextSibling)
	return made
}

// insertChild puts a new child before another, or last if that is nil.
func (r *run) insertChild(parent, child, next *xmltree.Node) {
	val := r.saveNode(parent)
	clearNil(parent)
	previous := parent.LastChild
	if next != nil {
		r.saveNode(next)
		previous = next.PrevSibling
	}
	if previous != nil {
		r.saveNode(previous)
	}
	xmltree.Insert(parent, child, next)
	val.index.NoteInserted(child)
	val.changes.NoteInserted(child)
}

// successor returns the element before which a new child goes, or nil for the end.
func (r *run) successor(whole target, parent *xmltree.Node, name xml.Name) *xmltree.Node {
	t := r.process.Schemas.TypeAt(whole.typ, parent)
	if t == nil {
		return nil
	}
	siblings := decidingChildren(parent, name, t.Outline())
	r.account.Hold(cost.MapEntrySize * len(siblings))
	names := make([]xml.Name, len(siblings))
	for i, sibling := range siblings {
		names[i] = xmltree.Name(sibling)
	}
	place := t.Place(names, name, r.account)
	if place == len(siblings) {
		return nil
	}
	return siblings[place]
}

// decidingChildren returns the child elements on which the place of a new one depends. It comes after all others of its name,
// so in most types the children before the last of those do not matter.
func decidingChildren(parent *xmltree.Node, name xml.Name, outline *xsd.Outline) (children []*xmltree.Node) {
	for child := parent.LastChild; child != nil; child = child.PrevSibling {
		if !isElement(xpath.Node{Tree: child}) {
			continue
		}
		children = append(children, child)
		if xmltree.Name(child) == name && (outline.Flat || len(children) == 1) {
			break
		}
	}
	slices.Reverse(children)
	return children
}
