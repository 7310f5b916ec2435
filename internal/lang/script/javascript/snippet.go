package javascript

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// These are the globals of a script for BPEL besides the variables, whose names cannot have a dollar sign.
const (
	// allVariables has every variable, also those whose names JavaScript cannot spell.
	allVariables  = "$variables"
	incomingLinks = "$links"
	// faultToThrow is given an outline.SnippetFault.
	faultToThrow = "$fault"
)

// CompileSnippet compiles a script that stands for code in a BPEL process.
func CompileSnippet(source string) (host.SnippetScript, error) {
	compiled, err := Compile(source)
	if err != nil {
		return nil, err
	}
	return func(in host.ScriptInput) (outline.SnippetReply, json.RawMessage, error) {
		r := &snippetRun{ScriptInput: in, given: map[string]script.Value{}}
		result, err := compiled.Run(script.Env{Lookup: r.lookup, Now: in.Now, Print: in.Print, Budget: in.Budget})
		if thrown, ok := errors.AsType[*script.Thrown](err); ok && strings.HasPrefix(thrown.Class, "{") {
			return outline.SnippetReply{Fault: &outline.SnippetFault{Name: thrown.Class, Reason: thrown.Message}}, nil, nil
		}
		if err != nil {
			return outline.SnippetReply{}, nil, err
		}
		reply, err := r.reply(result.Assigned)
		return reply, result.Value.JSON(), err
	}, nil
}

type snippetRun struct {
	host.ScriptInput
	// given has the variables that the script has been given, as they were.
	given map[string]script.Value
}

func (r *snippetRun) lookup(name string) (script.Value, bool) {
	entries := map[string]script.Value{}
	switch {
	case name == allVariables:
		for _, name := range r.Names {
			entries[name] = r.variable(name)
		}
	case name == incomingLinks:
		for name, status := range r.Links {
			entries[name] = script.Bool(status)
		}
	case name == faultToThrow:
		return script.Value{}, true
	case slices.Contains(r.Names, name):
		return r.variable(name), true
	default:
		return script.Value{}, false
	}
	return script.Map(entries), true
}

func (r *snippetRun) variable(name string) script.Value {
	value, isKnown := r.given[name]
	if !isKnown {
		var err error
		value, err = script.FromTrustedJSON(r.Value(name))
		if err != nil {
			script.Fail(fmt.Errorf("variable %s: %w", name, err))
		}
		r.given[name] = value
	}
	return value
}

// reply keeps, of the globals that the script has changed, those that are variables of the process.
func (r *snippetRun) reply(assigned map[string]script.Value) (reply outline.SnippetReply, err error) {
	if fault := assigned[faultToThrow]; !fault.IsNull() {
		if err := reply.Read(script.Map(map[string]script.Value{"fault": fault}).JSON()); err != nil {
			return reply, fmt.Errorf("%s: %w", faultToThrow, err)
		}
	}
	reply.Variables = map[string]json.RawMessage{}
	for name, value := range assigned[allVariables].Entries() {
		if before, isKnown := r.given[name]; !isKnown || !sameInJavaScript(before, value) {
			reply.Variables[name] = value.JSON()
		}
	}
	for name, value := range assigned {
		if slices.Contains(r.Names, name) {
			reply.Variables[name] = value.JSON()
		}
	}
	return reply, nil
}

// sameInJavaScript is Value.Equal, for a language that has one kind of number.
func sameInJavaScript(a, b script.Value) bool {
	x, aIsNumber := a.Number()
	y, bIsNumber := b.Number()
	switch {
	case aIsNumber && bIsNumber:
		return x == y
	case a.Kind() == script.KindList && b.Kind() == script.KindList:
		return slices.EqualFunc(a.Items(), b.Items(), sameInJavaScript)
	case a.Kind() == script.KindMap && b.Kind() == script.KindMap:
		return maps.EqualFunc(a.Entries(), b.Entries(), sameInJavaScript)
	}
	return a.Equal(b)
}
