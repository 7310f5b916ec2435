package xpdl

import (
	"cmp"
	"slices"

	"github.com/bpelrun/bpelrun/internal/graph"
)

// eventSubProcessKind is the Kind of a block that no transition leads to, and that its start event starts.
const eventSubProcessKind = "event sub-process"

const noEventSubProcesses = "the release that deployed this version did not support event sub-processes"

func startsEventSubProcess(n *graph.Node) bool {
	return n.Shape == graph.Start && n.Container != nil && n.Container.Kind == eventSubProcessKind
}

// eventSubProcess makes a node run an activity set that is TriggeredByEvent. The node takes over the trigger of its start event.
func (p *process) eventSubProcess(n *graph.Node, set *element) {
	n.Kind = eventSubProcessKind
	n.Marker = graph.SubProcessMarker
	if _, seen := p.blocks[set]; seen {
		p.obstacle(p.source[n], "%s shares its activity set with another activity; give it one of its own", describe(n))
		return
	}
	block := p.activitySet(n, set)
	p.addWork(n, set, graph.FirstImplied, block)
	if len(block.Starts) != 1 || block.Starts[0].Shape != graph.Start || p.triggers[block.Starts[0]] == nil {
		const format = "%s needs exactly one start event, for a message, a timer, a signal, an error, an escalation or a condition"
		p.obstacle(set, format, describe(n))
		return
	}
	trigger := p.triggers[block.Starts[0]]
	trigger.Node = n
	n.Activity().StartedBy = trigger
	if trigger.On == graph.ErrorMarker && !trigger.Interrupts {
		p.warn(p.source[block.Starts[0]], `Interrupting="false" has no effect, since an error always interrupts`)
		trigger.Interrupts = true
	}
}

// addUndrawnEventSubProcesses gives the process a node for each triggered activity set that no block activity names.
func (p *process) addUndrawnEventSubProcesses() {
	nestedBlocks := children(p.element, "ActivitySets/ActivitySet/Activities/Activity/BlockActivity")
	for _, set := range children(p.element, "ActivitySets/ActivitySet") {
		_, used := p.blocks[set]
		isNested := slices.ContainsFunc(nestedBlocks, func(e *element) bool { return attr(e, "ActivitySetId", "BlockId") == attr(set, "Id") })
		if used || isNested || !flag(set, "TriggeredByEvent") || p.isFirstEdition() {
			continue
		}
		n := &graph.Node{Behaviour: &graph.ActivityDefinition{}}
		p.declare(n, set, graph.Itself, &p.Element)
		n.Name = cmp.Or(n.Name, n.Key)
		p.source[n] = set
		p.Nodes = append(p.Nodes, n)
		p.eventSubProcess(n, set)
	}
}

// eventSubProcessesIn returns those directly in a container, or at the top level if that is nil.
func (p *process) eventSubProcessesIn(container *graph.Node) (found []*graph.Node) {
	for _, n := range p.Nodes {
		if n.Container == container && n.Activity().StartedBy != nil {
			found = append(found, n)
		}
	}
	return found
}

func (p *process) checkUnconnected(n *graph.Node) {
	if n.In != nil || n.Out != nil {
		p.obstacle(p.source[n], "%s has a transition, but only its start event can start it, and nothing follows it", describe(n))
	}
}
