package eventlog_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine/commands"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/instances"
	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/report/eventlog"
	"github.com/bpelrun/bpelrun/internal/test/proctest"
)

func jpdl(name, nodes string) *fstest.MapFile {
	return &fstest.MapFile{Data: []byte(`<process-definition name="` + name + `">` + nodes + `<end-state name="end"/></process-definition>`)}
}

func xpdl(processes string) fstest.MapFS {
	return fstest.MapFS{"p.xpdl": {Data: []byte(`<Package xmlns="http://www.wfmc.org/2008/XPDL2.1" Id="p">
<WorkflowProcesses>` + processes + `</WorkflowProcesses></Package>`)}}
}

// work lets an hour pass and completes all open tasks, until there are none.
func (r *rig) work(output string) {
	for {
		r.advance(time.Hour)
		tasks, err := r.Tasks(r.t.Context(), queries.TaskFilter{}, queries.Paging{})
		must(r.t, err)
		if len(tasks.Items) == 0 {
			return
		}
		read := func(s payload.Shape) (message.Body, error) { return s.FromJSON([]byte(output)) }
		for _, task := range tasks.Items {
			must(r.t, r.Act(r.t.Context(), task.ID, commands.TaskAction{Verb: commands.Complete, Output: read}))
		}
	}
}

// hours lists the activities of P with their runs and their mean hours of waiting and working.
func (r *rig) hours() string {
	var times eventlog.Times
	selection := eventlog.Selection{Filter: queries.InstanceFilter{Process: "P"}}
	must(r.t, eventlog.Export(r.t.Context(), r.Engine.Engine, selection, func() eventlog.Sink { return &times }))
	var lines []string
	for _, a := range times.Result().Activities {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %d×%g+%g %s", a.Activity, a.Runs, a.Waiting.Mean/3600, a.Working.Mean/3600, a.Lane)))
	}
	return strings.Join(lines, "; ")
}

func TestGraphsCountATaskOnceAndASubflowAsWaiting(t *testing.T) {
	const start, toEnd = `<start-state name="s"><transition to="n"/></start-state>`, `<transition to="end"/>`
	const manual = `<Activity Id="A"><Implementation><Task><TaskManual/></Task></Implementation></Activity>`
	only := func(nodes string) fstest.MapFS { return fstest.MapFS{"p.jpdl": jpdl("P", nodes)} }
	for _, c := range []struct {
		name, operation string
		files           fstest.MapFS
		want            string
	}{
		{"one task", "start", only(start + `<task-node name="n"><task/>` + toEnd + `</task-node>`), "s 1×0+0; n 1×1+0; end 1×0+0"},
		{
			"several tasks", "start", only(`<swimlane name="x"/><swimlane name="y"/>` + start +
				`<task-node name="n"><task name="a" swimlane="x"/><task name="b" swimlane="y"/>` + toEnd + `</task-node>`),
			"s 1×0+0; a 1×1+0 x; b 1×1+0 y; end 1×0+0",
		},
		{"no task", "start", only(start + `<task-node name="n">` + toEnd + `</task-node>`), "s 1×0+0; n 1×0+0; end 1×0+0"},
		{
			"a task that is not created", "start", only(start + `<task-node name="n" create-tasks="false" signal="last-wait"><task name="a"/>
<timer duedate="30 minutes" transition="on"/><transition name="on" to="end"/></task-node>`),
			"s 1×0+0; n 1×0.5+0; end 1×0+0",
		},
		{"a task after a commit", "start", only(start + `<task-node name="n" async="true"><task/>` + toEnd + `</task-node>`), "s 1×0+0; n 1×1+0; end 1×0+0"},
		{"a start task", "create", only(`<start-state name="s"><task name="a"/>` + toEnd + `</start-state>`), "a 1×1+0; end 1×0+0"},
		{"a start task that is passed", "start", only(`<start-state name="s"><task name="a"/>` + toEnd + `</start-state>`), "s 1×0+0; end 1×0+0"},
		{
			"a super-state", "start", only(start + `<super-state name="n"><task-node name="a"><task/><transition to="../end"/></task-node></super-state>`),
			"s 1×0+0; a 1×1+0; end 1×0+0",
		},
		{
			"a process-state", "start", fstest.MapFS{
				"p.jpdl": jpdl("P", start+`<process-state name="n"><sub-process name="C"/>`+toEnd+`</process-state>`),
				"c.jpdl": jpdl("C", start+`<task-node name="n"><task/>`+toEnd+`</task-node>`),
			},
			"s 1×0+0; n 1×1+0; end 1×0+0",
		},
		{
			"a subflow", "start", xpdl(`<WorkflowProcess Id="P"><Activities><Activity Id="S"><Implementation><SubFlow Id="C"/></Implementation></Activity>
</Activities></WorkflowProcess><WorkflowProcess Id="C"><Activities>` + manual + `</Activities></WorkflowProcess>`),
			"S 1×1+0",
		},
		{
			"a block", "start", xpdl(`<WorkflowProcess Id="P"><ActivitySets><ActivitySet Id="set"><Activities>` + manual + `</Activities></ActivitySet></ActivitySets>
<Activities><Activity Id="B"><BlockActivity ActivitySetId="set"/></Activity></Activities></WorkflowProcess>`),
			"A 1×1+0; B 1×1+0",
		},
		{
			"a subflow that a person starts", "start", xpdl(`<WorkflowProcess Id="P"><Activities><Activity Id="S" StartMode="Manual">
<Implementation><SubFlow Id="C"/></Implementation></Activity></Activities></WorkflowProcess>
<WorkflowProcess Id="C"><Activities>` + manual + `</Activities></WorkflowProcess>`),
			"S 1×1+0; S (call) 1×1+0",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRig(t, c.files)
			r.post(c.operation, "{}")
			r.work("{}")
			equal(t, "times", r.hours(), c.want)
			checkXES(t, r.export("xes"))
		})
	}
}

