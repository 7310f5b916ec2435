package xpdlrun

import (
	"maps"
	"slices"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/graph/graphrun"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// All variables are data fields or formal parameters of the process, and the root frame holds them.

type values = graphrun.Values

// assign sets all of some variables, or none if one is of the wrong type. It passes over names that are not declared.
func (ex execution) assign(given values) (err error) {
	converted := values{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if f := graph.FieldNamed(ex.Graph.XPDL.Fields, name); f != nil {
			converted[name], err = f.Convert(given[name], ex.Calendar.Zone())
			if err != nil {
				return err
			}
		}
	}
	ex.SetLocals(ex.in.Root, converted)
	if len(converted) > 0 {
		*ex.conditionsAreStale = true
	}
	return nil
}

// assignAll does the assignments that a frame has yet to do.
func (ex execution) assignAll(f *kernel.Frame, actions []*graph.Action) error {
	for s := stateOf(f); s.Next < len(actions); s.Next++ {
		a := actions[s.Next].Body.(*graph.Assign)
		v, err := ex.eval(f, a.Value)
		if err == nil {
			err = ex.assign(values{a.Target: v})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// readMessage sets the variables from a frame's message, if it has one.
func (ex execution) readMessage(f *kernel.Frame) error {
	if f.Mail == nil {
		return nil
	}
	if err := ex.assign(graphrun.ValuesOf(f.Mail.Body)); err != nil {
		return err
	}
	m := ex.in.TakeMail(f)
	ex.in.RecordMessage(f, kernel.Node(ex.Element(graph.ID(f.Node)).ID), kernel.Received, m.Port, m)
	return nil
}

func (p *program) Assignable(in *kernel.Instance, _ *kernel.Frame, name string) (payload.Shape, func(message.Body)) {
	field := graph.FieldNamed(p.Graph.XPDL.Fields, name)
	if field == nil {
		return payload.Shape{}, nil
	}
	read := func(text []byte) (script.Value, error) {
		v, err := script.FromJSON(text)
		if err != nil {
			return v, err
		}
		return field.Convert(v, p.Calendar.Zone())
	}
	return graphrun.VariableShape(read), func(body message.Body) {
		ex := p.newExecution(in)
		v, _ := read(payload.PlainText(body)) // It was checked as it was read.
		ex.SetLocal(in.Root, name, v)
		ex.correctWorkItems(name, v)
		ex.correlate()
		ex.checkConditionsLater()
	}
}
