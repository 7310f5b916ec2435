package bpel

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// definedTaskGrammar is that of the element of a task that a dialect defines.
var definedTaskGrammar = syntax.Production{
	Attributes: "name? suppressJoinFailure?=yes|no inputVariable? outputVariable?",
	Children:   "targets? sources? toParts? fromParts?",
}

// definedTask compiles a task that a dialect defines.
func (c *compiler) definedTask(n *node, a *model.Task, defined *dialect.Task) {
	c.placeTask(n, a)
	if defined == nil {
		return
	}
	a.IsNotification = defined.IsNotification
	a.Skippable = defined.Skippable
	a.FailureFault = defined.FailureFault
	c.taskPayloads(n, a, defined)
	t := taskCompiler{compiler: c, node: n, input: a.Input.Variable}
	if defined.Request != nil {
		t.input = &model.Variable{Declaration: model.Declaration{Name: "input"}, Message: a.Input.Message}
	}
	a.TaskDefinition = t.definition(&defined.TaskDefinition)
	a.TaskName = cmp.Or(a.TaskName, a.Name)
	for _, deadline := range defined.Deadlines {
		a.Deadlines = append(a.Deadlines, t.deadline(deadline, a.Deadlines))
	}
}

func (c *compiler) taskPayloads(n *node, a *model.Task, defined *dialect.Task) {
	e := n.element
	if defined.Request == nil {
		a.Input.Variable = c.taskVariable(n, "inputVariable", reads)
		a.Output.Variable = c.taskVariable(n, "outputVariable", writes)
		return
	}
	request := c.taskOperation(n, defined.Request, "partnerRole")
	if request != nil {
		a.Input.Message = c.usable(request.Input)
		a.Output.Message = c.usable(request.Output)
	}
	hasOutput := request == nil || request.Output != nil
	if defined.Response != nil {
		hasOutput = true
		if response := c.taskOperation(n, defined.Response, "myRole"); response != nil {
			a.Output.Message = c.usable(response.Input)
		}
	}
	xmltree.SetAttr(e, "", "operation", attr(defined.Request, "operation")) // The findings on a payload name it.
	c.payload(n, e, &a.Input, requestForm)
	switch storesOutput := attr(e, "outputVariable") != "" || child(e, "fromParts") != nil; {
	case hasOutput && !a.IsNotification:
		c.payload(n, e, &a.Output, responseForm)
	case storesOutput:
		c.Tolerate(e, "SA00047", "%s has no output to store; remove outputVariable or <fromParts>, or name the operation that gives a task's output", describe(e))
	}
}

// taskOperation resolves an operation of a partner link's role or of a port type. It returns nil after a report.
func (c *compiler) taskOperation(n *node, e *element, role string) *wsdl.Operation {
	if attr(e, "partnerLink") != "" {
		_, operation := c.operation(n, e, role)
		return operation
	}
	portType := definition(c, e, attr(e, "portType"), wsdl.PortTypeKind, in(c.process.Definitions.PortTypes))
	if portType == nil || !c.sound(portType.Flaw) {
		return nil
	}
	return c.operationOf(e, portType)
}

// taskCompiler compiles the expressions of one task.
type taskCompiler struct {
	*compiler
	node *node
	// input has the type of the task's input, and is nil if there is none.
	input *model.Variable
}

func (t taskCompiler) definition(d *dialect.TaskDefinition) model.TaskDefinition {
	return model.TaskDefinition{
		TaskName: d.Name, Title: t.text(d.Title), Priority: t.text(d.Priority), DefaultPriority: d.DefaultPriority,
		PotentialOwners: t.people(d.PotentialOwners), Excluded: t.people(d.Excluded), Administrators: t.people(d.Administrators),
		MayBeUnassigned: !d.IsForEverybody, Delegation: d.Delegation, Delegates: t.people(d.Delegates),
	}
}

func (t taskCompiler) text(text dialect.Text) *model.Template {
	if text.Pieces == nil {
		return t.template(t.node, text.Template, t.input, t.input != nil)
	}
	compiled := &model.Template{CollapsesSpace: true}
	for _, piece := range text.Pieces {
		if piece.Replacement != nil {
			compiled.Pieces = append(compiled.Pieces, t.template(t.node, piece.Replacement, t.input, t.input != nil).Pieces...)
		} else if piece.Expression == nil {
			appendText(compiled, piece.Literal)
		} else {
			compiled.Pieces = append(compiled.Pieces, model.Piece{Replace: true, Query: t.expression(t.node, piece.Expression), FirstOnly: true})
		}
	}
	return compiled
}

func (t taskCompiler) people(sources []dialect.People) (people []model.People) {
	for _, s := range sources {
		people = append(people, model.People{
			Users: t.text(s.Users), Groups: t.text(s.Groups), Entity: t.expression(t.node, s.Entity),
		})
	}
	return people
}

func (t taskCompiler) deadline(d dialect.Deadline, earlier []model.Deadline) model.Deadline {
	deadline := model.Deadline{Name: d.Name, ToStart: d.ToStart, Fault: d.Fault, Timeout: t.timeout(t.node, d.Element, d.For, d.Until, true)}
	isTaken := func(other model.Deadline) bool { return other.Name == deadline.Name }
	for number := len(earlier) + 1; deadline.Name == "" || slices.ContainsFunc(earlier, isTaken); number++ {
		deadline.Name = fmt.Sprintf("%s %d", cmp.Or(d.Name, "deadline"), number)
	}
	for _, e := range d.Escalations {
		escalation := model.Escalation{Name: e.Name, Condition: t.expression(t.node, e.Condition), NewOwners: t.people(e.NewOwners)}
		if e.Notification != nil {
			escalation.Notification = new(t.definition(e.Notification))
		}
		for _, part := range e.Parts {
			escalation.Parts = append(escalation.Parts, model.ComputedPart{Name: part.Name, Value: t.expression(t.node, part.Value)})
		}
		deadline.Escalations = append(deadline.Escalations, escalation)
	}
	return deadline
}
