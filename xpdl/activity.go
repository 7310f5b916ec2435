package xpdl

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/bpelrun/bpelrun/internal/graph"
)

func (p *process) activity(e *element, container *graph.Node) *graph.Node {
	activity := &graph.ActivityDefinition{}
	n := &graph.Node{Container: container, Behaviour: activity}
	parent := &p.Element
	if container != nil {
		parent = &container.Element
	}
	p.declare(n, e, graph.Itself, parent)
	if n.Key == "" || p.nodes[n.Key] != nil {
		p.refuse(e, "XP003", "the activity needs an Id of its own, and has %q", n.Key)
	}
	p.nodes[n.Key] = n
	p.source[n] = e
	p.Nodes = append(p.Nodes, n)
	p.place(n, e)
	switch {
	case child(e, "Route") != nil:
		n.Kind, n.Shape = "gateway", graph.Choice
	case child(e, "Event") != nil:
		p.event(n, cmp.Or(child(e, "Event/"), e))
	default:
		n.Name = cmp.Or(n.Name, displayID(e))
		p.work(n, e)
	}
	p.assignments(e, &n.Element, graph.NodeEnter, graph.NodeLeave)
	p.deadlines(n, e)
	activity.Loop = p.loop(child(e, "Loop"))
	p.checkQuantity(e, "StartQuantity")
	p.checkQuantity(e, "CompletionQuantity")
	if flag(e, "IsForCompensation") || flag(e, "IsATransaction") {
		p.obstacle(e, "transactions and compensation are not supported")
	}
	return n
}

// checkQuantity makes an obstacle of a quantity of tokens other than one.
func (p *process) checkQuantity(e *element, quantity string) {
	if !slices.Contains([]string{"", "0", "1"}, attr(e, quantity)) {
		p.obstacle(e, "a %s other than 1 is not supported", quantity)
	}
}

// addWork adds an action to the work of an activity.
func (p *process) addWork(n *graph.Node, e *element, implied graph.ID, actionBody graph.ActionBody) {
	n.Activity().Work = append(n.Activity().Work, p.action(e, implied, &n.Element, actionBody))
}

// work reads a task or a sub-process.
func (p *process) work(n *graph.Node, e *element) {
	limit := p.limit(e, &n.Element)
	if limit != nil {
		limit.Node = n
		n.Activity().Triggers = append(n.Activity().Triggers, limit)
	}
	form := p.form(n, e, limit)
	switch block, subflow := child(e, "BlockActivity"), child(e, "Implementation/SubFlow"); {
	case block != nil:
		p.block(n, block)
	case subflow != nil:
		p.subflow(n, subflow)
	default:
		p.task(n, e, form)
	}
	activity := n.Activity()
	if n.Marker == graph.UserMarker || n.Marker == graph.ManualMarker { // It waits for a person anyway.
		return
	}
	if manual(e, "StartMode") {
		activity.Work = slices.Insert(activity.Work, 0, p.action(e, graph.FirstImplied, &n.Element, form))
	}
	if manual(e, "FinishMode") {
		p.addWork(n, e, graph.SecondImplied, form)
	}
}

func manual(e *element, mode string) bool {
	return strings.EqualFold(attr(e, mode), "Manual") || child(e, mode+"/Manual") != nil
}

func (p *process) block(n *graph.Node, e *element) {
	n.Kind = "block"
	n.Marker = graph.SubProcessMarker
	id := attr(e, "ActivitySetId", "BlockId")
	set := withID(children(p.element, "ActivitySets/ActivitySet"), id)
	block, seen := p.blocks[set]
	switch {
	case set == nil:
		p.obstacle(e, "the process has no activity set %q", id)
		return
	case flag(set, "TriggeredByEvent") && !p.isFirstEdition():
		p.eventSubProcess(n, set)
		return
	case seen && block == nil:
		p.refuse(e, "XP003", "the activity set %q contains itself", id)
		return
	case !seen:
		block = p.activitySet(n, set)
	}
	if first := p.nodes[attr(e, "StartActivityId")]; first != nil && p.source[first].Parent.Parent == set {
		block = &graph.Block{Starts: []*graph.Node{first}, EventSubProcesses: block.EventSubProcesses}
	}
	p.addWork(n, e, graph.Itself, block)
}

