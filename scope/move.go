package scope

import (
	"maps"
	"sync"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/move/match"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// mover is the move of one instance to another version. The files move_*.go each have one part of its work.
type mover struct {
	host.Move
	*match.Matching
	in *kernel.Instance
	// before runs the old version, and after the new one.
	before, after *run

	// frames has what is known of each frame that the instance had, and that is to stay.
	frames map[*kernel.Frame]*movingFrame
}

// movingFrame is what a move notes about a frame while the instance is on the old version.
type movingFrame struct {
	// The frame is at the element from, and will be at the element to.
	from, to *match.Element
	// restarts means that the frame has been emptied, and begins anew at its new element.
	restarts bool

	// passed lists, for a scope, the activities of the old version that lie behind the instance.
	passed map[*match.Element]bool
	// liveBranches lists, for a flow, the children of the old version that had not ended.
	liveBranches map[*match.Element]bool
	// listening lists the receive, onMessage and onEvent elements of the old version for which it had routes.
	listening map[*match.Element]bool
	// timers has the element of the old version for each timer that stays.
	timers map[*kernel.Timer]*match.Element
	// requests has the element of the old version that received each open request.
	requests map[*kernel.Request]*match.Element
	// sessions has the session of each partner link, by the link's name.
	sessions map[string]string
}

// Move implements host.Mover.
func (p *program) Move(order host.Move) {
	from := order.From.(*program)
	m := &mover{
		Move:     order,
		Matching: p.matchingFrom(from, order.Plan.Pairs),
		in:       order.Instance,
		before:   from.newRun(order.Instance),
		after:    p.newRun(order.Instance),
		frames:   map[*kernel.Frame]*movingFrame{},
	}
	m.carryOut()
	m.before.recycle()
	m.after.recycle()
}

func (m *mover) carryOut() {
	for _, text := range m.UnusedPairs {
		m.Warn("%s", text)
	}
	for _, text := range m.WrongPairs {
		m.Refuse("%s", text)
	}
	if len(m.WrongPairs) > 0 {
		return
	}
	m.leaveOldVersion()
	// An open question has been given a provisional answer, so that the later questions are found in the same run.
	if m.Refused() {
		return
	}
	m.Switch(kernel.Renumbering{Node: m.newNode, Slot: m.newSlot})
	m.enterNewVersion()
}

// leaveOldVersion finds each frame its place in the new version, and removes what has none.
func (m *mover) leaveOldVersion() {
	for _, f := range m.in.AllFrames() {
		from := m.Old.ByID[model.ID(f.Node)]
		m.frames[f] = &movingFrame{from: from, to: m.Counterpart(from)}
	}
	m.eachActive(m.noteProgress)
	m.eachActive(m.settleRemoved)
	m.eachActive(m.settleChangedWork)
	m.dissolveFrames()
	m.eachActive(m.checkPlace)
	m.eachFrame(m.settleCompensation)
	if m.Refused() {
		return
	}
	m.eachActive(m.checkUnchanged)
	m.eachActive(m.checkMail)
	m.eachActive(m.leaveWaits)
	m.eachActive(m.noteRequests)
	m.eachFrame(m.leaveDeclarations)
	m.renameLocks()
}

// enterNewVersion rewrites the state of the frames, and adds what the new version needs. The order matters: routes need
// the correlation sets, timers need the variables, and the links need all frames in their places.
func (m *mover) enterNewVersion() {
	m.eachFrame(m.renumberState)
	m.eachActive(m.addEnclosingFrames)
	m.eachActive(m.positionSequence)
	m.eachActive(m.settleBranches)
	m.eachActive(m.settleLinks)
	m.eachFrame(m.enterDeclarations)
	m.eachActive(m.enterWaits)
	m.settleRequests()
	m.eachActive(m.warnOfProgress)
	m.eachActive(m.wake)
}

// eachFrame visits the active and the shelved frames that the instance had before the move, each before those below it.
func (m *mover) eachFrame(visit func(*kernel.Frame, *movingFrame)) {
	for _, f := range m.in.AllFrames() {
		if moving := m.frames[f]; moving != nil && !f.Gone() {
			visit(f, moving)
		}
	}
}

// eachActive is eachFrame without the shelved frames.
func (m *mover) eachActive(visit func(*kernel.Frame, *movingFrame)) {
	m.eachFrame(func(f *kernel.Frame, moving *movingFrame) {
		if f.Shelved == 0 {
			visit(f, moving)
		}
	})
}

// newNode is kernel.Renumbering.Node. Only the node of a request may have no counterpart; settleRequests replaces that.
func (m *mover) newNode(f *kernel.Frame, old kernel.Node) kernel.Node {
	if old == f.Node {
		return programNode(m.frames[f].to.ID)
	}
	return m.counterpartNode(old)
}

// counterpartNode returns the node of the new version for one of the old, or zero.
func (m *mover) counterpartNode(old kernel.Node) kernel.Node {
	if next := m.Counterpart(m.Old.ByID[model.ID(old)]); next != nil {
		return programNode(next.ID)
	}
	return 0
}

// newSlot is kernel.Renumbering.Slot. It drops the kept sessions, which enterDeclarations stores anew.
func (m *mover) newSlot(f *kernel.Frame, old kernel.Node) (kernel.Node, bool) {
	next, exists := m.Declaration(model.ID(old))
	return programNode(next), exists && !m.frames[f].restarts
}

// renumberState rewrites the nodes and faults in a frame's state. The position of a sequence is left to positionSequence.
func (m *mover) renumberState(f *kernel.Frame, _ *movingFrame) {
	if f.State == nil {
		return
	}
	s := m.after.editState(f)
	s.Choice = m.counterpartNode(s.Choice)
	s.Joined = m.counterpartNodes(s.Joined)
	s.CompensatedScopes = m.counterpartNodes(s.CompensatedScopes)
	s.EndedTasks = m.renumberEndedTasks(f, s.EndedTasks)
	s.Fault = m.renamedFault(s.Fault)
	if s.Stop != nil {
		s.Stop.Fault = m.renamedFault(s.Stop.Fault)
	}
}

// renamedFault returns a fault, or nil, under the name that it has in the language of the new version.
func (m *mover) renamedFault(fault *message.Fault) *message.Fault {
	before, after := m.before.process.Habits.FaultNames, m.after.process.Habits.FaultNames
	if fault == nil || before == after {
		return fault
	}
	renamed := *fault
	renamed.Name = xmltree.Clark(after.Of(before.Standard(fault.QName())))
	return &renamed
}

// counterpartNodes leaves out the nodes that the new version lacks.
func (m *mover) counterpartNodes(olds []kernel.Node) (nexts []kernel.Node) {
	for _, old := range olds {
		if next := m.counterpartNode(old); next != 0 {
			nexts = append(nexts, next)
		}
	}
	return nexts
}

// wake gives a turn to a frame that restarts, or that waits for links and must look at them again.
func (m *mover) wake(f *kernel.Frame, _ *movingFrame) {
	waitsForLinks := f.Phase == joining || f.Phase == entering
	if waitsForLinks && f.Call == 0 {
		m.in.RunLater(f)
	}
}

// matchingCache keeps the elements of a program, and the latest matching to it, because instances are moved in bulk.
type matchingCache struct {
	treeOnce sync.Once
	tree     *match.Tree

	mu     sync.Mutex
	latest *match.Matching
	pairs  map[string]string // those with which latest was made
}

func (p *program) elements() *match.Tree {
	p.matchings.treeOnce.Do(func() { p.matchings.tree = match.NewTree(p.process) })
	return p.matchings.tree
}

func (p *program) matchingFrom(from *program, pairs map[string]string) *match.Matching {
	old, next := from.elements(), p.elements()
	cache := &p.matchings
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if cache.latest == nil || cache.latest.Old != old || !maps.Equal(cache.pairs, pairs) {
		cache.latest = match.Versions(old, next, pairs)
		cache.pairs = maps.Clone(pairs)
	}
	return cache.latest
}
