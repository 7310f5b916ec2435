package graphrun

import (
	"fmt"
	"maps"
	"slices"

	"github.com/bpelrun/bpelrun/internal/graph"
)

// This file matches what belongs to a matched part: its actions, timers, deadlines and exception handlers. Most of those
// have no name.

func (m *Matching) matchOwnedParts() {
	for _, id := range slices.Sorted(maps.Keys(m.Old.Parts)) {
		switch old := m.Old.Parts[id].(type) {
		case *graph.Action, *graph.ExceptionHandler, *graph.Trigger: // Their owners reach them.
		default:
			if next := m.counterparts[old]; next != nil {
				m.matchWithin(old, next)
			}
		}
	}
}

func (m *Matching) matchWithin(old, next graph.Part) {
	before, after := old.Common(), next.Common()
	for _, event := range slices.Sorted(maps.Keys(before.Events)) {
		m.matchActions(before.Events[event], after.Events[event])
	}
	handlerClass := func(h *graph.ExceptionHandler) string { return "class " + h.Class }
	matchList(m, before.ExceptionHandlers, after.ExceptionHandlers, handlerClass, func(*graph.ExceptionHandler) string { return "handler" })
	for _, handler := range before.ExceptionHandlers {
		if other := Counterpart(m, handler); other != nil {
			m.matchActions(handler.Actions, other.Actions)
		}
	}
	switch old := old.(type) {
	case *graph.Process:
		if old.XPDL != nil && old.XPDL.Limit != nil && m.New.XPDL.Limit != nil {
			m.pair(old.XPDL.Limit, m.New.XPDL.Limit)
		}
	case *graph.Lane:
		m.matchOnlyAction(old.Assignment, next.(*graph.Lane).Assignment)
	case *graph.Task:
		m.matchOnlyAction(old.Assignment, next.(*graph.Task).Assignment)
		m.matchOnlyAction(old.Controller, next.(*graph.Task).Controller)
	case *graph.Node:
		m.matchBehaviour(old, next.(*graph.Node))
	}
}

func (m *Matching) matchBehaviour(old, next *graph.Node) {
	if m.Old.XPDL == nil {
		m.matchOnlyAction(NodeAction(old), NodeAction(next))
		return
	}
	m.matchActions(old.Activity().Work, next.Activity().Work)
	if before, after := old.Activity().StartedBy, next.Activity().StartedBy; before != nil && after != nil && before.On == after.On {
		m.pair(before, after)
	}
	deadlines := func(n *graph.Node) []*graph.Trigger {
		return slices.DeleteFunc(slices.Clone(n.Activity().Triggers), func(t *graph.Trigger) bool { return t.Node != n })
	}
	olds, nexts := deadlines(old), deadlines(next)
	matchUnique(m, olds, nexts, func(t *graph.Trigger) string { return string(t.On) + " " + t.Subject })
	matchList(m, olds, nexts, triggerContent, func(t *graph.Trigger) string { return string(t.On) })
}

// NodeAction returns the action of a plain node, a decision or a fork of jPDL, or nil.
func NodeAction(n *graph.Node) *graph.Action {
	switch b := n.Behaviour.(type) {
	case *graph.PlainNode:
		return b.Action
	case *graph.Decision:
		return b.By
	case *graph.Fork:
		return b.Choose
	}
	return nil
}

// matchOnlyAction matches the actions in a place that has room for one. Either may be nil.
func (m *Matching) matchOnlyAction(old, next *graph.Action) {
	if old != nil && next != nil && actionKind(old) == actionKind(next) {
		m.pair(old, next)
		m.matchImplied(old)
	}
}

func (m *Matching) matchActions(olds, nexts []*graph.Action) {
	olds = slices.DeleteFunc(slices.Clone(olds), cancelsScopedTimer)
	nexts = slices.DeleteFunc(slices.Clone(nexts), cancelsScopedTimer)
	kindAndName := func(a *graph.Action) string { return actionKind(a) + " " + ownName(&a.Element) }
	matchUnique(m, olds, nexts, kindAndName)
	matchList(m, olds, nexts, func(a *graph.Action) string { return kindAndName(a) + " " + actionContent(a) }, kindAndName)
	for _, old := range olds {
		m.matchImplied(old)
	}
}

