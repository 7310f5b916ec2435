package xpdl

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/bpelrun/bpelrun/bpel"
	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/lang/calendar"
)

// process is a WorkflowProcess that is being compiled.
type process struct {
	*compiler
	*graph.Process
	element *element

	nodes    map[string]*graph.Node // by Id
	source   map[*graph.Node]*element
	blocks   map[*element]*graph.Block // by ActivitySet; nil while that is being read
	triggers map[*graph.Node]*graph.Trigger
	throws   map[*graph.Node]*element // the element that has the message which a node sends
	lanes    map[string]*lane         // by Id
	pools    map[*element]*graph.Pool
}

func (c *compiler) newProcess(e *element, name string) *process {
	p := &process{
		compiler: c,
		element:  e,
		nodes:    map[string]*graph.Node{},
		source:   map[*graph.Node]*element{},
		blocks:   map[*element]*graph.Block{},
		triggers: map[*graph.Node]*graph.Trigger{},
		throws:   map[*graph.Node]*element{},
		lanes:    map[string]*lane{},
		pools:    map[*element]*graph.Pool{},
		Process: &graph.Process{
			Language: "xpdl",
			Parts:    map[graph.ID]graph.Part{},
			XPDL:     &graph.XPDL{Participants: map[string]*graph.Participant{}},
		},
	}
	p.declare(p.Process, e, graph.Itself, nil)
	p.Name, p.Kind = name, "process"
	return p
}

// declare adds a part to the process. The part stands for an element itself, or for something that the element implies.
func (p *process) declare(part graph.Part, e *element, implied graph.ID, parent *graph.Element) {
	*part.Common() = graph.Element{
		ID:     p.ids[e] + implied,
		Kind:   e.Data,
		Name:   oneLine(attr(e, "Name")),
		Key:    attr(e, "Id"),
		Pos:    p.pos(e),
		Parent: parent,
	}
	p.Parts[part.Common().ID] = part
}

func (p *process) action(e *element, implied graph.ID, owner *graph.Element, actionBody graph.ActionBody) *graph.Action {
	a := &graph.Action{Role: graph.ForApplication, Body: actionBody}
	p.declare(a, e, implied, owner)
	a.Name = owner.Name
	return a
}

// obstacle notes why the process cannot run.
func (p *process) obstacle(e *element, format string, args ...any) {
	why := oneLine(fmt.Sprintf(format, args...))
	pos := p.pos(e)
	p.XPDL.Obstacles = append(p.XPDL.Obstacles, fmt.Sprintf("line %d: %s", pos.Line, why))
	p.report(pos, bpel.Warning, "XP005", "%s cannot run: %s", p.Name, why)
}

func (p *process) compile() {
	header := child(p.element, "ProcessHeader")
	flow := p.XPDL
	flow.DurationUnit = attr(header, "DurationUnit")
	flow.Private = attr(p.element, "AccessLevel") == "PRIVATE"
	p.declareData()
	p.searches()
	flow.Limit = p.limit(header, &p.Element)
	flow.ValidFrom = p.validity(child(header, "ValidFrom"))
	flow.ValidTo = p.validity(child(header, "ValidTo"))
	p.assignments(p.element, &p.Element, graph.ProcessStart, graph.ProcessEnd)
	if attr(p.element, "DefaultStartActivitySetId") != "" {
		p.obstacle(p.element, "a process that starts in an activity set is not supported")
	}
	p.readPools()
	flow.Starts = p.contents(p.element, nil)
	for _, n := range flow.Starts {
		p.scheduleStart(n)
	}
	p.addUndrawnEventSubProcesses()
	flow.EventSubProcesses = p.eventSubProcessesIn(nil)
	for _, set := range children(p.element, "ActivitySets/ActivitySet") {
		if _, used := p.blocks[set]; !used && flag(set, "TriggeredByEvent") && p.isFirstEdition() {
			p.obstacle(set, noEventSubProcesses)
		} else if !used && child(set, "Activities/Activity") != nil {
			p.warn(set, "no block runs the activity set %q", attr(set, "Name", "Id"))
		}
	}
	slices.SortFunc(p.Nodes, func(a, b *graph.Node) int { return cmp.Compare(a.ID, b.ID) })
	slices.SortFunc(p.Transitions, func(a, b *graph.Transition) int { return cmp.Compare(a.ID, b.ID) })
	if flow.Starts != nil {
		p.Initial = flow.Starts[0]
	} else if flow.StartTriggers != nil {
		p.Initial = flow.StartTriggers[0].Node
	}
	p.finishSheet()
}

