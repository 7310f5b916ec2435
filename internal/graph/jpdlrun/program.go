// Package jpdlrun runs a jPDL process on the kernel.
//
// A token is a frame, and so is each of its tasks, timers and jobs. Whatever happens to one of them becomes steps in
// that frame's plan, which is data. A step may put further steps in front of the rest. So a frame can stop between any
// two actions, for a remote binding, an incident or the budget, and go on after a restart.
//
// Four types carry the work, and each embeds the one before it:
//
//	program        the process and its settings
//	execution      one call from the kernel, for one instance
//	runner         one frame whose plan is being run, with its token
//	actionContext  one action or expression, with its event and its task; jBPM calls this an ExecutionContext
//
// A token's visit is its time in one node or on one transition. Visits are numbered, so that what was planned for one
// can be dropped once the token has moved on.
package jpdlrun

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/correlation"
	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/graph/contract"
	"github.com/bpelrun/bpelrun/internal/graph/graphrun"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
)

type program struct{ *graphrun.Program }

var _ host.Signaller = (*program)(nil)

// New returns the program of a jPDL process. It fails if a script binding or an object of the settings is malformed.
func New(g *graph.Process, described *outline.Process, settings host.Settings) (host.Program, error) {
	shared, err := graphrun.NewProgram(g, described, settings)
	if err != nil {
		return nil, err
	}
	return &program{shared}, nil
}

func (p *program) NewState() kernel.State { return &state{} }

// nodeOf returns the node that a token is in.
func (p *program) nodeOf(token *kernel.Frame) *graph.Node {
	return p.Graph.Parts[graph.ID(token.Node)].(*graph.Node)
}

func (p *program) Keys(string, message.Body) ([]correlation.Key, error) {
	if p.Graph.Initial == nil {
		return nil, fmt.Errorf("%s has no node to start in", p.Graph.Name)
	}
	return nil, nil
}

// KeyRule is empty, because no message has keys.
func (p *program) KeyRule(string) string { return "" }

func (p *program) Starts(port string) bool {
	return strings.HasPrefix(port, outline.Port(contract.Client, ""))
}

// No frame has a route, so no message reaches a running instance.

func (p *program) Continues(string) bool { return false }

func (p *program) Excludes(*kernel.Instance, *kernel.Message) bool { return false }

func (p *program) Joins(*kernel.Instance, string) bool { return false }

func (p *program) Ambiguous(*kernel.Instance, []*kernel.Route, *kernel.Message) {}

func (p *program) Receive(*kernel.Instance, *kernel.Route, *kernel.Message) *kernel.Frame { return nil }

func (p *program) Waits(_ *kernel.Instance, f *kernel.Frame) []host.Wait {
	s := stateOf(f)
	if s.Token == nil || s.Token.Ended || s.busy() || s.Token.Current.JobQueued {
		return nil
	}
	if n := s.Token.Current.Children; n > 0 {
		return []host.Wait{{For: host.ForJoin, Detail: fmt.Sprintf("of its child tokens, %d still under way", n)}}
	}
	n := p.nodeOf(f)
	switch b := n.Behaviour.(type) {
	case *graph.ProcessState:
		return nil
	case *graph.TaskNode:
		if s.Token.Current.Tasks > 0 && b.Signal != graph.SignalNever {
			return nil
		}
	}
	exits := n.ExitNames()
	wait := host.Wait{For: host.ForSignal, Detail: strings.Join(exits, ", "), Token: s.Token.Path, Visit: s.Token.Visit}
	if byDefault := n.Default(); byDefault != nil {
		others := slices.DeleteFunc(exits, func(name string) bool { return name == byDefault.Label() })
		wait.Transitions = append([]string{byDefault.Label()}, others...)
	}
	return []host.Wait{wait}
}
