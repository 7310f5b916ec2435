package bpel

import (
	"encoding/xml"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/draft"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

const (
	behaviorAttribute   = "transactionalBehavior"
	failureAttribute    = "onFailure"
	faultAttribute      = "onFault"
	unknownKeyAttribute = "unknownKey"
)

func (c *compiler) checkExtensions(root *element) {
	for _, e := range selectAll(root, "bpel:extensions/bpel:extension[normalize-space(@mustUnderstand) = 'yes']") {
		namespace := attr(e, "namespace")
		isUnderstood := slices.ContainsFunc(c.Understood, func(name xml.Name) bool { return name.Space == namespace })
		if namespace != model.ExtensionNamespace && !isUnderstood {
			c.Refuse(e, "SA00009", "the process requires the extension %q, which is not supported; rewrite each use of it, and then remove this declaration", namespace)
		}
	}
}

func (c *compiler) transactionalBehavior(n *node) {
	for _, a := range n.element.Attr {
		if a.Name.Local != behaviorAttribute || (a.NamespaceURI != model.ExtensionNamespace && !strings.HasPrefix(a.NamespaceURI, draft.IBMNamespaces)) {
			continue
		}
		switch value := xmltree.TrimSpace(a.Value); value {
		case "participates":
		case "commitBefore":
			n.base.CommitBefore = true
		case "commitAfter":
			n.base.CommitAfter = true
		case "requiresOwn":
			n.base.CommitBefore = true
			n.base.CommitAfter = true
		default:
			c.Refuse(n.element, "BR102", "%s=%q has no meaning; write participates, commitBefore, commitAfter or requiresOwn", behaviorAttribute, value)
		}
	}
}

// checkOwnAttribute is the grammar of the attributes in the engine's namespace.
func (c *compiler) checkOwnAttribute(e *element, name, value string) {
	isActivity, isProcess := syntax.Grammar[syntax.GrammarName(e)].Activity, is(e, "process")
	checkValue := func(allowed ...string) {
		if !slices.Contains(allowed, value) {
			c.Refuse(e, "BR102", "%s=%q has no meaning; write %s", name, value, strings.Join(allowed, " or "))
		}
	}
	switch {
	case name == behaviorAttribute && isActivity:
	case name == failureAttribute && (isActivity || isProcess):
		checkValue("incident", "fault")
	case name == faultAttribute && (is(e, "scope") || isProcess):
		checkValue(string(model.StopAtFault), string(model.PropagateFault))
	case name == unknownKeyAttribute && (is(e, "receive") || is(e, "onMessage") || is(e, "onEvent")):
		checkValue("refuse", "wait")
	default:
		c.Refuse(e, "BR102", "<%s> has no attribute %s of %s, which has only %s, for activities, %s, also for the process, "+
			"%s, for scopes and the process, and %s, for receive, onMessage and onEvent",
			e.Data, name, model.ExtensionNamespace, behaviorAttribute, failureAttribute, faultAttribute, unknownKeyAttribute)
	}
}

func onFault(e *element, parent *model.Scope) model.OnFault {
	value, isSet := xmltree.Attr(e, model.ExtensionNamespace, faultAttribute)
	if !isSet && parent != nil {
		return parent.OnFault
	}
	return model.OnFault(xmltree.TrimSpace(value))
}

func refusesUnknownKey(e *element) bool {
	value, _ := xmltree.Attr(e, model.ExtensionNamespace, unknownKeyAttribute)
	return xmltree.TrimSpace(value) == "refuse"
}

func extensionContent(e *element) []*element {
	return childrenWhere(e, func(inner *element) bool { return !is(inner, "documentation") })
}

// checkExtensionActivity is the grammar of that element.
func (c *compiler) checkExtensionActivity(e *element) {
	content := extensionContent(e)
	if len(content) != 1 || content[0].NamespaceURI == model.Namespace {
		c.Refuse(e, "BR102", "<extensionActivity> holds exactly one element, of another namespace; names, <targets> and <sources> go on that element")
		return
	}
	inner := content[0]
	if c.AnnotationOf(inner).IsTask {
		c.checkGrammar(inner, definedTaskGrammar)
		return
	}
	switch p := syntax.Grammar[syntax.GrammarName(inner)]; {
	case p.Activity:
		c.checkGrammar(inner, p)
	case inner.NamespaceURI == model.ExtensionNamespace:
		c.Refuse(inner, "BR102", "%s has no activity <%s>, only <go> and <task>", model.ExtensionNamespace, inner.Data)
	default:
		c.reportUnknownWork(inner, "activity")
		for _, name := range []string{"targets", "sources"} {
			for _, ends := range children(inner, name) {
				c.checkGrammar(ends, syntax.Grammar[name])
			}
		}
	}
}

// reportUnknownWork reports an extension activity or assign operation that the engine does not have. The standard lets it do
// nothing if the process declares its extension as optional.
func (c *compiler) reportUnknownWork(e *element, kind string) {
	declares := func(extension *element) bool { return attr(extension, "namespace") == e.NamespaceURI }
	if c.Edition == dialect.FirstEdition || slices.ContainsFunc(grouped(c.File.Root, "extension"), declares) {
		c.Warn(e, "BR105", "the %s <%s> of %s is not understood and does nothing", kind, xmltree.Tag(e), e.NamespaceURI)
	} else {
		c.Refuse(e, "BR105", "the %s <%s> of %s is not understood; write what it does with standard activities", kind, xmltree.Tag(e), e.NamespaceURI)
	}
}

func (c *compiler) extensionActivity(parent *node, r role, outer *element) model.Activity {
	e := outer
	if content := extensionContent(outer); len(content) > 0 {
		e = content[0]
	}
	begin := func(kind string, a model.Activity) *node {
		n := c.add(parent, r, e, c.ids[outer], kind, a)
		c.linkEnds(n)
		c.transactionalBehavior(n)
		return n
	}
	if annotation := c.AnnotationOf(e); annotation.IsTask {
		a := &model.Task{}
		c.definedTask(begin("task", a), a, annotation.Task)
		return a
	}
	switch syntax.GrammarName(e) {
	case "run:go":
		a := &model.Snippet{}
		c.snippet(begin("go", a), a)
		return a
	case "run:task":
		a := &model.Task{}
		c.task(begin("task", a), a)
		return a
	}
	return begin("empty", &model.Empty{}).activity
}

// onFailure reads what an invoke says about failed calls, or else the nearest element around it that says something.
func (c *compiler) onFailure(e *element) (policy outline.OnFailure) {
	for ; e != nil; e = e.Parent {
		if value, set := xmltree.Attr(e, model.ExtensionNamespace, failureAttribute); set {
			if xmltree.TrimSpace(value) == "fault" {
				policy.Fault = message.PartnerFailure
			}
			break
		}
		if ofDialect, says := c.FailurePolicy(e); says {
			return ofDialect
		}
	}
	return policy
}
