package ibmjava

import (
	"cmp"
	"encoding/xml"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/dialect/javacode"
	"github.com/bpelrun/bpelrun/internal/lang/script"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// A business object map is a .map file with a list of transforms, each of which sets one property. Java runs it through the
// MapService.

const (
	mapServiceClass = "com.ibm.wbiserver.map.MapService"
	// contextClass is that of the last argument of a transform, which only relationships need.
	contextClass = "com.ibm.wbiserver.relationshipservice.common.ExecutionContext"
)

// MapFinder returns the root element of a business object map, or nil.
type MapFinder func(name xml.Name) *xmltree.Node

// objectMap is a map whose transforms all run here.
type objectMap struct {
	// constants has the values of its temporary variables.
	constants  map[string]string
	transforms []transform
}

// transform is a move, a set or a join.
type transform struct {
	kind   string
	inputs []mapProperty
	output mapProperty
	// value is the constant of a set.
	value string
}

// mapProperty is a path in one of a map's variables. It has none for a temporary variable.
type mapProperty struct{ variable, path string }

// mapCall matches a call of a transform, and the name of its map if that is written out.
var mapCall = regexp.MustCompile(`\.\s*transform\s*\((?:\s*"([^"]*)"\s*,\s*"([^"]*)"\s*,)?`)

// mapsOf returns the maps that some Java calls. It returns none unless all of them can run.
func mapsOf(java string, find MapFinder) map[xml.Name]*objectMap {
	called := map[xml.Name]*objectMap{}
	for _, call := range mapCall.FindAllStringSubmatch(java, -1) {
		name := xml.Name{Space: call[1], Local: call[2]}
		root := find(name)
		if root == nil {
			return nil
		}
		called[name] = readMap(root)
		if called[name] == nil {
			return nil
		}
	}
	return called
}

// readMap returns nil if the map has anything that does not run here.
func readMap(root *xmltree.Node) *objectMap {
	m := &objectMap{constants: map[string]string{}}
	for _, e := range syntax.SelectAll(root, "*/*[local-name() = 'simpleTypeTempVar'][@value]") {
		m.constants[syntax.Attr(e, "name")], _ = xmltree.Attr(e, "", "value")
	}
	steps := syntax.Named(root, "propertyMap")
	slices.SortStableFunc(steps, func(a, b *xmltree.Node) int { return cmp.Compare(executionOrder(a), executionOrder(b)) })
	for _, step := range steps {
		for e := range xmltree.Elements(step) {
			t, canRun := m.readTransform(root, e)
			if !canRun {
				return nil
			}
			m.transforms = append(m.transforms, t)
		}
	}
	return m
}

func executionOrder(step *xmltree.Node) int {
	order, _ := strconv.Atoi(syntax.Attr(step, "executionOrder"))
	return order
}

func (m *objectMap) readTransform(root, e *xmltree.Node) (t transform, canRun bool) {
	t.kind = e.Data
	t.value, _ = xmltree.Attr(e, "", "value")
	// Anything more, such as the delimiters of a join, has no known meaning.
	if syntax.SelectAll(e, "self::*[@*[name() != 'value']] | *[*] | *[@*[name() != 'businessObjectVariableRef' and name() != 'property']]") != nil {
		return t, false
	}
	objects := slices.Concat(syntax.Named(root, "inputBusinessObjectVariable"), syntax.Named(root, "outputBusinessObjectVariable"))
	for end := range xmltree.Elements(e) {
		p := mapProperty{variable: syntax.Attr(end, "businessObjectVariableRef"), path: syntax.Attr(end, "property")}
		_, isConstant := m.constants[p.variable]
		isProperty := p.path != "" && slices.ContainsFunc(objects, func(o *xmltree.Node) bool { return syntax.Attr(o, "name") == p.variable })
		switch {
		case end.Data == "input" && (isProperty || isConstant):
			t.inputs = append(t.inputs, p)
		case end.Data == "output" && isProperty && t.output.path == "":
			t.output = p
		default:
			return t, false
		}
	}
	return t, t.output.path != "" && (t.kind == "join" || t.kind == "set" || (t.kind == "move" && len(t.inputs) == 1))
}

// transform runs a map. Its arguments are the map's namespace and name, and its input and output objects by name.
func (s *session) transform(args []script.Value) script.Value {
	m := s.objectMaps[nameOf(args[0], args[1])]
	if m == nil {
		javacode.Throw("IllegalArgumentException", "there is no map %.60q here", args[1])
	}
	objects := map[string]script.Value{}
	maps.Copy(objects, args[2].Entries())
	maps.Copy(objects, args[3].Entries())
	for _, t := range m.transforms {
		s.Account.Work(1 + len(t.inputs))
		var inputs []script.Value
		for _, input := range t.inputs {
			inputs = append(inputs, m.read(input, objects))
		}
		if value := s.resultOf(t, inputs); !value.IsNull() {
			javacode.ObjectOf[*dataObject](objects[t.output.variable], "DataObject").locate(script.String(t.output.path), true).set(value)
		}
	}
	return script.Value{}
}

// read returns null for a property without a value, and for any property of an object that is missing.
func (m *objectMap) read(p mapProperty, objects map[string]script.Value) script.Value {
	if constant, isConstant := m.constants[p.variable]; isConstant {
		return script.String(constant)
	}
	if objects[p.variable].IsNull() {
		return script.Value{}
	}
	return javacode.ObjectOf[*dataObject](objects[p.variable], "DataObject").locate(script.String(p.path), false).get()
}

func (s *session) resultOf(t transform, inputs []script.Value) script.Value {
	switch t.kind {
	case "set":
		return script.String(t.value)
	case "move":
		return s.copyOfValue(inputs[0])
	}
	var joined strings.Builder
	for _, input := range inputs {
		if !input.IsNull() {
			joined.WriteString(s.textFor(anyType, input))
		}
	}
	return script.String(joined.String())
}

// copyOfValue keeps a move from taking objects out of its input.
func (s *session) copyOfValue(value script.Value) script.Value {
	switch held := value.Object().(type) {
	case *dataObject:
		return script.Host(s.copyOf(held))
	case *list:
		var items []script.Value
		for _, item := range held.Items() {
			items = append(items, s.copyOfValue(item))
		}
		return script.List(items...)
	}
	return value
}
