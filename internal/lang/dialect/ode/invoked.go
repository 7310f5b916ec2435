package ode

import (
	"encoding/xml"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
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
