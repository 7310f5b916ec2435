package xpdlrun

import (
	"fmt"
	"math"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/graph/graphrun"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// lookup resolves a name for a frame.
func (ex execution) lookup(f *kernel.Frame, name string) (script.Value, bool) {
	if v, found := graphrun.Local(ex.in.Root, name); found {
		return v, true
	}
	activity := stateOf(f)
	if isIteration(f) {
		activity = stateOf(f.Parent)
	}
	switch name {
	case graph.ActivatedTime, graph.CreatedTime:
		return script.Date(max(activity.Activated, ex.in.Started).Time()), true
	case graph.AcceptedTime:
		if activity.Accepted == 0 {
			return script.Value{}, true
		}
		return script.Date(activity.Accepted.Time()), true
	case graph.StartedTime:
		return script.Date(ex.in.Started.Time()), true
	case graph.LoopCounter:
		for stateOf(f).Iterations == 0 || (ex.nodeOf(f).Activity().Loop == nil) { // Inside a block, it is the block's counter.
			f = f.Parent
			if f == nil {
				return script.Int(0), true
			}
		}
		return script.Int(int64(stateOf(f).Iterations)), true
	}
	v, found := ex.Object(name)
	return v, found
}

// runScript runs a script. The given values hide variables of the same names.
func (ex execution) runScript(f *kernel.Frame, compiled *script.Script, given values) (script.Result, error) {
	ex.CountScript()
	return compiled.Run(ex.ScriptEnv(f, graph.ID(f.Node), 0, func(name string) (script.Value, bool) {
		if v, found := given[name]; found {
			return v, true
		}
		return ex.lookup(f, name)
	}))
}

// eval evaluates an expression, and drops what that assigns. Its error is no exception. A nil expression gives null.
func (ex execution) eval(f *kernel.Frame, x *graph.Expr) (script.Value, error) {
	if x == nil {
		return script.Value{}, nil
	}
	result, err := ex.runScript(f, x.Script, nil)
	if err != nil {
		return script.Value{}, fmt.Errorf("in %.80q: %w", x.Text, err)
	}
	return result.Value, nil
}

// test evaluates a condition as JavaScript's if does. A nil condition is true.
func (ex execution) test(f *kernel.Frame, x *graph.Expr) (bool, error) {
	if x == nil {
		return true, nil
	}
	v, err := ex.eval(f, x)
	if holds, is := v.Bool(); is {
		return holds, err
	}
	if n, is := v.Number(); is {
		return n != 0 && !math.IsNaN(n), err
	}
	return v.Text() != "", err
}
