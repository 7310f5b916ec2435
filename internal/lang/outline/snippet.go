package outline

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"time"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
)

// SnippetRole is that of a partner to which a snippet of BPEL is bound. Its one operation takes a SnippetCall, and answers
// with a SnippetReply.
var (
	SnippetRole = &Role{Interface: xml.Name{Space: message.Namespace, Local: "snippet"}, Operations: []*Operation{ExecuteSnippet}}

	ExecuteSnippet = &Operation{
		Name:   "execute",
		Input:  jsonObject(nil),
		Output: jsonObject(func(text []byte) error { return new(SnippetReply).Read(text) }),
	}
)

func jsonObject(check func(text []byte) error) payload.Shape {
	return payload.Plain{Schema: []byte(`{"type":"object"}`), Example: []byte(`{}`), Check: check}.Shape()
}

// SnippetCall is what a partner is sent in place of a snippet.
type SnippetCall struct {
	Snippet  string    `json:"snippet"`
	Process  string    `json:"process"`
	Instance string    `json:"instance"`
	Now      time.Time `json:"now"`
	// Variables are all that are in scope. One without a value is null.
	Variables map[string]json.RawMessage `json:"variables"`
}

// SnippetReply is what a script or a partner has done in place of a snippet.
type SnippetReply struct {
	// Variables are each replaced as a whole. Null leaves one without a value.
	Variables map[string]json.RawMessage `json:"variables,omitempty"`
	// Fault is thrown, and no variable is then changed.
	Fault *SnippetFault `json:"fault,omitempty"`
}

// SnippetFault is a fault that a binding throws.
type SnippetFault struct {
	Name   string `json:"name"` // as {namespace}local
	Reason string `json:"reason,omitempty"`
	// Variable, unless it is empty, has the fault's data, with the value that the reply gives it.
	Variable string `json:"variable,omitempty"`
}

// Read fills in the fields that a JSON object has. It refuses those that it does not know.
func (r *SnippetReply) Read(text []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(r); err != nil {
		return fmt.Errorf("it is not the reply of a snippet's binding: %w", err)
	}
	if r.Fault != nil && r.Fault.Name == "" {
		return errors.New(`the fault needs a name, such as "{urn:shop}soldOut"`)
	}
	return nil
}

// BindingKeys returns the names under which the settings may bind code of a process, the most specific first. Code that runs
// by itself is replaced only by a key that names its process, because editors give many snippets the same name.
func BindingKeys(process xml.Name, need Need) []string {
	name := need.Name.Local
	keys := []string{QualifiedName(process) + "/" + name, process.Local + "/" + name}
	if need.Kind != RunnableCode {
		keys = append(keys, name)
	}
	return keys
}
