package bpel

import (
	"cmp"
	"encoding/xml"
	"slices"

	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
)

func (c *compiler) buildProcess(e *element) {
	c.process.Name = xml.Name{Space: attr(e, "targetNamespace"), Local: attr(e, "name")}
	n := c.addScope(nil, inBody, e, c.ids[e], "process")
	c.process.Root = n.scope()
	c.declareDefaultExchange(n)
	c.declareConversations(n)
	c.fillScope(n)
	c.searches(n)
	// Children that are out of order are tolerated, so the order of building need not be that of the document.
	slices.SortFunc(c.process.PartnerLinks, func(a, b *model.PartnerLink) int { return cmp.Compare(a.ID, b.ID) })
	slices.SortFunc(c.inbound, func(a, b *inbound) int { return cmp.Compare(a.ID, b.ID) })
	for _, in := range c.inbound {
		c.process.Inbound = append(c.process.Inbound, in.Inbound)
	}
}

// addScope makes the node of a scope, a process, a catch or an invoke's implied scope.
func (c *compiler) addScope(parent *node, r role, e *element, id model.ID, kind string) *node {
	s := &model.Scope{}
	n := c.add(parent, r, e, id, kind, s)
	n.variables = map[string]*model.Variable{}
	n.partnerLinks = map[string]*model.PartnerLink{}
	n.correlationSets = map[string]*model.CorrelationSet{}
	n.exchanges = map[string]*model.MessageExchange{}
	if outer, _ := n.enclosing(); outer != nil {
		s.Parent = outer.scope()
	}
	s.ExitOnStandardFault = inherited(e, "exitOnStandardFault", s.Parent != nil && s.Parent.ExitOnStandardFault)
	s.OnFault = onFault(e, s.Parent)
	if c.AnnotationOf(e).IsSubprocess {
		n.outside = c.nodes[0]
	}
	return n
}

// openScope begins a <scope>. The caller may then declare implicit variables, and must call fillScope.
func (c *compiler) openScope(parent *node, r role, e *element) *node {
	n := c.addScope(parent, r, e, c.ids[e], "scope")
	c.linkEnds(n)
	c.transactionalBehavior(n)
	if yes(e, "isolated") {
		for outer := range parent.selfAndAncestors() {
			if outer.isolated() {
				c.Refuse(e, "SA00091", "isolated scopes do not nest, and this one lies in the isolated %s; remove one isolated=\"yes\"", locate(outer.element))
				break
			}
		}
		n.scope().Isolated = true
	}
	c.declareConversations(n)
	return n
}

// openHandlerScope begins the scope of an onEvent, onAlarm or forEach.
func (c *compiler) openHandlerScope(parent *node, r role, holder *element) *node {
	if e := child(holder, "scope"); e != nil {
		return c.openScope(parent, r, e)
	}
	// The grammar pass has refused this. Carry on as if the scope were there, to check what it should hold.
	return c.addScope(parent, r, holder, c.ids[holder]+1, "scope")
}

func (c *compiler) fillScope(n *node) *model.Scope {
	s, e := n.scope(), n.element
	c.declareVariables(n)
	if handlers := child(e, "faultHandlers"); handlers != nil {
		c.catches(n, handlers)
		if len(s.Catches) == 0 {
			c.Tolerate(handlers, "SA00080", "<faultHandlers> needs a <catch> or <catchAll>; add one or remove it")
		}
	}
	c.compensationHandler(n)
	if handler := child(e, "terminationHandler"); handler != nil {
		s.Termination = c.body(n, inTermination, handler)
		s.TerminationPos = c.File.Pos(handler)
	}
	if handlers := child(e, "eventHandlers"); handlers != nil {
		c.eventHandlers(n, handlers)
	}
	s.Body = c.body(n, inBody, e)
	return s
}

func (c *compiler) compensationHandler(n *node) {
	handler := child(n.element, "compensationHandler")
	if handler == nil {
		return
	}
	if outer, r := n.enclosing(); outer != nil && (r.isFCT() || outer.role == inCatch) {
		c.Tolerate(handler, "SA00079", "%s is the outermost scope in a fault, compensation or termination handler, so nothing can compensate it; remove this handler or add a scope around it",
			describe(n.element))
	}
	n.scope().Compensation = c.body(n, inCompensation, handler)
	n.scope().CompensationPos = c.File.Pos(handler)
}

