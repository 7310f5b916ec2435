package people

import (
	"cmp"
	"encoding/xml"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// interactions are the children of a people activity of which it has one.
var interactions = []string{"task", "localTask", "remoteTask", "notification", "localNotification", "remoteNotification"}

// activity reads a people activity. It returns nil after a report.
func (r *reader) activity(e *xmltree.Node) *dialect.Task {
	isSkippable := slices.Contains([]string{"yes", "true"}, syntax.TakeAttr(e, "isSkipable"))
	syntax.TakeAttr(e, "dontShareComments") // Tasks have no comments here.
	r.readOtherChildren(e)
	uses := syntax.ChildrenWhere(e, func(inner *xmltree.Node) bool { return slices.Contains(interactions, inner.Data) })
	if len(uses) != 1 {
		r.Refuse(e, malformed, "%s needs exactly one of %s", syntax.Describe(e), finding.Quoted(interactions))
		return nil
	}
	use := uses[0]
	expiration := r.scheduledActions(e)
	definition := r.definitionOf(use)
	if definition == nil {
		return nil
	}
	task := &dialect.Task{
		TaskDefinition: r.definition(definition, use),
		IsNotification: definition.Data == "notification",
		Skippable:      isSkippable,
		FailureFault:   xml.Name{Space: e.NamespaceURI, Local: "nonRecoverableError"},
		Deadlines:      append(r.deadlines(definition), expiration...),
	}
	if strings.HasPrefix(use.Data, "remote") {
		task.Request = r.operation(use, "partnerLink", "partnerLink", "operation")
		if syntax.Attr(use, "responseOperation") != "" {
			task.Response = r.operation(use, "partnerLink", "partnerLink", "responseOperation")
		}
	} else if declared := child(definition, "interface"); declared != nil {
		task.Request = r.operation(declared, "portType", "portType", "operation")
		if syntax.Attr(declared, "responseOperation") != "" {
			task.Response = r.operation(declared, "portType", "responsePortType", "responseOperation")
		}
	}
	return task
}

// readOtherChildren makes those of WS-BPEL of the children that tools write in either namespace, and refuses unknown ones.
func (r *reader) readOtherChildren(e *xmltree.Node) {
	for inner := range xmltree.Elements(e) {
		switch name := inner.Data; {
		case !isOurs(inner.NamespaceURI) || slices.Contains(interactions, name):
		case name == "toParts" || name == "fromParts":
			syntax.EachElement(inner, func(part *xmltree.Node) { dialect.Become(part, part.Data) })
		case name != "scheduledActions" && name != "attachmentPropagation" && name != "documentation":
			r.Refuse(inner, malformed, "a people activity cannot hold <%s>; %s", xmltree.Tag(inner), finding.Hint(name, interactions, "remove it"))
		}
	}
}

// operation returns an element that names an operation as dialect.Task wants it, from two attributes of another.
func (r *reader) operation(e *xmltree.Node, ownerKind, ownerAttribute, operationAttribute string) *xmltree.Node {
	named := r.standIn(e)
	xmltree.SetAttr(named, "", ownerKind, r.required(e, ownerAttribute))
	xmltree.SetAttr(named, "", "operation", r.required(e, operationAttribute))
	if portType, err := xmltree.ResolveQName(e, syntax.Attr(named, "portType")); err == nil && portType.Local != "" {
		r.Wanted = append(r.Wanted, func(root *xmltree.Node) bool { // The process itself need not import it.
			isNamed := func(declared *xmltree.Node) bool { return syntax.Attr(declared, "name") == portType.Local }
			return syntax.Attr(root, "targetNamespace") == portType.Space && slices.ContainsFunc(syntax.Named(root, "portType"), isNamed)
		})
	}
	return named
}

func (r *reader) required(e *xmltree.Node, attribute string) string {
	value := syntax.Attr(e, attribute)
	if value == "" {
		r.Refuse(e, malformed, "<%s> needs the attribute %s", xmltree.Tag(e), attribute)
	}
	return value
}

// scheduledActions returns the deadline at which an activity expires, if it has one.
func (r *reader) scheduledActions(e *xmltree.Node) []dialect.Deadline {
	actions := child(e, "scheduledActions")
	r.checkContent(actions)
	if deferral := child(actions, "deferActivation"); deferral != nil {
		r.Refuse(deferral, unsupported, "<%s> is not supported; put a <wait> before the activity", xmltree.Tag(deferral))
	}
	expiration := child(actions, "expiration")
	if expiration == nil {
		return nil
	}
	deadline := r.deadline(expiration)
	deadline.Name = "expiration"
	deadline.Fault = xml.Name{Space: e.NamespaceURI, Local: "taskExpired"}
	return []dialect.Deadline{deadline}
}

// definitionOf returns the <task> or <notification> that an element is or refers to. It returns nil after a report.
func (r *reader) definitionOf(use *xmltree.Node) *xmltree.Node {
	kind := "task"
	if strings.HasSuffix(use.Data, "otification") {
		kind = "notification"
	}
	switch {
	case strings.HasPrefix(use.Data, "remote"):
		return r.remoteDefinition(use, kind)
	case strings.HasPrefix(use.Data, "local"):
		return r.localDefinition(use, kind)
	}
	return use
}

// localDefinition looks in the scopes around a reference, the nearest first, and then in the files of the deployment.
func (r *reader) localDefinition(use *xmltree.Node, kind string) *xmltree.Node {
	reference := r.required(use, "reference")
	if reference == "" {
		return nil
	}
	name, err := xmltree.ResolveQName(use, reference)
	if err != nil {
		r.Refuse(use, malformed, "cannot tell which %s is meant: %v", kind, err)
		return nil
	}
	for around := use; around != nil; around = around.Parent {
		holder := cmp.Or(child(around, "humanInteractions"), around)
		if found := definitionIn(holder, kind, name.Local); found != nil && isInNamespace(holder, name, reference) {
			return found
		}
	}
	if found := r.definitionInFiles(r.File.Path, ".", kind, name); found != nil {
		return found
	}
	r.Refuse(use, noDefinition, "the %s %s is not defined; define it in a <humanInteractions> around this place, or deploy its .ht file with the process", kind, reference)
	return nil
}

// isInNamespace tells whether the definitions of an element are in the namespace of a reference. One without a prefix fits any.
func isInNamespace(holder *xmltree.Node, name xml.Name, reference string) bool {
	for around := holder; around != nil; around = around.Parent {
		if syntax.Attr(around, "targetNamespace") == name.Space {
			return true
		}
	}
	return !strings.Contains(reference, ":")
}

func definitionsIn(holder *xmltree.Node, kind string) []*xmltree.Node {
	return syntax.Named(child(holder, kind+"s"), kind)
}

func definitionIn(holder *xmltree.Node, kind, name string) *xmltree.Node {
	for _, definition := range definitionsIn(holder, kind) {
		if syntax.Attr(definition, "name") == name {
			return definition
		}
	}
	return nil
}
