package contract

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// The members of a message to a process of XPDL that say which instance it is for.
const (
	InstanceMember = "instance"
	KeyMember      = "key"
)

// describeXPDL gives a process start and run, and a one-way operation for each message that it catches.
func (b builder) describeXPDL(g *graph.Process) {
	flow := g.XPDL
	initial := fieldMessage(flow, Unstartable(g, true), KeyMember)
	offered := role(processRole.Interface.Local, oneWay(Start, initial), &outline.Operation{
		Name:   Run,
		Input:  initial,
		Output: variables,
	})
	for _, trigger := range slices.Concat(flow.StartTriggers, flow.MessageTriggers) {
		if offered.Operation(trigger.Subject) == nil {
			input := fieldMessage(flow, Unstartable(g, false), KeyMember, InstanceMember)
			offered.Operations = append(offered.Operations, oneWay(trigger.Subject, input))
		}
	}
	b.offer(offered)
	b.need(g.Needs, "XP007")
	for _, n := range g.Nodes {
		b.describeWork(n)
	}
}

func (b builder) describeWork(n *graph.Node) {
	var forms [][]*graph.Field // for each form, the fields that it sets
	for _, a := range n.Activity().Work {
		switch actionBody := a.Body.(type) {
		case *graph.Form:
			forms = append(forms, actionBody.Editable)
		case *graph.Application:
			b.call(&a.Element, actionBody.Name, bindingRole, execute)
			if actionBody.Form != nil {
				forms = append(forms, actionBody.Results())
			}
		case *graph.Subflow:
			operation := run
			if actionBody.Detached {
				operation = start
			}
			b.call(&a.Element, actionBody.Process, processRole, operation)
		case *graph.Send:
			b.call(&a.Element, actionBody.Process, processRole, oneWay(actionBody.Operation, variables))
		}
	}
	if forms != nil {
		b.Tasks[kernel.Node(n.ID)] = workItem(slices.Concat(forms...))
	}
}

// Unstartable says why a process of XPDL takes no message, or with byCall no start or run from outside, or returns nil.
func Unstartable(g *graph.Process, byCall bool) error {
	switch flow := g.XPDL; {
	case flow.Obstacles != nil:
		return fmt.Errorf("%s is diagram only: %s", g.Name, strings.Join(flow.Obstacles, "; "))
	case byCall && flow.Private:
		return fmt.Errorf("%s is PRIVATE, so only another process can start it", g.Name)
	case byCall && flow.Starts == nil:
		return fmt.Errorf("%s starts with the operation %s", g.Name, flow.StartTriggers[0].Subject)
	}
	return nil
}

var jsonTypes = map[script.Kind]schema{
	script.KindString: {Type: "string"}, script.KindInt: {Type: "integer"}, script.KindDecimal: {Type: "number"},
	script.KindBool: {Type: "boolean"}, script.KindDate: {Type: "string", Format: "date-time"},
}

func fieldSchema(fields []*graph.Field) schema {
	object := schema{Type: "object", Properties: map[string]schema{}, Additional: new(false)}
	for _, f := range fields {
		s := jsonTypes[f.ValueKind()]
		if f.Type == "DATE" {
			s.Format = "date"
		}
		if f.Array {
			s = schema{Type: "array", Items: new(s)}
		}
		s.Title = f.Title
		object.Properties[f.Name] = s
	}
	return object
}

func checkFields(fields []*graph.Field, values map[string]script.Value) error {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		f := graph.FieldNamed(fields, name)
		if f == nil {
			return fmt.Errorf("%q cannot be set here; these can: [%s]", name, strings.Join(slices.Sorted(maps.Keys(fieldSchema(fields).Properties)), ", "))
		}
		if _, err := f.Convert(values[name], time.UTC); err != nil {
			return err
		}
	}
	return nil
}

// fieldMessage is an object of variables, and of the members that address it. With a refusal, no such object is valid.
func fieldMessage(flow *graph.XPDL, refusal error, members ...string) payload.Shape {
	fields := slices.DeleteFunc(slices.Clone(flow.Fields), func(f *graph.Field) bool { return f.ReadOnly && !f.In })
	example := blanks(fields)
	for _, name := range members {
		if graph.FieldNamed(fields, name) == nil {
			fields = append(fields, &graph.Field{Name: name, Type: "STRING"})
		}
	}
	plain := payload.Plain{Example: []byte(example), Check: func(text []byte) error {
		if err := errors.Join(refusal, checkVariables(text)); err != nil {
			return err
		}
		given, _ := script.FromJSON(text) // It has just been checked.
		return checkFields(fields, given.Entries())
	}}
	plain.Schema, _ = json.Marshal(fieldSchema(fields)) // It has nothing that JSON lacks.
	return plain.Shape()
}

// blanks is an example: an object with an empty value for each field whose type has one.
func blanks(fields []*graph.Field) string {
	empty := map[string]string{"string": `""`, "integer": "0", "number": "0", "boolean": "false", "array": "[]"}
	values := map[string]json.RawMessage{}
	for name, s := range fieldSchema(fields).Properties {
		if empty[s.Type] != "" && s.Format == "" && s.Enum == nil {
			values[name] = json.RawMessage(empty[s.Type])
		}
	}
	text, _ := json.Marshal(values) // All values have a JSON form.
	return string(text)
}

func workItem(takes []*graph.Field) *outline.Task {
	output := payload.Plain{Example: []byte(`{"variables":` + blanks(takes) + `}`), Check: func(text []byte) error {
		given, err := ReadTaskOutput(text)
		if err == nil && given.Transition != "" {
			err = errors.New("in XPDL the conditions choose the transition; set their variables")
		}
		if err != nil {
			return err
		}
		return checkFields(takes, given.Variables)
	}}
	output.Schema, _ = json.Marshal(schema{
		Type:       "object",
		Additional: new(false),
		Properties: map[string]schema{"variables": fieldSchema(takes)},
	}) // It has nothing that JSON lacks.
	return &outline.Task{Input: object(nil), Output: output.Shape()}
}
