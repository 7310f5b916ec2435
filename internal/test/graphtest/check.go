package graphtest

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/instances"
	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/lang/script"
	"github.com/bpelrun/bpelrun/internal/web/api"
)

// Must fails the test on an error.
func (r *Rig) Must(err error) {
	r.T.Helper()
	if err != nil {
		r.T.Fatal(err)
	}
}

// Equal fails the test if two texts differ.
func (r *Rig) Equal(what, got, want string) {
	r.T.Helper()
	if got != want {
		r.T.Fatalf("%s: got %q, want %q", what, got, want)
	}
}

// WantRefusal checks that an error is a refusal with some words in it, and settles.
func (r *Rig) WantRefusal(err error, words string) {
	r.T.Helper()
	if (!errors.Is(err, errkind.State) && !errors.Is(err, errkind.Invalid)) || !strings.Contains(err.Error(), words) {
		r.T.Fatalf("got %v, want a refusal with %q", err, words)
	}
	r.Settle()
}

// Items returns those of a page, and panics on an error.
func Items[T any](page api.Page[T], err error) []T {
	if err != nil {
		panic(err)
	}
	return page.Items
}

// Tasks returns the open tasks of the instance.
func (r *Rig) Tasks() []api.Task {
	return Items(r.Engine.Tasks(r.Ctx, queries.TaskFilter{Instance: r.ID}, queries.Paging{}))
}

// WantTasks checks the open tasks, each with its owner or groups, as in "check:ann pay:clerks+cashiers".
func (r *Rig) WantTasks(want string) {
	r.T.Helper()
	var got []string
	for _, task := range r.Tasks() {
		got = append(got, strings.TrimSuffix(task.Name+":"+task.Owner+strings.Join(task.Groups, "+"), ":"))
	}
	r.Equal("open tasks", strings.Join(got, " "), want)
}

// View returns the instance as a user sees it.
func (r *Rig) View() api.Instance {
	r.T.Helper()
	view, err := r.Engine.Instance(r.Ctx, r.ID)
	r.Must(err)
	return view
}

// History returns the events of the instance.
func (r *Rig) History() []api.Event {
	return Items(r.Engine.History(r.Ctx, r.ID, queries.Paging{Limit: 1000}))
}

// Details joins the details of the instance's events of a kind.
func (r *Rig) Details(kind string) string {
	var details []string
	for _, event := range r.History() {
		if event.Kind == kind && event.Detail != "" {
			details = append(details, event.Detail)
		}
	}
	return strings.Join(details, ", ")
}

// WantPrinted checks what scripts have printed.
func (r *Rig) WantPrinted(want string) {
	r.T.Helper()
	r.Equal("printed", r.Details("ran"), want)
}

// WantState checks the state of the instance.
func (r *Rig) WantState(state string) {
	r.T.Helper()
	if view := r.View(); view.State != state {
		r.T.Fatalf("the instance is %s, want %s; incidents: %+v", view.State, state, view.Incidents)
	}
}

// WantStates checks the states of the instances of the processes P, C and G, the newest of each first.
func (r *Rig) WantStates(want string) {
	r.T.Helper()
	var got []string
	for _, process := range []string{"P", "C", "G"} {
		if _, err := r.Engine.Default(process); err != nil {
			continue
		}
		for _, in := range Items(r.Engine.Instances(r.Ctx, queries.InstanceFilter{Process: process}, queries.Paging{Limit: 1000})) {
			got = append(got, in.State)
		}
	}
	r.Equal("states", strings.Join(got, " "), want)
}

// WantVariables checks the variables of the root token and its tasks, as in "a=1 b=2".
func (r *Rig) WantVariables(want string) {
	r.T.Helper()
	var got []string
	for _, v := range r.View().Variables {
		got = append(got, v.Name+"="+string(v.Value))
	}
	r.Equal("variables", strings.Join(got, " "), want)
}

// ValueOf returns a variable as JSON.
func (r *Rig) ValueOf(name string) string {
	r.T.Helper()
	v, err := r.Engine.Variable(r.Ctx, instances.VariableRef{Instance: r.ID, Name: name})
	r.Must(err)
	return string(v.Value)
}

// WantVariable checks the JSON of one variable.
func (r *Rig) WantVariable(name, want string) {
	r.T.Helper()
	v, err := r.Engine.Variable(r.Ctx, instances.VariableRef{Instance: r.ID, Name: name})
	r.Must(err)
	r.Equal(name, string(v.Value), want)
}

// WantVariableJSON checks that a variable is what some JSON stands for.
func (r *Rig) WantVariableJSON(name, text string) {
	r.T.Helper()
	want, err := script.FromJSON([]byte(strings.ToValidUTF8(text, "\uFFFD")))
	r.Must(err)
	r.WantVariable(name, string(want.JSON()))
}

// shown returns the instance's variables and the inputs of its tasks as JSON.
func (r *Rig) shown() string {
	r.T.Helper()
	all := []json.RawMessage{}
	for _, v := range r.View().Variables {
		whole, err := r.Engine.Variable(r.Ctx, instances.VariableRef{Instance: r.ID, Name: v.Name})
		r.Must(err)
		all = append(all, whole.Value)
	}
	for _, task := range r.Tasks() {
		all = append(all, task.Input)
	}
	text, err := json.Marshal(all)
	r.Must(err)
	return string(text)
}

// WantSurvival checks that the instance has no incident, and shows the same after a restart.
func (r *Rig) WantSurvival(what string) {
	r.T.Helper()
	before := r.shown()
	r.Restart()
	if after, incidents := r.shown(), r.View().Incidents; after != before || len(incidents) > 0 {
		r.T.Fatalf("%.300s:\nbefore %.300s\n after %.300s\nincidents %v", what, before, after, incidents)
	}
}
