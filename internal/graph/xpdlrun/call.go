package xpdlrun

import (
	"maps"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
)

// call makes an iteration wait for the partner of an action.
func (ex execution) call(iteration *kernel.Frame, a *graph.Action, c *kernel.Call, body []byte) {
	c.Node = kernel.Node(a.ID)
	c.Body = payload.PlainBody(body)
	ex.in.Invoke(iteration, c)
}

// callProcess starts another process or sends it a message, and waits if it is to reply.
func (ex execution) callProcess(iteration *kernel.Frame, a *graph.Action, name string, arguments []graph.Argument, extra values) (*kernel.Frame, error) {
	given, err := ex.inputs(iteration, arguments)
	if err != nil {
		return nil, err
	}
	maps.Copy(given, extra)
	invoke := ex.CallAt(a.ID)
	body := ex.EncodeObject(given)
	address := ex.Settings.Addresses.Process(name, 0, false)
	ex.record(iteration, kernel.Invoked, name+"."+invoke.Operation.Name)
	switch {
	case ex.Settings.Addresses.Fixed(invoke.Link): // A scenario's mock fixes the address.
		ex.call(iteration, a, &kernel.Call{}, body)
	case !invoke.Operation.OneWay:
		nested := &kernel.Call{Nested: true, Address: address}
		ex.call(iteration, a, nested, body)
		ex.in.LinkCall(nested)
	default:
		if extra != nil { // A message is for whichever version has the instance.
			address = ex.Settings.Addresses.Process(name, 0, true)
		}
		post := &kernel.Call{Node: kernel.Node(a.ID), Address: address, Body: payload.PlainBody(body)}
		ex.in.Post(post)
		ex.in.LinkCall(post)
		return ex.nextAction(iteration), nil
	}
	return nil, nil
}

// inputs evaluates the arguments that go in.
func (ex execution) inputs(f *kernel.Frame, arguments []graph.Argument) (values, error) {
	given := values{}
	for _, a := range arguments {
		if a.Formal.In {
			v, err := ex.eval(f, a.In)
			if err == nil {
				given[a.Formal.Name], err = a.Formal.Convert(v, ex.Calendar.Zone())
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return given, nil
}

// outputs names results after the variables that take them.
func outputs(arguments []graph.Argument, results values) values {
	taken := values{}
	for _, a := range arguments {
		if v, found := results[a.Formal.Name]; found && a.Out != "" {
			taken[a.Out] = v
		}
	}
	return taken
}
