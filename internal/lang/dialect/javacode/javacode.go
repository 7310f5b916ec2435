// Package javacode is what the dialects share that run embedded Java: compiling it, the classes of the JDK that they add to
// those of package script, and the conversions between Java's values and XML.
package javacode

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// Compile returns nil if some code needs a binding, and then fills in its Obstacle and the variables that it mentions.
func Compile(code *model.Code, platform script.Platform) *script.Java {
	platform.Classes = slices.Concat(platform.Classes, classes)
	platform.Functions = slices.Concat(platform.Functions, slices.Collect(maps.Keys(functions)))
	platform.Methods = slices.Concat(platform.Methods, methods)
	platform.VariableClasses = map[string]string{}
	for name, v := range code.Visible {
		if v.Type != nil {
			platform.VariableClasses[name] = classOf(v.Type)
		}
	}
	java, err := script.CompileJava(code.Text, platform)
	if failed, ok := errors.AsType[*script.Error](err); ok {
		cause := failed.Err.Error()
		for _, advice := range []string{": move this work to a binding", ": use a binding"} {
			cause = strings.TrimSuffix(cause, advice)
		}
		Refuse(code, fmt.Sprintf("at line %d of its Java, %s", failed.Line, cause))
		return nil
	}
	if err := checkFormats(java.Calls); err != nil {
		Refuse(code, "in its Java, "+err.Error())
		return nil
	}
	return java
}

// Refuse says why some code needs a binding. It is taken to read and write each variable whose name it has.
func Refuse(code *model.Code, obstacle string) {
	code.Obstacle = obstacle
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }
	code.Reads = Variables(code, strings.FieldsFunc(code.Text, isSeparator))
	code.Writes = slices.DeleteFunc(slices.Clone(code.Reads), func(v *model.Variable) bool { return !code.KeepsWritesTo(v) })
}

// Variables returns those that are in scope among some names, each once and in the order of their names.
func Variables(code *model.Code, names []string) (found []*model.Variable) {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if v := code.Visible[name]; v != nil {
			found = append(found, v)
		}
	}
	return found
}

// Function is one of script.Platform.Functions, for a dialect whose run has the state S.
type Function[S any] func(state S, args []script.Value) script.Value

// Env returns what a run sees, apart from variables.
func Env[S any](w model.Workspace, state S, own map[string]Function[S]) script.Env {
	step := w.Step()
	return script.Env{Now: step.Now, Print: w.Log, Budget: step.Budget, Call: func(name string, args []script.Value) (script.Value, error) {
		for _, key := range []string{Signature(name, args), name} {
			if f := own[key]; f != nil {
				return f(state, args), nil
			}
			if f := functions[key]; f != nil {
				return f(step.Account, args), nil
			}
		}
		return script.Value{}, script.ErrNoMember
	}}
}

// Signature names a method with the number of its arguments, as script.Platform does.
func Signature(method string, args []script.Value) string {
	return method + "/" + strconv.Itoa(len(args))
}

// Throw throws an exception of java.lang in the script that is running.
func Throw(class, format string, args ...any) {
	script.Fail(&script.Thrown{Class: "java.lang." + class, Message: fmt.Sprintf(format, args...)})
}

// StringOf returns an argument that must be a string.
func StringOf(v script.Value) string {
	if v.Kind() != script.KindString {
		mismatch(v, "a string")
	}
	return v.String()
}

// ObjectOf returns an argument that must be an object of some class.
func ObjectOf[T script.Object](v script.Value, class string) T {
	object, ok := v.Object().(T)
	if !ok {
		mismatch(v, "a "+class)
	}
	return object
}

func mismatch(v script.Value, wanted string) {
	if v.IsNull() {
		Throw("NullPointerException", "null is not %s", wanted)
	}
	Throw("ClassCastException", "%.60s is not %s", v, wanted)
}

// NoFields completes a script.Object that has only methods.
type NoFields struct{}

// Get implements script.Object.
func (NoFields) Get(string) (script.Value, error) { return script.Value{}, script.ErrNoMember }

// Set implements script.Object.
func (NoFields) Set(string, script.Value) error { return script.ErrNoMember }

// Bean is an object whose methods return constants.
type Bean struct {
	NoFields
	Class, Text string
	// Getters is keyed by signature.
	Getters map[string]script.Value
}

func (b *Bean) String() string { return b.Text }

// InstanceOf implements script.Instance.
func (b *Bean) InstanceOf(class string) bool { return class == b.Class }

// Call implements script.Object.
func (b *Bean) Call(method string, args []script.Value) (script.Value, error) {
	if value, ok := b.Getters[Signature(method, args)]; ok {
		return value, nil
	}
	return script.Value{}, script.ErrNoMember
}
