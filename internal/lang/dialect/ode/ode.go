// Package ode is the dialect of Apache ODE, and of WSO2's and RiftSaw's engines, which are built on it.
package ode

import (
	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/ode/odefunc"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// Dialect is that of a process which a descriptor lists. Any process may use ODE's functions and its failureHandling.
var Dialect = dialect.Dialect{Name: "ode", Recognizes: isListed, Read: read, Offer: offer}

// reader reads one project.
type reader struct {
	*dialect.Project
	descriptor *descriptor
	process    *model.Process // It is set once the tree is built.
}

func isListed(p *dialect.Project) bool {
	r := &reader{Project: p}
	return r.findEntry() != nil
}

func read(p *dialect.Project) {
	p.Habits.SimplePartsKeepElements = true
	if p.Habits.LeadingSlash == wsdl.SlashIsDocument {
		// ODE's XPath 1.0 takes the slash for the value, and so Eclipse BPEL Designer writes aliases.
		p.Habits.LeadingSlash = wsdl.SlashIsValueUnlessNamed
	}
	r := &reader{Project: p}
	if p.Edition >= dialect.SecondEdition {
		p.Habits.TargetsKeepAttributes = true
		p.Habits.FirstCopySetsAllParts = true
		p.Habits.MessagesAreElements = true
		p.Habits.AliasesNameHeaders = true
		p.Habits.BareCatchTakesAll = true
		p.Habits.UndeclaredFaultsAreFailures = true
		syntax.EachElement(p.File.Root, r.readAttributes)
		syntax.EachElement(p.File.Root, r.dropPartlessInitialValue)
	}
	r.descriptor = r.findEntry()
	if r.descriptor != nil {
		r.readNamedFile()
		r.readServices()
		p.Finish = append(p.Finish, r.applyDescriptor)
	}
}

func offer(p *dialect.Project) {
	r := &reader{Project: p}
	p.Libraries[odefunc.Namespace] = odefunc.Library
	p.Understood = append(p.Understood, failureHandlingName)
	ofEngine := p.FailurePolicy // Another engine's dialect may have one, which ODE's elements go before.
	p.FailurePolicy = func(e *xmltree.Node) (outline.OnFailure, bool) {
		if policy, says := r.failurePolicy(e); says || ofEngine == nil {
			return policy, says
		}
		return ofEngine(e)
	}
}
