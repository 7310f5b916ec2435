package jpdlrun

import (
	"fmt"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// actionContext is what an action or an expression runs in.
type actionContext struct {
	runner
	step   step
	action *graph.Action // or nil
	task   *kernel.Frame // or nil
	// reply gathers what a script asks for besides variables, and is applied once the script has run.
	reply host.Reply
}

func (r runner) actionContext(s step) *actionContext {
	action, _ := r.Graph.Parts[s.At].(*graph.Action)
	return &actionContext{runner: r, step: s, action: action, task: r.in.Frame(s.Task)}
}

// scope returns the frame at which reading and writing variables begins.
func (ac *actionContext) scope() *kernel.Frame {
	if ac.task != nil {
		return ac.task
	}
	return ac.tokenFrame
}

func (r runner) runAction(s step) error {
	ac := r.actionContext(s)
	a := ac.action
	asyncInEvent := a.Async && s.Source != 0
	if asyncInEvent && !s.MayMove { // It is left to a job, in which the token is not locked.
		s.MayMove = true
		r.in.Yield(r.newJob(a.ID, s))
		return nil
	}
	if inOwnJob := r.frame.Node == kernel.Node(a.ID); asyncInEvent && inOwnJob {
		r.async = true
	}
	var err error
	switch actionBody := ac.action.Body.(type) {
	case nil:
		return fmt.Errorf("no action is named %q", ac.action.Name)
	case *graph.Timer:
		return ac.startTimer(actionBody)
	case *graph.CancelTimer:
		ac.cancelTimers(actionBody)
		return nil
	case *graph.Class, *graph.Mail:
		return ac.callBinding()
	case *graph.Expr:
		var v script.Value
		v, err = ac.eval(actionBody)
		ac.reply.Result = v.Text()
	case *graph.Script:
		_, err = ac.runScript(actionBody)
	case *graph.Actors:
		ac.reply.Assign, err = ac.evalActors(actionBody)
	case *graph.AssignmentExpression:
		ac.reply.Assign, err = ac.evalAssignment(actionBody)
	}
	if err != nil {
		return err
	}
	r.record(s.At, kernel.Did, "")
	return ac.applyReply(ac.reply)
}
