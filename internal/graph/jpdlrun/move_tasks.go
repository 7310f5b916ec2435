package jpdlrun

import (
	"slices"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/graph/graphrun"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// settleTask asks about a task that the new version lacks, or could not finish.
func (m *mover) settleTask(f *kernel.Frame) {
	t := stateOf(f).Task
	if t == nil {
		return
	}
	old := m.before.taskOf(f)
	next := graphrun.Counterpart(m.Matching, old)
	isCurrent := t.Visit == stateOf(f.Parent).Token.Visit && m.places[f.Parent] != nil
	switch {
	case next == nil:
		m.settleRemovedTask(f, isCurrent)
	case !isCurrent:
	case t.Ended && old.Signalling != next.Signalling:
		m.Refuse("%s is ending, and its attribute signalling differs in the new version; let it end first", m.Label(old))
	case !t.Ended && !canFinishTask(old, next):
		m.AskChanged(old)
		m.reopenTask(f, old, next)
	}
}

// canFinishTask tells whether a task that one definition has opened has all that another needs to end it.
func canFinishTask(old, next *graph.Task) bool {
	losesMappings := old.Mappings != nil && next.Mappings == nil
	return old.Signalling == next.Signalling && (old.Controller == nil) == (next.Controller == nil) && !losesMappings
}

func (m *mover) settleRemovedTask(f *kernel.Frame, isCurrent bool) {
	token := f.Parent
	old := m.before.taskOf(f)
	_, next := m.AskRemoved(old, "withdraw it. With skip, its node goes on as if it had never had the task", graphrun.ContinueAt, graphrun.Skip)
	if next != nil && isCurrent {
		m.restart(token, next)
		return
	}
	m.removeWork(f)
	m.later(token, func(r runner) {
		if isCurrent && old.Signalling && !m.places[token].restarts {
			r.changeToken().Current.Tasks--
			r.awaitTasksAgain()
		}
	})
}

// reopenTask withdraws a task, and has its token create the task of the new version.
func (m *mover) reopenTask(f *kernel.Frame, old, next *graph.Task) {
	token := f.Parent
	m.removeWork(f)
	m.later(token, func(r runner) {
		if m.places[token].restarts {
			return
		}
		r.plan(step{Op: opCreateTask, At: next.ID, Visit: r.token.Visit})
		if old.Signalling {
			r.changeToken().Current.Tasks--
			r.awaitTasksAgain()
		}
	})
}

// awaitTasksAgain has a token in a task-node see, after all its other steps, whether it still has a task to wait for.
func (r runner) awaitTasksAgain() {
	n := r.nodeOf(r.tokenFrame)
	if _, is := n.Behaviour.(*graph.TaskNode); is && !r.token.Current.TaskFailed {
		r.enqueue(r.tokenFrame, step{Op: opAwaitTasks, At: n.ID, Visit: r.token.Visit})
	}
}

// updateTask gives a task the variables that its controller has gained, and its new name and transitions.
func (m *mover) updateTask(f *kernel.Frame) {
	if stateOf(f).Task == nil {
		return
	}
	definition := m.after.taskOf(f)
	for _, mapping := range definition.Mappings {
		if _, exists := graphrun.Local(f, mapping.MappedName); exists {
			continue
		}
		var v script.Value
		if mapping.Read {
			v, _ = getVariable(f.Parent, mapping.Name)
		}
		m.after.SetLocal(f, mapping.MappedName, v)
	}
	if f.Task != nil {
		f.Task.Name = definition.Name
		m.after.updateListedTask(f)
	}
}

// addTasks asks about the tasks that a token's node has gained since it created its tasks.
func (m *mover) addTasks(f *kernel.Frame) {
	if !m.restsInNode(f) || stateOf(f).Token.Current.JobQueued || hasStep(f, opExecuteNode) {
		return
	}
	at := m.places[f]
	before, hadTasks := at.from.Behaviour.(*graph.TaskNode)
	after, hasTasks := at.to.Behaviour.(*graph.TaskNode)
	if !hasTasks {
		return
	}
	r := m.after.runner(f)
	for _, definition := range slices.Backward(after.Tasks) {
		isNew := graphrun.Counterpart(m.Matching, definition) == nil
		isCreatedByNode := after.CreateTasks || at.to.Shape == graph.Start
		if isNew && isCreatedByNode && m.EnablesNow(definition, at.from) {
			r.plan(step{Op: opCreateTask, At: definition.ID, Visit: r.token.Visit})
			m.in.RunLater(f)
		}
	}
	if hadTasks && (before.Signal != after.Signal || before.WaitsWithoutTasks != after.WaitsWithoutTasks) {
		r.awaitTasksAgain()
		m.in.RunLater(f)
	}
}
