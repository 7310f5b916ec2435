// Package xpdlrun runs an XPDL process on the kernel.
//
// The tokens of XPDL have no parents to wait for them, and share one set of variables. Each frame keeps a phase, and is
// of one of three kinds:
//
//	root           has the variables and the keys, and ends when it has no child
//	  token        is in an activity or on a transition, and has the activity's deadlines and attached events
//	    iteration  does the activity's work once, and has its call, work item or event
//
// An activity without a loop has at most one iteration. The iteration of a block activity has tokens in turn.
// The root and such an iteration are scopes. Beside its tokens, a scope has a watcher for each of its event sub-processes.
package xpdlrun

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/graph/graphrun"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
)

type program struct {
	*graphrun.Program
	// upstream holds, for each transition into an inclusive join, the nodes from which a token can get to it.
	upstream map[*graph.Transition]map[*graph.Node]bool
	// hasConditions means that the process has conditional events.
	hasConditions bool
}

var (
	_ host.Signaller = (*program)(nil)
	_ host.Scheduler = (*program)(nil)
	_ host.Watcher   = (*program)(nil)
)

// New returns the program of an XPDL process. It fails if a script binding or an object of the settings is malformed.
func New(g *graph.Process, described *outline.Process, settings host.Settings) (host.Program, error) {
	shared, err := graphrun.NewProgram(g, described, settings)
	if err != nil {
		return nil, err
	}
	return &program{Program: shared, upstream: upstreamOf(g), hasConditions: hasConditionalEvents(g)}, nil
}

func (p *program) NewState() kernel.State { return &state{} }

// nodeOf returns the node of a token or an iteration.
func (p *program) nodeOf(f *kernel.Frame) *graph.Node { return p.Graph.NodeOf(graph.ID(f.Node)) }

// transitionOf returns the transition that a token is on or came by, or nil.
func (p *program) transitionOf(token *kernel.Frame) *graph.Transition {
	t, _ := p.Graph.Parts[stateOf(token).Transition].(*graph.Transition)
	return t
}

func (p *program) Waits(_ *kernel.Instance, f *kernel.Frame) (waits []host.Wait) {
	if f.Phase == joining {
		var missing []string
		for _, transition := range p.missingTransitions(f) {
			missing = append(missing, fmt.Sprintf("%q", label(transition.From)))
		}
		return []host.Wait{{For: host.ForJoin, Detail: "with a token from " + strings.Join(missing, ", ")}}
	}
	for _, trigger := range p.activeTriggers(f) {
		switch trigger.On {
		case graph.SignalMarker:
			waits = append(waits, host.Wait{For: host.ForSignal, Detail: trigger.Subject})
		case graph.ConditionalMarker:
			waits = append(waits, host.Wait{For: host.ForCondition, Detail: trigger.Condition.Text})
		}
	}
	return waits
}

// label returns a node's name, or its Id if it has none.
func label(n *graph.Node) string {
	if n.Name == "" {
		return n.Key
	}
	return n.Name
}

// find returns the first item that matches, or nil.
func find[T any](all []*T, matches func(*T) bool) *T {
	if i := slices.IndexFunc(all, matches); i >= 0 {
		return all[i]
	}
	return nil
}
