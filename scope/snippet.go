package scope

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// Code is a snippet, or an expression in a language other than XPath. What the settings bind to its name runs in its place.

// compileScripts compiles the scripts that the settings have for the code of the process.
func (p *program) compileScripts() {
	p.scripts = map[*model.Code]host.SnippetScript{}
	for _, code := range p.process.Code {
		text := p.bindingOf(code).Script
		if text == "" {
			continue
		}
		script, err := p.settings.CompileScript(text)
		if err != nil { // The settings check their scripts, so this is only the last resort.
			script = func(host.ScriptInput) (outline.SnippetReply, json.RawMessage, error) {
				return outline.SnippetReply{}, nil, err
			}
		}
		p.scripts[code] = script
	}
}

// bindingOf is asked each time that code runs, because a scenario binds its mocks after the deployment.
func (p *program) bindingOf(code *model.Code) host.CodeBinding {
	return p.settings.BindingOf(p.process.Outline, code.Need())
}

func (r *run) snippet(f *kernel.Frame, a *model.Snippet, answer *message.Answer) error {
	w := r.newWorkspace(f, a.Code)
	var err error
	switch {
	case answer != nil && answer.Skipped:
		return r.complete(f)
	case answer != nil:
		err = w.readAnswer(answer)
	case r.bindingOf(a.Code).IsRemote:
		w.callPartner()
		return nil
	default:
		err = r.atomically(func() error {
			_, err := w.execute()
			return err
		})
	}
	if err != nil {
		return err
	}
	return r.recordAndComplete(f, summarize(f, w.written))
}

// execute runs the code or its binding inside the step, and returns the value of an expression.
func (w *workspace) execute() (result xpath.Value, err error) {
	switch b := w.run.bindingOf(w.code); {
	case b.Func != nil:
		result, err = w.callGo(b.Func)
	case b.Script != "":
		result, err = w.runScript(w.run.scripts[w.code])
	case w.code.Run != nil:
		result, err = w.code.Run(w)
	default:
		return nil, w.notBound()
	}
	if err == nil && result == nil && w.code.IsExpression() {
		err = fmt.Errorf("%s gives no value", w.code.Name)
	}
	return result, w.asFailure(err)
}

// asFailure turns an error that is neither a fault nor a limit into the fault that the code's language has for exceptions.
func (w *workspace) asFailure(err error) error {
	if _, isFault := errors.AsType[*message.Fault](err); err == nil || isFault || passedLimit(err) {
		return err
	}
	if w.code.Failure.Local == "" {
		return message.EngineFault("goFailure", fmt.Sprintf("%s: %v", w.code.Name, err))
	}
	return &message.Fault{Name: xmltree.Clark(w.code.Failure), Reason: err.Error()}
}

// notBoundFault always stops the frame, so no fault handler sees it unless an operator lets it go on.
var notBoundFault = message.EngineFault("notBound", "").Name

func (w *workspace) notBound() error {
	return &message.Fault{Name: notBoundFault, Reason: fmt.Sprintf("the %s %q is not bound, and %s; bind %q in the settings and retry, or skip it",
		w.code.Element, w.code.Name, w.code.Obstacle, w.run.process.Name.Local+"/"+w.code.Name)}
}

// callPartner puts the call of a snippet's binding into the outbox.
func (w *workspace) callPartner() {
	r, step := w.run, w.Step()
	call := outline.SnippetCall{
		Snippet: w.code.Name, Process: step.Process, Instance: step.Instance, Now: step.Now, Variables: map[string]json.RawMessage{},
	}
	for name := range w.code.Visible {
		call.Variables[name] = w.valueAsJSON(name)
	}
	text, _ := json.Marshal(call) // Its raw parts were written as JSON, and its time lies between 1970 and 9999.
	r.account.Allocate(len(text))
	outgoing := &kernel.Call{Node: w.frame.Node, Body: payload.PlainBody(text)}
	if address, isLocal, _ := r.settings.Addresses.Partner(w.code.Remote, ""); isLocal {
		outgoing.Address = address
	}
	r.in.Record(w.frame, kernel.Invoked, w.code.Name+"."+outline.ExecuteSnippet.Name)
	r.in.Invoke(w.frame, outgoing)
}

// readAnswer does what a partner has answered. A retry after a fault calls the partner again.
func (w *workspace) readAnswer(answer *message.Answer) error {
	r := w.run
	r.progress.stage = callingStage
	if answer.Fault != nil {
		r.progress.deliberate = answer.GivenUp
		fault := *answer.Fault
		return &fault
	}
	r.in.Record(w.frame, kernel.Answered, outline.ExecuteSnippet.Name)
	return r.atomically(func() error {
		text := payload.PlainText(answer.Body)
		r.account.Decode(len(text))
		var reply outline.SnippetReply
		err := reply.Read(text)
		if err == nil {
			err = w.apply(reply)
		}
		return w.asFailure(err)
	})
}
