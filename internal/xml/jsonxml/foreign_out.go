package jsonxml

import (
	"cmp"
	"slices"

	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

// ForeignOf returns the content of n as a partner is sent it. It is the inverse of ForeignToXML.
func ForeignOf(set *xsd.Set, t *xsd.Type, n *xmltree.Node) (Value, error) {
	v, err := parse(AppendJSON(nil, set, t, n))
	return Value{export(v)}, err
}

// ForeignFields returns the names that the fields of a type have in a partner's JSON, if the type is an object there.
func ForeignFields(t *xsd.Type) (names []string, isObject bool) {
	t = cmp.Or(t, anyType)
	for _, a := range t.Attributes {
		names = append(names, attributeLabel(t, a.Name))
	}
	for _, child := range t.Outline().Children {
		names = append(names, fieldName(child.Label))
	}
	return names, !isBare(t) && !isList(t)
}

// export rewrites a value from the mapping's own form.
func export(v value) value {
	switch v.kind {
	case array:
		for i, item := range v.members {
			v.members[i] = export(item)
		}
	case object:
		return exportFields(slices.DeleteFunc(v.members, func(field value) bool { return field.name == typeField }))
	}
	return v
}

func exportFields(fields []value) value {
	switch {
	case len(fields) == 1 && fields[0].name == textField:
		return fields[0]
	case len(fields) == 1 && fields[0].name == Item:
		return export(value{kind: array, members: itemsOf(fields[0])})
	}
	var exported []value
	for _, field := range fields {
		if field.name != Entry {
			exported = append(exported, named(fieldName(field.name), export(field)))
			continue
		}
		for _, entry := range itemsOf(field) {
			key, content := cmp.Or(entry.field("key"), &value{}), cmp.Or(entry.field("value"), &value{})
			exported = append(exported, named(key.text, export(*content)))
		}
	}
	return objectOf(exported...)
}

// itemsOf allows for an element without a declaration, which is an array only if it occurs twice.
func itemsOf(v value) []value {
	if v.kind == array {
		return v.members
	}
	return []value{v}
}
