package jpdlrun

import (
	"maps"
	"slices"

	"github.com/bpelrun/bpelrun/internal/graph/graphrun"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// Tokens and tasks have variables. A frame sees its own, and those of the frames above it.

type values = graphrun.Values

// holderOf returns the nearest frame that has a variable, or else the root.
func holderOf(f *kernel.Frame, name string) *kernel.Frame {
	for ; f.Parent != nil; f = f.Parent {
		if _, found := graphrun.Local(f, name); found {
			break
		}
	}
	return f
}

// searchWork returns the cost of looking for a variable that a frame sees, in the meter's units.
func searchWork(f *kernel.Frame) (units int) {
	for ; f != nil; f = f.Parent {
		units += 1 + graphrun.CountNames(f)
	}
	return units
}

// getVariable reads a variable that a frame sees.
func getVariable(f *kernel.Frame, name string) (script.Value, bool) {
	return graphrun.Local(holderOf(f, name), name)
}

// visibleVariables returns all variables that a frame sees.
func visibleVariables(f *kernel.Frame) values {
	if f.Parent == nil {
		return graphrun.Locals(f)
	}
	all := visibleVariables(f.Parent)
	maps.Copy(all, graphrun.Locals(f))
	return all
}

// setVariable changes a variable that a frame sees, or else creates it on the root token.
func (ex *execution) setVariable(f *kernel.Frame, name string, v script.Value) {
	ex.SetLocal(holderOf(f, name), name, v)
}

func (ex *execution) setVariables(f *kernel.Frame, all values) {
	for _, name := range slices.Sorted(maps.Keys(all)) {
		ex.setVariable(f, name, all[name])
		ex.Settle()
	}
}

var anyValue = graphrun.VariableShape(script.FromJSON)

func (p *program) Assignable(in *kernel.Instance, f *kernel.Frame, name string) (payload.Shape, func(message.Body)) {
	return anyValue, func(body message.Body) {
		ex := p.newExecution(in)
		v, _ := script.FromTrustedJSON(payload.PlainText(body)) // It was checked as it was read.
		ex.correctCopies(holderOf(f, name), name, v)
		ex.setVariable(f, name, v)
		ex.updateListedTask(f)
	}
}
