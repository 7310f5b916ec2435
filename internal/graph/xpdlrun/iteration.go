package xpdlrun

import (
	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/graph/contract"
	"github.com/bpelrun/bpelrun/internal/graph/graphrun"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// currentAction returns the action that an iteration has come to.
func (p *program) currentAction(iteration *kernel.Frame) *graph.Action {
	return p.nodeOf(iteration).Activity().Work[stateOf(iteration).Next]
}

func (ex execution) advanceIteration(iteration *kernel.Frame) (*kernel.Frame, error) {
	s := stateOf(iteration)
	if s.Next >= len(ex.nodeOf(iteration).Activity().Work) {
		return ex.endIteration(iteration), nil
	}
	a := ex.currentAction(iteration)
	switch actionBody := a.Body.(type) {
	case *graph.Form:
		return nil, ex.openWorkItem(iteration, actionBody, nil)
	case *graph.Application:
		return ex.callApplication(iteration, a, actionBody)
	case *graph.Expr:
		result, err := ex.runScript(iteration, actionBody.Script, nil)
		if err != nil {
			return nil, graphrun.AsException(err)
		}
		return ex.nextUnlessFailed(iteration, ex.assign(result.Assigned))
	case *graph.Subflow:
		return ex.callProcess(iteration, a, actionBody.Process, actionBody.Arguments, ex.catchersFor(iteration, a))
	case *graph.Send:
		if actionBody.Operation == contract.Start {
			return ex.startNextInstance(iteration, a)
		}
		conversation := values{contract.KeyMember: script.String(stateOf(ex.in.Root).Key)}
		return ex.callProcess(iteration, a, actionBody.Process, actionBody.Arguments, conversation)
	case *graph.Block:
		if iteration.Phase == doing {
			iteration.Phase = awaiting
			ex.record(iteration, kernel.Did, "")
			return ex.watchScope(iteration, ex.createTokens(iteration, actionBody.Starts)), nil
		}
		if !ex.closeIfEmpty(iteration) {
			return nil, nil
		}
	case *graph.Trigger:
		return ex.await(iteration, actionBody)
	case *graph.Throw:
		return ex.throw(iteration, actionBody), nil
	}
	return ex.nextAction(iteration), nil
}

// nextAction has an iteration go on to its next action.
func (ex execution) nextAction(iteration *kernel.Frame) *kernel.Frame {
	ex.endWait(iteration)
	stateOf(iteration).Next++
	return iteration
}

// nextUnlessFailed is nextAction after an action that may have failed.
func (ex execution) nextUnlessFailed(iteration *kernel.Frame, err error) (*kernel.Frame, error) {
	if err != nil {
		return nil, err
	}
	return ex.nextAction(iteration), nil
}

// endWait ends an iteration's wait. If it had a work item, it no longer counts as a token in its node.
func (ex execution) endWait(iteration *kernel.Frame) {
	n := ex.nodeOf(iteration)
	if ex.hasWorkItem(iteration) {
		ex.countWorkItems(iteration.Parent, -1)
	}
	ex.in.Touch(iteration)
	iteration.Phase = doing
	iteration.Node = kernel.Node(n.ID.Auxiliary())
}

// takeResult takes the answer to an iteration's work item or call.
func (ex execution) takeResult(iteration *kernel.Frame, body message.Body) error {
	text := payload.PlainText(body)
	switch actionBody := ex.currentAction(iteration).Body.(type) {
	case *graph.Form:
		output, _ := contract.ReadTaskOutput(text) // It was checked as it was read.
		return ex.assign(output.Variables)
	case *graph.Application:
		if ex.hasWorkItem(iteration) {
			output, _ := contract.ReadTaskOutput(text) // It was checked as it was read.
			if output.Variables == nil {
				return nil
			}
			return ex.takeResults(actionBody, output.Variables)
		}
		var reply host.Reply
		if err := reply.Read(text); err != nil {
			return err
		}
		return ex.applyReply(iteration, actionBody, reply)
	case *graph.Subflow:
		ex.record(iteration, kernel.Answered, "")
		return ex.assign(outputs(actionBody.Arguments, graphrun.ValuesOf(body)))
	}
	return nil
}
