package xpdl

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/lang/script"
	"github.com/bpelrun/bpelrun/internal/lang/script/javascript"
)

func (p *process) task(n *graph.Node, activity *element, form *graph.Form) {
	n.Kind = "task"
	definition := p.referred(activity)
	tools := children(definition, "Implementation/Tool")
	for _, tool := range tools {
		if definition != activity {
			p.obstacle(activity, "a reference to an activity with a Tool is not supported")
			break
		}
		p.application(n, tool, tool, form)
	}
	e := child(definition, "Implementation/Task/", "Implementation/")
	// The numbers of the parts come from the activity's own element, since several may refer to one definition.
	own := cmp.Or(child(activity, "Implementation"), activity)
	kind := "No"
	if e != nil {
		kind = e.Data
	}
	switch kind {
	case "Tool":
	case "No", "Task", "TaskUser", "TaskManual":
		n.Marker = graph.UserMarker
		if kind == "TaskManual" {
			n.Marker = graph.ManualMarker
		}
		if isSystemTask(form) && (kind == "No" || kind == "Task") {
			n.Marker = graph.ServiceMarker
		} else {
			p.addWork(n, activity, graph.FirstImplied, form)
		}
	case "TaskApplication":
		p.application(n, e, own, form)
	case "TaskScript":
		n.Marker = graph.ScriptMarker
		if x := p.expr(childOrAttr(e, "Script")); x != nil {
			p.addWork(n, own, graph.Itself, x)
		} else {
			p.external(n, own, "", nil, nil)
		}
	case "TaskService", "TaskBusinessRule":
		n.Marker = graph.ServiceMarker
		p.external(n, own, attr(child(e, "WebServiceOperation"), "OperationName"), child(e, "MessageIn"), child(e, "MessageOut"))
	case "TaskSend":
		n.Marker, p.throws[n] = graph.SendMarker, e
	case "TaskReceive":
		n.Marker = graph.ReceiveMarker
		p.await(n, own, p.message(n, e))
	case "TaskReference", "Reference":
		p.obstacle(e, "%s refers to %q, which is no task with a definition of its own", describe(n), attr(e, "TaskRef", "ActivityId"))
	default:
		p.obstacle(e, "%s is not supported here", kind)
	}
}

// referred returns the activity whose definition an activity uses.
func (p *process) referred(activity *element) *element {
	ref := child(activity, "Implementation/Task/TaskReference", "Implementation/Reference")
	if ref == nil {
		return activity
	}
	all := slices.Concat(children(p.element, "Activities/Activity"), children(p.element, "ActivitySets/ActivitySet/Activities/Activity"))
	other := withID(all, attr(ref, "TaskRef", "ActivityId"))
	isTask := other != nil && child(other, "Route", "Event", "BlockActivity", "Implementation/SubFlow") == nil
	if isTask {
		return other
	}
	return activity
}

func isSystemTask(form *graph.Form) bool {
	return slices.ContainsFunc(form.Performers, func(who *graph.Participant) bool { return who.System })
}

func performers(e *element) []*element {
	all := slices.Concat(children(e, "Performer"), children(e, "Performers/Performer"))
	return slices.DeleteFunc(all, func(e *element) bool { return text(e) == "" })
}

// form says whose the work items of an activity are, and what they show and take.
func (p *process) form(n *graph.Node, e *element, limit *graph.Trigger) *graph.Form {
	form := &graph.Form{}
	if limit != nil {
		form.Limit = limit.Time
	}
	priority := cmp.Or(text(child(e, "Priority")), text(child(p.element, "ProcessHeader/Priority")))
	form.Priority, _ = strconv.Atoi(priority) // A priority in words has no order, and counts as zero.
	named := performers(e)
	definition := p.referred(e)
	if len(named) == 0 {
		named = performers(definition)
	}
	if len(named) == 0 {
		// TIBCO puts a remark here, between dashes.
		named = slices.DeleteFunc(performers(child(definition, "Implementation/Task/")), func(e *element) bool { return strings.HasPrefix(text(e), "-") })
	}
	for l := n.Lane; len(named) == 0 && l != nil; l = l.Outer {
		named = p.lanes[l.Key].performers
	}
	for _, performer := range named {
		if who := p.XPDL.Participants[text(performer)]; who != nil {
			form.Performers = append(form.Performers, who)
		} else if x, err := p.tryExpr(performer, text(performer)); err == nil {
			if form.PerformerExpr != nil {
				x = p.expr(performer, "[].concat("+form.PerformerExpr.Text+"\n,"+x.Text+"\n)")
			}
			form.PerformerExpr = x
		} else {
			p.warn(performer, "%.80q is no participant, and no expression that can run, so it is taken as the name of a group", text(performer))
			form.Performers = append(form.Performers, &graph.Participant{Name: text(performer)})
		}
	}
	// In Together's editor a lane without a performer is that of the activities which name their own.
	if len(named) == 0 && n.Lane != nil && n.Lane.Name != "" && !p.main.forShark() {
		form.Performers = []*graph.Participant{{Name: n.Lane.Name}}
	}
	withVariables := e
	if setting(e, "VariableToProcess_VIEW", "VariableToProcess_UPDATE") == "" {
		withVariables = definition
	}
	listed := func(attribute string) (fields []*graph.Field) {
		for _, name := range extended(withVariables, attribute) {
			if f := graph.FieldNamed(p.XPDL.Fields, name); f != nil {
				fields = append(fields, f)
			} else {
				p.warn(e, "%s names %q, which is no data field", attribute, name)
			}
		}
		return fields
	}
	form.Editable = listed("VariableToProcess_UPDATE")
	form.Visible = slices.Concat(listed("VariableToProcess_VIEW"), form.Editable)
	form.ListsFields = form.Visible != nil
	if !form.ListsFields {
		form.Visible = p.XPDL.Fields
		form.Editable = slices.Clone(p.XPDL.Fields)
	}
	form.Editable = slices.DeleteFunc(form.Editable, func(f *graph.Field) bool { return f.ReadOnly })
	return form
}

