// Package oracle is the dialect of Oracle's BPEL Process Manager 10g, and of its SOA Suite 11g and 12c.
package oracle

import (
	"encoding/xml"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/oracle/bpelx"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/oracle/composite"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/oracle/oraclejava"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// Dialect is that of a process which a composite.xml or a bpel.xml names, or which declares the namespace of Oracle's extensions.
var Dialect = dialect.Dialect{Name: "oracle", Since: dialect.SecondEdition, Recognizes: recognizes, Read: read}

// The codes of findings.
const (
	absentPartnerCode = "BR160"
	absentCallerCode  = "BR161"
	policyCode        = "BR162"
	propertyCode      = "BR163"
	descriptorCode    = "BR164"
)

// reader reads one project.
type reader struct {
	*dialect.Project
	// composite has the process as its component. Both are nil unless the project is one of 11g or 12c.
	composite *composite.Composite
	component *xmltree.Node
	// suitcase is the process's bpel.xml, or nil unless the project is one of 10g.
	suitcase *xmltree.File
}

func newReader(p *dialect.Project) *reader {
	r := &reader{Project: p}
	r.findComposite()
	if r.composite == nil {
		r.findSuitcase()
	}
	return r
}

func recognizes(p *dialect.Project) bool {
	if syntax.DeclaresNamespace(p.File.Root, bpelx.Namespace) {
		return true
	}
	r := newReader(p)
	return r.composite != nil || r.suitcase != nil
}

func read(p *dialect.Project) {
	r := newReader(p)
	r.setHabits()
	p.Locate = r.locate
	policies := r.readPolicies()
	bpelx.ExpandCalls(p)
	oraclejava.Rewrite(p)
	bpelx.Rewrite(p, policies.mayReplay())
	r.readMetadata()
	r.findDefinitions()
	switch {
	case r.composite != nil:
		r.Keep(r.composite.Path)
		p.Finish = append(p.Finish, r.applyComposite)
	case r.suitcase != nil:
		r.Keep(r.suitcase.Path)
		p.Finish = append(p.Finish, r.applySuitcase)
	default:
		r.reportUnreadableComposite()
	}
	r.provideSystemFaults(policies)
	p.Finish = append(p.Finish, r.nameAdaptersInWSDL, r.acceptCopies)
}

func extensionName(local string) xml.Name { return xml.Name{Space: bpelx.Namespace, Local: local} }

func (r *reader) setHabits() {
	h := &r.Habits
	h.UndeclaredFault = remoteFault
	h.ReasonMessage = runtimeFaultMessage
	h.ConversationNamespace = message.Addressing2005
	if isOf10g := r.composite == nil && h.UsesEarlyAddressing; isOf10g {
		h.ConversationNamespace = message.Addressing2003
	}
}
