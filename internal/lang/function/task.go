package function

import (
	"github.com/antchfx/xmlquery"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/xml/cost"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// Tasks is what a function can learn of an instance's tasks.
type Tasks interface {
	// CurrentTask returns the task or notification to whose definition the expression belongs, or nil. With a name, it returns
	// the one of that name, which may also be the task that has caused the notification.
	CurrentTask(name string) *Task
	// EndedTask returns the task of a name that has ended last, within the nearest scope around both it and the expression.
	// If none has, the result is empty. It fails if the process has no such task.
	EndedTask(name string) (*Task, error)
}

// Task is a task as functions see it. One that has ended has no input.
type Task struct {
	*kernel.Task
	// PartNames names the parts of the input.
	PartNames []string
	// Ending is the event with which it has ended, or zero.
	Ending kernel.EventKind
}

// PeopleOf reads people from a value. An element with child elements stands for those. Any other node names a group if its
// own name is "group", and otherwise a user. So does a value that is no node.
func PeopleOf(value xpath.Value, account *cost.Account) kernel.People {
	var people kernel.People
	note := func(names *[]string, text string) {
		account.Allocate(cost.StringSize + len(text))
		if name := xmltree.TrimSpace(text); name != "" {
			*names = append(*names, name)
		}
	}
	var visit func(n xpath.Node)
	visit = func(n xpath.Node) {
		account.Work(1)
		switch {
		case n.Attr == 0 && xmltree.FirstElement(n.Tree) != nil:
			for inner := range xmltree.Elements(n.Tree) {
				visit(xpath.Node{Tree: inner})
			}
		case n.Attr == 0 && n.Tree.Type == xmlquery.ElementNode && n.Tree.Data == "group":
			note(&people.Groups, xpath.TextOf(n, account))
		default:
			note(&people.Users, xpath.TextOf(n, account))
		}
	}
	nodes, isNodes := value.(xpath.NodeSet)
	if !isNodes {
		note(&people.Users, xpath.StringOf(value, account))
	}
	for _, n := range nodes {
		visit(n)
	}
	return people.Union(kernel.People{})
}
