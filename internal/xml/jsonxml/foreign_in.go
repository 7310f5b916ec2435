package jsonxml

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

// Foreign JSON is a partner's, which was not designed for this mapping. It is rewritten to the mapping's own form on the
// way in, and from that form on the way out.

// ParseForeign reads a partner's JSON. No text at all is null.
func ParseForeign(data []byte) (Value, error) {
	if len(bytes.TrimSpace(data)) == 0 {
		return Value{}, nil
	}
	v, err := parse(data)
	return Value{v}, err
}

// ForeignToXML is ToXML for a partner's JSON. It ignores the fields that the schema does not know, at every depth. Null is an
// empty element. An array or a scalar, where the type has a single child, is the value of that child.
func ForeignToXML(set *xsd.Set, root xml.Name, t *xsd.Type, foreign Value) (*xmltree.Node, error) {
	t = cmp.Or(t, anyType)
	v := foreign.value
	switch children := t.Outline().Children; {
	case v.kind == null:
		v = value{kind: object}
	case v.kind != object && len(children) == 1 && !isList(t):
		v = objectOf(named(children[0].Label, v))
	}
	v = adopt(t, v)
	return toXML(set, root, t, &v)
}

func named(name string, v value) value {
	v.name = name
	return v
}

func objectOf(fields ...value) value { return value{kind: object, members: fields} }

func isList(t *xsd.Type) bool {
	children := t.Outline().Children
	return len(children) == 1 && children[0].Label == Item
}

// childType returns the type of the child that has a label, or anyType.
func childType(t *xsd.Type, label string) *xsd.Type {
	if place := t.Outline().Labelled(label); place >= 0 {
		return t.Outline().Children[place].Type
	}
	return anyType
}

// adopt rewrites the value of one element. What does not fit the type is left for the reader to report.
func adopt(t *xsd.Type, v value) value {
	switch {
	case v.kind == array && (isList(t) || t == anyType):
		return objectOf(named(Item, adoptItems(childType(t, Item), v)))
	case v.kind == object:
		return adoptFields(t, v)
	case v.kind == number && t == anyType:
		return withType("double", v)
	case v.kind == boolean && t == anyType:
		return withType("boolean", v)
	}
	return v
}

// withType lets a scalar that no schema describes keep its kind if the process passes it on.
func withType(builtin string, v value) value {
	return objectOf(value{kind: text, name: typeField, text: fullName(xsd.Builtin(builtin).Name)}, named(textField, v))
}

func adoptItems(t *xsd.Type, list value) value {
	items := make([]value, len(list.members))
	for i, item := range list.members {
		items[i] = adopt(t, item)
	}
	return value{kind: array, members: items}
}

func adoptFields(t *xsd.Type, v value) value {
	outline := t.Outline()
	takesAnyName := slices.ContainsFunc(outline.Wildcards, func(w *xsd.Wildcard) bool { return w.Processing != xsd.Strict })
	var fields, entries []value
	for _, field := range v.members {
		place := -1
		if field.name != Entry {
			place = outline.Labelled(field.name)
		}
		if place < 0 {
			place = outline.Labelled(XMLName(field.name))
		}
		switch {
		case place >= 0 && outline.Children[place].Max > 1 && field.kind == array:
			fields = append(fields, named(outline.Children[place].Label, adoptItems(outline.Children[place].Type, field)))
		case place >= 0:
			fields = append(fields, named(outline.Children[place].Label, adopt(outline.Children[place].Type, field)))
		case isAttributeOrText(t, field.name):
			fields = append(fields, field)
		case outline.Labelled(Entry) >= 0:
			content := adopt(childType(childType(t, Entry), "value"), field)
			entries = append(entries, objectOf(value{kind: text, name: "key", text: field.name}, named("value", content)))
		case takesAnyName:
			fields = append(fields, named(XMLName(field.name), adopt(anyType, field)))
		}
	}
	if entries != nil {
		fields = append(fields, value{kind: array, name: Entry, members: entries})
	}
	return objectOf(fields...)
}

func isAttributeOrText(t *xsd.Type, field string) bool {
	if local, isAttribute := strings.CutPrefix(field, "@"); isAttribute {
		return firstAttribute(t, local) != nil
	}
	return field == textField && holdsText(t) && t != anyType
}
