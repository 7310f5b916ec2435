package xpdl

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/graph"
)

// event reads a StartEvent, an IntermediateEvent or an EndEvent.
func (p *process) event(n *graph.Node, e *element) {
	kind := cmp.Or(attr(e, "Trigger", "Result"), "None")
	detail := child(e, "")
	if kind != "None" {
		n.Marker = graph.Marker(strings.ToLower(kind))
	}
	throws := strings.EqualFold(attr(detail, "CatchThrow"), "THROW")
	switch e.Data {
	case "StartEvent":
		n.Kind = "start event"
		n.Shape = graph.Start
		throws = false
	case "EndEvent":
		n.Kind = "end event"
		n.Shape = graph.End
		throws = true
	default:
		n.Kind, n.Shape = "event", graph.Event
		throws = attr(e, "Target") == "" && (throws || n.Marker == graph.ErrorMarker || n.Marker == graph.EscalationMarker)
	}
	subject := cmp.Or(attr(detail, "Name"), n.Name)
	switch n.Marker {
	case graph.ErrorMarker:
		subject = attr(detail, "ErrorCode")
	case graph.EscalationMarker:
		subject = attr(detail, "EscalationCode")
	case graph.SignalMarker:
		subject = cmp.Or(slug(subject), "signal")
	}
	canCatch := n.Shape == graph.Event || startsEventSubProcess(n)
	switch m := n.Marker; {
	case p.isFirstEdition() && (m == graph.EscalationMarker || m == graph.ConditionalMarker):
		p.obstacle(e, "%s is of the kind %s, which the release that deployed this version did not support", describe(n), kind)
	case m == "" || (m == graph.LinkMarker && n.Shape == graph.Event):
	case m == graph.MessageMarker && throws:
		p.throws[n] = cmp.Or(detail, e)
	case m == graph.MessageMarker:
		p.await(n, e, p.message(n, detail))
	case throws && (m == graph.SignalMarker || m == graph.ErrorMarker || m == graph.EscalationMarker || m == graph.TerminateMarker):
		p.addWork(n, e, graph.Itself, &graph.Throw{Kind: m, Subject: subject})
	case m == graph.SignalMarker || (canCatch && (m == graph.ErrorMarker || m == graph.EscalationMarker)):
		p.await(n, e, &graph.Trigger{On: m, Subject: subject})
	case m == graph.TimerMarker && !throws:
		p.await(n, e, p.timer(n, cmp.Or(detail, e)))
	case m == graph.ConditionalMarker && !throws:
		p.await(n, e, p.conditional(n, cmp.Or(detail, e)))
	case m == graph.EscalationMarker:
		p.obstacle(e, "%s catches an escalation, which can start only an event sub-process", describe(n))
	default:
		p.obstacle(e, "%s is of the kind %s, which is not supported", describe(n), kind)
	}
}

func (p *process) timer(n *graph.Node, e *element) *graph.Trigger {
	t := &graph.Trigger{On: graph.TimerMarker, Time: p.time(childOrAttr(e, "TimeDate"))}
	if holder, written := childOrAttr(e, "TimeCycle"); t.Time == nil {
		first, written := p.cutFirstDate(n, holder, written)
		t.Time = p.time(holder, written)
		if t.Time != nil {
			t.Time.First = first
			t.Time.Fixed = t.Time.Fixed.AsIntervalFrom(first)
		}
		if t.Time != nil && !cycle.MatchString(written) {
			t.Time.Repetitions = graph.Endless
		}
	}
	if t.Time == nil {
		p.obstacle(e, "%s has no TimeDate and no TimeCycle", describe(n))
	}
	return t
}

func (p *process) conditional(n *graph.Node, e *element) *graph.Trigger {
	t := &graph.Trigger{On: graph.ConditionalMarker, Condition: p.expr(childOrAttr(e, "Expression"))}
	if t.Condition == nil {
		p.obstacle(e, "%s has no Expression, which gives its condition", describe(n))
	} else if n.Shape == graph.Start && n.Container == nil {
		p.warn(e, "the condition creates no instances, since only an instance has data: each one that is started waits here until it is true")
	}
	return t
}

// message reads a message that a node catches.
func (p *process) message(n *graph.Node, holder *element) *graph.Trigger {
	t := &graph.Trigger{On: graph.MessageMarker, Subject: messageName(n, holder)}
	for _, a := range p.messageArguments(child(holder, "Message"), false) {
		t.Fields = append(t.Fields, a.Out)
	}
	return t
}

func messageName(n *graph.Node, holder *element) string {
	return cmp.Or(slug(attr(child(holder, "Message"), "Name")), slug(n.Name), slug(n.Key))
}

// await makes a node wait for a trigger.
func (p *process) await(n *graph.Node, e *element, t *graph.Trigger) {
	p.declare(t, e, graph.FirstImplied, &n.Element)
	t.Node = n
	t.Name = n.Name
	t.Interrupts = !slices.Contains([]string{"false", "0"}, attr(e, "Interrupting"))
	p.triggers[n] = t
	if !startsEventSubProcess(n) { // A token comes there only after the event.
		p.addWork(n, e, graph.Itself, t)
	}
}

// attachEvent puts an event on the edge of its activity, or leads a link to its other end.
func (p *process) attachEvent(n *graph.Node, siblings []*graph.Node) {
	e := child(p.source[n], "Event/IntermediateEvent")
	switch target := attr(e, "Target"); {
	case target != "" && slices.Contains(siblings, p.nodes[target]) && p.nodes[target].Kind != n.Kind:
		n.Host = p.nodes[target]
		if p.triggers[n] != nil {
			n.Host.Activity().Triggers = append(n.Host.Activity().Triggers, p.triggers[n])
		} else if n.Marker == "" || n.Marker == graph.LinkMarker {
			p.obstacle(e, "%s is attached, but has no trigger", describe(n))
		}
	case target != "" || flag(e, "IsAttached"):
		p.obstacle(e, "%s is attached to %q, which is no activity beside it", describe(n), target)
	case n.Marker == graph.LinkMarker && e != nil && n.Out == nil:
		name := func(n *graph.Node) string {
			return cmp.Or(attr(child(p.source[n], "Event/IntermediateEvent/"), "Name", "LinkId"), n.Name)
		}
		i := slices.IndexFunc(siblings, func(to *graph.Node) bool {
			return to.Marker == graph.LinkMarker && to.Out != nil && (name(to) == name(n) || to.Key == name(n))
		})
		if i < 0 {
			p.obstacle(e, "no event catches the link %q", name(n))
		} else {
			n.Activity().Link = siblings[i]
		}
	}
}

// watchFollowingEvents makes an event-based gateway watch the events after it.
func (p *process) watchFollowingEvents(n *graph.Node) {
	for _, t := range n.Out {
		if trigger := p.triggers[t.To]; trigger != nil {
			n.Activity().Triggers = append(n.Activity().Triggers, trigger)
		} else {
			p.obstacle(p.source[n], "the event-based %s leads to %s, which waits for no message, timer, signal or condition", describe(n), describe(t.To))
		}
	}
}
