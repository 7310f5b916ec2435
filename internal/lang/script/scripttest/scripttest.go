// Package scripttest is what the tests of the script languages share.
package scripttest

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/bpelrun/bpelrun/internal/lang/script"
	"github.com/bpelrun/bpelrun/internal/limit/budget"
)

var errEngine = errors.New("the engine refused")

// task has a property in each of the two forms, and methods.
type task struct {
	priority, due script.Value
	calls         []string
}

func (*task) String() string { return "Task(t)" }

func (o *task) Get(name string) (script.Value, error) {
	if name == "priority" {
		return o.priority, nil
	}
	return script.Value{}, script.ErrNoMember
}

func (o *task) Set(name string, v script.Value) error {
	if name != "priority" {
		return script.ErrNoMember
	}
	o.priority = v
	return nil
}

func (o *task) Call(name string, args []script.Value) (script.Value, error) {
	switch name {
	case "getDueDate":
		return o.due, nil
	case "setDueDate":
		o.due = args[0]
	case "refuse":
		return script.Value{}, errEngine
	case "end":
		o.calls = append(o.calls, name)
		return script.Int(int64(len(o.calls))), nil
	default:
		return script.Value{}, script.ErrNoMember
	}
	return script.Value{}, nil
}

var now = time.Date(2026, 1, 31, 10, 0, 0, 0, time.UTC)

// NewEnv has a variable of each kind, and the object task.
func NewEnv() script.Env {
	variables := map[string]script.Value{
		"n": script.Int(7), "price": script.Decimal(2), "name": script.String("Thé"), "nothing": {}, "when": script.Date(now), "big": script.Int(1<<62 + 1),
		"list": script.List(script.Int(1), script.String("b")), "map": script.Map(map[string]script.Value{"k": script.Int(1), "j": script.Bool(true)}),
		"task": script.Host(&task{priority: script.Int(3)}), "iso": script.String("2026-02-01T00:00:00Z"),
	}
	return script.Env{Now: now, Lookup: func(name string) (script.Value, bool) {
		v, ok := variables[name]
		return v, ok
	}}
}

// BeanShell compiles a script that may use the members of task.
func BeanShell(source string) (*script.Script, error) {
	return script.CompileBeanShell(source, []string{"priority", "dueDate", "end", "refuse"})
}

// Check runs cases of the form "source ==> outcome". An outcome is a value as JSON and the assignments, or part of an error.
func Check(t *testing.T, cases string, outcome func(source string) string) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(cases)) {
		source, want, _ := strings.Cut(strings.TrimSpace(line), " ==> ")
		got := outcome(strings.ReplaceAll(source, "⏎", "\r\n"))
		if kind, part, ok := strings.Cut(want, "! "); got != want && (!ok || !strings.HasPrefix(got, kind+"! ") || !strings.Contains(got, part)) {
			t.Errorf("%s\n got %.300s\nwant %s", source, got, want)
		}
	}
}

// OutcomeOf returns the function that gives Check the outcome of a script.
func OutcomeOf(compile func(string) (*script.Script, error)) func(string) string {
	return func(source string) string {
		s, err := compile(source)
		if err != nil {
			return "compile! " + err.Error()
		}
		env, printed := NewEnv(), ""
		env.Budget = budget.NewMeter(budget.Limits{Memory: 16 << 20}, nil)
		env.Print = func(line string) { printed += " <" + line + ">" }
		result, err := s.Run(env)
		if err != nil {
			return "run! " + err.Error()
		}
		if len(result.Assigned) > 0 {
			printed = " " + string(script.Map(result.Assigned).JSON()) + printed
		}
		return string(result.Value.JSON()) + printed
	}
}
