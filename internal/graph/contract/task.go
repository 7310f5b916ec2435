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
