package contract

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// TaskInput is what a task shows: the variables that it saw when it was last changed, and the exits of its node.
type TaskInput struct {
	Variables   map[string]script.Value `json:"variables"`
	Transitions []string                `json:"transitions"`
}

// TaskOutput completes a task. Both fields may be left out.
type TaskOutput struct {
	Transition string                  `json:"transition"`
	Variables  map[string]script.Value `json:"variables"`
}

// ReadTaskOutput refuses fields that it does not know.
func ReadTaskOutput(text []byte) (output TaskOutput, err error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&output); err != nil {
		return output, fmt.Errorf(`it must be of the form {"transition": "…", "variables": {…}}: %w`, err)
	}
	return output, nil
}

// schema is as much of JSON Schema as a task's output needs.
type schema struct {
	Type       string            `json:"type,omitempty"`
	Title      string            `json:"title,omitempty"`
	Format     string            `json:"format,omitempty"`
	Items      *schema           `json:"items,omitempty"`
	Enum       []string          `json:"enum,omitempty"`
	Properties map[string]schema `json:"properties,omitempty"`
	Required   []string          `json:"required,omitempty"`
	Additional *bool             `json:"additionalProperties,omitempty"`
}
