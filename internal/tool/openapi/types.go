package openapi

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/bpelrun/bpelrun/internal/xml/jsonxml"
)

const anyType = "xsd:anyType"

// builtins has no narrower types, such as dates or enumerations. Partners stray from their formats and add values, and each
// such answer would be an incident.
var builtins = map[string]string{"string": "xsd:string", "integer": "xsd:integer", "number": "xsd:decimal", "boolean": "xsd:boolean"}

// maxTypes stops a description whose alternatives combine without end.
const maxTypes = 200_000

// types makes the XML Schema types of JSON Schemas.
type types struct {
	report  *notes
	names   names
	known   map[string]string // the name of a type, by the identities of its schemas
	pending []pendingType
}

// pendingType has a name, and is yet to be written. So a schema may refer to itself.
type pendingType struct {
	name  string
	shape *shape
}

// element is the declaration of one.
type element struct {
	name, typeName                string
	isOptional, repeats, nillable bool
}

// of returns the qualified name of the type for some schemas. The hint names it if no reference does.
func (t *types) of(schemas openapi3.SchemaRefs, hint string) string {
	return t.typeFor(schemas, hint, false)
}

// lenient is like of, but the type requires none of its own fields.
func (t *types) lenient(schemas openapi3.SchemaRefs, hint string) string {
	return t.typeFor(schemas, hint, true)
}

func (t *types) typeFor(schemas openapi3.SchemaRefs, hint string, isLenient bool) string {
	schemas, key := distinct(schemas)
	if len(schemas) == 1 && schemas[0].Ref != "" {
		hint = path.Base(schemas[0].Ref)
	}
	s := shapeOf(schemas)
	if isLenient && len(s.required) > 0 {
		key, hint, s.required = key+" lenient", hint+" partial", nil
	}
	if t.known[key] == "" {
		t.known[key] = t.define(s, hint)
	}
	return t.known[key]
}

func (t *types) define(s *shape, hint string) string {
	kinds := s.kindsButNull()
	switch {
	case len(kinds) == 0:
		return anyType
	case len(kinds) > 1:
		t.report.add(hint, "it may be %s, so it has no type here", strings.Join(kinds, " or "))
		return anyType
	case builtins[kinds[0]] != "" && s.enum == nil:
		return builtins[kinds[0]]
	case builtins[kinds[0]] == "" && !s.is("object") && !s.is("array"):
		t.report.add(hint, "its type %q is unknown, so it has no type here", kinds[0])
		return anyType
	case len(t.known) > maxTypes:
		t.report.add("the schemas", "there are more than %d types, so the rest have no type here", maxTypes)
		return anyType
	case s.is("object") && s.hasAlternatives:
		t.report.add(hint, "its alternatives are merged into one type, with the fields of all")
	}
	name := t.names.claim(hint)
	t.pending = append(t.pending, pendingType{name, s})
	return "tns:" + name
}

// distinct drops what is absent or repeated, and returns a key that is the same for the same schemas.
func distinct(schemas openapi3.SchemaRefs) (kept openapi3.SchemaRefs, key string) {
	var identities []string
	for _, ref := range schemas {
		if ref == nil || ref.Value == nil {
			continue
		}
		ref = unwrap(ref)
		if identity := fmt.Sprintf("%p", ref.Value); !slices.Contains(identities, identity) {
			identities = append(identities, identity)
			kept = append(kept, ref)
		}
	}
	slices.Sort(identities)
	return kept, strings.Join(identities, " ")
}

// unwrap looks through a schema that only makes one reference nullable, or describes it.
func unwrap(ref *openapi3.SchemaRef) *openapi3.SchemaRef {
	s := ref.Value
	inner := slices.DeleteFunc(slices.Concat(s.AllOf, s.OneOf, s.AnyOf), func(r *openapi3.SchemaRef) bool {
		return r == nil || r.Value == nil || r.Value.Type.Is("null")
	})
	addsNothing := len(s.Properties) == 0 && s.Items == nil && s.AdditionalProperties == (openapi3.AdditionalProperties{})
	if ref.Ref == "" && addsNothing && len(inner) == 1 && inner[0].Ref != "" {
		return inner[0]
	}
	return ref
}

func (t *types) element(name string, schemas openapi3.SchemaRefs, hint string) element {
	s := shapeOf(schemas)
	return element{name: name, typeName: t.of(schemas, hint), nillable: s.kinds["null"] || len(s.kindsButNull()) != 1}
}

// write writes the types that have been named, and those that they lead to.
func (t *types) write(out *bytes.Buffer) {
	for len(t.pending) > 0 {
		name, s := t.pending[0].name, t.pending[0].shape
		t.pending = t.pending[1:]
		switch {
		case s.is("array"):
			item := t.element(jsonxml.Item, s.items, name+" item")
			item.isOptional, item.repeats = true, true
			writeComplexType(out, name, []element{item})
		case s.is("object"):
			t.writeObject(out, name, s)
		default:
			fmt.Fprintf(out, "      <xsd:simpleType name=\"%s\">\n", name)
			fmt.Fprintf(out, "        <xsd:annotation><xsd:documentation>One of: %s</xsd:documentation></xsd:annotation>\n", escape(strings.Join(s.enum, ", ")))
			fmt.Fprintf(out, "        <xsd:restriction base=\"%s\"/>\n      </xsd:simpleType>\n", builtins[s.kindsButNull()[0]])
		}
	}
}

func (t *types) writeObject(out *bytes.Buffer, name string, s *shape) {
	var children []element
	for _, property := range slices.Sorted(maps.Keys(s.properties)) {
		child := t.element(jsonxml.XMLName(property), s.properties[property], name+" "+property)
		child.isOptional = !s.insistsOn(property)
		children = append(children, child)
	}
	if s.isMap || len(children) == 0 {
		entry := t.names.claim(name + " entry")
		writeComplexType(out, entry, []element{{name: "key", typeName: "xsd:string"}, t.element("value", s.values, name+" value")})
		children = append(children, element{name: jsonxml.Entry, typeName: "tns:" + entry, isOptional: true, repeats: true})
	}
	writeComplexType(out, name, children)
}

func writeComplexType(out *bytes.Buffer, name string, children []element) {
	fmt.Fprintf(out, "      <xsd:complexType name=\"%s\">\n        <xsd:sequence>\n", name)
	for _, child := range children {
		fmt.Fprintf(out, "          %s\n", child)
	}
	out.WriteString("        </xsd:sequence>\n      </xsd:complexType>\n")
}

func (e element) String() string {
	declaration := fmt.Sprintf(`<xsd:element name="%s" type="%s"`, e.name, e.typeName)
	if e.isOptional {
		declaration += ` minOccurs="0"`
	}
	if e.repeats {
		declaration += ` maxOccurs="unbounded"`
	}
	if e.nillable {
		declaration += ` nillable="true"`
	}
	return declaration + "/>"
}

func escape(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // A Builder does not fail.
	return escaped.String()
}
