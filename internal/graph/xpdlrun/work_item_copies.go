package xpdlrun

import (
	"encoding/json"
	"slices"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/graph/contract"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// correctWorkItems passes an operator's new value for a variable on to the open work items that show it.
func (ex execution) correctWorkItems(variable string, corrected script.Value) {
	for f := range ex.in.Root.Tree() {
		if f.Task == nil {
			continue
		}
		var input contract.TaskInput
		if json.Unmarshal(payload.PlainText(f.Task.Input), &input) != nil {
			continue // A value is nested more deeply than input may be, so the work item keeps what it has.
		}
		isChanged := false
		for _, name := range namesShowing(ex.nodeOf(f), variable) {
			if _, isShown := input.Variables[name]; isShown {
				input.Variables[name] = corrected
				isChanged = true
			}
		}
		if isChanged {
			text, _ := json.Marshal(input) // Every value has a JSON form.
			f.Task.Input = payload.PlainBody(text)
			ex.in.ChangeTask(f)
		}
	}
}

// namesShowing returns the names under which a node's work items may show a variable: those of the parameters that are
// given it, and its own unless a parameter hides that.
func namesShowing(n *graph.Node, variable string) (names []string) {
	var parameters []string
	for _, a := range n.Activity().Work {
		application, isApplication := a.Body.(*graph.Application)
		if !isApplication || application.Form == nil {
			continue
		}
		for _, argument := range application.Arguments {
			if argument.In == nil {
				continue
			}
			parameters = append(parameters, argument.Formal.Name)
			if argument.In.Text == variable {
				names = append(names, argument.Formal.Name)
			}
		}
	}
	if !slices.Contains(parameters, variable) {
		names = append(names, variable)
	}
	return names
}
