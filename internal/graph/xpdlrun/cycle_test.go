package xpdlrun_test

import (
	"testing"

	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/test/graphtest"
)

func TestInclusiveJoinInALoop(t *testing.T) {
	play(t, func(r *rig) {
		lap := []string{manual("A", "B", "C", "D"), gateway("split", "Inclusive"), gateway("join", "Inclusive"), gateway("in", "Inclusive"), gateway("go", "Exclusive"),
			arcs("go>in>A>split>B>join C>join>D>in"), when("split", "C", "CONDITION", "both")}
		for _, parts := range [][]string{lap, {activitySet("S", lap...), activity("block", `<BlockActivity ActivitySetId="S"/>`)}} {
			r.runFlow(append(parts, field("both", "BOOLEAN", ""))...)
			for _, both := range []string{"true", "false", "true"} {
				r.Complete("A", `{"variables":{"both":`+both+`}}`)
				if r.do("B"); both == "true" {
					r.open("C")
					r.do("C")
				}
				r.open("D")
				r.do("D")
			}
			r.Must(r.Engine.Terminate(r.Ctx, r.ID, "root"))
		}
	})
}

func TestOperatorsReachSubflows(t *testing.T) {
	play(t, func(r *rig) {
		r.DeployFile(pack(workflow("P", activity("A", `<Implementation><SubFlow Id="Q"/></Implementation>`)),
			workflow("Q", activity("B", `<Implementation><SubFlow Id="R"/></Implementation>`)), workflow("R", manual("inner"))))
		r.Start("{}")
		innermost := func(err error, want string) {
			r.Must(err)
			r.Settle()
			r.Equal("state", graphtest.Items(r.Engine.Instances(r.Ctx, queries.InstanceFilter{Process: "R"}, queries.Paging{}))[0].State, want)
		}
		innermost(r.Engine.Suspend(r.Ctx, r.ID, "root"), "suspended")
		innermost(r.Engine.Resume(r.Ctx, r.ID, "root"), "running")
		innermost(r.Engine.Terminate(r.Ctx, r.ID, "root"), "terminated")
		r.open("")
	})
}

func TestEndlessFlowsCanBeTerminated(t *testing.T) {
	r := live(t)
	for _, parts := range [][]string{
		{gateway("a", "Exclusive"), gateway("b", "Exclusive"), arcs("go>a>b>a")},
		{gateway("a", "Exclusive"), gateway("fork", "Parallel"), gateway("b", "Exclusive"), gateway("join", "Inclusive"), arcs("go>a>fork>join>a fork>b>join")},
		{scripted("a", "1", `<Loop LoopType="Standard"><LoopStandard LoopCondition="true"/></Loop>`), arcs("go>a")},
	} {
		r.flow(append(parts, gateway("go", "Exclusive"))...)
		r.StartLive("{}")
		r.Must(r.Engine.Terminate(r.Ctx, r.ID, "root"))
		r.WantState("terminated")
	}
}

func TestSignalsReachOtherInstances(t *testing.T) {
	const named = `<TriggerResultSignal Name="go"/>`
	thrower := workflow("P", manual("A", "own"), ending("throw", "Signal", named), event("hear", `Trigger="Signal"`, named), arcs("A>throw hear>own"))
	play(t, func(r *rig) {
		r.DeployFile(pack(thrower,
			workflow("Q", manual("wait", "heard"), event("hear", `Trigger="Signal" Target="wait" Interrupting="false"`, named), arcs("hear>heard")),
			workflow("R", activity("s", `<Event><StartEvent Trigger="Signal">`+named+`</StartEvent></Event>`), manual("started"), arcs("s>started"))))
		for _, r.Process = range []string{"Q", "Q", "P", "P"} {
			r.Start("{}")
		}
		r.do("A")
		r.open("A heard heard own own started wait wait")
		r.Start("{}")
		r.WantTasks("A:agent") // it has come too late
	})
}

func TestSignalsOfTIBCOStayInTheirInstance(t *testing.T) {
	const named = `<TriggerResultSignal Name="go"/>`
	play(t, func(r *rig) {
		r.DeployFile(pack(`<PackageHeader><Vendor>TIBCO</Vendor></PackageHeader>`,
			workflow("P", manual("A", "own"), ending("throw", "Signal", named), event("hear", `Trigger="Signal"`, named), arcs("A>throw hear>own"))))
		r.Start("{}")
		r.Start("{}")
		r.do("A")
		r.open("A own")
	})
}

func TestEachWorkItemCountsAsOneToken(t *testing.T) {
	play(t, func(r *rig) {
		tokens := func(want int) {
			t.Helper()
			got := 0
			for _, n := range r.View().Nodes {
				if n.Node%4 == 0 {
					got += n.Active
				}
			}
			if got-1 != want { // one is the process itself
				r.T.Errorf("got %d tokens, want %d", got-1, want)
			}
		}
		r.runFlow(activity("A", multi("")), event("m", `Trigger="Message"`, ""), arcs("A>m"))
		for _, want := range []int{3, 2, 1} {
			tokens(want)
			r.do("A")
		}
		tokens(1)
	})
}
