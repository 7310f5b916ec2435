package xpdlrun_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine/commands"
	"github.com/bpelrun/bpelrun/internal/engine/instances"
	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/lang/move"
	"github.com/bpelrun/bpelrun/internal/test/graphtest"
)

func condition(text string) string {
	return `<TriggerConditional><Expression><![CDATA[` + text + `]]></Expression></TriggerConditional>`
}

func escalation(code string) string { return `<TriggerEscalation EscalationCode="` + code + `"/>` }

func block(id string) string { return activity(id, `<BlockActivity ActivitySetId="`+id+`-set"/>`) }

func subflow(id, process string) string {
	return activity(id, `<Implementation><SubFlow Id="`+process+`"/></Implementation>`)
}

// triggered is the activity set of the event sub-process "on", which opens the work item H.
func triggered(trigger, detail string, interrupts bool) string {
	start := activity("go", fmt.Sprintf(`<Event><StartEvent Trigger="%s" Interrupting="%t">%s</StartEvent></Event>`, trigger, interrupts, detail))
	return `<ActivitySet Id="on-set" TriggeredByEvent="true">` + within([]string{start, manual("H"), arcs("go>H")}) + `</ActivitySet>`
}

func (r *rig) set(name, value string) {
	r.T.Helper()
	r.SettleOrder(r.Engine.SetVariable(r.Ctx, instances.VariableRef{Instance: r.ID, Name: name}, "root", graphtest.FromJSON(value)))
}

func TestEventSubProcesses(t *testing.T) {
	play(t, func(r *rig) {
		for _, c := range []struct {
			trigger, detail string
			happen          func()
		}{
			{"Message", "", func() { r.post("go", `{"instance":"`+r.ID+`"}`) }},
			{"Timer", timer("1 hour"), func() { r.Advance(time.Hour) }},
			{"Signal", "", func() { r.Signal("", "go") }},
			{"Conditional", condition("n > 0"), func() { r.set("n", "0"); r.set("n", "1"); r.set("n", "2") }},
		} {
			n := field("n", "INTEGER", "0")
			r.runFlow(n, manual("A"), block("on"), triggered(c.trigger, c.detail, false))
			r.open("A")
			for _, wait := range r.View().Waits {
				r.Equal("whether it need not wait for "+wait.For, fmt.Sprint(wait.Handler), fmt.Sprint(wait.For != "task"))
			}
			c.happen()
			c.happen()
			r.do("A")
			r.open("H H")
			r.doAll()
			r.WantState("completed")

			r.runFlow(n, manual("A"), triggered(c.trigger, c.detail, true)) // No activity names the set.
			c.happen()
			r.open("H")
			r.do("H")
			r.WantState("completed")

			r.runFlow(n, block("B"), activitySet("B-set", manual("A"), block("on")), triggered(c.trigger, c.detail, true), manual("after", "beside"), arcs("B>after"))
			c.happen()
			r.open("H beside")
			r.do("H")
			r.open("after beside")
			r.doAll()

			r.runFlow(n, manual("A"), triggered(c.trigger, c.detail, false))
			r.do("A")
			r.WantState("completed")
			r.wantEmptyAgenda()
		}
	})
}

func TestAnEventSubProcessTakesAMessageThatCameEarly(t *testing.T) {
	play(t, func(r *rig) {
		r.runFlow(field("n", "INTEGER", "0"), manual("first"), block("B"), activitySet("B-set", manual("A"), block("on")), triggered("Message", "", true), arcs("first>B"))
		r.post("go", `{"n":7,"instance":"`+r.ID+`"}`)
		r.do("first")
		r.open("H")
		r.WantVariable("n", "7")
	})
}

