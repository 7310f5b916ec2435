package xpdlrun

import (
	"slices"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/graph/graphrun"
	"github.com/bpelrun/bpelrun/internal/kernel"
)

// This file gives each scope the watchers that it has in the new version.

// placeWatcher removes a watcher unless its scope still has the event sub-process.
func (m *mover) placeWatcher(watcher *kernel.Frame) {
	moving := m.frames[watcher]
	to := graphrun.Counterpart(m.Matching, moving.from)
	if to != nil && to.Activity().StartedBy != nil && m.staysInBlock(watcher, to) {
		moving.to = to
		return
	}
	m.WarnOfDroppedWait(moving.from)
	m.before.discard(watcher)
}

// addWatchers asks about the event sub-processes that a scope has gained. One for an error or an escalation is a handler, and
// needs no question.
func (m *mover) addWatchers(scope *kernel.Frame) {
	moving := m.frames[scope]
	if moving == nil || stateOf(scope).Interrupted {
		return
	}
	var place graph.Part = m.Old
	if scope.Parent != nil {
		place = moving.from
	}
	for _, n := range m.after.eventSubProcessesOf(scope) {
		if slices.Contains(moving.eventSubProcesses, graphrun.Counterpart(m.Matching, n)) {
			continue
		}
		if isHandler(n.Activity().StartedBy) || m.EnablesNow(n, place) {
			m.after.addWatcher(scope, n)
		}
	}
}

func isHandler(t *graph.Trigger) bool {
	return t.On == graph.ErrorMarker || t.On == graph.EscalationMarker
}