// application reads a call of an application. The action takes its ID from the element own.
func (p *process) application(n *graph.Node, e, own *element, form *graph.Form) {
	n.Marker = graph.ServiceMarker
	application := p.lookUp("Applications/Application", e)
	if application == nil {
		p.obstacle(e, "no package declares the application %q", attr(e, "Id"))
		return
	}
	call := &graph.Application{Name: slug(displayID(application)), Config: config(application, p.source[n], e)}
	if child(application, "ExternalReference") != nil { // The reference has the signature, and is never fetched.
		call.Arguments = p.messageArguments(e, true)
	} else {
		call.Arguments = p.arguments(e, p.parameters(application))
	}
	agent := strings.Join(extended(application, "ToolAgentClass"), "")
	source := strings.Join(extended(application, "Script"), "\n")
	p.warnOfJoinedComment(application, source)
	// A script that does not compile leaves the application to a binding.
	switch {
	case strings.HasSuffix(agent, "JavaScriptToolAgent") && source != "":
		call.Script, _ = javascript.Compile(source)
	case strings.HasSuffix(agent, "BshToolAgent") && source != "":
		call.Script, _ = script.CompileBeanShell(source, nil)
	case strings.HasSuffix(agent, "RuntimeApplicationToolAgent"):
		p.warn(e, "the application %s is a command of the operating system, which is never run; bind it", call.Name)
	case agent == "" && len(performers(p.source[n])) > 0 && !isSystemTask(form):
		call.Form = form
	}
	p.addWork(n, own, graph.Itself, call)
}

// external leaves a service, or a message to the outside, to a binding.
func (p *process) external(n *graph.Node, own *element, name string, in, out *element) {
	call := &graph.Application{
		Name:      cmp.Or(slug(name), slug(n.Name), slug(n.Key)),
		Config:    config(p.source[n]),
		Arguments: slices.Concat(p.messageArguments(in, true), p.messageArguments(out, false)),
	}
	p.addWork(n, own, graph.Itself, call)
}

// messageArguments reads the values that go into a message or come out of it. Each has the name of its variable, or its place.
func (p *process) messageArguments(message *element, in bool) (arguments []graph.Argument) {
	add := func(name string, actual *element) {
		a := graph.Argument{Formal: &graph.Field{Name: name, In: in, Out: !in}}
		if in {
			a.In = p.expr(actual, text(actual))
		} else {
			a.Out = p.variable(actual, text(actual))
		}
		arguments = append(arguments, a)
	}
	for i, actual := range children(message, "ActualParameters/ActualParameter") {
		if graph.FieldNamed(p.XPDL.Fields, text(actual)) != nil {
			add(text(actual), actual)
		} else {
			add(strconv.Itoa(i+1), actual)
		}
	}
	for _, m := range children(message, "DataMappings/DataMapping") {
		add(attr(m, "Formal"), cmp.Or(child(m, "Actual"), m))
	}
	return arguments
}

// config gathers extended attributes, apart from an editor's own. The last of a name counts.
func config(holders ...*element) json.RawMessage {
	values := map[string]string{}
	for _, e := range holders {
		for _, a := range children(e, "ExtendedAttributes/ExtendedAttribute") {
			if name := attr(a, "Name"); !strings.HasPrefix(name, "JaWE_") && !strings.HasPrefix(name, "VariableToProcess_") {
				values[name] = cmp.Or(attr(a, "Value"), text(a))
			}
		}
	}
	if len(values) == 0 {
		return nil
	}
	object, _ := json.Marshal(values) // Strings can always be written.
	return object
}
