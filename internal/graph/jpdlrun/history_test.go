package jpdlrun_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun/internal/engine/commands"
	"github.com/bpelrun/bpelrun/internal/engine/instances"
	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/test/graphtest"
)

// notes lists the events that have a note.
func (r *rig) notes() string {
	var notes []string
	for _, event := range r.History() {
		if event.Note != "" {
			notes = append(notes, event.Kind+": "+event.Note)
		}
	}
	return strings.Join(notes, "\n")
}

func TestTheHistoryHasWhatPeopleGave(t *testing.T) {
	play(t, func(r *rig) {
		r.run(`<state name="a"><transition to="b"/></state><task-node name="b"><task name="x"/><task name="y"/><task name="z"/></task-node>`)
		var signal host.Signal
		r.Must(signal.SetVariables([]byte(`{"reviewer": "ann"}`)))
		r.Must(r.Engine.Signal(r.Ctx, r.ID, signal))
		set := func(value string) {
			r.Must(r.Engine.SetVariable(r.Ctx, instances.VariableRef{Instance: r.ID, Name: "reviewer"}, "ops", graphtest.FromJSON(value)))
		}
		set(`"bob"`)
		r.Complete("x", `{"variables": {"approved": true}}`)
		r.Complete("y", `{}`)
		r.Act("z", commands.TaskAction{Verb: commands.Fail, Reason: "no receipt \xff"})
		set(`"` + strings.Repeat("é", 10_000) + `"`)
		r.Equal("notes", r.notes(), `signalled: {"reviewer":"ann"}
operator: from "ann" to "bob"
task-completed: {"variables":{"approved":true}}
task-failed: no receipt �
operator: from "bob" to "`+strings.Repeat("é", 239)+"…")
	})
}

func TestATaskThatChangesHandsIsNotStarted(t *testing.T) {
	play(t, func(r *rig) {
		r.run(`<task-node name="a"><task name="x">` + on("task-start", says("started")) + `</task></task-node>`)
		isStarted := func(action commands.TaskAction) string {
			r.Act("x", action)
			return fmt.Sprint(!r.Tasks()[0].Started.IsZero())
		}
		start := commands.TaskAction{Verb: commands.Start, User: "ann"}
		r.Equal("after start", isStarted(start), "true")
		r.Equal("after its owner's claim", isStarted(commands.TaskAction{Verb: commands.Claim, User: "ann"}), "true")
		r.Equal("after release", isStarted(commands.TaskAction{Verb: commands.Release}), "false")
		r.WantPrinted("started")
		r.Equal("after another start", isStarted(start), "true")
		r.Equal("after reassign", isStarted(commands.TaskAction{Verb: commands.Reassign, To: "bob"}), "false")
	})
}

func TestAParentAndItsSubProcessNameEachOther(t *testing.T) {
	play(t, func(r *rig) {
		r.deployAs("C", `<state name="a"><transition to="end"/></state><end-state name="end"/>`)
		r.deployAs("P", calls("C"))
		r.Start("{}")
		child := graphtest.Items(r.Engine.Instances(r.Ctx, queries.InstanceFilter{Process: "C"}, queries.Paging{}))[0].ID
		r.Equal("the wait", r.View().Waits[0].Instance, child)
		view, err := r.Engine.Instance(r.Ctx, child)
		r.Must(err)
		r.Equal("the parent", view.Parent, r.ID)
		r.Equal("the child's first event", graphtest.Items(r.Engine.History(r.Ctx, child, queries.Paging{}))[0].Instance, r.ID)

		r.Must(r.Engine.Signal(r.Ctx, child, host.Signal{}))
		r.Settle()
		var linked []string
		for _, event := range r.History() {
			if event.Instance != "" {
				linked = append(linked, event.Kind+" "+event.Instance)
			}
		}
		r.Equal("the parent's events", strings.Join(linked, ", "), "invoked "+child+", answered "+child)
	})
}
