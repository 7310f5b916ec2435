package xpdlrun

import (
	"slices"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/kernel"
)

// eventSubProcessesOf returns those of a frame that is an open scope.
func (p *program) eventSubProcessesOf(f *kernel.Frame) []*graph.Node {
	switch f.Phase {
	case running:
		return p.Graph.XPDL.EventSubProcesses
	case awaiting:
		if block, is := p.currentAction(f).Body.(*graph.Block); is {
			return block.EventSubProcesses
		}
	}
	return nil
}

// OnlyWatches implements host.Watcher.
func (p *program) OnlyWatches(f *kernel.Frame) bool { return f.Phase == watching }

func (p *program) watchersOf(scope *kernel.Frame) []*kernel.Frame {
	if p.eventSubProcessesOf(scope) == nil {
		return nil
	}
	return slices.DeleteFunc(scope.Children(), func(f *kernel.Frame) bool { return f.Phase != watching })
}

// watchScope gives a scope that has just got its tokens a watcher for each event sub-process. It returns the frame that was
// to go on, or nil if a held message has interrupted the scope at once.
func (ex execution) watchScope(scope, next *kernel.Frame) *kernel.Frame {
	stateOf(scope).Interrupted = false
	for _, n := range ex.eventSubProcessesOf(scope) {
		ex.addWatcher(scope, n)
	}
	if next.Gone() {
		return nil
	}
	return next
}

// addWatcher makes a scope wait for the trigger of an event sub-process, unless another has interrupted the scope.
func (ex execution) addWatcher(scope *kernel.Frame, n *graph.Node) {
	if !stateOf(scope).Interrupted {
		ex.watch(ex.setPhase(ex.in.Spawn(scope, kernel.Node(n.ID.Auxiliary())), watching))
	}
}

// watch starts a watcher's trigger. If that fails, the watcher has an incident and the tokens go on.
func (ex execution) watch(watcher *kernel.Frame) {
	if err := ex.startTriggers(watcher, ex.activeTriggers(watcher)); err != nil {
		ex.stall(watcher, err)
		return
	}
	ex.takeHeld(watcher)
}

// startEventSubProcess returns a new token in the event sub-process of a watcher. One that interrupts first ends all else in the scope.
func (ex execution) startEventSubProcess(watcher *kernel.Frame, m *kernel.Message) *kernel.Frame {
	scope, n := watcher.Parent, ex.nodeOf(watcher)
	if n.Activity().StartedBy.Interrupts {
		ex.removeChildren(scope)
		ex.in.Touch(scope)
		stateOf(scope).Interrupted = true
	}
	token := ex.moveTo(ex.branch(scope, n, n), n)
	ex.in.GiveMail(token, m)
	return token
}

// closeIfEmpty removes the watchers of a scope that has no token left, and tells whether that is so.
func (ex execution) closeIfEmpty(scope *kernel.Frame) bool {
	for f := range scope.Tree() {
		if f != scope && f.Phase != watching {
			return false
		}
	}
	ex.removeChildren(scope)
	return true
}
