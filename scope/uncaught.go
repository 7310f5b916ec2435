package scope

import (
	"slices"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/model"
)

// stopsAt tells whether a fault of a frame in some phase is to become an incident. It changes nothing.
func (r *run) stopsAt(f *kernel.Frame, phase kernel.Phase, fault *message.Fault) bool {
	switch {
	case r.progress.deliberate || f.Gone():
		return false
	case fault.Name == notBoundFault:
		return true
	case r.progress.needsOperator:
		return !isBeingTerminated(f)
	case r.isMarkedToStop(f, phase) && !isBeingTerminated(f) && !r.nearestScopeHandles(f, phase, fault):
		return true
	}
	return r.wantsIncidents(f) && r.isUncaught(f, phase, fault)
}

// isBeingTerminated tells whether a frame or one around it is. Nobody could then repair it.
func isBeingTerminated(f *kernel.Frame) bool {
	for ; f != nil; f = f.Parent {
		if readState(f).Ending != nil {
			return true
		}
	}
	return false
}

// isMarkedToStop reads model.Base.StopsAtFault. For the conditions of its links, an activity does as the process.
func (r *run) isMarkedToStop(f *kernel.Frame, phase kernel.Phase) bool {
	if phase == joining || r.progress.stage == linkingStage {
		return r.process.Root.StopsAtFault
	}
	return r.activities[f.Node].Common().StopsAtFault
}

// nearestScopeHandles tells whether the scope right around a frame catches a fault, or exits on it. For an invoke with
// handlers, that is the scope which they imply.
func (r *run) nearestScopeHandles(f *kernel.Frame, phase kernel.Phase, fault *message.Fault) bool {
	if s, isScope := r.activities[f.Node].(*model.Scope); isScope && hasBegun(phase) {
		caught := canCatch(phase) && r.selectCatch(s, fault) != nil
		return caught || (s.ExitOnStandardFault && endsProcess(fault))
	}
	return f.Parent != nil && r.nearestScopeHandles(f.Parent, f.Parent.Phase, fault)
}

// wantsIncidents tells whether the scopes around a frame, or else the settings, ask to stop at a fault.
func (r *run) wantsIncidents(f *kernel.Frame) bool {
	var nearest *model.Scope
	for ; nearest == nil; f = f.Parent {
		nearest, _ = r.activities[f.Node].(*model.Scope)
	}
	for s := nearest; s != nil; s = s.Parent {
		if s.OnFault != "" {
			return s.OnFault == model.StopAtFault
		}
	}
	return r.settings.StopOnFault
}

// isUncaught follows the way that raise would take a fault, and tells whether it would fault the instance.
func (r *run) isUncaught(f *kernel.Frame, phase kernel.Phase, fault *message.Fault) bool {
	if readState(f).Ending != nil { // Termination swallows the fault.
		return false
	}
	if s, isScope := r.activities[f.Node].(*model.Scope); isScope && hasBegun(phase) {
		exits := s.ExitOnStandardFault && endsProcess(fault)
		caught := canCatch(phase) && r.catches(s, fault)
		swallowed := !canCatch(phase) && !runsHandler(phase)
		if exits || caught || swallowed {
			return false
		}
	}
	return f.Parent == nil || r.isUncaught(f.Parent, f.Parent.Phase, fault)
}

// catches tells whether a scope has a handler for a fault that does not always rethrow it.
func (r *run) catches(s *model.Scope, fault *message.Fault) bool {
	c := r.selectCatch(s, fault)
	return c != nil && !r.alwaysRethrows(c.Body, fault)
}

// alwaysRethrows tells whether every path through an activity of a fault handler ends in a rethrow.
func (r *run) alwaysRethrows(activity model.Activity, fault *message.Fault) bool {
	rethrows := func(inner model.Activity) bool { return r.alwaysRethrows(inner, fault) }
	inside := activitiesIn(activity)
	switch a := activity.(type) {
	case *model.Rethrow:
		return true
	case *model.Scope:
		return rethrows(a.Body) && !r.catches(a, fault)
	case *model.RepeatUntil:
		return rethrows(a.Body)
	case *model.If:
		hasElse := a.Branches[len(a.Branches)-1].Condition == nil
		return hasElse && all(inside, rethrows)
	case *model.Pick:
		return all(inside, rethrows)
	case *model.Sequence:
		first := slices.IndexFunc(inside, func(child model.Activity) bool { return alwaysJoins(child, inside) && rethrows(child) })
		return first >= 0 && !slices.ContainsFunc(inside[:first], mayThrowOrExit)
	case *model.Flow:
		some := slices.ContainsFunc(inside, func(child model.Activity) bool { return alwaysJoins(child, inside) && rethrows(child) })
		return some && !slices.ContainsFunc(inside, mayThrowOrExit)
	}
	return false
}

// alwaysJoins tells whether no link can keep an activity from running: it has none, or a sibling that always runs leads
// to it without a condition.
func alwaysJoins(activity model.Activity, siblings []model.Activity) bool {
	base := activity.Common()
	if len(base.Targets) == 0 {
		return true
	}
	isAlwaysTaken := func(l *model.Link) bool { return l.Transition == nil && slices.Contains(base.Targets, l) }
	leadsHere := func(sibling model.Activity) bool {
		return slices.ContainsFunc(sibling.Common().Sources, isAlwaysTaken) && alwaysJoins(sibling, siblings)
	}
	return base.Join == nil && slices.ContainsFunc(siblings, leadsHere)
}

// mayThrowOrExit tells whether an activity is or contains a throw or an exit.
func mayThrowOrExit(activity model.Activity) bool {
	switch activity.(type) {
	case *model.Throw, *model.Exit:
		return true
	}
	return slices.ContainsFunc(activitiesIn(activity), mayThrowOrExit)
}

// activitiesIn returns the activities directly inside one, without those of a scope's handlers.
func activitiesIn(activity model.Activity) (inside []model.Activity) {
	switch a := activity.(type) {
	case *model.Sequence:
		return a.Children
	case *model.Flow:
		return a.Children
	case *model.Scope:
		inside = append(inside, a.Body)
	case *model.While:
		inside = append(inside, a.Body)
	case *model.RepeatUntil:
		inside = append(inside, a.Body)
	case *model.ForEach:
		inside = append(inside, a.Body)
	case *model.If:
		for _, branch := range a.Branches {
			inside = append(inside, branch.Body)
		}
	case *model.Pick:
		for _, branch := range a.Messages {
			inside = append(inside, branch.Body)
		}
		for _, branch := range a.Alarms {
			inside = append(inside, branch.Body)
		}
	}
	return inside
}

func all(activities []model.Activity, holds func(model.Activity) bool) bool {
	return !slices.ContainsFunc(activities, func(a model.Activity) bool { return !holds(a) })
}
