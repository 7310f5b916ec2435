package bpelx

import (
	"cmp"

	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// rewriteActivity turns those of Oracle's activities that run here into standard ones. Package survey names the rest.
func (r *rewriter) rewriteActivity(e *xmltree.Node) {
	if e.NamespaceURI != Namespace {
		return
	}
	switch e.Data {
	case "dehydrate", "checkpoint":
		r.becomeActivity(e, "empty")
		xmltree.SetAttr(e, model.ExtensionNamespace, "transactionalBehavior", "commitAfter")
	case "validate":
		r.becomeActivity(e, "validate")
	case "flowN":
		r.rewriteFlowN(e)
	case "assert":
		r.rewriteAssert(e)
	case "replay":
		r.rewriteReplay(e)
	}
}

// rewriteFlowN makes a parallel forEach. Its counter hides the index variable, so that each branch has its own.
func (r *rewriter) rewriteFlowN(e *xmltree.Node) {
	count := syntax.TakeAttr(e, "N")
	index := syntax.TakeAttr(e, "indexVariable")
	if count == "" || index == "" {
		r.Refuse(e, code, "%s needs the attributes N and indexVariable", syntax.Describe(e))
	}
	r.becomeActivity(e, "forEach")
	setAttr(e, "parallel", "yes")
	setAttr(e, "counterName", cmp.Or(index, "index"))
	content := syntax.ChildrenWhere(e, func(inner *xmltree.Node) bool {
		return !syntax.Is(inner, "targets") && !syntax.Is(inner, "sources")
	})
	r.addText(e, "startCounterValue", "1")
	r.addText(e, "finalCounterValue", cmp.Or(count, "1"))
	scope := r.Add(e, "scope")
	for _, inner := range content {
		move(inner, scope, nil)
	}
}

// rewriteSkip puts an activity with a skipCondition into the else of an if.
func (r *rewriter) rewriteSkip(e *xmltree.Node) {
	condition := expressionOf(e, "skipCondition")
	if e.Parent == nil || e == r.File.Root || (!syntax.IsActivity(e) && e.NamespaceURI != Namespace) {
		return
	}
	drop(e, "skipCondition")
	if condition.text == "" {
		return
	}
	GatherLinks(r.Project, e)
	activity := standing(e)
	choice := r.Enclose(activity, "if")
	r.addExpression(choice, "condition", condition)
	r.Add(choice, "empty", "name", "skipped")
	move(activity, r.Add(choice, "else"), nil)
}

// restoreScope puts a scope around the activity of a handler or forEach, if a rewrite has left it without one.
func (r *rewriter) restoreScope(e *xmltree.Node) {
	isHandler := e.Parent != nil && syntax.Is(e.Parent, "eventHandlers")
	if !isHandler && !syntax.Is(e, "forEach") {
		return
	}
	if body := bodyOf(e); body != nil && !syntax.Is(body, "scope") {
		r.Enclose(body, "scope")
	}
}
