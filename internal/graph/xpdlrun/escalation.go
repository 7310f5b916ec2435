package xpdlrun

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"slices"

	"github.com/bpelrun/bpelrun/correlation"
	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// An escalation goes outwards to the nearest event that catches it, and does nothing if there is none. A caller tells its
// subflow which escalations are caught around the call. For one that interrupts, the subflow ends and answers with a fault. Any
// other is posted to the instance that catches it, and its token waits for that, so that the reply cannot overtake it.

// catchersMember is a member of the message that starts a subflow. It has the catchers as JSON. No field can have this name.
const catchersMember = "#catchers"

// escalationFault is the answer of a subflow that an escalation has interrupted. Its reason is the code.
var escalationFault = xml.Name{Space: message.Namespace, Local: "uncaughtEscalation"}

// catcher is an event that catches an escalation in an instance which has called this one, directly or not.
type catcher struct {
	Code       string `cbor:"1,keyasint,omitempty"` // empty for any
	Interrupts bool   `cbor:"2,keyasint,omitempty"`
	// Process and Instance say who catches it, and Call is the name that callName has given to the call there.
	Process  string `cbor:"3,keyasint"`
	Instance string `cbor:"4,keyasint"`
	Call     string `cbor:"5,keyasint"`
}

func (c catcher) key() correlation.Key { return instanceKey(c.Process, c.Instance) }

func catches(caught, code string) bool { return caught == "" || caught == code }

func readCatchers(member script.Value) (catchers []catcher) {
	_ = json.Unmarshal([]byte(member.Text()), &catchers) // Only catchersFor writes the member, and without it there are none.
	return catchers
}

func (ex execution) callName(iteration *kernel.Frame) string {
	return fmt.Sprintf("%s-%d", ex.in.ID, iteration.ID)
}

// waitingTrigger is a trigger, and the frame that waits for it.
type waitingTrigger struct {
	frame   *kernel.Frame
	trigger *graph.Trigger
}

// escalationEventsAround returns the events that could catch an escalation from a frame, in order of preference: the inner
// ones first, and at each level those with a code. An event sub-process does not catch its own escalations.
func (ex execution) escalationEventsAround(from *kernel.Frame) (events []waitingTrigger) {
	add := func(frames ...*kernel.Frame) {
		for _, withCode := range []bool{true, false} {
			for _, f := range frames {
				for _, trigger := range ex.activeTriggers(f) {
					if trigger.On == graph.EscalationMarker && (trigger.Subject != "") == withCode {
						events = append(events, waitingTrigger{f, trigger})
					}
				}
			}
		}
	}
	for token := from; token.Parent != nil; token = token.Parent {
		if !isIteration(token) {
			add(token)
			add(slices.DeleteFunc(ex.watchersOf(token.Parent), func(w *kernel.Frame) bool { return ex.nodeOf(w) == ex.nodeOf(token) })...)
		}
	}
	return events
}

// catchersFor returns what tells a subflow of the escalations that are caught around its call, or nil. A mock is not told.
func (ex execution) catchersFor(iteration *kernel.Frame, a *graph.Action) values {
	if call := ex.CallAt(a.ID); call.Operation.OneWay || ex.Settings.Addresses.Fixed(call.Link) {
		return nil
	}
	var catchers []catcher
	for _, event := range ex.escalationEventsAround(iteration) {
		catchers = append(catchers, catcher{
			Code: event.trigger.Subject, Interrupts: event.trigger.Interrupts,
			Process: ex.Graph.Name, Instance: ex.in.ID.String(), Call: ex.callName(iteration),
		})
	}
	catchers = append(catchers, stateOf(ex.in.Root).Catchers...)
	if catchers == nil {
		return nil
	}
	text, _ := json.Marshal(catchers) // It has nothing that JSON lacks.
	return values{catchersMember: script.String(string(text))}
}

// catchEscalation gives an escalation to the nearest event of the instance that catches it, and tells whether there is one.
func (ex execution) catchEscalation(from *kernel.Frame, code string) bool {
	for _, event := range ex.escalationEventsAround(from) {
		if catches(event.trigger.Subject, code) {
			ex.in.RecordAt(event.frame, kernel.Node(event.trigger.Node.ID), kernel.Caught, escalationText(code))
			ex.runLater(ex.fireIfRoom(event.frame, event.trigger))
			return true
		}
	}
	return false
}

func escalationText(code string) string {
	if code == "" {
		return "an escalation"
	}
	return "the escalation " + code
}

// throwEscalation raises an escalation from an iteration. It returns the iteration if that goes on now, or else nil.
func (ex execution) throwEscalation(iteration *kernel.Frame, code string) *kernel.Frame {
	if hasArrived := iteration.Phase == awaiting; hasArrived {
		return ex.nextAction(iteration)
	}
	ex.record(iteration, kernel.Did, "raised "+escalationText(code))
	outer := stateOf(ex.in.Root).Catchers
	place := slices.IndexFunc(outer, func(c catcher) bool { return catches(c.Code, code) })
	_, isEvent := ex.currentAction(iteration).Body.(*graph.Throw) // Otherwise it is a call whose subflow has ended.
	switch {
	case ex.catchEscalation(iteration, code) || place < 0:
		if iteration.Gone() {
			return nil
		}
		return ex.nextAction(iteration)
	case outer[place].Interrupts || !isEvent:
		ex.in.End(kernel.Exited, nil, message.EngineFault(escalationFault.Local, code))
		return nil
	}
	iteration.Phase = awaiting
	order := &kernel.Order{Verb: kernel.Broadcast, Signal: code, Key: outer[place].key(), EscalatesTo: outer[place].Call, Sender: iteration.ID}
	ex.in.Post(&kernel.Call{Node: kernel.Node(ex.nodeOf(iteration).ID), Order: order})
	return nil
}

// takeEscalation takes one that a subflow has posted. It fails unless the instance still waits for the call and catches it.
func (ex execution) takeEscalation(call, code string) error {
	for f := range ex.in.Root.Tree() {
		if f.Call != 0 && ex.callName(f) == call && ex.catchEscalation(f, code) {
			return nil
		}
	}
	return errors.New("nothing catches the escalation")
}