// matchList matches the parts of a list by their content. Parts with equal content are interchangeable, so they match in
// order if their number has stayed the same. A part whose content has changed matches the only unmatched one of its kind,
// or else the only one that follows the same neighbour.
func matchList[P graph.Part](m *Matching, olds, nexts []P, content, kind func(P) string) {
	candidates := groupUnmatched(m, nexts, content)
	for key, group := range groupUnmatched(m, olds, content) {
		if len(group) == len(candidates[key]) {
			for i, old := range group {
				m.pair(old, candidates[key][i])
			}
		}
	}
	matchUnique(m, olds, nexts, kind)
	follows := map[graph.Part]string{}
	for _, list := range [][]P{olds, nexts} {
		neighbour := "the start"
		for _, part := range list {
			follows[part] = neighbour
			if m.counterparts[part] != nil {
				neighbour = m.identity(part)
			}
		}
	}
	matchUnique(m, olds, nexts, func(part P) string { return kind(part) + " after " + follows[part] })
}

// matchImplied matches what comes with an action: the trigger that it awaits, or a timer's own action and its cancelling.
func (m *Matching) matchImplied(old *graph.Action) {
	next := Counterpart(m, old)
	if next == nil {
		return
	}
	switch before := old.Body.(type) {
	case *graph.Trigger:
		m.pair(before, next.Body.(*graph.Trigger))
	case *graph.Timer:
		after := next.Body.(*graph.Timer)
		if before.Action != nil && Counterpart(m, before.Action) == nil { // An action may refer to the timer that has it.
			m.matchOnlyAction(before.Action, after.Action)
		}
		if before.Scoped {
			m.pair(m.Old.Parts[old.ID+graph.FirstImplied], m.New.Parts[next.ID+graph.FirstImplied])
		}
	}
}

func cancelsScopedTimer(a *graph.Action) bool {
	cancel, is := a.Body.(*graph.CancelTimer)
	return is && cancel.Timer != nil
}

// actionKind tells apart the actions that cannot stand for each other. A script may well replace a class.
func actionKind(a *graph.Action) string {
	switch b := a.Body.(type) {
	case *graph.Timer:
		return fmt.Sprint("timer ", b.Scoped)
	case *graph.Trigger:
		return "trigger " + string(b.On)
	case *graph.Form:
		return "form"
	case *graph.Block:
		return "block"
	}
	return "action"
}

// actionContent describes what an action does, without any position.
func actionContent(a *graph.Action) string {
	var content []any
	switch b := a.Body.(type) {
	case *graph.Expr:
		content = []any{b.Text}
	case *graph.Script:
		content = []any{b.Program.Source(), b.Mappings}
	case *graph.Class:
		content = []any{b.Name, string(b.Config)}
	case *graph.Mail:
		content = []any{b.Template, textOf(b.To), textOf(b.Actors), textOf(b.Subject), textOf(b.Text)}
	case *graph.Timer:
		content = []any{TimerTime(b), b.Transition}
	case *graph.CancelTimer:
		content = []any{b.Name}
	case *graph.Actors:
		content = []any{textOf(b.Actor), textOf(b.Pool)}
	case *graph.AssignmentExpression:
		content = []any{b.Terms}
	case *graph.Assign:
		content = []any{b.Target, textOf(b.Value)}
	case *graph.Application:
		content = []any{b.Name}
	case *graph.Subflow:
		content = []any{b.Process}
	case *graph.Send:
		content = []any{b.Process, b.Operation}
	case *graph.Throw:
		content = []any{b.Kind, b.Subject}
	}
	return fmt.Sprintf("%T %v", a.Body, content)
}

func triggerContent(t *graph.Trigger) string {
	return fmt.Sprintln(t.On, t.Subject, t.Interrupts, TriggerTime(t))
}

// TimerTime is equal for two timers of jPDL that are first due at the same time.
func TimerTime(t *graph.Timer) string { return fmt.Sprintln(textOf(t.Due.Base), t.Due.Offset) }

// TriggerTime is equal for two triggers of XPDL that are first due at the same time.
func TriggerTime(t *graph.Trigger) string {
	if t.Time == nil {
		return ""
	}
	return fmt.Sprintln(textOf(t.Time.Script), t.Time.Fixed)
}

func textOf(x *graph.Expr) string {
	if x == nil {
		return ""
	}
	return x.Text
}
