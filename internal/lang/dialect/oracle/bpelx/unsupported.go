package bpelx

import (
	"slices"

	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// absentActivities do not run here. Package survey names them.
var absentActivities = []string{"signal", "receiveSignal", "bindEntity", "createEntity", "removeEntity"}

// refuseUnsupported reports the attributes that turn a standard element into one that does not run here.
func (r *rewriter) refuseUnsupported(e *xmltree.Node) {
	if e.NamespaceURI == Namespace && slices.Contains(absentActivities, e.Data) && standing(e) == e {
		r.File.PlaceAt(syntax.Wrap("extensionActivity", e), e) // Otherwise the element around it would lack an activity.
	}
	if e.NamespaceURI != model.Namespace {
		return
	}
	if service := takeAttr(e, "entity.si"); service != "" {
		r.Refuse(e, code, "%s is an entity variable, whose data %q keeps, and does not run here; make it a plain variable, and invoke that service",
			syntax.Describe(e), service)
	}
	if event := takeAttr(e, "eventName"); event != "" {
		r.Refuse(e, code, "%s uses the business event %s, and events do not run here; give it a partner link and an operation", syntax.Describe(e), event)
		r.excuseFromGrammar(e)
	}
}

// excuseFromGrammar drops the findings that an element lacks attributes or children, since it has been refused for that.
func (r *rewriter) excuseFromGrammar(e *xmltree.Node) {
	pos := r.File.Pos(e)
	r.Finish = append(r.Finish, func(*model.Process) {
		r.Findings = slices.DeleteFunc(r.Findings, func(f *finding.Finding) bool { return f.Pos == pos && f.Code == "BR102" })
	})
}
