package xpdlrun

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/graph/graphrun"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// callApplication calls an application. To a binding, its parameters are the token's own variables.
func (ex execution) callApplication(iteration *kernel.Frame, a *graph.Action, application *graph.Application) (*kernel.Frame, error) {
	parameters, err := ex.inputs(iteration, application.Arguments)
	if err != nil {
		return nil, err
	}
	binding, inStep := ex.Settings.Graph.Bindings[application.Name]
	remote := !inStep && ex.Settings.Addresses.Fixed(ex.CallAt(a.ID).Link)
	switch {
	case inStep || remote || application.Script != nil:
	case application.Form != nil:
		return nil, ex.openWorkItem(iteration, application.Form, parameters)
	default:
		return nil, graphrun.NotBound(application.Name)
	}
	for _, f := range application.Results() {
		if _, given := parameters[f.Name]; !given {
			parameters[f.Name] = script.Value{}
		}
	}
	n := ex.nodeOf(iteration)
	seen := graphrun.Locals(ex.in.Root)
	maps.Copy(seen, parameters)
	call := &host.Call{
		Class:       application.Name,
		Role:        string(a.Role),
		Config:      application.Config,
		Process:     ex.Graph.Name,
		Instance:    ex.in.ID.String(),
		Now:         ex.in.Now,
		User:        ex.in.Actor,
		Token:       "/",
		Node:        n.Key,
		Transitions: []string{},
		Variables:   ex.EncodeEach(seen),
		Locals:      ex.EncodeEach(parameters),
	}
	ex.record(iteration, kernel.Invoked, application.Name)
	var reply host.Reply
	switch {
	case remote:
		ex.call(iteration, a, &kernel.Call{}, graphrun.MarshalCall(call))
		return nil, nil
	case !inStep:
		reply, err = ex.runApplicationScript(iteration, application.Script, call, parameters)
	case binding.Func != nil:
		reply, err = graphrun.CallFunc(binding.Func, call)
	default:
		reply, err = ex.runApplicationScript(iteration, ex.BindingScript(application.Name), call, parameters)
	}
	if err != nil {
		return nil, err
	}
	return ex.nextUnlessFailed(iteration, ex.applyReply(iteration, application, reply))
}

// runApplicationScript runs the script of an application. It sees the parameters as variables, and the graphrun.BindingGlobals.
func (ex execution) runApplicationScript(iteration *kernel.Frame, compiled *script.Script, call *host.Call, parameters values) (reply host.Reply, err error) {
	given, err := graphrun.BindingGlobals(call)
	if err != nil {
		return reply, err
	}
	maps.Copy(given, parameters)
	result, err := ex.runScript(iteration, compiled, given)
	if err != nil {
		return reply, graphrun.AsException(err)
	}
	if _, hidden := parameters["reply"]; !hidden {
		err = reply.Read(result.Assigned["reply"].JSON())
	}
	maps.DeleteFunc(result.Assigned, func(name string, _ script.Value) bool {
		_, isParameter := parameters[name]
		return !isParameter
	})
	locals := ex.EncodeEach(result.Assigned)
	maps.Copy(locals, reply.Locals)
	reply.Locals = locals
	return reply, err
}

// applyReply takes the reply of an application.
func (ex execution) applyReply(iteration *kernel.Frame, application *graph.Application, reply host.Reply) error {
	if reply.Failure != nil {
		return graphrun.AsException(reply.Failure)
	}
	if isForJPDL(reply) {
		return fmt.Errorf("the application %s can set parameters and variables, or fail; the rest of a reply is for jPDL", application.Name)
	}
	set, err := graphrun.DecodeValues(reply.Variables)
	locals, badLocal := graphrun.DecodeValues(reply.Locals)
	if err := errors.Join(err, badLocal); err != nil {
		return err
	}
	maps.Copy(set, locals)
	if err := ex.takeResults(application, set); err != nil {
		return err
	}
	ex.record(iteration, kernel.Answered, "")
	return nil
}

// isForJPDL tells whether a reply asks for anything that only a jPDL process can do.
func isForJPDL(reply host.Reply) bool {
	steersToken := reply.Leave != nil || reply.Wait || reply.Move != "" || reply.Join != nil || len(reply.Spawn) > 0
	touchesTasks := reply.Assign != nil || len(reply.Tasks) > 0
	return steersToken || touchesTasks || len(reply.Fire) > 0
}

// takeResults sets the variables of an application's parameters, and those variables that no parameter hides.
func (ex execution) takeResults(application *graph.Application, set values) error {
	results := outputs(application.Arguments, set)
	for _, a := range application.Arguments {
		delete(set, a.Formal.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(set)) {
		if f := graph.FieldNamed(ex.Graph.XPDL.Fields, name); f == nil || f.ReadOnly {
			return fmt.Errorf("the application %s sets %q, which is none of its parameters and no data field that can be written", application.Name, name)
		}
	}
	maps.Copy(set, results)
	return ex.assign(set)
}
