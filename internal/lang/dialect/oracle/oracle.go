// Package oracle is the dialect of Oracle's BPEL Process Manager 10g, and of its SOA Suite 11g and 12c.
package oracle

import (
	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/oracle/bpelx"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/oracle/oraclejava"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
)

// Dialect is that of a process which declares the namespace of Oracle's extensions.
var Dialect = dialect.Dialect{Name: "oracle", Since: dialect.SecondEdition, Recognizes: recognizes, Read: read}

func recognizes(p *dialect.Project) bool {
	return syntax.DeclaresNamespace(p.File.Root, bpelx.Namespace)
}

func read(p *dialect.Project) {
	oraclejava.Rewrite(p)
	bpelx.Rewrite(p)
}
