package openapi

import (
	"fmt"
	"maps"
	"slices"

	"github.com/getkin/kin-openapi/openapi3"
)

// shape is what some JSON Schemas say of a value, with allOf, oneOf and anyOf worked in. It admits all that they admit.
type shape struct {
	kinds      map[string]bool // JSON Schema's types, with "null"
	properties map[string]openapi3.SchemaRefs
	required   map[string]bool
	items      openapi3.SchemaRefs
	// isMap means that fields of other names count, and values has their schemas.
	isMap  bool
	values openapi3.SchemaRefs

	enum            []string
	hasAlternatives bool
}

func shapeOf(schemas openapi3.SchemaRefs) *shape {
	s := &shape{kinds: map[string]bool{}, properties: map[string]openapi3.SchemaRefs{}, required: map[string]bool{}}
	seen := map[*openapi3.Schema]bool{}
	for _, ref := range schemas {
		s.add(ref, len(schemas) == 1, seen)
	}
	if s.kinds["number"] {
		delete(s.kinds, "integer")
	}
	return s
}

// add takes in a schema. Only one that holds for every value can make a property required.
func (s *shape) add(ref *openapi3.SchemaRef, alwaysHolds bool, seen map[*openapi3.Schema]bool) {
	if ref == nil || ref.Value == nil || seen[ref.Value] {
		return
	}
	schema := ref.Value
	seen[schema] = true
	s.addKinds(schema)
	for name, property := range schema.Properties {
		s.properties[name] = append(s.properties[name], property)
	}
	for _, name := range schema.Required {
		s.required[name] = s.required[name] || alwaysHolds
	}
	if schema.Items != nil && schema.PrefixItems == nil {
		s.items = append(s.items, schema.Items)
	}
	s.addOtherFields(schema)
	for _, part := range schema.AllOf {
		s.add(part, alwaysHolds, seen)
	}
	for _, alternative := range slices.Concat(schema.OneOf, schema.AnyOf) {
		s.add(alternative, false, seen)
	}
	s.hasAlternatives = s.hasAlternatives || len(schema.OneOf) > 1 || len(schema.AnyOf) > 1
}

func (s *shape) addOtherFields(schema *openapi3.Schema) {
	others := schema.AdditionalProperties
	if others.Schema != nil {
		s.values = append(s.values, others.Schema)
	}
	for _, pattern := range slices.Sorted(maps.Keys(schema.PatternProperties)) {
		s.values = append(s.values, schema.PatternProperties[pattern])
	}
	s.isMap = s.isMap || s.values != nil || (others.Has != nil && *others.Has)
}

func (s *shape) addKinds(schema *openapi3.Schema) {
	kinds := slices.Clone(schema.Type.Slice())
	switch {
	case len(kinds) > 0:
	case len(schema.Properties) > 0 || schema.AdditionalProperties.Schema != nil:
		kinds = []string{"object"}
	case schema.Items != nil:
		kinds = []string{"array"}
	}
	if schema.Nullable {
		s.kinds["null"] = true
	}
	for _, kind := range kinds {
		s.kinds[kind] = true
	}
	constants := schema.Enum
	if schema.Const != nil {
		constants = []any{schema.Const}
	}
	for _, constant := range constants {
		if constant != nil {
			s.enum = append(s.enum, fmt.Sprint(constant))
		}
		if len(kinds) == 0 {
			s.kinds[kindOf(constant)] = true
		}
	}
}

func kindOf(constant any) string {
	switch constant.(type) {
	case nil:
		return "null"
	case string:
		return "string"
	case bool:
		return "boolean"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	}
	return "number"
}

// kindsButNull returns the kinds, sorted. There are none if the value may be anything.
func (s *shape) kindsButNull() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.kinds)), func(kind string) bool { return kind == "null" })
}

func (s *shape) is(kind string) bool { return slices.Equal(s.kindsButNull(), []string{kind}) }

// insistsOn tells whether a property is in every value, whichever way that travels.
func (s *shape) insistsOn(name string) bool {
	return s.required[name] && !slices.ContainsFunc(s.properties[name], func(p *openapi3.SchemaRef) bool {
		return p != nil && p.Value != nil && (p.Value.ReadOnly || p.Value.WriteOnly)
	})
}
