// Package bpelx rewrites the activities and operations that Oracle has added to BPEL.
package bpelx

import (
	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// Namespace is that of the extensions.
const Namespace = "http://schemas.oracle.com/bpel/extension"

// Rewrite turns the extensions of a process into what the compiler knows.
func Rewrite(p *dialect.Project) {
	syntax.EachElement(p.File.Root, func(e *xmltree.Node) {
		if e.NamespaceURI == Namespace && (e.Data == "dehydrate" || e.Data == "checkpoint") {
			dialect.Become(e, "empty")
			xmltree.SetAttr(e, model.ExtensionNamespace, "transactionalBehavior", "commitAfter")
			if syntax.Is(e.Parent, "extensionActivity") {
				syntax.Unwrap(e.Parent)
			}
		}
	})
}
