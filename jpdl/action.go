package jpdl

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/lang/calendar"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// addToEvent adds actions to an event of an element.
func addToEvent(owner *graph.Element, event string, actions ...*graph.Action) {
	if owner.Events == nil {
		owner.Events = map[string][]*graph.Action{}
	}
	owner.Events[event] = append(owner.Events[event], actions...)
}

// events reads an element's events and exception handlers.
func (c *compiler) events(e *element, owner *graph.Element) {
	for _, event := range children(e, "event") {
		addToEvent(owner, c.required(event, "type"), c.actions(event, owner)...)
	}
	for _, handler := range children(e, "exception-handler") {
		compiled := &graph.ExceptionHandler{Class: attr(handler, "exception-class")}
		c.declare(compiled, handler, graph.Itself, owner)
		compiled.Actions = c.actions(handler, &compiled.Element)
		owner.ExceptionHandlers = append(owner.ExceptionHandlers, compiled)
	}
}

func (c *compiler) actions(e *element, owner *graph.Element) (actions []*graph.Action) {
	for _, child := range children(e, actionKinds) {
		actions = append(actions, c.action(child, owner))
	}
	return actions
}

// onlyAction reads the action of a node or a timer, or returns nil.
func (c *compiler) onlyAction(e *element, owner *graph.Element) *graph.Action {
	child := c.onlyChild(e, actionKinds)
	if child == nil {
		return nil
	}
	if async(child) {
		c.warn(child, "JP007", "async has no effect on the action of a <%s>", e.Data)
	}
	return c.action(child, owner)
}

func (c *compiler) newAction(e *element, implied graph.ID, owner *graph.Element, role graph.Role) *graph.Action {
	a := &graph.Action{Role: role}
	c.declare(a, e, implied, owner)
	return a
}

func (c *compiler) action(e *element, owner *graph.Element) *graph.Action {
	a := c.newAction(e, graph.Itself, owner, graph.ForAction)
	a.RejectsPropagated = !flag(e, "accept-propagated-events", true)
	a.Async = async(e)
	switch {
	case e.Data == "script":
		a.Body = c.script(e)
	case e.Data == "create-timer":
		a.Body = c.timer(e, owner)
	case e.Data == "cancel-timer":
		a.Body = &graph.CancelTimer{Name: c.required(e, "name")}
		return a // Its name is the timer's, so no action can refer to it.
	case e.Data == "mail":
		a.Role = graph.ForMail
		a.Body = c.mail(e)
	case attr(e, "expression") != "":
		a.Body = c.attrExpr(e, "expression")
	case attr(e, "ref-name") != "":
		c.deferred = append(c.deferred, func() { c.refer(e, a) })
		return a
	case attr(e, "class") != "":
		a.Body = c.class(e)
	default:
		c.refuse(e, "JP002", "an action needs a class, an expression or a ref-name")
	}
	if a.Name != "" {
		c.namedActions[a.Name] = a
	}
	return a
}

// refer makes an action do the same as the one that its ref-name names.
func (c *compiler) refer(e *element, a *graph.Action) {
	name := attr(e, "ref-name")
	a.Name = cmp.Or(a.Name, name)
	if c.namedActions[name] == nil {
		c.warn(e, "JP006", "no action is named %q, so this one fails", name)
		return
	}
	a.Role = c.namedActions[name].Role
	a.Body = c.namedActions[name].Body
}

func (c *compiler) mail(e *element) *graph.Mail {
	return &graph.Mail{
		Template: attr(e, "template"),
		To:       c.attrExpr(e, "to"),
		Actors:   c.attrExpr(e, "actors"),
		Cc:       c.attrExpr(e, "cc"),
		Bcc:      c.attrExpr(e, "bcc"),
		Subject:  c.textExpr(e, "subject"),
		Text:     c.textExpr(e, "text"),
	}
}

