package people

import (
	"cmp"
	"strings"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
	"github.com/bpelrun/bpelrun/internal/xml/xsdtime"
)

const (
	defaultPriority = 5
	xpath1          = "urn:oasis:names:tc:wsbpel:2.0:sublang:xpath1.0"
)

// definition reads a <task> or a <notification>. The element that uses it may override its priority and each of its roles.
func (r *reader) definition(e, use *xmltree.Node) dialect.TaskDefinition {
	r.checkContent(e)
	if use != e {
		r.checkContent(use)
	}
	role := func(name string) (people []dialect.People) {
		assignments := syntax.Named(child(use, "peopleAssignments"), name)
		if assignments == nil {
			assignments = syntax.Named(child(e, "peopleAssignments"), name)
		}
		for _, assignment := range assignments {
			people = append(people, r.people(assignment)...)
		}
		return people
	}
	d := dialect.TaskDefinition{
		Name:            syntax.Attr(e, "name"),
		Title:           r.title(child(e, "presentationElements")),
		DefaultPriority: defaultPriority,
		PotentialOwners: append(role("potentialOwners"), role("recipients")...),
		Excluded:        role("excludedOwners"),
		Administrators:  append(role("businessAdministrators"), role("taskStakeholders")...),
	}
	if priority := cmp.Or(child(use, "priority"), child(e, "priority")); priority != nil && textOf(priority) != "" {
		d.Priority.Pieces = []dialect.Piece{{Expression: r.expression(priority)}}
	}
	r.delegation(child(e, "delegation"), &d)
	for _, name := range []string{"composition", "completionBehavior"} {
		if found := child(e, name); found != nil {
			r.Refuse(found, unsupported, "<%s> is not supported; write a people activity for each subtask, in a <flow> or a <forEach>", xmltree.Tag(found))
		}
	}
	return d
}

func (r *reader) delegation(e *xmltree.Node, d *dialect.TaskDefinition) {
	switch delegates := syntax.Attr(e, "potentialDelegatees"); delegates {
	case "", "anybody":
	case "nobody":
		d.Delegation = kernel.ToDelegates
	case "potentialOwners":
		d.Delegation = kernel.ToPotentialOwners
	case "other":
		d.Delegation = kernel.ToDelegates
		d.Delegates = r.people(e)
	default:
		r.Refuse(e, malformed, "potentialDelegatees=%q has no meaning; write anybody, nobody, potentialOwners or other", delegates)
	}
}

// expression returns the text of an element as an expression for the compiler, or nil if there is no element.
func (r *reader) expression(e *xmltree.Node) *xmltree.Node {
	if e == nil {
		return nil
	}
	return r.expressionAt(e, textOf(e))
}

func (r *reader) expressionAt(e *xmltree.Node, text string) *xmltree.Node {
	var language string
	for around := e; around != nil && language == ""; around = around.Parent {
		language = syntax.Attr(around, "expressionLanguage")
	}
	if language == "" && r.File.Pos(e).File != r.File.Path {
		language = wsdl.XPath2 // That is what WSO2 assumes in a task package.
	}
	switch { // WS-HumanTask has names of its own for the two.
	case language == "" || strings.HasSuffix(language, ":xpath1.0"):
		language = xpath1
	case strings.HasSuffix(language, ":xpath2.0"):
		language = wsdl.XPath2
	}
	expression := r.standIn(e)
	xmltree.SetAttr(expression, "", "expressionLanguage", language)
	xmltree.SetText(expression, text)
	return expression
}

// time is expression for a <for> or an <until>, whose value may be written without quotes.
func (r *reader) time(e *xmltree.Node) *xmltree.Node {
	if e == nil {
		return nil
	}
	text := textOf(e)
	_, notDuration := xsdtime.ParseDuration(text)
	_, notDeadline := xsdtime.ParseDeadline(text)
	if notDuration == nil || notDeadline == nil {
		text = "'" + text + "'"
	}
	return r.expressionAt(e, text)
}

func (r *reader) deadlines(task *xmltree.Node) (deadlines []dialect.Deadline) {
	isDeadline := func(e *xmltree.Node) bool { return e.Data == "startDeadline" || e.Data == "completionDeadline" }
	for _, e := range syntax.ChildrenWhere(child(task, "deadlines"), isDeadline) {
		deadlines = append(deadlines, r.deadline(e))
	}
	return deadlines
}

func (r *reader) deadline(e *xmltree.Node) dialect.Deadline {
	deadline := dialect.Deadline{
		Element: e, Name: syntax.Attr(e, "name"), ToStart: e.Data == "startDeadline",
		For: r.time(child(e, "for")), Until: r.time(child(e, "until")),
	}
	for _, escalation := range syntax.Named(e, "escalation") {
		deadline.Escalations = append(deadline.Escalations, r.escalation(escalation))
	}
	return deadline
}

func (r *reader) escalation(e *xmltree.Node) dialect.Escalation {
	escalation := dialect.Escalation{Name: syntax.Attr(e, "name"), Condition: r.expression(child(e, "condition"))}
	for _, part := range syntax.Named(child(e, "toParts"), "toPart") {
		name := syntax.Attr(part, "name")
		if !xsd.IsNCName(name) {
			r.Refuse(part, malformed, "<%s> needs the name of a part, and has %q", xmltree.Tag(part), name)
		}
		escalation.Parts = append(escalation.Parts, dialect.ComputedPart{Name: name, Value: r.expression(part)})
	}
	reassignment, use := child(e, "reassignment"), cmp.Or(child(e, "notification"), child(e, "localNotification"))
	switch {
	case (reassignment == nil) == (use == nil):
		r.Refuse(e, malformed, "%s needs exactly one of <notification>, <localNotification> and <reassignment>", syntax.Describe(e))
	case reassignment != nil:
		escalation.NewOwners = r.people(child(reassignment, "potentialOwners"))
	default:
		if definition := r.definitionOf(use); definition != nil {
			escalation.Notification = new(r.definition(definition, use))
		}
	}
	return escalation
}
