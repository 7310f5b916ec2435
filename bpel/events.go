package bpel

import (
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
)

func (c *compiler) eventHandlers(n *node, handlers *element) {
	s := n.scope()
	for _, e := range children(handlers, "onEvent") {
		s.OnEvents = append(s.OnEvents, c.onEvent(n, e))
	}
	for _, e := range children(handlers, "onAlarm") {
		alarm := &model.OnAlarm{ID: c.ids[e], Pos: c.File.Pos(e), RepeatEvery: c.duration(n, child(e, "repeatEvery"))}
		alarm.Timeout = c.timeout(n, e, child(e, "for"), child(e, "until"), alarm.RepeatEvery == nil)
		alarm.Body = c.fillScope(c.openHandlerScope(n, inEvent, e))
		s.OnAlarms = append(s.OnAlarms, alarm)
	}
	if len(s.OnEvents)+len(s.OnAlarms) == 0 {
		c.Tolerate(handlers, "SA00083", "<eventHandlers> needs an <onEvent> or <onAlarm>; add one or remove it")
	}
}

// onEvent resolves its names from inside its scope, although the element stands outside.
func (c *compiler) onEvent(owner *node, e *element) *model.OnEvent {
	event := &model.OnEvent{}
	n := c.openHandlerScope(owner, inEvent, e)
	c.declareDefaultExchange(n)
	c.accept(n, e, &event.Inbound)
	if c.Habits.HandlersUseOuterVariables && countAttributes(e, "messageType", "element") == 0 {
		c.payload(n, e, &event.Payload, onMessageForm)
	} else {
		c.declareEventVariables(n, e, &event.Payload)
	}
	event.Body = c.fillScope(n)
	return event
}

func (c *compiler) declareEventVariables(n *node, e *element, p *model.Payload) {
	parts, name := grouped(e, "fromPart"), attr(e, "variable")
	if len(parts) > 0 && countAttributes(e, "variable", "messageType", "element") > 0 {
		c.Refuse(e, "SA00085", "an onEvent with <fromParts> takes no variable, messageType or element; remove them or the parts")
	}
	if c.Habits.PartsAreParameters && name == "" {
		c.declareEventParameters(n, e, p)
		return
	}
	c.checkPresence(e, p.Message, "variable", "fromPart")
	var declared model.Variable
	if len(parts) == 0 {
		declared = c.eventType(e, p.Message)
	}
	if name != "" {
		p.Variable = c.declareVariable(n, e, c.ids[e]+1, name)
		p.Variable.Message = declared.Message
		p.Variable.Element = declared.Element
	}
	for _, from := range parts {
		v := c.declareVariable(n, from, c.ids[from], attr(from, "toVariable"))
		if part := c.payloadPart(from, p.Message, "SA00053"); part != nil {
			v.Element = part.Element
			v.Type = part.Type
			p.Parts = append(p.Parts, model.PartVariable{Part: part, Variable: v})
		}
	}
}

// eventType returns a variable with the type that an onEvent states, or that it should have stated.
func (c *compiler) eventType(e *element, m *wsdl.Message) model.Variable {
	v := model.Variable{Message: c.messageType(e, "messageType"), Element: c.schemaElement(e, "element")}
	advice := "give the messageType of the operation's input"
	if m != nil {
		advice = "write " + fittingTypes(e, m)
	}
	switch stated := countAttributes(e, "messageType", "element"); {
	case stated == 0 && attr(e, "variable") != "":
		c.Tolerate(e, "SA00090", "the onEvent declares variable %q without a type; %s", attr(e, "variable"), advice)
		return model.Variable{Message: m}
	case stated == 2:
		c.Refuse(e, "SA00090", "an onEvent takes messageType or element, and not both; %s", advice)
		return model.Variable{}
	case m != nil && hasType(&v) && !fits(&v, m):
		c.Refuse(e, "SA00087", "%s is not what operation %q receives; %s", typeText(e, &v), attr(e, "operation"), advice)
	}
	return v
}
