package payload

import (
	"fmt"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/xml/jsonxml"
)

// ForeignFields returns the names of the fields that a message has for a JSON partner. They are those of its only part,
// if that is an object, and otherwise the parts themselves.
func (s Shape) ForeignFields() (names []string, areParts bool) {
	if len(s.Parts) == 1 {
		if names, isObject := jsonxml.ForeignFields(typeOf(s.Parts[0])); isObject {
			return names, false
		}
	}
	for _, part := range s.Parts {
		names = append(names, part.Name)
	}
	return names, true
}

// ToForeign returns the values of the ForeignFields that a body has.
func (s Shape) ToForeign(body message.Body) ([]jsonxml.Value, error) {
	var parts []jsonxml.Value
	for i, part := range s.Parts {
		v, err := jsonxml.ForeignOf(s.Schemas, typeOf(part), body[i])
		if err != nil {
			return nil, fmt.Errorf("part %s: %w", part.Name, err)
		}
		parts = append(parts, v.Named(part.Name))
	}
	if _, areParts := s.ForeignFields(); areParts {
		return parts, nil
	}
	if parts[0].IsScalar() { // It has text, and none of the attributes or children that it may have.
		return []jsonxml.Value{parts[0].Named("#text")}, nil
	}
	return parts[0].Members(), nil
}

// FromForeign reads a body from a partner's JSON, and ignores the fields that it has no place for.
func (s Shape) FromForeign(v jsonxml.Value) (message.Body, error) {
	body := make(message.Body, len(s.Parts))
	for i, part := range s.Parts {
		content := v
		if len(s.Parts) > 1 {
			content = v.Field(part.Name)
		}
		if len(s.Parts) > 1 && content.Name() == "" {
			return nil, fmt.Errorf("the required field %q is missing", part.Name)
		}
		var err error
		body[i], err = jsonxml.ForeignToXML(s.Schemas, part.Root(), typeOf(part), content)
		if err != nil {
			return nil, fmt.Errorf("part %s: %w", part.Name, err)
		}
	}
	return body, nil
}
