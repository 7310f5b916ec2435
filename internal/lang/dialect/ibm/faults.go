package ibm

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"sync"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// standardFaultType describes a fault that has no data of its own.
var standardFaultType = xml.Name{Space: namespace, Local: "StandardFaultType"}

// faultSchema declares standardFaultType, for a project that has no copy of it.
var faultSchema = sync.OnceValue(func() *xmltree.File {
	var children string
	for _, name := range []string{"faultName", "faultNameUri", "messageText", "rootException"} {
		children += `<element name="` + name + `" type="string"/>`
	}
	file, err := xmltree.ParseFile("(built in) "+namespace, fmt.Appendf(nil,
		`<schema xmlns=%q targetNamespace=%q elementFormDefault="qualified"><complexType name=%q><sequence>%s</sequence></complexType></schema>`,
		wsdl.SchemaNamespace, namespace, standardFaultType.Local, children))
	if err != nil {
		panic(err)
	}
	return file
})

// readFaultHandling reads what the process says about faults, apart from its handlers.
func (r *reader) readFaultHandling() {
	r.FailurePolicy = func(e *xmltree.Node) (outline.OnFailure, bool) {
		return outline.OnFailure{Fault: runtimeFailure}, e == r.File.Root
	}
	if syntax.SelectAll(r.File.Root, "descendant::*[@*[contains(., 'StandardFaultType')]]") != nil {
		r.BuiltIn = append(r.BuiltIn, faultSchema())
	}
	ignoresMissingData := takeAttribute(r.File.Root, "ignoreMissingData") == "yes"
	r.each(func(e *xmltree.Node) {
		if syntax.Is(e, "catch") {
			r.Annotate(e).FaultType = cmp.Or(takeAttribute(e, "faultType"), syntax.TakeAttr(e, "faultType"))
		}
		if syntax.Is(e, "copy") && ignoresMissingData {
			xmltree.SetAttr(e, "", "ignoreMissingFromData", "yes")
		}
	})
	r.readContinueOnError()
}

// readContinueOnError marks the activities that stop at a fault. It goes by their places, which they share with whatever a
// rewrite puts around them.
func (r *reader) readContinueOnError() {
	stops := map[xmltree.Pos]bool{}
	r.each(func(e *xmltree.Node) {
		switch value := takeAttribute(e, "continueOnError"); value {
		case "", "inherit":
		case "yes", "no":
			stops[r.File.Pos(e)] = value == "no"
		default:
			r.Refuse(e, extensionCode, "continueOnError=%q has no meaning; write yes, no or inherit", value)
		}
	})
	r.Finish = append(r.Finish, func(process *model.Process) {
		if r.isMicroflow {
			process.Root.OnFault = cmp.Or(process.Root.OnFault, model.PropagateFault)
			return
		}
		for _, activity := range process.Activities {
			base := activity.Common()
			own, says := stops[base.Pos]
			base.StopsAtFault = own || (!says && stops[process.Root.Pos])
		}
	})
}

// readUndo makes a compensation handler of the operation that undoes an invoke.
func (r *reader) readUndo(e *xmltree.Node) {
	if !syntax.Is(e, "invoke") {
		return
	}
	for _, undo := range extensions(e, "undo") {
		dialect.Become(undo, "invoke")
		moveInto(r.Add(e, "compensationHandler"), undo)
	}
}
