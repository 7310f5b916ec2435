package ode

import (
	"encoding/xml"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
)

// InvokedPort returns the service and the port that a process's descriptor names for the calls on a partner link. The service
// is zero if it names none. It reports nothing, since the dialect does that.
func InvokedPort(p *dialect.Project, link string) (service xml.Name, port string) {
	r := &reader{Project: &dialect.Project{Edition: p.Edition, Files: p.Files, File: p.File}}
	r.descriptor = r.findEntry()
	if r.descriptor == nil {
		return service, ""
	}
	r.readServices()
	for _, s := range r.descriptor.services {
		if s.link() == link && !s.provided() {
			return s.name, s.port
		}
	}
	return service, ""
}

// onlyOpensTasks tells whether a partner link leads to tasks and is never invoked, so that its address does not matter.
func (r *reader) onlyOpensTasks(link string) bool {
	for _, activity := range r.process.Activities {
		if a, isInvoke := activity.(*model.Invoke); isInvoke && a.PartnerLink != nil && a.PartnerLink.Name == link {
			return false
		}
	}
	for _, e := range syntax.SelectAll(r.File.Root, "descendant::bpel:extensionActivity/*") {
		if task := r.AnnotationOf(e).Task; task != nil && syntax.Attr(task.Request, "partnerLink") == link {
			return true
		}
	}
	return false
}
