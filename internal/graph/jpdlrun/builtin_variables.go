package jpdlrun

import (
	"fmt"
	"strings"

	"github.com/bpelrun/bpelrun/internal/graph/graphrun"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// withVariables gives an object the methods that read and write variables, as a frame sees them.
func (ac *actionContext) withVariables(o *object, seenBy *kernel.Frame) *object {
	if o.get == nil {
		o.get = getters{}
	}
	if o.call == nil {
		o.call = methods{}
	}
	o.get["variables"] = func() script.Value {
		ac.in.Budget.Work(searchWork(seenBy))
		return script.Map(visibleVariables(seenBy))
	}
	add := func(method string, arity int, do func(f *kernel.Frame, name string, v script.Value) script.Value) {
		o.call[method] = func(args arguments) (script.Value, error) {
			f := seenBy
			if token, is := args.at(arity).Object().(*object); is && token.frame != nil {
				f = token.frame
			} else if len(args) != arity {
				return script.Value{}, fmt.Errorf("%s takes %d arguments, and perhaps a token after them", method, arity)
			}
			ac.in.Budget.Work(searchWork(f))
			return do(f, args.at(0).Text(), args.at(1)), nil
		}
	}
	reader := func(method string, read func(*kernel.Frame, string) (script.Value, bool)) {
		add(method, 1, func(f *kernel.Frame, name string, _ script.Value) script.Value {
			v, found := read(f, name)
			if strings.HasPrefix(method, "has") {
				return script.Bool(found)
			}
			return v
		})
	}
	writer := func(method string, arity int, write func(*kernel.Frame, string, script.Value)) {
		add(method, arity, func(f *kernel.Frame, name string, v script.Value) script.Value {
			write(f, name, v)
			return script.Value{}
		})
	}
	reader("getVariable", getVariable)
	reader("hasVariable", getVariable)
	reader("getVariableLocally", graphrun.Local)
	reader("getLocalVariable", graphrun.Local)
	reader("getTransientVariable", func(_ *kernel.Frame, name string) (script.Value, bool) { return ac.transient[name], true })
	writer("setVariable", 2, ac.setVariable)
	writer("setVariableLocally", 2, ac.SetLocal)
	writer("createVariable", 2, ac.SetLocal)
	writer("deleteVariable", 1, func(f *kernel.Frame, name string, _ script.Value) {
		ac.DeleteLocal(holderOf(f, name), name)
	})
	writer("setTransientVariable", 2, func(_ *kernel.Frame, name string, v script.Value) {
		if ac.transient == nil {
			ac.transient = values{}
		}
		ac.transient[name] = v
	})
	return o
}
