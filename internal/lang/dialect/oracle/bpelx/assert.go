package bpelx

import (
	"github.com/antchfx/xmlquery"

	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// ownPrefix is declared on an added element that needs a name in Oracle's namespace.
const ownPrefix = "bpelx-rewritten"

// setFaultName names one of Oracle's faults on a throw or catch.
func setFaultName(e *xmltree.Node, local string) {
	xmltree.Declare(e, ownPrefix, Namespace)
	setAttr(e, "faultName", ownPrefix+":"+local)
}

// rewriteAssert makes an if that throws in its else.
func (r *rewriter) rewriteAssert(e *xmltree.Node) {
	condition := expressionOf(e, "expression")
	message := expressionOf(e, "message")
	if condition.text == "" {
		r.Refuse(e, code, "%s needs an expression", syntax.Describe(e))
		condition.text = "true()"
	}
	for _, name := range []string{"expression", "message"} {
		drop(e, name)
		syntax.TakeAttr(e, name)
	}
	fault := syntax.TakeAttr(e, "faultName")
	r.becomeActivity(e, "if")
	r.addExpression(e, "condition", condition)
	r.Add(e, "empty")
	throw := r.Add(r.Add(e, "else"), "throw", "name", syntax.Attr(e, "name"), "faultName", fault)
	if fault == "" {
		setFaultName(throw, "assertFailure")
	}
	if message.text != "" {
		reason := r.addExpression(throw, "message", message)
		xmlquery.RemoveFromTree(reason) // The grammar has no place for it, and it has its own prefixes.
		r.Annotate(throw).Reason = reason
	}
}

// rewriteAssertions makes activities of the assertions on a message.
func (r *rewriter) rewriteAssertions(e *xmltree.Node) {
	switch {
	case syntax.Is(e, "invoke"), syntax.Is(e, "receive"), syntax.Is(e, "reply"):
		r.surround(e, takeAssertions(e, "preAssert"), takeAssertions(e, "postAssert"))
	case syntax.Is(e, "onMessage"), syntax.Is(e, "onEvent"):
		body := bodyOf(e)
		if syntax.Is(e, "onEvent") && body != nil && syntax.Is(body, "scope") {
			body = bodyOf(body)
		}
		if body != nil {
			r.surround(body, takeAssertions(e, "postAssert"), nil)
		}
	}
}

// takeAssertions removes those of a kind from an element. In 2.0 they stand in an element whose name is their plural.
func takeAssertions(e *xmltree.Node, local string) []*xmltree.Node {
	assertions := children(e, local)
	for _, wrapper := range children(e, local+"s") {
		assertions = append(assertions, children(wrapper, local)...)
	}
	for _, assertion := range assertions {
		keepPrefixes(assertion, assertion)
		xmlquery.RemoveFromTree(assertion)
	}
	drop(e, local+"s")
	return assertions
}

func (r *rewriter) surround(activity *xmltree.Node, before, after []*xmltree.Node) {
	if len(before)+len(after) == 0 {
		return
	}
	sequence := r.Enclose(activity, "sequence")
	for _, assertion := range before {
		xmltree.Insert(sequence, assertion, activity)
		r.rewriteAssert(assertion)
	}
	for _, assertion := range after {
		xmltree.Append(sequence, assertion)
		r.rewriteAssert(assertion)
	}
}
