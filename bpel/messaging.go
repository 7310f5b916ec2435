package bpel

import (
	"encoding/xml"
	"slices"

	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
)

// inbound is a receive, onMessage or onEvent. Its node is the receive, the pick, or the scope of the onEvent.
type inbound struct {
	*model.Inbound
	node    *node
	element *element
}

// operation resolves the partner link and operation of an element, in one of the link's two roles.
func (c *compiler) operation(n *node, e *element, role string) (*model.PartnerLink, *wsdl.Operation) {
	p := c.partnerLink(n, e)
	if p == nil {
		return nil, nil
	}
	portType := p.MyRole
	if role == "partnerRole" {
		portType = p.PartnerRole
	}
	if portType == nil {
		code := "SA00010"
		if is(e, "onEvent") {
			code = "SA00084"
		}
		c.Refuse(e, code, "<%s> needs a partner link with a %s, and %q, declared at line %d, has none; add the role or use another link",
			e.Data, role, p.Name, p.Pos.Line)
	}
	if portType == nil || portType == model.UnknownRole {
		return p, nil
	}
	if stated, ok := c.qname(e, "portType"); ok && stated != portType.Name {
		c.Tolerate(e, "SA00005", "the %s of partner link %q has the port type %s, not %s; correct portType or leave it out",
			role, p.Name, written(e, portType.Name), attr(e, "portType"))
	}
	return p, c.operationOf(e, portType)
}

// operationOf resolves the operation of an element in a port type.
func (c *compiler) operationOf(e *element, portType *wsdl.PortType) *wsdl.Operation {
	name := attr(e, "operation")
	o := portType.Operation(name)
	if o == nil && name != "" {
		var names []string
		for _, other := range portType.Operations {
			names = append(names, other.Name)
		}
		c.Refuse(e, "SA00010", "port type %s has no operation %q; %s", written(e, portType.Name), name, finding.Hint(name, names, "add it to the port type"))
	}
	if o == nil || !c.sound(o.Flaw) {
		return nil
	}
	return o
}

// usable returns the message if it is there and has no flaw.
func (c *compiler) usable(m *wsdl.Message) *wsdl.Message {
	if m == nil || !c.sound(m.Flaw) {
		return nil
	}
	return m
}

func (c *compiler) exchange(n *node, e *element) *model.MessageExchange {
	name := attr(e, "messageExchange")
	x := lookup(n, exchangesOf, name)
	if x == nil || c.undeclared[x] {
		c.Tolerate(e, "SA00061", "message exchange %q is not declared; %s", name,
			finding.Hint(name, visible(n, exchangesOf), "declare it in a scope around both the request and its reply"))
		if is(e, "onEvent") {
			c.Tolerate(e, "SA00089", "neither the scope of this onEvent nor one around it declares the message exchange %q", name)
		}
	}
	if x == nil {
		x = c.implyExchange(name)
	}
	return x
}

// implyExchange declares a message exchange in the process, since to ODE a name is all there is to one.
func (c *compiler) implyExchange(name string) *model.MessageExchange {
	users := selectAll(c.File.Root, "descendant::*[@messageExchange]")
	first := users[slices.IndexFunc(users, func(e *element) bool { return attr(e, "messageExchange") == name })]
	root := c.nodes[0]
	x := &model.MessageExchange{Declaration: c.declaration(root, first, c.beyond(first, 2), name)}
	root.exchanges[name] = x
	c.undeclared[x] = true
	return x
}

// accept fills in all of an Inbound but its variables.
func (c *compiler) accept(n *node, e *element, in *model.Inbound) {
	in.RefusesUnknownKey = refusesUnknownKey(e)
	in.ID, in.Pos = c.ids[e], c.File.Pos(e)
	in.PartnerLink, in.Operation = c.operation(n, e, "myRole")
	in.Exchange = c.exchange(n, e)
	if in.Operation != nil {
		in.Message = c.usable(in.Operation.Input)
	}
	in.Correlations = c.correlations(n, e, in.Message)
	c.inbound = append(c.inbound, &inbound{in, n, e})
}

func (c *compiler) receive(n *node, a *model.Receive) {
	a.In = &model.Inbound{CreateInstance: yes(n.element, "createInstance")}
	c.accept(n, n.element, a.In)
	c.payload(n, n.element, &a.In.Payload, receiveForm)
}

func (c *compiler) pick(n *node, a *model.Pick) {
	starts := yes(n.element, "createInstance")
	for _, e := range children(n.element, "onMessage") {
		branch := &model.OnMessage{Inbound: model.Inbound{CreateInstance: starts}}
		c.accept(n, e, &branch.Inbound)
		c.payload(n, e, &branch.Payload, onMessageForm)
		branch.Body = c.body(n, inBody, e)
		a.Messages = append(a.Messages, branch)
	}
	for _, e := range children(n.element, "onAlarm") {
		if starts {
			c.Refuse(e, "SA00062", "a pick that creates the instance has no time before its message; remove the onAlarm or createInstance")
		}
		timeout := c.timeout(n, e, child(e, "for"), child(e, "until"), true)
		a.Alarms = append(a.Alarms, &model.PickAlarm{ID: c.ids[e], Pos: c.File.Pos(e), Timeout: timeout, Body: c.body(n, inBody, e)})
	}
}

