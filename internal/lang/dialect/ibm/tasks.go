package ibm

import (
	"path"
	"slices"

	"github.com/antchfx/xmlquery"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// A human task is an invoke. An inline task names its definition in an .itel file. A stand-alone task is a component with a
// .tel file, to which the partner link of the invoke is wired.

// taskNamespace is what such an invoke moves to, since an extensionActivity holds no element of WS-BPEL. It is not IBM's, so
// that unknown extensions inside a task are still reported.
const taskNamespace = "urn:bpelrun:internal:task"

// readTasks comes last, since the other passes treat a task as the invoke that it is in the source.
func (r *reader) readTasks() {
	r.each(func(e *xmltree.Node) {
		// These say who may repair an instance, which here the roles of access tokens do.
		for _, administration := range slices.Concat(extensions(e, "adminTask"), extensions(e, "activityAdminTask")) {
			xmlquery.RemoveFromTree(administration)
		}
		switch references := extensions(e, "task"); {
		case references != nil && syntax.Is(e, "invoke"):
			r.readInlineTask(e, references[0])
		case references != nil:
			r.readInvocationTask(references[0])
		case syntax.Is(e, "invoke"):
			if definition := r.partners[syntax.Attr(e, "partnerLink")].task; definition != nil {
				r.readStandAloneTask(e, definition)
			}
		}
	})
}

func (r *reader) readInlineTask(invoke, reference *xmltree.Node) {
	definition := r.inlineDefinition(reference)
	if definition == nil {
		r.Refuse(reference, taskCode, "no .itel file of the module defines the task %s; put that file beside the process, and deploy the folder",
			syntax.Attr(reference, "name"))
	}
	xmlquery.RemoveFromTree(reference)
	r.wantDefinition(invoke, "portType")
	r.makeTask(invoke, definition, "portType")
}

// readStandAloneTask makes a notification of a one-way call, since its caller does not wait.
func (r *reader) readStandAloneTask(invoke, definition *xmltree.Node) {
	r.makeTask(invoke, definition, "partnerLink")
	r.Finish = append(r.Finish, func(process *model.Process) {
		for _, activity := range process.Activities {
			if task, isTask := activity.(*model.Task); isTask && task.Pos == r.File.Pos(invoke) {
				task.IsNotification = task.Output.Message == nil
			}
		}
	})
}

// readInvocationTask reads the task of a receive, an onMessage or an onEvent, which says who may send the message.
func (r *reader) readInvocationTask(reference *xmltree.Node) {
	definition := r.inlineDefinition(reference)
	if definition == nil || !isEverybody(roleOf(definition, "potentialStarter")) {
		r.Warn(reference, peopleCode, "the task %s does not limit who may send this message; give access tokens only to those who may",
			syntax.Attr(reference, "name"))
	}
	xmlquery.RemoveFromTree(reference)
}

// inlineDefinition returns the root of the .itel file that a reference names, or nil.
func (r *reader) inlineDefinition(reference *xmltree.Node) *xmltree.Node {
	name, _ := xmltree.ResolveQName(reference, syntax.Attr(reference, "name"))
	around := r.module
	if around == nil {
		around = &module{files: r.Files, folder: path.Dir(r.File.Path)}
	}
	likelyName := path.Join(path.Dir(around.fromRoot(r.File.Path)), name.Local)
	return r.takeDefinition(around.descriptor(likelyName, ".itel", func(root *xmltree.Node) bool {
		return syntax.Attr(root, "name") == name.Local && syntax.Attr(root, "targetNamespace") == name.Space
	}))
}

// standAloneDefinition returns the root of the .tel file of a component, or nil.
func (r *reader) standAloneDefinition(m *module, component *xmltree.Node) *xmltree.Node {
	for _, task := range syntax.SelectAll(component, "*/*[@tel]") {
		if file, err := r.Files.Peek(path.Join(m.folder, syntax.Attr(task, "tel"))); err == nil {
			return r.takeDefinition(file)
		}
	}
	return nil
}

// takeDefinition stores a file with the process, lets findings name places in it, and returns its root. The file may be nil.
func (r *reader) takeDefinition(file *xmltree.File) *xmltree.Node {
	if file == nil {
		return nil
	}
	r.Keep(file.Path)
	syntax.EachElement(file.Root, func(e *xmltree.Node) { r.File.Place(e, file.Pos(e)) })
	return file.Root
}

// makeTask rewrites an invoke, whose operation is one of the partnerLink or the portType that it names. The definition is
// nil after a report.
func (r *reader) makeTask(invoke, definition *xmltree.Node, operationOwner string) {
	r.warnOfDeclaredFaults(invoke)
	request := r.standIn(invoke, invoke)
	for _, name := range []string{"partnerLink", "portType", "operation"} {
		if value := syntax.TakeAttr(invoke, name); name == operationOwner || name == "operation" {
			xmltree.SetAttr(request, "", name, value)
		}
	}
	var task *dialect.Task
	if definition != nil {
		t := taskReader{reader: r, invoke: invoke, definition: definition}
		task = &dialect.Task{Request: request, TaskDefinition: t.read(), Deadlines: t.deadlines(), FailureFault: runtimeFailure}
	}
	r.EncloseInHandlers(invoke)
	r.File.PlaceAt(syntax.Wrap("extensionActivity", invoke), invoke)
	invoke.NamespaceURI = taskNamespace
	r.DefineTask(invoke, task)
}

// warnOfDeclaredFaults names the handlers of a task for the faults of its port type.
func (r *reader) warnOfDeclaredFaults(invoke *xmltree.Node) {
	portType, _ := xmltree.ResolveQName(invoke, syntax.Attr(invoke, "portType"))
	for _, handler := range syntax.Children(invoke, "catch") {
		if fault, _ := xmltree.ResolveQName(handler, syntax.Attr(handler, "faultName")); fault.Space != "" && fault.Space == portType.Space {
			r.Warn(handler, taskDifferenceCode, "a task cannot end with the fault %s of its operation; catch wpc:runtimeFailure, which a failed task throws", fault.Local)
		}
	}
}

// standIn returns an element that is no part of the tree. It has the prefixes of one element, and the place of another.
func (r *reader) standIn(prefixes, place *xmltree.Node) *xmltree.Node {
	made := xmltree.NewElement(xmltree.Name(place))
	made.Prefix = place.Prefix
	made.Parent = prefixes
	r.File.PlaceAt(made, place)
	return made
}

// taskReader reads the definition of a task for one invoke.
type taskReader struct {
	*reader
	invoke, definition *xmltree.Node
}

// warn reports something about a definition once, however many invokes use that.
func (t taskReader) warn(e *xmltree.Node, code, format string, args ...any) {
	var reported finding.List
	reported.Report(t.File.Pos(e), finding.Suspect, code, format, args...)
	isSame := func(f *finding.Finding) bool { return f.Pos == reported[0].Pos && f.Message == reported[0].Message }
	if !slices.ContainsFunc(t.Findings, isSame) {
		t.Findings = append(t.Findings, reported...)
	}
}
