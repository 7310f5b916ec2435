package xpdl

import (
	"cmp"
	"slices"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/graph/contract"
)

// endpoint is an end of a message flow: a node of a process, or a pool, which may have no process.
type endpoint struct {
	process *process
	node    *graph.Node
	pool    *element
}

// trigger returns the trigger that takes a message for the endpoint, or nil.
func (at endpoint) trigger() *graph.Trigger {
	if at.process == nil {
		return nil
	}
	t := at.process.triggers[at.node]
	if at.node == nil && len(at.process.XPDL.StartTriggers) == 1 {
		t = at.process.XPDL.StartTriggers[0]
	}
	if t == nil || t.On != graph.MessageMarker {
		return nil
	}
	return t
}

func (c *compiler) endpoint(id string) (at endpoint, found bool) {
	pools := children(c.main.Root, "Pools/Pool")
	at.pool = withID(pools, id)
	for _, p := range c.processes {
		if n := p.nodes[id]; n != nil {
			return endpoint{p, n, p.poolOf(n)}, true
		} else if at.pool != nil && attr(at.pool, "Process") == p.Key {
			at.process = p
		}
	}
	return at, at.pool != nil
}

// connectMessages leads each message and signal that is thrown to where it is caught.
func (c *compiler) connectMessages() {
	sent := map[*graph.Node]bool{}
	for _, e := range children(c.main.Root, "MessageFlows/MessageFlow") {
		from, hasSource := c.endpoint(attr(e, "Source"))
		to, hasTarget := c.endpoint(attr(e, "Target"))
		if !hasSource || !hasTarget {
			c.warn(e, "the message flow is left out, since an end of it is no activity and no pool")
			continue
		}
		drawFlow(e, from, to)
		switch t := to.trigger(); {
		case from.node == nil || to.process == nil: // The message goes to or comes from the outside.
		case t == nil:
			c.warn(e, "the message flow is only drawn, since its target is no message event and no receive task")
		default:
			sent[from.node] = true
			from.process.send(from.node, e, cmp.Or(child(from.process.throws[from.node], "Message"), child(e, "Message")), to.process, t)
		}
	}
	for _, p := range c.processes {
		for _, n := range p.Nodes {
			if e := p.throws[n]; e != nil && !sent[n] {
				p.sendByName(n, e)
			}
			if t := p.triggers[n]; t != nil && t.On != graph.ErrorMarker && t.On != graph.EscalationMarker && (t.Subject == contract.Start || t.Subject == contract.Run) {
				p.obstacle(p.source[n], "every process has an operation %q, so the message or signal needs another name", t.Subject)
			}
			p.connectSignal(n)
		}
	}
}

// sendByName deals with a message that follows no flow. If no other process catches it, it goes to a binding.
func (p *process) sendByName(n *graph.Node, e *element) {
	name := messageName(n, e)
	own := child(p.source[n], "Implementation", "Event")
	for _, other := range p.processes {
		for _, t := range slices.Concat(other.XPDL.StartTriggers, other.XPDL.MessageTriggers) {
			if other != p && t.On == graph.MessageMarker && t.Subject == name {
				p.send(n, own, child(e, "Message"), other, t)
				return
			}
		}
	}
	p.external(n, own, cmp.Or(attr(child(e, "WebServiceOperation"), "OperationName"), name), child(e, "Message"), nil)
}

// send gives the values of a message to the variables that its catcher lists, or else to those of the same names.
func (p *process) send(n *graph.Node, own, message *element, to *process, t *graph.Trigger) {
	arguments := p.messageArguments(message, true)
	for i, a := range arguments {
		if len(t.Fields) == len(arguments) && child(message, "DataMappings/DataMapping") == nil {
			a.Formal.Name = t.Fields[i]
		} else if graph.FieldNamed(to.XPDL.Fields, a.Formal.Name) == nil {
			p.obstacle(message, "the message has the value %s, for which %s has no data field", a.Formal.Name, to.Name)
		}
	}
	p.addWork(n, own, graph.Itself, &graph.Send{Process: to.Name, Operation: t.Subject, Arguments: arguments})
}

// connectSignal makes a signal that a node throws start the processes that begin with it, and reach the instances of
// those that catch it. One of TIBCO's is meant for its own instance alone.
func (p *process) connectSignal(n *graph.Node) {
	if n.Marker != graph.SignalMarker || p.triggers[n] != nil {
		return
	}
	throw := n.Activity().Work[0].Body.(*graph.Throw)
	name := throw.Subject
	for _, other := range p.processes {
		for _, catcher := range other.Nodes {
			switch t := other.triggers[catcher]; {
			case t == nil || t.On != graph.SignalMarker || t.Subject != name:
			case slices.Contains(other.XPDL.StartTriggers, t):
				// The start event implies the sending, so all who throw the signal share its number.
				p.addWork(n, child(other.source[catcher], "Event"), graph.FirstImplied, &graph.Send{Process: other.Name, Operation: t.Subject})
			case !p.main.madeBy("tibco"):
				throw.To = slices.Compact(append(throw.To, other.Name))
				if !slices.Contains(other.XPDL.CaughtSignals, name) {
					other.XPDL.CaughtSignals = append(other.XPDL.CaughtSignals, name)
				}
			case other != p:
				p.warn(p.source[n], "the signal %q stays in its instance, as in all files of TIBCO, and does not reach %s", name, other.Name)
			}
		}
	}
}
