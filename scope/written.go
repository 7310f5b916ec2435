package scope

import (
	"encoding/xml"
	"slices"
	"strconv"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

// This file has the habits by which the type of a copy's target changes the text that is written there.

// asWritten returns the source of the current copy as it goes into a target.
func (r *run) asWritten(c *model.Copy, to target, source xpath.Node) xpath.Node {
	habits := &r.process.Habits
	number, isNumber := r.sourceValue.(xpath.Number)
	switch v := variableOf(c.To); {
	case v.Type != nil && v.Type.IsSimple(): // It holds a plain value, and is no element to the process.
		if habits.VariablesTakeTrimmedText && readsElement(&c.From, source) {
			return r.asText(xmltree.TrimSpace(xpath.TextOf(source, r.account)))
		}
	case isNumber && habits.WritesNumbersByType && isElement(to.Node):
		return r.asText(numberText(number, r.typeOfTarget(c, to)))
	case c.Prefixes != nil && !c.KeepSrcElementName && r.takesName(c, to, source):
		return r.declarePrefix(c, to.Tree, source)
	}
	return source
}

// readsElement tells whether a source is a part or an element, and not nil.
func readsElement(from *model.From, source xpath.Node) bool {
	if isElement(source) {
		return !isNil(source.Tree)
	}
	if e := from.Expr; e != nil {
		return e.XPath != nil && e.XPath.IsVariable() && e.Refs[0].Part != nil
	}
	return from.Part != nil && from.Query == nil
}

// typeOfTarget returns the declared type of the element or attribute that a copy writes to, or nil.
func (r *run) typeOfTarget(c *model.Copy, to target) *xsd.Type {
	r.account.Climb(to.Tree)
	return r.typeWithin(typeOf(variableOf(c.To), partWritten(c.To)), to.Node)
}

func partWritten(to model.To) *wsdl.Part {
	if to.Expr == nil {
		return partOf(to.Location)
	}
	slot, _ := to.Expr.XPath.LeadingVariable()
	return to.Expr.Refs[slot].Part
}

// numberText writes a number for an element of a type, which may be nil.
func numberText(number xpath.Number, t *xsd.Type) string {
	const beyondLong = 1 << 63
	if !(number > -beyondLong && number < beyondLong) || number != xpath.Number(int64(number)) {
		return number.String()
	}
	digits := strconv.FormatInt(int64(number), 10)
	if t == xsd.Builtin("decimal") || t == xsd.Builtin("double") || t == xsd.Builtin("float") {
		return digits + ".0"
	}
	return digits
}

// takesName tells whether a copy writes text that its target reads as a qualified name. An element that is copied onto an
// element brings its own declarations.
func (r *run) takesName(c *model.Copy, to target, source xpath.Node) bool {
	switch {
	case to.Attr > 0 && to.Name() == xml.Name{Space: xmltree.XSINamespace, Local: "type"}:
		return true
	case to.Attr > 0, isElement(to.Node) && !isElement(source):
		t := r.typeOfTarget(c, to)
		return t != nil && t.BuiltinBase() == "QName"
	}
	return false
}

// declarePrefix binds the prefix of a copied name on the element that gets it. It returns the name, with another prefix if
// the element already has that one for something else.
func (r *run) declarePrefix(c *model.Copy, element *xmltree.Node, source xpath.Node) xpath.Node {
	prefix, local, isPrefixed := strings.Cut(xmltree.TrimSpace(xpath.TextOf(source, r.account)), ":")
	namespace, isDeclared := r.lookUpPrefix(source.Tree, prefix)
	if !isDeclared {
		namespace, isDeclared = r.lookUpPrefix(c.Prefixes, prefix)
	}
	if !isPrefixed || prefix == "" || !isDeclared {
		return source
	}
	return r.asText(r.bindPrefix(element, prefix, namespace) + ":" + local)
}

// bindPrefix returns a prefix that stands for a namespace at an element. It is the one given, unless that is taken.
func (r *run) bindPrefix(element *xmltree.Node, prefix, namespace string) string {
	bound, isBound := r.lookUpPrefix(element, prefix)
	for isBound && bound != namespace {
		prefix += "_"
		bound, isBound = r.lookUpPrefix(element, prefix)
	}
	if !isBound {
		r.account.Allocate(xmltree.NodeSize)
		r.saveForUndo(element)
		element.Attr = slices.Clone(element.Attr)
		xmltree.Declare(element, prefix, namespace)
	}
	return prefix
}

// lookUpPrefix is xmltree.LookupPrefix at its price.
func (r *run) lookUpPrefix(n *xmltree.Node, prefix string) (namespace string, isDeclared bool) {
	r.account.Climb(n)
	return xmltree.LookupPrefix(n, prefix)
}