func (c *compiler) reply(n *node, a *model.Reply) {
	e := n.element
	a.PartnerLink, a.Operation = c.operation(n, e, "myRole")
	a.Exchange = c.exchange(n, e)
	fault, isFault := c.qname(e, "faultName")
	switch {
	case a.Operation == nil:
	case a.Operation.Output == nil:
		c.Refuse(e, "BR102", "operation %q is one-way and has no reply; remove the <reply> or give the operation an output", a.Operation.Name)
		a.Operation = nil
	case isFault:
		if f := c.declaredFault(e, a.Operation, fault); f != nil {
			a.Fault = f.Name
			a.Message = c.usable(f.Message)
		}
	case attr(e, "faultName") == "":
		a.Message = c.usable(a.Operation.Output)
	}
	a.Correlations = c.correlations(n, e, a.Message)
	c.payload(n, e, &a.Payload, replyForm)
	c.replies = append(c.replies, n)
}

func (c *compiler) declaredFault(e *element, o *wsdl.Operation, name xml.Name) *wsdl.Fault {
	var names []string
	for _, f := range o.Faults {
		if f.Name.Local == name.Local {
			if f.Name != name {
				c.Tolerate(e, "SA00010", "a fault is in the namespace of its port type; write faultName=%q", written(e, f.Name))
			}
			return f
		}
		names = append(names, f.Name.Local)
	}
	c.Refuse(e, "SA00010", "operation %q declares no fault %q; %s", o.Name, name.Local, finding.Hint(name.Local, names, "add it to the operation"))
	return nil
}

// invokeWithHandlers returns the invoke, or the scope that its handlers imply.
func (c *compiler) invokeWithHandlers(parent *node, r role, e *element) model.Activity {
	if child(e, "catch") == nil && child(e, "catchAll") == nil && child(e, "compensationHandler") == nil {
		return build(c, parent, r, e, c.invoke)
	}
	outer := c.addScope(parent, r, e, c.ids[e]+1, "scope")
	c.linkEnds(outer)
	c.catches(outer, e)
	c.compensationHandler(outer)
	a := &model.Invoke{}
	n := c.add(outer, inBody, e, c.ids[e], e.Data, a)
	c.transactionalBehavior(n)
	c.invoke(n, a)
	outer.scope().Body = a
	return outer.activity
}

func (c *compiler) invoke(n *node, a *model.Invoke) {
	e := n.element
	a.PartnerLink, a.Operation = c.operation(n, e, "partnerRole")
	if a.Operation != nil {
		a.Request.Message = c.usable(a.Operation.Input)
		a.Response.Message = c.usable(a.Operation.Output)
		for _, f := range a.Operation.Faults {
			c.sound(f.Message.Flaw)
		}
	}
	a.OnFailure = c.onFailure(e)
	oneWay := a.Operation != nil && a.Operation.Output == nil
	c.payload(n, e, &a.Request, requestForm)
	if !oneWay {
		c.payload(n, e, &a.Response, responseForm)
	} else if attr(e, "outputVariable") != "" || child(e, "fromParts") != nil {
		c.Tolerate(e, "SA00047", "operation %q is one-way, so there is no answer to store; remove outputVariable or <fromParts>", a.Operation.Name)
	}
	for _, use := range grouped(e, "correlation") {
		c.invokeCorrelation(n, use, a, oneWay)
	}
}

func (c *compiler) invokeCorrelation(n *node, e *element, a *model.Invoke, oneWay bool) {
	pattern := attr(e, "pattern")
	switch {
	case oneWay && pattern != "":
		c.Tolerate(e, "SA00046", "operation %q is one-way, so its correlations take no pattern; remove it", a.Operation.Name)
		pattern = "request"
	case !oneWay && pattern == "" && a.Operation != nil:
		c.Refuse(e, "SA00046", `operation %q has a request and a response; say which carries set %q with pattern="request", "response" or "request-response"`,
			a.Operation.Name, attr(e, "set"))
	}
	if pattern != "response" {
		a.Request.Correlations = append(a.Request.Correlations, c.correlation(n, e, a.Request.Message))
	}
	if pattern == "response" || pattern == "request-response" {
		use := c.correlation(n, e, a.Response.Message)
		if pattern == "request-response" {
			use.Initiate = model.InitiateNo
		}
		a.Response.Correlations = append(a.Response.Correlations, use)
	}
}

func (c *compiler) correlations(n *node, holder *element, m *wsdl.Message) (uses []model.Correlation) {
	for _, e := range grouped(holder, "correlation") {
		if attr(e, "pattern") != "" {
			c.Tolerate(e, "SA00046", "only the correlations of an <invoke> take a pattern; remove it")
		}
		uses = append(uses, c.correlation(n, e, m))
	}
	return uses
}

var initiates = map[string]model.Initiate{"yes": model.InitiateYes, "join": model.InitiateJoin}

func (c *compiler) correlation(n *node, e *element, m *wsdl.Message) model.Correlation {
	name, inEvent := attr(e, "set"), is(e.Parent.Parent, "onEvent")
	if name == "" {
		return model.Correlation{}
	}
	use := model.Correlation{Set: lookup(n, correlationSetsOf, name), Initiate: initiates[attr(e, "initiate")]}
	if use.Set == nil {
		code := "BR103"
		if inEvent {
			code = "SA00088"
		}
		c.Refuse(e, code, "correlation set %q is not declared; %s", name, finding.Hint(name, visible(n, correlationSetsOf), "declare it in <correlationSets>"))
		return use
	}
	for _, p := range use.Set.Properties {
		alias := c.aliasOf(e, &model.Variable{Message: m}, p)
		if alias == nil && m != nil && inEvent && use.Set.Scope == n.scope() {
			c.Refuse(e, "SA00088", "%q means the set at line %d, since an onEvent looks in its own scope first, and that set does not fit message %s",
				name, use.Set.Pos.Line, written(e, m.Name))
		}
		use.Aliases = append(use.Aliases, alias)
	}
	return use
}
