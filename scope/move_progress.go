package scope

import (
	"slices"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/move/match"
)

// activityStatus is how far an instance has come with an activity. Inside a loop, that is in the current round.
type activityStatus uint8

const (
	ahead  activityStatus = iota // It has not begun.
	begun                        // It is running.
	passed                       // It has ended, or the instance has gone past it.
)

// progressOf finds out how far a frame has come with an activity at or below its own. The frames must be on the version of
// the tree. An activity in a handler counts as ahead.
func (m *mover) progressOf(tree *match.Tree, f *kernel.Frame, e *match.Element) activityStatus {
	at := tree.ByID[model.ID(f.Node)]
	if at == e && f.Phase != joining {
		return begun
	}
	branch := at.Toward(e)
	if branch == nil || branch.Role != match.Body || f.Phase == joining || f.Phase == ready || readState(f).Ending != nil {
		return ahead
	}
	if hasDoneItsWork(f) {
		return passed
	}
	if at.Scope() != nil {
		return m.progressInScope(tree, f, e)
	}
	for _, child := range f.Children() {
		if tree.ByID[model.ID(child.Node)].Contains(e) {
			return m.progressOf(tree, child, e)
		}
	}
	var isPassed bool
	switch at.Activity.(type) {
	case *model.Sequence:
		isPassed = slices.Index(at.Children, branch) < readState(f).Position
	case *model.Flow, *model.If:
		isPassed = f.Call == 0 // With an incident it has not yet chosen a branch.
	case *model.Pick:
		isPassed = f.Phase == chosen
	}
	if isPassed {
		return passed
	}
	return ahead
}

// progressInScope is progressOf for the activity of a scope. One that deals with a fault will not come back to it, and
// settles its links when it ends, so nothing there counts as passed.
func (m *mover) progressInScope(tree *match.Tree, f *kernel.Frame, e *match.Element) activityStatus {
	if (f.Phase != active && f.Phase != draining) || readState(f).Body == 0 {
		return ahead
	}
	if body := m.in.Frame(readState(f).Body); body != nil && body.Parent == f && body.Shelved == 0 {
		return m.progressOf(tree, body, e)
	}
	return passed
}

// noteProgress notes how far a scope or a flow has come in the old version.
func (m *mover) noteProgress(f *kernel.Frame, moving *movingFrame) {
	switch moving.from.Activity.(type) {
	case *model.Scope:
		moving.passed = map[*match.Element]bool{}
		for e := range moving.from.Child(match.Body).All() {
			if m.progressOf(m.Old, f, e) == passed {
				moving.passed[e] = true
			}
		}
	case *model.Flow:
		moving.liveBranches = map[*match.Element]bool{}
		for _, child := range f.Children() {
			moving.liveBranches[m.frames[child].from] = true
		}
	}
}

// warnOfProgress warns of the activities of a scope that the move has put behind the instance, or ahead of it again.
func (m *mover) warnOfProgress(f *kernel.Frame, moving *movingFrame) {
	if moving.to.Scope() == nil || moving.restarts {
		return
	}
	for e := range moving.to.Child(match.Body).All() {
		old := m.Counterpart(e)
		wasPassed := moving.passed[old]
		isPassed := m.progressOf(m.New, f, e) == passed
		switch {
		case wasPassed && isPassed:
			if s := e.Scope(); s != nil && s.Compensation != nil && old.Scope().Compensation == nil {
				m.Warn("%s lies behind the instance and had no compensation handler, so it gains none unless it has kept a snapshot", e.Label)
			}
		case len(e.Children) > 0:
		case wasPassed:
			m.Warn("%s lay behind the instance, and lies ahead of it in the new version, so it may run again", e.Label)
		case isPassed && old != nil:
			m.Warn("%s has not run, and lies behind the instance in the new version", e.Label)
		case isPassed:
			m.warnIfNeeded(f, moving.to, e)
		}
	}
}

// warnIfNeeded warns of a new activity behind the instance if one that is still to run uses a variable that it would set.
func (m *mover) warnIfNeeded(f *kernel.Frame, scope, skipped *match.Element) {
	for _, v := range writtenBy(skipped.Activity) {
		for user := range scope.All() {
			if slices.Contains(user.Variables, v) && m.progressOf(m.New, f, user) != passed {
				m.Warn("%s is new and lies behind the instance, so it does not run, but %s uses its variable %s", skipped.Label, user.Label, v.Name)
				break
			}
		}
	}
}

// writtenBy returns the variables that an activity sets. Some of them may be nil.
func writtenBy(activity model.Activity) (written []*model.Variable) {
	var stored model.Payload
	switch a := activity.(type) {
	case *model.Assign:
		for _, c := range a.Copies {
			written = append(written, variableOf(c.To))
		}
	case *model.Receive:
		stored = a.In.Payload
	case *model.Invoke:
		stored = a.Response
	case *model.Snippet:
		written = slices.Clone(a.Code.Writes)
	case *model.Task:
		stored = a.Output
	}
	for _, part := range stored.Parts {
		written = append(written, part.Variable)
	}
	return append(written, stored.Variable)
}