// activitySet reads an activity set as the contents of a node.
func (p *process) activitySet(n *graph.Node, set *element) *graph.Block {
	p.blocks[set] = nil
	block := &graph.Block{Starts: p.contents(set, n)}
	block.EventSubProcesses = p.eventSubProcessesIn(n)
	p.blocks[set] = block
	if n.Children != nil {
		n.Shape = graph.Container
	}
	return block
}

func (p *process) subflow(n *graph.Node, e *element) {
	n.Kind = "subflow"
	n.Marker = graph.SubProcessMarker
	callee := p.lookUp("WorkflowProcesses/WorkflowProcess", e)
	owner := slices.IndexFunc(p.packages, func(file *packageFile) bool { return slices.Contains(file.processes(), callee) })
	if owner < 0 {
		p.obstacle(e, "%s calls the process %q, which is empty or in none of the packages", describe(n), attr(e, "Id"))
		return
	}
	if attr(e, "StartActivityId", "StartActivitySetId") != "" {
		p.obstacle(e, "a subflow that chooses where its process starts is not supported")
	}
	call := &graph.Subflow{
		Process:   p.packages[owner].nameOf(callee),
		Arguments: p.arguments(e, p.parameters(callee)),
		Detached:  attr(e, "Execution") == "ASYNCHR",
	}
	if !slices.Contains(p.Callees, call.Process) {
		p.Callees = append(p.Callees, call.Process)
	}
	p.addWork(n, e, graph.Itself, call)
}

func (p *process) deadlines(n *graph.Node, e *element) {
	for _, d := range slices.Concat(children(e, "Deadline"), children(e, "Deadlines/Deadline")) {
		when := child(d, "DeadlineDuration", "DeadlineCondition")
		if time := p.time(when, text(when)); time != nil {
			t := &graph.Trigger{
				Node:       n,
				On:         graph.Deadline,
				Time:       time,
				Subject:    text(child(d, "ExceptionName")),
				Interrupts: attr(d, "Execution") != "ASYNCHR",
			}
			p.declare(t, d, graph.Itself, &n.Element)
			n.Activity().Triggers = append(n.Activity().Triggers, t)
		}
	}
}

var flowConditions = map[string]graph.FlowCondition{
	"All":  graph.AfterAll,
	"One":  graph.AfterOne,
	"None": graph.AfterEach,
}

func (p *process) loop(e *element) *graph.Loop {
	switch standard, multi := child(e, "LoopStandard"), child(e, "LoopMultiInstance"); {
	case attr(e, "LoopType") == "None" || e == nil:
	case multi != nil && attr(e, "LoopType") != "Standard":
		loop := &graph.Loop{Count: p.expr(childOrAttr(multi, "MI_Condition")), Parallel: attr(multi, "MI_Ordering") != "Sequential"}
		if loop.Count == nil {
			p.obstacle(multi, "the loop has no MI_Condition, which gives the number of its passes")
		}
		release, known := flowConditions[cmp.Or(attr(multi, "MI_FlowCondition"), "All")]
		loop.FlowCondition = release
		if !known {
			p.obstacle(multi, "the MI_FlowCondition %q is not supported", attr(multi, "MI_FlowCondition"))
		}
		return loop
	case standard != nil:
		loop := &graph.Loop{While: p.expr(childOrAttr(standard, "LoopCondition")), TestFirst: attr(standard, "TestTime") == "Before"}
		maximum, err := strconv.Atoi(cmp.Or(attr(standard, "LoopMaximum"), "0"))
		loop.Maximum = max(maximum, 0)
		if err != nil || (loop.While == nil && loop.Maximum == 0) {
			p.obstacle(standard, "the loop needs a LoopCondition, or a whole number as its LoopMaximum")
		}
		return loop
	case attr(e, "LoopType") != "":
		p.obstacle(e, "the loop does not say how often it runs")
	}
	return nil
}