// standardFaults are those that exitOnStandardFault turns into an exit: all but joinFailure.
var standardFaults = []string{
	"ambiguousReceive", "completionConditionFailure", "conflictingReceive", "conflictingRequest", "correlationViolation",
	"invalidBranchCondition", "invalidExpressionValue", "invalidVariables", "mismatchedAssignmentFailure", "missingReply",
	"missingRequest", "scopeInitializationFailure", "selectionFailure", "subLanguageExecutionFault",
	"uninitializedPartnerRole", "uninitializedVariable", "unsupportedReference", "xsltInvalidSource", "xsltStylesheetNotFound",
}

// catches builds the fault handlers that stand in a <faultHandlers> or an <invoke>.
func (c *compiler) catches(n *node, holder *element) {
	type selector struct{ fault, message, element, typ xml.Name }
	s, seen := n.scope(), map[selector]*element{}
	for _, e := range slices.Concat(children(holder, "catch"), children(holder, "catchAll")) {
		body := c.addScope(n, inCatch, e, c.ids[e], e.Data)
		handler := &model.Catch{All: c.takesAllFaults(e), Body: body.scope()}
		if !handler.All && c.catchSelector(body, handler) {
			key := selector{fault: handler.Fault}
			if v := handler.Variable; v != nil && v.Message != nil {
				key.message = v.Message.Name
			} else if v != nil && v.Type != nil {
				key.typ = v.Type.Name
			} else if v != nil {
				key.element = v.Element.Name
			}
			if first := seen[key]; first != nil {
				c.Tolerate(e, "SA00093", "the <catch> at line %d takes the same faults, so this one never runs; remove one", first.LineNumber)
			} else {
				seen[key] = e
			}
		}
		if s.ExitOnStandardFault && handler.Fault.Space == model.Namespace && slices.Contains(standardFaults, handler.Fault.Local) {
			c.Tolerate(e, "SA00003", "%s ends the instance here and cannot be caught; write exitOnStandardFault=\"no\" on the scope, or remove this <catch>", attr(e, "faultName"))
		}
		handler.Body.Body = c.body(body, inBody, e)
		s.Catches = append(s.Catches, handler)
	}
}

func (c *compiler) takesAllFaults(handler *element) bool {
	isBare := countAttributes(handler, "faultName", "faultVariable", "faultMessageType", "faultElement") == 0
	return is(handler, "catchAll") || (isBare && c.Habits.BareCatchTakesAll)
}

// catchSelector reads which faults a catch takes, and tells whether that is clear.
func (c *compiler) catchSelector(body *node, handler *model.Catch) bool {
	e := body.element
	var named bool
	handler.Fault, named = c.qname(e, "faultName")
	name := attr(e, "faultVariable")
	types := countAttributes(e, "faultMessageType", "faultElement")
	if c.AnnotationOf(e).FaultType != "" {
		types++
	}
	if name == "" {
		if types > 0 {
			c.Refuse(e, "SA00081", "faultMessageType and faultElement give the type of a faultVariable; name one, or remove them")
		} else if attr(e, "faultName") == "" {
			c.Refuse(e, "BR102", "<catch> needs a faultName or a faultVariable; to take every fault write <catchAll>")
		}
		return named && types == 0
	}
	if types == 0 && c.Habits.HandlersUseOuterVariables {
		handler.Variable = c.outerFaultVariable(body, name)
		return handler.Variable != nil && (named || attr(e, "faultName") == "")
	}
	v := c.declareVariable(body, e, c.ids[e]+1, name)
	handler.Variable = v
	if types != 1 {
		c.Refuse(e, "SA00081", "faultVariable %q needs either faultMessageType or faultElement, and not both", name)
		return false
	}
	v.Message = c.messageType(e, "faultMessageType")
	v.Element = c.schemaElement(e, "faultElement")
	v.Type = definition(c, e, c.AnnotationOf(e).FaultType, wsdl.TypeKind, c.process.Schemas.Type)
	return hasType(v) && (named || attr(e, "faultName") == "")
}

// outerFaultVariable resolves the variable of a catch that does not declare it. It returns nil if that cannot take a fault.
func (c *compiler) outerFaultVariable(body *node, name string) *model.Variable {
	v := c.access(body, body.element, name, writes)
	switch {
	case !hasType(v):
		return nil
	case v.Type != nil:
		c.Refuse(body.element, "SA00081", "faultVariable %q has %s, which no fault has; declare it with the fault's messageType", name, typeText(body.element, v))
		return nil
	}
	return v
}
