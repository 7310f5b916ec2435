// Package schemas describes scenario files and the settings file as JSON Schemas, for editors. The readers of those
// files check more, such as which keys exclude each other. A test keeps the keys here the same as theirs.
package schemas

import "encoding/json"

// Scenario returns the JSON Schema of a scenario file.
func Scenario() []byte { return document("A scenario of bpelrun", scenarioFile()) }

// Settings returns the JSON Schema of the settings file.
func Settings() []byte { return document("The settings of bpelrun", settingsFile()) }

// schema has the part of draft 7 that is used here, which is the draft that most editors know.
type schema struct {
	Draft       string     `json:"$schema,omitempty"`
	Title       string     `json:"title,omitempty"`
	Description string     `json:"description,omitempty"`
	Ref         string     `json:"$ref,omitempty"`
	Type        []string   `json:"type,omitempty"`
	Enum        []string   `json:"enum,omitempty"`
	Pattern     string     `json:"pattern,omitempty"`
	Minimum     *int       `json:"minimum,omitempty"`
	MinItems    int        `json:"minItems,omitempty"`
	Items       *schema    `json:"items,omitempty"`
	Required    []string   `json:"required,omitempty"`
	Properties  properties `json:"properties,omitempty"`
	Others      *others    `json:"additionalProperties,omitempty"`
	AnyOf       []schema   `json:"anyOf,omitempty"`
	Definitions properties `json:"definitions,omitempty"`
}

type properties map[string]schema

// others describes the keys that are not among the properties. Without values, there may be none.
type others struct{ values *schema }

// MarshalJSON writes false where no other key is allowed.
func (o others) MarshalJSON() ([]byte, error) {
	if o.values == nil {
		return []byte("false"), nil
	}
	return json.Marshal(o.values)
}

func document(title string, s schema) []byte {
	s.Draft = "http://json-schema.org/draft-07/schema#"
	s.Title = title
	data, _ := json.MarshalIndent(s, "", "  ") // It has nothing that JSON cannot hold.
	return append(data, '\n')
}

func anything(description string) schema { return schema{Description: description} }

// text is any scalar, since the readers take a number or a boolean as it is written.
func text(description string) schema {
	return schema{Description: description, Type: []string{"string", "number", "boolean"}}
}

func matching(description, pattern string) schema {
	return schema{Description: description, Type: []string{"string"}, Pattern: pattern}
}

func choice(description string, choices ...string) schema {
	return schema{Description: description, Enum: choices}
}

func boolean(description string) schema {
	return schema{Description: description, Type: []string{"boolean"}}
}

func number(description string, least int) schema {
	return schema{Description: description, Type: []string{"integer"}, Minimum: &least}
}

func list(description string, item schema) schema {
	return schema{Description: description, Type: []string{"array"}, Items: &item}
}

// object is a mapping with no keys but these.
func object(description string, keys properties, required ...string) schema {
	return schema{Description: description, Type: []string{"object"}, Properties: keys, Others: &others{}, Required: required}
}

// byName is a mapping whose keys are the user's names.
func byName(description string, value schema) schema {
	return schema{Description: description, Type: []string{"object"}, Others: &others{&value}}
}

func either(description string, forms ...schema) schema {
	return schema{Description: description, AnyOf: forms}
}

func defined(name string) schema { return schema{Ref: "#/definitions/" + name} }

// orEmpty also allows a key that has no value.
func (s schema) orEmpty() schema {
	s.Type = append([]string{"null"}, s.Type...)
	return s
}