func TestAnEventSubProcessCatchesAnError(t *testing.T) {
	play(t, func(r *rig) {
		r.runFlow(manual("A", "beside"), ending("fail", "Error", `<ResultError ErrorCode="E"/>`), triggered("Error", `<ResultError ErrorCode="E"/>`, true), arcs("A>fail"))
		r.do("A")
		r.open("H")
		r.FailTask("H") // It does not catch its own errors.
		r.Resolve("taskFailed", commands.Skip)
		r.WantState("completed")

		r.runFlow(block("B"), activitySet("B-set", scripted("S", `throw "other"`), block("on")), triggered("Error", `<ResultError ErrorCode="E"/>`, true),
			event("edge", `Trigger="Error" Target="B"`, ""), manual("outer"), arcs("edge>outer"))
		r.open("outer")
	})
}

func TestEventSubProcessesObeyOperators(t *testing.T) {
	play(t, func(r *rig) {
		r.runFlow(field("n", "INTEGER", "0"), manual("A"), triggered("Conditional", condition("n > 0"), true))
		r.SettleOrder(r.Engine.Suspend(r.Ctx, r.ID, "root"))
		r.set("n", "1")
		r.open("A")
		r.SettleOrder(r.Engine.Resume(r.Ctx, r.ID, "root"))
		r.open("H")
		r.doAll()
		r.runFlow(manual("A"), triggered("Timer", timer("1 hour"), false))
		r.Advance(time.Hour)
		r.SettleOrder(r.Engine.Cancel(r.Ctx, r.ID, "root"))
		r.WantState("cancelled")
		r.open("")
		r.wantEmptyAgenda()
	})
}

func TestAConditionThatFailsIsAnIncident(t *testing.T) {
	play(t, func(r *rig) {
		r.runFlow(untyped("order"), manual("A"), triggered("Conditional", condition("order.late"), false))
		r.open("A")
		r.set("order", `{"late":true}`)
		r.Resolve("order.late", commands.Retry)
		r.open("A H")
	})
}

func TestEventSubProcessesMove(t *testing.T) {
	play(t, func(r *rig) {
		spare := ""
		moveTo := func(answers map[string]string, parts ...string) {
			t.Helper()
			spare += untyped(fmt.Sprint("spare", len(spare))) // It changes all node numbers.
			r.flow(append([]string{spare, field("n", "INTEGER", "1"), manual("A")}, parts...)...)
			report, err := r.Engine.Move(r.Ctx, r.ID, 0, move.Plan{Answers: answers}, false, "root")
			if err != nil || len(report.Questions) > 0 {
				r.T.Fatalf("%v: %+v", err, report)
			}
			r.Settle()
		}
		hourly := triggered("Timer", timer("1 hour"), false)
		r.runFlow(manual("A"))
		moveTo(map[string]string{"added event sub-process on": "now"}, block("on"), hourly)
		r.Advance(90 * time.Minute)
		moveTo(nil, block("on"), hourly)
		r.Advance(30 * time.Minute)
		r.open("A H H")
		r.do("H", "H")
		conditional := triggered("Conditional", condition("n > 0"), false)
		moveTo(nil, block("on"), conditional)
		moveTo(nil, block("on"), conditional)
		r.Advance(time.Hour)
		r.open("A H")
		r.do("H")
		moveTo(nil)
		r.do("A")
		r.WantState("completed")
	})
}

func TestConditionalEvents(t *testing.T) {
	play(t, func(r *rig) {
		n := field("n", "INTEGER", "0")
		above := func(id, limit, more string) string {
			return event(id, `Trigger="Conditional" `+more, condition("n > "+limit))
		}
		r.runFlow(n, manual("A", "B", "C"), above("one", "0", ""), above("already", "0", ""), arcs("one>already>C"))
		r.open("A B")
		r.Complete("A", `{"variables":{"n":1}}`)
		r.open("B C")
		r.doAll()

		r.runFlow(n, manual("A", "warn", "stop"), above("one", "0", `Target="A" Interrupting="false"`), above("five", "5", `Target="A"`), arcs("one>warn five>stop"))
		r.set("n", "1")
		r.set("n", "2")
		r.open("A warn")
		r.set("n", "6")
		r.open("stop warn")
		r.doAll()

		r.runFlow(n, activity("G", `<Route GatewayType="Exclusive" ExclusiveType="Event"/>`), above("one", "0", ""), event("late", `Trigger="Timer"`, timer("1 hour")),
			manual("A", "B"), arcs("G>one>A G>late>B"))
		r.set("n", "1")
		r.Advance(time.Hour)
		r.open("A")
		r.doAll()

		r.runFlow(n, activity("S", `<Event><StartEvent Trigger="Conditional">`+condition("n > 0")+`</StartEvent></Event>`), manual("A"), arcs("S>A"))
		r.open("")
		r.set("n", "1")
		r.open("A")
		r.doAll()

		r.runFlow(n, manual("A", "seen"), above("one", "0", ""), scripted("up", "n = 1"), scripted("down", "n = 0"), arcs("A>up>down one>seen"))
		r.do("A")
		r.open("seen") // The condition was true only between two scripts.
	})
}

