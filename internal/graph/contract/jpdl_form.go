package contract

import (
	"encoding/json"
	"regexp"
	"slices"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/lang/script"
)

var inputSchemas = map[graph.InputType]schema{
	graph.LineInput:    {Type: "string"},
	graph.TextInput:    {Type: "string", Media: "text/plain"},
	graph.IntegerInput: {Type: "integer"},
	graph.NumberInput:  {Type: "number"},
	graph.BooleanInput: {Type: "boolean"},
	graph.DateInput:    {Type: "string", Format: "date"},
}

// mappingSchema describes a variable of a controller, for a form that sends it under a name.
func mappingSchema(m graph.Mapping, name string) schema {
	s := inputSchemas[m.Input]
	s.Title = m.Label
	if s.Title == "" && m.MappedName != name {
		s.Title = m.MappedName
	}
	s.ReadOnly = !m.Write
	return s
}

// blankOf is the value that an example has for a variable.
func blankOf(m graph.Mapping) script.Value {
	switch m.Input {
	case graph.IntegerInput, graph.NumberInput:
		return script.Int(0)
	case graph.BooleanInput:
		return script.Bool(false)
	default:
		return script.String("")
	}
}

// controllerSchema describes the variables of a task. Without a controller that lists them, it takes any.
func controllerSchema(t *graph.Task) schema {
	if t.Mappings == nil {
		return schema{Type: "object"}
	}
	object := closedObject()
	writable := writableNames(t)
	for _, m := range t.Mappings {
		if m.Write || !slices.Contains(writable, m.MappedName) {
			object.add(m.MappedName, mappingSchema(m, m.MappedName), m.Write && m.Required)
		}
	}
	return object
}

func writableNames(t *graph.Task) (names []string) {
	for _, m := range t.Mappings {
		if m.Write {
			names = append(names, m.MappedName)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// startMessage is any object of variables. Its schema names those that the start task writes.
func startMessage(g *graph.Process) payload.Shape {
	object := schema{Type: "object"}
	example := map[string]script.Value{}
	for _, t := range g.Tasks {
		if t.Node == nil || t.Node.Shape != graph.Start {
			continue
		}
		for _, m := range t.Mappings {
			if m.Write {
				object.add(m.Name, mappingSchema(m, m.Name), m.Required)
				example[m.Name] = blankOf(m)
			}
		}
	}
	plain := payload.Plain{Schema: object.json(), Check: checkVariables}
	plain.Example, _ = json.Marshal(example) // All values have a JSON form.
	return plain.Shape()
}

// speaksOfTime matches the name of a transition that is meant for a timer alone. jPDL has no way to say so, and a timer may
// as well take "reject", which people need too. A button too many does less harm than a missing one.
var speaksOfTime = regexp.MustCompile(`(?i)timed?[ _-]?out|timer|overdue|expir|deadline|escalat|remind|(^|[ _-]|too)late($|[ _-])`)

// timerExits holds the names of the transitions that only timers take. Those of a timer outside any node are under nil.
type timerExits map[*graph.Node][]string

func findTimerExits(g *graph.Process) timerExits {
	found := timerExits{}
	for id, part := range g.Parts {
		action, isAction := part.(*graph.Action)
		if !isAction {
			continue
		}
		if timer, isTimer := action.Body.(*graph.Timer); isTimer && speaksOfTime.MatchString(timer.Transition) {
			n := g.NodeOf(id)
			found[n] = append(found[n], timer.Transition)
		}
	}
	return found
}

// takes tells whether a timer makes a token leave a node by an exit.
func (exits timerExits) takes(n *graph.Node, exit *graph.Transition) bool {
	names := slices.Clone(exits[nil])
	for within := n; within != nil; within = within.Container {
		names = append(names, exits[within]...)
	}
	return slices.ContainsFunc(names, func(name string) bool { return n.Exit(name) == exit })
}

// decisionSchema describes the transitions among which a person chooses, which are never those that only timers take.
// If no other is left, the default one is, since the task must still lead somewhere.
func decisionSchema(t *graph.Task, timers timerExits) schema {
	decision := schema{Type: "string", Title: "Decision"}
	if t.Node == nil { // The node is known only once an action has created the task.
		var names []string
		for _, some := range timers {
			names = append(names, some...)
		}
		slices.Sort(names)
		if names != nil {
			decision.Not = &schema{Enum: slices.Compact(names)}
		}
		return decision
	}
	for _, name := range t.Node.ExitNames() {
		if !timers.takes(t.Node, t.Node.Exit(name)) {
			decision.Enum = append(decision.Enum, name)
		}
	}
	if decision.Enum == nil && t.Node.Default() != nil {
		decision.Enum = []string{t.Node.Default().Label()}
	}
	decision.ReadOnly = !movesToken(t)
	return decision
}

// movesToken tells whether the end of a task can make the token leave its node.
func movesToken(t *graph.Task) bool {
	work, isTaskNode := t.Node.Behaviour.(*graph.TaskNode)
	return isTaskNode && t.Signalling && (work.Signal == graph.SignalLast || work.Signal == graph.SignalFirst)
}
