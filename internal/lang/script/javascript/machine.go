// Package javascript compiles JavaScript to a script.Script, and runs it on goja with all its work counted. It is apart from
// package script so that what needs only Java does not link goja.
package javascript

import (
	"errors"
	"fmt"
	"time"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"

	"github.com/bpelrun/bpelrun/internal/lang/script"
)

const maxCalls = 200

// machine is a run on goja. Each has a new runtime, so nothing passes from one run to the next.
type machine struct {
	*script.Run
	vm *goja.Runtime
}

func newMachine(run *script.Run) *machine {
	m := &machine{run, goja.New()}
	m.vm.SetMaxCallStackSize(maxCalls)
	m.vm.SetParserOptions(parser.WithDisableSourceMaps) // or a comment in evaluated text could name a file to read
	m.vm.SetTimeSource(func() time.Time { return run.Now })
	return m
}

// native runs Go code for a script. The script can catch a *Thrown, in the form that wrap gives it; any other failure ends it.
func (m *machine) native(wrap func(*script.Thrown) goja.Value, f func()) {
	err := script.Attempt(f)
	if thrown, ok := errors.AsType[*script.Thrown](err); ok {
		panic(wrap(thrown))
	} else if err != nil {
		m.Abort(err)
	}
}

// finish takes the outcome of running code. It fails if the code was stopped, and otherwise returns what it threw, or nil.
func (m *machine) finish(err error) *goja.Exception {
	if _, ok := errors.AsType[*goja.StackOverflowError](err); ok {
		script.Fail(fmt.Errorf("%w: its calls are nested more than %d deep", script.ErrLimit, maxCalls))
	}
	thrown, ok := errors.AsType[*goja.Exception](err)
	if err != nil && !ok {
		script.Fail(err)
	}
	return thrown
}

// noKeys completes a goja.DynamicObject that has no properties of its own.
type noKeys struct{}

func (noKeys) Has(string) bool    { return false }
func (noKeys) Delete(string) bool { return false }
func (noKeys) Keys() []string     { return nil }
