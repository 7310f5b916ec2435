package ibmjava

import (
	"cmp"
	"encoding/xml"
	"maps"
	"slices"

	"github.com/antchfx/xmlquery"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/javacode"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/script"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

// session is one run of some Java.
//
// A DataObject is a view of an element. Those of a variable begin in the tree that the instance has, which others may share.
// The first change asks the workspace for a tree of the variable's own. That is a copy only if the tree was shared, and the
// views then move over to the copy.
type session struct {
	model.Step
	workspace model.Workspace
	code      *model.Code
	// objectMaps has the business object maps that the code calls.
	objectMaps map[xml.Name]*objectMap
	// objects has the one view of each element that Java has seen.
	objects map[*xmltree.Node]*dataObject
	// variables is keyed by the top of each variable's tree.
	variables map[*xmltree.Node]*loadedVariable
	// raised is the fault that raiseFault has ended the Java with, and raisedWith has its data. Either may be nil.
	raised     *message.Fault
	raisedWith *model.Variable
	// made counts the DataObjects, to tell them apart.
	made int
}

type loadedVariable struct {
	*model.Variable
	isEditable bool
}

func newSession(w model.Workspace, code *model.Code, objectMaps map[xml.Name]*objectMap) *session {
	return &session{
		Step: w.Step(), workspace: w, code: code, objectMaps: objectMaps,
		objects: map[*xmltree.Node]*dataObject{}, variables: map[*xmltree.Node]*loadedVariable{},
	}
}

func (s *session) run(java *script.Java) (xpath.Value, error) {
	env := javacode.Env(s.workspace, s, functions)
	env.Lookup = s.load
	result, err := java.Run(env)
	if err == nil {
		err = script.Attempt(func() { s.store(result.Assigned) })
	}
	switch {
	case err != nil:
		return nil, err
	case s.raisedWith != nil:
		return nil, s.workspace.WithData(s.raised, s.raisedWith)
	case s.raised != nil:
		return nil, s.raised
	case !s.code.IsExpression():
		return xpath.String(""), nil
	}
	return javacode.Result(result.Value, s.code.Result)
}

// partOf returns nil, or for a message its one part, which Java sees in its place.
func partOf(v *model.Variable) *wsdl.Part {
	if v.Message == nil || len(v.Message.Parts) == 0 {
		return nil
	}
	return v.Message.Parts[0]
}

func typeOf(v *model.Variable) *xsd.Type {
	element, t := v.Element, v.Type
	if part := partOf(v); part != nil {
		element, t = part.Element, part.Type
	}
	if element != nil {
		return element.Type
	}
	return cmp.Or(t, anyType)
}

func (s *session) load(name string) (script.Value, bool) {
	v := s.code.Visible[name]
	top := s.workspace.Read(v, partOf(v))
	if top == nil {
		return script.Value{}, true
	}
	loaded := &loadedVariable{Variable: v}
	if s.variables[top] != nil { // Two variables share the tree, but to Java they are two objects.
		top = s.editableTree(loaded, top)
	}
	s.variables[top] = loaded
	return s.valueOf(top, typeOf(v)), true
}

// editableTree returns the tree in which a variable is changed. Changes that are not to last go to a copy.
func (s *session) editableTree(v *loadedVariable, top *xmltree.Node) *xmltree.Node {
	v.isEditable = true
	if s.code.KeepsWritesTo(v.Variable) {
		return s.workspace.Edit(v.Variable, partOf(v.Variable))
	}
	return s.Account.Copy(top)
}

func (s *session) topOf(n *xmltree.Node) (top *xmltree.Node, depth int) {
	for top, depth = n, 1; top.Parent != nil; top = top.Parent {
		depth++
	}
	s.Account.Work(depth)
	return top, depth
}

// prepareChange must precede each change to an object. It may give every object of that tree another node.
func (s *session) prepareChange(o *dataObject) {
	top, _ := s.topOf(o.node)
	v := s.variables[top]
	if v == nil || v.isEditable {
		return
	}
	if editable := s.editableTree(v, top); editable != top {
		delete(s.variables, top)
		s.variables[editable] = v
		s.moveViews(top, editable)
	}
}

// moveViews makes the objects in a tree views of its copy.
func (s *session) moveViews(from, to *xmltree.Node) {
	if o := s.objects[from]; o != nil {
		delete(s.objects, from)
		s.objects[to] = o
		o.node, o.children = to, nil
	}
	copied := to.FirstChild
	for original := range xmltree.Elements(from) {
		for copied.Type != xmlquery.ElementNode {
			copied = copied.NextSibling
		}
		s.moveViews(original, copied)
		copied = copied.NextSibling
	}
}

// store writes back the variables that the Java has assigned. It reads all values first, since one may be part of another.
func (s *session) store(assigned map[string]script.Value) {
	holders := map[*model.Variable]*xmltree.Node{}
	variables := javacode.Variables(s.code, slices.Collect(maps.Keys(assigned)))
	for _, v := range variables {
		value := assigned[v.Name]
		o, isObject := value.Object().(*dataObject)
		switch {
		case !s.code.KeepsWritesTo(v):
		case value.IsNull():
			holders[v] = nil
		case !isObject:
			holders[v] = s.newSimpleElement(xml.Name{Local: v.Name}, typeOf(v), value)
		case s.variables[o.node] == nil && o.node.Parent == nil: // It is new, so the first variable can have it as it is.
			s.variables[o.node] = &loadedVariable{Variable: v}
			holders[v] = s.typed(o.node, o.schemaType, typeOf(v))
		case s.variables[o.node] == nil || s.variables[o.node].Variable != v:
			holders[v] = s.typed(s.Account.Copy(o.node), o.schemaType, typeOf(v))
		}
	}
	for _, v := range variables {
		if holder, isWritten := holders[v]; isWritten {
			s.workspace.Replace(v, partOf(v), holder)
		}
	}
}
