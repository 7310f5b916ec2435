package jpdlrun

import (
	"cmp"
	"slices"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/graph/graphrun"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// callBinding runs the binding of the action, or sends its call if the binding is remote.
func (ac *actionContext) callBinding() error {
	name := ac.action.Binding()
	binding, inStep := ac.Settings.Graph.Bindings[name]
	if !inStep && !ac.Settings.Addresses.Fixed(ac.CallAt(ac.action.ID).Link) {
		return graphrun.NotBound(name)
	}
	call, err := ac.describeCall()
	if err != nil {
		return err
	}
	if m, isMail := ac.action.Body.(*graph.Mail); isMail && m.ToAssignee && len(call.Mail.Actors) == 0 {
		return nil // The task is nobody's.
	}
	var reply host.Reply
	switch {
	case !inStep:
		ac.call(ac.step, &kernel.Call{}, graphrun.MarshalCall(call))
		return nil
	case binding.Func != nil:
		reply, err = graphrun.CallFunc(binding.Func, call)
	default:
		reply, err = ac.runScriptBinding(ac.BindingScript(name), call)
	}
	if err != nil {
		return err
	}
	ac.record(ac.action.ID, kernel.Did, name)
	return ac.applyReply(reply)
}

// runScriptBinding runs a script binding, which is JavaScript. It sees what a script in a process sees, and the
// graphrun.BindingGlobals.
//
// A plain assignment saves no variable: executionContext.setVariable or reply.variables does. For a decision, the
// value of the last statement counts as reply.result.
func (ac *actionContext) runScriptBinding(compiled *script.Script, call *host.Call) (host.Reply, error) {
	ac.CountScript()
	given, err := graphrun.BindingGlobals(call)
	if err != nil {
		return host.Reply{}, err
	}
	result, err := compiled.Run(ac.env(func(name string) (script.Value, bool) {
		if v, found := given[name]; found {
			return v, true
		}
		return ac.resolve(name)
	}))
	if err != nil {
		return host.Reply{}, graphrun.AsException(err)
	}
	if result.Value.Kind() == script.KindString || result.Value.Kind() == script.KindBool {
		ac.reply.Result = result.Value.Text()
	}
	err = ac.reply.Read(result.Assigned["reply"].JSON())
	return ac.reply, err
}

// describeCall gathers all that a binding sees.
func (ac *actionContext) describeCall() (call *host.Call, err error) {
	n := ac.nodeOf(ac.tokenFrame)
	call = &host.Call{
		Class:       ac.action.Binding(),
		Role:        string(ac.action.Role),
		Process:     ac.Graph.Name,
		Instance:    ac.in.ID.String(),
		Now:         ac.in.Now,
		User:        ac.in.Actor,
		Token:       ac.token.Path,
		Node:        n.Path(),
		Transitions: n.ExitNames(),
		Event:       ac.step.Text,
		Variables:   ac.EncodeEach(visibleVariables(ac.scope())),
		Locals:      ac.EncodeEach(graphrun.Locals(ac.scope())),
		Swimlanes:   map[string]string{},
		Failure:     ac.step.Caught,
	}
	for name, lane := range stateOf(ac.in.Root).Token.Swimlanes {
		if lane.Actor != "" {
			call.Swimlanes[name] = lane.Actor
		}
	}
	if ac.task != nil {
		t := stateOf(ac.task).Task
		call.Task = &host.Task{
			Name:          ac.taskOf(ac.task).Name,
			Description:   t.Title,
			Actor:         t.Assignment.Actor,
			PreviousActor: t.PreviousActor,
			Pool:          slices.Clone(t.Assignment.Pool),
			Priority:      t.Priority,
			Due:           t.Due.Time(),
			Cancelled:     t.Cancelled,
		}
	}
	switch actionBody := ac.action.Body.(type) {
	case *graph.Class:
		call.Config = actionBody.Config
	case *graph.Mail:
		call.Mail, err = ac.mail(actionBody, call.Task)
	}
	return call, err
}

func (ac *actionContext) mail(m *graph.Mail, task *host.Task) (*host.Mail, error) {
	var failed error
	eval := func(x *graph.Expr) script.Value {
		v, err := ac.eval(x)
		failed = cmp.Or(failed, err)
		return v
	}
	mail := &host.Mail{
		Template: m.Template,
		To:       graphrun.Strings(eval(m.To)),
		Actors:   graphrun.Strings(eval(m.Actors)),
		Cc:       graphrun.Strings(eval(m.Cc)),
		Bcc:      graphrun.Strings(eval(m.Bcc)),
		Subject:  eval(m.Subject).Text(),
		Text:     eval(m.Text).Text(),
	}
	if m.ToAssignee && task != nil {
		mail.Actors = task.Pool
		mail.Subject = "Task: " + task.Name
		mail.Text = task.Description
		if task.Actor != "" {
			mail.Actors = []string{task.Actor}
		}
	}
	for _, actor := range mail.Actors {
		if address := ac.Settings.Graph.Users[actor].Email; address != "" {
			mail.To = append(mail.To, address)
		}
	}
	return mail, failed
}
