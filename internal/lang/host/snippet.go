package host

import (
	"encoding/json"
	"time"

	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/limit/budget"
)

// CodeBinding is what the settings put in the place of code in a BPEL process. It has at most one field set.
type CodeBinding struct {
	Func     Snippet
	Script   string
	IsRemote bool
}

// IsBound tells whether the settings have anything for the code.
func (b CodeBinding) IsBound() bool { return b.Func != nil || b.Script != "" || b.IsRemote }

// BindingOf finds the binding for a need of a BPEL process.
func (s *Settings) BindingOf(process *outline.Process, need outline.Need) CodeBinding {
	for _, key := range outline.BindingKeys(process.Name, need) {
		switch {
		case s.Snippets[key] != nil:
			return CodeBinding{Func: s.Snippets[key]}
		case s.Graph.Bindings[key].Script != "":
			return CodeBinding{Script: s.Graph.Bindings[key].Script}
		case need.Remote != nil && s.Addresses != nil && s.Addresses.Fixed(&outline.Link{Name: key}):
			return CodeBinding{IsRemote: true}
		}
	}
	return CodeBinding{}
}

// SnippetScript is a compiled script that stands for code in a BPEL process. Its result is the value of its last statement.
type SnippetScript func(ScriptInput) (reply outline.SnippetReply, result json.RawMessage, err error)

// ScriptInput is what a SnippetScript sees.
type ScriptInput struct {
	// Names are those of the variables in scope, and Value returns one as JSON.
	Names []string
	Value func(name string) json.RawMessage
	// Links has the status of the links that a join condition sees.
	Links  map[string]bool
	Now    time.Time
	Print  func(line string)
	Budget *budget.Meter
}
