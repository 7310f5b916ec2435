package bpel

import (
	"math"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

// body builds the one activity in an element. It builds any further ones too, though the grammar pass has refused
// them, so that their links and start activities are not missed.
func (c *compiler) body(parent *node, r role, holder *element) model.Activity {
	if all := c.activities(parent, r, holder); len(all) > 0 {
		return all[0]
	}
	return nil
}

func (c *compiler) activities(parent *node, r role, holder *element) (built []model.Activity) {
	for _, e := range childrenWhere(holder, isActivity) {
		built = append(built, c.activity(parent, r, e))
	}
	return built
}

// begin makes the node of an activity, with its standard attributes and elements.
func (c *compiler) begin(parent *node, r role, e *element, a model.Activity) *node {
	n := c.add(parent, r, e, c.ids[e], e.Data, a)
	c.linkEnds(n)
	c.transactionalBehavior(n)
	return n
}

// build begins an activity of the type that fill takes, and lets fill do the rest.
func build[T any, P interface {
	*T
	model.Activity
}](c *compiler, parent *node, r role, e *element, fill func(*node, P)) model.Activity {
	a := P(new(T))
	fill(c.begin(parent, r, e, a), a)
	return a
}

func (c *compiler) activity(parent *node, r role, e *element) model.Activity {
	if source := c.AnnotationOf(e).Snippet; source != nil {
		return c.embeddedSnippet(parent, r, e, *source)
	}
	switch e.Data {
	case "assign":
		return build(c, parent, r, e, c.assign)
	case "compensate", "compensateScope":
		return build(c, parent, r, e, c.compensate)
	case "exit":
		return c.begin(parent, r, e, &model.Exit{}).activity
	case "extensionActivity":
		return c.extensionActivity(parent, r, e)
	case "flow":
		return build(c, parent, r, e, c.flow)
	case "forEach":
		return build(c, parent, r, e, c.forEach)
	case "if":
		return build(c, parent, r, e, c.conditional)
	case "invoke":
		return c.invokeWithHandlers(parent, r, e)
	case "pick":
		return build(c, parent, r, e, c.pick)
	case "receive":
		return build(c, parent, r, e, c.receive)
	case "repeatUntil":
		return build(c, parent, r, e, c.repeatUntil)
	case "reply":
		return build(c, parent, r, e, c.reply)
	case "rethrow":
		return build(c, parent, r, e, c.rethrow)
	case "scope":
		return c.fillScope(c.openScope(parent, r, e))
	case "sequence":
		return build(c, parent, r, e, c.sequence)
	case "throw":
		return build(c, parent, r, e, c.throw)
	case "validate":
		return build(c, parent, r, e, c.validate)
	case "wait":
		return build(c, parent, r, e, c.wait)
	case "while":
		return build(c, parent, r, e, c.while)
	}
	return c.begin(parent, r, e, &model.Empty{}).activity
}

func (c *compiler) sequence(n *node, a *model.Sequence) {
	a.Children = c.activities(n, inBody, n.element)
}

func (c *compiler) conditional(n *node, a *model.If) {
	for _, e := range append([]*element{n.element}, children(n.element, "elseif")...) {
		a.Branches = append(a.Branches, model.Branch{Pos: c.File.Pos(e), Condition: c.expression(n, child(e, "condition")), Body: c.body(n, inBody, e)})
	}
	for _, e := range children(n.element, "else") {
		a.Branches = append(a.Branches, model.Branch{Pos: c.File.Pos(e), Body: c.body(n, inBody, e)})
	}
}

func (c *compiler) while(n *node, a *model.While) {
	a.Condition = c.expression(n, child(n.element, "condition"))
	a.Body = c.body(n, inBody, n.element)
}

func (c *compiler) repeatUntil(n *node, a *model.RepeatUntil) {
	a.Body = c.body(n, inBody, n.element)
	a.Condition = c.expression(n.beside(), child(n.element, "condition"))
}

func (c *compiler) wait(n *node, a *model.Wait) {
	a.Timeout = c.timeout(n, n.element, child(n.element, "for"), child(n.element, "until"), true)
}

func (c *compiler) throw(n *node, a *model.Throw) {
	a.Fault, _ = c.qname(n.element, "faultName")
	a.Variable = c.access(n, n.element, attr(n.element, "faultVariable"), reads)
	a.Reason = c.expression(n, c.AnnotationOf(n.element).Reason)
}

func (c *compiler) rethrow(n *node, a *model.Rethrow) {
	for at := range n.selfAndAncestors() {
		if at.role == inCatch {
			a.Owner = at.parent.scope()
			return
		}
	}
	c.Refuse(n.element, "SA00006", "there is no fault to rethrow outside a <catch> or <catchAll>; move it there, or write <throw>")
}

func (c *compiler) validate(n *node, a *model.Validate) {
	for name := range strings.FieldsSeq(attr(n.element, "variables")) {
		a.Variables = append(a.Variables, c.variable(n, n.element, name))
	}
}

func (c *compiler) forEach(n *node, a *model.ForEach) {
	e := n.element
	start := child(e, "startCounterValue")
	final := child(e, "finalCounterValue")
	branches := child(child(e, "completionCondition"), "branches")
	a.Parallel = yes(e, "parallel")
	a.SuccessfulOnly = yes(branches, "successfulBranchesOnly")
	a.Start = c.expression(n, start)
	a.Final = c.expression(n, final)
	a.Branches = c.expression(n, branches)

	first, firstKnown := c.constantCount(start, a.Start, "SA00074")
	last, lastKnown := c.constantCount(final, a.Final, "SA00074")
	wanted, wantedKnown := c.constantCount(branches, a.Branches, "SA00075")
	if rounds := max(last-first+1, 0); firstKnown && lastKnown && wantedKnown && wanted > rounds {
		c.Tolerate(branches, "SA00075", "the forEach waits for %d branches but has only %d; lower <branches> or widen the range", wanted, rounds)
	}

	body := c.openHandlerScope(n, inBody, e)
	if a.Parallel {
		c.declareDefaultExchange(body)
	}
	a.Counter = c.declareVariable(body, e, c.ids[e]+1, attr(e, "counterName"))
	a.Counter.Type = xsd.Builtin("unsignedInt")
	a.Body = c.fillScope(body)
}

// constantCount returns the value of an expression that is a constant xsd:unsignedInt, and reports any other constant.
func (c *compiler) constantCount(e *element, x *model.Expr, code string) (count int64, known bool) {
	if x == nil || x.XPath == nil {
		return 0, false
	}
	value, constant := x.XPath.Constant()
	if !constant {
		return 0, false
	}
	number := value.Number()
	if number != math.Trunc(number) || number < 0 || number > math.MaxUint32 {
		c.Tolerate(e, code, "<%s> is %s; it must be a whole number from 0 to %d", e.Data, x.Text, uint32(math.MaxUint32))
		return 0, false
	}
	return int64(number), true
}