var leadingDate = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)

func (p *process) validity(e *element) calendar.Deadline {
	written := text(e)
	day := leadingDate.FindString(written)
	if day != "" && day == written && e.Data == "ValidTo" { // The last day counts.
		written += "T23:59:59.999999"
	}
	d, err := calendar.ParseDeadline(written, "")
	if err != nil || (day == "" && d != calendar.Deadline{}) {
		p.warn(e, "%s is not checked: write it as 2026-12-24 or 2026-12-24T09:00:00Z", e.Data)
		return calendar.Deadline{}
	}
	return d
}

// contents reads the graph of a process or an activity set, and returns where it starts.
func (p *process) contents(e *element, container *graph.Node) []*graph.Node {
	if flag(e, "AdHoc") {
		p.obstacle(e, "ad-hoc processes are not supported")
	}
	if flag(e, "TriggeredByEvent") && p.isFirstEdition() {
		p.obstacle(e, noEventSubProcesses)
	}
	var nodes []*graph.Node
	for _, a := range children(e, "Activities/Activity") {
		nodes = append(nodes, p.activity(a, container))
	}
	if container != nil {
		container.Children = nodes
	}
	for _, t := range children(e, "Transitions/Transition") {
		p.transition(t, container)
	}
	for _, n := range nodes {
		p.route(n)
		p.attachEvent(n, nodes)
	}
	for _, n := range nodes {
		if n.Activity().Split == graph.EventBased {
			p.watchFollowingEvents(n)
		}
	}
	return p.starts(e, nodes)
}

// starts returns the nodes in which a process or an activity set begins, and notes the triggers that take messages.
func (p *process) starts(e *element, nodes []*graph.Node) (starts []*graph.Node) {
	hasEvent := slices.ContainsFunc(nodes, func(n *graph.Node) bool { return n.Shape == graph.Start })
	opens := false
	for _, n := range nodes {
		hasWayIn := slices.ContainsFunc(n.In, func(t *graph.Transition) bool { return t.From != n })
		unreached := !hasWayIn && n.Host == nil && n.Marker != graph.LinkMarker
		instantiates := n.Shape == graph.Start || (unreached && flag(child(p.source[n], "Implementation/Task/TaskReceive"), "Instantiate"))
		t := p.triggers[n]
		switch {
		case n.Kind == eventSubProcessKind:
			p.checkUnconnected(n)
		case t != nil && t.On != graph.TimerMarker && t.On != graph.ConditionalMarker && instantiates && n.Container == nil:
			p.XPDL.StartTriggers = append(p.XPDL.StartTriggers, t)
			opens = true
			continue
		case n.Shape == graph.Start || (unreached && !hasEvent):
			starts = append(starts, n)
		case unreached:
			p.warn(p.source[n], "nothing leads to %s", describe(n))
		}
		if t != nil && t.On == graph.MessageMarker {
			p.XPDL.MessageTriggers = append(p.XPDL.MessageTriggers, t)
		}
	}
	if chosen := p.nodes[attr(e, "DefaultStartActivityId")]; slices.Contains(nodes, chosen) {
		return []*graph.Node{chosen}
	}
	if starts == nil && !opens && nodes != nil {
		p.obstacle(e, "there is no start event, and a transition leads to every activity")
	}
	return starts
}

func describe(n *graph.Node) string { return fmt.Sprintf("%s %q", n.Kind, cmp.Or(n.Name, n.Key)) }
