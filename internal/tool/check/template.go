package check

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/lang/model"
)

const templateHead = `# Settings for 'bpelrun serve --config FILE' and 'bpelrun check --config FILE'. Give each entry one of
#   script: JAVASCRIPT     which runs inside the step
#   file: NAME.js          the same, from a file beside this one
#   address: URL           which is sent each call as JSON
# and add 'wait: true' if the token is to stay in its node afterwards.
# An entry that is left empty is not bound, and a process that reaches it fails.
bindings:
`

// WriteBindingsTemplate writes a settings file with an empty entry for each missing binding, below comments that say where it
// is used. The comments quote the process, so escape must leave no line break in their text.
func (r *Report) WriteBindingsTemplate(w io.Writer, escape func(string) string) {
	fmt.Fprint(w, templateHead)
	for _, name := range slices.Sorted(maps.Keys(r.unbound)) {
		fmt.Fprintln(w)
		for _, use := range r.unbound[name] {
			fmt.Fprintln(w, "  #", escape(use))
		}
		fmt.Fprintf(w, "  %s:\n    # script:\n", strconv.Quote(name)) // YAML has all of Go's escapes.
	}
}

// addUnbound notes each place at which a process uses a binding that its verdict names as missing.
func (r *Report) addUnbound(verdict Finding, process *graph.Process) {
	for _, id := range slices.Sorted(maps.Keys(process.Parts)) {
		action, isAction := process.Parts[id].(*graph.Action)
		if !isAction || !slices.Contains(verdict.Needs, action.Binding()) {
			continue
		}
		name := action.Binding()
		use := describeUse(verdict.File, action, process.NodeOf(id))
		if !slices.Contains(r.unbound[name], use) {
			r.unbound[name] = append(r.unbound[name], use)
		}
	}
}

// describeUse says where an action is, and what its binding must know. The node is nil if the action belongs to none.
func describeUse(file string, action *graph.Action, node *graph.Node) string {
	use := fmt.Sprintf("%s:%d: %s", file, action.Pos.Line, action.Role)
	if node != nil {
		use += fmt.Sprintf(" in %s %q", node.Kind, node.Path())
		if action.Role == graph.ForDecision {
			use += fmt.Sprintf(", one of %q", node.ExitNames())
		}
	}
	if class, isClass := action.Body.(*graph.Class); isClass && len(class.Config) > 0 {
		use += ", configured with " + string(class.Config)
	}
	return use
}

// addUnboundCode notes each snippet and expression of a BPEL process whose binding its verdict names as missing.
func (r *Report) addUnboundCode(verdict Finding, process *model.Process) {
	for _, code := range process.Code {
		if code.Run != nil || !slices.Contains(verdict.Needs, code.Name) {
			continue
		}
		key := process.Name.Local + "/" + code.Name
		r.unbound[key] = append(r.unbound[key], describeCode(verdict.File, code)...)
	}
}

// describeCode returns lines that say where some code is, why it needs a binding, and which variables that has to do with.
func describeCode(file string, code *model.Code) []string {
	place := fmt.Sprintf("%s:%d: ", file, code.Pos.Line)
	if code.IsGo {
		return []string{place + "run:go", "variables: " + strings.Join(slices.Sorted(maps.Keys(code.Visible)), ", ")}
	}
	lines := []string{place + code.Element + ", because " + code.Obstacle}
	var names []string
	for _, v := range slices.Concat(code.Reads, code.Writes) {
		names = append(names, v.Name)
	}
	slices.Sort(names)
	if names != nil {
		lines = append(lines, "variables: "+strings.Join(slices.Compact(names), ", "))
	}
	if code.IsExpression() {
		lines = append(lines, "it takes no address, and its script ends in a value of the type "+code.Result.Name.Local)
	}
	return lines
}
