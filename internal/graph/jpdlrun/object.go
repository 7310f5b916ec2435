package jpdlrun

import (
	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// object is a script.Object made of tables. Every name in them must be among graph.ScriptMembers.
type object struct {
	text string
	get  getters
	set  setters
	call methods
	// One of these is what it stands for, in case a script hands it back.
	part  graph.Part
	frame *kernel.Frame
}

type (
	getters   map[string]func() script.Value
	setters   map[string]func(script.Value) error
	methods   map[string]func(arguments) (script.Value, error)
	arguments []script.Value
)

// at returns an argument, or null if it is left out.
func (a arguments) at(i int) script.Value {
	if i >= len(a) {
		return script.Value{}
	}
	return a[i]
}

func (o *object) String() string { return o.text }

func (o *object) Get(property string) (script.Value, error) {
	if get := o.get[property]; get != nil {
		return get(), nil
	}
	return script.Value{}, script.ErrNoMember
}

func (o *object) Set(property string, v script.Value) error {
	if set := o.set[property]; set != nil {
		return set(v)
	}
	return script.ErrNoMember
}

func (o *object) Call(method string, args []script.Value) (script.Value, error) {
	if call := o.call[method]; call != nil {
		return call(args)
	}
	return script.Value{}, script.ErrNoMember
}

// takesAny makes a setter that refuses no value.
func takesAny(set func(script.Value)) func(script.Value) error {
	return func(v script.Value) error {
		set(v)
		return nil
	}
}

func constant(v script.Value) func() script.Value { return func() script.Value { return v } }

// fixedObject makes an object of fixed properties.
func fixedObject(text string, properties values) script.Value {
	o := &object{text: text, get: getters{}}
	for name, v := range properties {
		o.get[name] = constant(v)
	}
	return script.Host(o)
}

func textOrNull(text string) script.Value {
	if text == "" {
		return script.Value{}
	}
	return script.String(text)
}

func textList(words []string) script.Value {
	var items []script.Value
	for _, word := range words {
		items = append(items, script.String(word))
	}
	return script.List(items...)
}
