package scope

import (
	"encoding/xml"
	"slices"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

// Every value is held by an element: its own, or one named after the variable or part if it was declared by type.
// In this file part is nil exactly when the variable is not a message, except that read takes a whole message too.

func rootName(v *model.Variable, part *wsdl.Part) xml.Name {
	switch {
	case part != nil:
		return part.Root()
	case v.Element != nil:
		return v.Element.Name
	}
	return xml.Name{Local: v.Name}
}

// declaredAs returns the element or else the type by which a value was declared.
func declaredAs(v *model.Variable, part *wsdl.Part) (*xsd.Element, *xsd.Type) {
	if part != nil {
		return part.Element, part.Type
	}
	return v.Element, v.Type
}

func typeOf(v *model.Variable, part *wsdl.Part) *xsd.Type {
	element, t := declaredAs(v, part)
	if element != nil {
		return element.Type
	}
	return t
}

// partsOf lists a variable's parts, or one nil.
func partsOf(v *model.Variable) []*wsdl.Part {
	if v.Message != nil {
		return v.Message.Parts
	}
	return noParts
}

var noParts = []*wsdl.Part{nil}

func indexOf(part *wsdl.Part) int {
	if part == nil {
		return 0
	}
	return part.Index
}

func nameOf(v *model.Variable, part *wsdl.Part) string {
	if part == nil {
		return v.Name
	}
	return v.Name + "." + part.Name
}

func valueOf(f *kernel.Frame, v *model.Variable) *value {
	return kernel.Get[value](declaringFrame(f, &v.Declaration), programNode(v.ID))
}

func (val *value) part(part *wsdl.Part) *xmltree.Node {
	if val == nil || indexOf(part) >= len(val.Parts) {
		return nil
	}
	return val.Parts[indexOf(part)]
}

// read returns the element that holds a value, which the caller must neither change nor keep.
func (r *run) read(f *kernel.Frame, v *model.Variable, part *wsdl.Part) (*xmltree.Node, error) {
	if v.Message != nil && part == nil {
		return r.readMessageElement(f, v)
	}
	val := valueOf(f, v)
	if holder := val.part(part); holder != nil {
		r.noteInUse(val)
		return holder, nil
	}
	if r.process.Habits.UnsetComplexVariablesAreEmpty && v.Type != nil && !v.Type.IsSimple() {
		return r.emptyValue(v, nil), nil
	}
	return nil, uninitialized(nameOf(v, part))
}

func uninitialized(name string) error {
	return standardFault("uninitializedVariable", "$%s is read before anything was assigned to it", name)
}

func (val *value) empty() bool {
	return val == nil || !slices.ContainsFunc(val.Parts, func(n *xmltree.Node) bool { return n != nil })
}

// share returns a whole variable, without its headers, as a body that will not change.
func (r *run) share(f *kernel.Frame, v *model.Variable) (message.Body, error) {
	body := make(message.Body, len(partsOf(v)))
	for i, part := range partsOf(v) {
		var err error
		body[i], err = r.readToSend(f, v, part)
		if err != nil {
			return nil, err
		}
		r.account.Share(body[i])
	}
	if val := valueOf(f, v); val != nil {
		val.owned = 0
	}
	return body, nil
}

// readToSend is read for a value that leaves its variable.
func (r *run) readToSend(f *kernel.Frame, v *model.Variable, part *wsdl.Part) (*xmltree.Node, error) {
	if r.process.Habits.UnsetPartsAreSentEmpty && valueOf(f, v).part(part) == nil {
		return r.emptyValue(v, part), nil
	}
	return r.read(f, v, part)
}

func (r *run) emptyValue(v *model.Variable, part *wsdl.Part) *xmltree.Node {
	r.account.Allocate(xmltree.NodeSize)
	return xmltree.NewElement(rootName(v, part))
}

// edit returns a variable's value, with a place for each part, and notes that it must be stored.
func (r *run) edit(f *kernel.Frame, v *model.Variable) *value {
	val := valueOf(f, v)
	if val == nil {
		val = &value{}
	}
	if val.Parts == nil {
		val.Parts = make(message.Body, len(partsOf(v)))
	}
	r.in.Set(declaringFrame(f, &v.Declaration), programNode(v.ID), val)
	r.noteInUse(val)
	return val
}

// setUnsetParts gives an empty value to each part that has none.
func (r *run) setUnsetParts(val *value, t *wsdl.Message) {
	for i, part := range t.Parts {
		if val.Parts[i] == nil {
			r.account.Allocate(xmltree.NodeSize)
			r.setPart(val, i, xmltree.NewElement(part.Root()))
		}
	}
}

// target is an XML node that may be changed.
type target struct {
	xpath.Node
	// If the node holds a whole value, these say how that was declared.
	element *xsd.Element
	typ     *xsd.Type
	simple  bool
	// keepsAttributes is Habits.TargetsKeepAttributes.
	keepsAttributes bool
}

// wholeTarget is the target that stands for all of a variable or part.
func wholeTarget(holder *xmltree.Node, v *model.Variable, part *wsdl.Part) target {
	element, t := declaredAs(v, part)
	return target{Node: xpath.Node{Tree: holder}, element: element, typ: typeOf(v, part), simple: element == nil && t.IsSimple()}
}

// writable returns the element that holds a value. If there is none it creates one, which is empty or a skeleton.
func (r *run) writable(f *kernel.Frame, v *model.Variable, part *wsdl.Part) target {
	wasUnset := valueOf(f, v).part(part) == nil
	whole := r.extendable(f, v, part)
	if wasUnset && r.process.Habits.FirstWriteBuildsSkeleton {
		replaceContent(whole.Tree, r.account.Copy(whole.typ.Skeleton().Root))
	}
	return whole
}

// extendable is writable for a value that is the target as a whole, and so gets no skeleton.
func (r *run) extendable(f *kernel.Frame, v *model.Variable, part *wsdl.Part) target {
	val := valueOf(f, v)
	isAsStored := val.part(part) != nil && val.changes != nil && val.changes.IsEmpty()
	whole := r.makeWritable(f, v, part, r.account.Copy)
	if isAsStored && val.changes == nil { // A patch fits a copy as well as the original.
		val.TrackChanges(true)
	}
	return whole
}

// replaceable is writable for a value whose children are all about to be replaced, and so need not be copied.
func (r *run) replaceable(f *kernel.Frame, v *model.Variable, part *wsdl.Part) target {
	return r.makeWritable(f, v, part, r.account.CopyEmpty)
}

// makeWritable gives a variable an element for a part that nothing else refers to, with copyOf if it shares one.
func (r *run) makeWritable(f *kernel.Frame, v *model.Variable, part *wsdl.Part, copyOf func(*xmltree.Node) *xmltree.Node) target {
	val := r.edit(f, v)
	i := indexOf(part)
	if val.Parts[i] == nil {
		r.setPart(val, i, xmltree.NewElement(rootName(v, part)))
	} else if val.owned&(1<<i) == 0 {
		r.setPart(val, i, copyOf(val.Parts[i]))
	}
	val.owned |= 1 << i
	return wholeTarget(val.Parts[i], v, part)
}