func TestAnEndlessLoopOfConditionsYields(t *testing.T) {
	toggle := activity("go", `<Event><StartEvent Trigger="Conditional" Interrupting="false">`+condition("n > 0")+`</StartEvent></Event>`)
	for _, parts := range [][]string{
		{gateway("in", "Exclusive"), event("c", `Trigger="Conditional"`, condition("true")), gateway("back", "Exclusive"), arcs("in>c>back>c")},
		{manual("A"), `<ActivitySet Id="s" TriggeredByEvent="true">` + within([]string{toggle, scripted("down", "n = 0"), scripted("up", "n = 1"), arcs("go>down>up")}) + `</ActivitySet>`},
	} {
		t.Run("", func(t *testing.T) {
			r := live(t)
			r.flow(append(parts, field("n", "INTEGER", "1"))...)
			r.StartLive("{}")
			r.Must(r.Engine.Terminate(r.Ctx, r.ID, "root"))
			r.WantState("terminated")
		})
	}
}

func TestEscalationsLeaveBlocks(t *testing.T) {
	play(t, func(r *rig) {
		inner := activitySet("B-set", manual("A", "next"), event("raise", `Trigger="Escalation"`, escalation("late")), arcs("A>raise>next"))
		edge := func(id, code, interrupts string) string {
			return event(id, `Trigger="Escalation" Target="B" Interrupting="`+interrupts+`"`, escalation(code))
		}
		for want, parts := range map[string][]string{
			"next":       {edge("e", "other", "true"), manual("never"), arcs("e>never")},
			"named next": {edge("any", "", "true"), edge("e", "late", "false"), manual("never", "named"), arcs("any>never e>named")},
			"stopped":    {edge("any", "", "true"), manual("stopped"), arcs("any>stopped"), triggered("Escalation", escalation("late"), false)},
			"H next":     {triggered("Escalation", escalation("late"), false)},
			"H":          {triggered("Escalation", "", true)},
		} {
			r.runFlow(append(parts, block("B"), inner)...)
			r.do("A")
			r.open(want)
			r.doAll()
			r.WantState("completed")
		}
	})
}

func TestEscalationsLeaveSubflows(t *testing.T) {
	play(t, func(r *rig) {
		for _, c := range []struct{ code, interrupts, tasks, states string }{
			{"late", "false", "after told", "running completed completed"},
			{"late", "true", "told", "running exited exited"},
			{"other", "true", "after", "running completed completed"},
		} {
			r.DeployFile(pack(
				workflow("P", subflow("call", "C"), event("e", `Trigger="Escalation" Target="call" Interrupting="`+c.interrupts+`"`, escalation(c.code)),
					manual("after", "told"), arcs("call>after e>told")),
				workflow("C", subflow("call", "G")),
				workflow("G", ending("raise", "Escalation", escalation("late")))))
			r.Start("{}")
			r.open(c.tasks)
			r.WantStates(c.states)
			r.doAll()
			for _, in := range graphtest.Items(r.Engine.Instances(r.Ctx, queries.InstanceFilter{}, queries.Paging{})) {
				r.Must(r.Engine.Delete(r.Ctx, in.ID))
			}
		}
	})
}
