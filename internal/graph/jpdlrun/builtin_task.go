package jpdlrun

import (
	"fmt"

	"github.com/bpelrun/bpelrun/internal/graph/graphrun"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/lang/script"
)

func (ac *actionContext) swimlane(args arguments) (script.Value, error) {
	name := args.at(0).Text()
	lane, filled := stateOf(ac.in.Root).Token.Swimlanes[name]
	if !filled {
		return script.Value{}, nil
	}
	return fixedObject("SwimlaneInstance("+name+")", values{
		"name":         args.at(0),
		"actorId":      textOrNull(lane.Actor),
		"pooledActors": textList(lane.Pool),
	}), nil
}

func (ac *actionContext) taskInstance() script.Value {
	if ac.task == nil {
		return script.Value{}
	}
	name := ac.taskOf(ac.task).Name
	t := ac.change(ac.task).Task
	old := *t
	ac.OnUndo(func() {
		t.Title = old.Title
		t.Priority = old.Priority
		t.Due = old.Due
	})
	assigned := func() *host.Assignment {
		if ac.reply.Assign == nil {
			ac.reply.Assign = &host.Assignment{Actor: t.Assignment.Actor, Pool: t.Assignment.Pool}
		}
		return ac.reply.Assign
	}
	owner := func() assignment {
		if ac.reply.Assign != nil {
			return assignment(*ac.reply.Assign)
		}
		return t.Assignment
	}
	return script.Host(ac.withVariables(&object{
		text: "TaskInstance(" + name + ")",
		get: ac.withBuiltins(getters{
			"name":            constant(script.String(name)),
			"previousActorId": constant(textOrNull(t.PreviousActor)),
			"cancelled":       constant(script.Bool(t.Cancelled)),
			"actorId":         func() script.Value { return textOrNull(owner().Actor) },
			"pooledActors":    func() script.Value { return textList(owner().Pool) },
			"description":     func() script.Value { return textOrNull(t.Title) },
			"priority":        func() script.Value { return script.Int(int64(t.Priority)) },
			"dueDate": func() (v script.Value) {
				if t.Due != 0 {
					v = script.Date(t.Due.Time())
				}
				return v
			},
		}, "token", "task", "contextInstance", "processInstance"),
		set: setters{
			"actorId":      takesAny(func(v script.Value) { assigned().Actor = v.Text() }),
			"pooledActors": takesAny(func(v script.Value) { assigned().Pool = graphrun.Strings(v) }),
			"description":  takesAny(func(v script.Value) { t.Title = v.Text() }),
			"priority": func(v script.Value) error {
				n, whole := v.Int()
				if !whole {
					return fmt.Errorf("a priority is an integer, not %s", v.JSON())
				}
				t.Priority = int(n)
				return nil
			},
			"dueDate": func(v script.Value) error {
				switch due, isDate := v.Time(); {
				case isDate:
					t.Due = kernel.At(due)
				case v.IsNull():
					t.Due = 0
				default:
					return fmt.Errorf("a due date is a date, not %s", v.JSON())
				}
				return nil
			},
		},
	}, ac.task))
}
