// Package scope runs WS-BPEL scopes and their activities on the kernel.
//
// Each running activity is a frame with a phase. Resuming a frame looks only at that stored state, so it does not
// matter whether the frame was made a microsecond ago or loaded after a restart. There is a file for each activity.
//
// The package is a part of the engine. Programs use it through the root package.
package scope

import (
	"cmp"
	"sync"

	"github.com/bpelrun/bpelrun/handlers"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/cost"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// program is a compiled process, with the indexes that its steps need.
type program struct {
	process  *model.Process
	settings host.Settings

	activities []model.Activity // by program node
	inbound    map[kernel.Node]*inbound
	ports      map[string]*port
	sessions   map[*model.PartnerLink]bool    // the links on which it may wait without a correlation set
	handlers   map[kernel.Node]handler        // by onEvent or onAlarm
	events     map[kernel.Node]*model.OnEvent // by the scope inside
	alarms     map[kernel.Node]xmltree.Pos
	tasks      []*model.Task
	scripts    map[*model.Code]host.SnippetScript

	matchings matchingCache
}

type handler struct {
	body  *model.Scope
	label string
}

// New makes a compiled process runnable. The code of each run:go, and all its functions, must be in the settings.
func New(process *model.Process, settings host.Settings) host.Program {
	settings.Identity = cmp.Or(settings.Identity, process.Name.Local)
	p := &program{
		process: process, settings: settings,
		handlers: map[kernel.Node]handler{}, events: map[kernel.Node]*model.OnEvent{}, alarms: map[kernel.Node]xmltree.Pos{},
	}
	p.indexInbound()
	p.compileScripts()
	for id, activity := range process.Activities {
		if missing := int(id) + 1 - len(p.activities); missing > 0 {
			p.activities = append(p.activities, make([]model.Activity, missing)...)
		}
		p.activities[id] = activity
		if s, ok := activity.(*model.Scope); ok {
			p.indexHandlers(s)
		}
		if task, isTask := activity.(*model.Task); isTask {
			p.tasks = append(p.tasks, task)
		}
	}
	return p
}

func (p *program) indexHandlers(s *model.Scope) {
	for _, event := range s.OnEvents {
		p.handlers[programNode(event.ID)] = handler{event.Body, event.Operation.Name}
		p.events[programNode(event.Body.ID)] = event
		p.inbound[programNode(event.ID)].kind = "onEvent"
	}
	for _, alarm := range s.OnAlarms {
		p.handlers[programNode(alarm.ID)] = handler{alarm.Body, "onAlarm"}
		p.alarms[programNode(alarm.ID)] = alarm.Pos
	}
}

// programNode is the kernel's number for an element of the process. It has nothing to do with the nodes of XML.
func programNode(id model.ID) kernel.Node { return kernel.Node(id) }

func (p *program) activity(n kernel.Node) model.Activity {
	if int(n) >= len(p.activities) {
		return nil
	}
	return p.activities[n]
}

func (p *program) Root() kernel.Node      { return programNode(p.process.Root.ID) }
func (p *program) NewState() kernel.State { return &state{} }

func (p *program) Run(in *kernel.Instance, f *kernel.Frame, answer *message.Answer) {
	r := p.newRun(in)
	r.step(f, answer)
	r.recycle()
}

func (p *program) newRun(in *kernel.Instance) *run {
	r := runs.Get().(*run)
	r.program = p
	r.in = in
	r.account = cost.NewAccount(in.Budget)
	return r
}

func (r *run) recycle() {
	clear(r.valuesInUse[:cap(r.valuesInUse)])
	*r = run{undo: r.undo, valuesInUse: r.valuesInUse[:0]}
	runs.Put(r)
}

// runs keeps the buffers of one step for the next.
var runs = sync.Pool{New: func() any { return new(run) }}

func (p *program) Receive(in *kernel.Instance, route *kernel.Route, m *kernel.Message) *kernel.Frame {
	r := p.newRun(in)
	defer r.recycle()
	if route.Standing {
		return r.handlersOf(route.Frame, nil).Dispatch(route, m)
	}
	r.handOver(route, m)
	return route.Frame
}

func (p *program) Alarm(in *kernel.Instance, t *kernel.Timer) *kernel.Frame {
	r := &run{program: p, in: in}
	switch a := p.activity(t.Frame.Node).(type) {
	case *model.Task:
		return p.missDeadline(in, a, t)
	case *model.Scope:
		in.RecordAt(t.Frame, t.Node, kernel.AlarmFired, "")
		return r.handlersOf(t.Frame, nil).Fire(t)
	case *model.Pick, *model.Invoke:
		r.editState(t.Frame).Choice = t.Node
	}
	in.Record(t.Frame, kernel.AlarmFired, "")
	in.StopWaiting(t.Frame)
	return t.Frame
}

func (p *program) Describe(n kernel.Node) kernel.Description {
	if activity := p.activity(n); activity != nil {
		base := activity.Common()
		return kernel.Description{Kind: p.process.Words.For(base.Kind), Name: base.Name, Pos: base.Pos}
	}
	if in := p.inbound[n]; in != nil {
		return kernel.Description{Kind: p.process.Words.For(in.kind), Pos: in.Pos}
	}
	return kernel.Description{Kind: "onAlarm", Pos: p.alarms[n]}
}

// handlerBody runs and terminates what package handlers dispatches.
type handlerBody struct {
	run   *run
	cause *message.Fault
}

func (b handlerBody) Entry(n kernel.Node) (kernel.Node, string) {
	h := b.run.handlers[n]
	return programNode(h.body.ID), h.label
}

func (b handlerBody) Terminate(f *kernel.Frame) { b.run.terminate(f, b.cause) }

// handlersOf returns the event handlers of a scope's frame. Cause is why they would be terminated.
func (r *run) handlersOf(f *kernel.Frame, cause *message.Fault) handlers.Scope {
	return handlers.Scope{Instance: r.in, Frame: f, Body: handlerBody{r, cause}}
}
