package xpdlrun

import (
	"slices"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/graph/graphrun"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/host"
)

// mover is the move of one instance to another version. The files move_*.go each have one part of its work.
type mover struct {
	graphrun.Move
	in *kernel.Instance
	// before runs the old version, and after the new one.
	before, after execution
	// frames has what is known of each frame that the instance had.
	frames map[*kernel.Frame]*movingFrame
	// hasUnplacedToken means that a question about where a token goes is open, so the joins cannot be checked.
	hasUnplacedToken bool
}

// movingFrame is what a move notes about a frame while the instance is on the old version.
type movingFrame struct {
	// The frame is in the node from, and will be in the node to. Both are nil for the root.
	from, to *graph.Node
	// transition is the one of the new version that a token is on, or on which it waits at a join.
	transition *graph.Transition
	// next is state.Next in the new version.
	next int
	// restarts means that a token's work has been cancelled, and that it enters its new node.
	restarts bool
	// triggers are those of the old version that were in force for it.
	triggers []*graph.Trigger
	// eventSubProcesses are those of the old version, if the frame is a scope.
	eventSubProcesses []*graph.Node
	// position is where a token was in the old version, and oldPositions are those of all tokens directly below a frame.
	position     graph.Part
	oldPositions []graph.Part
}

// Move implements host.Mover.
func (p *program) Move(order host.Move) {
	from := order.From.(*program)
	m := &mover{
		Move:   p.BeginMove(order, from.Program),
		in:     order.Instance,
		before: from.newExecution(order.Instance),
		after:  p.newExecution(order.Instance),
		frames: map[*kernel.Frame]*movingFrame{},
	}
	if obstacles := p.Graph.XPDL.Obstacles; obstacles != nil {
		m.Refuse("the new version is diagram only: %s", obstacles[0])
	}
	m.CarryOut(m.leaveOldVersion, kernel.Renumbering{Node: m.newNode}, m.enterNewVersion)
}

// leaveOldVersion finds each frame its place in the new version, and removes what has none.
func (m *mover) leaveOldVersion() {
	m.EachFrame(m.noteFrame)
	m.EachFrame(m.placeFrame)
	if !m.Refused() {
		m.EachFrame(m.leaveWaits)
	}
}

// enterNewVersion rewrites the state of the frames, and adds what the new version needs. The order matters: keys and timers
// need the variables, and routes need the keys.
func (m *mover) enterNewVersion() {
	m.EachFrame(m.renumberState)
	if m.in.Root.Phase == created {
		return
	}
	m.settleFields()
	m.settleKeys()
	m.EachFrame(m.enterWaits)
	m.after.correlate()
	if !m.hasUnplacedToken {
		m.EachFrame(m.settleJoins)
	}
	m.EachFrame(m.addWatchers)
	m.after.checkConditionsLater()
	m.after.Settle()
}

func (m *mover) noteFrame(f *kernel.Frame) {
	moving := &movingFrame{triggers: m.before.triggersInForce(f), eventSubProcesses: m.before.eventSubProcessesOf(f)}
	m.frames[f] = moving
	if f.Parent == nil {
		return
	}
	moving.from = m.before.nodeOf(f)
	if !isIteration(f) {
		moving.position = m.before.positionOf(f)
		scope := m.frames[f.Parent]
		scope.oldPositions = append(scope.oldPositions, moving.position)
	}
}

func (m *mover) placeFrame(f *kernel.Frame) {
	switch {
	case f.Parent == nil:
		m.placeRoot(f)
	case isIteration(f):
		m.placeIteration(f)
	case f.Phase == watching:
		m.placeWatcher(f)
	default:
		m.placeToken(f)
	}
}

func (m *mover) placeRoot(root *kernel.Frame) {
	switch root.Phase {
	case created:
		if !m.after.Starts(root.Mail.Port) {
			m.Refuse("the instance has not yet read the message that created it; let it run first")
		}
	case preparing:
		m.placeAssignments(root, m.Old, m.New, graph.ProcessStart)
		m.checkStart(stateOf(root).Transition)
	case finishing:
		m.placeAssignments(root, m.Old, m.New, graph.ProcessEnd)
	}
}

// checkStart refuses an instance that has no tokens yet, if the new version cannot be started by the same trigger.
func (m *mover) checkStart(trigger graph.ID) {
	canStart := m.New.XPDL.Starts != nil
	if trigger != 0 {
		starters := slices.Concat(m.New.XPDL.StartTriggers, m.New.XPDL.StartTimers)
		canStart = slices.ContainsFunc(starters, func(t *graph.Trigger) bool { return t.ID == m.NewID(trigger) })
	}
	if !canStart {
		m.Refuse("the instance is starting in a way that the new version lacks; let it run first")
	}
}

// newNode is kernel.Renumbering.Node.
func (m *mover) newNode(f *kernel.Frame, old kernel.Node) kernel.Node {
	moving := m.frames[f]
	id := graph.ID(old)
	switch {
	case f.Parent == nil:
	case id == moving.from.ID:
		return kernel.Node(moving.to.ID)
	case id == moving.from.ID.Auxiliary():
		return kernel.Node(moving.to.ID.Auxiliary())
	case isIteration(f) && f.Call != 0: // Actions of several activities may share the ID of a call.
		return kernel.Node(moving.to.Activity().Work[moving.next].ID)
	}
	return kernel.Node(m.NewID(id))
}

// newIDs renumbers some IDs, and leaves out those that the new version lacks.
func (m *mover) newIDs(olds []graph.ID) (ids []graph.ID) {
	for _, old := range olds {
		if next := m.NewID(old); next != 0 {
			ids = append(ids, next)
		}
	}
	return ids
}

// renumberState rewrites the IDs and indexes in a frame's state.
func (m *mover) renumberState(f *kernel.Frame) {
	moving := m.frames[f]
	if moving.restarts {
		m.after.runLater(m.after.moveTo(f, moving.to))
		return
	}
	s := stateOf(f)
	s.Next = moving.next
	s.Transition = m.NewID(s.Transition)
	if moving.transition != nil {
		s.Transition = moving.transition.ID
	}
	firings := s.Firings
	s.Firings = nil
	for old, count := range firings {
		if next := m.NewID(old); next != 0 {
			if s.Firings == nil {
				s.Firings = map[graph.ID]int{}
			}
			s.Firings[next] = count
		}
	}
	s.Dormant = m.newIDs(s.Dormant)
	s.Holding = m.newIDs(s.Holding)
	if f.Task != nil {
		f.Task.Name = moving.to.Name
		m.in.ChangeTask(f)
	}
}