// scopedTimer turns the timer of a node or task into actions that start and cancel it, after the file's own.
func (c *compiler) scopedTimer(e *element, owner *graph.Element, startEvent string, cancelEvents ...string) {
	timer := c.timer(e, owner)
	timer.Name = cmp.Or(timer.Name, owner.Name)
	timer.Scoped = true
	if e.Data == "reminder" {
		timer.Action = c.taskMail(e, graph.SecondImplied, owner, "task-reminder")
	}
	start := c.newAction(e, graph.Itself, owner, graph.ForAction)
	cancel := c.newAction(e, graph.FirstImplied, owner, graph.ForAction)
	start.Name = timer.Name
	start.Body = timer
	cancel.Body = &graph.CancelTimer{Timer: timer}
	addToEvent(owner, startEvent, start)
	for _, event := range cancelEvents {
		addToEvent(owner, event, cancel)
	}
	c.deferred = append(c.deferred, func() {
		n := c.process.NodeOf(owner.ID)
		isPlainNode := n != nil && n.Children == nil
		if isPlainNode && timer.Transition != "" && n.Exit(timer.Transition) == nil {
			c.warn(e, "JP006", "the timer will not move the token: %v", n.NoExit(timer.Transition))
		}
	})
}

func (c *compiler) timer(e *element, owner *graph.Element) *graph.Timer {
	t := &graph.Timer{
		Name:       attr(e, "name"),
		Due:        c.due(e),
		Transition: attr(e, "transition"),
		Action:     c.onlyAction(e, owner),
	}
	var err error
	switch repeat := attr(e, "repeat"); {
	case repeat == "" || !flag(e, "repeat", true):
		return t
	case t.Transition != "":
		c.warn(e, "JP007", "a timer that has a transition does not repeat")
		return t
	case flag(e, "repeat", false):
		t.Repeat = t.Due.Offset
	default:
		t.Repeat, err = calendar.ParseDuration(repeat)
	}
	if err != nil {
		c.refuse(e, "JP002", "repeat: %v", err)
	} else if !t.Repeat.Positive() {
		c.refuse(e, "JP002", `repeat needs a duration of more than zero, such as "10 minutes"`)
	}
	return t
}

func (c *compiler) due(e *element) *graph.Due {
	text := c.required(e, "duedate")
	due, err := calendar.ParseDue(text)
	if err != nil && strings.TrimSpace(text) != "" {
		c.refuse(e, "JP002", "duedate: %v", err)
	}
	return &graph.Due{Base: c.expr(e, due.Base), Offset: due.Offset}
}

func (c *compiler) mappings(holder *element) (mappings []graph.Mapping) {
	for _, e := range children(holder, "variable") {
		name := c.required(e, "name")
		words := strings.FieldsFunc(strings.ToLower(cmp.Or(attr(e, "access"), "read,write")), func(r rune) bool { return r == ',' || r == ' ' })
		for _, word := range words {
			if !among("read write required", word) {
				c.warn(e, "JP007", "an access is read, write or required; %q is ignored", word)
			}
		}
		label, _ := xmltree.Attr(e, model.ExtensionNamespace, "label")
		mappings = append(mappings, graph.Mapping{
			Name:       name,
			MappedName: cmp.Or(attr(e, "mapped-name"), name),
			Read:       slices.Contains(words, "read"),
			Write:      slices.Contains(words, "write"),
			Required:   slices.Contains(words, "required"),
			Label:      label,
			Input:      c.inputType(e),
		})
	}
	return mappings
}

// inputType reads the kind of value that a form asks for in a variable.
func (c *compiler) inputType(variable *element) graph.InputType {
	text, isGiven := xmltree.Attr(variable, model.ExtensionNamespace, "type")
	if isGiven && !slices.Contains(graph.InputTypes, graph.InputType(text)) {
		c.warn(variable, "JP007", "the type of a variable is one of %v; %q is ignored", graph.InputTypes, text)
		return ""
	}
	return graph.InputType(text)
}
