// Package ibm is the dialect of IBM's Business Process Choreographer, which is part of WebSphere Process Server and of
// Business Process Manager.
package ibm

import (
	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/draft"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/ibm/ibmjava"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
)

// Dialect is that of a process in the 2004/03 draft which declares IBM's namespace. A process of WS-BPEL 2.0 may declare that
// only for its commit boundaries.
var Dialect = dialect.Dialect{Name: "ibm", Since: dialect.SecondEdition, Recognizes: recognizes, Read: read}

func recognizes(p *dialect.Project) bool {
	root := p.File.Root
	return root.NamespaceURI == wsdl.DraftNamespace && syntax.DeclaresNamespace(root, draft.IBMNamespaces)
}

func read(p *dialect.Project) {
	p.Habits.ReadsTypedValues = true
	ibmjava.Rewrite(p)
}
