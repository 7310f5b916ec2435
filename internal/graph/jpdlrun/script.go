package jpdlrun

import (
	"slices"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/graph/graphrun"
	"github.com/bpelrun/bpelrun/internal/lang/script"
)

func (ac *actionContext) env(lookup func(string) (script.Value, bool)) script.Env {
	return ac.ScriptEnv(ac.frame, ac.elementOf(ac.step).ID, ac.token.Visit, lookup)
}

// eval evaluates an expression. A nil expression gives null.
func (ac *actionContext) eval(x *graph.Expr) (script.Value, error) {
	if x == nil {
		return script.Value{}, nil
	}
	v, err := x.Template.Eval(ac.env(ac.resolve))
	return v, graphrun.AsException(err)
}

// test evaluates a condition. A nil condition is true.
func (ac *actionContext) test(x *graph.Expr) (bool, error) {
	if x == nil {
		return true, nil
	}
	holds, err := x.Template.Test(ac.env(ac.resolve))
	return holds, graphrun.AsException(err)
}

// runScript returns the values of the writable variables, by their names in the process, and saves them unless the
// script is a fork's.
func (ac *actionContext) runScript(s *graph.Script) (values, error) {
	ac.CountScript()
	seesOnlyMapped := slices.ContainsFunc(s.Mappings, func(m graph.Mapping) bool { return m.Read })
	lookup := func(name string) (script.Value, bool) {
		if !seesOnlyMapped {
			return ac.resolve(name)
		}
		if i := slices.IndexFunc(s.Mappings, func(m graph.Mapping) bool { return m.Read && m.MappedName == name }); i >= 0 {
			v, _ := getVariable(ac.scope(), s.Mappings[i].Name)
			return v, true
		}
		return ac.builtin(name)
	}
	result, err := s.Program.Run(ac.env(lookup))
	if err != nil {
		return nil, graphrun.AsException(err)
	}
	written := values{}
	for _, m := range s.Mappings {
		if v, assigned := result.Assigned[m.MappedName]; m.Write && assigned {
			written[m.Name] = v
		} else if m.Write && ac.step.Op != opRunAction {
			written[m.Name], _ = lookup(m.MappedName)
		}
	}
	if ac.step.Op == opRunAction {
		ac.setVariables(ac.scope(), written)
	}
	return written, nil
}

// resolve gives a name in an expression or a script its meaning: an object of the engine, a variable of the task or
// the token, a transient variable, a swimlane's actor, or an object of the settings.
func (ac *actionContext) resolve(name string) (script.Value, bool) {
	if v, found := ac.builtin(name); found {
		return v, true
	}
	if v, found := getVariable(ac.scope(), name); found {
		return v, true
	}
	if v, found := ac.transient[name]; found {
		return v, true
	}
	if lane, filled := stateOf(ac.in.Root).Token.Swimlanes[name]; filled {
		return textOrNull(lane.Actor), true
	}
	v, found := ac.Object(name)
	return v, found
}
