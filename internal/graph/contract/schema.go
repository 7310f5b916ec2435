package contract

import (
	"encoding/json"
	"slices"
)

// schema is as much of JSON Schema as describes a form.
//
// ReadOnly and Required tell a form what to ask for. A program may send more or less, because only the check of a shape
// decides what is valid.
type schema struct {
	Type        string     `json:"type,omitempty"`
	Title       string     `json:"title,omitempty"`
	Description string     `json:"description,omitempty"`
	Format      string     `json:"format,omitempty"`
	Media       string     `json:"contentMediaType,omitempty"`
	ReadOnly    bool       `json:"readOnly,omitempty"`
	Items       *schema    `json:"items,omitempty"`
	Enum        []string   `json:"enum,omitempty"`
	Examples    []string   `json:"examples,omitempty"`
	Not         *schema    `json:"not,omitempty"`
	Properties  properties `json:"properties,omitempty"`
	Required    []string   `json:"required,omitempty"`
	Additional  *bool      `json:"additionalProperties,omitempty"`
}

// properties are the members of an object, in the order in which a form shows them.
type properties []property

type property struct {
	name   string
	schema schema
}

// add appends a property, unless there is one of that name.
func (s *schema) add(name string, member schema, isRequired bool) {
	if slices.ContainsFunc(s.Properties, func(p property) bool { return p.name == name }) {
		return
	}
	s.Properties = append(s.Properties, property{name, member})
	if isRequired {
		s.Required = append(s.Required, name)
	}
}

func (s schema) json() []byte {
	text, _ := json.Marshal(s) // It has nothing that JSON lacks.
	return text
}

func (all properties) MarshalJSON() ([]byte, error) {
	text := []byte("{")
	for i, p := range all {
		if i > 0 {
			text = append(text, ',')
		}
		name, _ := json.Marshal(p.name) // A string can always be written.
		text = append(text, name...)
		text = append(text, ':')
		text = append(text, p.schema.json()...)
	}
	return append(text, '}'), nil
}

func closedObject() schema { return schema{Type: "object", Additional: new(false)} }
