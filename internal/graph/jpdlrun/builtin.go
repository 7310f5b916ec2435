package jpdlrun

import (
	"errors"
	"strings"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// builtin returns an object of the engine. A property can also be read with a getter, and a * marks one that can be set.
//
//	executionContext   token, node, task, taskInstance, transition, event (eventType), eventSource, exception (message),
//	                   processInstance, processDefinition, contextInstance, taskMgmtInstance; leaveNode([name]);
//	                   the methods of contextInstance, as the task or else the token sees variables
//	contextInstance    variables; getVariable, hasVariable, setVariable, createVariable, deleteVariable, getVariableLocally,
//	                   setVariableLocally, getTransientVariable, setTransientVariable; as the root token sees variables,
//	                   or the token that is given as the last argument
//	token              name, fullName, node*, parent, root, processInstance; signal([name])
//	node               name, fullyQualifiedName, leavingTransitions, defaultLeavingTransition; leave(executionContext[, name])
//	transition         name, from, to
//	task               name
//	taskInstance       name, actorId*, previousActorId, pooledActors*, description*, priority*, dueDate*, cancelled, token,
//	                   task; the methods of contextInstance
//	processInstance    id, rootToken, contextInstance, processDefinition
//	processDefinition  name, version; getNode(path), findNode(path)
//	taskMgmtInstance   getSwimlaneInstance(name), which has name, actorId and pooledActors
func (ac *actionContext) builtin(name string) (script.Value, bool) {
	var v script.Value
	switch name {
	case "executionContext":
		v = ac.executionContext()
	case "contextInstance":
		v = script.Host(ac.withVariables(&object{text: "ContextInstance"}, ac.in.Root))
	case "token":
		v = ac.tokenObject(ac.tokenFrame)
	case "node":
		v = ac.partObject(graph.ID(ac.tokenFrame.Node))
	case "task":
		if ac.task != nil {
			v = ac.partObject(graph.ID(ac.task.Node))
		}
	case "taskInstance":
		v = ac.taskInstance()
	case "processInstance":
		v = ac.processInstance()
	case "processDefinition":
		v = ac.partObject(ac.Graph.ID)
	case "taskMgmtInstance":
		v = script.Host(&object{text: "TaskMgmtInstance", call: methods{"getSwimlaneInstance": ac.swimlane}})
	default:
		return v, false
	}
	return v, true
}

func (ac *actionContext) processInstance() script.Value {
	id := ac.in.ID.String()
	get := getters{
		"id":        constant(script.String(id)),
		"rootToken": func() script.Value { return ac.tokenObject(ac.in.Root) },
	}
	return script.Host(&object{
		text: "ProcessInstance(" + id + ")",
		get:  ac.withBuiltins(get, "contextInstance", "processDefinition", "taskMgmtInstance"),
	})
}

// withBuiltins adds properties whose values are the built-in objects of the same names.
func (ac *actionContext) withBuiltins(get getters, names ...string) getters {
	for _, name := range names {
		get[name] = func() script.Value {
			v, _ := ac.builtin(name)
			return v
		}
	}
	return get
}

func (ac *actionContext) executionContext() script.Value {
	s := ac.step
	var event, caught script.Value
	if s.Text != "" {
		event = fixedObject(s.Text, values{"eventType": script.String(s.Text)})
	}
	if s.Caught != nil {
		caught = fixedObject(s.Caught.Error(), values{"message": script.String(s.Caught.Message)})
	}
	return script.Host(ac.withVariables(&object{
		text: "ExecutionContext(" + ac.token.Path + ")",
		get: ac.withBuiltins(getters{
			"event": constant(event), "exception": constant(caught),
			"transition":  func() script.Value { return ac.partObject(s.Transition) },
			"eventSource": func() script.Value { return ac.partObject(s.Source) },
		}, "token", "node", "task", "taskInstance", "processInstance", "processDefinition", "contextInstance", "taskMgmtInstance"),
		call: methods{"leaveNode": ac.leaveBy},
	}, ac.scope()))
}

func (ac *actionContext) leaveBy(args arguments) (script.Value, error) {
	name := args.at(0).Text()
	if o, is := args.at(0).Object().(*object); is {
		if t, is := o.part.(*graph.Transition); is {
			name = t.Label()
		}
	}
	ac.reply.Leave = &name
	return script.Value{}, nil
}

func (ac *actionContext) tokenObject(f *kernel.Frame) script.Value {
	if f == nil {
		return script.Value{}
	}
	t := stateOf(f).Token
	o := &object{text: "Token(" + t.Path + ")", frame: f, get: ac.withBuiltins(getters{
		"name":     constant(textOrNull(t.Name)),
		"fullName": constant(script.String(t.Path)),
		"root":     constant(script.Bool(f.Parent == nil)),
		"node":     func() script.Value { return ac.partObject(graph.ID(f.Node)) },
		"parent":   func() script.Value { return ac.tokenObject(f.Parent) },
	}, "processInstance")}
	if f == ac.tokenFrame {
		o.call = methods{"signal": ac.leaveBy}
		o.set = setters{"node": takesAny(func(v script.Value) {
			ac.reply.Move = v.String()
			if o, is := v.Object().(*object); is {
				if n, is := o.part.(*graph.Node); is {
					ac.reply.Move = n.Path()
				}
			}
		})}
	}
	return script.Host(o)
}

// partObject returns the object for a part of the process, or null for the ID zero.
func (ac *actionContext) partObject(id graph.ID) script.Value {
	part := ac.Graph.Parts[id]
	if part == nil {
		return script.Value{}
	}
	e := part.Common()
	o := &object{
		text: className(e.Kind) + "(" + e.Name + ")",
		part: part,
		get:  getters{"name": constant(script.String(e.Name))},
	}
	node := func(n *graph.Node) script.Value {
		if n == nil {
			return script.Value{}
		}
		return ac.partObject(n.ID)
	}
	switch part := part.(type) {
	case *graph.Process:
		find := func(args arguments) (script.Value, error) {
			if len(args) != 1 {
				return script.Value{}, errors.New("a node is found by one argument, its path")
			}
			return node(part.Find(nil, args[0].Text())), nil
		}
		o.get["version"] = constant(script.Int(int64(ac.in.Version)))
		o.call = methods{"getNode": find, "findNode": find}
	case *graph.Transition:
		o.get["from"] = func() script.Value { return node(part.From) }
		o.get["to"] = func() script.Value { return node(part.To) }
	case *graph.Node:
		o.get["fullyQualifiedName"] = constant(script.String(part.Path()))
		o.get["leavingTransitions"] = func() script.Value {
			var exits []script.Value
			for _, t := range part.Out {
				exits = append(exits, ac.partObject(t.ID))
			}
			return script.List(exits...)
		}
		o.get["defaultLeavingTransition"] = func() (v script.Value) {
			if t := part.Default(); t != nil {
				v = ac.partObject(t.ID)
			}
			return v
		}
		o.call = methods{"leave": func(args arguments) (script.Value, error) { return ac.leaveBy(arguments{args.at(1)}) }}
	}
	return script.Host(o)
}

// className turns task-node into TaskNode, as jBPM prints it.
func className(kind string) (name string) {
	for word := range strings.SplitSeq(kind, "-") {
		name += strings.ToUpper(word[:1]) + word[1:]
	}
	return name
}
