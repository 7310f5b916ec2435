package bpelrun

import (
	"context"
	"iter"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/web/api"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// State is that of an instance as a whole.
type State = queries.State

// The states of an instance.
const (
	Running    State = "running"
	Suspended  State = "suspended"
	Completed  State = "completed" // also if a fault handler of the process dealt with a fault
	Faulted    State = "faulted"
	Exited     State = "exited"
	Terminated State = "terminated" // by an operator, at once
	Cancelled  State = "cancelled"  // by an operator, after its handlers have run
)

// Summary is an instance in brief.
type Summary struct {
	ID, Process    string
	Version        int
	State          State
	Started, Ended time.Time
	Fault          *Fault // if it is Faulted
	Search         SearchValues
}

// Instance is an instance as it was last committed.
type Instance struct {
	Summary
	// Variables and Waits are those of the main line. An inner variable hides an outer one of its name, and one that
	// has no value is absent. An instance that has ended keeps the variables of the process.
	Variables map[string]Data
	Waits     []Wait
	Handlers  []HandlerInstance
}

// HandlerInstance is a live instance of an event handler, or a branch of a parallel forEach, with what is its own.
type HandlerInstance struct {
	Number    uint64
	Name      string
	Variables map[string]Data
	Waits     []Wait
}

// Wait is what an activity or an enabled event handler waits for.
type Wait struct {
	Activity string
	At       string // file:line
	For      string // "message", "time", "partner", "task", "lock", "link", "turn", "signal", "join", "condition" or "operator"
	Detail   string
	Due      time.Time
	// Timer is the id for [Engine.SetTimer], if the time that is Due can be changed.
	Timer string
}

// Event is a line of an instance's history. Its Detail is for people, and its wording may change.
type Event struct {
	Number   uint64
	Time     time.Time
	Handler  uint64 // the Number of a HandlerInstance; zero for the main line
	Kind     string
	Activity string
	At       string
	Detail   string
	// User and Via are set if a caller, Via, did this for a user. See [RoleActFor].
	User, Via string
}

// InstanceFilter narrows a list of instances by their Process, Version, State, Key, Fault and start, by the name of the
// activity that one WaitsAt, and by a Search such as "customer=Ann" or "customer=A*". Empty fields match all.
type InstanceFilter = queries.InstanceFilter

// Instances yields instances, the newest first. It ends after an error.
func (e *Engine) Instances(ctx context.Context, filter InstanceFilter) iter.Seq2[Summary, error] {
	return pages(publicSummary, func(p queries.Paging) (api.Page[api.Summary], error) {
		return e.queries.Instances(ctx, filter, p)
	})
}

// History yields the events of an instance, the oldest first. It ends after an error.
func (e *Engine) History(ctx context.Context, instance string) iter.Seq2[Event, error] {
	return pages(publicEvent, func(p queries.Paging) (api.Page[api.Event], error) {
		return e.queries.History(ctx, instance, p)
	})
}

// Instance returns an instance by its id.
func (e *Engine) Instance(ctx context.Context, id string) (Instance, error) {
	view, err := e.queries.Instance(ctx, id)
	if err != nil {
		return Instance{}, err
	}
	in := Instance{Summary: publicSummary(view.Summary), Variables: publicVariables(view.Variables), Waits: publicWaits(view.Waits)}
	for _, h := range view.Handlers {
		in.Handlers = append(in.Handlers, HandlerInstance{h.Number, h.Name, publicVariables(h.Variables), publicWaits(h.Waits)})
	}
	return in, nil
}

// pages yields the items of a list in their public form.
func pages[Inner, Public any](convert func(Inner) Public, list func(queries.Paging) (api.Page[Inner], error)) iter.Seq2[Public, error] {
	return func(yield func(Public, error) bool) {
		for item, err := range queries.All(list) {
			if err != nil {
				var none Public
				yield(none, err)
			} else if !yield(convert(item), nil) {
				return
			}
		}
	}
}

func publicSummary(s api.Summary) Summary {
	summary := Summary{
		ID: s.ID, Process: s.Process, Version: s.Version, State: State(s.State), Started: s.Started, Ended: s.Ended,
		Search: newSearchValues(s.Search),
	}
	if f := s.Fault; f != nil {
		summary.Fault = &Fault{Name: xmltree.ParseClark(f.Name), Where: f.Where, Reason: f.Reason}
		if f.Data != nil {
			summary.Fault.Data = Data{json: f.Data, xml: []byte(f.XML)}
		}
	}
	return summary
}

func publicVariables(variables []api.Variable) map[string]Data {
	byName := map[string]Data{}
	for _, v := range variables {
		delete(byName, v.Name) // An inner variable hides an outer one, even if it has no value.
		if v.XML != "" {
			byName[v.Name] = Data{json: v.Value, xml: []byte(v.XML)}
		} else if string(v.Value) != "null" {
			byName[v.Name] = Data{json: v.Value}
		}
	}
	return byName
}

func publicWaits(waits []api.Wait) (public []Wait) {
	for _, w := range waits {
		public = append(public, Wait{Activity: w.Activity, At: w.At, For: w.For, Detail: w.Detail, Due: w.Due, Timer: w.Timer})
	}
	return public
}

func publicEvent(e api.Event) Event {
	return Event{Number: e.Number, Time: e.Time, Handler: e.Handler, Kind: e.Kind, Activity: e.Activity, At: e.At, Detail: e.Detail, User: e.User, Via: e.Via}
}
