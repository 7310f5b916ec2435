package contract

import (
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
	described := newXPDLForms(g)
	initial := fieldMessage(flow, described.inputs, described.essentials, Unstartable(g, true), KeyMember)
	offered := role(processRole.Interface.Local, oneWay(Start, initial), &outline.Operation{
		Name:   Run,
		Input:  initial,
		Output: variables,
	})
	for _, trigger := range slices.Concat(flow.StartTriggers, flow.MessageTriggers) {
		if offered.Operation(trigger.Subject) == nil {
			input := fieldMessage(flow, described.askedBy(trigger.Subject), nil, Unstartable(g, false), KeyMember, InstanceMember)
			offered.Operations = append(offered.Operations, oneWay(trigger.Subject, input))
		}
	}
	b.offer(offered)
	b.need(g.Needs, "XP007")
	for _, n := range g.Nodes {
		b.describeWork(n, described)
	}
}

func (b builder) describeWork(n *graph.Node, described xpdlForms) {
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
		b.Tasks[kernel.Node(n.ID)] = workItem(slices.Concat(forms...), described.workItemSchema(n))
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

func sortedNames(fields []*graph.Field) (names []string) {
	for _, f := range fields {
		names = append(names, f.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func checkFields(fields []*graph.Field, values map[string]script.Value) error {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		f := graph.FieldNamed(fields, name)
		if f == nil {
			return fmt.Errorf("%q cannot be set here; these can: [%s]", name, strings.Join(sortedNames(fields), ", "))
		}
		if _, err := f.Convert(values[name], time.UTC); err != nil {
			return err
		}
	}
	return nil
}

var memberDescriptions = map[string]string{
	KeyMember:      "a name of your choice, by which messages find the instance",
	InstanceMember: "the id of the instance",
}

// fieldMessage is an object of variables, and of the members that address it. Its example and its form have only the fields
// that are asked for. With a refusal, no such object is valid.
func fieldMessage(flow *graph.XPDL, asked, required []*graph.Field, refusal error, members ...string) payload.Shape {
	isFixed := func(f *graph.Field) bool { return f.ReadOnly && !f.In }
	fields := slices.DeleteFunc(slices.Clone(flow.Fields), isFixed)
	asked = slices.DeleteFunc(slices.Clone(asked), isFixed)
	form := closedObject()
	for _, f := range fields {
		s := fieldSchema(f)
		s.ReadOnly = !slices.Contains(asked, f) && !slices.Contains(members, f.Name)
		form.add(f.Name, s, slices.Contains(required, f))
	}
	for _, name := range members {
		if graph.FieldNamed(fields, name) == nil {
			fields = append(fields, &graph.Field{Name: name, Type: "STRING"})
			form.add(name, schema{Type: "string", Description: memberDescriptions[name]}, false)
		}
	}
	plain := payload.Plain{Schema: form.json(), Example: []byte(blanks(asked)), Check: func(text []byte) error {
		if err := errors.Join(refusal, checkVariables(text)); err != nil {
			return err
		}
		given, _ := script.FromJSON(text) // It has just been checked.
		return checkFields(fields, given.Entries())
	}}
	return plain.Shape()
}

func workItem(takes []*graph.Field, fields schema) *outline.Task {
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
	form := closedObject()
	form.add("variables", fields, false)
	output.Schema = form.json()
	return &outline.Task{Input: object(nil), Output: output.Shape()}
}
