package source

import (
	"strings"

	"github.com/bpelrun/bpelrun/internal/graph/contract"
)

// The verdicts on a process that a person cannot start, or should not.
const (
	DiagramOnly   = "diagram only"
	Private       = "private"
	NeedsBindings = "needs bindings"
)

// Verdict says what in its own files keeps a person from starting the process. Both results are empty if nothing does.
func (p *Process) Verdict() (verdict, reason string) {
	switch g := p.Graph; {
	case g == nil:
	case g.XPDL == nil && g.Initial == nil:
		return DiagramOnly, "it has no node to start in"
	case g.XPDL == nil:
	case g.XPDL.Obstacles != nil:
		return DiagramOnly, strings.Join(g.XPDL.Obstacles, "; ")
	case g.XPDL.Private:
		return Private, "its AccessLevel is PRIVATE, so only another process can start it"
	}
	return "", ""
}

// RefusesStartBy tells whether the process lists an operation that starts instances, but refuses it from outside.
func (p *Process) RefusesStartBy(operation string) bool {
	if p.Graph == nil || p.Graph.XPDL == nil {
		return false
	}
	isCall := operation == contract.Start || operation == contract.Run
	return contract.Unstartable(p.Graph, isCall) != nil
}