func TestATokenWithoutATaskShowsInItsNodeWhileItWaits(t *testing.T) {
	r := newRig(t, fstest.MapFS{"p.jpdl": jpdl("P", `<start-state name="s"><transition to="n"/></start-state>
<task-node name="n" signal="last-wait"><transition to="end"/></task-node>`)})
	r.post("start", "{}")
	rows := rowsOf(t, r.export("csv"))
	last := rows[len(rows)-1]
	equal(t, "the last row", last["activity"]+" "+last["state"], "n "+string(eventlog.Ready))
}

func TestATaskThatWaitsForALinkCountsOnce(t *testing.T) {
	r := newRig(t, proctest.Files(`<sequence>`+proctest.Begin+`<flow><links><link name="l"/><link name="m"/></links>
<extensionActivity><run:task name="Second"><targets><target linkName="l"/></targets></run:task></extensionActivity>
<sequence><targets><target linkName="m"/></targets><empty name="Third"/></sequence>
<extensionActivity><run:task name="First"><sources><source linkName="l"/><source linkName="m"/></sources></run:task></extensionActivity>
</flow></sequence>`))
	r.post("begin", `{"id":"a"}`)
	r.work("")
	equal(t, "times", r.hours(), "receive at line 12 1×0+0; Second 1×2+0; Third 1×0+0; First 1×1+0")
}

func TestTheLogOfOneInstance(t *testing.T) {
	r := newRig(t, proctest.Files(`<sequence>`+proctest.Begin+`</sequence>`))
	first := r.post("begin", `{"id":"a"}`)
	r.post("begin", `{"id":"b"}`)
	traces := func(selection eventlog.Selection) int {
		return strings.Count(exported(t, r.Engine.Engine, selection, "xes"), "<trace>")
	}
	equal(t, "of one", traces(eventlog.Selection{Instance: first}), 1)
	equal(t, "of one that the filter rules out", traces(eventlog.Selection{Instance: first, Filter: queries.InstanceFilter{Key: "b"}}), 0)
	err := eventlog.Export(t.Context(), r.Engine.Engine, eventlog.Selection{Instance: strings.Repeat("0", len(first))}, nil)
	equal(t, "of one that does not exist", errors.Is(err, errkind.NotFound), true)
}

func TestTheHistoryOfBPELHasKeysValuesAndReasons(t *testing.T) {
	r := newRig(t, proctest.Files(`<sequence>`+proctest.Begin+`<extensionActivity><run:task name="Sign"/></extensionActivity></sequence>`))
	id := r.post("begin", `{"id":"a"}`)
	seven := func(s payload.Shape) (message.Body, error) { return s.FromJSON([]byte("7")) }
	must(t, r.SetVariable(t.Context(), instances.VariableRef{Instance: id, Name: "count"}, "ops", seven))
	tasks, err := r.Tasks(t.Context(), queries.TaskFilter{}, queries.Paging{})
	must(t, err)
	must(t, r.Act(t.Context(), tasks.Items[0].ID, commands.TaskAction{Verb: commands.Fail, User: "ann", Reason: "no pen"}))
	history, err := r.History(t.Context(), id, queries.Paging{})
	must(t, err)
	var notes []string
	for _, event := range history.Items {
		if event.Note != "" {
			notes = append(notes, event.Kind+": "+event.Note)
		}
	}
	equal(t, "notes", strings.Join(notes, "; "), "received: id(a); operator: from 0 to 7; task-failed: no pen")
	equal(t, "the log's participant is the user alone", strings.Contains(r.export("csv"), "Failed,Open.NotRunning.Ready,ann,"), true)
}
