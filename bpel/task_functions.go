package bpel

import (
	"errors"
	"fmt"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/function"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// ownLibrary has the functions of the engine's namespace.
var ownLibrary = function.Library{
	Find: func(name string, arguments int) (function.Function, error) {
		switch {
		case name != "completedBy":
			return nil, fmt.Errorf("%s has no function %s(), only completedBy", model.ExtensionNamespace, name)
		case arguments != 1:
			return nil, errors.New("completedBy takes the name of a task, as in run:completedBy('Review')")
		}
		return completedBy, nil
	},
	NamesTask: func(name string) bool { return name == "completedBy" },
}

func completedBy(c function.Context, args []xpath.Value) (xpath.Value, error) {
	task, err := c.Tasks.EndedTask(c.Text(args[0]))
	if err != nil {
		return nil, err
	}
	if task.Ending != kernel.TaskCompleted {
		return xpath.String(""), nil
	}
	return xpath.String(task.Owner), nil
}

// taskReference is the argument by which a function names a task.
type taskReference struct {
	element *element
	name    xpath.Argument
}

// resolveTaskReferences comes after the tree is built, since a loop may name a task that comes later.
func (c *compiler) resolveTaskReferences() {
	var tasks []*model.Task
	var names []string
	for _, n := range c.nodes {
		if task, isTask := n.activity.(*model.Task); isTask {
			tasks = append(tasks, task)
			names = append(names, task.Name)
		}
	}
	for _, reference := range c.taskReferences {
		name, isFound := reference.name.Literal, !reference.name.IsLiteral
		for _, task := range tasks {
			if !reference.name.IsLiteral || task.IsNamed(name) {
				task.OwnerIsRead = true
				isFound = true
			}
		}
		if !isFound {
			c.Refuse(reference.element, "BR143", "the process has no task %q; %s", name, finding.Hint(name, names, "give the task that name"))
		}
	}
}
