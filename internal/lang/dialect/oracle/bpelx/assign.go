package bpelx

import (
	"cmp"
	"encoding/xml"
	"slices"

	"github.com/antchfx/xmlquery"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

var editKinds = map[string]model.EditKind{
	"append": model.Append, "insertBefore": model.InsertBefore, "insertAfter": model.InsertAfter,
	"copyList": model.ReplaceList, "remove": model.Remove, "rename": model.Rename,
}

func isEdit(e *xmltree.Node) bool { return e.NamespaceURI == Namespace && editKinds[e.Data] != "" }

// rewriteAssign turns each of Oracle's operations into a copy, in its place among the others.
func (r *rewriter) rewriteAssign(assign *xmltree.Node) {
	if !syntax.Is(assign, "assign") {
		return
	}
	setAttr(assign, "validate", yesOrNo(takeAttr(assign, "validate")))
	for _, e := range slices.Collect(xmltree.Elements(assign)) {
		if isEdit(e) {
			r.rewriteEdit(e)
		} else if syntax.Is(e, "extensionAssignOperation") {
			r.unwrapEdits(e)
		}
	}
	for _, e := range syntax.Children(assign, "copy") {
		for _, name := range []string{"insertMissingToData", "ignoreMissingFromData", "keepSrcElementName"} {
			setAttr(e, name, yesOrNo(takeAttr(e, name)))
		}
	}
}

func yesOrNo(value string) string {
	return cmp.Or(map[string]string{"true": "yes", "false": "no"}[value], value)
}

// unwrapEdits leaves in an extensionAssignOperation only what does not run.
func (r *rewriter) unwrapEdits(wrapper *xmltree.Node) {
	for i, e := range syntax.ChildrenWhere(wrapper, isEdit) {
		keepPrefixes(e, e)
		move(e, wrapper.Parent, wrapper)
		// JDeveloper writes one operation in each wrapper. Where there are more, projects that ran remove what is not there.
		if edit := r.rewriteEdit(e); i > 0 && edit.Kind == model.Remove {
			edit.TargetIsOptional = true
		}
	}
	if xmltree.FirstElement(wrapper) == nil {
		xmlquery.RemoveFromTree(wrapper)
	}
}

func (r *rewriter) rewriteEdit(e *xmltree.Node) *model.Edit {
	edit := &model.Edit{Kind: editKinds[e.Data]}
	if edit.Kind == model.Rename {
		edit.Name = r.takeName(e, "elementTo")
		edit.Type = r.takeName(e, "typeCastTo")
	}
	written := xmltree.Tag(e)
	dialect.Become(e, "copy")
	for _, side := range slices.Collect(xmltree.Elements(e)) {
		switch {
		case is(side, "from"):
			r.rewriteSide(side, "from")
		case is(side, "to"), is(side, "target"):
			r.rewriteSide(side, "to")
		}
	}
	if edit.Kind == model.Remove || edit.Kind == model.Rename {
		ignoresMissing := cmp.Or(takeAttr(e, "ignoreMissingFromData"), syntax.TakeAttr(e, "ignoreMissingFromData"))
		edit.TargetIsOptional = yesOrNo(ignoresMissing) == "yes"
		unread := syntax.InsertNew("from", e, e.FirstChild)
		r.File.PlaceAt(unread, e)
		r.Add(unread, "literal")
	}
	if syntax.Child(e, "from") == nil || syntax.Child(e, "to") == nil {
		r.Refuse(e, code, "<%s> is incomplete; remove and rename need a <bpelx:target>, and the others a <bpelx:from> and a <bpelx:to>", written)
		r.excuseFromGrammar(e)
	}
	r.Annotate(e).Edit = edit
	return edit
}

// takeName removes an attribute that holds a qualified name.
func (r *rewriter) takeName(e *xmltree.Node, attribute string) xml.Name {
	text := syntax.TakeAttr(e, attribute)
	if text == "" {
		return xml.Name{}
	}
	name, err := xmltree.ResolveQName(e, text)
	if err != nil {
		r.Refuse(e, code, "attribute %s: %v", attribute, err)
	}
	return name
}

// rewriteSide makes a from or to of 2.0 from an element that is written like one in either language.
func (r *rewriter) rewriteSide(side *xmltree.Node, local string) {
	dialect.Become(side, local)
	for inner := range xmltree.Elements(side) {
		if is(inner, "literal") || is(inner, "query") {
			dialect.Become(inner, inner.Data)
		}
	}
	if query := syntax.TakeAttr(side, "query"); query != "" {
		r.addText(side, "query", query)
	}
	switch text := syntax.TakeAttr(side, "expression"); {
	case text != "":
		xmltree.AppendText(side, text)
	case local == "from" && r.holdsBareLiteral(side):
		literal := r.Add(side, "literal")
		for side.FirstChild != literal {
			move(side.FirstChild, literal, nil)
		}
	}
}

// holdsBareLiteral tells whether the content of a from is its value, as in 1.1.
func (r *rewriter) holdsBareLiteral(from *xmltree.Node) bool {
	if syntax.Attr(from, "variable") != "" || syntax.Attr(from, "partnerLink") != "" {
		return false
	}
	if first := xmltree.FirstElement(from); first != nil {
		return first.NamespaceURI != model.Namespace && first.NamespaceURI != Namespace
	}
	return r.is11
}
