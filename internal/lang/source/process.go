package source

import (
	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/graph/contract"
	"github.com/bpelrun/bpelrun/internal/graph/jpdlrun"
	"github.com/bpelrun/bpelrun/internal/graph/xpdlrun"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/script/javascript"
	"github.com/bpelrun/bpelrun/scope"
)

// Process is a compiled process in any language.
type Process struct {
	*outline.Process
	// Tree is the compiled form of a BPEL process, and Graph that of a jPDL or XPDL process. The other one is nil.
	Tree  *model.Process
	Graph *graph.Process
}

func ofTree(tree *model.Process) *Process { return &Process{Process: tree.Outline, Tree: tree} }

func ofGraph(g *graph.Process) *Process { return &Process{Process: contract.Outline(g), Graph: g} }

// NewProgram makes the process runnable. Its needs for Go functions and XPath functions must be in the settings.
func (p *Process) NewProgram(settings host.Settings) (host.Program, error) {
	switch {
	case p.Graph == nil:
		settings.CompileScript = javascript.CompileSnippet
		return scope.New(p.Tree, settings), nil
	case p.Graph.XPDL != nil:
		return xpdlrun.New(p.Graph, p.Process, settings)
	default:
		return jpdlrun.New(p.Graph, p.Process, settings)
	}
}
