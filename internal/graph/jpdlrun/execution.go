package jpdlrun

import (
	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/graph/contract"
	"github.com/bpelrun/bpelrun/internal/graph/graphrun"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
)

// execution is the work on one instance during one call from the kernel.
type execution struct {
	*program
	*graphrun.Execution
	in        *kernel.Instance
	transient values // jBPM's transient variables
	async     bool   // It does the work of an asynchronous node or action.
}

func (p *program) newExecution(in *kernel.Instance) *execution {
	return &execution{program: p, Execution: p.NewExecution(in), in: in}
}

// runner runs the plan of one frame.
type runner struct {
	*execution
	frame      *kernel.Frame
	tokenFrame *kernel.Frame // the frame itself if it is a token, or else the token that it belongs to
	token      *token
}

func (ex *execution) runner(f *kernel.Frame) runner {
	tokenFrame := tokenOf(f)
	return runner{ex, f, tokenFrame, stateOf(tokenFrame).Token}
}

// change returns a frame's state, to be changed.
func (ex *execution) change(f *kernel.Frame) *state {
	ex.in.Touch(f)
	return stateOf(f)
}

// changeToken returns the runner's token, to be changed.
func (r runner) changeToken() *token { return r.change(r.tokenFrame).Token }

func (p *program) Run(in *kernel.Instance, f *kernel.Frame, answer *message.Answer) {
	ex := p.newExecution(in)
	switch s := stateOf(f); {
	case f.Mail != nil:
		ex.start(f)
	case answer != nil && s.Pending != nil:
		f = ex.resume(f, *answer)
	case answer != nil:
		ex.runner(f).completeTask(*answer)
	}
	ex.runPlan(f)
	ex.endIfDone()
	ex.Settle()
}

func (ex *execution) start(root *kernel.Frame) {
	m := ex.in.TakeMail(root)
	initial := ex.Graph.Initial
	root.Node = kernel.Node(initial.ID)
	ex.change(root).Token = &token{Path: "/", Visit: 1}
	ex.setVariables(root, graphrun.ValuesOf(m.Body))
	if m.Port == outline.Port(contract.Client, contract.Run) {
		ex.in.OpenRequest(root, m, ex.Root(), contract.Run)
	}
	ex.runner(root).begin(initial, m.Port != outline.Port(contract.Client, contract.Create))
}

// begin plans the first steps of the root token. In a start-state the token is signalled, or else it waits there, with the
// start task if there is one.
func (r runner) begin(initial *graph.Node, signalled bool) {
	if initial.Shape != graph.Start {
		r.plan(r.eventStep(graph.ProcessStart, r.Graph.ID), step{Op: opEnter, At: initial.ID})
		return
	}
	r.in.Record(r.tokenFrame, kernel.Entered, "")
	r.in.Reach(r.tokenFrame.Node, kernel.Runs)
	work, hasTask := initial.Behaviour.(*graph.TaskNode)
	if hasTask && work.Tasks[0].Lane != nil && r.in.Actor != "" {
		r.assignSwimlane(work.Tasks[0].Lane, assignment{Actor: r.in.Actor})
	}
	switch {
	case signalled:
		r.plan(step{Op: opSignal, Visit: r.token.Visit})
	case hasTask:
		r.plan(step{Op: opCreateTask, At: work.Tasks[0].ID, Visit: r.token.Visit})
	}
	r.plan(r.eventStep(graph.ProcessStart, r.Graph.ID))
}

// endIfDone ends the instance once its root token has ended and every action that was begun or queued has run.
func (ex *execution) endIfDone() {
	root := ex.in.Root
	if ex.Stopped() || !stateOf(root).Token.Ended {
		return
	}
	for f := range root.Tree() {
		if stateOf(f).busy() {
			return
		}
	}
	ex.CompleteInstance()
}

func (r runner) record(at graph.ID, kind kernel.EventKind, text string) {
	r.in.RecordAt(r.frame, kernel.Node(at), kind, text)
}
