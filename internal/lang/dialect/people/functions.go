package people

import (
	"encoding/xml"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/function"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// call is one call of a function, with the namespace of the elements that it makes.
type call struct {
	function.Context
	args      []xpath.Value
	namespace string
}

// signature is a function with its numbers of arguments.
type signature struct {
	least, most int
	namesTask   bool
	run         func(call) (xpath.Value, error)
}

// property is something that both standards tell of a task.
type property func(call, *function.Task) xpath.Value

func actualOwner(c call, t *function.Task) xpath.Value {
	return xpath.NodeSet{{Tree: c.element("user", t.Owner)}}
}
func potentialOwners(c call, t *function.Task) xpath.Value { return c.entity(t.PotentialOwners()) }
func excludedOwners(c call, t *function.Task) xpath.Value  { return c.entity(t.Excluded) }
func administrators(c call, t *function.Task) xpath.Value  { return c.entity(t.Administrators) }
func priority(_ call, t *function.Task) xpath.Value        { return xpath.Number(t.Priority) }

// states names the state of a people activity by the event with which its task has ended.
var states = map[kernel.EventKind]string{
	0:                    "INITIAL",
	kernel.TaskCompleted: "FINISHED",
	kernel.TaskFailed:    "FAILED",
	kernel.TaskSkipped:   "OBSOLETE",
	kernel.TaskWithdrawn: "TERMINATED",
}

func state(_ call, t *function.Task) xpath.Value { return xpath.String(states[t.Ending]) }

// peopleFunctions are those of BPEL4People, which ask about a people activity that has ended.
var peopleFunctions = map[string]signature{
	"getActualOwner":      ofEndedTask(actualOwner),
	"getPotentialOwners":  ofEndedTask(potentialOwners),
	"getAdministrators":   ofEndedTask(administrators),
	"getTaskStakeholders": ofEndedTask(administrators),
	"getTaskPriority":     ofEndedTask(priority),
	"getState":            ofEndedTask(state),
}

// taskFunctions are those of WS-HumanTask, which ask about the task in whose definition they stand unless they name another.
var taskFunctions = map[string]signature{
	"getInput":                  {least: 1, most: 2, run: getInput},
	"getActualOwner":            {most: 1, namesTask: true, run: ofCurrentTask(actualOwner).run},
	"getPotentialOwners":        ofCurrentTask(potentialOwners),
	"getExcludedOwners":         ofCurrentTask(excludedOwners),
	"getBusinessAdministrators": ofCurrentTask(administrators),
	"getTaskStakeholders":       ofCurrentTask(administrators),
	"getTaskPriority":           ofCurrentTask(priority),
	"union":                     setOperation(kernel.People.Union),
	"intersect":                 setOperation(kernel.People.Intersect),
	"except":                    setOperation(kernel.People.Except),
}

func (v version) library(functions map[string]signature) function.Library {
	find := func(name string, arguments int) (function.Function, error) {
		s, isKnown := functions[name]
		if !isKnown {
			return nil, fmt.Errorf("%s() is not supported; its namespace has %s", name, finding.Quoted(slices.Sorted(maps.Keys(functions))))
		}
		if arguments < s.least || arguments > s.most {
			return nil, fmt.Errorf("%s() cannot take %d arguments", name, arguments)
		}
		return func(c function.Context, args []xpath.Value) (xpath.Value, error) {
			return s.run(call{c, args, v.types})
		}, nil
	}
	return function.Library{Find: find, NamesTask: func(name string) bool { return functions[name].namesTask }}
}

func ofEndedTask(get property) signature {
	return signature{least: 1, most: 1, namesTask: true, run: func(c call) (xpath.Value, error) {
		task, err := c.Tasks.EndedTask(c.Text(c.args[0]))
		if err != nil {
			return nil, err
		}
		return get(c, task), nil
	}}
}

func ofCurrentTask(get property) signature {
	return signature{most: 1, run: func(c call) (xpath.Value, error) {
		task, err := c.task(0)
		if err != nil {
			return nil, err
		}
		return get(c, task), nil
	}}
}

// task returns the one that an optional argument names.
func (c call) task(argument int) (*function.Task, error) {
	var name string
	if argument < len(c.args) {
		name = c.Text(c.args[argument])
	}
	if task := c.Tasks.CurrentTask(name); task != nil {
		return task, nil
	}
	if name == "" {
		return nil, errors.New("outside the definition of a task, it needs the name of one")
	}
	return c.Tasks.EndedTask(name)
}

// getInput takes any name for an only part, since a task package has its own copy of the WSDL file.
func getInput(c call) (xpath.Value, error) {
	task, err := c.task(1)
	if err != nil {
		return nil, err
	}
	name := c.Text(c.args[0])
	index := slices.Index(task.PartNames, name)
	if len(task.PartNames) == 1 {
		index = 0
	}
	switch {
	case len(task.Input) == 0:
		return nil, errors.New("the task has no input, or has ended")
	case index < 0:
		return nil, fmt.Errorf("the input has no part %.80q, only %s", name, finding.Quoted(task.PartNames))
	}
	return xpath.NodeSet{{Tree: c.Account.Copy(task.Input[index])}}, nil
}

func setOperation(combine func(a, b kernel.People) kernel.People) signature {
	return signature{least: 2, most: 2, run: func(c call) (xpath.Value, error) {
		return c.entity(combine(function.PeopleOf(c.args[0], c.Account), function.PeopleOf(c.args[1], c.Account))), nil
	}}
}

// entity makes an <organizationalEntity>.
func (c call) entity(people kernel.People) xpath.Value {
	entity := c.element("organizationalEntity", "")
	for _, user := range people.Users {
		xmltree.Append(entity, c.element("user", user))
	}
	for _, group := range people.Groups {
		xmltree.Append(entity, c.element("group", group))
	}
	return xpath.NodeSet{{Tree: entity}}
}

func (c call) element(local, text string) *xmltree.Node {
	c.Account.Allocate(2*xmltree.NodeSize + len(text))
	e := xmltree.NewElement(xml.Name{Space: c.namespace, Local: local})
	xmltree.SetText(e, text)
	return e
}
